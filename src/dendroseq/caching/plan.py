"""Find the pairs that the cache lacks, and deal them out in blocks and chunks of equal work."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np

from dendroseq.caching.files import ABSENT, Stored
from dendroseq.condensed import pair_count
from dendroseq.pairwise.pairs import Pairs, Sequences, cells_between
from dendroseq.settings.keys import MAX_CHUNKS

# Times are on one core.
BLOCK_SECONDS = 15  # an interruption loses half a minute at most, though estimates are off by two
BLOCKS_PER_CHUNK = 8  # so that errors in the estimates even out
CHUNK_SECONDS = 3600  # short enough for the quick queues of a cluster
JOB_SECONDS = 60  # n chunks are worth starting once each has n times this much work
MOST_GROUPS = 200  # each gives up to two blocks: beyond that, computing again is quicker
GRAINS = 32, 16  # sequences along a tile with AVX-512 and AVX2: fewer would leave lanes empty
RUN = min(GRAINS)
SETUP_LETTERS = 50  # opening and reading a lane costs as if its sequences were this much longer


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

    def pairs(self, sequences: Sequences) -> Pairs:
        if self.columns is None:
            return Pairs([sequences[i] for i in self.rows.tolist()])
        both = np.concatenate([self.rows, self.columns]).tolist()
        return Pairs([sequences[i] for i in both], len(self.rows))

    def sample(self, count: int) -> Block:
        """At most `count` rows and columns from all over, in runs: neighbours share tiles."""

        def some(side: np.ndarray) -> np.ndarray:
            starts = np.linspace(0, len(side) - RUN, count // RUN).astype(np.int64)
            return side if len(side) <= count else side[(starts[:, None] + np.arange(RUN)).ravel()]

        return Block(some(self.rows), None if self.columns is None else some(self.columns))

    def cells(self, lengths: np.ndarray) -> float:
        columns = None if self.columns is None else lengths[self.columns]
        return cells_between(lengths[self.rows], columns)


def missing(count: int, stored: list[Stored]) -> list[Block]:
    """Few large blocks that hold, once each, the pairs of `count` rows that no stored one has."""
    lists = {id(side): side[side != ABSENT] for b in stored for side in (b.rows, b.columns)}
    # Rows that are in the same lists lack the same pairs: call them a group.
    groups = np.zeros(count, np.int64)
    for number, members in enumerate(lists.values(), 1):
        groups[members] = number * count + np.unique(groups[members], return_inverse=True)[1]
    _, groups = np.unique(groups, return_inverse=True)
    groups_in = {name: np.unique(groups[members]) for name, members in lists.items()}
    known = np.zeros((groups.max() + 1,) * 2, bool)
    for block in stored:
        rows, columns = groups_in[id(block.rows)], groups_in[id(block.columns)]
        known[np.ix_(rows, columns)] = known[np.ix_(columns, rows)] = True

    _, firsts, merged = np.unique(
        np.packbits(known, axis=1), axis=0, return_index=True, return_inverse=True
    )
    known, groups = known[np.ix_(firsts, firsts)], merged.ravel()[groups]
    # Groups that lack the most pairs go first, so that the many small ones have few partners left.
    sizes = np.bincount(groups)
    order = (-sizes * np.array([sizes[~line].sum() for line in known])).argsort(kind="stable")
    waiting, blocks = np.ones(len(known), bool), []
    for group in order[:MOST_GROUPS]:
        waiting[group] = False
        rows = np.flatnonzero(groups == group)
        if not known[group, group]:
            blocks.append(Block(rows))
        blocks.append(Block(rows, np.flatnonzero((waiting & ~known[group])[groups])))
    unknown = ~known[np.ix_(waiting, waiting)]
    np.fill_diagonal(unknown, unknown.diagonal() & (sizes[waiting] > 1))
    waiting[waiting] = unknown.any(axis=1)
    blocks.append(Block(np.flatnonzero(waiting[groups])))
    return [block for block in blocks if len(block)]


def deal(
    blocks: list[Block],
    weights: np.ndarray,
    seconds: float,
    chunks: int | str,
    side: int,
    grain: int,
) -> list[list[Block]]:
    """Cuts blocks, which take `seconds` in all, to at most `side` squared pairs and deals them.

    There are fewer chunks than asked for only where there are fewer blocks.
    """
    if not blocks:
        return []
    if not isinstance(chunks, int):
        worth = max((seconds / JOB_SECONDS) ** 0.5, seconds / CHUNK_SECONDS)
        chunks = min(MAX_CHUNKS, 1 + int(worth))
    pieces = max(seconds / BLOCK_SECONDS, BLOCKS_PER_CHUNK * chunks if chunks > 1 else 0.25)
    most = sum(block.cells(weights) for block in blocks) / pieces
    cut = partial(_runs, weights, grain)
    small = [
        piece for block in blocks for piece in _cut(block, weights, most, side, cut) if len(piece)
    ]

    dealt: list[list[Block]] = [[] for _ in range(min(chunks, len(small)))]
    loads = [(0.0, chunk) for chunk in range(len(dealt))]
    for block in sorted(small, key=lambda block: -block.cells(weights)):
        load, chunk = loads[0]
        dealt[chunk].append(block)
        heapq.heapreplace(loads, (load + block.cells(weights), chunk))
    return dealt


def _cut(
    block: Block,
    weights: np.ndarray,
    cells: float,
    side: int,
    runs: Callable[..., list[np.ndarray]],
) -> Iterator[Block]:
    rows = runs(block.rows, cells**0.5, side)
    if block.columns is None:
        for first, second in combinations_with_replacement(rows, 2):
            yield Block(first) if first is second else Block(first, second)
        return
    # Where the rows are few, a block takes more columns instead.
    heaviest, longest = max(weights[r].sum() for r in rows), max(map(len, rows))
    columns = runs(block.columns, cells / heaviest, side * side // longest)
    yield from (Block(*sides) for sides in product(rows, columns))


def _runs(
    weights: np.ndarray, grain: int, members: np.ndarray, weight: float, size: int
) -> list[np.ndarray]:
    """Runs of about equal weight, of whole grains, and of at most `size` members."""
    total = np.cumsum(weights[members])
    count = int(min(np.ceil(total[-1] / weight), 4 * len(members)))
    cuts = total.searchsorted(np.arange(1, count) * total[-1] / count)
    runs = np.split(members, np.unique((cuts + grain // 2) // grain * grain))
    return [part for run in runs if len(run) for part in np.array_split(run, -(-len(run) // size))]
