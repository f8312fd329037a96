"""For `tree: false`: what the pairs within the cuts connect, kept block by block."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_hexdigest

from dendroseq.caching import files
from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.plan import Block
from dendroseq.nearby.reach import Reach
from dendroseq.pairwise import costs
from dendroseq.pairwise.pairs import Pairs


@dataclass(frozen=True, eq=False)
class ForestCache(BlockCache):
    """A block holds a spanning forest for each cut: all i, all j, then all raw distances."""

    side = 65_536

    reach: Reach

    @property
    def folder(self) -> Path:
        cuts = xxh3_64_hexdigest(repr((self.reach.heights, self.reach.normalized)).encode())
        return files.folder_for(self.root, self.scoring, f"forests={cuts}")

    def seconds(self, block: Block) -> float:
        cells = block.cells(self.lengths)
        if self.engine == "rapidfuzz":
            return costs.rapidfuzz_seconds(cells, len(block), self.scoring)
        limit = float(self.reach.limits(self.scoring, self.lengths[block.rows]).mean())
        return costs.search_seconds(cells, len(block), limit, self.scoring)

    def compute(self, pairs: Pairs, threads: int) -> np.ndarray:
        from dendroseq.nearby.forests import forest_of  # planning need not load Numba

        return forest_of(pairs, self.scoring, self.reach, self.engine, threads).ravel()

    def stored(self) -> list[Stored]:
        """A forest is no use without one of its sequences: others may be joined through it."""
        found = super().stored()
        return [
            block for block in found if ABSENT not in block.rows and ABSENT not in block.columns
        ]

    def components(self, threads: int) -> tuple[np.ndarray, int]:
        """See `nearby.forests.components`; and how many pairs were searched just now."""
        from dendroseq.nearby.forests import components

        forests = []

        def take(blocks: list[Stored]) -> list[Stored]:
            sound = []
            for block in blocks:
                if (values := files.load(block.path)) is not None:
                    edges = values.reshape(3, -1).astype(np.int32)
                    edges[:2] = np.concatenate([block.rows, block.columns])[edges[:2]]
                    forests.append(edges)
                    sound.append(block)
            return sound

        searched = self.gather(np.arange(len(self.sequences)), self.stored(), take, threads)
        return components(
            forests, self.reach.scale(self.scoring, self.lengths), self.reach
        ), searched
