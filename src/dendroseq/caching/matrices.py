"""Full matrices, computed into the cache block by block and put together from it."""

from functools import cached_property
from pathlib import Path

import numpy as np

from dendroseq.caching import files
from dendroseq.caching.blocks import BlockCache, among
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import Block
from dendroseq.condensed import pair_count, row_offsets
from dendroseq.machine import in_threads
from dendroseq.pairwise import costs, engines, scalar
from dendroseq.pairwise.pairs import SIDE, Pairs
from dendroseq.pairwise.scoring import Scoring


class MatrixCache(BlockCache):
    """A block holds the distance of each of its pairs."""

    side = SIDE

    @property
    def folder(self) -> Path:
        return files.folder_for(self.root, self.scoring, "distances")

    def seconds(self, block: Block) -> float:
        cells = block.cells(self.lengths)
        if self.engine == "rapidfuzz":
            return costs.rapidfuzz_seconds(cells, len(block), self.scoring)
        return costs.kernel_seconds(cells * self._band, len(block), self.scoring)

    @cached_property
    def _band(self) -> float:
        """How wide bands will be, against those of unrelated sequences, judging by a few pairs."""
        first, second = ([s[:5000] for s in side] for side in Pairs(self.sequences).sample(5)[:2])
        divergence = scalar.each(first, second, Scoring()).sum() / sum(map(len, second))
        return min(1.0, max(0.05, 2 * divergence))

    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        return engines.compute(pairs, self.scoring, self.engine, threads)

    def matrix(
        self, members: np.ndarray, stored: list[Stored], threads: int
    ) -> tuple[np.ndarray, int]:
        """The condensed matrix of some rows, and how many of its pairs were computed just now."""
        out = np.empty(pair_count(len(members)), self.scoring.dtype(self.lengths[members]))
        offsets = row_offsets(len(members))

        def take(blocks: list[Stored]) -> list[Stored]:
            placed = in_threads(lambda b: _place(b, offsets, out), among(members, blocks), threads)
            return [block for block, sound in zip(blocks, placed, strict=True) if sound]

        return out, self.gather(members, stored, take, threads)


def _place(block: Stored, offsets: np.ndarray, out: np.ndarray) -> bool:
    """Copies a block into a condensed matrix. False if its file is gone or damaged."""
    values = files.load(block.path)
    if values is None:
        return False
    rows, columns = block.rows, block.columns
    if rows is columns:
        _place_lines(values, row_offsets(len(rows)), rows, rows, offsets, out)
        return True
    starts = np.arange(len(rows)) * len(columns)
    _place_lines(values, starts, rows, columns, offsets, out)
    if rows.max() > columns[columns != ABSENT].min(initial=len(offsets)):
        turned = values.reshape(len(rows), len(columns)).T.ravel()
        _place_lines(turned, np.arange(len(columns)) * len(rows), columns, rows, offsets, out)
    return True


def _place_lines(
    values: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
) -> None:
    """Places `values[starts[r] + c]` for each row r and each column c that comes after it.

    Every list is in the order that content gives, so a line keeps its order in `out`, and masks,
    which NumPy copies in runs, can do the work of indexes.
    """
    kept = columns != ABSENT
    sources, targets = np.flatnonzero(kept), columns[kept]
    if not len(targets):
        return
    end = int(targets[-1]) + 1
    filled = np.zeros(end, bool)
    filled[targets] = True
    all_kept, unbroken = kept.all(), end - targets[0] == len(targets)
    firsts = targets.searchsorted(rows, side="right")
    lines = (rows != ABSENT) & (firsts < len(targets))
    firsts = firsts[lines]
    for start, offset, source, target in np.column_stack(
        [starts[lines], offsets[rows[lines]], sources[firsts], targets[firsts]]
    ).tolist():
        line = values[start + source : start + len(columns)]
        where = ... if unbroken else filled[target:]
        out[offset + target : offset + end][where] = line if all_kept else line[kept[source:]]
