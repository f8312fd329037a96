"""Error collapsing by abundance, as in UMI-tools (Smith, Heger and Sudbery 2017).

A sequence of count a absorbs one of count b within the cut if a >= 2b - 1, and so on from that one.
The most abundant goes first; among equals, the lowest row.
"""

from collections.abc import Iterable

import numpy as np

from dendroseq.compiling import compiled
from dendroseq.cuts.clustering import Clustering
from dendroseq.cuts.partition import Spread, Standing, partition
from dendroseq.cuts.stability import FEWEST_ORDERS, MOST_ORDERS, is_same, priorities_of
from dendroseq.pairwise.matrix import Links
from dendroseq.study import Study

FREE_ROWS = 10**6  # of all other tie orders together
NO_FOUNDER = -1


def collapse(study: Study) -> Clustering:
    sizes, rows, partitions = study.dataset.sizes, np.arange(len(study.dataset)), []
    orders = range(int(np.clip(FREE_ROWS // len(rows), FEWEST_ORDERS, MOST_ORDERS)))
    for cut in study.settings.cuts:
        height = float(cut.height)
        network = _network(study.distances.pairs_within(height), sizes)
        groups = _founders(*network, rows, sizes)
        others = np.array([_founders(*network, priorities_of(rows, k), sizes) for k in orders])
        standing = Standing(
            np.full(len(rows), np.nan), np.full(len(rows), np.nan), is_same(groups, others)
        )
        spread = Spread.unknown(len(rows))
        partitions.append(
            partition(study, "directional", cut, height, height, groups, spread, standing)
        )
    return Clustering("directional", None, partitions, None, np.nan)


def _network(links: Iterable[Links], sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`starts, targets`: row i absorbs `targets[starts[i]:starts[i + 1]]`."""
    arrows = [np.empty((2, 0), np.int32)]
    for i, j, _ in links:
        for a, b in ((i, j), (j, i)):
            arrows.append(np.array([a, b], np.int32)[:, sizes[a] >= 2 * sizes[b] - 1])
    sources, targets = np.concatenate(arrows, axis=1)
    starts = np.append(0, np.bincount(sources, minlength=len(sizes)).cumsum())
    return starts, targets[sources.argsort()]


def _founders(
    starts: np.ndarray, targets: np.ndarray, priorities: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Per row, the one that its cluster started from."""
    founders, order = np.full(len(sizes), NO_FOUNDER), priorities.argsort()
    order = order[(-sizes[order]).argsort(kind="stable")]
    _absorb(starts, targets, order, founders, np.empty_like(founders))
    return founders


@compiled
def _absorb(
    starts: np.ndarray,
    targets: np.ndarray,
    order: np.ndarray,
    founders: np.ndarray,
    stack: np.ndarray,
) -> None:
    for founder in order:
        if founders[founder] != NO_FOUNDER:
            continue
        founders[founder] = stack[0] = founder
        waiting = 1
        while waiting:
            waiting -= 1
            row = stack[waiting]
            for target in targets[starts[row] : starts[row + 1]]:
                if founders[target] == NO_FOUNDER:
                    founders[target], stack[waiting] = founder, target
                    waiting += 1
