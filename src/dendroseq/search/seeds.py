"""A filter that can't lose a pair: pigeonhole seeds, for 64 groups of rows at once.

The principle is Wu and Manber's (1992); the windows are those of Pass-Join (Li et al. 2011).

A column sequence is divided into segments. An edit spoils at most one, so with e edits all but e
segments occur unchanged in the partner, no further away than the gaps and free ends allow. The
index says which groups have a segment's first letters (its *seed*) at such a place. Hash
collisions, and taking the rows of a group together, only let more through.
"""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64, trailing_zeros, uint64
from dendroseq.pairwise.kernel.panel import NOBODY, Packed
from dendroseq.pairwise.kernel.vectors import COLUMNS
from dendroseq.pairwise.scoring import Scoring

GROUPS = 64  # a bit of a machine word for each
SEED = 10  # letters: long enough to be rare, where there are letters to spare
LONGEST_SEED = 16  # there are already far more such seeds than entries in the index
MOST_SEGMENTS = 3  # times those needed: spare ones reject more pairs, but each takes a look-up
MOST_EDITS = 64  # beyond that, without spare segments, seeds cost more than they reject
ENTRIES_PER_SEED = 256  # in the index, for each place of a seed; sorted rows share many seeds
INDEX_BITS = 16, 21  # at least 0.5 MB, which the CPU's cache holds anyway, and at most 16 MB
PLAIN_CODES = 4  # padding, then A, C, G and T, come first in the kernel's alphabet
ANYWHERE = 0  # the hash of a seed that says nothing: ambiguous, or beyond the sequence


class Segments(NamedTuple):
    starts: np.ndarray
    stops: np.ndarray
    sure: bool  # whether there is just one segment more than edits; see `_index_rows`
    mask: int  # the index has this many entries, and one more
    highest_code: int  # a seed with a higher letter is ambiguous


class SeedFilter(NamedTuple):
    """For one list of columns. Arrays are per column, or per sequence where it says so."""

    packed: Packed
    segments: Segments
    columns: np.ndarray
    seeds: np.ndarray  # (strands, columns, segments)
    edits: np.ndarray
    shifts: np.ndarray  # per sequence: how far before and after its place a seed may lie, and
    # the least and the most by which the sequence is longer than a column
    slack: np.ndarray  # how much a partner's length may differ

    @classmethod
    def over(
        cls, columns: np.ndarray, packed: Packed, scoring: Scoring, limits: np.ndarray
    ) -> SeedFilter:
        lengths, gaps = packed.lengths, limits // scoring.gap
        edits = limits[columns] // min(scoring.mismatch, scoring.gap)
        least, most = lengths - lengths[columns].max(), lengths - lengths[columns].min()
        if scoring.end_gaps == "count":
            overhang = 0
            # The gaps before a seed and those after it share one budget.
            before, after = (gaps - least.clip(min=-gaps)) // 2, (gaps + most.clip(max=gaps)) // 2
        else:
            widest = int(np.ptp(lengths) + gaps.max())
            overhang = widest if scoring.end_gaps == "free" else int(scoring.end_gaps)
            before = after = gaps + overhang

        usable = max(0, int(np.median(lengths[columns])) - 2 * overhang)
        needed = int(np.median(edits)) + 1
        count = max(1, min(usable, max(needed, min(usable // SEED, MOST_SEGMENTS * needed))))
        count = 1 if MOST_EDITS < needed >= count / 2 else count  # which lets every pair through
        # Sorted rows share their first letters, so a group's first seeds are few and can be short:
        # the first segment is three fifths as long as the others.
        shares = (5 * np.arange(count + 1) - 2).clip(0)
        starts = overhang - (-shares * usable // shares[-1])
        sure = scoring.end_gaps == "count" and bool((edits == count - 1).all())
        stops = np.minimum(starts[1:], starts[:-1] + LONGEST_SEED)
        entries = ENTRIES_PER_SEED * count * (int(np.median(before + after)) + 1)
        mask = (1 << int(np.clip(entries.bit_length(), *INDEX_BITS))) - 1
        segments = Segments(
            starts[:-1], stops, sure, mask, PLAIN_CODES if scoring.ambiguous == "iupac" else 255
        )
        seeds = np.empty((len(packed.starts), len(columns), count), np.uint32)
        _hash_columns(packed, segments, columns, overhang, seeds)
        slack = gaps[columns] + 2 * overhang
        return cls(
            packed, segments, columns, seeds, edits, np.array([before, after, least, most]), slack
        )

    def candidates(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For up to 64 groups of rows, the columns that may be near: `Panels.tiles` and `.columns`.

        Only columns after a group's first row are taken.
        """
        index = np.zeros(self.segments.mask + 1, np.uint64)
        everywhere = np.zeros(len(self.segments.starts), np.uint64)
        _index_rows(self, groups, index, everywhere)
        present, lengths = groups != NOBODY, self.packed.lengths[groups]
        ranges = np.array(
            [
                groups.min(axis=1, where=present, initial=groups.max()),
                lengths.min(axis=1, where=present, initial=lengths.max()),
                lengths.max(axis=1, where=present, initial=0),
            ]
        )
        passing, counts = np.empty(len(self.columns), np.uint64), np.zeros(len(groups), np.int64)
        _sift(self, ranges, index, everywhere, np.empty(32, np.uint64), passing, counts)
        tiles = np.concatenate([[0], np.cumsum(-(-counts // COLUMNS))])
        chosen = np.full(tiles[-1] * COLUMNS, NOBODY, np.int32)
        _list_by_group(self.columns, passing, tiles * COLUMNS, chosen)
        return tiles, chosen.reshape(-1, COLUMNS)


@helper
def _hash(codes: np.ndarray, start: int, segment: int, segments: Segments) -> int:
    value, highest = uint64(segment + 1), 0
    for at in range(start, start + segments.stops[segment] - segments.starts[segment]):
        code = codes[uint64(at)]
        value, highest = value * uint64(37) + uint64(code), max(highest, code)
    # Fibonacci hashing: the top bits of this product depend on every letter.
    mixed = int64(value * uint64(0x9E3779B97F4A7C15) >> uint64(40))
    return ANYWHERE if highest > segments.highest_code else max(ANYWHERE + 1, mixed & segments.mask)


@compiled
def _hash_columns(
    packed: Packed, segments: Segments, columns: np.ndarray, overhang: int, seeds: np.ndarray
) -> None:
    for strand in range(len(seeds)):
        for c in range(len(columns)):
            start, length = packed.starts[strand, columns[c]], packed.lengths[columns[c]]
            for segment in range(len(segments.starts)):
                seeds[strand, c, segment] = ANYWHERE
                if segments.stops[segment] <= length - overhang:
                    at = start + segments.starts[segment]
                    seeds[strand, c, segment] = _hash(packed.codes, at, segment, segments)


@compiled
def _index_rows(
    seed_filter: SeedFilter, groups: np.ndarray, index: np.ndarray, everywhere: np.ndarray
) -> None:
    """`everywhere` has, per segment, the groups that any seed may match.

    With just one segment more than edits, some unspoiled segment k has at most k edits before it
    and the rest after it, which limits its shift from either end.
    """
    packed, segments, _, _, _, shifts, _ = seed_filter
    index[ANYWHERE] = ~uint64(0)
    for group in range(len(groups)):
        bit = uint64(1) << uint64(group)
        for row in groups[group]:
            for segment in range(0 if row == NOBODY else len(segments.starts)):
                place, last = (
                    segments.starts[segment],
                    packed.lengths[row] - segments.stops[segment],
                )
                before, after = min(place, shifts[0, row]), min(last, shifts[1, row])
                if segments.sure:
                    rest = len(segments.starts) - 1 - segment
                    before = min(before, segment, rest - shifts[2, row])
                    after = min(after, segment, rest + shifts[3, row])
                for shift in range(-before, after + 1):
                    seed = _hash(
                        packed.codes, packed.starts[0, row] + place + shift, segment, segments
                    )
                    index[seed] |= bit
                    if seed == ANYWHERE:
                        everywhere[segment] |= bit


@compiled
def _sift(
    seed_filter: SeedFilter,
    ranges: np.ndarray,
    index: np.ndarray,
    everywhere: np.ndarray,
    digits: np.ndarray,
    passing: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Per column, a bit for each group that passes; per group, how many columns do.

    `ranges` holds each group's first row, shortest length and longest length.
    """
    packed, _, columns, seeds, edits, _, slack = seed_filter
    lengths, last_first_row = packed.lengths, ranges[0, -1]
    known_length, suitable = -1, uint64(0)
    for c in range(len(columns)):
        length = lengths[columns[c]]
        if length != known_length or columns[c - 1] <= last_first_row:
            known_length, suitable = length, uint64(0)
            for group in range(len(counts)):
                close = ranges[1, group] - slack[c] <= length <= ranges[2, group] + slack[c]
                suitable |= uint64(close and ranges[0, group] < columns[c]) << uint64(group)
        passed = uint64(0)
        for strand in range(len(seeds)):
            # Each group counts down the edits left, in binary across `digits`, and fails below 0.
            places, alive = 0, suitable
            while edits[c] >> places:
                digits[places] = uint64(-(edits[c] >> places & 1))
                places += 1
            for segment in range(len(everywhere)):
                if not alive:
                    break
                borrow = ~(index[seeds[strand, c, segment]] | everywhere[segment])
                for place in range(places):
                    digits[place] ^= borrow
                    borrow &= digits[place]
                alive &= ~borrow
            passed |= alive
        passing[c] = passed
        while passed:
            counts[trailing_zeros(passed)] += 1
            passed &= passed - uint64(1)


@compiled
def _list_by_group(
    columns: np.ndarray, passing: np.ndarray, ends: np.ndarray, chosen: np.ndarray
) -> None:
    for c in range(len(columns)):
        passed = passing[c]
        while passed:
            group = trailing_zeros(passed)
            chosen[ends[group]] = columns[c]
            ends[group] += 1
            passed &= passed - uint64(1)
