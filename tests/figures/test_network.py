import random

import numpy as np
from figures.analyses import AWKWARD, analyse, texts
from oracles import families
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import squareform

from dendroseq.figures import network


def test_the_lines_are_the_pairs_within_the_cut():
    study, (found,) = analyse(families(random.Random(2), 40, 60, 4), linkages="min", cuts="3")
    square, labels = squareform(study.matrix.values), found.partitions[0].labels
    for cluster in (1, 2):
        web = network._web(study.matrix, cluster, np.flatnonzero(labels == cluster), 3)
        inside = square[np.ix_(web.rows, web.rows)]
        links = sorted(map(tuple, np.vstack([web.shortest, web.further]).tolist()))
        assert links == sorted(map(tuple, np.argwhere(np.triu(inside <= 3, 1)).tolist()))
        assert web.lengths.sum() == minimum_spanning_tree(inside).sum() > 0


def test_no_disc_of_a_large_star_hides_another():
    places = network._in_rings(links := np.column_stack([[0] * 150, np.arange(1, 151)]))
    places = network._relaxed(places, links)
    apart = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(151)
    assert apart.min() > 0.3


def test_what_is_not_drawn_is_named(tmp_path, monkeypatch):
    def said(cut):
        study, (found,) = analyse(AWKWARD, linkages="min", cuts=cut)
        return " ".join(texts(network.network(study, found.partitions[0]), tmp_path))

    assert "<b>é</b>" in said("1")
    assert "Not drawn: 3 singletons." in said("1")
    assert "No two sequences are within the cut." in said("0")
    monkeypatch.setattr(network, "MOST_IN_ONE", 2)
    assert "C1 (too large)" in said("20")


def test_a_long_link_shows_its_whole_distance(tmp_path):
    study, (found,) = analyse(["A" * 300, "A" * 177 + "C" * 123], linkages="min", cuts="130")
    assert "123" in texts(network.network(study, found.partitions[0]), tmp_path)


def test_only_the_first_clusters_that_are_too_large_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "MOST_IN_ONE", 1)
    twins = [letters * 10 + end for letters in ("A", "C", "G", "T", "AC") for end in "AC"]
    study, (found,) = analyse(twins, linkages="min", cuts="1")
    said = " ".join(texts(network.network(study, found.partitions[0]), tmp_path))
    assert "C1, C2, C3 and 2 more (too large)" in said
