"""From merges between rows to SciPy's linkage matrix."""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled


class Merges(NamedTuple):
    """Merge t joins the clusters that then hold the rows `left[t]` and `right[t]`."""

    left: np.ndarray  # int64
    right: np.ndarray  # int64
    heights: np.ndarray  # rising


def linkage_matrix(merges: Merges) -> np.ndarray:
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
