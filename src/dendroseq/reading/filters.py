"""Which records are left out, and why. The first reason that applies is the one given."""

import numpy as np

from dendroseq.reading.letters import ambiguous_count
from dendroseq.reading.pool import Pool
from dendroseq.settings import Settings
from dendroseq.words import quoted

KEPT = 0
NOTE = "left out: "
EMPTY = "without letters"


def sift(
    sequences: list[bytes], held: np.ndarray, pool: Pool, settings: Settings
) -> tuple[np.ndarray, list[str]]:
    """Per record, KEPT or the index of a reason; and the reasons.

    Record i of the pool holds `sequences[held[i]]`.
    """
    lengths = np.fromiter(map(len, sequences), np.int64)
    verdicts, reasons = np.full(len(held), KEPT, np.uint8), [""]

    def leave_out(records: np.ndarray, reason: str) -> None:
        verdicts[records & (verdicts == KEPT)] = len(reasons)
        reasons.append(reason)

    if text := settings.select:
        headers = zip(pool.roster.ids, pool.roster.descriptions, strict=True)
        lacking = np.array([text not in f"{name} {description}" for name, description in headers])
        leave_out(lacking, f"without {quoted(text)} in the header, as select asks")
    for reason, records in pool.rejected.items():
        leave_out(np.isin(np.arange(len(held)), records), reason)
    leave_out(lengths[held] == 0, EMPTY)
    if shortest := settings.min_length:
        leave_out(lengths[held] < shortest, f"shorter than min_length {shortest}")
    if longest := settings.max_length:
        leave_out(lengths[held] > longest, f"longer than max_length {longest}")
    if fewest := settings.min_size:
        copies = np.bincount(held, np.array(pool.roster.sizes) * (verdicts == KEPT))
        leave_out(copies[held] < fewest, f"rarer than min_size {fewest}")
    if settings.ambiguous == "iupac":
        vague = 2 * np.fromiter(map(ambiguous_count, sequences), np.int64) > lengths
        leave_out(vague[held], "over half ambiguous, too vague for ambiguous: iupac")
    if settings.end_gaps != "count" and (verdicts == KEPT).any():
        bound, rule = _free_end_bound(lengths[np.unique(held[verdicts == KEPT])], settings.end_gaps)
        leave_out(lengths[held] < bound, f"{rule}, too short for end_gaps: {settings.end_gaps}")
    return verdicts, reasons


def _free_end_bound(lengths: np.ndarray, end_gaps: str | int) -> tuple[float, str]:
    """With free ends, anything shorter would be close to every other sequence."""
    if isinstance(end_gaps, int):
        return 4 * end_gaps, f"under {4 * end_gaps:,} letters"
    return float(np.median(lengths)) / 10, "under a tenth of the median length"
