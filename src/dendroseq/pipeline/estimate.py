"""What a run will take: for the user, for Snakemake's resources, and to refuse what can't fit."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dendroseq.condensed import pair_count
from dendroseq.exports.square import MAX_RECORDS
from dendroseq.machine import require_disk
from dendroseq.pairwise.pairs import SIDE
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings
from dendroseq.stages import matrix_bytes, tree_bytes
from dendroseq.words import counted, size_in_words, time_in_words

BASE_BYTES = 600e6  # Python with its libraries, and blocks or a figure
DATASET_GROWTH = 8  # from its file to Python objects, and tables made of them
KERNEL_BYTES = 4000  # per letter of the longest sequence, for all threads
SITE_BYTES = 4  # per letter of a block's alignment: itself, and its bit planes
FOREST_BYTES = 200  # per sequence on disk: its key and its edges, in several blocks
TREE_SECONDS = 2e-8  # per pair, for a tree and its cuts
ROW_SECONDS = 5e-5  # without a tree, for the small components
EXPORT_SECONDS = 1e-7  # per pair of records


@dataclass(frozen=True)
class Estimate:
    settings: Settings
    dataset: Dataset
    rows: np.ndarray  # of the largest tree to be built; none while only searching
    pairs: int  # that the cache lacks
    dataset_bytes: int  # on disk

    def require_disk(self) -> None:
        outdir = Path(self.settings.outdir)
        replaced = sum(old.stat().st_size for old in outdir.glob("distances.npy"))
        require_disk(
            {Path(self.settings.cache): self._cache_bytes, outdir: self._result_bytes - replaced},
            f"the distances of {len(self.dataset):,} rows",
            "free some (see: dendroseq cache), or choose another outdir or cache",
        )

    def resources(self, slowest_chunk: float) -> dict[str, dict[str, int]]:
        """For each kind of job."""
        kernel = KERNEL_BYTES * int(self.dataset.lengths.max(initial=0))
        if self.settings.by_site:
            kernel = SITE_BYTES * self.dataset.alignment[: 2 * SIDE].size
        records = min(len(self.dataset.records.ids), MAX_RECORDS)
        seconds = self._tree_seconds + ROW_SECONDS * len(self.dataset) * (not self.settings.tree)
        threads = {"threads": min(8, 1 + int(seconds))}
        return {
            "light": _resources(self._light_bytes, 0),
            "chunk": _resources(self._light_bytes + kernel, slowest_chunk),
            "matrix": _resources(self._memory, 3 * seconds) | threads,
            "export": _resources(self._memory, EXPORT_SECONDS * records**2)
            | (threads if self.settings.by_site else {}),  # their forests lack each row's nearest
        }

    def in_words(self, chunks: int, seconds: float) -> str:
        trees = self._tree_seconds * len(self.settings.linkages)
        return (
            f"Plan: {counted(self.pairs, 'pair')} to {'compute' if len(self.rows) else 'search'} "
            f"in {counted(chunks, 'chunk')}. About {time_in_words(seconds + trees)} of CPU time, "
            f"{size_in_words(self._memory)} of memory a job, and "
            f"{size_in_words(self._cache_bytes + self._result_bytes)} of disk."
        )

    @property
    def _light_bytes(self) -> float:
        return BASE_BYTES + DATASET_GROWTH * self.dataset_bytes

    @property
    def _memory(self) -> float:
        return self._light_bytes + tree_bytes(self.settings, self.dataset, self.rows)

    @property
    def _tree_seconds(self) -> float:
        return TREE_SECONDS * pair_count(len(self.rows))

    @property
    def _result_bytes(self) -> int:
        return matrix_bytes(self.settings, self.dataset, self.rows) * self.settings.tree

    @property
    def _cache_bytes(self) -> int:
        if not len(self.rows):
            return FOREST_BYTES * len(self.dataset) * bool(self.pairs)
        return self.pairs * Scoring.of(self.settings).dtype(self.dataset.lengths).itemsize


def _resources(memory: float, seconds: float) -> dict[str, int]:
    """With room for a CPU that is several times slower, in minutes as Snakemake wants it."""
    return {"mem_mb": math.ceil(memory / 1e6), "runtime": 10 + math.ceil(4 * seconds / 60)}
