"""What the pairs within the cuts connect. It stands in for the matrix with `tree: false`.

Of those pairs only a spanning forest is kept, so memory follows the sequences.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from dendroseq.compiling import compiled, helper
from dendroseq.pairwise.engines import each
from dendroseq.pairwise.matrix import TIE, Links, Scale, divisor, within
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.near_pairs import Edges, pairs_within, search
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Settings


@dataclass(frozen=True, eq=False)
class Components:
    """Answers what a `Matrix` does, by computing the distances that are asked for."""

    labels: np.ndarray  # as `connect` gives them
    sequences: Sequences
    settings: Settings
    threads: int

    def pairs_within(self, height: float) -> Iterator[Links]:
        pairs, scoring = Pairs(self.sequences), Scoring.of(self.settings)
        thresholds = Thresholds((height,), self.settings.normalize)
        return pairs_within(pairs, scoring, thresholds, self.settings.engine, self.threads)

    def between(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        scoring, raw = Scoring.of(self.settings), np.zeros(len(i))
        apart = np.flatnonzero(i != j)
        apart = apart[j[apart].argsort(kind="stable")]
        first, second = ([self.sequences[row] for row in rows[apart]] for rows in (i, j))
        raw[apart] = each(first, second, scoring, self.threads)
        scale = Thresholds.of(self.settings).scale(scoring, Pairs(self.sequences).lengths)
        return raw / scale.of(i, j)


def forest_of(
    pairs: Pairs, scoring: Scoring, thresholds: Thresholds, engine: str, threads: int
) -> Edges:
    """Few pairs that connect, at each cut, all that the pairs within that cut connect."""
    stored = as_stored(thresholds, scoring)
    thin = partial(_thinned, np.array(stored.heights), stored.scale(scoring, pairs.lengths))

    def digest(batches: Iterable[Edges]) -> Edges:
        return thin(map(partial(_ranked, thresholds), batches) if scoring.per_site else batches)

    return thin(search(pairs, scoring, thresholds, engine, threads, digest))


def as_stored(thresholds: Thresholds, scoring: Scoring) -> Thresholds:
    """A forest holds whole numbers: in place of a fraction, the lowest cut that it is within."""
    return thresholds.ranks() if scoring.per_site else thresholds


def connect(forests: Iterable[Edges], scale: Scale, thresholds: Thresholds) -> np.ndarray:
    """(heights, sequences): the lowest sequence that each is connected to, at each height."""
    heights = np.array(thresholds.heights)
    lowest = _unjoined(heights, scale)
    for edges in forests:
        _keep_joining(edges, heights, scale, lowest)
    while not np.array_equal(lowest, higher := np.take_along_axis(lowest, lowest, axis=1)):
        lowest = higher
    return lowest


def members_by_component(labels: np.ndarray) -> list[np.ndarray]:
    """The rows of each component that has several, the largest first."""
    joined = np.flatnonzero(np.bincount(labels)[labels] > 1)
    joined = joined[labels[joined].argsort(kind="stable")]
    parts = np.split(joined, np.flatnonzero(np.diff(labels[joined])) + 1)
    return sorted(filter(len, parts), key=len, reverse=True)


def _ranked(thresholds: Thresholds, edges: Edges) -> Edges:
    ranks = (np.array(thresholds.heights) * (1 + TIE)).searchsorted(edges[2])
    return np.array([*edges[:2], ranks], np.int32)


def _thinned(heights: np.ndarray, scale: Scale, batches: Iterable[Edges]) -> Edges:
    parents = _unjoined(heights, scale)
    kept = [_keep_joining(edges, heights, scale, parents) for edges in batches]
    return np.concatenate([np.empty((3, 0), np.int32), *kept], axis=1)


def _unjoined(heights: np.ndarray, scale: Scale) -> np.ndarray:
    return np.tile(np.arange(len(scale.lengths), dtype=np.int32), (len(heights), 1))


def _keep_joining(edges: Edges, heights: np.ndarray, scale: Scale, parents: np.ndarray) -> Edges:
    joins = np.zeros(edges.shape[1], bool)
    _join(np.ascontiguousarray(edges), scale, heights, parents, joins)
    return edges[:, joins]


@compiled
def _join(
    edges: Edges, scale: Scale, heights: np.ndarray, parents: np.ndarray, joins: np.ndarray
) -> None:
    lengths, shared, extra = scale
    for edge in range(len(joins)):
        i, j = edges[0, edge], edges[1, edge]
        distance = edges[2, edge] / divisor(lengths[i], lengths[j], shared, extra)
        for level in range(len(heights)):
            if within(distance, heights[level]):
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
