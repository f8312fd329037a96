"""Each representative's members, as VSEARCH's .uc and CD-HIT's .clstr."""

from collections.abc import Iterator
from itertools import groupby
from math import isnan
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from dendroseq.cuts.clustering import Partition
from dendroseq.cuts.neighbours import to_representatives
from dendroseq.exports.text import as_words, create
from dendroseq.pairwise.matrix import Scale
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import ambiguous_count, reverse_complement
from dendroseq.settings import Settings
from dendroseq.study import Study

K = 8  # letters; long enough that the wrong strand shares few by chance
OPERATIONS = {"equal": "M", "replace": "M", "insert": "I", "delete": "D"}


class Variant(NamedTuple):
    """Records with one sequence, as they compare with their cluster's representative."""

    ids: list[str]  # of its records
    sequence: bytes  # as given
    identity: float  # in %; NaN if unknown
    strand: str


def write_uc(study: Study, partition: Partition, path: Path) -> None:
    scoring, closing = Scoring.of(study.settings), []
    with create(path) as file:
        for cluster, (name, seed, variants) in enumerate(_clusters(study, partition)):
            file.write(f"S\t{cluster}\t{len(seed)}\t*\t*\t*\t*\t*\t{name}\t*\n")
            for variant in variants:
                hit = (
                    f"H\t{cluster}\t{len(variant.sequence)}\t{_percent(variant.identity, 1)}\t"
                    f"{variant.strand}\t0\t0\t{_alignment(variant, seed, scoring)}"
                )
                file.writelines(f"{hit}\t{query}\t{name}\n" for query in variant.ids)
            abundance = partition.summary.abundance[cluster]
            closing.append(f"C\t{cluster}\t{abundance}\t*\t*\t*\t*\t*\t{name}\t*\n")
        file.writelines(closing)


def write_clstr(study: Study, partition: Partition, path: Path) -> None:
    nucleotide = study.dataset.nucleotide
    unit = "nt" if nucleotide else "aa"
    with create(path) as file:
        for cluster, (name, seed, variants) in enumerate(_clusters(study, partition)):
            lines = [f"{len(seed)}{unit}, >{name}... *"]
            for ids, sequence, identity, strand in variants:
                likeness = f"{strand}/" * nucleotide + f"{_percent(identity, 2)}%"
                lines += [f"{len(sequence)}{unit}, >{member}... at {likeness}" for member in ids]
            file.write(f">Cluster {cluster}\n")
            file.writelines(f"{number}\t{line}\n" for number, line in enumerate(lines))


def _percent(identity: float, digits: int) -> str:
    return "*" if isnan(identity) else f"{identity:.{digits}f}"


def _clusters(study: Study, partition: Partition) -> Iterator[tuple[str, bytes, list[Variant]]]:
    """Per cluster: its representative's id and sequence, and all of its other records."""
    dataset, records = study.dataset, study.dataset.records
    word = as_words(records.ids)
    sequences, held = dataset.sequences + dataset.placed.sequences, dataset.held.tolist()
    labels, identities = partition.of_records(dataset).tolist(), _identities(study, partition)
    members = sorted(
        (labels[record], held[record], records.is_turned(record), records.ids[record])
        for record in np.flatnonzero(labels).tolist()
    )
    for label, cluster in groupby(members, key=itemgetter(0)):
        row = partition.summary.representative[label - 1]
        name, seed, variants = dataset.names[row], sequences[row], []
        for (number, turned), alike in groupby(cluster, key=itemgetter(1, 2)):
            if ids := [word(member[3]) for member in alike if member[3] != name]:
                sequence = sequences[number]
                minus = is_reversed(sequence, seed, study.settings) != turned
                given = reverse_complement(sequence) if turned else sequence
                variants.append(Variant(ids, given, identities[number], "-" if minus else "+"))
        yield word(name), seed, variants


def _identities(study: Study, partition: Partition) -> list[float]:
    """With its representative: of each row, and then of each placed sequence."""
    dataset, settings = study.dataset, study.settings
    seeds = partition.summary.representative[np.append(partition.labels, partition.placed) - 1]
    distances = to_representatives(study, partition)
    if not settings.normalize:
        lengths = Pairs(dataset.sequences + dataset.placed.sequences).lengths
        scale = Scale(lengths, 1, 0) if settings.by_site else Scoring.of(settings).scale(lengths)
        distances /= scale.of(np.arange(len(seeds)), seeds)
    return (100 * (1 - distances)).tolist()


def is_reversed(sequence: bytes, seed: bytes, settings: Settings) -> bool:
    if settings.strand != "both":
        return False
    strands = sequence, reverse_complement(sequence)
    if _is_plain(sequence + seed, Scoring.of(settings)):
        costs = settings.gap, settings.gap, settings.mismatch
        plus, minus = (Levenshtein.distance(one, seed, weights=costs) for one in strands)
        return minus < plus
    # rapidfuzz would be misled by overhangs and Ns.
    words = _words(seed)
    plus, minus = (len(_words(one) & words) for one in strands)
    return minus > plus


def _is_plain(letters: bytes, scoring: Scoring) -> bool:
    """Whether rapidfuzz aligns these as the distance does."""
    return (scoring if ambiguous_count(letters) else scoring.literal).is_levenshtein


def _words(sequence: bytes) -> set[bytes]:
    found = {sequence[at : at + K] for at in range(len(sequence) - K + 1)}
    return {word for word in found if b"N" not in word}


def _alignment(variant: Variant, seed: bytes, scoring: Scoring) -> str:
    """In VSEARCH's CIGAR, where I is a letter that only the seed has. `*` stands for none."""
    query = variant.sequence if variant.strand == "+" else reverse_complement(variant.sequence)
    if query == seed:
        return "="
    if not _is_plain(query + seed, scoring) or scoring.mismatch != scoring.gap:
        return "*"
    cigar = ""
    steps = Levenshtein.opcodes(query, seed, score_hint=1)
    for letter, run in groupby(steps, key=lambda step: OPERATIONS[step.tag]):
        length = sum(max(s.src_end - s.src_start, s.dest_end - s.dest_start) for s in run)
        cigar += f"{length}{letter}" if length > 1 else letter
    return cigar
