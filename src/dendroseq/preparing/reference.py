"""The sequence that all others are aligned to: the user's, or a long and typical record."""

from collections.abc import Sequence

import numpy as np

from dendroseq.compiling import compiled, uint64
from dendroseq.errors import SettingsError
from dendroseq.reading.columns import GAP
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.files import reference_file
from dendroseq.reading.kmers import Hashing, Text, hash_kmers, rare_k, slot_of, texts
from dendroseq.reading.letters import ambiguous_count
from dendroseq.reading.loading import load
from dendroseq.settings import Settings, resolve
from dendroseq.words import quoted

# Cubes of the numbers of other holders, summed, tell the main marker from a rare and longer one.
LEAST_KINSHIP = 0.05
LOW_BITS = 26  # of an entry in the table: the last sequence to hold the k-mer


def reference_of(dataset: Dataset, settings: Settings) -> tuple[str, bytes]:
    """Its name, as the key `reference` takes it, and its letters."""
    if (given := settings.reference) is None:
        row = _typical_row(dataset, np.arange(len(dataset)))
        return dataset.names[row], dataset.sequences[row]
    if reference_file(settings):
        found = load(resolve({"input": given, "strand": "plus"}))
        if len(found) > 1 or not found.nucleotide:
            raise SettingsError(f"reference: {given} should hold one sequence of DNA or RNA")
        return given, found.sequences[0]
    if given not in dataset.records.ids:
        raise SettingsError(
            f"reference: {quoted(given)} is neither a file nor the id of a record; "
            f"ids look like {quoted(dataset.names[0])}"
        )
    record = dataset.records.ids.index(given)
    if (row := dataset.records.rows[record]) == LEFT_OUT:
        raise SettingsError(
            f"reference: {quoted(given)} was {dataset.records.notes[record]}; "
            "name another, or give it as a file"
        )
    return given, dataset.sequences[row]


def typical_line(dataset: Dataset) -> np.ndarray:
    """Of an input that came aligned. It stands in for a reference."""
    return dataset.alignment[
        _typical_row(dataset, np.flatnonzero((dataset.alignment != GAP).any(axis=1)))
    ]


def _typical_row(dataset: Dataset, rows: np.ndarray) -> int:
    """Fragments and records full of Ns have no say, so adding some changes no distance."""
    lengths = dataset.lengths[rows]
    unknown = np.array([ambiguous_count(dataset.sequences[row]) for row in rows]) / lengths
    sound = rows[
        (lengths >= np.quantile(lengths, 0.75) / 2) & (unknown <= np.median(unknown) + 0.05)
    ]
    rows = sound if len(sound) else rows
    return int(rows[_most_typical([dataset.sequences[row] for row in rows])])


def _most_typical(sequences: Sequence[bytes]) -> int:
    """Each of a sequence's k-mers scores the logarithm of the number of sequences that hold it.

    So length counts where others have the same letters, and Ns and private changes count against.
    """
    hashing = Hashing.of(sequences, rare_k(sum(map(len, sequences)), 4))
    entries, holders = np.zeros(hashing.slots, np.uint64), np.zeros(hashing.slots, np.int32)
    scores, kinship = np.zeros((2, len(sequences)))
    logarithms = np.log(np.arange(len(sequences) + 1).clip(1))
    for scoring in (False, True):
        entries &= ~np.uint64(2**LOW_BITS - 1)
        for text in texts(sequences):
            _tally(text, hashing, entries, holders, scoring, logarithms, scores, kinship)
    scores[kinship < LEAST_KINSHIP * kinship.max()] = -1
    return len(scores) - 1 - int(scores[::-1].argmax())


@compiled
def _tally(
    text: Text,
    hashing: Hashing,
    entries: np.ndarray,
    holders: np.ndarray,
    scoring: int,
    logarithms: np.ndarray,
    scores: np.ndarray,
    kinship: np.ndarray,
) -> None:
    """Counts the holders of each k-mer or, once that is done, scores each sequence."""
    for number in range(len(text.bounds) - 1):
        own, score, cubes = text.first + number, 0.0, 0.0
        for hashed in hashing.hashes[: hash_kmers(text, number, hashing)]:
            slot, kmer = slot_of(hashed, hashing), hashed >> uint64(LOW_BITS)
            entry = kmer << uint64(LOW_BITS) | uint64(own + 1)
            if entries[slot] == entry:  # a repeat counts once
                continue
            if entries[slot] >> uint64(LOW_BITS) == kmer:
                entries[slot] = entry
                holders[slot] += not scoring
                others = holders[slot] - 1.0
                score, cubes = score + logarithms[holders[slot]], cubes + others * others * others
            elif not scoring and holders[slot] > 1:  # of two k-mers in a slot, the commoner stays
                holders[slot] -= 1
            elif not scoring:
                entries[slot], holders[slot] = entry, 1
        scores[own], kinship[own] = score, cubes
