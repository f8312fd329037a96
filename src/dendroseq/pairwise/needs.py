"""The memory that clustering takes, and the refusal of what can't fit."""

import numpy as np

from dendroseq.condensed import pair_count
from dendroseq.machine import require_memory
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings

ROWS_PER_SLOT = 32
AMPLE_ROWS_PER_SLOT = 8  # spares most reading again, even where the data has no structure
AMPLE_BYTES = 2**30
MIN_SLOTS = 256


def slot_count(rows: int) -> int:
    """How many float64 rows max and mean linkage may hold in their pool."""
    ample = min(rows // AMPLE_ROWS_PER_SLOT, AMPLE_BYTES // (8 * rows))
    return min(rows, max(MIN_SLOTS, ample, rows // ROWS_PER_SLOT))


def matrix_bytes(dataset: Dataset, settings: Settings, members: np.ndarray) -> int:
    """Of the matrix over these rows."""
    if dataset.kind != "sequences":
        return pair_count(len(dataset)) * (
            8 if dataset.kind == "points" else dataset.numbers.itemsize
        )
    lengths = Pairs(dataset.sequences).lengths[members]
    return pair_count(len(lengths)) * Scoring.of(settings).dtype(lengths).itemsize


def tree_bytes(dataset: Dataset, settings: Settings, members: np.ndarray) -> int:
    rows = len(members)
    return matrix_bytes(dataset, settings, members) + 8 * rows * slot_count(rows)


def require_room(dataset: Dataset, settings: Settings, members: np.ndarray) -> None:
    """Refuses a tree that won't fit this machine: the whole one, or that of one component."""
    if not settings.tree:
        subject = f"max or mean linkage on {len(members):,} sequences that the cut connects"
        remedy = "use linkages: min, a stricter cut, or min_size to drop rare sequences"
    elif dataset.kind == "sequences":
        subject = f"the tree of {len(dataset):,} distinct sequences"
        remedy = "set tree: false with a cut such as 97%, or min_size to drop rare sequences"
    else:
        subject, remedy = f"the tree of {len(dataset):,} rows", "use fewer, or a larger machine"
    require_memory(tree_bytes(dataset, settings, members), subject, remedy)
