"""How much each cluster owes to the order in which ties were settled.

The tree is built again under a fixed list of other orders, but only where that can matter: inside
the connected components of the cut, unless one is a single cluster with all pairs within the cut.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import Matrix, within
from dendroseq.search.components import bundles
from dendroseq.study import Study
from dendroseq.trees.chain import regroupings
from dendroseq.trees.groups import Level, groups_at
from dendroseq.trees.linkage import build_tree
from dendroseq.trees.rows import rows_of

MOST_ORDERS, FEWEST_ORDERS = 10, 2
# A large component gets as many orders as take a small share of the time of its distances.
FREE_PAIRS = 3e7  # of all orders together, some tenths of a second
CELLS_PER_ORDER = 1e5  # of each pair's alignment
BUNDLE_ROWS = 256
MOST_SHUFFLED = 5000  # rows; min and divisive take another order from a shuffled copy of the matrix


@dataclass(frozen=True, eq=False)
class Ties:
    """Each method gives per row the share of other orders under which its cluster is the same."""

    study: Study
    linkage: str
    matrix: Matrix
    rows: np.ndarray  # of the dataset, that the matrix is over
    threads: int

    def at_height(
        self,
        groups: np.ndarray,
        height: float,
        farthest: np.ndarray,
        components: np.ndarray | None = None,
    ) -> np.ndarray:
        """`farthest` is each row's largest distance within its cluster."""
        n, found = len(groups), np.ones(len(groups))
        if self.linkage == "min":  # what is connected does not depend on any order
            return found
        if self.linkage == "divisive":
            return self._share(np.arange(n), groups, Level(height))
        labels = groups_at(self._spanning_tree, height) if components is None else components
        _, lowest, labels = np.unique(labels, return_index=True, return_inverse=True)
        doubtful = (groups != groups[lowest[labels]]) | ~within(farthest, height)
        open_rows = np.flatnonzero(np.isin(labels, labels[doubtful]))
        for places in bundles(labels[open_rows], BUNDLE_ROWS):
            members = open_rows[places]
            found[members] = self._share(members, groups, Level(height))
        return found

    def at_count(self, groups: np.ndarray, tree: np.ndarray, merges: int) -> np.ndarray:
        if merges in (0, len(tree)) or (
            self.linkage == "min" and tree[merges - 1, 2] < tree[merges, 2]
        ):
            return np.ones(len(groups))
        return self._share(np.arange(len(groups)), groups, Level(merges=merges))

    @cached_property
    def _spanning_tree(self) -> np.ndarray:
        return build_tree(self.matrix, "min", self.study.dataset.sizes[self.rows])

    def _share(self, members: np.ndarray, groups: np.ndarray, level: Level) -> np.ndarray:
        shuffles = self.linkage in ("min", "divisive")
        if shuffles and len(members) > MOST_SHUFFLED:
            return np.full(len(members), np.nan)
        whole = 3 * len(members) > 2 * len(groups)  # then a copy would cost more than it saves
        places = np.arange(len(groups)) if whole else members
        matrix, rows = self.matrix if whole else self.matrix.among(members), self.rows[places]
        sizes, wanted = self.study.dataset.sizes[rows], places.searchsorted(members)

        orders = priorities_of(rows, np.arange(self._orders(members))[:, None])
        threads = self.threads if len(places) > BUNDLE_ROWS else 1

        def shuffled(priorities: np.ndarray) -> np.ndarray:
            by = priorities.argsort()
            tree = build_tree(matrix.among(by), self.linkage, sizes[by])
            return level.groups(tree)[by.argsort()]

        if shuffles:
            others = np.array([*in_threads(shuffled, orders, threads)])
        else:
            others = regroupings(
                rows_of(matrix), sizes, self.linkage == "mean", orders, level, threads
            )
        return is_same(groups[members], others[:, wanted])

    def _orders(self, members: np.ndarray) -> int:
        affordable = FREE_PAIRS / len(members) ** 2
        if self.study.settings.distance == "edit" and self.study.dataset.kind == "sequences":
            affordable += (
                self.study.dataset.lengths[self.rows[members]].mean() ** 2 / CELLS_PER_ORDER
            )
        return int(np.clip(affordable, FEWEST_ORDERS, MOST_ORDERS))


def is_same(groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Per row, the share of the lines of `others` that put it with just the same rows."""
    _, first, ours, counts = np.unique(groups, True, True, True)
    lines = np.arange(len(others))[:, None]
    theirs = others + lines * (others.max() + 1)  # no two lines share a number
    strayed, groups_by_line = theirs != theirs[:, first[ours]], ours + lines * len(first)
    whole = np.bincount(groups_by_line.ravel(), strayed.ravel()).reshape(len(others), -1) == 0
    same = whole & (np.bincount(theirs.ravel())[theirs[:, first]] == counts)
    return same.mean(axis=0)[ours]


def priorities_of(rows: np.ndarray, order: np.ndarray | int) -> np.ndarray:
    """A row's place in one of the fixed orders, by SplitMix64's mixing. No two are equal."""
    mixed = (rows + (order + 1) * 2**32).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed.view(np.int64)
