"""The groups of rows that a tree has below a cut, and the heights between which each exists."""

from typing import NamedTuple

import numpy as np

from dendroseq.pairwise.matrix import within


class Level(NamedTuple):
    """Where to cut: after so many merges or, without those, at this height."""

    height: float = np.inf
    merges: int | None = None

    def groups(self, tree: np.ndarray) -> np.ndarray:
        return (
            groups_at(tree, self.height) if self.merges is None else groups_after(tree, self.merges)
        )


def roots(above: np.ndarray) -> np.ndarray:
    """Where each node's path ends. `above` is its next node, or the node itself at the end."""
    while not np.array_equal(above, higher := above[above]):  # each round doubles the reach
        above = higher
    return above


def merges_within(tree: np.ndarray, height: float) -> int:
    """How many merges lie at or below `height`."""
    return int(within(tree[:, 2], height).sum())


def groups_after(tree: np.ndarray, merges: int) -> np.ndarray:
    """Per row, the tree's node that holds it once the first `merges` merges are made."""
    n = len(tree) + 1
    above = np.arange(n + merges)
    above[tree[:merges, :2].astype(np.int64)] = np.arange(n, n + merges)[:, None]
    return roots(above)[:n]


def groups_at(tree: np.ndarray, height: float) -> np.ndarray:
    """Per row, a number below 2 x rows that it shares with the rows joined within `height`."""
    return groups_after(tree, merges_within(tree, height))


def lifetimes(tree: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The heights at which these nodes form, and at which they merge; NaN for the root."""
    merging = np.full(2 * len(tree) + 1, np.nan)
    merging[tree[:, :2].astype(np.int64)] = tree[:, 2:3]
    return np.append(np.zeros(len(tree) + 1), tree[:, 2])[nodes], merging[nodes]


def pruned(tree: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The tree over some of its rows, which become the leaves in the order given."""
    nodes = {row: leaf for leaf, row in enumerate(rows.tolist())}
    leaves, merges = [1] * len(rows), []
    for node, (a, b, height, _) in enumerate(tree.tolist(), len(tree) + 1):
        below = [nodes[child] for child in (a, b) if child in nodes]
        if len(below) == 2:
            leaves.append(leaves[below[0]] + leaves[below[1]])
            merges.append([*below, height, leaves[-1]])
        if below:
            nodes[node] = below[0] if len(below) == 1 else len(leaves) - 1
    return np.array(merges).reshape(-1, 4)
