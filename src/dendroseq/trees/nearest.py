"""Which cluster is nearest to one that holds a slot.

Totals that are still by row can often tell without catching up. No cluster is nearer than its
nearest row, so only those with a row within the best distance so far have to be added up.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir

from dendroseq.compiling import helper, inlined, int64, intrinsic, trailing_zeros, uint64
from dendroseq.trees.rows import LAST_RANK, combine, rank
from dendroseq.trees.slots import NAME, NONE, SPAN, Clusters, Slots, least_of_span, load_span

WIDE_SPAN = 256  # clusters whose smallest distance is kept together while searching them all
MERGES_PER_ROW = 12  # that can be caught up with in the time that it takes to add up one row
STEPS = 3  # in which the search widens, so that near rows come first and rule out the others


class Search(NamedTuple):
    """Working memory."""

    candidates: np.ndarray
    distances: np.ndarray  # of the candidates
    seen: np.ndarray  # per cluster: whether it is a candidate
    minima: np.ndarray  # per wide span

    @classmethod
    def among(cls, n: int) -> Search:
        minima = np.empty(n // WIDE_SPAN + 1, np.int64)
        return cls(np.empty(n, np.int64), np.empty(n), np.zeros(n, np.bool_), minima)


@helper
def nearest_by_row(
    clusters: Clusters, held: Slots, mean: bool, tie: float, slot: int, merges: int, search: Search
) -> int:
    """As `nearest_of_all`; or NONE, if catching up with `merges` would be quicker."""
    totals, minima = held.totals[slot], held.minima[slot]
    candidates, distances, seen, _ = search
    count, allowance, reach, limit = 0, merges // MERGES_PER_ROW, np.inf, np.inf
    for first in range(0, len(minima), SPAN):
        reach = min(reach, least_of_span(minima.ctypes.data, first))
    for step in range(STEPS, -1, -1):
        for first in range(0, len(minima), SPAN):
            spans = _at_most(minima.ctypes.data, first, reach)
            while spans and allowance >= 0:
                start, spans = (first + trailing_zeros(spans)) * SPAN, spans & (spans - 1)
                rows = _at_most(totals.ctypes.data, start, reach)
                while rows:
                    row, rows = start + trailing_zeros(rows), rows & (rows - 1)
                    name, allowance = int64(clusters.names[uint64(row)]), allowance - 1
                    # Under max, all rows of a near cluster are near, so its first will do.
                    if seen[uint64(name)] or (count and not mean and name != row):
                        continue
                    total, added = total_by_row(clusters, totals, mean, name, limit, allowance)
                    distance, allowance = total * clusters.factors[name], allowance - added
                    candidates[count], distances[count], seen[name] = name, distance, True
                    count, limit = count + 1, min(limit, distance * (1 + tie))
        if reach >= limit or allowance < 0:
            break
        reach = limit if step == 1 else reach + (limit - reach) / step
    winner = LAST_RANK
    for k in range(count):
        seen[candidates[k]] = False
        if distances[k] <= limit:
            winner = min(winner, clusters.priorities[candidates[k]])
    return winner & NAME if allowance >= 0 else NONE


@inlined
def total_by_row(
    clusters: Clusters, totals: np.ndarray, mean: bool, name: int, limit: float, most_rows: int
) -> tuple[float, int]:
    """With the rows that were added. It stops short once it is past either limit."""
    total, factor, row, added = 0.0, clusters.factors[name], name, 0
    while row != NONE and total * factor <= limit and added <= most_rows:
        total = combine(total, totals[uint64(row)] * clusters.sizes[uint64(row)], mean)
        row, added = clusters.next_row[uint64(row)], added + 1
    return total, added


@intrinsic("int64(int64, int64, float64)")
def _at_most(builder: ir.IRBuilder, data: ir.Value, start: ir.Value, limit: ir.Value) -> ir.Value:
    """A bit for each of SPAN floats."""
    values = load_span(builder, data, start)
    limits = values.type(None)
    for lane in range(SPAN):
        limits = builder.insert_element(limits, limit, start.type(lane))
    bits = builder.bitcast(builder.fcmp_ordered("<=", values, limits), ir.IntType(SPAN))
    return builder.zext(bits, start.type)


@helper
def nearest_of_all(
    clusters: Clusters, totals: np.ndarray, tie: float, own: int, search: Search
) -> int:
    """Among the other clusters that tie for the smallest distance, the one that wins."""
    n, factors, priorities, minima = (
        len(clusters.names),
        clusters.factors,
        clusters.priorities,
        search.minima,
    )
    own_factor, factors[own], smallest = factors[own], np.nan, LAST_RANK
    for span in range(len(minima)):
        start, end, least = span * WIDE_SPAN, span * WIDE_SPAN + WIDE_SPAN, LAST_RANK
        for name in range(uint64(start), uint64(end if end < n else n)):
            ranked = rank(totals[name] * factors[name])
            least = ranked if ranked < least else least
        minima[span] = least
        smallest = least if least < smallest else smallest
    limit = smallest + int(tie * 2.0**52)  # a step in rank is a relative 2^-52 or half of that
    winner = LAST_RANK
    for span in range(len(minima)):
        start, end = span * WIDE_SPAN, min(span * WIDE_SPAN + WIDE_SPAN, n)
        for name in range(uint64(start), uint64(end if minima[span] <= limit else start)):
            priority = priorities[name]
            winner = min(
                winner, priority if rank(totals[name] * factors[name]) <= limit else LAST_RANK
            )
    factors[own] = own_factor
    return winner & NAME
