"""Pass over the whole matrix a few rows at a time, on several threads."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import Matrix
from dendroseq.trees.rows import LANES, read_block, rows_of

ROWS_PER_THREAD = 500  # fewer don't repay starting a thread

T = TypeVar("T")
Blocks = Iterator[tuple[int, np.ndarray]]
"""`(start, block)`: `block[j, lane]` is the distance between rows j and start + lane."""


def share_blocks(matrix: Matrix, threads: int, work: Callable[[Blocks], T]) -> list[T]:
    """Call `work` once per thread, on its share. It may overwrite each block that it is given."""
    rows, n = rows_of(matrix), len(matrix)
    threads = max(1, min(threads, n // ROWS_PER_THREAD))

    def share(thread: int) -> Blocks:
        room = np.empty(n * LANES)
        for start in range(thread * LANES, n, threads * LANES):
            lanes = min(LANES, n - start)
            block = room[: n * lanes].reshape(n, lanes)
            read_block(rows, start, block)
            yield start, block

    return list(in_threads(work, map(share, range(threads)), threads))
