"""Small inputs with known answers."""

from itertools import permutations

import numpy as np
import pytest
from studies import clustering_of, study_of

from dendroseq import cluster
from dendroseq.errors import InputError, SettingsError

LINKAGES = ["min", "max", "mean", "divisive"]
EQUIDISTANT = ["AAAA", "CCCC", "GGGG", "TTTT"]


def labels_of(study, linkage="mean"):
    """Per record, at the first cut."""
    return clustering_of(study, linkage).partitions[0].labels[study.dataset.records.rows].tolist()


@pytest.mark.parametrize(("linkage", "top"), [("min", 2), ("max", 3), ("mean", 2.5)])
def test_heights_of_three_sequences(linkage, top):
    assert clustering_of(study_of(["AAAA", "CAAA", "AAGG"]), linkage).tree[:, 2].tolist() == [
        1,
        top,
    ]


@pytest.mark.parametrize(
    "data",
    [["AAAA"] * 3 + ["CAAA", "AAGG"], {"a;size=3": "AAAA", "b": "CAAA", "c": "AAGG"}],
)
def test_copies_count_in_the_mean(data):
    assert clustering_of(study_of(data)).tree[:, 2].tolist() == [1, 2.25]


@pytest.mark.parametrize("linkage", LINKAGES)
def test_the_order_of_records_changes_no_cluster(linkage):
    results = {
        frozenset(zip(order, labels_of(study_of(list(order), cuts=1), linkage), strict=True))
        for order in permutations(["AA", "AT", "TT"])
    }
    assert len(results) == 1


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_count_is_met_among_ties(linkage, count):
    assert len(set(labels_of(study_of(EQUIDISTANT, cuts=f"k={count}"), linkage))) == count


def test_impossible_counts_are_refused():
    with pytest.raises(SettingsError, match="k=0"):
        study_of(EQUIDISTANT, cuts="k=0")
    with pytest.raises(InputError, match=r"'k=5'.*fewer rows \(4;"):
        cluster([*EQUIDISTANT, "AAAA"], cuts="k=5")


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("edits", [1, 3, 7, 10, 29, 58])
def test_a_cut_includes_its_bound(linkage, edits):
    pair = ["A" * 100, "C" * edits + "A" * (100 - edits)]
    for cuts in ([edits, edits - 1], [f"{100 - edits}%", f"{100 - edits}.000001%"]):
        assert list(map(len, clustering_of(study_of(pair, cuts=cuts), linkage).partitions)) == [
            1,
            2,
        ]


def test_decimal_coordinates_meet_a_decimal_cut():
    assert 0.4 - 0.1 > 0.3
    assert labels_of(study_of(np.array([[0.1], [0.4]]), kind="points", cuts=0.3), "min") == [1, 1]


def test_copies_keep_a_sequence_apart():
    a, b, c = "AAAAAAA", "CCCAAAA", "AAAGGGG"
    study = study_of([a, a, a, b, c], cuts=4.5)
    assert clustering_of(study).tree[:, 2].tolist() == [3, 4.75]
    assert labels_of(study) == [1, 1, 1, 1, 2]


def test_threshold_clusters_of_eight_points():
    points = np.array([(4, 15), (6, 14), (4, 12), (8, 9), (9, 7), (9, 5), (8, 3), (14, 3)])
    assert labels_of(study_of(points, kind="points", cuts=4), "min") == [2, 2, 2, 1, 1, 1, 1, 3]


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("data", [["ACGT"], ["ACGT"] * 3, ["ACGT", "AAGT"], EQUIDISTANT])
def test_auto_gives_one_cluster_where_no_height_divides(data, linkage):
    clustering = clustering_of(study_of(data), linkage)
    (found,) = clustering.partitions
    assert found.summary.records.tolist() == [len(data)]
    assert found.summary.nearest.tolist() == [0]
    assert np.isnan(
        [found.silhouette, clustering.cophenetic, *found.summary.nearest_distance]
    ).all()
