"""Choose the engine for a piece of work, and run it."""

from itertools import combinations, product

import numpy as np

from dendroseq.pairwise import costs, scalar
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring

KERNEL_CALL = 5e-4  # seconds to set the kernel to work
THREADED = 1e-3  # seconds of work from which threads repay starting them
PAIRS_PER_TILE = 36  # that rapidfuzz does on one thread while the kernel sweeps a tile


def compute(pairs: Pairs, scoring: Scoring, engine: str, threads: int) -> np.ndarray:
    """The distance of each pair, in the narrowest type that is safe for these lengths."""
    out = np.empty(len(pairs), scoring.dtype(pairs.lengths))
    if not len(out):
        return out
    unfit = engine == "rapidfuzz" or (scoring.is_bit_parallel and _is_few(pairs, threads))
    alone = costs.rapidfuzz_seconds if scoring.is_levenshtein else costs.plain_seconds
    seconds = alone(pairs.cells, len(pairs), scoring)
    threads = threads if seconds > THREADED else 1

    if engine == "simd" or (not unfit and seconds / threads > KERNEL_CALL):
        from dendroseq.pairwise import checking, dense

        dense.fill(out, pairs, scoring, engine == "auto", threads)
        first, second, numbers = pairs.sample(12)
        checking.check(first, second, out[numbers], scoring)
    elif scoring.is_levenshtein:
        scalar.fill(out, pairs, scoring, threads)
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
