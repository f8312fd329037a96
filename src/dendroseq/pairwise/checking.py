"""A second opinion on the kernel, which is compiled on the user's machine for the user's CPU."""

from collections.abc import Sequence

import numpy as np

from dendroseq.errors import DendroseqError
from dendroseq.pairwise import scalar
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement

CHECKED_PAIRS = 4
MOST_CELLS = 10**9  # that rapidfuzz is asked to visit one by one


def check(
    first: Sequence[bytes], second: Sequence[bytes], found: np.ndarray, scoring: Scoring
) -> None:
    """Stops the run unless the kernel's distances are right for the shortest of these pairs."""
    claims = sorted(zip(first, second, found.tolist(), strict=True), key=lambda c: len(c[0] + c[1]))
    for a, b, claimed in claims[: CHECKED_PAIRS if scoring.is_bit_parallel else 2]:
        if scoring.is_bit_parallel or (scoring.is_levenshtein and len(a) * len(b) < MOST_CELLS):
            expected = int(scalar.each([a], [b], scoring, hint=claimed)[0])
        else:
            expected = plain_distance(a, b, scoring, claimed)
        if expected != claimed:
            raise DendroseqError(
                f"the simd engine gave {claimed} for sequences of {len(a)} and {len(b)} letters, "
                f"but a second method gave {expected}; no result was kept. "
                "Use engine: rapidfuzz on this machine, and please report its CPU"
            )


def plain_distance(a: bytes, b: bytes, scoring: Scoring, bound: int) -> int:
    """The textbook dynamic program, for what rapidfuzz lacks. Exact if that is within `bound`."""
    a, b = sorted((a, b), key=len)
    strands = [b, reverse_complement(b)] if scoring.strand == "both" else [b]
    ways = [(a, strand) for strand in strands]
    if scoring.end_gaps == "free" and len(a) == len(b):
        ways += [(strand, a) for strand in strands]
    return min(_align(shorter, longer, scoring, bound) for shorter, longer in ways)


def _align(shorter: bytes, longer: bytes, scoring: Scoring, bound: int) -> int:
    """Keeps each row less a gap per column, which turns gaps along it into a running minimum."""
    gap, surplus = scoring.gap, len(longer) - len(shorter)
    free_rows, free_columns = scoring.overhangs(len(longer))
    reach = bound // gap + free_rows
    letters, matches = np.frombuffer(longer, np.uint8), scoring.matches()
    steps = {
        code: np.where(matches[code, letters], 0, scoring.mismatch) - gap for code in set(shorter)
    }
    row = -gap * np.minimum(np.arange(len(longer) + 1), free_columns)
    last_column = [int(row[-1])]
    for i, code in enumerate(shorter, 1):
        start, stop = max(0, i - 1 - reach), min(len(longer), i + surplus + reach) + 1
        band = row[start:stop]
        diagonal = band[:-1] + steps[code][start : stop - 1]
        band[0] += gap if start or i > free_rows else 0
        np.minimum(band[1:] + gap, diagonal, out=band[1:])
        np.minimum.accumulate(band, out=band)
        if stop < len(row):
            row[stop] = band[-1]
        last_column.append(int(band[-1]))
    last_row = row + gap * np.arange(len(row))
    return min(
        int(last_row[max(len(longer) - free_columns, len(shorter) - 1 - reach, 0) :].min()),
        min(last_column[-1 - free_rows :]) + gap * len(longer),
    )
