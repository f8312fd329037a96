"""The pairs i < j of some rows: SciPy's condensed layout of them, row after row, and samples."""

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


def members_of(entries: np.ndarray | np.integer | int, rows: int) -> np.ndarray:
    """The rows i < j of these entries."""
    offsets = row_offsets(rows)
    i = (offsets + np.arange(rows)).searchsorted(entries) - 1
    return np.array([i, entries - offsets[i]])


def evenly(rows: int, most: int) -> np.ndarray:
    """One row from each of `most` equal stretches; at random, in case the rows follow a pattern."""
    taken = min(rows, most)
    edges = np.arange(taken + 1) * rows // taken
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def pairs_among(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.triu_indices(len(rows), 1)
    return rows[first], rows[second]
