"""The `simd` engine: puts pairs into tiles, and deals those to threads."""

from collections.abc import Iterator

import numpy as np

from dendroseq.machine import in_threads
from dendroseq.pairwise import landmarks, scalar
from dendroseq.pairwise.aligner import MOST_TILES, Aligner, groups
from dendroseq.pairwise.kernel.band import FAR
from dendroseq.pairwise.kernel.panel import (
    NOBODY,
    Panels,
    scatter,
)
from dendroseq.pairwise.kernel.vectors import COLUMNS, ROWS
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.scoring import Scoring

MOST_CELLS = 2e9  # of tiles in one task: about a second, so that Ctrl-C is heard
LONG = 600  # letters, from which ordering more sequences together gains more than cache misses cost


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, share: bool, threads: int) -> None:
    """Writes the distance of each pair to `out`. See `Aligner` for `share`."""
    aligner, lengths, offsets = Aligner(pairs, scoring, share), pairs.lengths, pairs.offsets
    chosen = landmarks.choose(pairs)
    squares = pairs.squares(widening=8 if lengths.mean() > LONG else 1)
    sides = {side for square in squares for side in square}
    if len(chosen):
        distances = _to_landmarks(chosen, aligner, threads)
        pairs.put(out, chosen, distances)
        aligner.points = landmarks.embed(distances, chosen)
        traits = landmarks.traits(aligner.points, lengths)
        ordered = {s: landmarks.alike_together(np.setdiff1d(s, chosen), traits) for s in sides}
    else:
        ordered = {side: side.start + lengths[side].argsort(kind="stable") for side in sides}
    ranks = np.zeros(len(lengths), np.int32)
    for side, members in ordered.items():
        ranks[members] = side[: len(members)]

    def work(panels: Panels) -> None:
        scatter(panels, aligner.align(panels), offsets, out)

    tasks = (
        panels
        for rows, columns in squares
        for panels in _tasks(ordered[rows], ordered[columns], ranks, lengths, threads)
    )
    for _ in in_threads(work, tasks, threads):
        pass


def each(first: Sequences, second: Sequences, scoring: Scoring, threads: int) -> np.ndarray:
    """Each of `first` against its counterpart. The pairs lie along the diagonals of tiles."""
    n, pairs = len(first), Pairs([*first, *second])
    aligner, ranks = Aligner(pairs, scoring, share=False), np.arange(2, dtype=np.int32).repeat(n)
    # Plain edits bound each distance, which keeps the tile's other lanes from widening the band.
    plain = scalar.each(first, second, Scoring(strand=scoring.strand), threads=threads)
    bounds = plain.astype(np.int64) * max(scoring.mismatch, scoring.gap)
    order = np.lexsort((pairs.lengths[:n], np.log2(bounds + 16).astype(int)))
    found, diagonal = np.empty(n + 1), np.arange(ROWS)  # the last is NOBODY's
    side = max(ROWS, COLUMNS)

    def work(rows: np.ndarray) -> None:
        partners = np.full((len(rows), side), NOBODY, np.int32)
        partners[:, :ROWS] = np.where(rows == NOBODY, rows, rows + n)
        tiles, ceilings = np.arange(len(rows) + 1) * (side // COLUMNS), bounds[rows].max(axis=1)
        best = aligner.align(Panels(rows, tiles, partners.reshape(-1, COLUMNS), ranks, ceilings))
        found[rows] = best.reshape(-1, side, ROWS)[:, diagonal, diagonal]

    every = groups(order, ROWS)
    shares = np.array_split(every, min(len(every), max(4 * threads, len(every) // MOST_TILES)))
    for _ in in_threads(work, shares, threads):
        pass
    return found[:n]


def _to_landmarks(chosen: np.ndarray, aligner: Aligner, threads: int) -> np.ndarray:
    """Their distances: (landmarks, sequences)."""
    lengths = aligner.packed.lengths
    others = np.setdiff1d(np.arange(len(lengths)), chosen)
    order = np.concatenate([chosen, others[lengths[others].argsort(kind="stable")]])
    ranks = order.argsort().astype(np.int32)
    found = np.zeros((len(chosen), len(lengths) + 1), np.int32)  # the last column is NOBODY's

    def work(panels: Panels) -> None:
        rows = np.repeat(ranks[panels.rows], np.diff(panels.tiles), axis=0)
        best = aligner.align(panels).reshape(-1, COLUMNS, ROWS)
        found[rows[:, None, :], panels.columns[:, :, None]] = best

    tasks = (
        panels
        for columns in np.split(order, [len(chosen)])[::-1]
        for panels in _tasks(chosen, columns, ranks, lengths, threads)
    )
    for _ in in_threads(work, tasks, threads):
        pass
    found[:, chosen] = np.maximum(found[:, chosen], found[:, chosen].T)
    return found[:, :-1]


def _tasks(
    rows: np.ndarray, columns: np.ndarray, ranks: np.ndarray, lengths: np.ndarray, threads: int
) -> Iterator[Panels]:
    """Runs of tiles. They shrink toward the end, so that the threads finish together."""
    row_groups, column_groups = groups(rows, ROWS)[::-1].copy(), groups(columns, COLUMNS)
    ceilings = np.full(len(row_groups), FAR)
    first_rank = np.where(row_groups >= 0, ranks[row_groups], FAR).min(axis=1)
    panel, group = np.nonzero(first_rank[:, None] < ranks[column_groups[:, -1]])
    cells = (lengths[row_groups[:, -1]] + 16.0)[panel] * (lengths[column_groups[:, -1]] + 16)[group]
    done = np.cumsum(cells)
    start = 0
    while start < len(panel):
        left = done[-1] - done[start]
        share = min(MOST_CELLS, max(left / (2 * threads - 1), 2e5))
        stop = min(start + MOST_TILES, int(np.searchsorted(done, done[start] + share)))
        tiles = np.searchsorted(panel[start:stop], np.arange(len(row_groups) + 1))
        yield Panels(row_groups, tiles, column_groups[group[start:stop]], ranks, ceilings)
        start = stop
