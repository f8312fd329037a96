import csv
from itertools import combinations

import dendropy
import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform
from studies import AWKWARD_IDS, clustering_of, families, study_of

from dendroseq.exports import tables
from dendroseq.exports.newick import write_newick
from dendroseq.reading.loading import from_memory
from dendroseq.settings import resolve


def read_dendropy(path):
    return dendropy.Tree.get(
        data=path.read_text(encoding="utf-8"), schema="newick", preserve_underscores=True
    )


@pytest.mark.parametrize("linkage", ["min", "max", "mean", "divisive"])
def test_the_path_between_two_leaves_is_their_merge_height(linkage, tmp_path):
    ids = [*AWKWARD_IDS, *map(str, range(1, 21))]
    study = study_of(dict(zip(ids, families(0, len(ids)), strict=True)), cuts="90%")
    assert len(study.dataset) < len(ids)
    tree, path = clustering_of(study, linkage).tree, tmp_path / "tree.nwk"
    write_newick(study.dataset, tree, path)

    heights, rows = squareform(cophenet(tree)), study.dataset.records.rows
    theirs = read_dendropy(path)
    taxa, paths = (
        {t.label: t for t in theirs.taxon_namespace},
        theirs.phylogenetic_distance_matrix(),
    )
    assert sorted(taxa) == sorted(ids)
    for (a, i), (b, j) in combinations(zip(ids, rows, strict=True), 2):
        assert paths(taxa[a], taxa[b]) == pytest.approx(heights[i, j])
    with path.open(encoding="utf-8") as file:
        assert sorted(leaf.name for leaf in Phylo.read(file, "newick").get_terminals()) == sorted(
            ids
        )


def test_the_order_of_records_changes_no_byte_of_the_tree(tmp_path):
    records = [(f"s{k}", sequence) for k, sequence in enumerate(families(1))]
    for name, order in (("a", records), ("b", records[::-1])):
        study = study_of(dict(order))
        write_newick(study.dataset, clustering_of(study).tree, tmp_path / name)
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"a": "AC"}, "(a:0);\n"),
        ({"b": "AC", "a": "AC"}, "(a:0,b:0);\n"),
        ({"a": "AC", "b": "AC", "c": "GT", "out": "A"}, "((a:0,b:0):1,c:1);\n"),
    ],
)
def test_the_smallest_trees(data, expected, tmp_path):
    study = study_of(data, min_length=2)
    write_newick(study.dataset, clustering_of(study).tree, tmp_path / "tree.nwk")
    assert (tmp_path / "tree.nwk").read_text() == expected


def test_a_chain_of_20000_leaves_needs_no_recursion(tmp_path):
    n = 20_000
    dataset = from_memory(np.arange(n)[:, None], resolve({"kind": "points"}))
    step = np.arange(n - 1.0)
    tree = np.column_stack([step + 1, np.where(step, step + n - 1, 0), step + 1, step + 2])
    write_newick(dataset, tree, tmp_path / "tree.nwk")
    with (tmp_path / "tree.nwk").open() as file:
        clade, depth = Phylo.read(file, "newick").root, 0
    while clade.clades:
        clade, depth = clade.clades[1], depth + 1
    assert depth == n - 1


def test_the_tables_of_a_small_run(tmp_path):
    data = {"c": "AAGG", "tiny": "A", "a;size=3": "AAAA", "b": "CAAA", "b2": "CAAA"}
    study = study_of(data, cuts=["1", "k=1"], min_length=2)
    clustering = clustering_of(study)

    def lines(table):
        tables.write_table(table, tmp_path / "table.tsv")
        assert pd.DataFrame(table).shape == pd.read_csv(tmp_path / "table.tsv", sep="\t").shape
        return [line.split("\t") for line in (tmp_path / "table.tsv").read_text().splitlines()]

    sequences = lines(tables.sequence_table(study.dataset, study.settings, study.nearest))
    assert sequences[0] == ["id", "sample", "row", "length", "size", "note", "description"]
    assert [line[2] for line in sequences[1:]] == ["1", "", "0", "2", "2"]
    assert lines(tables.cluster_table(study.dataset, clustering)) == [
        *(["id", "1", "k=1"], ["c", "2", "1"], ["a;size=3", "1", "1"]),
        *(["b", "1", "1"], ["b2", "1", "1"]),
    ]
    assert lines(tables.summary_table(study, clustering.partitions[1]))[1:] == [
        ["1", "4", "6", "a;size=3", "3", "2", "", "", "", "C1", "2.4", "", "1"]
    ]
    curve = lines(tables.curve_table(clustering))
    assert [line[:2] for line in curve] == [["height", "clusters"], ["1", "2"], ["2.4", "1"]]


def test_text_stays_text_in_one_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "LINES_AT_ONCE", 4)
    shown = {
        **{"=1+1": "'=1+1", "+x": "'+x", "-x": "'-x", "@x": "'@x", "\t=x": "' =x"},
        **{'"=x"': '"=x"', '5" end': '5" end', "a\tb\r\nc\u2028d": "a b  c d", "é": "é", "": ""},
    }
    numbers = np.linspace(-1, 0.3, len(shown))
    tables.write_table({"=text": list(shown), "number": numbers}, tmp_path / "table.tsv")
    with (tmp_path / "table.tsv").open(encoding="utf-8", newline="") as file:
        header, *lines = csv.reader(file, delimiter="\t")
    assert header == ["'=text", "number"]
    assert [text for text, _ in lines] == list(shown.values())
    assert [float(number) for _, number in lines] == numbers.tolist()
