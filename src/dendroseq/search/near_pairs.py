"""The pairs within the cuts, found without computing the distances of the others."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from dendroseq.compiling import compiled, int32
from dendroseq.machine import in_threads
from dendroseq.pairwise.aligner import MOST_TILES, Aligner, groups
from dendroseq.pairwise.engines import check, compute
from dendroseq.pairwise.kernel.panel import NOBODY, Panels
from dendroseq.pairwise.kernel.vectors import LANES, ROWS
from dendroseq.pairwise.matrix import Links, within
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.joins import join
from dendroseq.search.seeds import GROUPS, SeedFilter
from dendroseq.search.thresholds import Thresholds

FEW_PAIRS = 10_000  # for which a filter is not worth setting up
FEW_CELLS = 1e9

Edges = np.ndarray
"""(3, pairs): sequences i < j, and their raw distance. int32, unless that is a fraction."""


def search[T](
    pairs: Pairs,
    scoring: Scoring,
    thresholds: Thresholds,
    engine: str,
    threads: int,
    digest: Callable[[Iterator[Edges]], T],
    joins: bool = True,
) -> Iterator[T]:
    """Finds every pair within the thresholds, and some that are just beyond it.

    The work is done in shares of rows. `digest` gets the batches of one share, on its thread.
    """
    limits = thresholds.limits(scoring, pairs.lengths)
    few = len(pairs) < FEW_PAIRS and pairs.cells < FEW_CELLS
    if scoring.by_site or engine == "rapidfuzz" or (engine == "auto" and few):
        return iter([digest(_unfiltered(pairs, scoring, limits, engine, threads))])

    if joins and (joined := join(pairs, scoring, limits, threads)):
        edges, others = joined
        edges = np.hstack([edges, _of_some(pairs, others, scoring, thresholds, threads)])
        return iter([digest(iter([edges]))])

    aligner = Aligner(pairs, scoring, share=False)
    everyone = np.arange(len(pairs.sequences), dtype=np.int32)
    seeds = SeedFilter.over(everyone[pairs.split :], aligner.packed, scoring, limits)
    row_groups = groups(everyone[: pairs.split], ROWS)
    size = min(GROUPS, -(-len(row_groups) // (4 * threads)))
    shares = (row_groups[start : start + size] for start in range(0, len(row_groups), size))
    batches = partial(_filtered, aligner, seeds, everyone, limits)
    return in_threads(lambda share: digest(batches(share)), shares, threads)


def pairs_within(
    pairs: Pairs, scoring: Scoring, thresholds: Thresholds, engine: str, threads: int
) -> Iterator[Links]:
    """Batches of the pairs within the highest threshold, sorted by i and then j."""
    scale = thresholds.scale(scoring, pairs.lengths)
    for share in search(pairs, scoring, thresholds, engine, threads, list):
        edges = np.concatenate([np.empty((3, 0), np.int64), *share], axis=1)
        i, j = edges[:2].astype(np.int64)
        distances, order = edges[2] / scale.of(i, j), np.lexsort((j, i))
        if len(order := order[within(distances[order], thresholds.heights[-1])]):
            yield i[order], j[order], distances[order]


def _of_some(
    pairs: Pairs, some: np.ndarray, scoring: Scoring, thresholds: Thresholds, threads: int
) -> Edges:
    """The edges that any of these sequences has."""
    found = [np.empty((3, 0), np.int32)]
    if len(some):
        both = Pairs([*(pairs.sequences[k] for k in some), *pairs.sequences], len(some))
        found += chain(*search(both, scoring, thresholds, "auto", threads, list, joins=False))
    i, j, raw = np.concatenate(found, axis=1)
    i, j = some[i], j - len(some)
    low, high = np.minimum(i, j), np.maximum(i, j)
    wanted = (i < j) | ~np.isin(j, some)
    if pairs.split:
        wanted &= (low < pairs.split) & (high >= pairs.split)
    return np.array([low, high, raw], np.int32)[:, wanted]


def _filtered(
    aligner: Aligner, seeds: SeedFilter, ranks: np.ndarray, limits: np.ndarray, rows: np.ndarray
) -> Iterator[Edges]:
    tiles, columns = seeds.candidates(rows)
    ceilings = limits[rows].max(axis=1, where=rows != NOBODY, initial=0) + 1
    for start in range(0, len(columns), MOST_TILES):
        chosen = columns[start : start + MOST_TILES]
        panels = Panels(rows, (tiles - start).clip(0, len(chosen)), chosen, ranks, ceilings)
        best = aligner.align(panels)
        edges = np.empty((3, best.size), np.int32)
        edges = edges[:, : _list_edges(panels, best, edges)]
        if start == 0:
            first, second = ([aligner.sequences[k] for k in side] for side in edges[:2, :1])
            check(first, second, edges[2, :1], aligner.scoring)
        yield edges


def _unfiltered(
    pairs: Pairs, scoring: Scoring, limits: np.ndarray, engine: str, threads: int
) -> Iterator[Edges]:
    for rows, columns in pairs.squares():
        members = np.array([*rows] if rows == columns else [*rows, *columns])
        square = Pairs(
            [pairs.sequences[k] for k in members], None if rows == columns else len(rows)
        )
        found = compute(square, scoring, engine, threads)
        near = np.flatnonzero(found <= limits[members].max())
        kind = float if found.dtype.kind == "f" else np.int32
        yield np.array([*members[square.members(near)], found[near]], kind)


@compiled
def _list_edges(panels: Panels, best: np.ndarray, edges: Edges) -> int:
    count = 0
    for panel in range(len(panels.rows)):
        ceiling = int32(panels.ceilings[panel])
        for t in range(panels.tiles[panel], panels.tiles[panel + 1]):
            lanes, least = best[t], ceiling
            for lane in range(LANES):  # most tiles have nothing, and this is a few instructions
                least = min(least, lanes[lane])
            for lane in range(LANES if least < ceiling else 0):
                if lanes[lane] < ceiling:
                    row, column = panels.rows[panel, lane % ROWS], panels.columns[t, lane // ROWS]
                    edges[0, count], edges[1, count], edges[2, count] = row, column, lanes[lane]
                    count += NOBODY < row < column
    return count
