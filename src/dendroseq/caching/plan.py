"""Find the pairs that the cache lacks, and deal them out in blocks and chunks of equal work."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from dendroseq.caching.files import ABSENT, Stored
from dendroseq.condensed import pair_count
from dendroseq.pairwise.pairs import Pairs, cells_between
from dendroseq.settings.keys import MAX_CHUNKS

BLOCK_SECONDS = 30  # on one core: the most work that an interruption loses
BLOCKS_PER_CHUNK = 8  # so that errors in the estimates even out
CHUNK_SECONDS = 3600  # on one core
MOST_KINDS = 200  # beyond that, computing some pairs again is quicker than picking out the rest
GRAIN = 32  # sequences: a side with fewer would leave the kernel's lanes empty
SETUP_LETTERS = 50  # a sequence costs as if it were this much longer


@dataclass(frozen=True, eq=False)
class Block:
    """Each of `rows` against each of `columns`; with no columns, the pairs among the rows.

    Both are rows of the dataset, in rising order.
    """

    rows: np.ndarray
    columns: np.ndarray | None = None

    def __len__(self) -> int:
        if self.columns is None:
            return pair_count(len(self.rows))
        return len(self.rows) * len(self.columns)

    @property
    def sides(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rows, self.rows if self.columns is None else self.columns

    def pairs(self, sequences: Sequence[bytes]) -> Pairs:
        if self.columns is None:
            return Pairs([sequences[i] for i in self.rows.tolist()])
        both = np.concatenate([self.rows, self.columns]).tolist()
        return Pairs([sequences[i] for i in both], len(self.rows))

    def cells(self, lengths: np.ndarray) -> float:
        columns = None if self.columns is None else lengths[self.columns]
        return cells_between(lengths[self.rows], columns)


def missing(count: int, stored: list[Stored]) -> list[Block]:
    """Few large blocks that hold, once each, the pairs of `count` rows that no stored one has."""
    lists = {id(side): side[side != ABSENT] for b in stored for side in (b.rows, b.columns)}
    # Rows that are in the same lists lack the same pairs: call them a kind.
    kinds = np.zeros(count, np.int64)
    for number, members in enumerate(lists.values(), 1):
        kinds[members] = number * count + np.unique(kinds[members], return_inverse=True)[1]
    _, kinds = np.unique(kinds, return_inverse=True)
    kinds_in = {name: np.unique(kinds[members]) for name, members in lists.items()}
    known = np.zeros((kinds.max() + 1,) * 2, bool)
    for block in stored:
        rows, columns = kinds_in[id(block.rows)], kinds_in[id(block.columns)]
        known[np.ix_(rows, columns)] = known[np.ix_(columns, rows)] = True

    _, firsts, merged = np.unique(
        np.packbits(known, axis=1), axis=0, return_index=True, return_inverse=True
    )
    known, kinds = known[np.ix_(firsts, firsts)], merged.ravel()[kinds]
    # Kinds that lack the most pairs go first, so that the many small ones have few partners left.
    sizes = np.bincount(kinds)
    order = (-sizes * np.array([sizes[~line].sum() for line in known])).argsort(kind="stable")
    waiting, blocks = np.ones(len(known), bool), []
    for kind in order[:MOST_KINDS]:
        waiting[kind] = False
        rows = np.flatnonzero(kinds == kind)
        if not known[kind, kind]:
            blocks.append(Block(rows))
        blocks.append(Block(rows, np.flatnonzero((waiting & ~known[kind])[kinds])))
    unknown = ~known[np.ix_(waiting, waiting)]
    np.fill_diagonal(unknown, unknown.diagonal() & (sizes[waiting] > 1))
    waiting[waiting] = unknown.any(axis=1)
    blocks.append(Block(np.flatnonzero(waiting[kinds])))
    return [block for block in blocks if len(block)]


def deal(
    blocks: list[Block], lengths: np.ndarray, seconds: float, chunks: int | str, side: int
) -> list[list[Block]]:
    """Cuts blocks, which take `seconds` in all, to at most `side` squared pairs and deals them.

    There are fewer chunks than asked for only where there are fewer blocks.
    """
    if not blocks:
        return []
    if not isinstance(chunks, int):
        # A job takes a second to start here, and minutes in a queue: give each one real work.
        chunks = min(MAX_CHUNKS, 1 + int(max((seconds / 20) ** 0.5, seconds / CHUNK_SECONDS)))
    weights = lengths + SETUP_LETTERS
    pieces = max(seconds / BLOCK_SECONDS, BLOCKS_PER_CHUNK * chunks if chunks > 1 else 0.25)
    most = sum(block.cells(weights) for block in blocks) / pieces
    small = [piece for block in blocks for piece in _cut(block, weights, most, side) if len(piece)]

    dealt: list[list[Block]] = [[] for _ in range(min(chunks, len(small)))]
    loads = [(0.0, chunk) for chunk in range(len(dealt))]
    for block in sorted(small, key=lambda block: -block.cells(weights)):
        load, chunk = loads[0]
        dealt[chunk].append(block)
        heapq.heapreplace(loads, (load + block.cells(weights), chunk))
    return dealt


def _cut(block: Block, weights: np.ndarray, most_cells: float, side: int) -> Iterator[Block]:
    rows = _sides(block.rows, weights, most_cells**0.5, side)
    if block.columns is None:
        for first, second in combinations_with_replacement(rows, 2):
            yield Block(first) if first is second else Block(first, second)
        return
    # Where the rows are few, a block takes more columns instead.
    heaviest, longest = max(weights[r].sum() for r in rows), max(map(len, rows))
    columns = _sides(block.columns, weights, most_cells / heaviest, side * side // longest)
    yield from (Block(*sides) for sides in product(rows, columns))


def _sides(members: np.ndarray, weights: np.ndarray, weight: float, size: int) -> list[np.ndarray]:
    """Runs of about equal weight."""
    total = np.cumsum(weights[members])
    count = int(np.ceil(total[-1] / weight))
    cuts = total.searchsorted(np.arange(1, count) * total[-1] / count)
    runs = np.split(members, np.unique((cuts + GRAIN // 2) // GRAIN * GRAIN))
    return [part for run in runs if len(run) for part in np.array_split(run, -(-len(run) // size))]
