"""The near pairs of very many short sequences, found by sorting their seeds.

With at most e edits, one of a sequence's first e + 1 segments is unchanged, and for segment k
shifted by at most k letters (Li et al. 2011). Where hardly any others share a segment, looking each
one up takes linear time; the seed filter still visits every column for each thousand rows.
"""

import numpy as np

from dendroseq.pairwise import scalar
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.kmers import CODES, NO_BASE

FEWEST_SEQUENCES, MOST_EDITS, LONGEST, LONGEST_SEGMENT = 20_000, 2, 64, 15
BY_CHANCE = 4  # sequences that may be expected to share a segment with each
MOST_CANDIDATES = 40  # per sequence and look-up: past that, shared letters are the rule
AT_ONCE = 2**20


def segment_length(lengths: np.ndarray, scoring: Scoring, limits: np.ndarray) -> int:
    """For these sequences; 0 if a join would not pay."""
    plain = scoring.literal.is_bit_parallel and scoring.strand == "plus"
    if not plain or len(lengths) < FEWEST_SEQUENCES or lengths.max() > LONGEST:
        return 0
    edits = _edits(scoring, limits)
    length = min(int(np.quantile(lengths, 0.01)) // (edits + 1), LONGEST_SEGMENT)
    return length if edits <= MOST_EDITS and len(lengths) <= BY_CHANCE * 4**length else 0


def join(
    pairs: Pairs, scoring: Scoring, limits: np.ndarray, threads: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """The edges among the sequences that a join can serve, and the other sequences."""
    if not (length := segment_length(pairs.lengths, scoring, limits)):
        return None
    edits, n = _edits(scoring, limits), len(pairs.sequences)
    width = int(pairs.lengths.max()) + edits
    letters = np.array(pairs.sequences, f"S{width}").view(np.uint8).reshape(n, width)
    codes = CODES[letters]
    odd = ((codes == NO_BASE) & (letters > 0)).any(axis=1) | (pairs.lengths < length * (edits + 1))
    usable = np.flatnonzero(~odd)
    columns, found = (codes[usable] & 3).T.copy(), []

    def seeds(start: int) -> np.ndarray:
        """Each with its sequence's number in the low half, sorted."""
        values = np.zeros(len(usable), np.int64)
        for column in columns[start : start + length]:
            values = values << 2 | column
        return np.sort(values << 32 | usable)

    for segment in range(edits + 1):
        ours = seeds(segment * length)
        for shift in range(-segment, segment + 1):
            theirs = seeds(segment * length + shift) if shift else ours
            firsts = theirs.searchsorted(ours + 1)  # the same seed, in a later sequence
            counts = theirs.searchsorted(ours | 0xFFFFFFFF) - firsts
            if counts.sum() > MOST_CANDIDATES * n:
                return None
            places = np.arange(counts.sum()) + np.repeat(firsts + counts - counts.cumsum(), counts)
            found.append(np.repeat(ours << 32, counts) | theirs[places] & 0xFFFFFFFF)
    numbers = np.sort(np.concatenate(found))
    i, j = np.divmod(numbers[np.diff(numbers, prepend=-1) > 0], 2**32)
    if pairs.split:
        i, j = np.array([i, j])[:, (i < pairs.split) & (j >= pairs.split)]
    sequences, edges = np.array(pairs.sequences, object), [np.empty((3, 0), np.int32)]
    for start in range(0, len(i), AT_ONCE):
        a, b = i[start : start + AT_ONCE], j[start : start + AT_ONCE]
        distances = scalar.up_to(sequences[a], sequences[b], scoring, int(limits.max()), threads)
        edges.append(np.array([a, b, distances], np.int32)[:, distances <= limits.max()])
    return np.concatenate(edges, axis=1), np.flatnonzero(odd)


def _edits(scoring: Scoring, limits: np.ndarray) -> int:
    return int(limits.max()) // min(scoring.mismatch, scoring.gap)
