"""Which records are left out, and why. The first reason that applies is the one given."""

from collections.abc import Iterator

import numpy as np

from dendroseq.reading.letters import ambiguous_count
from dendroseq.settings import Settings

KEPT = 0


def sift(
    sequences: list[bytes],
    held: np.ndarray,
    sizes: np.ndarray,
    noisy: np.ndarray,
    settings: Settings,
) -> tuple[np.ndarray, list[str]]:
    """Per record, a number that is KEPT or leads to a reason; and the reasons.

    Record i holds `sequences[held[i]]`, `sizes[i]` times.
    """
    lengths = np.fromiter(map(len, sequences), np.int64)
    verdicts, reasons = np.full(len(held), KEPT, np.uint8), [""]

    def tests() -> Iterator[tuple[np.ndarray, str]]:
        """Each test sees the verdicts of those before it."""
        yield (lengths == 0)[held], "no letters"
        if (max_ee := settings.max_ee) is not None:
            yield noisy, f"more expected errors than max_ee {max_ee:g}"
        if settings.min_length:
            yield (
                (lengths < settings.min_length)[held],
                f"shorter than min_length {settings.min_length}",
            )
        if settings.max_length:
            yield (
                (lengths > settings.max_length)[held],
                f"longer than max_length {settings.max_length}",
            )
        if settings.min_size:
            copies = np.bincount(held, sizes * (verdicts == KEPT))
            yield (
                (copies < settings.min_size)[held],
                f"fewer copies than min_size {settings.min_size}",
            )
        if settings.ambiguous == "iupac":
            unsure = np.fromiter(map(ambiguous_count, sequences), np.int64)
            yield (
                (2 * unsure > lengths)[held],
                "over half ambiguous, too vague for ambiguous: iupac",
            )
        if settings.end_gaps != "count" and (verdicts == KEPT).any():
            shortest, rule = _shortest(
                lengths[np.unique(held[verdicts == KEPT])], settings.end_gaps
            )
            yield (lengths < shortest)[held], f"{rule}, too short for end_gaps: {settings.end_gaps}"

    for fails, reason in tests():
        verdicts[fails & (verdicts == KEPT)] = len(reasons)
        reasons.append(reason)
    return verdicts, reasons


def _shortest(lengths: np.ndarray, end_gaps: str | int) -> tuple[float, str]:
    """With free ends, anything shorter would be close to every other sequence."""
    if isinstance(end_gaps, int):
        return 4 * end_gaps, f"under {4 * end_gaps:,} letters"
    return float(np.median(lengths)) / 10, "under a tenth of the median length"
