"""The textbook dynamic program, for the options that rapidfuzz lacks.

It checks the kernel, and serves jobs that are too small to repay compiling that.
"""

import numpy as np

from dendroseq.compiling import compiled, uint64
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement


def plain_distance(a: bytes, b: bytes, scoring: Scoring, bound: int) -> int:
    """The distance if that is within `bound`; else something larger than `bound`."""
    a, b = sorted((a, b), key=len)
    strands = [b, reverse_complement(b)] if scoring.strand == "both" else [b]
    ways = [(a, strand) for strand in strands]
    if scoring.end_gaps == "free" and len(a) == len(b):
        ways += [(strand, a) for strand in strands]
    costs = scoring.matches, scoring.mismatch, scoring.gap, *scoring.overhangs(len(b))
    return min(
        _align(*(np.frombuffer(s, np.uint8) for s in way), *costs, bound, np.empty(len(b) + 1, int))
        for way in ways
    )


@compiled
def _align(
    shorter: np.ndarray,
    longer: np.ndarray,
    matches: np.ndarray,
    mismatch: int,
    gap: int,
    free_rows: int,
    free_columns: int,
    bound: int,
    row: np.ndarray,
) -> int:
    """Visits only the diagonals that an alignment within `bound` can reach."""
    rows, columns, reach = len(shorter), len(longer), bound // gap + free_rows
    for j in range(columns + 1):
        row[j] = gap * max(0, j - free_columns)
    best = row[columns] + gap * max(0, rows - free_rows)
    for i in range(1, rows + 1):
        start, stop = max(0, i - 1 - reach), min(columns, i + columns - rows + reach)
        diagonal, matching = row[start], matches[shorter[i - 1]]
        row[start] = left = diagonal + (gap if start or i > free_rows else 0)
        for j in range(uint64(start + 1), uint64(stop + 1)):
            step = 0 if matching[longer[j - uint64(1)]] else mismatch
            left, diagonal = min(min(diagonal + step, row[j] + gap), left + gap), row[j]
            row[j] = left
        if stop < columns:
            row[stop + 1] = left + gap
        elif i >= rows - free_rows:
            best = min(best, left)
    for j in range(max(columns - free_columns, rows - 1 - reach, 0), columns + 1):
        best = min(best, row[j])
    return best
