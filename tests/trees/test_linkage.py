import tracemalloc
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import dendroseq
from dendroseq.condensed import pair_count
from dendroseq.errors import InputError, SettingsError
from dendroseq.pairwise.matrix import Matrix, Scale
from dendroseq.trees import chain, slots
from dendroseq.trees.groups import Level
from dendroseq.trees.linkage import build_tree
from dendroseq.trees.rows import rows_of

SCIPY_NAMES = {"min": "single", "max": "complete", "mean": "average"}
METHODS = [*SCIPY_NAMES, "divisive"]


def greedy(distance, sizes, method):
    """The definition, in exact arithmetic: merge the nearest clusters, lowest names first."""
    n = len(sizes)
    clusters, nodes, tree = {i: [i] for i in range(n)}, list(range(n)), []

    def key(names):
        pairs = [(min(pair), max(pair)) for pair in product(*map(clusters.get, names))]
        if method == "min":
            return min((distance[pair], pair) for pair in pairs)
        if method == "max":
            return max(distance[pair] for pair in pairs), names
        total = sum(distance[i, j] * sizes[i] * sizes[j] for i, j in pairs)
        return total / sum(sizes[i] * sizes[j] for i, j in pairs), names

    for step in range(n - 1):
        a, b = min(combinations(sorted(clusters), 2), key=key)
        height = float(key((a, b))[0])
        clusters[a] += clusters.pop(b)
        tree.append([*sorted((nodes[a], nodes[b])), height, len(clusters[a])])
        nodes[a] = n + step
    return np.array(tree)


def assert_same_tree(found, expected):
    np.testing.assert_array_equal(found[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    np.testing.assert_allclose(found[:, 2], expected[:, 2], rtol=1e-10)


@pytest.fixture(params=["ample", "tight", "mirrored"])
def pool(request, monkeypatch):
    if request.param != "ample":
        monkeypatch.setattr(slots, "slot_count", lambda rows, _: 2 + rows % 4)
    if request.param == "mirrored":
        monkeypatch.setattr(chain, "is_mirrored", lambda _, width: width <= 2)


@pytest.mark.parametrize("method", SCIPY_NAMES)
@pytest.mark.parametrize("normalize", [False, True])
def test_ties_and_sizes_follow_the_greedy_rule(method, normalize, pool):
    rng = np.random.default_rng(0)
    for _ in range(60):
        n = int(rng.integers(2, 14))
        values = rng.integers(0, rng.integers(2, 6), pair_count(n), np.uint8)
        sizes = rng.choice([1, 1, 1, 2, 3], n)
        scale = Scale(rng.choice([10, 15, 30], n), 1, 1) if normalize else None
        distance = {
            pair: Fraction(int(value), int(scale.of(*pair)) if scale else 1)
            for pair, value in zip(combinations(range(n), 2), values, strict=True)
        }
        found = build_tree(Matrix(values, scale), method, sizes)
        assert_same_tree(found, greedy(distance, sizes.tolist(), method))


@pytest.mark.parametrize("method", SCIPY_NAMES)
@pytest.mark.parametrize("n", [2, 3, 255, 256, 257, 1200])
def test_equals_scipy_without_ties(method, n, pool):
    d = pdist(np.random.default_rng(n).random((n, 6)))
    assert_same_tree(dendroseq.linkage(d, method), hierarchy.linkage(d, SCIPY_NAMES[method]))


def test_sizes_stand_for_copies():
    rng = np.random.default_rng(1)
    points, sizes = rng.random((40, 3)), rng.integers(1, 9, 40)
    raw = hierarchy.linkage(pdist(points.repeat(sizes, axis=0)), "average")
    np.testing.assert_allclose(dendroseq.linkage(pdist(points), sizes=sizes)[:, 2], raw[-39:, 2])


@pytest.mark.parametrize("method", SCIPY_NAMES)
def test_a_far_apart_group_gets_the_tree_it_has_alone(method):
    rng = np.random.default_rng(2)
    n, inside = 600, np.sort(rng.choice(600, 200, replace=False))
    member = np.isin(np.arange(n), inside)
    square = squareform(rng.integers(1, 5, pair_count(n), np.uint8))
    square[member[:, None] != member] = 200
    lengths, sizes = rng.choice([100, 150], n), rng.integers(1, 4, n)

    def heights(rows):
        matrix = Matrix(squareform(square[np.ix_(rows, rows)]), Scale(lengths[rows], 1, 1))
        return squareform(hierarchy.cophenet(build_tree(matrix, method, sizes[rows])))

    whole = heights(np.arange(n))[np.ix_(inside, inside)]
    np.testing.assert_allclose(whole, heights(inside), rtol=1e-10)


@pytest.mark.parametrize("method", SCIPY_NAMES)
def test_equal_distances_merge_in_the_order_of_rows(method):
    n = 3000
    tree = dendroseq.linkage(np.full(pair_count(n), 0.1), method)
    np.testing.assert_array_equal(tree[1:, 0], np.arange(2, n))
    assert len(set(tree[:, 2])) == 1


def test_a_mean_that_is_a_short_decimal_is_exactly_that():
    n = 500
    matrix = Matrix(np.full(pair_count(n), 3, np.uint8), Scale(np.full(n, 100), 1, 1))
    assert set(build_tree(matrix, "mean", np.arange(1, n + 1))[:, 2]) == {0.03}


def test_distances_on_the_edge_of_a_tie_give_a_tree(pool):
    rng = np.random.default_rng(3)
    for n in range(3, 120):
        tree = dendroseq.linkage(1 + 4e-12 * rng.integers(0, 12, pair_count(n)))
        assert hierarchy.is_valid_linkage(tree)
        assert hierarchy.is_monotonic(tree)


@pytest.mark.parametrize("method", METHODS)
def test_every_numeric_type_and_layout_gives_the_same_tree(method):
    d = np.random.default_rng(4).integers(0, 120, pair_count(50))
    frozen = d.astype(np.uint16)
    frozen.flags.writeable = False
    forms = [d.astype(code) for code in ["u1", "i1", "i2", "u4", "u8", "f2", "f4", "g", ">u2"]]
    expected = dendroseq.linkage(d, method)
    assert hierarchy.is_valid_linkage(expected)
    for form in [*forms, frozen, d.tolist(), d.repeat(2)[::2], np.where(d, d, -0.0)]:
        np.testing.assert_array_equal(dendroseq.linkage(form, method), expected)


@pytest.mark.parametrize("method", METHODS)
def test_the_matrix_is_neither_widened_nor_changed(method):
    d = np.random.default_rng(5).integers(1, 256, pair_count(2500), np.uint8)
    before = d.copy()
    dendroseq.linkage(d[:3], method)
    tracemalloc.start()
    dendroseq.linkage(d, method)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.3 * 8 * len(d)
    np.testing.assert_array_equal(d, before)


@pytest.mark.parametrize("method", METHODS)
def test_one_and_two_items(method):
    assert dendroseq.linkage([], method).shape == (0, 4)
    assert dendroseq.linkage([7], method, sizes=[5, 9]).tolist() == [[0, 1, 7, 2]]


@pytest.mark.parametrize(("name", "alias"), SCIPY_NAMES.items())
def test_scipy_names_are_understood(name, alias):
    np.testing.assert_array_equal(
        dendroseq.linkage([1, 2, 3], alias), dendroseq.linkage([1, 2, 3], name)
    )


@pytest.mark.parametrize(
    ("d", "sizes", "message"),
    [
        (np.zeros((3, 3)), None, "squareform"),
        ([1, 2], None, "2 items have 1 and 3 have 3"),
        ([1, np.nan, 2], None, "items 0 and 2 is nan"),
        ([1, 2, np.inf], None, "items 1 and 2 is inf"),
        ([1, 2, 3, -4, 5, 6], None, "items 1 and 2 is -4"),
        (["ACGT"], None, "expected integers or floats"),
        ([[1], [2, 3]], None, "ragged"),
        ([1, 2, 3], [1, 1], "each of 3 items"),
        ([1, 2, 3], [1, 0, 1], "item 1 has 0"),
        ([1, 2, 3], [1, 1, np.nan], "item 2 has nan"),
        ([1, 2, 3], [1.5, 1, 1], "item 0 has 1.5"),
    ],
)
def test_bad_arguments_are_named(d, sizes, message):
    with pytest.raises(InputError, match=message):
        dendroseq.linkage(d, sizes=sizes)


def test_an_unknown_method_is_named():
    with pytest.raises(SettingsError, match="'meen' is unknown; did you mean 'mean'"):
        dendroseq.linkage([1], "meen")


@pytest.mark.parametrize("method", ["max", "mean"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_mirror_changes_no_tree(method, dtype):
    rng = np.random.default_rng(8)
    d, sizes = rng.integers(5, 200, pair_count(2300), dtype), rng.integers(1, 9, 2300)
    assert chain.is_mirrored(2300, d.itemsize)
    expected = dendroseq.linkage(d.astype(np.uint32), method, sizes)
    np.testing.assert_array_equal(dendroseq.linkage(d, method, sizes), expected)


@pytest.mark.parametrize("method", ["max", "mean"])
@pytest.mark.parametrize("normalize", [False, True])
def test_totals_by_row_settle_ties_as_the_others_do(method, normalize):
    """Short unrelated sequences tie often. A matrix of four bytes an entry is never read by row."""
    rng = np.random.default_rng(9)
    lengths, sizes = rng.integers(10, 15, 3000), rng.integers(1, 4, 3000)
    d = dendroseq.distances(["".join(rng.choice(list("ACGT"), length)) for length in lengths])
    scale = Scale(lengths, 1, 1) if normalize else None
    narrow, wide = Matrix(d, scale), Matrix(d.astype(np.uint32), scale)
    found, expected = (build_tree(matrix, method, sizes) for matrix in (narrow, wide))
    np.testing.assert_allclose(found, expected, rtol=1e-12)

    orders, cut = np.array([rng.permutation(3000)]), Level(np.median(found[:, 2]))
    found, expected = (
        chain.regroupings(rows_of(matrix), sizes, method == "mean", orders, cut, 1)
        for matrix in (narrow, wide)
    )
    np.testing.assert_array_equal(found, expected)


def test_a_mirror_that_would_not_fit_is_done_without(monkeypatch):
    monkeypatch.setattr(slots, "machine_memory", lambda: 16e9)
    assert slots.working_bytes(100_000, 1) == pytest.approx(7.6e9, rel=0.01)
    monkeypatch.setattr(slots, "machine_memory", lambda: 8e9)
    assert slots.working_bytes(100_000, 1) == pytest.approx(2.6e9, rel=0.01)
