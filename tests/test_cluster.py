import io
import random
import re
from itertools import product

import numpy as np
import pytest
from Bio import SeqIO
from matplotlib.figure import Figure
from oracles import random_dna
from scipy.spatial.distance import pdist

import dendroseq
from dendroseq import DendroseqError, cluster

READS = "@good\nACGTACGT\n+\nIIIIIIII\n@bad\nTTTTACGT\n+\n!!!!IIII\n"


def test_paths_sequences_and_datasets_give_one_answer(tmp_path):
    named = {"a": "AAAA", "b": "CAAA", "c": "AAGG"}
    path = tmp_path / "x.fa"
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in named.items()))
    forms = [path, str(path), [str(path)], tmp_path.glob("*.fa"), named, dendroseq.read(path)]
    for form in forms:
        result = cluster(form, linkages="average", cuts=1)
        assert result.clusters().to_dict("list") == {"id": ["a", "b", "c"], "1": [1, 1, 2]}
        assert result.tree("mean")[:, 2].tolist() == [1, 2.5]


def test_a_missing_file_is_not_taken_for_protein():
    with pytest.raises(DendroseqError, match="No such file"):
        cluster(["sample1.fa", "other.fa"])


def test_max_ee_holds_for_reads_in_memory(tmp_path):
    path = tmp_path / "x.fq"
    path.write_text(READS)
    for form in (
        list(SeqIO.parse(io.StringIO(READS), "fastq")),
        dendroseq.read(path, preset="otu"),
    ):
        assert cluster(form, preset="otu").clusters()["id"].tolist() == ["good"]
    with pytest.raises(DendroseqError, match="needs the reads' qualities"):
        cluster(dendroseq.read(path), preset="otu")


@pytest.mark.parametrize("metric", ["cityblock", "cosine", "seuclidean", "mahalanobis"])
def test_points_get_scipys_distances_though_some_repeat(metric):
    points = np.random.default_rng(0).random((9, 3))[[0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0]]
    result = cluster(points, kind="points", metric=metric)
    rows = result.sequences["row"].to_numpy()
    i, j = np.triu_indices(len(rows), 1)
    found = result.study.matrix.between(rows[i], rows[j])
    assert found == pytest.approx(pdist(points, metric), abs=1e-12)


def test_an_undefined_distance_names_its_points():
    with pytest.raises(DendroseqError, match="gives nan for the points"):
        cluster([[0, 0], [1, 2], [3, 1]], kind="points", metric="cosine")


def test_figures_and_the_notebook_view():
    result = cluster(linkages="mean", cuts=["k=10", 200], color_by="genus")
    assert "184" in result._repr_html_()
    for plot in ("dendrogram", "heatmap", "scatter", "curve", "histogram", "sizes"):
        figure = Figure()
        assert getattr(result, plot)(ax=figure.add_subplot()) is figure


@pytest.mark.parametrize(
    ("cuts", "costs"),
    [
        *product(["3%", "97", "0.97", "0.03"], [{}, {"gap": 2}]),
        *product(["25%", "2,97%", "97%,1"], [{}]),
    ],
)
def test_a_mistaken_cut_gets_a_remedy_that_works(cuts, costs):
    rng = random.Random(0)
    gene = random_dna(rng, 100)
    sequences, keys = [gene, "N" + gene[1:], random_dna(rng, 100)], costs | {"cuts": cuts}
    with pytest.raises(DendroseqError) as refusal:
        cluster(sequences, **keys)
    wrong, meant, also = re.search(
        r"'(.*?)'.* mean '(.*?)'( with normalize: true)?", str(refusal.value)
    ).groups()
    keys["cuts"] = [meant if cut == wrong else cut for cut in cuts.split(",")]
    result = cluster(sequences, **keys, **({"normalize": True} if also else {}))
    assert result.clusters()[meant].tolist() == [1, 1, 2]
