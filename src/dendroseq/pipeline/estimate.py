"""What a run will take: for the user, for Snakemake's resources, and to refuse what can't fit."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.plan import Block
from dendroseq.condensed import pair_count
from dendroseq.exports.api import MAX_SQUARE_RECORDS
from dendroseq.machine import require_disk
from dendroseq.pairwise import needs
from dendroseq.pipeline import layout
from dendroseq.pipeline.job import Job
from dendroseq.words import counted, size_in_words, time_in_words

BASE_BYTES = 600e6  # Python with its libraries, and blocks or a figure
DATASET_GROWTH = 8  # from its file to Python objects, and tables made of them
KERNEL_BYTES = 4000  # per letter of the longest sequence, for all threads
FOREST_BYTES = 200  # per sequence on disk: its key and its edges, in several blocks
TREE_SECONDS = 2e-8  # per pair, for a tree and its cuts
EXPORT_SECONDS = 1e-7  # per pair of records


@dataclass(frozen=True)
class Estimate:
    """`members` are the rows of the largest tree to be built; None while only searching."""

    job: Job
    cache: BlockCache
    members: np.ndarray | None

    def require_memory(self) -> None:
        """What a cluster's nodes hold is not known here; its scheduler will say."""
        if self.members is not None and self.job.local:
            needs.require_room(self.job.dataset, self.job.settings, self.members)

    def require_disk(self, blocks: list[Block]) -> None:
        settings, old = self.job.settings, self.job.path(layout.MATRIX)
        result = self._result_bytes - (old.stat().st_size if old.exists() else 0)
        require_disk(
            {Path(settings.cache): self._cache_bytes(blocks), Path(settings.outdir): result},
            f"the distances of {len(self.job.dataset):,} rows",
            "free some (see: dendroseq cache), choose another outdir or cache, or set tree: false",
        )

    def resources(self, chunks: list[list[Block]]) -> dict[str, dict[str, int]]:
        """For each kind of job."""
        slowest = max((sum(map(self.cache.seconds, chunk)) for chunk in chunks), default=0)
        kernel = KERNEL_BYTES * int(self.cache.lengths.max(initial=0))
        records = min(len(self.job.dataset.records.ids), MAX_SQUARE_RECORDS)
        threads = {"threads": min(8, 1 + int(self._tree_seconds))}
        return {
            "light": _resources(self._light_bytes, 0),
            "chunk": _resources(self._light_bytes + kernel, slowest),
            "matrix": _resources(self._memory, 3 * self._tree_seconds) | threads,
            "export": _resources(self._memory, EXPORT_SECONDS * records**2),
        }

    def in_words(self, chunks: list[list[Block]]) -> str:
        blocks = [block for chunk in chunks for block in chunk]
        verb = "search" if self.members is None else "compute"
        trees = self._tree_seconds * len(self.job.settings.linkages)
        return (
            f"Plan: {counted(sum(map(len, blocks)), 'pair')} to "
            f"{verb} in {counted(len(chunks), 'chunk')}. "
            f"About {time_in_words(sum(map(self.cache.seconds, blocks)) + trees)} of CPU time, "
            f"{size_in_words(self._memory)} of memory a job, and "
            f"{size_in_words(self._cache_bytes(blocks) + self._result_bytes)} of disk."
        )

    @property
    def _light_bytes(self) -> float:
        return BASE_BYTES + DATASET_GROWTH * self.job.path(layout.DATASET).stat().st_size

    @property
    def _memory(self) -> float:
        if self.members is None:
            return self._light_bytes
        return self._light_bytes + needs.tree_bytes(
            self.job.dataset, self.job.settings, self.members
        )

    @property
    def _tree_seconds(self) -> float:
        return 0 if self.members is None else TREE_SECONDS * pair_count(len(self.members))

    @property
    def _result_bytes(self) -> int:
        if self.members is None or not self.job.settings.tree:
            return 0
        return needs.matrix_bytes(self.job.dataset, self.job.settings, self.members)

    def _cache_bytes(self, blocks: list[Block]) -> int:
        if self.members is None:
            return FOREST_BYTES * len(self.job.dataset) * bool(blocks)
        return sum(map(len, blocks)) * self.cache.scoring.dtype(self.cache.lengths).itemsize


def _resources(memory: float, seconds: float) -> dict[str, int]:
    """With room for a CPU that is several times slower, in minutes as Snakemake wants it."""
    return {"mem_mb": math.ceil(memory / 1e6), "runtime": 10 + math.ceil(4 * seconds / 60)}
