"""Sequence files as people save them, and as they break."""

import csv
import gzip
import io
import random
import warnings

import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from xopen import xopen

from dendroseq import read
from dendroseq.errors import InputError
from dendroseq.reading import formats, pool, roster

GENES = {
    "NA": "ACGTACGTTAGCATCGATCGAAT",
    "007": "ACGTTCGTTAGCATCGATCGAA",
    "1e5": "TTGACCAGTCAGGTCAAC",
}
FASTA = "".join(f">{name}\n{letters}\n" for name, letters in GENES.items())
FASTQ = "".join(f"@{name}\n{s}\n+\n{'I' * len(s)}\n" for name, s in GENES.items())
PROTEIN = "MKVLSEGEWQLVLHVWAKVEADIPGHGQEILIRLF"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def contents(dataset):
    records = dataset.records
    return {name: dataset[row] for name, row in zip(records.ids, records.rows, strict=True)}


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
    [
        "AAAA\ncaaa\n\nAAGG",
        "sequence\nAAAA\nCAAA\nAAGG\n",
        "Data\nfrom last Monday\n\nAAAA\nCAAA\nAAGG\n",
        "AAA A\nCAA A\nAAG G\n",
        "AAAA\t12\nCAAA\t12\nAAGG\t3\n",
        ",gut,skin\nAAAA,1,2\nCAAA,0,3\nAAGG,4,4\n",
    ],
)
def test_sequences_without_ids_count_from_zero(saved, text):
    assert contents(read(saved(text))) == {"0": "AAAA", "1": "CAAA", "2": "AAGG"}


@pytest.mark.parametrize(
    "text",
    [f"{PROTEIN}\n", f">p\n{PROTEIN[:10].lower()} {PROTEIN[10:]}\n", f"seq,n\n{PROTEIN.lower()},1"],
)
def test_protein_is_read(saved, text):
    dataset = read(saved(text))
    assert (list(dataset), dataset.nucleotide) == ([PROTEIN], False)


def test_other_columns_and_empty_cells_are_kept(saved):
    dataset = read(saved('sequence,class\nACGT,"a, b"\nNA,c\nAGGT,"two\nlines"\n'))
    assert dataset.columns == {"class": ["a, b", "c", "two lines"]}
    assert dataset.records.notes == ["", "left out: without letters", ""]


def test_genbank_gives_description_and_organism(saved):
    dataset = read(saved(by_biopython("genbank")))
    assert dataset.records.descriptions[0] == "a gene"
    assert dataset.columns == {"organism": ["Danaus plexippus"] * 3}


BROKEN = {
    "empty": ("", "holds no sequences"),
    "headers only": (">a\n>b\n", r"every record was left out \(2 without letters"),
    "binary": (random.Random(0).randbytes(2000), "binary file"),
    "spreadsheet": (b"PK\x03\x04" + bytes(20), "save it as CSV"),
    "utf-16": (FASTA.encode("utf-16"), "UTF-16"),
    "web page": (f"\n<!DOCTYPE html>\n<pre>\n{FASTA}", "web page"),
    "prose": ("Dear all\nhere are the data\nthanks\n", "found no sequences"),
    "words": ("apple\nbanana\ncat\ncherry\n", "found no sequences|not a sequence"),
    "shouted words": ("HELLO\nWORLD\n", "found no sequences"),
    "quoted mail": ("> you wrote\nthat is fine with me\n", "line 2: .* is text"),
    "a footer": (FASTA + "Sent from my phone\n", "line 7: .* is text"),
    "lost header": (FASTA[4:], "line 1: a sequence comes before the first header"),
    "joined without newline": (FASTA.rstrip() + FASTA, r"record 3 \('1e5'\) holds '>'"),
    "cut-off fastq": (FASTQ[:-5], "record 3: not valid FASTQ"),
    "cut-off genbank": (by_biopython("genbank")[:-12], "record 3: not valid GenBank"),
    "cut-off embl": (by_biopython("embl")[:-70], "record 3: not valid EMBL"),
    **{
        name: (by_biopython(name), "is an alignment .* save it as FASTA")
        for name in ("clustal", "stockholm", "nexus", "phylip")
    },
    "protein among dna": (f"{FASTA}>p\n{PROTEIN}\n", "'NA' is nucleotide but 'p' is protein"),
    "bad size": (">a;size=0\nACGT\n", "record 1 .* has the size '0'"),
    "bad first line": ("ACGTACGT?ACGTACGT\nACGTACGTACGTACGT\n", r"record 1 holds '\?'"),
    "a total": ("sequence,n\nACGT,1\nAGGT,1\nTotal,2\n", "line 4: 'Total' is not a sequence"),
    "stray quote": ('id,seq\n"a,ACGT\nb,AGGT\nc",ACCT\n', "a quote opens a cell"),
    "extra cell": ("id,seq\na,ACGT\nb,c,AGGT\nd,ACCT\n", "line 3: has 3 cells"),
    "two columns": ("ACGTAC,ACGTTT\nACGTAA,ACGTTA\n", "several columns hold sequences"),
    "no header line": (("ACGT" * 15 + "\n") * 3 + "ACGT\n", "one sequence over several lines"),
    "numbered lines alone": ("1 acgtacgtac gtacgtaacc\n21 acgtacgtac\n", "over several lines"),
    "short bad first line": ("AC?T\nACGT\nACGA\n", r"record 1 holds '\?'"),
    "lost header, lower case": ("acgtac\n>b\nacgt\n", "before the first header"),
    "short first peptide": (f"MKL\n{PROTEIN}\n", "line 1: may be a title or a sequence"),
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
    [(formats, "MAX_LINE", 20), (pool, "MAX_LETTERS", 50), (roster, "MAX_RECORDS", 2)],
)
def test_limits_are_kept(saved, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match="past the limit"):
        read(saved(FASTA))


def test_a_folder_is_samples_and_says_what_it_skipped(saved, tmp_path):
    for name in ("b.fastq.gz", "a.1.fa", ".hidden", "README.txt", "a.1.fa.fai"):
        saved(FASTA, f"run/{name}")
    saved("", "run/blank.fa")
    saved("sample,site\nb,Lima\n", "run/sites.csv")
    (tmp_path / "run/.dendroseq").mkdir()
    for name in ("sequences.tsv", "run.json", "distances.npy"):
        saved("output", f"run/{name}")
    dataset = read([tmp_path / "run", tmp_path / "run" / "a.1.fa"])
    assert dataset.records.samples == ["a.1"] * 3 + ["b"] * 3
    assert "No sequences in: 'blank.fa', 'sites.csv'." in dataset.remarks
    assert "Not read as data: 'README.txt', 'a.1.fa.fai'." in dataset.remarks
    saved("Not found", "run/c.fa")
    with pytest.raises(InputError, match=r"c\.fa: found no sequences"):
        read(tmp_path / "run")


def test_samples_stay_distinct_and_headers_override_them(saved):
    paths = [saved(">a\nAC\n", name) for name in ("x/r.fa", "y/r.fa", "s.fa", "s.fq")]
    paths.append(saved(">b;sample=gut;size=4;\nAC\n", "t.fa"))
    records = read(paths).records
    assert records.samples == ["x/r", "y/r", "s.fa", "s.fq", "gut"]
    assert records.sizes.tolist() == [1, 1, 1, 1, 4]


def test_missing_file_and_empty_folder(tmp_path):
    with pytest.raises(InputError, match=r"nope\.fa: No such file"):
        read(tmp_path / "nope.fa")
    with pytest.raises(InputError, match="holds no data files"):
        read(tmp_path)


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
