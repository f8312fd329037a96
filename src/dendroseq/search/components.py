"""What the pairs within the cuts connect. It stands in for the matrix with `tree: false`.

Of those pairs only a spanning forest and each sequence's nearest are kept, so memory follows the
sequences.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper
from dendroseq.pairwise.engines import each
from dendroseq.pairwise.matrix import TIE, Links, Scale, divisor, within
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import LEFT_OUT
from dendroseq.search.near_pairs import Edges, pairs_within, search
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Settings
from dendroseq.trees.groups import roots

Inside = tuple[np.ndarray, Callable[[int], np.ndarray]]
"""The rows of some components, and what gives their raw condensed matrix on so many threads."""


@dataclass(frozen=True, eq=False)
class Components:
    """Answers what a `Matrix` does, by computing the distances that are asked for."""

    labels: np.ndarray  # as `connect` gives them
    nearest: np.ndarray  # per row: the nearest other within the cuts, or LEFT_OUT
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
        first, second = ([self.sequences[row] for row in rows[apart].tolist()] for rows in (i, j))
        raw[apart] = each(first, second, scoring, self.threads)
        scale = Thresholds.of(self.settings).scale(scoring, Pairs(self.sequences).lengths)
        return raw / scale.of(i, j)


def forest_of(
    pairs: Pairs, scoring: Scoring, thresholds: Thresholds, engine: str, threads: int
) -> Edges:
    """Few pairs that connect, at each cut, all that the pairs within that cut connect.

    Each sequence's nearest is among them, unless the distances are fractions.
    """
    stored = as_stored(thresholds, scoring)
    thin = partial(_thinned, np.array(stored.heights), stored.scale(scoring, pairs.lengths))

    def digest(batches: Iterable[Edges]) -> Edges:
        return thin(map(partial(_ranked, thresholds), batches) if scoring.per_site else batches)

    return thin(search(pairs, scoring, thresholds, engine, threads, digest))


def as_stored(thresholds: Thresholds, scoring: Scoring) -> Thresholds:
    """A forest holds whole numbers: in place of a fraction, the lowest cut that it is within."""
    return thresholds.ranks() if scoring.per_site else thresholds


def connect(forests: Iterable[Edges], scale: Scale, thresholds: Thresholds) -> np.ndarray:
    """A line with each sequence's nearest among these pairs, or LEFT_OUT; then one for each
    height, with the lowest sequence that each is connected to."""
    heights = np.array(thresholds.heights)
    known = _unjoined(heights, scale)
    for edges in forests:
        _keep_joining(edges, heights, scale, known)
    return np.vstack([known.nearest, *map(roots, known.parents)])


def bundles(labels: np.ndarray, most_rows: int, fewest: int = 2) -> list[np.ndarray]:
    """The rows of each component that has at least `fewest`, the largest first.

    Small ones come together, in up to `most_rows`: one tree for many is quicker than one for each.
    """
    sizes = np.bincount(labels)[labels]
    joined = np.flatnonzero(sizes >= fewest)
    joined = joined[np.lexsort((labels[joined], -sizes[joined]))]
    ends = np.append(np.flatnonzero(np.diff(labels[joined])) + 1, len(joined))
    found, start = [], 0
    while start < len(joined):
        following, last = ends.searchsorted([start, start + most_rows], side="right")
        stop = ends[max(following, last - 1)]
        found.append(np.sort(joined[start:stop]))
        start = stop
    return found


def _ranked(thresholds: Thresholds, edges: Edges) -> Edges:
    ranks = (np.array(thresholds.heights) * (1 + TIE)).searchsorted(edges[2])
    return np.array([*edges[:2], ranks], np.int32)


def _thinned(heights: np.ndarray, scale: Scale, batches: Iterable[Edges]) -> Edges:
    known = _unjoined(heights, scale)
    kept = [_keep_joining(edges, heights, scale, known) for edges in batches]
    return np.concatenate([np.empty((3, 0), np.int32), *kept], axis=1)


class Known(NamedTuple):
    """What the pairs so far say of each sequence."""

    parents: np.ndarray  # per height: a lower sequence that it is connected to, or itself
    nearest: np.ndarray
    least: np.ndarray  # the distance to that one


def _unjoined(heights: np.ndarray, scale: Scale) -> Known:
    n = len(scale.lengths)
    parents = np.tile(np.arange(n, dtype=np.int32), (len(heights), 1))
    return Known(parents, np.full(n, LEFT_OUT, np.int32), np.full(n, np.inf))


def _keep_joining(edges: Edges, heights: np.ndarray, scale: Scale, known: Known) -> Edges:
    joins = np.zeros(edges.shape[1], bool)
    _join(np.ascontiguousarray(edges), scale, heights, known, joins)
    return edges[:, joins]


@compiled
def _join(edges: Edges, scale: Scale, heights: np.ndarray, known: Known, joins: np.ndarray) -> None:
    (lengths, shared, extra), (parents, nearest, least) = scale, known
    for edge in range(len(joins)):
        i, j = edges[0, edge], edges[1, edge]
        distance = edges[2, edge] / divisor(lengths[i], lengths[j], shared, extra)
        if not within(distance, heights[-1]):
            continue
        for one, other in ((i, j), (j, i)):
            if distance < least[one] or (distance == least[one] and other < nearest[one]):
                nearest[one], least[one], joins[edge] = other, distance, True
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
