"""The condensed matrix, and the distances that its entries stand for."""

from dataclasses import dataclass

import numpy as np

from dendroseq.condensed import row_count, row_offsets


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
