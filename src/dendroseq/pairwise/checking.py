"""A second opinion on the kernel, which is compiled on the user's machine for the user's CPU."""

from collections.abc import Sequence

import numpy as np

from dendroseq.errors import DendroseqError
from dendroseq.pairwise import scalar
from dendroseq.pairwise.plain import plain_distance
from dendroseq.pairwise.scoring import Scoring

CHECKED_PAIRS = 4
MOST_CELLS = 10**7  # that rapidfuzz is asked to visit one by one


def check(
    first: Sequence[bytes], second: Sequence[bytes], found: np.ndarray, scoring: Scoring
) -> None:
    """Stops the run unless the kernel's distances are right for the shortest of these pairs."""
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
