"""What max and mean linkage know of the clusters, in bounded memory beside a read-only matrix.

A cluster is named by its lowest row. Its *totals* are, for every other cluster, the largest
distance (max) or the weighted sum of distances (mean) between the two. A few *slots* hold the
totals of some clusters. Merges are only logged; held totals catch up with the log when the chain
visits them. When none is free, a small cluster loses its slot, and is read from the matrix
again if need be. It has at most about twice ROWS_PER_SLOT rows, so time stays quadratic.

Among unrelated sequences that happens to most clusters. So where the entries are small, a mirror
of the matrix is kept as well, which makes reading several times quicker.
"""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import helper
from dendroseq.condensed import pair_count
from dendroseq.machine import machine_memory
from dendroseq.trees.rows import (
    LAST_RANK,
    Rows,
    add_row,
    combine,
    read_row,
)

NONE = -1

ROWS_PER_SLOT = 32
AMPLE_BYTES = 2**30  # up to this, two bytes a pair are spent on sparing most reading again
SPARE_BYTES = 5e8  # for the rest of a job
MIN_SLOTS = 256
STRETCH = 2048  # columns whose sums stay in the CPU's first cache


class Clusters(NamedTuple):
    """Indexed by row; what is said of a cluster stands at its name."""

    sizes: np.ndarray  # per row: its weight in a mean
    names: np.ndarray  # per row: its cluster
    next_row: np.ndarray  # per row: another row of its cluster, or NONE after the last
    row_counts: np.ndarray
    weights: np.ndarray
    factors: np.ndarray  # what turns a total into a distance; NaN once merged away
    priorities: np.ndarray  # the lowest wins a tie; if there are none, the lowest name does


class Slots(NamedTuple):
    totals: np.ndarray  # slots x rows. A cluster's total may still be spread over its rows
    holders: np.ndarray  # per slot: a cluster, or NONE
    caught_up: np.ndarray  # per slot: how many merges its totals reflect
    slot_of: np.ndarray  # per cluster: its slot, or NONE
    loose: np.ndarray  # rising: at least the rows of all clusters that have no slot
    distances: np.ndarray  # scratch, for one row of the matrix
    mirror: np.ndarray  # empty if there is none


def is_mirrored(rows: int, width: int) -> bool:
    """`width` is the bytes of an entry. Sequences short enough for one byte are often unrelated."""
    if rows**2 <= AMPLE_BYTES:
        return width <= 2
    return width == 1 and rows**2 * (1 + 8 / ROWS_PER_SLOT) + SPARE_BYTES <= machine_memory()


def slot_count(rows: int, width: int) -> int:
    """How many float64 rows max and mean linkage may hold at once."""
    mirror = is_mirrored(rows, width) * pair_count(rows) * width
    ample = (min(rows**2, AMPLE_BYTES) - mirror) // max(8 * rows, 1)
    return min(rows, max(MIN_SLOTS // (2 if mirror else 1), ample, rows // ROWS_PER_SLOT))


def working_bytes(rows: int, width: int) -> int:
    """What max and mean linkage take beside the matrix."""
    return 8 * rows * slot_count(rows, width) + is_mirrored(rows, width) * pair_count(rows) * width


@helper
def sum_totals(rows: Rows, clusters: Clusters, held: Slots, mean: bool, name: int) -> None:
    """Fill a cluster's slot from the matrix and its mirror, as it was before any other merge."""
    sizes, totals = clusters.sizes, held.totals[held.slot_of[name]]
    for start in range(0, len(totals), STRETCH):
        sums, weights = totals[start : start + STRETCH], sizes[start : start + STRETCH]
        for k in range(len(sums)):
            sums[k] = 0.0
        row = name
        while row != NONE:
            add_row(rows, held.mirror, row, sizes[row], mean, start, sums)
            row = clusters.next_row[row]
        for k in range(len(sums)):
            sums[k] *= weights[k]
    held.caught_up[held.slot_of[name]] = 0


@helper
def read_totals(
    rows: Rows, clusters: Clusters, held: Slots, mean: bool, name: int, loose_count: int
) -> None:
    """Fill a cluster's slot. Other slots know their totals with it, which spares most reading."""
    sizes, names, next_row = clusters.sizes, clusters.names, clusters.next_row
    all_totals, holders, loose, distances = held.totals, held.holders, held.loose, held.distances
    totals = all_totals[held.slot_of[name]]
    for other in range(len(totals)):
        totals[other] = 0.0
    row = name
    while row != NONE:
        read_row(rows, row, loose, loose_count, distances)
        size = sizes[row]
        for k in range(loose_count):
            other = names[loose[k]]
            totals[other] = combine(totals[other], distances[k] * sizes[loose[k]] * size, mean)
        row = next_row[row]
    for slot in range(len(holders)):
        if holders[slot] != NONE:
            total, row = 0.0, name
            while row != NONE:
                total = combine(total, all_totals[slot, row], mean)
                row = next_row[row]
            totals[holders[slot]] = total


@helper
def catch_up(totals: np.ndarray, lower: np.ndarray, higher: np.ndarray, mean: bool) -> None:
    for merge in range(len(lower)):
        low, high = lower[merge], higher[merge]
        totals[low], totals[high] = combine(totals[low], totals[high], mean), 0.0


@helper
def cheapest_slot(held: Slots, row_counts: np.ndarray, spared: int) -> int:
    """A free slot, or else one whose cluster has few rows and was last visited long ago."""
    holders, caught_up = held.holders, held.caught_up
    per_row = len(row_counts) // ROWS_PER_SLOT + 1
    cheapest, least = 0, LAST_RANK
    for slot in range(len(holders)):
        if holders[slot] == NONE:
            return slot
        worth = caught_up[slot] + row_counts[holders[slot]] * per_row
        if worth < least and holders[slot] != spared:
            cheapest, least = slot, worth
    return cheapest


@helper
def join(clusters: Clusters, held: Slots, mean: bool, low: int, high: int) -> None:
    _, names, next_row, row_counts, weights, factors, priorities = clusters
    totals, holders, caught_up, slot_of, _, _, _ = held
    kept, freed = slot_of[low], slot_of[high]
    ours, theirs = totals[kept], totals[freed]
    for other in range(len(ours)):
        ours[other] = combine(ours[other], theirs[other], mean)
    if caught_up[freed] < caught_up[kept]:
        caught_up[kept] = caught_up[freed]
    holders[freed] = slot_of[high] = NONE

    last = high
    while next_row[last] != NONE:
        last = next_row[last]
        names[last] = low
    names[high], next_row[last], next_row[low] = low, next_row[low], high
    row_counts[low] += row_counts[high]
    if mean:
        weights[low] += weights[high]
    factors[low], factors[high] = 1.0 / weights[low], np.nan
    if len(priorities):
        priorities[low] = min(priorities[low], priorities[high])
