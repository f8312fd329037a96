"""Fit a tree of any size into a given number of lines.

Small clades collapse. That alone fails on chain-shaped trees, as single linkage makes them, where
thousands of twigs hang from one trunk. So twigs that join one after another share a line too.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from dendroseq.figures import palette
from dendroseq.figures.layout import Layout

FEWEST_POOLED = 3


@dataclass(frozen=True)
class Tip:
    """One line: the leaves at `start:stop` of the drawing order."""

    node: int  # the leaf or clade; for pooled twigs, minus the node where the highest joins
    start: int
    stop: int
    lowest_join: float | None = None  # for pooled twigs only


@dataclass(frozen=True, eq=False)
class Outline:
    tips: list[Tip]  # from top to bottom
    forks: dict[int, list[int]]  # each open node's two children, lower nodes first


def collapse(layout: Layout, clusters: np.ndarray, lines: int, by_cluster: bool = False) -> Outline:
    """`clusters` is per node. The largest clusters never share a line with another.

    With `by_cluster`, no cluster takes more than one line.
    """
    count, in_cluster = int(clusters.max()), clusters.astype(bool).tolist()
    featured = min(len(palette.CLUSTERS), lines // 8)
    featured = count if count <= lines // 2 else max(featured, by_cluster * lines // 4)
    apart, above = _featured_nodes(layout, clusters, featured)
    limit = 1 if by_cluster else ceil(len(layout) / lines)
    while True:
        outline = _outline(layout, in_cluster, apart, above, limit, by_cluster)
        if len(outline.tips) <= lines or limit >= len(layout):
            return outline
        limit = ceil(limit * 1.2)


def _featured_nodes(
    layout: Layout, clusters: np.ndarray, featured: int
) -> tuple[set[int], set[int]]:
    """The roots of the first clusters, and all the nodes above them."""
    roots = {int(np.flatnonzero(clusters == number)[-1]) for number in range(1, featured + 1)}
    above: set[int] = set()
    for node in np.flatnonzero(clusters == 0).tolist():
        if any(child in roots or child in above for child in layout.children_of(node)):
            above.add(node)
    return roots, above


def _outline(
    layout: Layout,
    in_cluster: list[bool],
    apart: set[int],
    above: set[int],
    limit: int,
    by_cluster: bool,
) -> Outline:
    """The tree with at most `limit` leaves in a line."""
    counts, starts = layout.counts, layout.starts

    def closed(node: int) -> bool:
        return (counts[node] <= limit and node not in above) or (by_cluster and in_cluster[node])

    def pool(node: int, side: int) -> tuple[Tip, int] | None:
        """The run of twigs on one side of the trunk below `node`, and the rest of the trunk."""
        trunk, joins, leaves = node, [], 0
        while not closed(trunk) and in_cluster[trunk] == in_cluster[node]:
            children = layout.children_of(trunk)
            twig = children[side]
            if not closed(twig) or twig in apart or leaves + counts[twig] > limit:
                break
            joins.append(layout.heights[trunk])
            leaves += counts[twig]
            trunk = children[1 - side]
        if len(joins) < FEWEST_POOLED:
            return None
        start = starts[node] + side * counts[trunk]
        return Tip(-node, start, start + leaves, joins[-1]), trunk

    tips, forks = [], {}
    waiting = [len(counts) - 1]
    while waiting:
        node = waiting.pop()
        if closed(node):
            tips.append(Tip(node, starts[node], starts[node] + counts[node]))
        elif pooled := pool(node, 0) or pool(node, 1):
            tip, trunk = pooled
            tips.append(tip)
            forks[node] = [tip.node, trunk]
            waiting.append(trunk)
        else:
            forks[node] = layout.children_of(node)
            waiting += forks[node]
    return Outline(sorted(tips, key=lambda tip: tip.start), dict(sorted(forks.items())))
