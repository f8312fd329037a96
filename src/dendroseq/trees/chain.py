"""Max and mean linkage that never write to the matrix.

The method is the nearest-neighbour chain (Benzecri 1982; Murtagh 1983): follow nearest neighbours
until two clusters are each other's, and merge those.

A cluster is named by its lowest row. Its *totals* are, for every other cluster, the largest
distance (max) or the weighted sum of distances (mean) between the two. A few *slots* hold the
totals of some clusters. Merges are only logged; held totals catch up with the log when the chain
visits them. When none is free, a small cluster loses its slot, and is read from the matrix
again if need be. It has at most about twice ROWS_PER_SLOT rows, so time stays quadratic.

Among unrelated sequences that happens to most clusters. So where the entries are small, a mirror
of the matrix is kept as well, which makes reading several times quicker.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64
from dendroseq.condensed import pair_count
from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import TIE, within
from dendroseq.trees.rows import (
    LAST_RANK,
    Merges,
    Rows,
    add_row,
    combine,
    mirror_of,
    rank,
    read_row,
)

SPAN = 256  # clusters whose smallest distance is kept together while searching
REFRESH = 32  # readings after which the list of loose rows is worth shortening
NONE = -1

ROWS_PER_SLOT = 32
AMPLE_BYTES = 2**30  # up to this, two bytes a pair are spent on sparing most reading again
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
    return width == 1 or (width == 2 and rows**2 <= AMPLE_BYTES)


def slot_count(rows: int, width: int) -> int:
    """How many float64 rows max and mean linkage may hold at once."""
    mirror = is_mirrored(rows, width) * pair_count(rows) * width
    ample = (min(rows**2, AMPLE_BYTES) - mirror) // max(8 * rows, 1)
    return min(rows, max(MIN_SLOTS // (2 if mirror else 1), ample, rows // ROWS_PER_SLOT))


def working_bytes(rows: int, width: int) -> int:
    """What max and mean linkage take beside the matrix."""
    return 8 * rows * slot_count(rows, width) + is_mirrored(rows, width) * pair_count(rows) * width


def chain_merges(rows: Rows, sizes: np.ndarray, mean: bool) -> Merges:
    lower, higher, heights = _merges(rows, _mirror(rows), sizes, mean, np.empty(0, np.int64))[:3]
    if mean:
        heights = _level_ties(_restore_decimals(heights) if len(rows.lengths) else heights)
    order = np.lexsort((higher, lower, heights))
    return Merges(lower[order].astype(np.int64), higher[order].astype(np.int64), heights[order])


def regroupings(
    rows: Rows, sizes: np.ndarray, mean: bool, orders: np.ndarray, cut: float | int, threads: int
) -> np.ndarray:
    """For each line of `orders`, the name of each row's cluster.

    A line holds distinct int64 numbers, and ties are settled as if the rows were sorted by those.
    `cut` is a height if it is a float, and else the number of merges.
    """
    mirror, n = _mirror(rows), len(sizes)
    found = in_threads(partial(_merges, rows, mirror, sizes, mean), orders, threads)
    lower, higher, heights, ranks = map(np.array, zip(*found, strict=True))
    if isinstance(cut, float):
        made = within(heights, cut)
    else:
        levels = [*map(_level_ties, heights)] if mean else heights
        made = np.lexsort((ranks.max(axis=2), ranks.min(axis=2), levels)).argsort() < cut
    names, starts = np.arange(len(orders) * n), n * np.arange(len(orders))[:, None]
    names[(higher + starts)[made]] = (lower + starts)[made]
    while not np.array_equal(names, lowest := names[names]):
        names = lowest
    return names.reshape(-1, n) - starts


def _mirror(rows: Rows) -> np.ndarray:
    return mirror_of(rows) if is_mirrored(len(rows.offsets), rows.width) else np.empty(0, np.uint8)


def _merges(
    rows: Rows, mirror: np.ndarray, sizes: np.ndarray, mean: bool, priorities: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """In the order of the chain: the two names, the height, and the two priorities."""
    n = len(sizes)
    slots = slot_count(n, rows.width)
    weights = sizes.astype(np.float64) if mean else np.ones(n)
    names = np.arange(n, dtype=np.uint32)
    clusters = Clusters(
        weights,
        names,
        np.full(n, NONE),
        np.ones(n, np.int64),
        weights.copy(),
        1 / weights,
        priorities.copy(),
    )
    held = Slots(
        np.empty((slots, n)),
        np.full(slots, NONE),
        np.empty(slots, np.int64),
        np.full(n, NONE),
        names.copy(),
        np.empty(n),
        mirror,
    )
    lower, higher, heights = np.empty(n - 1, np.uint32), np.empty(n - 1, np.uint32), np.empty(n - 1)
    scratch = np.zeros(n, np.int64), np.zeros(n, np.bool_), np.empty(n // SPAN + 1, np.int64)
    ranks = np.empty((n - 1, 2), np.int64)
    _follow_chain(
        rows, clusters, held, mean, TIE if mean else 0.0, *scratch, lower, higher, heights, ranks
    )
    return lower, higher, heights, ranks


@helper
def _sum_totals(rows: Rows, clusters: Clusters, held: Slots, mean: bool, name: int) -> None:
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
def _read_totals(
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
def _catch_up(totals: np.ndarray, lower: np.ndarray, higher: np.ndarray, mean: bool) -> None:
    for merge in range(len(lower)):
        low, high = lower[merge], higher[merge]
        totals[low], totals[high] = combine(totals[low], totals[high], mean), 0.0


@helper
def _nearest(totals: np.ndarray, clusters: Clusters, tie: float, minima: np.ndarray) -> int:
    """Among the clusters that tie for the smallest distance, the one that wins."""
    n, factors, priorities = len(totals), clusters.factors, clusters.priorities
    smallest = LAST_RANK
    for span in range(len(minima)):
        start, end, least = span * SPAN, span * SPAN + SPAN, LAST_RANK
        for name in range(np.uint64(start), np.uint64(end if end < n else n)):
            ranked = rank(totals[name] * factors[name])
            least = ranked if ranked < least else least
        minima[span] = least
        smallest = least if least < smallest else smallest
    limit = smallest + int(tie * 2.0**52)  # a step in rank is a relative 2^-52 or half of that
    nearest = NONE
    for span in range(len(minima)):
        for name in range(span * SPAN, min(span * SPAN + SPAN, n) if minima[span] <= limit else 0):
            if rank(totals[name] * factors[name]) <= limit:
                if not len(priorities):
                    return name
                if nearest == NONE or priorities[name] < priorities[nearest]:
                    nearest = name
    return nearest


@helper
def _cheapest_slot(held: Slots, row_counts: np.ndarray, spared: int) -> int:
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
def _merge(clusters: Clusters, held: Slots, mean: bool, low: int, high: int) -> None:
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


@compiled
def _follow_chain(
    rows: Rows,
    clusters: Clusters,
    held: Slots,
    mean: bool,
    tie: float,
    chain: np.ndarray,
    on_chain: np.ndarray,
    minima: np.ndarray,
    lower: np.ndarray,
    higher: np.ndarray,
    heights: np.ndarray,
    ranks: np.ndarray,
) -> None:
    _, names, _, row_counts, weights, _, priorities = clusters
    all_totals, holders, caught_up, slot_of, loose, _, mirror = held
    merges = depth = readings = loose_count = int64(0)  # a literal would compile callees twice
    while merges < len(heights):
        top, previous = chain[depth], chain[depth - 1] if depth else NONE
        on_chain[top] = True
        if slot_of[top] == NONE:
            slot = _cheapest_slot(held, row_counts, previous)
            if holders[slot] != NONE:
                slot_of[holders[slot]], readings = NONE, 0
            slot_of[top], holders[slot], caught_up[slot] = slot, top, merges
            if len(mirror):
                _sum_totals(rows, clusters, held, mean, top)
            else:
                if readings % REFRESH == 0:
                    loose_count = 0
                    for row in range(len(names)):
                        loose[loose_count] = row
                        loose_count += slot_of[names[row]] == NONE
                readings += 1
                _read_totals(rows, clusters, held, mean, top, loose_count)

        totals, since = all_totals[slot_of[top]], caught_up[slot_of[top]]
        _catch_up(totals, lower[since:merges], higher[since:merges], mean)
        caught_up[slot_of[top]] = merges
        totals[top] = np.nan
        nearest = _nearest(totals, clusters, tie, minima)

        # Exact distances lead back only to the previous link. Near-ties could lead further back.
        if not on_chain[nearest]:
            depth += 1
            chain[depth] = nearest
        elif slot_of[previous] == NONE:
            on_chain[top] = False
            depth -= 1
        else:
            first, second = (top, previous) if top < previous else (previous, top)
            lower[merges], higher[merges] = first, second
            ranks[merges, 0] = priorities[first] if len(priorities) else first
            ranks[merges, 1] = priorities[second] if len(priorities) else second
            heights[merges] = totals[previous] / (weights[top] * weights[previous])
            _merge(clusters, held, mean, first, second)
            on_chain[top] = on_chain[previous] = False
            merges += 1
            depth = depth - 2 if depth > 1 else 0  # chain[0] is cluster 0, which always exists


def _level_ties(heights: np.ndarray) -> np.ndarray:
    """Give heights that differ by rounding alone the lowest of their values."""
    rising = np.sort(heights)
    levels = np.concatenate([rising[:1], rising[1:][rising[1:] > rising[:-1] * (1 + TIE)]])
    return levels[levels.searchsorted(heights, side="right") - 1]


def _restore_decimals(heights: np.ndarray) -> np.ndarray:
    """Make a mean that should be 0.03 exactly that, for programs that cut the saved tree."""
    rounded = heights.round(6)
    return np.where(np.abs(heights - rounded) <= TIE * heights, rounded, heights)
