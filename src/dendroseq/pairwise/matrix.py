"""The condensed matrix, and the distances that its entries stand for."""

from dataclasses import dataclass
from math import isqrt

import numpy as np


def pair_count(rows: int) -> int:
    return rows * (rows - 1) // 2


def row_count(pairs: int) -> int:
    return (1 + isqrt(1 + 8 * pairs)) // 2


def row_offsets(rows: int) -> np.ndarray:
    """The entry of the pair i < j is at `offsets[i] + j`."""
    i = np.arange(rows, dtype=np.int64)
    return i * (2 * rows - i - 3) // 2 - 1


def members_of(entries: np.ndarray | np.integer, rows: int) -> np.ndarray:
    """The rows i < j of these entries."""
    offsets = row_offsets(rows)
    i = (offsets + np.arange(rows)).searchsorted(entries) - 1
    return np.array([i, entries - offsets[i]])


@dataclass(frozen=True, eq=False)
class Scale:
    """What a raw cost is divided by: `shared * shorter + extra * (longer - shorter)`."""

    lengths: np.ndarray  # int64 per row
    shared: int
    extra: int

    def of(self, i: np.ndarray | int, j: np.ndarray | int) -> np.ndarray:
        a, b = self.lengths[i], self.lengths[j]
        return np.maximum(self.shared * np.minimum(a, b) + self.extra * np.abs(a - b), 1)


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
