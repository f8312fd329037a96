"""Max and mean linkage that never write to the matrix.

The method is the nearest-neighbour chain (Benzecri 1982; Murtagh 1983): follow nearest neighbours
until two clusters are each other's, and merge those.
"""

from functools import partial

import numpy as np

from dendroseq.compiling import compiled, int64
from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import TIE, within
from dendroseq.trees.nearest import (
    Search,
    nearest_by_row,
    nearest_of_all,
    priority,
    total_by_row,
)
from dendroseq.trees.rows import (
    Merges,
    Rows,
    mirror_of,
)
from dendroseq.trees.slots import (
    NONE,
    Clusters,
    Slots,
    catch_up,
    cheapest_slot,
    is_mirrored,
    join,
    read_totals,
    sum_totals,
)

REFRESH = 32  # readings after which the list of loose rows is worth shortening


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
    weights = sizes.astype(np.float64) if mean else np.ones(n)
    clusters = Clusters(
        weights,
        np.arange(n, dtype=np.uint32),
        np.full(n, NONE),
        np.ones(n, np.int64),
        weights.copy(),
        1 / weights,
        priorities.copy(),
    )
    held = Slots.empty(n, rows.width, mirror)
    lower, higher, heights = np.empty(n - 1, np.uint32), np.empty(n - 1, np.uint32), np.empty(n - 1)
    scratch = np.zeros(n, np.int64), np.zeros(n, np.bool_), Search.among(n)
    ranks = np.empty((n - 1, 2), np.int64)
    _follow_chain(
        rows, clusters, held, mean, TIE if mean else 0.0, *scratch, lower, higher, heights, ranks
    )
    return lower, higher, heights, ranks


@compiled
def _follow_chain(
    rows: Rows,
    clusters: Clusters,
    held: Slots,
    mean: bool,
    tie: float,
    chain: np.ndarray,
    on_chain: np.ndarray,
    search: Search,
    lower: np.ndarray,
    higher: np.ndarray,
    heights: np.ndarray,
    ranks: np.ndarray,
) -> None:
    _, names, _, row_counts, weights, _, _ = clusters
    all_totals, by_row, _, holders, caught_up, slot_of, loose, _, mirror = held
    merges = depth = readings = loose_count = int64(0)  # a literal would compile callees twice
    while merges < len(heights):
        top, previous = chain[depth], chain[depth - 1] if depth else NONE
        on_chain[top] = True
        if slot_of[top] == NONE:
            slot = cheapest_slot(held, row_counts, previous)
            if holders[slot] != NONE:
                slot_of[holders[slot]], readings = NONE, 0
            slot_of[top], holders[slot], caught_up[slot] = slot, top, merges
            if len(mirror):
                sum_totals(rows, clusters, held, mean, top)
            else:
                if readings % REFRESH == 0:
                    loose_count = 0
                    for row in range(len(names)):
                        loose[loose_count] = row
                        loose_count += slot_of[names[row]] == NONE
                readings += 1
                read_totals(rows, clusters, held, mean, top, loose_count)

        slot, nearest = slot_of[top], int64(NONE)
        totals = all_totals[slot]
        if by_row[slot]:
            nearest = nearest_by_row(clusters, held, mean, tie, slot, merges, search)
        if nearest == NONE:
            catch_up(clusters, held, mean, slot, lower[:merges], higher)
            nearest = nearest_of_all(clusters, totals, tie, top, search)
        caught_up[slot] = merges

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
            ranks[merges, 0], ranks[merges, 1] = (
                priority(clusters, first),
                priority(clusters, second),
            )
            total = totals[previous]
            if by_row[slot]:
                total, _ = total_by_row(clusters, totals, mean, previous, np.inf, len(names))
            heights[merges] = total / (weights[top] * weights[previous])
            join(clusters, held, mean, first, second)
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
