"""Min linkage: the spanning tree under the edge order (distance, i, j), by Prim's method."""

import numpy as np

from dendroseq.compiling import compiled
from dendroseq.trees.rows import LAST_RANK, Merges, Rows, rank, read_row


def spanning_merges(rows: Rows) -> Merges:
    n = len(rows.offsets)
    edges, heights = np.empty(n - 1, np.int64), np.empty(n - 1)
    outside = np.arange(1, n, dtype=np.uint32)
    _grow(rows, outside, np.full(n, np.inf), np.zeros(n, np.int64), np.empty(n), edges, heights)
    order = np.lexsort((edges, heights))
    return Merges(*np.divmod(edges[order], n), heights[order])


@compiled
def _grow(
    rows: Rows,
    outside: np.ndarray,
    gaps: np.ndarray,
    links: np.ndarray,
    distances: np.ndarray,
    edges: np.ndarray,
    heights: np.ndarray,
) -> None:
    """Row `outside[k]` is `gaps[k]` from the tree, by the edge `links[k]`, which is i * n + j."""
    n = len(gaps)
    newest = np.int64(0)
    for step in range(n - 1):
        count = n - 1 - step
        read_row(rows, newest, outside, count, distances)
        shortest = LAST_RANK
        for k in range(count):
            row, distance, gap = outside[k], distances[k], gaps[k]
            link = row * n + newest if row < newest else newest * n + row
            better = (distance < gap) | ((distance == gap) & (link < links[k]))
            links[k] = link if better else links[k]
            gaps[k] = gap = distance if better else gap
            shortest = min(shortest, rank(gap))
        first = LAST_RANK
        for k in range(count):
            link = links[k]
            first = min(first, link if rank(gaps[k]) == shortest else LAST_RANK)
        chosen = 0
        while links[chosen] != first:
            chosen += 1
        edges[step], heights[step], newest = first, gaps[chosen], np.int64(outside[chosen])
        for k in range(np.uint64(chosen), np.uint64(count - 1)):
            after = k + np.uint64(1)
            outside[k], gaps[k], links[k] = outside[after], gaps[after], links[after]
