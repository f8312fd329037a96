"""The condensed matrix, the distances that its entries stand for, and when two of them tie."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dendroseq.compiling import helper
from dendroseq.condensed import row_count, row_offsets

TIE = 1e-11
"""Relative. Above the rounding in a sum of 100,000 floats, far below one edit in a genome."""

Links = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows i, rows j, and their distances."""


@helper
def within(distance: Any, height: float) -> Any:
    """Whether a cut at this height includes the distance. Rounding can't move a cut."""
    return distance <= height * (1 + TIE)


@helper
def divisor(a: Any, b: Any, shared: float, extra: float) -> Any:
    """What normalizes the cost of lengths `a` and `b`: `shared` for each letter of the shorter, and
    `extra` for each further one of the longer; at least 1. For numbers and arrays alike."""
    difference = abs(a - b)
    largest = shared * 0.5 * (a + b - difference) + extra * difference
    return largest + (largest == 0)


class Scale(NamedTuple):
    """The arguments of `divisor` for some rows. With both costs 0 it changes nothing."""

    lengths: np.ndarray  # int64 per row
    shared: int
    extra: int

    def of(self, i: np.ndarray | int, j: np.ndarray | int) -> np.ndarray:
        return divisor(self.lengths[i], self.lengths[j], self.shared, self.extra)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Distances between rows. `values` stays narrow; normalizing happens as entries are read."""

    values: np.ndarray  # condensed: raw unsigned costs for sequences, else floats
    scale: Scale | None = None

    def __len__(self) -> int:
        """The number of rows."""
        return row_count(len(self.values))

    def between(self, i: np.ndarray | int, j: np.ndarray | int) -> np.ndarray:
        """Float distances for rows `i` and `j`, which broadcast; 0 where they are equal."""
        low, high = np.minimum(i, j), np.maximum(i, j)
        if not len(self.values):
            return np.zeros(np.shape(low))
        found = self.values[row_offsets(len(self))[low] + high]
        distances = np.where(low == high, 0.0, found.astype(np.float64))
        return distances / self.scale.of(i, j) if self.scale else distances

    def among(self, rows: np.ndarray) -> Matrix:
        """A copy for some rows, in any order."""
        offsets, lines = row_offsets(len(self)), [self.values[:0]]
        for place, row in enumerate(rows[:-1].tolist()):
            later = rows[place + 1 :]
            lines.append(self.values[offsets[np.minimum(row, later)] + np.maximum(row, later)])
        scale = self.scale and self.scale._replace(lengths=self.scale.lengths[rows])
        return Matrix(np.concatenate(lines), scale)

    def lines(self) -> Iterator[np.ndarray]:
        """For each row but the last, its float distances to the rows after it."""
        n = len(self)
        rows = np.arange(n)
        for i, offset in enumerate(row_offsets(n)[:-1].tolist()):
            line = self.values[offset + i + 1 : offset + n].astype(np.float64)
            yield line / self.scale.of(i, rows[i + 1 :]) if self.scale else line

    def pairs_within(self, height: float) -> Iterator[Links]:
        """Batches of all pairs i < j within a cut, sorted by i and then j."""
        for i, line in enumerate(self.lines()):
            if len(near := np.flatnonzero(within(line, height))):
                yield np.full(len(near), i), near + i + 1, line[near]
