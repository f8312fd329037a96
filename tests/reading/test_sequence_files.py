"""Sequence files as people save them, and as they break."""

import csv
import gzip
import io
import random
import struct
import warnings

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from studies import contents
from xopen import xopen

from dendroseq import read
from dendroseq.errors import InputError
from dendroseq.reading import records, sequence_files

GENES = {
    "NA": "ACGTACGTTAGCATCGATCGAAT",
    "007": "ACGTTCGTTAGCATCGATCGAA",
    "1e5": "TTGACCAGTCAGGTCAAC",
}
FASTA = "".join(f">{name}\n{letters}\n" for name, letters in GENES.items())
FASTQ = "".join(f"@{name}\n{s}\n+\n{'I' * len(s)}\n" for name, s in GENES.items())
PROTEIN = "MKVLSEGEWQLVLHVWAKVEADIPGHGQEILIRLF"


def by_biopython(name):
    annotations = {"molecule_type": "DNA", "organism": "Danaus plexippus"}
    records = [
        SeqRecord(Seq(s), key, key, "a gene", annotations=annotations) for key, s in GENES.items()
    ]
    if name not in ("genbank", "embl"):
        for record in records:
            record.seq += "-" * (30 - len(record))
    text = io.StringIO()
    SeqIO.write(records, text, name)
    return text.getvalue()


def fasta(spell):
    return "".join(f">{name}\n{spell(letters)}\n" for name, letters in GENES.items())


def table(header, line):
    return header + "".join(line.format(id=name, s=s) + "\n" for name, s in GENES.items())


SAVINGS = {
    "bom": "\ufeff" + FASTA,
    "bom in joined files": FASTA.replace(">", "\ufeff>"),
    "crlf": FASTA.replace("\n", "\r\n"),
    "cr": FASTA.replace("\n", "\r"),
    "no final newline": FASTA.rstrip(),
    "blank lines": "\n" + FASTA.replace("\n", "\n \n"),
    "comments": "# ACGT\n" + fasta(lambda s: f";a note\n{s}\n# another"),
    "title": "ALIGNMENT\nMy CHARACTERISTICS, 2024\n\n" + FASTA,
    "code fence": f"```\n{FASTA}```\n",
    "lower case": fasta(str.lower),
    "rna": fasta(lambda s: s.replace("T", "U")),
    "aligned": fasta(lambda s: f"..{s[:5]}---{s[5:]}"),
    "numbered": fasta(lambda s: f"   1 {s[:10]} {s[10:15]}\n  16 {s[15:]}".lower()),
    "no-break spaces": fasta(lambda s: f"{s[:10]}\xa0{s[10:]}"),
    "space after >": FASTA.replace(">", "> "),
    "> in a header": table("", ">{id} 5'->3' A>G\n{s}"),
    "latin-1 description": table("", ">{id} Müller\n{s}").encode("latin-1"),
    "utf-16": FASTA.encode("utf-16"),
    **{name: by_biopython(name) for name in ("clustal", "stockholm", "nexus", "phylip")},
    **{name: by_biopython(name) for name in ("phylip-relaxed", "phylip-sequential")},
    "fastq": FASTQ,
    "fastq with title and crlf": ("Run 7\n\n" + FASTQ + "\n").replace("\n", "\r\n"),
    "genbank": by_biopython("genbank"),
    "embl": by_biopython("embl"),
    "tsv": table("id\tsequence\n", "{id}\t{s}"),
    "csv, reversed": table("Sequence,Name\n", '"{s}", "{id}"'),
    "semicolons": table("Sequences;;\n;;\nid;seq;gc\n", "{id};{s};0,5\n;;"),
    "no header": table("", "{id},{s}"),
    "spaces": table("My three sequences\n", "{id}   {s}"),
    "unknown column names": table("isolate,insert\n", "{id},{s}"),
    "row names from R": table('"sequence" "n"\n', '"{id}" "{s}" 1'),
    "a vector from R": table('"","x"\n', '"{id}","{s}"'),
    "a primer column": table("id,primer,dna\n", "{id},ACGTACGTACGTAAC,{s}"),
    "ids under 'sequence'": table("sequence,dna\n", "{id},{s}"),
    "joined tables": table("", "id,sequence\n{id},{s}"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_clean_result(saved, saving):
    assert contents(read(saved(SAVINGS[saving], "my {data} é/x.txt"))) == GENES


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz", "zst"])
def test_compression_is_told_by_content_and_must_be_whole(saved, tmp_path, compression):
    with xopen(tmp_path / f"x.{compression}", "wt", threads=0) as file:
        file.write(FASTA)
    packed = (tmp_path / f"x.{compression}").read_bytes()
    assert contents(read(saved(packed, "plain.fa"))) == GENES
    assert contents(read(saved(FASTA, f"plain.{compression}"))) == GENES
    for broken in (packed[:-6], packed[:14] + bytes(20) + packed[34:]):
        with pytest.raises(InputError, match=r"cut short or damaged|binary"):
            read(saved(broken))


def test_a_gzip_cut_off_late_is_not_read_in_part(saved):
    with pytest.raises(InputError, match="cut short or damaged"):
        read(saved(gzip.compress(FASTQ.encode() * 8000)[:-20]))


@pytest.mark.parametrize(
    "text",
    [f"{PROTEIN}\n", f">p\n{PROTEIN[:10].lower()} {PROTEIN[10:]}\n", f"seq,n\n{PROTEIN.lower()},1"],
)
def test_protein_is_read(saved, text):
    dataset = read(saved(text))
    assert (list(dataset), dataset.nucleotide) == ([PROTEIN], False)


def test_genbank_gives_description_and_organism(saved):
    dataset = read(saved(by_biopython("genbank")))
    assert dataset.records.descriptions[0] == "a gene"
    assert dataset.columns == {"organism": ["Danaus plexippus"] * 3}


BROKEN = {
    "empty": ("", "holds no sequences"),
    "headers only": (">a\n>b\n", r"every record was left out \(2 without letters"),
    "binary": (random.Random(0).randbytes(2000), "binary file"),
    "spreadsheet": (b"PK\x03\x04" + bytes(20), "save it as CSV"),
    "web page": (f"\n<!DOCTYPE html>\n<pre>\n{FASTA}", "web page"),
    "prose": ("Dear all\nhere are the data\nthanks\n", "found no sequences"),
    "words": ("apple\nbanana\ncat\ncherry\n", "found no sequences|not a sequence"),
    "shouted words": ("HELLO\nWORLD\n", "found no sequences"),
    "quoted mail": ("> you wrote\nthat is fine with me\n", "line 2: .* is text"),
    "a footer": (FASTA + "Sent from my phone\n", "line 7: .* is text"),
    "lost header": (FASTA[4:], "line 1: a sequence comes before the first header"),
    "joined without newline": (FASTA.rstrip() + FASTA, "line 6: .* put a line break before"),
    "cut-off fastq": (FASTQ[:-5], "record 3: not valid FASTQ"),
    "cut-off genbank": (by_biopython("genbank")[:-12], "record 3: not valid GenBank"),
    "cut-off embl": (by_biopython("embl")[:-70], "record 3: not valid EMBL"),
    **{
        f"cut-off {name}": (by_biopython(name)[:-25], "not valid|holds no sequences")
        for name in ("clustal", "nexus", "phylip")
    },
    "cut-off trace": (b"ABIF" + bytes(10), "not valid ABI"),
    "protein among dna": (f"{FASTA}>p\n{PROTEIN}\n", "'NA' is nucleotide but 'p' is protein"),
    "bad size": (">a;size=0\nACGT\n", "record 1 .* has the size '0'"),
    "bad first line": ("ACGTACGT%ACGTACGT\nACGTACGTACGTACGT\n", "record 1 holds '%'"),
    "a total": ("sequence,n\nACGT,1\nAGGT,1\nTotal,2\n", "line 4: 'Total' is not a sequence"),
    "stray quote": ('id,seq\n"a,ACGT\nb,AGGT\nc",ACCT\n', "a quote opens a cell"),
    "extra cell": ("id,seq\na,ACGT\nb,c,AGGT\nd,ACCT\n", "line 3: has 3 cells"),
    "two columns": ("ACGTAC,ACGTTT\nACGTAA,ACGTTA\n", "several columns hold sequences"),
    "no header line": (("ACGT" * 15 + "\n") * 3 + "ACGT\n", "one sequence over several lines"),
    "numbered lines alone": ("1 acgtacgtac gtacgtaacc\n21 acgtacgtac\n", "over several lines"),
    "short bad first line": ("AC%T\nACGT\nACGA\n", "record 1 holds '%'"),
    "lost header, lower case": ("acgtac\n>b\nacgt\n", "before the first header"),
    "shouted prose": (">x\nTHIS IS A TEST\n", "line 2: .* is text"),
    "numbers": ("4,15\n6,14\n", "kind: points"),
}


@pytest.mark.parametrize("case", BROKEN)
def test_broken_input_stops_with_one_line(saved, case):
    content, message = BROKEN[case]
    with pytest.raises(InputError, match=message) as caught:
        read(saved(content, "x.fasta"))
    assert "x.fasta" in str(caught.value)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(sequence_files, "MAX_LINE", 20), (records, "MAX_LETTERS", 50), (records, "MAX_RECORDS", 2)],
)
def test_limits_are_kept(saved, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match="past the limit"):
        read(saved(FASTA))


def test_public_format_files(shared):
    with (shared / "formats" / "expected.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    for case in cases:
        path = shared / "formats" / case["file"]
        if case["records"] == "INVALID" or case["total_letters"] == "0":
            with pytest.raises(InputError):
                read(path, max_ee=1000)
            continue
        dataset = read(path)
        dialect = case["note"].partition("dialect ")[2] or case["format"]
        with xopen(path, threads=0) as file, warnings.catch_warnings(action="ignore"):
            expected = [str(record.seq) for record in SeqIO.parse(file, dialect)]
        assert len(expected) == int(case["records"])
        letters = [sum(c.isalpha() or c == "*" for c in sequence) for sequence in expected]
        assert dataset.records.lengths.tolist() == letters, path


def test_real_data(shared):
    for line in (shared / "data" / "README.md").read_text().splitlines():
        cells = line.split("|")
        if len(cells) > 3 and ".fa" in cells[1]:
            dataset = read(shared / "data" / cells[1].split("`")[1])
            assert len(set(dataset.records.ids)) == int(cells[2].split()[0].replace(",", ""))
            assert dataset.nucleotide == ("protein" not in cells[1])
    in_table = read(shared / "data" / "human_cds_4380.tsv.gz")
    assert in_table.sequences == read(shared / "data" / "human_cds_4380.fa.gz").sequences
    assert list(in_table.columns) == ["class"]


def test_alignments_keep_their_columns_and_unknown_letters_are_n(saved):
    dataset = read(saved(">a\nAC-GT?A\n>b\nac.g*~x\n>c\nACGGTAA\n"))
    assert contents(dataset) == {"a": "ACGTNA", "b": "ACGNNN", "c": "ACGGTAA"}
    lines = [*dataset.alignment, *dataset.placed.alignment]
    assert sorted(map(bytes, lines)) == [b"AC-GNNN", b"AC-GTNA", b"ACGGTAA"]
    assert not len(read(saved(">a\nAC-GT\n>b\nACGT\n")).alignment)


def test_dots_are_matches_only_where_they_cannot_be_gaps(saved):
    assert contents(read(saved(">r\nACGTAC\n>a\n..C...\n>b\n......\n>c\n..GTA.\n"))) == {
        "r": "ACGTAC", "a": "ACCTAC", "b": "ACGTAC", "c": "GTA",
    }  # fmt: skip


def trace(letters):
    """The least that is an ABIF file: a directory with the called letters and their qualities."""
    data = {b"PBAS": letters.encode(), b"PCON": bytes([40] * len(letters))}
    places = {b"PBAS": 128, b"PCON": 128 + len(letters)}
    head = b"ABIF" + struct.pack(">H4sI2H3I", 101, b"tdir", 1, 1023, 28, 2, 56, 64)
    entries = b"".join(
        struct.pack(">4sI2H4I", tag, 2, 2, 1, len(letters), len(letters), places[tag], 0)
        for tag in data
    )
    return (head.ljust(64, b"\0") + entries).ljust(128, b"\0") + b"".join(data.values())


def test_sanger_reads_are_named_after_their_files(saved, tmp_path):
    saved("ACGTACGTAC\nGTACGTAA\n", "run/iso1.seq")
    saved(trace("TTTTTTTT"), "run/iso1.ab1")
    saved(trace("ACGTNACG"), "run/iso2.ab1")
    assert contents(read(tmp_path / "run")) == {"iso1": "ACGTACGTACGTACGTAA", "iso2": "ACGTNACG"}


def test_high_scores_are_not_taken_for_phred_64(saved):
    path = saved(f"@a\n{'ACGT' * 50}\n+\n{'F^_T' * 50}\n")
    assert len(read(path, max_ee=1)) == 1
    assert "set phred: 64" in read(path, max_ee=1).choices[0]


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("hCoV-19/Hong Kong/AB-1/2021|EPI_ISL_1001|2021-01-02", None),
        ("hCoV-19/South Africa/CD-1/2021", None),
        ("A/New York/392/2004(H3N2)", None),
        ("ANICT933-11|Danaus plexippus|COI-5P|KF402604", None),
        ("ANICT933-11|Danaus plexippus", None),
        ("gi|12|ref|NM_1.1| actin, alpha|beta", "gi|12|ref|NM_1.1|"),
        ("sp|P69905|HBA_HUMAN Hemoglobin OS=Homo sapiens", "sp|P69905|HBA_HUMAN"),
        ("sp|P1|X_Y Some protein | partial", "sp|P1|X_Y"),
        ("A/New York/1/2020 hemagglutinin", "A/New York/1/2020"),
        ("XX000001.1 |Some virus", "XX000001.1"),
    ],
)
def test_names_with_spaces_stay_whole(saved, header, name):
    assert read(saved(f">{header}\nACGT\n")).ids == [name or header]


@pytest.mark.parametrize(
    "text",
    [
        "2\t12\nlong_name_one ACGTAC\nb TTGGAA\n\nGGGGGG\nCCCCCC\n",
        "2 12\n\nlong_name_one ACGTACGGGGGG\nb TTGGAACCCCCC\n",
        "2 12\nlong_name_one\nACGTACGGGGGG\nb\nTTGGAACCCCCC\n",
        "2 12\nlong_name_one ACGTAC\nGGGGGG\nb TTGGAA\nCCCCCC\n",
    ],
)
def test_phylip_however_it_is_wrapped(saved, text):
    assert contents(read(saved(text))) == {"long_name_one": "ACGTACGGGGGG", "b": "TTGGAACCCCCC"}
