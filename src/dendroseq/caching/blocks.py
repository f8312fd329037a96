"""The cache as one list of sequences sees it: what is there, and how to add what is not."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from dendroseq.caching import files
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import Block, deal, missing
from dendroseq.errors import DendroseqError
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring


@dataclass(frozen=True, eq=False)
class BlockCache(ABC):
    """`sequences` are distinct, and in the dataset's order."""

    side: ClassVar[int]  # the most sequences along a square block

    root: Path
    sequences: Sequence[bytes]
    scoring: Scoring
    engine: str

    @property
    @abstractmethod
    def folder(self) -> Path: ...

    @abstractmethod
    def seconds(self, block: Block) -> float:
        """A rough time to compute a block on one core."""

    @abstractmethod
    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        """What is kept of a block, as a flat array of whole numbers."""

    @cached_property
    def lengths(self) -> np.ndarray:
        return Pairs(self.sequences).lengths

    @cached_property
    def keys(self) -> np.ndarray:
        return files.keys_of(self.sequences)

    def stored(self) -> list[Stored]:
        return files.find_blocks(self.folder, self.keys)

    def deal(self, blocks: list[Block], chunks: int | str) -> list[list[Block]]:
        return deal(blocks, self.lengths, sum(map(self.seconds, blocks)), chunks, self.side)

    def has(self, block: Block) -> bool:
        return files.has_block(self.folder, [self.keys[side] for side in block.sides])

    def add(self, block: Block, threads: int) -> Stored:
        """Computes a block and keeps it."""
        values = self.compute(block.pairs(self.sequences), threads)
        path = files.save_block(self.folder, [self.keys[side] for side in block.sides], values)
        return Stored(path, *block.sides)

    def gather(
        self,
        members: np.ndarray,
        stored: list[Stored],
        take: Callable[[list[Stored]], list[Stored]],
        threads: int,
    ) -> int:
        """Hands `take` blocks that hold every pair of `members`. It returns those that were sound.

        Returns how many pairs had to be computed now: none, unless files were damaged or pruned
        since the chunks ran.
        """
        lacking = missing_among(members, take(stored))
        for chunk in self.deal(lacking, 1):
            for block in chunk:
                if not take([self.add(block, threads)]):
                    raise DendroseqError(
                        f"{self.folder}: a file was damaged or gone right after it was written; "
                        "check this disk, or set another cache"
                    )
        return sum(map(len, lacking))


def among(members: np.ndarray, stored: list[Stored]) -> list[Stored]:
    """The blocks with their rows numbered by place in `members`, which rise."""
    places: dict[int, np.ndarray] = {}
    for side in (side for block in stored for side in (block.rows, block.columns)):
        if id(side) not in places:
            at = np.minimum(members.searchsorted(side), len(members) - 1)
            places[id(side)] = np.where(members[at] == side, at, ABSENT)
    return [Stored(b.path, places[id(b.rows)], places[id(b.columns)]) for b in stored]


def missing_among(members: np.ndarray, stored: list[Stored]) -> list[Block]:
    return [
        Block(members[block.rows], None if block.columns is None else members[block.columns])
        for block in missing(len(members), among(members, stored))
    ]
