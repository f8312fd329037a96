"""Copies and samples, in the forms that other programs write them."""

import random

import biom
import h5py
import numpy as np
import pandas as pd
import pytest
from oracles import random_dna

from dendroseq import DendroseqError, cluster, read
from dendroseq.exports.abundance import write_otu_table

rng = random.Random(0)
A, B = random_dna(rng, 60), random_dna(rng, 60)
A2 = "N" + A[1:]
SEQUENCES = {"a": A, "a2": A2, "b": B}
FASTA = "".join(f">{name}\n{letters}\n" for name, letters in SEQUENCES.items())
COPIES = {"a": [900, 10], "a2": [4, 0], "b": [0, 730]}
OTUS = {"gut": [904, 0], "soil": [10, 730]}


@pytest.fixture
def otus(tmp_path):
    def table(data, **keys):
        result = cluster(data, preset="otu", **keys)
        write_otu_table(result.study, result.clusterings[0].partitions[0], tmp_path / ".otus")
        return pd.read_csv(tmp_path / ".otus", sep="\t", index_col=0).to_dict("list")

    return table


def lines(header, line):
    rows = (
        line.format(id=name, s=SEQUENCES[name], gut=gut, soil=soil, total=gut + soil)
        for name, (gut, soil) in COPIES.items()
    )
    return header + "".join(f"{row}\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        lines("", "{s}\t{total}"),
        lines("", "{total:7} {s}"),
        lines("sequence,count\n", "{s},{total}"),
        lines("Run 7\n\nid;Abundance;year;seq\n", "{id};{total};2020;{s}"),
        lines("seq\tsize\treads\n", "{s}\t60\t{total}"),
        lines("", ">{id};size={total};\n{s}"),
        lines("", ">size={total};{id}\n{s}"),
        lines("", ">{id} seq_count=7; count={total}; taxid=9;\n{s}"),
        lines("", ">{id} COUNT={total};\n{s}"),
        lines('"","s1"\n', '"{s}",{total}').replace(",4\n", ",4e+00\n"),
        lines("", '>{id} {{"ali_length":7,"count":{total}}}\n{s}'),
    ],
)
def test_copies_weigh_and_choose_the_representative(saved, text):
    result = cluster(saved(text, "x.txt"), cuts=1, linkages="mean")
    assert result.summary()["abundance"].tolist() == [914, 730]
    assert result.study.dataset[result.clusterings[0].partitions[0].summary.representative[0]] == A


BY_SAMPLE = [
    f"id,gut,soil,seq\na,9.00E+02,10,{A}\na2,4E+00,0,{A2}\nb,0.00E+00,730,{B}\n",
    lines("ASV_ID\tgut\tsoil\tsequence\n", "{id}\t{gut}\t{soil}\t{s}"),
    lines("name,length,sequence,total,soil,gut\n", "{id},60,{s},{total},{soil},{gut}"),
    lines(",gut,soil,Sum,boot.Genus\n", "{s},{gut},{soil},{total},80"),
    lines("id,count,sample:gut,sample:soil,seq_rank,seq\n", "{id},{total},{gut},{soil},1,{s}"),
    f">a count=904; sample=gut;\n{A}\n>a count=10; sample=soil;\n{A}\n"
    f'>b {{"count":730,"sample":"soil"}}\n{B}\n',
    lines("id,gut,soil,seq\n", "{id},{gut},{soil},{s}") + "Total,904,740,\n",
    f",{A},{A2},{B},\ngut,9.000E+02,4,0,\nsoil,10,0,730,\n",
    lines('"gut" "soil"\n', '"{s}" {gut} {soil}'),
    f'"","{A}","{A2}","{B}"\n"gut",900,4,0\n"soil",10,0,730\n',
    f"{A}\t{A2}\t{B}\ngut\t900\t4\t0\nsoil\t10\t\t730\n",
    f"sample,sequence,count\ngut,{A},900\nsoil,{A},10\ngut,{A2},4\nsoil,{B},730\n",
    lines("", ">{id};barcodelabel=gut;size={gut}\n{s}\n>{id};sample=soil;size={soil}\n{s}")
    .replace(f">a2;sample=soil;size=0\n{A2}\n", "")
    .replace(f">b;barcodelabel=gut;size=0\n{B}\n", ""),
    f">a count=914; merged_sample={{'gut': 904, 'soil': 10}};\n{A}\n"
    f'>b {{"count":730,"merged_sample":{{"soil":730}}}}\n{B}\n',
]


@pytest.mark.parametrize("text", BY_SAMPLE)
def test_sequences_by_sample(saved, otus, text):
    assert otus(saved(text, "x.txt")) == OTUS
    assert otus(read(saved(text, "x.txt"), preset="otu")) == OTUS


@pytest.mark.parametrize(
    ("text", "signed"),
    [
        (
            lines("# From biom\n#OTU ID\tgut\tsoil\ttaxonomy\n", "{id}\t{gut}.0\t{soil}.0\tk__B"),
            True,
        ),
        (
            lines("Representative_Sequence\ttotal\tgut\tsoil\n", "{id}\t{total}\t{gut}\t{soil}"),
            True,
        ),
        (
            "#Compressed Format: groupIndex,abundance. For example 1,6 would mean 6 for group 1.\n"
            "#1,gut\t2,soil\nRepresentative_Sequence\ttotal\tgut\tsoil\n"
            "a\t910\t1,900\t2,10\na2\t4\t1,4\nb\t730\t2,730\n",
            True,
        ),
        (lines("Run 7,,\nname,soil,gut\n", "{id},{soil},{gut}") + "Total,740,904\n", False),
        (lines(",gut,soil\n", "{s},{gut},{soil}"), False),
        (lines("ASV_ID,gut,soil,Total_reads,length\n", "{id},{gut},{soil},{total},60"), True),
        ("id,sample,count\na,gut,900\na,soil,10\na2,gut,4\nb,soil,730\n", False),
        ("label Group numOtus a a2 b\nASV gut 3 900 4 0\nASV soil 3 10 0 730\n", False),
        ("sample,b,a,a2\ngut,0,900,4\nsoil,730,10,0\n", False),
        (f",{A},{A2},{B}\ngut,900,4,0\nsoil,10,0,730\n", False),
    ],
)
def test_a_table_of_counts_beside_the_sequences(saved, otus, tmp_path, text, signed):
    fasta, table = saved(FASTA, "run/x.fa"), saved(text, "run/counts.txt")
    assert otus(fasta, counts=table) == otus(SEQUENCES, counts=table) == OTUS
    assert otus(tmp_path / "run", **({} if signed else {"counts": table})) == OTUS


@pytest.mark.parametrize("version", ["json", "hdf5"])
@pytest.mark.parametrize("keys", [list(SEQUENCES), list(SEQUENCES.values())])
def test_biom(saved, otus, tmp_path, version, keys):
    table, path = biom.Table(np.array([*COPIES.values()]), keys, [*OTUS]), tmp_path / "x.biom"
    if version == "json":
        path.write_text(table.to_json("test"))
    else:
        with h5py.File(path, "w") as file:
            table.to_hdf5(file, "test")
    assert otus(path if A in keys else [path, saved(FASTA, "x.fa")]) == OTUS


def test_samples_keep_their_copies_whatever_they_are_called(saved, otus):
    assert otus(saved(f"{A},{B}\n9,1\n2,0\n", "x.csv")) == {"1": [9, 1], "2": [2, 0]}
    assert otus(saved(f"seq,healthy,COVID\n{A},9,3\n", "x.csv")) == {"COVID": [3], "healthy": [9]}
    text = f"sample,seq,count\ngut,{A},9\nsoil,{B},3\n"
    assert otus(saved(text, "x.csv")) == {"gut": [9, 0], "soil": [0, 3]}


def test_count_column_settles_every_kind_of_table(saved, otus, tmp_path):
    table = saved(lines("ASV_ID,gut,soil,gc\n", "{id},{gut},{soil},0.5"), "run/c.csv")
    assert otus(saved(FASTA, "run/x.fa"), counts=table, count_column=["gut", "soil"]) == OTUS
    assert read(tmp_path / "run", count_column=0).sizes.sum() == 3
    assert read(saved(f",{A},{B}\ngut,9,1\n", "x.csv"), count_column=0).sizes.sum() == 2


@pytest.mark.parametrize("confidence", ["0.9", "1.0"])
def test_taxonomy_holds_no_copies(saved, tmp_path, confidence):
    saved(FASTA, "run/x.fa")
    saved(f"Feature ID\tTaxon\tConfidence\na\tk__B\t{confidence}\n", "run/tax.tsv")
    assert read(tmp_path / "run").sizes.tolist() == [1, 1, 1]


def test_no_record_and_no_copy_vanishes(saved):
    dataset = read(saved(FASTA, "x.fa"), counts=saved("id,gut\na,5\nb,0\nc,7\n", "c.csv"))
    assert dataset.records.sizes.tolist() == [5, 0, 0, 7]
    assert [note.removeprefix("left out: ") for note in dataset.records.notes] == [
        *("", "without a line in 'c.csv'", "with no copies", "without letters")
    ]
    assert dataset.choices[0].startswith("Most records are not clustered. Left out 3 of 4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,gut\nx,5\ny,1\n", "none of the input's ids"),
        ("id,gut\na,0.5\nb,0.5\n", "line 2: '0.5' is no number of copies"),
        ("id,gut\na,5\nb,-1\n", "line 3: '-1' is no number of copies"),
        ("id;gut\na;5\nb;1.000\n", "line 3: '1.000'"),
        ("id,gut\na,5\na,1\n", "'a' is counted twice"),
    ],
)
def test_bad_counts_are_named(saved, text, message):
    with pytest.raises(DendroseqError, match=message):
        read(saved(FASTA, "x.fa"), counts=saved(text, "c.csv"))


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_sample_whose_copies_come_late_is_not_dropped(saved, blank):
    sequences = [random_dna(rng, 30) for _ in range(300)]
    rows = "".join(f"{s},1,{7 if s == sequences[-1] else blank}\n" for s in sequences)
    table = saved(f"sequence,gut,soil\n{rows}", "x.csv")
    assert read(table, preset="otu").sizes.sum() == 307
    assert read(saved("\n".join(sequences), "x.txt"), counts=table).sizes.sum() == 307


def test_a_sample_with_a_bad_cell_is_not_dropped(saved):
    text = lines("id,gut,soil,seq\n", "{id},{gut},{soil},{s}").replace("900", "about 900")
    with pytest.raises(DendroseqError, match="line 2: 'about 900' is no number of copies"):
        read(saved(text, "x.csv"), preset="otu")


def test_numbers_in_doubt_are_named_or_asked_about(saved):
    path = saved(lines("sequence,n,year\n", "{s},{total},2020"), "x.csv")
    assert read(path).sizes.sum() == 3
    assert "'n', 'year' were not counted" in read(path).remarks[0]
    assert read(path, count_column="n").sizes.sum() == 1644
    assert not read(path, count_column=0).remarks

    path = saved(lines("", "{total}\t{s}"), "x.tsv")
    with pytest.raises(DendroseqError, match="set count_column: 1 or id_column: 1"):
        read(path)
    assert read(path, count_column=1).sizes.sum() == 1644
    assert read(path, id_column=1).records.ids == ["910", "4", "730"]
    assert read(saved(f">a genome;size=4.6Mb, colony count=5 cfu\n{A}\n", "x.fa")).sizes.sum() == 1


@pytest.mark.parametrize("name", ["u{k}_{n}", "{k}-{n}"])
def test_sizes_at_the_end_of_ids(saved, name):
    path = saved(f">{name.format(k=1, n=9000)}\n{A}\n>{name.format(k=2, n=500)}\n{B}\n", "x.fa")
    assert "size_by: suffix" in read(path).remarks[0]
    assert read(path, size_by="suffix").records.sizes.tolist() == [9000, 500]


def test_samples_by_prefix_and_by_folder(saved, otus, tmp_path):
    path = saved(f">gut.1\n{A}\n>gut_2 more\n{A}\n>soil_A_3\n{B}\n", "x.fa")
    assert "sample_by: prefix" in read(path, preset="otu").remarks[0]
    assert otus(path, sample_by="prefix") == {"gut": [2, 0], "soil_A": [0, 1]}

    for name in ("barcode01/r_0", "barcode01/r_1", "barcode02/r_0", "unclassified/r_0"):
        saved(f"@{name}\n{A}\n+\n{'I' * 60}\n", f"fastq_pass/{name}.fastq")
    for keys in ({}, {"sample_by": "folder"}):
        assert otus(tmp_path / "fastq_pass", **keys) == {"barcode01": [2], "barcode02": [1]}
    for name in ("gut/1.fa", "gut/2.fa", "soil/1.fa"):
        saved(f">r\n{A}\n", f"sites/{name}")
    assert otus(tmp_path / "sites", sample_by="folder") == {"gut": [2], "soil": [1]}
