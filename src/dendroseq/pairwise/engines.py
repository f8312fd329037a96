"""Choose the engine for a piece of work, and run it."""

import sys
from itertools import combinations, product

import numpy as np

from dendroseq.bundle import code_folder
from dendroseq.pairwise import costs, scalar
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring

KERNEL_CALL = 5e-4  # seconds to set the kernel to work
THREADED = 1e-3  # seconds of work from which threads repay starting them
PAIRS_PER_TILE = 36  # that rapidfuzz does on one thread while the kernel sweeps a tile

_forgone = 0.0  # seconds that this process would have saved so far with the kernel loaded


def compute(pairs: Pairs, scoring: Scoring, engine: str, threads: int) -> np.ndarray:
    """The distance of each pair, in the narrowest type that is safe for these lengths."""
    out = np.empty(len(pairs), scoring.dtype(pairs.lengths))
    if not len(out):
        return out
    unfit = engine == "rapidfuzz" or (scoring.is_bit_parallel and _is_few(pairs, threads))
    hint, seconds = None, costs.plain_seconds(pairs.cells, len(pairs), scoring)
    if scoring.is_levenshtein:
        cells = pairs.cells
        if unfit or not _kernel_is_loaded():  # else asking would only delay the kernel
            hint = scalar.likely_distance(pairs, scoring)
            cells = min(cells, 2 * hint * (cells * len(pairs)) ** 0.5) if hint else cells
        seconds = costs.rapidfuzz_seconds(cells, len(pairs), scoring)
    threads = threads if seconds > THREADED else 1

    if engine == "simd" or (not unfit and _kernel_repays(seconds / threads)):
        from dendroseq.pairwise import checking, dense

        dense.fill(out, pairs, scoring, engine == "auto", threads)
        first, second, numbers = pairs.sample(12)
        checking.check(first, second, out[numbers], scoring)
    elif scoring.is_levenshtein:
        scalar.fill(out, pairs, scoring, hint, threads)
    else:
        from dendroseq.pairwise.plain import plain_distance

        sequences, split = pairs.sequences, pairs.split
        every = (
            product(sequences[:split], sequences[split:]) if split else combinations(sequences, 2)
        )
        out[:] = [plain_distance(a, b, scoring, np.iinfo(out.dtype).max) for a, b in every]
    return out


def _is_few(pairs: Pairs, threads: int) -> bool:
    """Whether rapidfuzz would be done before the kernel had swept the tile of the longest pair."""
    return pairs.cells < np.sort(pairs.lengths)[-2:].prod(dtype=float) * PAIRS_PER_TILE * threads


def _kernel_is_loaded() -> bool:
    return "dendroseq.pairwise.simd" in sys.modules


def _kernel_repays(seconds_without: float) -> bool:
    """Small jobs go without the kernel until, together, they would have paid for starting it."""
    global _forgone
    if seconds_without < KERNEL_CALL:
        return False
    if _kernel_is_loaded():
        return True
    _forgone += seconds_without
    if _forgone < costs.LOADING:
        return False
    return _forgone > costs.COMPILING or any(code_folder().glob("*/*/panel.align_panels*.nbi"))
