"""For `tree: false`: what the pairs within the cuts connect, kept block by block."""

from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_hexdigest

from dendroseq.caching import files
from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import Block
from dendroseq.pairwise.pairs import Pairs
from dendroseq.reading.dataset import LEFT_OUT
from dendroseq.search.components import as_stored, connect, forest_of
from dendroseq.search.joins import segment_length
from dendroseq.search.thresholds import Thresholds

JOIN_SECONDS = 5e-6  # per sequence


@dataclass(frozen=True, eq=False)
class ForestCache(BlockCache):
    """A block holds a spanning forest for each cut: all i, all j, then all raw distances.

    If it has each sequence's nearest too, its first pair is that of a sequence with itself.
    """

    side = 65_536

    thresholds: Thresholds

    @property
    def content(self) -> str:
        cuts = repr((self.thresholds.heights, self.thresholds.normalized))
        return f"forests={xxh3_64_hexdigest(cuts.encode())}"

    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        edges = forest_of(pairs, self.scoring, self.thresholds, self.engine, threads)
        return np.hstack([np.zeros((3, int(not self.scoring.per_site)), np.int32), edges]).ravel()

    def plan(self, blocks: list[Block], chunks: int | str) -> tuple[list[list[Block]], float]:
        """A join takes linear time, so cutting its blocks up would only multiply that."""
        limits = self.thresholds.limits(self.scoring, self.lengths)
        if blocks and chunks in ("auto", 1) and segment_length(self.lengths, self.scoring, limits):
            return [blocks], JOIN_SECONDS * len(self.lengths) * len(blocks)
        return super().plan(blocks, chunks)

    def stored(self) -> list[Stored]:
        """A forest is no use without one of its sequences: others may be joined through it."""
        found = super().stored()
        return [
            block for block in found if ABSENT not in block.rows and ABSENT not in block.columns
        ]

    def components(self, threads: int) -> tuple[np.ndarray, int]:
        """See `search.components.connect`; and how many pairs were searched just now.

        If a block lacks the nearest sequences, each is given as the sequence itself.
        """
        forests, everyone = [], np.arange(len(self.sequences))

        def take(blocks: list[Stored]) -> list[Stored]:
            sound = []
            for block in blocks:
                if (values := files.load(block.path)) is not None:
                    edges = values.reshape(3, -1).astype(np.int32)
                    edges[:2] = np.concatenate([block.rows, block.columns])[edges[:2]]
                    forests.append(edges)
                    sound.append(block)
            return sound

        if self.root:
            searched = self.gather(everyone, self.stored(), take, threads)
        else:
            forests.append(self.compute(Pairs(self.compared), threads).reshape(3, -1))
            searched = len(Block(everyone))
        stored = as_stored(self.thresholds, self.scoring)
        marked = [edges.size and edges[0, 0] == edges[1, 0] for edges in forests]
        pairs = (edges[:, int(mark) :] for edges, mark in zip(forests, marked, strict=True))
        found = connect(pairs, stored.scale(self.scoring, self.lengths), stored)
        if not all(marked):
            found[0] = np.where(found[0] == LEFT_OUT, LEFT_OUT, everyone)
        return found, searched
