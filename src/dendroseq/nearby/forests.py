"""Keep of the near pairs only those that join something new, so memory follows the sequences."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from dendroseq.compiling import compiled, helper
from dendroseq.nearby.reach import Reach
from dendroseq.nearby.search import Edges, search
from dendroseq.pairwise.divisor import divisor
from dendroseq.pairwise.matrix import Scale
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring


def forest_of(pairs: Pairs, scoring: Scoring, reach: Reach, engine: str, threads: int) -> Edges:
    """Few pairs that connect, at each cut, all that the pairs within that cut connect."""
    thin = partial(_thinned, reach.bounds(), reach.scale(scoring, pairs.lengths))
    return thin(search(pairs, scoring, reach, engine, threads, thin))


def components(forests: Iterable[Edges], scale: Scale, reach: Reach) -> np.ndarray:
    """(heights, sequences): the lowest sequence that each is connected to, at each height."""
    bounds = reach.bounds()
    lowest = _unjoined(bounds, scale)
    for edges in forests:
        _keep_joining(edges, bounds, scale, lowest)
    while not np.array_equal(lowest, higher := np.take_along_axis(lowest, lowest, axis=1)):
        lowest = higher
    return lowest


def _thinned(bounds: np.ndarray, scale: Scale, batches: Iterable[Edges]) -> Edges:
    parents = _unjoined(bounds, scale)
    kept = [_keep_joining(edges, bounds, scale, parents) for edges in batches]
    return np.concatenate([np.empty((3, 0), np.int32), *kept], axis=1)


def _unjoined(bounds: np.ndarray, scale: Scale) -> np.ndarray:
    return np.tile(np.arange(len(scale.lengths), dtype=np.int32), (len(bounds), 1))


def _keep_joining(edges: Edges, bounds: np.ndarray, scale: Scale, parents: np.ndarray) -> Edges:
    joins = np.zeros(edges.shape[1], bool)
    first, second, distances = map(np.ascontiguousarray, edges)
    _join(
        first, second, distances, scale.lengths, scale.shared, scale.extra, bounds, parents, joins
    )
    return edges[:, joins]


@compiled
def _join(
    first: np.ndarray,
    second: np.ndarray,
    distances: np.ndarray,
    lengths: np.ndarray,
    shared: int,
    extra: int,
    bounds: np.ndarray,
    parents: np.ndarray,
    joins: np.ndarray,
) -> None:
    for edge in range(len(joins)):
        i, j = first[edge], second[edge]
        height = distances[edge] / divisor(lengths[i], lengths[j], shared, extra)
        for level in range(len(bounds)):
            if height <= bounds[level]:
                a, b = _root(parents, level, i), _root(parents, level, j)
                if a == b:  # then they are connected at every higher cut too
                    break
                parents[level, max(a, b)] = min(a, b)
                joins[edge] = True


@helper
def _root(parents: np.ndarray, level: int, node: int) -> int:
    while parents[level, node] != node:
        parents[level, node] = parents[level, parents[level, node]]
        node = parents[level, node]
    return node
