"""The consensus of a cluster: what most of its copies have at each place.

Members are aligned to the representative and vote, and then again to what they voted for. One
alignment spreads a difference beside a run of equal letters over several places; so where a fair
minority wants a change, it is tried, and kept if it brings the members closer in all.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from xxhash import xxh3_64_intdigest

from dendroseq.reading.columns import GAP, is_called
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import ambiguous_count

MOST_VOTERS, VOTING_LETTERS = 200, 2 * 10**6
ROUNDS = 4
MINORITY, MOST_TRIALS = 0.2, 200
AS_LONG = 0.8  # of the representative, or the other way round: a fragment has no vote

Edit = tuple[int, int, bytes]
"""Replace `start:stop` with these letters."""


def voters(dataset: Dataset, rows: np.ndarray, seed: int) -> np.ndarray:
    """The most abundant. Among equals a hash decides, since the order of rows favours deletions."""
    most = min(max(20, VOTING_LETTERS // len(dataset.sequences[seed])), MOST_VOTERS)
    if len(rows) <= most:
        return rows
    hashes = np.array([xxh3_64_intdigest(dataset.sequences[row]) for row in rows], np.uint64)
    return rows[np.lexsort((hashes, -dataset.sizes[rows]))[:most]]


def by_columns(lines: np.ndarray, copies: np.ndarray, seed: np.ndarray) -> bytes:
    """Of aligned sequences. Missing ends and Ns have no vote, and `seed` settles ties."""
    called = is_called(lines)
    inside = np.maximum.accumulate(called, 1) & np.maximum.accumulate(called[:, ::-1], 1)[:, ::-1]
    options = np.frombuffer(b"ACGT-", np.uint8)
    votes = np.array([copies @ (inside & (lines == x)) + 0.5 * (seed == x) for x in options])
    chosen = np.where(votes.max(axis=0) >= 1, options[votes.argmax(axis=0)], seed)
    return chosen[chosen != GAP].tobytes()


def by_edits(
    sequences: Sequence[bytes], copies: np.ndarray, seed: bytes, nucleotide: bool
) -> bytes:
    whole = [AS_LONG <= len(sequence) / len(seed) <= 1 / AS_LONG for sequence in sequences]
    if not any(whole):
        return seed
    sequences, copies = [s for s, fits in zip(sequences, whole, strict=True) if fits], copies[whole]
    unsure = nucleotide and ambiguous_count(seed)
    if not unsure and 2 * copies[[one == seed for one in sequences]].sum() >= copies.sum():
        return seed

    def cost(candidate: bytes) -> int:
        return (
            copies @ cdist(sequences, [candidate], scorer=Levenshtein.distance, score_hint=32)[:, 0]
        )

    votes = _votes(sequences, copies, seed, nucleotide)
    for _ in range(ROUNDS):
        edits = _winners(votes, int(copies.sum()), seed, nucleotide)
        if not edits:
            break
        seed = _edited(seed, edits)
        votes = _votes(sequences, copies, seed, nucleotide)
    least = cost(seed)
    trials = [
        edit for edit, count in votes.most_common(MOST_TRIALS) if count >= MINORITY * copies.sum()
    ]
    done = len(seed) + 1
    for edit in sorted(trials, reverse=True):
        if edit[2] != b"N" and edit[0] < done and (tried := cost(_edited(seed, [edit]))) < least:
            seed, least, done = _edited(seed, [edit]), tried, edit[0]
    return seed


def _votes(
    sequences: Sequence[bytes], copies: np.ndarray, seed: bytes, nucleotide: bool
) -> Counter[Edit]:
    votes = Counter[Edit]()
    for sequence, count in zip(sequences, copies.tolist(), strict=True):
        inserted: dict[int, bytes] = {}
        steps: Any = Levenshtein.editops(seed, sequence, score_hint=32).as_list()
        for tag, at, own in steps:
            letter = sequence[own : own + 1]
            if tag == "insert":
                inserted[at] = inserted.get(at, b"") + letter
            elif tag == "delete":
                votes[at, at + 1, b""] += count
            else:
                votes[at, at + 1, b"N" if nucleotide and letter not in b"ACGT" else letter] += count
        for at, letters in inserted.items():
            for length in range(1, min(len(letters), 100) + 1):  # it is a vote for each start too
                votes[at, at, letters[:length]] += count
    return votes


def _winners(votes: Counter[Edit], total: int, seed: bytes, nucleotide: bool) -> list[Edit]:
    """Per place, the change that more copies want than want none; of insertions, the longest."""
    changing, best = Counter[tuple[int, int]](), {}
    for edit in sorted(votes, key=lambda edit: (votes[edit], edit)):
        start, stop, letters = edit
        if start < stop:
            changing[start, stop] += votes[edit]
            if not (nucleotide and letters == b"N"):
                best[start, stop] = edit
        elif 2 * votes[edit] > total:
            best[start, stop] = max(edit, best.get((start, stop), edit))
    return [
        edit
        for (start, stop), edit in best.items()
        if start == stop
        or votes[edit] > total - changing[start, stop]
        or (nucleotide and edit[2] and seed[start] not in b"ACGT")
    ]


def _edited(sequence: bytes, edits: list[Edit]) -> bytes:
    letters = bytearray(sequence)
    for start, stop, new in sorted(edits, reverse=True):
        letters[start:stop] = new
    return bytes(letters)
