"""Divisive clustering: DIANA (Kaufman and Rousseeuw), with a row's copies as its weight.

How a cluster splits doesn't depend on when, so all splits are made first and ordered afterwards.
Each row's sum of distances within its cluster is kept up to date instead of being recomputed,
so a split costs only the rows that leave.
"""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper
from dendroseq.pairwise.matrix import TIE
from dendroseq.trees.rows import Merges, Rows, read_row

SHRINKAGE = 100.0  # subtraction has cost a sum two digits once it is this much smaller


class Members(NamedTuple):
    """The rows of one cluster, rising, and what is known of each."""

    rows: np.ndarray  # uint32
    sizes: np.ndarray
    sums: np.ndarray  # weighted distances to the rest of the cluster
    fresh_sums: np.ndarray  # what `sums` was when last computed from the matrix

    def where(self, chosen: np.ndarray) -> Members:
        return Members(*(column[chosen] for column in self))


def divisive_merges(rows: Rows, sizes: np.ndarray) -> Merges:
    n = len(sizes)
    everything = Members(
        np.arange(n, dtype=np.uint32), sizes.astype(np.float64), np.zeros(n), np.ones(n)
    )
    left, right, leaves = np.empty((3, n - 1), np.int64)
    diameters, parents = np.empty(n - 1), [0] * (n - 1)
    distances = np.empty(n)
    waiting = [(everything, 0)]
    for split in range(n - 1):
        members, parents[split] = waiting.pop()
        leaves[split] = count = len(members.rows)
        gone = np.zeros(count, np.bool_)
        _split(rows, members, TIE, gone, np.zeros(count), distances)
        parts = members.where(gone), members.where(~gone)
        left[split], right[split] = sorted(part.rows[0] for part in parts)
        diameters[split] = _farthest(
            rows, *sorted((part.rows for part in parts), key=len), distances
        )
        waiting += [(part, split) for part in parts if len(part.rows) > 1]
    for split in reversed(range(n - 1)):
        diameters[parents[split]] = max(diameters[parents[split]], diameters[split])
    # Among equal diameters the larger cluster splits first, so a part never precedes its whole.
    order = np.lexsort((left, leaves, diameters))
    return Merges(left[order], right[order], diameters[order])


@helper
def _refresh(rows: Rows, members: Members, distances: np.ndarray) -> None:
    """Recompute the sums that subtraction has worn down, as after a far outlier has left."""
    columns, sizes, sums, fresh_sums = members
    for k in range(len(columns)):
        if sums[k] * SHRINKAGE < fresh_sums[k]:
            read_row(rows, np.int64(columns[k]), columns, len(columns), distances)
            total = 0.0
            for other in range(len(columns)):
                total += distances[other] * sizes[other]
            sums[k] = fresh_sums[k] = total


@compiled
def _split(
    rows: Rows,
    members: Members,
    tie: float,
    gone: np.ndarray,
    to_splinter: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Mark the splinter group in `gone`, and leave each row's sum within its own part."""
    columns, sizes, sums, fresh_sums = members
    count = len(columns)
    _refresh(rows, members, distances)
    mover, staying, splinter = 0, 0.0, 0.0
    for k in range(count):
        staying += sizes[k]
        if sums[k] > sums[mover] * (1 + tie):
            mover = k
    for _ in range(count - 1):
        gone[mover], size = True, sizes[mover]
        staying, splinter = staying - size, splinter + size
        read_row(rows, np.int64(columns[mover]), columns, count, distances)
        for k in range(count):
            sums[k] -= distances[k] * size
            to_splinter[k] += distances[k] * size
        # Next goes the row that is most clearly nearer to the splinter group, on average.
        mover, best, per_staying, per_splinter = -1, 0.0, 1 / (staying - 1), 1 / splinter
        for k in range(count):
            mean = sums[k] * per_staying
            gain = mean - to_splinter[k] * per_splinter
            if gain - mean * tie > best and not gone[k]:
                mover, best = k, gain
        if mover < 0:
            break
    for k in range(count):
        if gone[k]:
            sums[k] = fresh_sums[k] = to_splinter[k]


@compiled
def _farthest(rows: Rows, few: np.ndarray, many: np.ndarray, distances: np.ndarray) -> float:
    """The largest distance between two parts."""
    farthest = 0.0
    for row in few:
        read_row(rows, np.int64(row), many, len(many), distances)
        for k in range(len(many)):
            if distances[k] > farthest:
                farthest = distances[k]
    return farthest
