from dataclasses import asdict

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score
from studies import clustering_of, families, square_of, study_of

from dendroseq.cuts.partition import Spread, Standing, partition
from dendroseq.settings import Cut
from dendroseq.trees.groups import groups_at

LINKAGES = ["min", "max", "mean", "divisive"]


@pytest.fixture(scope="module", params=["edits", "identity", "points"])
def study(request):
    if request.param == "points":
        points = np.random.default_rng(0).integers(0, 12, (70, 2)) / 10
        return study_of(points, kind="points", cuts=["auto", 0.1, 0.15, "k=7"])
    cuts = [1, 4] if request.param == "edits" else ["96%", "88%"]
    return study_of(families(1, 110), cuts=["auto", *cuts, "k=7"])


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_curve_equals_scikit_learn_at_every_height(study, linkage):
    clustering, square = clustering_of(study, linkage), square_of(study.matrix)
    curve = clustering.curve
    assert curve.heights.tolist() == sorted(set(clustering.tree[:, 2]))
    flat = [hierarchy.fcluster(clustering.tree, height, "distance") for height in curve.heights]
    scores = [silhouette_score(square, labels, metric="precomputed") for labels in flat[:-1]]
    assert curve.clusters.tolist() == [labels.max() for labels in flat]
    np.testing.assert_allclose(curve.silhouettes, [*scores, np.nan], atol=1e-10)
    auto = clustering.partitions[0]
    assert auto.silhouette == pytest.approx(max(scores))
    assert len(auto) == curve.clusters[curve.heights == auto.height]
    assert clustering.cophenetic == pytest.approx(
        hierarchy.cophenet(clustering.tree, squareform(square))[0]
    )


@pytest.mark.parametrize("linkage", LINKAGES)
def test_summaries_equal_their_definitions(study, linkage):
    square, dataset = square_of(study.matrix), study.dataset
    for found in clustering_of(study, linkage).partitions:
        silhouettes = silhouette_samples(square, found.labels, metric="precomputed")
        ranking = []
        for place in range(len(found)):
            inside = found.labels == place + 1
            rows, others = np.flatnonzero(inside), np.flatnonzero(~inside)
            within, outward = square[np.ix_(rows, rows)], square[np.ix_(rows, others)].min(axis=0)
            standing = zip(-dataset.sizes[rows], within.sum(axis=1).round(9), rows, strict=True)
            expected = {
                "records": np.isin(dataset.records.rows, rows).sum(),
                "abundance": dataset.sizes[rows].sum(),
                "representative": min(standing)[2],
                "diameter": within.max(),
                "mean_distance": squareform(within).mean() if len(rows) > 1 else 0,
                "nearest": found.labels[others[outward.argmin()]],
                "nearest_distance": outward.min(),
                "silhouette": silhouettes[rows].mean(),
            }
            cells = {name: getattr(found.summary, name)[place] for name in expected}
            assert cells == pytest.approx(expected)
            ranking.append((-expected["abundance"], rows[0]))
        assert ranking == sorted(ranking)


def test_flat_groups_equal_scipy(study):
    tree = clustering_of(study, "min").tree
    for height in [0, *np.unique(tree[:, 2].round(3) + 1e-6)]:
        expected = hierarchy.fcluster(tree, height, "distance")
        assert adjusted_rand_score(expected, groups_at(tree, height)) == 1


def test_threads_change_no_digit():
    study = study_of(np.random.default_rng(1).random((1600, 2)), kind="points", cuts="auto,k=9")
    one, three = (asdict(clustering_of(study, threads=threads)) for threads in (1, 3))
    np.testing.assert_equal(one, three)


def test_clusters_are_numbered_by_abundance_and_then_lowest_row():
    study = study_of({"a;size=2": "A", "b": "C", "c;size=3": "G", "d": "T", "e": "AA"}, cuts=2)
    found = partition(
        study,
        "min",
        Cut("2"),
        2,
        2,
        np.array([70, -3, 9, -3, 5]),
        Spread.unknown(5),
        Standing.alone(5),
    )
    assert found.labels.tolist() == [2, 3, 1, 3, 4]


def test_unknown_spreads_leave_cells_empty_and_choose_the_lowest_row():
    study = study_of(["AA", "AC", "AC", "CC", "CC", "GGGG"], cuts=2)
    found = partition(
        study, "min", Cut("2"), 2, 2, np.array([0, 0, 0, 3]), Spread.unknown(4), Standing.alone(4)
    )
    summary = found.summary
    assert summary.representative.tolist() == [1, 3]
    assert summary.abundance.tolist() == [5, 1]
    assert summary.nearest.tolist() == [0, 0]
    unknown = [
        summary.diameter,
        summary.mean_distance,
        summary.nearest_distance,
        summary.silhouette,
    ]
    assert np.isnan(unknown).all()


@pytest.mark.parametrize("names", [["a", "b", "c", ""], ["a"]])
def test_agreement_counts_the_clustered_records_that_have_a_group(names):
    sequences = ["ACG", *families(2)]
    groups = np.random.default_rng(2).choice(names, len(sequences))
    study = study_of(sequences, groups.tolist(), cuts="k=1,k=4,0", min_length=10)
    rows = study.dataset.records.rows
    known = (groups != "") & (rows >= 0)
    for found in clustering_of(study).partitions:
        expected = adjusted_rand_score(groups[known], found.labels[rows[known]])
        assert found.agreement == pytest.approx(expected)


@pytest.mark.parametrize("groups", [None, ["", ""], ["a", ""]])
def test_agreement_needs_two_records_with_a_group(groups):
    assert np.isnan(clustering_of(study_of(["AA", "CC"], groups)).partitions[0].agreement)


def test_rows_at_distance_zero_are_joined_at_zero_and_have_a_silhouette():
    study = study_of(["AAAA", "AANA", "ANAA", "CCCC"], max_ambiguous="100%", cuts="0,k=3")
    at_zero, among_ties = clustering_of(study).partitions
    assert (at_zero.labels.tolist(), at_zero.silhouette) == ([1, 1, 1, 2], 0.75)
    assert (among_ties.labels.tolist(), among_ties.silhouette) == ([1, 1, 2, 3], 0)
