"""The k-mers that sequences share, on either strand: a quick sign of kinship.

A k-mer and its reverse complement have one hash but for the lowest bit, which tells them apart.
"""

from collections.abc import Iterator, Sequence
from math import ceil, log
from typing import NamedTuple

import numpy as np

from dendroseq.compiling import helper, uint64

NO_BASE = 4
CODES = np.full(256, NO_BASE, np.uint8)
CODES[list(b"ACGT")] = range(4)
"""Per letter, two bits or NO_BASE."""

BATCH_LETTERS = 2**20
MOST_HASHED = 2**26  # of more k-mers than this, a share is taken
FEWEST_SLOTS, AMPLE_SLOTS = 2**12, 2**23  # a larger table is allowed two k-mers a slot


class Text(NamedTuple):
    """Some neighbours in a list of sequences, as compiled code takes them."""

    first: int  # the place of the first one in that list
    letters: np.ndarray
    bounds: np.ndarray  # sequence i is letters[bounds[i]:bounds[i + 1]]


class Hashing(NamedTuple):
    k: int
    sparsity: int  # a power of two: one k-mer in so many is taken, chosen by its hash
    slots: int  # a power of two
    hashes: np.ndarray  # room for those of one sequence

    @classmethod
    def of(cls, sequences: Sequence[bytes], k: int, least_sparsity: int = 1) -> Hashing:
        letters = sum(map(len, sequences))
        sparsity = max(least_sparsity, 1 << (letters // MOST_HASHED).bit_length())
        roomy = max(FEWEST_SLOTS, 1 << (2 * letters // sparsity).bit_length())
        slots = min(roomy, max(AMPLE_SLOTS, roomy // 4))
        return cls(k, sparsity, slots, np.empty(max(map(len, sequences)) + 1, np.uint64))


def rare_k(letters: int, margin: int) -> int:
    """The k at which one random k-mer in 4^margin occurs among so many letters."""
    return ceil(log(max(letters, 1), 4)) + margin


def texts(sequences: Sequence[bytes]) -> Iterator[Text]:
    """All sequences, about a megabyte at a time."""
    bounds = np.append(0, np.fromiter(map(len, sequences), np.int64, len(sequences)).cumsum())
    first = 0
    while first < len(sequences):
        last = min(int(bounds.searchsorted(bounds[first] + BATCH_LETTERS)), len(sequences))
        letters = np.frombuffer(b"".join(sequences[first:last]), np.uint8)
        yield Text(first, letters, bounds[first : last + 1] - bounds[first])
        first = last


@helper
def hash_kmers(text: Text, sequence: int, hashing: Hashing) -> int:
    """Fills `hashing.hashes` in the order of the letters, and returns how many there are."""
    letters, (k, sparsity, _, hashes) = text.letters, hashing
    top, passed_over = uint64(2 * k - 2), uint64(sparsity - 1) << uint64(1)
    mask = (uint64(4) << top) - uint64(1)
    forward = backward = uint64(0)
    count = bases = 0
    for at in range(uint64(text.bounds[sequence]), uint64(text.bounds[sequence + 1])):
        code = uint64(CODES[letters[at]])
        bases = 0 if code == NO_BASE else bases + 1
        forward = (forward << uint64(2) | code & uint64(3)) & mask
        backward = backward >> uint64(2) | (~code & uint64(3)) << top
        mixed = (min(forward, backward) + uint64(1)) * uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> uint64(32)) & ~uint64(1) | uint64(backward < forward)
        hashes[uint64(count)] = mixed
        count += (bases >= k) & (mixed & passed_over == 0) & (forward != backward)
    return count


@helper
def slot_of(hashed: int, hashing: Hashing) -> int:
    """The bits that say the strand or chose the k-mer play no part."""
    return hashed >> uint64(8) & uint64(hashing.slots - 1)
