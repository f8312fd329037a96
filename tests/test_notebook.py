"""From Python: finished runs, new cuts, DataFrames, and a real notebook."""

import random
import re
import shutil
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest
from oracles import families, masked
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from runs import run, write_fasta

import dendroseq
from dendroseq import DendroseqError, cluster, distances
from dendroseq.bundle import ROOT
from dendroseq.pairwise import engines

GENES = families(random.Random(0), 40, 100, 8)
GENES += [masked(GENES[0], 30, 20)]


def same(a, b, *where):
    methods = ("clusters", "summary", "members", "otu_table")
    return all(getattr(a, name)(*where).equals(getattr(b, name)(*where)) for name in methods)


def test_a_finished_run_loads_wherever_it_is(tmp_path):
    write_fasta(tmp_path / "in.fa", GENES)
    run(tmp_path, "in.fa", "--cuts", "4,auto", "--exports", "otu", "--query", "in.fa")
    expected = cluster(tmp_path / "in.fa", cuts="4,auto", query=tmp_path / "in.fa")
    bare = shutil.copytree(
        tmp_path / "results", tmp_path / "bare", ignore=lambda *_: [".dendroseq"]
    )
    assert same(dendroseq.load(bare), expected, "mean", 4)
    (tmp_path / "in.fa").unlink()
    with pytest.raises(DendroseqError, match="put the input back"):
        dendroseq.load(bare)
    result = dendroseq.load((tmp_path / "results").rename(tmp_path / "moved"))
    assert all(same(result, expected, "max", cut) for cut in (4, "auto", "95%"))
    table = pd.read_csv(bare / "min/4/otu_table.tsv", sep="\t", index_col=0)
    assert result.otu_table().equals(table)
    fasta = "".join(f">{name} cluster=.*\n{s}\n" for name, s in result.representatives().items())
    assert re.fullmatch(fasta, (bare / "min/4/representatives.fa").read_text())
    with pytest.raises(DendroseqError, match="no finished run"):
        dendroseq.load(tmp_path)


@pytest.mark.parametrize("first", [4, "90%"])
@pytest.mark.parametrize("linkage", ["mean", "max", "directional"])
def test_any_cut_is_that_of_a_fresh_run_and_computes_no_distance(monkeypatch, first, linkage):
    result = cluster(GENES[:-1], cuts=first, linkages="mean")
    for cut in (6, "95%", 0):
        fresh = cluster(
            GENES[:-1],
            cuts=cut,
            linkages=["mean", linkage],
            normalize=(first == "90%" and cut == 0) or None,
        )
        with monkeypatch.context() as forbidding:
            forbidding.delattr(engines, "_with_one_engine")
            assert same(result, fresh, linkage, cut)
    with pytest.raises(DendroseqError, match="did you mean '97%'"):
        result.summary(cut="3%")


@pytest.mark.parametrize("keys", [{"tree": False}, {"distance": "snp", "end_gaps": None}])
def test_new_cuts_where_the_matrix_does_not_serve(keys):
    lines = [one[:90] for one in GENES]
    assert same(cluster(lines, cuts=2, **keys), cluster(lines, cuts="93%", **keys), "mean", "93%")


def test_a_rectangle_of_distances():
    a, b = GENES[:7], GENES[7:20]
    assert np.array_equal(distances(a, b), cdist(a, b, scorer=Levenshtein.distance))
    normalized = cdist(a, b, scorer=Levenshtein.normalized_distance, dtype=float)
    assert np.array_equal(distances(a, iter(b), normalize=True), normalized)
    assert distances([], b).shape == (0, 13)
    assert distances(a, [], ambiguous="iupac").shape == (7, 0)
    assert np.array_equal(
        distances(a, 2, 3, "both"), distances(a, mismatch=2, gap=3, strand="both")
    )


def test_dataframes_as_input_metadata_and_counts():
    given = pd.DataFrame(
        {"id": ["a", "b", "c"], "sequence": ["AAAA", "AAAC", "GGGG"], "host": [*"xxy"]}
    )
    sites = pd.DataFrame({"site": ["u", "v", "v"]}, index=["c", "b", "a"])
    counts = pd.DataFrame({"gut": [5, 1, 0], "soil": [0.0, 2.0, 7.0]}, index=[*"abc"])
    for frame, table in ((given, counts), (given.set_index("id"), counts.T)):
        result = cluster(frame, metadata=sites, counts=table, color_by="host,site", cuts=1)
        assert result.otu_table().to_dict("index") == {
            "a": {"gut": 6, "soil": 2},
            "c": {"gut": 0, "soil": 7},
        }
        assert result.summary().groups_site.tolist() == ["v (2)", "u (1)"]
    filtered = given.drop(columns="id").assign(year=[2020, None, 2021]).iloc[[1, 2]]
    members = cluster(filtered, color_by="year", cuts=1).members()
    assert members[["id", "group"]].to_numpy().tolist() == [["1", ""], ["2", "2021"]]
    with pytest.raises(DendroseqError, match=r"^input: "):
        cluster(pd.DataFrame({"id": ["a", "b"], "sequence": ["ACGT", "AC%T"]}))


def test_a_cache_is_kept_only_if_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = cluster(GENES[:-1], cuts=4)
    assert not [*tmp_path.iterdir()]
    cluster(GENES[:-1], cuts=4, cache="kept")
    monkeypatch.delattr(engines, "_with_one_engine")
    assert same(cluster(GENES[:-1], cuts=4, cache="kept"), expected)


def test_the_python_page_runs_as_a_notebook(tmp_path):
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    run(tmp_path, "--linkages", "mean")
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S
    )
    shown = ["result", "result.dendrogram()", "result.members().head()"]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, blocks + shown)))
    nbformat.write(book, tmp_path / "tour.ipynb")
    code = (
        "import nbclient, nbformat; book = nbformat.read('tour.ipynb', 4);"
        "nbclient.execute(book); nbformat.write(book, 'tour.ipynb')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    cells = nbformat.read(tmp_path / "tour.ipynb", 4).cells[-3:]
    for cell, kind in zip(cells, ["text/html", "image/png", "text/html"], strict=True):
        assert [kind in output.data for output in cell.outputs if "data" in output] == [True]
