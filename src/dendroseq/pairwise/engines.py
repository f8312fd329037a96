"""Choose the engine for a piece of work, run it, and check the kernel against a second method."""

from collections.abc import Iterable, Sequence
from itertools import combinations, groupby, product
from numbers import Real
from typing import Any

import numpy as np

from dendroseq.errors import DendroseqError, InputError, SettingsError
from dendroseq.machine import require_memory, thread_count
from dendroseq.pairwise import scalar
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.plain import plain_distance
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import cleaned, several
from dendroseq.settings import resolve

KERNEL_CALL = 5e-4  # seconds to set the kernel to work
THREADED = 1e-3  # seconds of work from which threads repay starting them
PAIRS_PER_TILE = 36  # that rapidfuzz does on one thread while the kernel sweeps a tile
FEW_AMBIGUOUS = 0.02  # of the sequences: computing their pairs twice costs next to nothing
AMENDED_AT_ONCE = 256
NEAR = 31  # edits, whose band is one machine word: most pairs that are asked for singly are near
CHECKED_PAIRS = 4
MOST_CELLS = 10**7  # that rapidfuzz is asked to visit one by one, as a check


def distances(
    seqs: Iterable[Any],
    others: Any = None,
    *more: Any,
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
    With `others`, it has a line for each of `seqs` and a column for each of those. Its type is the
    narrowest unsigned one that is safe, or float64 with `normalize`. The options are the config
    keys of the same names, and may also be given in order after `seqs`. `threads` defaults to all
    available cores.
    """
    options: dict[str, Any] = {"mismatch": mismatch, "gap": gap, "strand": strand or "plus"}
    options |= {"ambiguous": ambiguous, "end_gaps": end_gaps, "engine": engine}
    options |= {"threads": threads, "normalize": normalize}
    if isinstance(others, Real):
        others, more = None, (others, *more)
    options |= dict(zip(options, more, strict=False))
    threads = options.pop("threads")
    settings = resolve(options)
    if settings.strand == "orient":
        raise SettingsError("strand: 'orient' is a step of dendroseq.read; here, use plus or both")
    first = list(several(seqs))
    sequences, nucleotide = cleaned(first if others is None else [*first, *several(others)])
    scoring = Scoring.of(settings)
    if not nucleotide and (scoring.strand == "both" or scoring.ambiguous == "iupac"):
        raise InputError("strand: both and ambiguous: iupac need DNA or RNA, but this is protein")

    pairs = Pairs(sequences, None if others is None else len(first))
    width = scoring.dtype(pairs.lengths).itemsize + 8 * settings.normalize
    require_memory(
        len(pairs) * width,
        f"the distances of {len(sequences):,} sequences",
        "dendroseq.cluster with tree=False needs no matrix",
    )
    raw = compute(pairs, scoring, settings.engine, thread_count(threads))
    if others is not None:
        rows, columns = np.split(np.arange(len(sequences)), [len(first)])
        raw = raw.reshape(len(rows), len(columns))
        return (
            raw / scoring.scale(pairs.lengths).of(rows[:, None], columns)
            if settings.normalize
            else raw
        )
    if not settings.normalize:
        return raw
    normalized, start = np.empty(len(raw)), 0
    for line in scoring.matrix(raw, pairs.lengths, normalize=True).lines():
        normalized[start : start + len(line)] = line
        start += len(line)
    return normalized


def compute(pairs: Pairs, scoring: Scoring, engine: str, threads: int) -> np.ndarray:
    """The distance of each pair, in the narrowest type that is safe for these lengths."""
    if scoring.ambiguous == "iupac" and len(pairs):
        if not len(pairs.ambiguous):
            return compute(pairs, scoring.literal, engine, threads)
        few = len(pairs.ambiguous) <= max(1, FEW_AMBIGUOUS * len(pairs.sequences))
        if engine == "rapidfuzz" or (engine == "auto" and few and scoring.literal.is_bit_parallel):
            out = compute(pairs, scoring.literal, engine, threads)
            _amend_ambiguous(out, pairs, scoring, threads)
            return out
    return _with_one_engine(pairs, scoring, engine, threads)


def each(first: Sequences, second: Sequences, scoring: Scoring, threads: int) -> np.ndarray:
    """Each of `first` against its counterpart. Quickest where equal counterparts are adjacent."""
    found, waiting = np.empty(len(first)), np.arange(len(first))
    if scoring.literal.is_levenshtein:
        found[:] = scalar.each(first, second, scoring.literal, NEAR, threads)
        if scoring.is_levenshtein:
            return found
        waiting = np.union1d(Pairs(first).ambiguous, Pairs(second).ambiguous)
    ours, theirs = ([side[k] for k in waiting.tolist()] for side in (first, second))
    cells = Pairs(ours).lengths @ Pairs(theirs).lengths.astype(float)
    if not scoring.by_site and scalar_seconds(cells, len(ours), scoring) > KERNEL_CALL:
        from dendroseq.pairwise import simd

        found[waiting] = simd.each(ours, theirs, scoring, threads)
        check(
            ours[:CHECKED_PAIRS],
            theirs[:CHECKED_PAIRS],
            found[waiting[:CHECKED_PAIRS]].astype(int),
            scoring,
        )
        return found
    for _, run in groupby(waiting.tolist(), key=lambda k: bytes(second[k])):
        places = list(run)
        pairs = Pairs([*(first[k] for k in places), second[places[0]]], len(places))
        found[places] = _with_one_engine(pairs, scoring, "auto", threads)
    return found


def _amend_ambiguous(out: np.ndarray, pairs: Pairs, scoring: Scoring, threads: int) -> None:
    """rapidfuzz can't match ambiguity codes, so the pairs that have any are computed again."""
    n, split = len(pairs.sequences), pairs.split
    sides = [(range(n), range(n))]
    if split:
        sides = [(range(split), range(split, n)), (range(split, n), range(split))]
    for side, others in sides:
        ambiguous = pairs.ambiguous[(side.start <= pairs.ambiguous) & (pairs.ambiguous < side.stop)]
        for start in range(0, len(ambiguous), AMENDED_AT_ONCE):
            rows = ambiguous[start : start + AMENDED_AT_ONCE].tolist()
            again = Pairs([pairs.sequences[k] for k in (*rows, *others)], len(rows))
            lines = _with_one_engine(again, scoring, "auto", threads).reshape(len(rows), -1)
            # `put` reads a line only where it meets the other side.
            pairs.put(out, np.array(rows), np.pad(lines, ((0, 0), (others.start, n - others.stop))))


def _with_one_engine(pairs: Pairs, scoring: Scoring, engine: str, threads: int) -> np.ndarray:
    out = np.empty(len(pairs), scoring.dtype(pairs.lengths))
    if not len(out):
        return out
    if scoring.by_site:
        from dendroseq.pairwise import sites

        sites.fill(out, pairs, scoring, threads if len(pairs) > sites.COLUMNS**2 else 1)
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
