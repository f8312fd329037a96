"""Representatives as FASTA, and each one's members as VSEARCH's .uc and CD-HIT's .clstr."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from dendroseq.cuts.clustering import Partition
from dendroseq.exports.text import as_words, by_row, cluster_labels, create, pick
from dendroseq.pairwise.kmers import kmers, strand_support
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import reverse_complement
from dendroseq.study import Study

K = 8  # letters; long enough that the wrong strand shares few by chance
OPERATIONS = {"equal": "M", "replace": "M", "insert": "I", "delete": "D"}


class Variant(NamedTuple):
    """One row, as it compares with its cluster's representative."""

    ids: list[str]  # of its records
    sequence: bytes
    identity: float  # in %
    strand: str


def write_uc(study: Study, partition: Partition, path: Path) -> None:
    scoring, closing = Scoring.of(study.settings), []
    with create(path) as file:
        for cluster, (name, seed, variants) in enumerate(_clusters(study, partition)):
            file.write(f"S\t{cluster}\t{len(seed)}\t*\t*\t*\t*\t*\t{name}\t*\n")
            for variant in variants:
                hit = (
                    f"H\t{cluster}\t{len(variant.sequence)}\t{variant.identity:.1f}\t"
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
                likeness = f"{strand}/{identity:.2f}%" if nucleotide else f"{identity:.2f}%"
                lines += [f"{len(sequence)}{unit}, >{member}... at {likeness}" for member in ids]
            file.write(f">Cluster {cluster}\n")
            file.writelines(f"{number}\t{line}\n" for number, line in enumerate(lines))


def _clusters(study: Study, partition: Partition) -> Iterator[tuple[str, bytes, list[Variant]]]:
    """Per cluster: its representative's id and sequence, and all of its other records."""
    dataset, scoring = study.dataset, Scoring.of(study.settings)
    records, starts = by_row(dataset)
    word = as_words(dataset.records.ids)
    ids = list(map(word, pick(dataset.records.ids, records)))
    rows = np.arange(len(dataset))
    seeds = partition.summary.representative[partition.labels - 1]
    distances = study.distances.between(rows, seeds)
    if not study.settings.normalize:
        distances = distances / scoring.scale(dataset.lengths).of(rows, seeds)
    identities = (100 * (1 - distances)).tolist()

    order = partition.labels.argsort(kind="stable").tolist()
    for seed_row, members in groupby(order, key=seeds.tolist().__getitem__):
        name, seed = word(dataset.names[seed_row]), dataset.sequences[seed_row]
        variants = []
        for row in members:
            if others := [other for other in ids[starts[row] : starts[row + 1]] if other != name]:
                sequence = dataset.sequences[row]
                strand = _strand(sequence, seed, scoring)
                variants.append(Variant(others, sequence, identities[row], strand))
        yield name, seed, variants


def _strand(sequence: bytes, seed: bytes, scoring: Scoring) -> str:
    if scoring.strand == "plus":
        return "+"
    strands = sequence, reverse_complement(sequence)
    if scoring.is_levenshtein:
        costs = scoring.gap, scoring.gap, scoring.mismatch
        plus, minus = (Levenshtein.distance(one, seed, weights=costs) for one in strands)
    else:  # rapidfuzz would be misled by overhangs and Ns
        plus, minus = (-shared for shared in strand_support(sequence, kmers(seed, K), K))
    return "+" if plus <= minus else "-"


def _alignment(variant: Variant, seed: bytes, scoring: Scoring) -> str:
    """In VSEARCH's CIGAR, where I is a letter that only the seed has. `*` stands for none."""
    query = variant.sequence if variant.strand == "+" else reverse_complement(variant.sequence)
    if query == seed:
        return "="
    if not scoring.is_levenshtein or scoring.mismatch != scoring.gap:
        return "*"
    cigar = ""
    steps = Levenshtein.opcodes(query, seed, score_hint=1)
    for letter, run in groupby(steps, key=lambda step: OPERATIONS[step.tag]):
        length = sum(max(s.src_end - s.src_start, s.dest_end - s.dest_start) for s in run)
        cigar += f"{length}{letter}" if length > 1 else letter
    return cigar


def write_representatives(dataset: Dataset, partition: Partition, path: Path) -> None:
    """FASTA, cluster 1 first, with the letters as they were given. For sequences only.

    Where the input has `;size=`, every header has it, and it is the cluster's abundance.
    """
    summary, records = partition.summary, dataset.records
    labels = cluster_labels(dataset, partition)
    sized = any(";size=" in text for text in chain(records.ids, records.descriptions))
    clusters = zip(labels, summary.representative.tolist(), summary.abundance.tolist(), strict=True)
    with create(path) as file:
        for cluster, (label, row, copies) in enumerate(clusters, 1):
            letters = dataset.spellings.get(row, dataset.sequences[row]).decode()
            name = f"{label.removesuffix(';')};size={copies}" if sized else label
            file.write(f">{name} cluster={cluster} abundance={copies}\n{letters}\n")
