import numpy as np
import pytest
from figures.analyses import chain, made_up
from scipy.cluster import hierarchy

from dendroseq.figures.collapse import collapse
from dendroseq.figures.layout import lay_out, square_root_ticks


def random_tree(seed, rows, method):
    return hierarchy.linkage(np.random.default_rng(seed).standard_normal((rows, 3)), method)


@pytest.mark.parametrize("method", ["single", "complete", "average"])
def test_every_clade_is_one_stretch_of_the_order(method):
    tree = random_tree(0, 60, method)
    layout = lay_out(tree)
    for node in hierarchy.to_tree(tree, rd=True)[1]:
        stretch = layout.order[layout.starts[node.id] :][: layout.counts[node.id]]
        assert sorted(stretch) == sorted(node.pre_order())


@pytest.mark.parametrize("method", ["single", "complete", "average"])
@pytest.mark.parametrize(("clusters", "lines"), [(1, 80), (12, 30), (40, 80), (700, 80)])
def test_lines_hold_every_leaf_once_and_keep_large_clusters_apart(method, clusters, lines):
    tree = random_tree(clusters, 1500, method)
    (partition,) = made_up(tree, clusters)[1].partitions
    layout = lay_out(tree)
    tips = collapse(layout, layout.clusters(partition), lines).tips

    assert lines // 3 <= len(tips) <= lines
    assert [tip.start for tip in tips] + [1500] == [0] + [tip.stop for tip in tips]
    for tip in tips:
        held = set(partition.labels[layout.order[tip.start : tip.stop]])
        assert len(held) == 1 or (clusters > lines // 2 and min(held) > lines // 8)


def test_a_chain_is_shared_out_evenly():
    tree = chain(20_000)
    layout = lay_out(tree)
    tips = collapse(layout, layout.clusters(made_up(tree, 2)[1].partitions[0]), 80).tips
    assert len(tips) <= 80
    assert max(tip.stop - tip.start for tip in tips) < 400


def test_square_root_ticks_are_round():
    assert square_root_ticks(125) == [0, 2, 10, 20, 50, 100]
