"""When two computed distances count as equal."""

import numpy as np

TIE = 1e-11
"""Relative. Above the rounding in a sum of 100,000 floats, far below one edit in a genome."""


def bound(height: float) -> float:
    """The largest float that is within `height`, so that rounding can't move a cut."""
    return float(height) * (1 + TIE)


def level_ties(heights: np.ndarray) -> np.ndarray:
    """Give heights that differ by rounding alone the lowest of their values."""
    rising = np.sort(heights)
    levels = np.concatenate([rising[:1], rising[1:][rising[1:] > rising[:-1] * (1 + TIE)]])
    return levels[levels.searchsorted(heights, side="right") - 1]


def restore_decimals(heights: np.ndarray) -> np.ndarray:
    """Make a mean that should be 0.03 exactly that, for programs that cut the saved tree."""
    rounded = heights.round(6)
    return np.where(np.abs(heights - rounded) <= TIE * heights, rounded, heights)
