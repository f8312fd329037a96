"""Letters as arrays, in which aligned sequences have a column for each site."""

from collections.abc import Sequence

import numpy as np

GAP = ord("-")


def no_alignment() -> np.ndarray:
    return np.empty((0, 0), np.uint8)


def stacked(aligned: Sequence[bytes]) -> np.ndarray:
    """Sequences of one length as an array of letters, a line for each."""
    return np.frombuffer(b"".join(aligned), np.uint8).reshape(len(aligned), -1)


def is_called(letters: np.ndarray) -> np.ndarray:
    """Where an array of letters has A, C, G or T."""
    return (letters | 2 == ord("C")) | (letters == ord("G")) | (letters == ord("T"))  # A | 2 is C


def count_called(letters: np.ndarray) -> int:
    return int(np.count_nonzero(is_called(letters)))
