"""Put a record's letters in the reference's columns.

Biopython aligns, with affine gaps, what lies between the blocks of its chain and beyond them.
Insertions get no column, and ends that don't match are clipped.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from dendroseq.preparing.anchors import Chain, Index, chain, needs_gaps
from dendroseq.reading.columns import GAP, count_called, is_called
from dendroseq.reading.kmers import CODES, NO_BASE

MARGIN = 8  # letters at each end of a block that are aligned again: a gap may belong among them
REACH = 600  # letters that an end is followed for with gaps
GENOME_END = 100  # letters that no match decides: in a poly-A tail, one may lie anywhere
MOST_CELLS = 4 * 10**6
NEAR_IDENTICAL = 0.97  # of the letters in exact matches, which takes about 98.5% identity
SHIFTED = 6  # differences that gaps must explain away, and a fifth of all, to be plainly needed
FOREIGN = 15  # differences in one stretch of a genome, and a quarter of it: it was replaced
# What it takes to fit:
LEAST_IDENTITY = 0.62
LEAST_ALIGNED = 0.5  # of the letters that lie opposite the reference
CHANCE_SCORE = 25  # matches less mismatches, which unrelated sequences stay below

Blocks = list[list[int]]
"""As in a `Chain`."""

_PLAIN = np.frombuffer(b"ACGTN", np.uint8)[CODES]


class Scores(NamedTuple):
    """A match scores 1, and an unknown letter 0."""

    mismatch: float
    gap_open: float  # the first letter of a gap
    gap_extend: float
    end_bonus: float  # for aligning an end whole


# In near-identical genomes, mismatches at an end are as a rule errors; minimap2 clips them alike.
STRICT, TOLERANT = Scores(-4, -8, -2, 0), Scores(-1, -6, -0.5, 6)


def is_near_identical(found: Chain, reference: np.ndarray) -> bool:
    unknown = len(reference) - count_called(reference)
    letters = min(count_called(found.letters), len(reference)) - unknown
    return found.matched >= NEAR_IDENTICAL * letters > 0


def align(found: Chain, reference: np.ndarray, genome: bool) -> np.ndarray | None:
    """A letter or a gap for each column. None if the record does not fit."""
    if not len(found.blocks):
        return None
    letters = found.letters
    scores = STRICT if genome and is_near_identical(found, reference) else TOLERANT
    blocks = _inner(found.blocks, GENOME_END) if scores is STRICT else found.blocks
    margins = np.minimum(MARGIN, (blocks[:, 2:] - 1) // 2)
    blocks = (blocks + margins * [1, 1, -2]).tolist()
    line = np.full(len(reference), GAP, np.uint8)
    for own, place, length in blocks:
        line[place : place + length] = letters[own : own + length]

    own, place, _ = blocks[0]
    _extend(letters[:own][::-1], reference[:place][::-1], scores, line[:place][::-1])
    for (own, place, length), (own_end, end, _) in pairwise(blocks):
        between = slice(place + length, end)
        _bridge(letters[own + length : own_end], reference[between], scores, line[between])
    own, place, length = blocks[-1]
    _extend(letters[own + length :], reference[place + length :], scores, line[place + length :])
    return line if _fits(found, reference, line) else None


def gains_by_gaps(given: np.ndarray, aligned: np.ndarray, reference: np.ndarray) -> bool:
    """Whether a sequence plainly differs less from the reference once it is aligned."""
    before, (after, shared) = differences(given, reference)[0], differences(aligned, reference)
    # Clipping hides differences too, but gaps come only with letters that moved.
    moved = int(np.count_nonzero((aligned != given) & (aligned != GAP)))
    return moved >= SHIFTED and before - after >= max(SHIFTED, before / 5) and 4 * after < shared


def differences(a: np.ndarray, b: np.ndarray) -> tuple[int, int]:
    """The sites at which two aligned sequences differ, and those that both call."""
    shared = is_called(a) & is_called(b)
    return int(np.count_nonzero(shared & (a != b))), int(np.count_nonzero(shared))


def _inner(blocks: np.ndarray, trim: int) -> np.ndarray:
    """Without their outermost letters."""
    starts, stops = blocks[:, 0], blocks[:, 0] + blocks[:, 2]
    trim = min(trim, (stops[-1] - starts[0]) // 4)
    cut, ends = (starts[0] + trim - starts).clip(0), np.minimum(stops, stops[-1] - trim)
    inner = np.column_stack([starts + cut, blocks[:, 1] + cut, ends - starts - cut])
    return inner[inner[:, 2] > 0] if inner[:, 2].max() > 0 else blocks


def _fits(found: Chain, reference: np.ndarray, line: np.ndarray) -> bool:
    differing, shared = differences(line, reference)
    called = count_called(found.letters)
    opposite = found.overlap(len(reference)) - (len(found.letters) - called)
    return (
        shared - differing >= LEAST_IDENTITY * shared
        and shared >= LEAST_ALIGNED * min(opposite, len(reference))
        and shared - 2 * differing >= min(CHANCE_SCORE, called / 2)
    )


def _bridge(letters: np.ndarray, reference: np.ndarray, scores: Scores, line: np.ndarray) -> None:
    """Fills the columns between two blocks."""
    if not len(letters) or not len(reference):
        return
    unknown = np.flatnonzero(CODES[letters] == NO_BASE)
    if len(letters) * len(reference) <= MOST_CELLS and len(unknown) < REACH // 4:
        for own, place, length in _gapped(letters, reference, scores, free_end=False):
            line[place : place + length] = letters[own : own + length]
        differing, shared = differences(line, reference)
        if scores is TOLERANT or differing < max(FOREIGN, shared / 4):
            return
        line[:] = GAP
    # Too long, mostly Ns, or foreign: each block goes on into it as far as it matches.
    middle = unknown[len(unknown) // 2] if len(unknown) else len(letters) // 2
    _extend(letters[:middle], reference, scores, line)
    _extend(letters[middle:][::-1], reference[::-1], scores, line[::-1])


def _extend(letters: np.ndarray, reference: np.ndarray, scores: Scores, line: np.ndarray) -> None:
    """Fills columns from the first on, up to where the score is best."""
    length = min(len(letters), len(reference))
    if np.array_equal(letters[:length], reference[:length]):
        line[:length] = letters[:length]
        return
    letters, reference = letters.copy(), reference[: 2 * len(letters) + 50].copy()  # contiguous
    blocks = [[0, 0, length]]
    doubtful = scores is STRICT and differences(letters[:length], reference[:length])[0] > 1
    if doubtful or needs_gaps(letters, reference):
        blocks = _gapped(letters[:REACH], reference[: REACH + 50], scores, free_end=True)
    aligned, gains = np.full(len(reference), GAP, np.uint8), np.zeros(len(reference))
    own_end = end = 0
    for own, place, length in blocks:
        aligned[place : place + length] = letters[own : own + length]
        if skipped := own - own_end + place - end:
            gains[place] = scores.gap_open + (skipped - 1) * scores.gap_extend
        own_end, end = own + length, place + length
    shared = is_called(aligned) & is_called(reference)
    gains += shared * np.where(aligned == reference, 1, scores.mismatch)
    totals = np.append(0, gains[:end].cumsum())
    totals[-1] += scores.end_bonus
    # Of equal scores the shortest is kept, with any unknown letters that follow it.
    kept = int(totals.argmax())
    kept += int(np.append(shared[kept:end], True).argmax())
    line[:kept] = aligned[:kept]


def _gapped(letters: np.ndarray, reference: np.ndarray, scores: Scores, free_end: bool) -> Blocks:
    plain = (_PLAIN[part].tobytes().decode() for part in (letters, reference))
    corners = next(iter(_aligner(scores, free_end).align(*plain))).coordinates.T.tolist()
    return [[*a, b[0] - a[0]] for a, b in pairwise(corners) if a[0] < b[0] and a[1] < b[1]]


@cache
def _aligner(scores: Scores, free_end: bool) -> Any:
    from Bio.Align import PairwiseAligner  # which loads slowly

    aligner = PairwiseAligner(
        match_score=1,
        mismatch_score=scores.mismatch,
        open_gap_score=scores.gap_open,
        extend_gap_score=scores.gap_extend,
        wildcard="N",
    )
    if free_end:
        aligner.right_gap_score = 0
    return aligner


def into_columns(
    sequences: Iterable[bytes], template: np.ndarray, either_strand: bool, genome: bool
) -> Iterator[tuple[np.ndarray, bool]]:
    """Each sequence aligned to one line of an alignment, and whether it had to be turned.

    One that does not fit is all gaps.
    """
    columns = np.flatnonzero(template != GAP)
    index = Index.of(template[columns].tobytes())
    for sequence in sequences:
        found, line = chain(sequence, index, either_strand), np.full(len(template), GAP, np.uint8)
        if (aligned := align(found, index.letters, genome)) is not None:
            line[columns] = aligned
        yield line, found.turned and aligned is not None
