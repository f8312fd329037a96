"""The `simd` engine on a piece of work in which every pair is wanted."""

from collections.abc import Iterator

import numpy as np

from dendroseq.machine import in_threads
from dendroseq.pairwise.kernel.band import FAR
from dendroseq.pairwise.kernel.panel import Panels, scatter
from dendroseq.pairwise.kernel.vectors import COLUMNS, ROWS
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pairwise.simd import MOST_TILES, Aligner, groups

MOST_CELLS = 2e9  # of tiles in one task: about a second, so that Ctrl-C is heard
MANY, LONG = 1500, 300  # sequences and letters, from which landmarks repay their cost


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, share: bool, threads: int) -> None:
    """Writes the distance of each pair to `out`. See `Aligner` for `share`."""
    # With long sequences, sorting more of them together gains more than cache misses cost.
    squares = pairs.squares(widening=8 if pairs.lengths.mean() > 2 * LONG else 1)
    sequences, offsets = pairs.sequences, pairs.offsets
    aligner = Aligner(pairs, scoring, share)
    sides = {side for square in squares for side in square}
    ordered = {side: _alike_together(side, aligner, threads) for side in sides}
    ranks = np.zeros(len(sequences), np.int32)
    for side, members in ordered.items():
        ranks[members] = side

    def work(panels: Panels) -> None:
        scatter(panels, aligner.align(panels), offsets, out)

    tasks = (
        panels
        for rows, columns in squares
        for panels in _tasks(ordered[rows], ordered[columns], ranks, pairs.lengths, threads)
    )
    for _ in in_threads(work, tasks, threads):
        pass


def _alike_together(side: range, aligner: Aligner, threads: int) -> np.ndarray:
    """An order in which neighbours fill a tile evenly and share a narrow band.

    That is by length; but a tile's band is that of its farthest pair, so where there is much work
    the sequences far from the rest, as judged from a few landmarks, are first set apart.
    """
    sequences, lengths = aligner.sequences, aligner.packed.lengths
    members = np.array(sorted(side, key=lambda i: (len(sequences[i]), sequences[i])), np.int32)
    short, long = lengths[members[[len(side) // 10, -1 - len(side) // 10]]]
    if len(side) < MANY or short < LONG or long > 1.5 * short:
        return members
    landmarks = members[np.linspace(0, len(side), COLUMNS + 2).astype(int)[1:-1]]
    ranks = np.isin(np.arange(len(sequences)), landmarks).astype(np.int32)

    def remoteness(rows: np.ndarray) -> np.ndarray:
        tiles, columns = np.arange(len(rows) + 1), np.tile(landmarks, (len(rows), 1))
        best = aligner.align(Panels(rows, tiles, columns, ranks, np.full(len(rows), FAR)))
        return np.median(best.reshape(-1, COLUMNS, ROWS), axis=1).ravel()

    shares = np.array_split(groups(members, ROWS), min(2 * threads, MANY // ROWS))
    remote = np.concatenate(list(in_threads(remoteness, shares, threads)))[-len(side) :]
    return members[np.quantile(remote, [0.5, 0.9]).searchsorted(remote).argsort(kind="stable")]


def _tasks(
    rows: np.ndarray, columns: np.ndarray, ranks: np.ndarray, lengths: np.ndarray, threads: int
) -> Iterator[Panels]:
    """Runs of tiles. They shrink toward the end, so that the threads finish together."""
    row_groups, column_groups = groups(rows, ROWS)[::-1].copy(), groups(columns, COLUMNS)
    ceilings = np.full(len(row_groups), FAR)
    first_rank = np.where(row_groups >= 0, ranks[row_groups], FAR).min(axis=1)
    panel, group = np.nonzero(first_rank[:, None] < ranks[column_groups[:, -1]])
    cells = (lengths[row_groups[panel, -1]] + 16.0) * (lengths[column_groups[group, -1]] + 16.0)
    done = np.cumsum(cells)
    start = 0
    while start < len(panel):
        left = done[-1] - done[start]
        share = min(MOST_CELLS, max(left / (2 * threads), 2e5))
        stop = min(start + MOST_TILES, int(np.searchsorted(done, done[start] + share)))
        tiles = np.searchsorted(panel[start:stop], np.arange(len(row_groups) + 1))
        yield Panels(row_groups, tiles, column_groups[group[start:stop]], ranks, ceilings)
        start = stop
