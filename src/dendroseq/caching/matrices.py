"""Full matrices, computed into the cache block by block and put together from it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from dendroseq.caching import files
from dendroseq.caching.blocks import BlockCache, among, missing_among
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import Block
from dendroseq.condensed import pair_count, row_offsets
from dendroseq.machine import in_threads
from dendroseq.pairwise import engines
from dendroseq.pairwise.pairs import SIDE, Pairs
from dendroseq.search.components import Inside, bundles

WORTH_A_FILE = 1e10  # cells, some milliseconds; a smaller component is computed where it is used
BUNDLE_ROWS, BUNDLE_LETTERS = 256, 80_000  # whose pairs cost less than a call for each component


class MatrixCache(BlockCache):
    """A block holds the distance of each of its pairs."""

    side = SIDE

    content = "distances"

    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        return engines.compute(pairs, self.scoring, self.engine, threads)

    def stored(self) -> list[Stored]:
        """Without ambiguity codes, a pair has one distance whether or not those would match."""
        found = super().stored()
        if not self.root or self.scoring.by_site:
            return found
        other = "literal" if self.scoring.ambiguous == "iupac" else "iupac"
        folder = replace(self, scoring=replace(self.scoring, ambiguous=other)).folder
        if not folder.exists():
            return found
        keys = self.keys.copy()
        keys[self.ambiguous] = b""
        return found + files.find_blocks(folder, keys)

    def matrix(
        self, members: np.ndarray, stored: list[Stored], threads: int
    ) -> tuple[np.ndarray, int]:
        """The condensed matrix of some rows, and how many of its pairs were computed just now."""
        if not self.root:
            return self._in_memory(members, threads), pair_count(len(members))
        out = np.empty(pair_count(len(members)), self.scoring.dtype(self.lengths[members]))
        offsets = row_offsets(len(members))

        def take(blocks: list[Stored]) -> list[Stored]:
            placed = in_threads(lambda b: _place(b, offsets, out), among(members, blocks), threads)
            return [block for block, sound in zip(blocks, placed, strict=True) if sound]

        return out, self.gather(members, stored, take, threads)

    def missing_inside(self, labels: np.ndarray) -> list[Block]:
        """What the cache lacks of the pairs inside each component."""
        return [
            block
            for members, stored in self._components(labels)
            if stored is not None
            for block in missing_among(members, stored)
        ]

    def matrices_inside(self, labels: np.ndarray) -> Iterator[Inside]:
        """Each component of three rows or more, the largest first. Small ones come together."""
        for members, stored in self._components(labels):
            yield members, partial(self._inside, members, stored)

    def _inside(self, members: np.ndarray, stored: list[Stored] | None, threads: int) -> np.ndarray:
        if stored is None:
            return self._in_memory(members, threads)
        return self.matrix(members, stored, threads)[0]

    def _in_memory(self, members: np.ndarray, threads: int) -> np.ndarray:
        return self.compute(Block(members).pairs(self.compared), threads)

    def _components(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, list[Stored] | None]]:
        """Each component with the stored blocks that touch it, or None if too small to store."""
        touching = defaultdict(list)
        for block in self.stored():
            sides = (labels[side[side != ABSENT]] for side in (block.rows, block.columns))
            for label in np.intersect1d(*sides).tolist():
                touching[label].append(block)
        most = min(BUNDLE_ROWS, int(BUNDLE_LETTERS / self.weights.max()))
        for members in bundles(labels, most, fewest=3):
            small = self.work([Block(members)]) < WORTH_A_FILE
            yield members, None if small else touching[labels[members[0]]]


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
