"""Which sequences are reverse complements of their relatives.

Sequences that share k-mers all along their length join one *family*, each facing with or against
its founder. In each family, the direction with fewer copies is turned. A table remembers the last
sequence that held each k-mer, so the time is linear in the letters.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64, prefetch, uint64
from dendroseq.reading.kmers import Hashing, Text, hash_kmers, rare_k, slot_of, texts

SHORTEST = 50  # letters; in fewer, a primer or chance can look like kinship
# What makes kinship evident:
STRETCHES, FEWEST_STRETCHES = 8, 5  # shared k-mers in most parts, which rules out a shared repeat
FEWEST_SHARED = 0.02  # of the sequence's k-mers
MAJORITY = 4  # times as many on one strand as on the other
HOLDER_BITS = 26  # of an entry in the table; the others are those of the k-mer's hash
QUICKLY_HASHED = 2**24  # k-mers; of more, a share tells the strand as well
ENOUGH_EACH = 2**11  # k-mers, which that share must leave to the shortest sequence


class Families(NamedTuple):
    """A *side* is 2 x a sequence, plus 1 for its other strand."""

    like: np.ndarray  # per sequence: a side that faces as it does; for a founder, its own
    holders: np.ndarray  # per slot: the side that last held its k-mer
    shared: np.ndarray  # per side of a founder: the k-mers that it shares with the one at hand
    stretches: np.ndarray  # likewise: a bit for each stretch in which those lie
    met: np.ndarray  # the sides that share any


def reversed_among(sequences: Sequence[bytes], copies: np.ndarray) -> np.ndarray:
    """Per sequence, whether to turn it. They are distinct and sorted, the shortest first."""
    turned = np.zeros(len(sequences), bool)
    # A fragment has all of its k-mers in a whole sequence, so that one goes first.
    long = [sequence for sequence in reversed(sequences) if len(sequence) >= SHORTEST]
    if (n := len(long)) < 2:
        return turned
    hashing = Hashing.of(long, rare_k(sum(map(len, long)), 4), sparsity_for(long))
    families = Families(
        2 * np.arange(n),
        np.zeros(hashing.slots, np.uint64),
        np.zeros(2 * n, np.int32),
        np.zeros(2 * n, np.int32),
        np.empty(len(hashing.hashes), np.int64),
    )
    for founders_only in (False, True):  # a founder had not met the sequences after it
        for text in texts(long):
            _join_families(text, hashing, families, founders_only)
    sides = families.like
    while not np.array_equal(sides, higher := sides[sides >> 1] ^ sides & 1):
        sides = higher
    weights = np.bincount(sides, copies[::-1][:n], 2 * n)
    ours, theirs = weights[sides], weights[sides ^ 1]
    turned[::-1][:n] = (ours < theirs) | ((ours == theirs) & (sides & 1 == 1))
    return turned


def sparsity_for(sequences: Sequence[bytes]) -> int:
    """A power of two: one k-mer in so many is enough to orient these sequences."""
    letters, shortest = sum(map(len, sequences)), min(map(len, sequences))
    return 1 << min(letters // QUICKLY_HASHED, shortest // (2 * ENOUGH_EACH)).bit_length()


@helper
def _founder(like: np.ndarray, side: int) -> int:
    """The side of its family's founder that faces as this side does."""
    while like[side >> 1] >> 1 != side >> 1:
        above = like[side >> 1]
        like[side >> 1] = like[above >> 1] ^ above & 1
        side = like[side >> 1] ^ side & 1
    return side


@compiled
def _join_families(text: Text, hashing: Hashing, families: Families, founders_only: int) -> None:
    like, holders, shared, stretches, met = families
    low = (uint64(1) << uint64(HOLDER_BITS)) - uint64(1)
    for number in range(len(text.bounds) - 1):
        own = 2 * (text.first + number)
        if founders_only and like[own >> 1] != own:
            continue
        count, sides, holder, side = hash_kmers(text, number, hashing), 0, -1, 0
        per_kmer = STRETCHES / count
        for at in range(count):  # the table is far larger than the CPU's cache
            prefetch(int64(holders.ctypes.data) + 8 * int64(slot_of(hashing.hashes[at], hashing)))
        for at in range(count):
            hashed = hashing.hashes[at]
            entry = holders[slot_of(hashed, hashing)]
            holders[slot_of(hashed, hashing)] = hashed & ~low | uint64(own) | hashed & uint64(1)
            if (entry ^ hashed) & ~low or int64(entry & low) >> 1 == own >> 1:
                continue
            found = int64(entry & low ^ hashed & uint64(1))
            if found != holder:
                holder, side = found, _founder(like, found)
            met[sides] = side
            sides += shared[side] == 0
            shared[side] += 1
            stretches[side] |= 1 << int(at * per_kmer)
        for side in met[:sides]:
            covered = 0
            for stretch in range(STRETCHES):
                covered += stretches[side] >> stretch & 1
            least = max(FEWEST_SHARED * count, MAJORITY * shared[side ^ 1])
            if covered >= FEWEST_STRETCHES and shared[side] >= least:
                a, b = _founder(like, own), _founder(like, side)
                if a >> 1 != b >> 1:
                    like[max(a, b) >> 1] = min(a, b) ^ max(a, b) & 1
        for side in met[:sides]:
            shared[side] = stretches[side] = 0
