"""The errors that a read's quality scores lead one to expect."""

from collections.abc import Sequence

import numpy as np

PHRED_33, PHRED_64 = 33, 64


def score_offset(qualities: Sequence[str]) -> int:
    """64 for Illumina's files from before 2011, whose scores would all pass for near perfect."""
    seen = _codes("".join(qualities))
    old = len(seen) and seen.min() >= ord(";") and ord("^") <= seen.max() <= ord("i")
    return PHRED_64 if old else PHRED_33


def expected_errors(qualities: Sequence[str], offset: int) -> np.ndarray:
    """Per read, the sum of its letters' error probabilities; NaN if a character is no score."""
    probabilities = np.full(256, np.nan)
    printable = np.arange(ord("!"), ord("~") + 1)
    probabilities[printable] = np.minimum(10 ** ((offset - printable) / 10), 1)
    probabilities[ord("\n")] = 0  # ends each read, so that an empty one has a sum too
    lengths = np.fromiter(map(len, qualities), np.int64) + 1
    letters = probabilities.take(_codes("\n".join(qualities) + "\n"))
    # Rounded, so that ten letters of Q10 are within one error.
    return np.add.reduceat(letters, np.cumsum(lengths) - lengths).round(9)


def too_noisy(max_ee: float) -> str:
    """Why a read is left out."""
    return f"past max_ee {max_ee:g} in expected errors"


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("latin-1", errors="replace"), np.uint8)
