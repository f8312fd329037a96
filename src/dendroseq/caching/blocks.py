"""The cache as one list of sequences sees it: what is there, and how to add what is not."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np

from dendroseq.caching import files
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import BLOCK_SECONDS, GRAINS, RUN, SETUP_LETTERS, Block, deal, missing
from dendroseq.errors import DendroseqError
from dendroseq.pairwise import sites
from dendroseq.pairwise.engines import scalar_seconds
from dendroseq.pairwise.pairs import Pairs, Sequences, cells_between
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.columns import no_alignment

WORTH_TIMING = 2.0  # seconds: below that, no estimate matters
SAMPLE_SECONDS = 0.004, 0.03  # the least and the most that a sample has to take
SAMPLE_SHARE = 2e-15  # seconds of it for each cell of the work
SITE_WEIGHT = 100  # counting a pair takes about as long as aligning two sequences of this length


@dataclass(frozen=True, eq=False)
class BlockCache(ABC):
    """`sequences` are distinct, and in the dataset's order. Without a `root`, nothing is kept."""

    side: ClassVar[int]  # the most sequences along a square block

    root: Path | None
    sequences: Sequence[bytes]
    scoring: Scoring
    engine: str
    alignment: np.ndarray = field(default_factory=no_alignment, kw_only=True)  # for site distances

    @property
    @abstractmethod
    def content(self) -> str:
        """Names the kind of entry."""

    @property
    def folder(self) -> Path:
        assert self.root
        return files.folder_for(self.root, self.scoring, self.content)

    @abstractmethod
    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        """What is kept of a block, as a flat array."""

    @property
    def compared(self) -> Sequences:
        return self.alignment if self.scoring.by_site else self.sequences

    @cached_property
    def lengths(self) -> np.ndarray:
        return Pairs(self.sequences).lengths

    @cached_property
    def ambiguous(self) -> np.ndarray:
        return Pairs(self.sequences).ambiguous

    @property
    def plainest(self) -> Scoring:
        """The scoring that says how long these sequences take."""
        return self.scoring if len(self.ambiguous) else self.scoring.literal

    @cached_property
    def weights(self) -> np.ndarray:
        if self.scoring.by_site:
            return np.full(len(self.lengths), SITE_WEIGHT)
        return self.lengths + SETUP_LETTERS

    @cached_property
    def keys(self) -> np.ndarray:
        """The order of rows follows from what a key is made of, and no two rows share a key."""
        if not self.scoring.by_site:
            return files.keys_of(self.sequences)
        both = zip(self.sequences, self.alignment, strict=True)
        return files.keys_of(b"%b %b" % (sequence, line.data) for sequence, line in both)

    def stored(self) -> list[Stored]:
        return files.find_blocks(self.folder, self.keys) if self.root else []

    def work(self, blocks: Iterable[Block]) -> float:
        """In cells; among the blocks of one run, time is about proportional to it."""
        return sum(block.cells(self.weights) for block in blocks)

    def plan(self, blocks: list[Block], chunks: int | str) -> tuple[list[list[Block]], float]:
        """The blocks cut up and dealt out in chunks, and the seconds that they take on one core."""
        if not blocks:
            return [], 0.0
        pairs = sum(map(len, blocks))
        if self.scoring.by_site:
            seconds = sites.seconds(pairs, self.alignment.shape[1])
            return deal(blocks, self.weights, seconds, chunks, self.side, 1), seconds
        seconds = self._seconds(blocks)
        # Tiles of very long sequences take too long to go unsaved. Where rapidfuzz is at all
        # quick, it takes those pairs a few at a time.
        grain = next((g for g in GRAINS if g * g * seconds / pairs < 2 * BLOCK_SECONDS), RUN)
        if self.engine == "rapidfuzz" or (
            self.engine == "auto"
            and self.plainest.is_bit_parallel
            and min(pairs, RUN * RUN) * seconds / pairs > 2 * BLOCK_SECONDS
        ):
            grain, seconds = 1, replace(self, engine="rapidfuzz")._seconds(blocks)
        return deal(blocks, self.weights, seconds, chunks, self.side, grain), seconds

    def _seconds(self, blocks: list[Block]) -> float:
        """Bands, filters and CPUs each change the pace many times over, so it is measured.

        A sample grows, in length and then in number, until it takes long enough to time.
        """
        work, pairs = self.work(blocks), sum(map(len, blocks))
        if (at_most := scalar_seconds(work, pairs, self.plainest)) < WORTH_TIMING:
            return at_most
        block, count, length = max(blocks, key=lambda b: self.work([b])), 4 * RUN, 500
        enough = np.clip(SAMPLE_SHARE * work, *SAMPLE_SECONDS)
        while True:
            whole = block.sample(count).pairs(self.sequences)
            sample = Pairs([sequence[:length] for sequence in whole.sequences], whole.split)
            last = len(sample) == len(block) and length >= whole.lengths.max()
            seconds = self._timed(sample)
            if last or seconds > enough:
                seconds = min(seconds, self._timed(sample))  # the first time may include compiling
            if last or seconds > enough:
                weights = sample.lengths + SETUP_LETTERS
                columns = None if sample.split is None else weights[sample.split :]
                return seconds * work / cells_between(weights[: sample.split], columns)
            if length < whole.lengths.max():
                length *= 2
            else:
                count *= 2

    def _timed(self, pairs: Pairs) -> float:
        start = time.thread_time()
        self.compute(pairs, 1)
        return time.thread_time() - start

    def has(self, block: Block) -> bool:
        return files.has_block(self.folder, [self.keys[side] for side in block.sides])

    def add(self, block: Block, threads: int) -> Stored:
        """Computes a block and keeps it."""
        values = self.compute(block.pairs(self.compared), threads)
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
        for chunk in self.plan(lacking, 1)[0]:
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
