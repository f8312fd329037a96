"""What max and mean linkage know of the clusters, in bounded memory beside a read-only matrix.

A cluster is named by its lowest row. Its *totals* are, for every other cluster, the largest
distance (max) or the weighted sum of distances (mean) between the two. A few *slots* hold the
totals of some clusters. Merges are only logged; held totals catch up with the log when the chain
visits them. When none is free, a small cluster loses its slot, and is read from the matrix
again if need be. It has at most about twice ROWS_PER_SLOT rows, so time stays quadratic.

Among unrelated sequences that happens to most clusters. So where the entries are small, a mirror
of the matrix is kept as well, which makes reading several times quicker. Totals read that way stay
*by row* for as long as the nearest cluster can be found so: they need no catching up.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir

from dendroseq.compiling import helper, inlined, intrinsic, uint64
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
NAME = 2**32 - 1  # the bits of a priority that hold the cluster's name

ROWS_PER_SLOT = 32
AMPLE_BYTES = 2**30  # up to this, two bytes a pair are spent on sparing most reading again
SPARE_BYTES = 5e8  # for the rest of a job
MIN_SLOTS = 256
SPAN = 32  # rows whose smallest total is noted, and that are compared at once
STRETCH = 2048  # columns whose sums stay in the CPU's first cache


class Clusters(NamedTuple):
    """Indexed by row; what is said of a cluster stands at its name."""

    sizes: np.ndarray  # per row: its weight in a mean
    names: np.ndarray  # per row: its cluster
    next_row: np.ndarray  # per row: another row of its cluster, or NONE after the last
    row_counts: np.ndarray
    weights: np.ndarray
    factors: np.ndarray  # what turns a total into a distance; NaN once merged away
    priorities: np.ndarray  # the lowest wins a tie: its earliest place in the order, then its name

    @classmethod
    def empty(cls, sizes: np.ndarray) -> Clusters:
        """`start_over` fills them."""
        kinds = np.uint32, np.int64, np.int64, np.float64, np.float64, np.int64
        return cls(sizes.astype(np.float64), *(np.empty(len(sizes), kind) for kind in kinds))


class Slots(NamedTuple):
    totals: np.ndarray  # slots x rows. A cluster's total may still be spread over its rows
    by_row: np.ndarray  # per slot: each total is with one copy of one row; inf with its own rows
    minima: np.ndarray  # slots x spans, of the totals by row
    holders: np.ndarray  # per slot: a cluster, or NONE
    caught_up: np.ndarray  # per slot: how many merges its totals reflect
    slot_of: np.ndarray  # per cluster: its slot, or NONE
    loose: np.ndarray  # rising: at least the rows of all clusters that have no slot
    distances: np.ndarray  # scratch, for one row of the matrix
    mirror: np.ndarray  # empty if there is none

    @classmethod
    def empty(cls, n: int, width: int, mirror: np.ndarray) -> Slots:
        slots, spans = slot_count(n, width), -(-n // SPAN)
        return cls(
            np.empty((slots, spans * SPAN)),
            np.zeros(slots, np.bool_),
            np.full((slots, spans + -spans % SPAN), np.inf),
            np.empty(slots, np.int64),
            np.empty(slots, np.int64),
            np.empty(n, np.int64),
            np.empty(n, np.uint32),
            np.empty(n),
            mirror,
        )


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
    slots = 8 * (rows + rows // SPAN) * slot_count(rows, width)
    return slots + is_mirrored(rows, width) * pair_count(rows) * width


@helper
def start_over(clusters: Clusters, held: Slots, places: np.ndarray) -> None:
    """Makes each row a cluster of its own, and frees all slots."""
    for row in range(len(clusters.sizes)):
        size = clusters.sizes[row]
        clusters.names[row], clusters.next_row[row], clusters.row_counts[row] = row, NONE, 1
        clusters.weights[row], clusters.factors[row], held.slot_of[row] = size, 1 / size, NONE
        clusters.priorities[row] = places[row] << 32 | row
    for slot in range(len(held.holders)):
        held.holders[slot] = NONE


@helper
def sum_totals(rows: Rows, clusters: Clusters, held: Slots, mean: bool, name: int) -> None:
    """Fill a cluster's slot by row, from the matrix and its mirror."""
    sizes, slot = clusters.sizes, held.slot_of[name]
    totals, n = held.totals[slot], len(sizes)
    for k in range(n, len(totals)):
        totals[k] = np.inf
    for start in range(0, n, STRETCH):
        sums = totals[start : min(n, start + STRETCH)]
        for k in range(len(sums)):
            sums[k] = 0.0
        row = name
        while row != NONE:
            add_row(rows, held.mirror, row, sizes[row], mean, start, sums)
            if start <= row < start + STRETCH:
                totals[row] = np.inf
            row = clusters.next_row[row]
        _note_minima(held, slot, start)
    held.by_row[slot] = True


@inlined
def _note_minima(held: Slots, slot: int, start: int) -> None:
    totals, minima = held.totals[slot], held.minima[slot]
    for first in range(start, min(len(totals), start + STRETCH), SPAN):
        minima[uint64(first) // uint64(SPAN)] = least_of_span(totals.ctypes.data, first)


@intrinsic("float64(int64, int64)")
def least_of_span(builder: ir.IRBuilder, data: ir.Value, start: ir.Value) -> ir.Value:
    """None of the floats may be NaN. LLVM would not vectorize a loop."""
    values = load_span(builder, data, start)
    kind = ir.FunctionType(values.type.element, [values.type])
    least = builder.module.declare_intrinsic(f"llvm.vector.reduce.fmin.v{SPAN}f64", fnty=kind)
    return builder.call(least, [values], fastmath=["nnan", "nsz"])


def load_span(builder: ir.IRBuilder, data: ir.Value, start: ir.Value) -> ir.Value:
    address = builder.add(data, builder.mul(start, start.type(8)))
    floats = ir.VectorType(ir.DoubleType(), SPAN)
    return builder.load(builder.inttoptr(address, floats.as_pointer()), align=8)


@helper
def _weigh(clusters: Clusters, held: Slots, slot: int) -> None:
    """Totals by row become those of the clusters as they were before any merge."""
    if held.by_row[slot]:
        sizes, totals = clusters.sizes, held.totals[slot]
        for row in range(len(sizes)):
            totals[row] *= sizes[row]
        held.by_row[slot], held.caught_up[slot] = False, 0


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
def catch_up(
    clusters: Clusters, held: Slots, mean: bool, slot: int, lower: np.ndarray, higher: np.ndarray
) -> None:
    _weigh(clusters, held, slot)
    totals = held.totals[slot]
    for merge in range(uint64(held.caught_up[slot]), uint64(len(lower))):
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
    holders, caught_up, slot_of = held.holders, held.caught_up, held.slot_of
    kept, freed = slot_of[low], slot_of[high]
    if held.by_row[kept] != held.by_row[freed]:
        _weigh(clusters, held, kept if held.by_row[kept] else freed)
    for start in range(0, len(names), STRETCH):
        ours, theirs = held.totals[kept, start : start + STRETCH], held.totals[freed, start:]
        for other in range(len(ours)):
            ours[other] = combine(ours[other], theirs[other], mean)
        if held.by_row[kept]:
            _note_minima(held, kept, start)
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
    priorities[low] = min(priorities[low], priorities[high]) & ~NAME | low
