"""Max and mean linkage that never write to the matrix.

The method is the nearest-neighbour chain (Benzecri 1982; Murtagh 1983): follow nearest neighbours
until two clusters are each other's, and merge those.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64
from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import TIE, within
from dendroseq.trees.groups import Level, roots
from dendroseq.trees.nearest import (
    Search,
    nearest_by_row,
    nearest_of_all,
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
    start_over,
    sum_totals,
)

REFRESH = 32  # readings after which the list of loose rows is worth shortening


class Log(NamedTuple):
    """The merges as the chain made them, with a line for each order."""

    lower: np.ndarray  # the two names
    higher: np.ndarray
    heights: np.ndarray
    ranks: np.ndarray  # with a third axis for the two priorities


def chain_merges(rows: Rows, sizes: np.ndarray, mean: bool) -> Merges:
    log = _merges(rows, _mirror(rows), sizes, mean, np.arange(len(sizes))[None])
    lower, higher, heights = log.lower[0], log.higher[0], log.heights[0]
    if mean:
        heights = _level_ties(_restore_decimals(heights) if len(rows.lengths) else heights)
    order = np.lexsort((higher, lower, heights))
    return Merges(lower[order].astype(np.int64), higher[order].astype(np.int64), heights[order])


def regroupings(
    rows: Rows, sizes: np.ndarray, mean: bool, orders: np.ndarray, level: Level, threads: int
) -> np.ndarray:
    """For each line of `orders`, the name of each row's cluster.

    A line holds distinct int64 numbers, and ties are settled as if the rows were sorted by those.
    """
    n, shares = len(sizes), np.array_split(orders.argsort().argsort(), min(threads, len(orders)))
    logs = in_threads(partial(_merges, rows, _mirror(rows), sizes, mean), shares, threads)
    lower, higher, heights, ranks = map(np.concatenate, zip(*logs, strict=True))
    if level.merges is None:
        made = within(heights, level.height)
    else:
        levels = [*map(_level_ties, heights)] if mean else heights
        made = np.lexsort((ranks.max(axis=2), ranks.min(axis=2), levels)).argsort() < level.merges
    names, starts = np.arange(len(orders) * n), n * np.arange(len(orders))[:, None]
    names[(higher + starts)[made]] = (lower + starts)[made]
    return roots(names).reshape(-1, n) - starts


def _mirror(rows: Rows) -> np.ndarray:
    return mirror_of(rows) if is_mirrored(len(rows.offsets), rows.width) else np.empty(0, np.uint8)


def _merges(
    rows: Rows, mirror: np.ndarray, sizes: np.ndarray, mean: bool, orders: np.ndarray
) -> Log:
    """A line of `orders` has each row's place in one order."""
    n, shape = len(sizes), (len(orders), len(sizes) - 1)
    clusters = Clusters.empty(sizes if mean else np.ones(n))
    held, chain = Slots.empty(n, rows.width, mirror), np.zeros(n, np.int64)
    lower, higher = np.empty((2, *shape), np.uint32)
    log = Log(lower, higher, np.empty(shape), np.empty((*shape, 2), np.int64))
    _follow_chains(
        rows, clusters, held, mean, orders, chain, np.zeros(n, bool), Search.among(n), log
    )
    return log


@compiled
def _follow_chains(
    rows: Rows,
    clusters: Clusters,
    held: Slots,
    mean: bool,
    orders: np.ndarray,
    chain: np.ndarray,
    on_chain: np.ndarray,
    search: Search,
    log: Log,
) -> None:
    """One for each order. Most matrices here are small, and Python would take longer than this."""
    for k in range(len(orders)):
        start_over(clusters, held, orders[k])
        one = Log(log.lower[k], log.higher[k], log.heights[k], log.ranks[k])
        _follow_chain(rows, clusters, held, mean, chain, on_chain, search, one)


@helper
def _follow_chain(
    rows: Rows,
    clusters: Clusters,
    held: Slots,
    mean: bool,
    chain: np.ndarray,
    on_chain: np.ndarray,
    search: Search,
    log: Log,
) -> None:
    (lower, higher, heights, ranks), tie = log, TIE if mean else 0.0
    _, names, _, row_counts, weights, _, priorities = clusters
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
            ranks[merges, 0], ranks[merges, 1] = priorities[first], priorities[second]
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
