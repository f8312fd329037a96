"""Choose the engine for a piece of work, run it, and check the kernel against a second method."""

from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from dendroseq.errors import DendroseqError, InputError
from dendroseq.machine import require_memory, thread_count
from dendroseq.pairwise import scalar
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.plain import plain_distance
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import cleaned
from dendroseq.settings import resolve

KERNEL_CALL = 5e-4  # seconds to set the kernel to work
THREADED = 1e-3  # seconds of work from which threads repay starting them
PAIRS_PER_TILE = 36  # that rapidfuzz does on one thread while the kernel sweeps a tile
CHECKED_PAIRS = 4
MOST_CELLS = 10**7  # that rapidfuzz is asked to visit one by one, as a check


def distances(
    seqs: Iterable[Any],
    mismatch: int = Scoring.mismatch,
    gap: int = Scoring.gap,
    strand: str = Scoring.strand,
    ambiguous: str = Scoring.ambiguous,
    end_gaps: str | int = Scoring.end_gaps,
    engine: str = "auto",
    threads: int | None = None,
    normalize: bool = False,
) -> np.ndarray:
    """The exact edit distance of every pair of `seqs` (str, bytes, Seq or SeqRecord).

    The result has SciPy's condensed layout, in the order given: nothing is merged or left out.
    Its type is the narrowest unsigned one that is safe, or float64 with `normalize`. The options
    are the config keys of the same names. `threads` defaults to all available cores.
    """
    settings = resolve(
        {"mismatch": mismatch, "gap": gap, "strand": strand, "ambiguous": ambiguous}
        | {"end_gaps": end_gaps, "engine": engine, "normalize": normalize}
    )
    sequences, nucleotide = cleaned(seqs)
    scoring = Scoring.of(settings)
    if not nucleotide and (scoring.strand == "both" or scoring.ambiguous == "iupac"):
        raise InputError("strand: both and ambiguous: iupac need DNA or RNA, but this is protein")

    pairs = Pairs(sequences)
    width = scoring.dtype(pairs.lengths).itemsize + 8 * settings.normalize
    require_memory(
        len(pairs) * width,
        f"the distances of {len(sequences):,} sequences",
        "dendroseq.cluster with tree=False needs no matrix",
    )
    raw = compute(pairs, scoring, settings.engine, thread_count(threads))
    if not settings.normalize:
        return raw
    normalized, start = np.empty(len(raw)), 0
    for line in scoring.matrix(raw, pairs.lengths, normalize=True).lines():
        normalized[start : start + len(line)] = line
        start += len(line)
    return normalized


def compute(pairs: Pairs, scoring: Scoring, engine: str, threads: int) -> np.ndarray:
    """The distance of each pair, in the narrowest type that is safe for these lengths."""
    out = np.empty(len(pairs), scoring.dtype(pairs.lengths))
    if not len(out):
        return out
    seconds = scalar_seconds(pairs.cells, len(pairs), scoring)
    threads = threads if seconds > THREADED else 1
    repays = seconds / threads > KERNEL_CALL and not _is_few(pairs, scoring, threads)
    if engine == "simd" or (engine == "auto" and repays):
        from dendroseq.pairwise import simd

        simd.fill(out, pairs, scoring, engine == "auto", threads)
        first, second, numbers = pairs.sample(12)
        check(first, second, out[numbers], scoring)
    elif scoring.is_levenshtein:
        scalar.fill(out, pairs, scoring, threads)
    else:
        sequences, split = pairs.sequences, pairs.split
        every = (
            product(sequences[:split], sequences[split:]) if split else combinations(sequences, 2)
        )
        out[:] = [plain_distance(a, b, scoring, np.iinfo(out.dtype).max) for a, b in every]
    return out


def scalar_seconds(cells: float, pairs: float, scoring: Scoring) -> float:
    """Roughly, on one core, without the kernel and without a band. No result depends on it."""
    if not scoring.is_levenshtein:
        return scoring.strands * (cells * 1.5e-9 + pairs * 1e-5)
    return scoring.strands * (cells / (70e9 if scoring.is_bit_parallel else 1.5e9) + pairs * 40e-9)


def _is_few(pairs: Pairs, scoring: Scoring, threads: int) -> bool:
    """Whether rapidfuzz would be done before the kernel had swept the tile of the longest pair."""
    longest = np.sort(pairs.lengths)[-2:].prod(dtype=float)
    return scoring.is_bit_parallel and pairs.cells < longest * PAIRS_PER_TILE * threads


def check(
    first: Sequence[bytes], second: Sequence[bytes], found: np.ndarray, scoring: Scoring
) -> None:
    """Stops the run unless the kernel's distances are right for the shortest of these pairs.

    The kernel is compiled on the user's machine for the user's CPU, where no test has run.
    """
    claims = sorted(zip(first, second, found.tolist(), strict=True), key=lambda c: len(c[0] + c[1]))
    for a, b, claimed in claims[:CHECKED_PAIRS]:
        if scoring.is_bit_parallel or (scoring.is_levenshtein and len(a) * len(b) < MOST_CELLS):
            expected = int(scalar.each([a], [b], scoring, likely=claimed)[0])
        else:
            expected = plain_distance(a, b, scoring, claimed)
        if expected != claimed:
            raise DendroseqError(
                f"the simd engine gave {claimed} for sequences of {len(a)} and {len(b)} letters, "
                f"but a second method gave {expected}; no result was kept. "
                "Set NUMBA_CPU_NAME=generic in the environment, and please report this CPU"
            )
