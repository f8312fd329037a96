"""Stability and the heights between which a cluster exists, against trees of shuffled matrices."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform
from studies import families, square_of

from dendroseq import cluster, linkage
from dendroseq.cuts import stability
from dendroseq.trees.groups import groups_after, groups_at


def as_sets(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels)}


@pytest.mark.parametrize("method", ["min", "max", "mean", "divisive"])
@pytest.mark.parametrize("cut", [2, 3, "90%", "k=12"])
@pytest.mark.parametrize("bundle", [4, 256])
def test_it_is_the_share_of_other_orders_that_give_the_cluster(monkeypatch, method, cut, bundle):
    monkeypatch.setattr(stability, "BUNDLE_ROWS", bundle)
    result = cluster(families(2, 90), linkages=method, cuts=cut)
    (found,), sizes = result.clusterings[0].partitions, result.study.dataset.sizes
    square, others = square_of(result.study.matrix), []
    for order in range(stability.MOST_ORDERS):
        by = stability.priorities_of(np.arange(len(square)), order).argsort()
        tree = linkage(squareform(square[np.ix_(by, by)]), method, sizes[by])
        labels = (
            groups_after(tree, len(by) - 12) if cut == "k=12" else groups_at(tree, found.height)
        )
        others.append(as_sets(labels[by.argsort()]))
    clusters = [frozenset(np.flatnonzero(found.labels == k + 1)) for k in range(len(found))]
    expected = [np.mean([one in other for other in others]) for one in clusters]
    assert result.summary().stability.tolist() == pytest.approx(expected)
    assert method != "max" or min(expected) < 1


def test_a_plain_tie_and_what_is_said_of_it():
    result = cluster(["AAAA", "AAAC", "AACC", "GGGG"], linkages="max", cuts=1)
    assert [0 < value < 1 for value in result.summary().stability] == [True, True, False]
    assert result.findings == [
        "max: 3 clusters at 1 (2 singletons). Ties matter: 3 records in 2 unstable clusters."
    ]


def test_without_ties_all_is_stable():
    result = cluster(np.random.default_rng(0).random((80, 2)), kind="points", cuts="0.2,k=7")
    assert all((p.summary.stability == 1).all() for c in result.clusterings for p in c.partitions)


@pytest.mark.parametrize("method", ["min", "max", "mean"])
def test_the_heights_between_which_a_cluster_exists(method):
    result = cluster(families(3, 70), linkages=method, cuts="2,4")
    heights = squareform(cophenet(result.tree()))
    labels, summary = result.clusterings[0].partitions[0].labels, result.summary()
    for line in summary.itertuples():
        inside = labels == line.cluster
        assert line.formed_at == heights[inside][:, inside].max()
        assert line.merges_at == heights[inside][:, ~inside].min()
    sparse = cluster(families(3, 70), linkages=method, cuts="2,4", tree=False).summary()
    assert sparse.stability.equals(summary.stability)
    if method != "min":
        assert sparse.formed_at.equals(summary.formed_at)
        assert sparse.merges_at.equals(summary.merges_at.where(summary.merges_at <= 4))
