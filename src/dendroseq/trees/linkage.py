"""Build a tree from a condensed matrix, as SciPy's linkage matrix."""

from typing import Any

import numpy as np

from dendroseq.compiling import compiled
from dendroseq.condensed import members_of, pair_count, row_count
from dendroseq.errors import InputError, SettingsError
from dendroseq.pairwise.matrix import Matrix
from dendroseq.settings.keys import linkage_name
from dendroseq.trees.chain import chain_merges
from dendroseq.trees.divisive import divisive_merges
from dendroseq.trees.rows import Merges, rows_of
from dendroseq.trees.spanning import spanning_merges


def linkage(d: Any, method: str = "mean", sizes: Any = None) -> np.ndarray:
    """Cluster n items hierarchically.

    Args:
        d: The n(n-1)/2 distances in SciPy's condensed layout, of any integer or float type.
            An array is not changed, nor converted to floats.
        method: `min` (`single`), `max` (`complete`), `mean` (`average`) or `divisive`.
        sizes: How many copies each item stands for. They count in `mean` and `divisive`.

    Returns:
        SciPy's (n-1) x 4 linkage matrix. Column 4 counts leaves, not copies. Among equal
        distances, the clusters with the lowest items merge first.
    """
    try:
        name = linkage_name(method)
    except ValueError as error:
        raise SettingsError(f"method: '{method}' {error}") from None
    matrix = Matrix(_checked_distances(d))
    return build_tree(matrix, name, _checked_sizes(sizes, len(matrix)))


def build_tree(matrix: Matrix, method: str, sizes: np.ndarray) -> np.ndarray:
    """As `linkage`, for arguments that are known to be sound."""
    if len(matrix) == 1:
        return np.empty((0, 4))
    rows = rows_of(matrix)
    if method == "min":
        return _numbered(spanning_merges(rows))
    if method == "divisive":
        return _numbered(divisive_merges(rows, sizes))
    return _numbered(chain_merges(rows, sizes, method == "mean"))


def _numbers(name: str, given: Any) -> np.ndarray:
    try:
        values = np.asarray(given)
    except ValueError:
        raise InputError(f"{name}: expected a flat list of numbers, got a ragged one") from None
    if values.dtype.kind not in "buif":
        raise InputError(f"{name}: expected integers or floats, got {values.dtype.name} values")
    return values


def _checked_distances(d: Any) -> np.ndarray:
    values = _numbers("d", d)
    if values.ndim != 1:
        raise InputError(
            f"d: expected a condensed matrix, got shape {values.shape}; convert a square "
            "matrix with scipy.spatial.distance.squareform, or coordinates with pdist"
        )
    n = row_count(len(values))
    if pair_count(n) != len(values):
        raise InputError(
            f"d: {len(values):,} distances are not one for each pair; "
            f"{n:,} items have {pair_count(n):,} and {n + 1:,} have {pair_count(n + 1):,}"
        )
    if values.dtype.kind in "if" and len(values):
        # These reductions need no temporary array, and each stops at a NaN.
        for index in (values.argmin(), values.argmax()):
            if not 0 <= values[index] < np.inf:
                i, j = members_of(index, n)
                raise InputError(
                    f"d: the distance between items {i} and {j} is "
                    f"{values[index]}; distances must be finite and not negative"
                )
    return values


def _checked_sizes(sizes: Any, n: int) -> np.ndarray:
    if sizes is None:
        return np.ones(n, np.int64)
    counts = _numbers("sizes", sizes)
    if counts.shape != (n,):
        raise InputError(f"sizes: expected one for each of {n:,} items, got shape {counts.shape}")
    sound = np.isfinite(counts) & (counts >= 1) & (counts == np.floor(counts))
    if not sound.all():
        item = sound.argmin()
        raise InputError(
            f"sizes: item {item} has {counts[item]}; a size is a whole number of copies, 1 or more"
        )
    return counts


def _numbered(merges: Merges) -> np.ndarray:
    n = len(merges.heights) + 1
    tree = np.empty((n - 1, 4))
    tree[:, 2] = merges.heights
    _number_nodes(merges.left, merges.right, np.arange(2 * n - 1), np.ones(2 * n - 1), tree)
    return tree


@compiled
def _number_nodes(
    left: np.ndarray, right: np.ndarray, above: np.ndarray, leaves: np.ndarray, tree: np.ndarray
) -> None:
    for step in range(len(tree)):
        a, b = left[step], right[step]
        while above[a] != a or above[b] != b:
            above[a], above[b] = above[above[a]], above[above[b]]
            a, b = above[a], above[b]
        above[a] = above[b] = node = len(tree) + 1 + step
        tree[step, 0], tree[step, 1] = (a, b) if a < b else (b, a)
        tree[step, 3] = leaves[node] = leaves[a] + leaves[b]
