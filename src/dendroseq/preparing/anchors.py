"""Where a record lies on the reference: exact matches, chained as read mappers do (Li 2018)."""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64, uint64
from dendroseq.reading.kmers import CODES, NO_BASE, rare_k
from dendroseq.reading.letters import reverse_complement

LOOK_BACK = 64  # matches that may precede one in a chain
POORLY_MATCHED = 0.2  # of the letters, below which the other strand is tried
OWN, REFERENCE, LENGTH, SCORE, PREVIOUS = range(5)  # what is noted of a match


class Index(NamedTuple):
    letters: np.ndarray  # of the reference
    k: int
    places: np.ndarray  # per slot: where some k-mer starts

    @classmethod
    def of(cls, reference: bytes) -> Index:
        places = np.zeros(1 << (4 * len(reference)).bit_length(), np.int32)
        index = cls(np.frombuffer(reference, np.uint8), rare_k(len(reference), 3), places)
        _fill(index)
        return index


class Chain(NamedTuple):
    """Stretches of a record that need no gap to lie on the reference."""

    letters: np.ndarray  # of the record, on the reference's strand
    turned: bool  # whether that is its other one
    blocks: np.ndarray  # each one's start in the record and in the reference, and its length
    matched: int  # letters in exact matches

    @property
    def diagonals(self) -> np.ndarray:
        """Per block, where it puts the record's first letter."""
        return self.blocks[:, REFERENCE] - self.blocks[:, OWN]

    def overlap(self, reference: int) -> int:
        """How many letters lie opposite a reference of this length, and not beyond its ends."""
        first, last = self.diagonals[[0, -1]].tolist()
        return min(len(self.letters), reference - last) - max(0, -first)


def chain(sequence: bytes, index: Index, either_strand: bool) -> Chain:
    """It has no blocks if nothing matches."""
    found = _chain(sequence, False, index)
    if either_strand and found.matched < POORLY_MATCHED * len(sequence):
        other = _chain(reverse_complement(sequence), True, index)
        return other if other.matched > found.matched else found
    return found


@helper
def looks_shifted(a: np.ndarray, b: np.ndarray) -> int:
    """Whether mismatches crowd as they do after a missing gap: 5 in 8 sites, or 9 in 18."""
    recent = in_8 = in_18 = 0
    for at in range(min(len(a), len(b))):
        differs = int64(a[at] != b[at] and max(CODES[a[at]], CODES[b[at]]) != NO_BASE)
        recent = recent << 1 | differs
        in_8, in_18 = in_8 + differs - (recent >> 8 & 1), in_18 + differs - (recent >> 18 & 1)
        if in_8 >= 5 or in_18 >= 9:
            return 1
    return 0


needs_gaps = compiled(looks_shifted)


def _chain(sequence: bytes, turned: bool, index: Index) -> Chain:
    letters = np.frombuffer(sequence, np.uint8)
    matches = np.empty((len(letters) // index.k + 2, 5), np.int64)
    count = _find_blocks(letters, index, matches)
    return Chain(letters, turned, matches[:count, :SCORE].copy(), int(matches[-1, LENGTH]))


@helper
def _slot(index: Index, kmer: int) -> int:
    known = uint64(kmer & (1 << 2 * index.k) - 1)
    return known * uint64(0x9E3779B97F4A7C15) >> uint64(32) & uint64(len(index.places) - 1)


@compiled
def _fill(index: Index) -> None:
    """From the end, so that a repeated k-mer keeps its first place."""
    kmer = int64(0)
    for at in range(len(index.letters) - 1, -1, -1):
        kmer = kmer >> 2 | int64(CODES[index.letters[at]] & 3) << 2 * index.k - 2
        index.places[_slot(index, kmer)] = at


@helper
def _run(letters: np.ndarray, own: int, reference: np.ndarray, place: int) -> int:
    """How many letters are equal from here on."""
    length, most = 0, min(len(letters) - own, len(reference) - place) if place >= 0 else 0
    while length < most and letters[uint64(own + length)] == reference[uint64(place + length)]:
        length += 1
    return length


@helper
def _find_matches(letters: np.ndarray, index: Index, matches: np.ndarray) -> int:
    """Exact ones of at least k letters, which don't overlap in the record."""
    count = at = bases = kmer = diagonal = int64(0)
    while at < len(letters):
        code = CODES[letters[at]]
        at, bases, kmer = at + 1, 0 if code == NO_BASE else bases + 1, kmer << 2 | code & 3
        if bases < index.k:
            continue
        own = at - index.k
        place = own + diagonal  # in a repeat, the copy that goes on from the last match
        length = _run(letters, own, index.letters, place)
        if length < index.k:
            place = int64(index.places[_slot(index, kmer)])
            length = _run(letters, own, index.letters, place)
        if length >= index.k:
            match = matches[count]
            match[OWN], match[REFERENCE], match[LENGTH] = own, place, length
            diagonal = place - own if length >= 2 * index.k else diagonal
            count, at, bases = count + 1, own + length, 0
    return count


@helper
def _overlap(earlier: np.ndarray, later: np.ndarray) -> int:
    return max(0, earlier[REFERENCE] + earlier[LENGTH] - later[REFERENCE])


@helper
def _best_chain(matches: np.ndarray, count: int, k: int) -> int:
    """Its last match. A change of diagonal costs more than a chance match brings."""
    best = 0
    for i in range(count):
        match = matches[i]
        match[SCORE], match[PREVIOUS] = match[LENGTH], -1
        for j in range(i - 1, max(i - LOOK_BACK, 0) - 1, -1):
            earlier = matches[j]
            gain = match[LENGTH] - _overlap(earlier, match)
            if earlier[SCORE] + gain <= match[SCORE] or gain <= 0:
                continue
            shift = abs(match[REFERENCE] - match[OWN] - earlier[REFERENCE] + earlier[OWN])
            gain -= k if shift else 0
            while shift:
                gain, shift = gain - 2, shift >> 1
            if earlier[SCORE] + gain > match[SCORE]:
                match[SCORE], match[PREVIOUS] = earlier[SCORE] + gain, j
        best = i if match[SCORE] > matches[best, SCORE] else best
    return best


@compiled
def _find_blocks(letters: np.ndarray, index: Index, matches: np.ndarray) -> int:
    """Leaves them in the first lines of `matches`, and the letters matched in the last."""
    count, blocks, matched = _find_matches(letters, index, matches), 0, 0
    link = _best_chain(matches, count, index.k) if count else -1
    while link >= 0:
        matches[link, SCORE], link = -1, matches[link, PREVIOUS]
    for match in matches[:count]:
        if match[SCORE] >= 0:
            continue
        last = matches[max(blocks - 1, 0)]
        overlap = _overlap(last, match) if blocks else 0
        own, place, length = (
            match[OWN] + overlap,
            match[REFERENCE] + overlap,
            match[LENGTH] - overlap,
        )
        matched += length
        if blocks and place - own == last[REFERENCE] - last[OWN]:
            end = last[OWN] + last[LENGTH]
            if not looks_shifted(letters[end:own], index.letters[end + place - own : place]):
                last[LENGTH] = own + length - last[OWN]
                continue
        block = matches[blocks]
        block[OWN], block[REFERENCE], block[LENGTH] = own, place, length
        blocks += 1
    matches[-1, LENGTH] = matched
    return blocks
