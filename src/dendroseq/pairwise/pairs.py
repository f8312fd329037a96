"""A piece of work: all pairs within a list of sequences, or all pairs between two lists."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, pairwise, product
from typing import Any

import numpy as np

from dendroseq.condensed import members_of, pair_count, row_offsets
from dendroseq.reading.letters import with_other_letters

SIDE = 4096  # sequences along a square: its distances fit the CPU's cache as they are put in order

Sequences = Any
"""A list of bytes; for site distances, the lines of an alignment, as an array or a list."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """With `split`, each sequence before it against each from it on, row by row. Without, every
    pair in condensed order."""

    sequences: Sequences
    split: int | None = None

    def __len__(self) -> int:
        n = len(self.sequences)
        return pair_count(n) if self.split is None else self.split * (n - self.split)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.fromiter(map(len, self.sequences), np.int64, len(self.sequences))

    @cached_property
    def offsets(self) -> np.ndarray:
        """The pair of sequences i < j is number `offsets[i] + j`."""
        if self.split is None:
            return row_offsets(len(self.sequences))
        return np.arange(self.split) * (len(self.sequences) - self.split) - self.split

    @cached_property
    def cells(self) -> float:
        columns = None if self.split is None else self.lengths[self.split :]
        return cells_between(self.lengths[: self.split], columns)

    @cached_property
    def ambiguous(self) -> np.ndarray:
        """The sequences that hold more than A, C, G and T."""
        return np.array(with_other_letters(self.sequences), np.int64)

    def squares(self, widening: int = 1) -> list[tuple[range, range]]:
        """Rows and columns that together hold each pair once; the same range for a triangle."""
        n, side = len(self.sequences), SIDE * widening
        if self.split is None:
            return list(combinations_with_replacement(_sides(0, n, side), 2))
        return list(product(_sides(0, self.split, side), _sides(self.split, n, side)))

    def members(self, numbers: np.ndarray) -> np.ndarray:
        """The two sequences of the pairs with these numbers."""
        if self.split is None:
            return members_of(numbers, len(self.sequences))
        i, j = divmod(numbers, len(self.sequences) - self.split)
        return np.array([i, self.split + j])

    def put(self, out: np.ndarray, some: np.ndarray, lines: np.ndarray) -> None:
        """Writes to `out` what it has a place for, of the distances from some sequences to all."""
        n, split = len(self.sequences), self.split
        for one, line in zip(some.tolist(), lines, strict=True):
            if not split or one >= split:
                out[self.offsets[: split or one] + one] = line[: split or one]
            if not split or one < split:
                start = split or one + 1
                out[self.offsets[one] + start : self.offsets[one] + n] = line[start:]

    def sample(self, count: int) -> tuple[list[bytes], list[bytes], np.ndarray]:
        """Some pairs from all over: their first and second sequences, and their numbers."""
        numbers = np.array(
            sorted({int(len(self) * (k * 0.618034 % 1)) for k in range(1, count + 1)})
        )
        i, j = self.members(numbers)
        return [self.sequences[k] for k in i], [self.sequences[k] for k in j], numbers


def cells_between(rows: np.ndarray, columns: np.ndarray | None = None) -> float:
    """In the alignment matrices of sequences of these lengths; without columns, among the rows."""
    if columns is None:
        return (float(rows.sum()) ** 2 - np.square(rows, dtype=float).sum()) / 2
    return float(rows.sum()) * float(columns.sum())


def _sides(start: int, stop: int, side: int) -> list[range]:
    count = -(-(stop - start) // side)
    bounds = [start + (stop - start) * k // count for k in range(count + 1)]
    return [range(*bound) for bound in pairwise(bounds)]
