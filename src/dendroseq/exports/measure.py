"""The distances that the exports of a cut need, with or without a full matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dendroseq.condensed import row_offsets
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.ties import bound

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows i, rows j, and their distances."""


class Measure(Protocol):
    """Distances are floats, normalized where the settings say so."""

    def pairs_within(self, height: float) -> Iterator[Pairs]:
        """Batches of all pairs i < j up to `ties.bound(height)`, sorted by i and then j."""

    def between(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """The distance of each pair `i[k]`, `j[k]`, which lie in one cluster; 0 if equal."""


@dataclass(frozen=True)
class MatrixMeasure:
    matrix: Matrix

    def pairs_within(self, height: float) -> Iterator[Pairs]:
        n, scale = len(self.matrix), self.matrix.scale
        rows = np.arange(n)
        for i, offset in enumerate(row_offsets(n)[:-1].tolist()):
            distances = self.matrix.values[offset + i + 1 : offset + n].astype(np.float64)
            if scale:
                distances /= scale.of(i, rows[i + 1 :])
            near = np.flatnonzero(distances <= bound(height))
            if len(near):
                yield np.full(len(near), i), near + i + 1, distances[near]

    def between(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        return self.matrix.between(i, j)
