from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import dendroseq


def splits_by_definition(square, sizes):
    """DIANA in exact arithmetic, as (diameter, the two parts) for each split."""

    def total(i, group):
        return sum(Fraction(square[i][j]) * sizes[j] for j in group)

    def gain(i, rest, splinter):
        staying, gone = sum(sizes[j] for j in rest), sum(sizes[j] for j in splinter)
        return total(i, rest) / (staying - 1) - (total(i, splinter) / gone if gone else 0)

    waiting = [list(range(len(sizes)))]
    while waiting:
        rest, splinter = waiting.pop(), []
        diameter = max(square[i][j] for i, j in combinations(rest, 2))
        while len(rest) > 1:
            best, mover = min((-gain(i, rest, splinter), i) for i in rest)
            if splinter and best >= 0:
                break
            rest.remove(mover)
            splinter.append(mover)
        yield diameter, frozenset(map(frozenset, (rest, splinter)))
        waiting += [sorted(part) for part in (rest, splinter) if len(part) > 1]


def splits_of(tree):
    nodes = [frozenset([leaf]) for leaf in range(len(tree) + 1)]
    for a, b, height, _ in tree:
        nodes.append(nodes[int(a)] | nodes[int(b)])
        yield height, frozenset([nodes[int(a)], nodes[int(b)]])


@pytest.mark.parametrize("name", ["uniform", "blobs", "lopsided"])
def test_equals_r(name):
    banner = pd.read_csv(Path(__file__).with_name("diana_reference.tsv"), sep="\t")
    banner = banner[banner["set"] == name]
    steps = banner["height"].to_numpy()
    places = np.random.default_rng(0).permutation(len(banner))
    expected = [steps[min(pair) : max(pair)].max() for pair in combinations(places, 2)]
    tree = dendroseq.linkage(pdist(banner[["x", "y", "z"]].to_numpy()[places]), "divisive")
    np.testing.assert_allclose(hierarchy.cophenet(tree), expected, rtol=1e-12)


@pytest.mark.parametrize("unit", [1, 0.1])
def test_ties_and_sizes_follow_the_definition(unit):
    rng = np.random.default_rng(1)
    for _ in range(80):
        n = int(rng.integers(2, 16))
        d = rng.integers(0, rng.integers(2, 7), n * (n - 1) // 2)
        sizes = rng.choice([1, 1, 2, 5], n).tolist()
        tree = dendroseq.linkage(d * unit, "divisive", sizes)
        expected = splits_by_definition(squareform(d).tolist(), sizes)
        assert set(splits_of(tree)) == {(height * unit, parts) for height, parts in expected}
        assert hierarchy.is_monotonic(tree)


def test_far_outliers_leave_no_rounding_behind():
    rng = np.random.default_rng(2)
    points = np.concatenate(
        [rng.random((25, 2)), rng.random((8, 2)) * np.logspace(5, 40, 8)[:, None]]
    )
    d = pdist(rng.permutation(points))
    expected = splits_by_definition(squareform(d).tolist(), [1] * len(points))
    assert set(splits_of(dendroseq.linkage(d, "divisive"))) == set(expected)
