"""Sequences as FASTA: one per cluster, each cluster's members, and the alignment."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.exports import consensus
from dendroseq.exports.cluster_lists import is_reversed
from dendroseq.exports.text import as_words, cluster_labels, create, one_line
from dendroseq.machine import in_threads
from dendroseq.preparing.alignment import into_columns
from dendroseq.reading.columns import GAP
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import reverse_complement
from dendroseq.study import Study

WORTH_THREADS = 1000  # letters


def representatives(study: Study, partition: Partition) -> list[bytes]:
    """With the letters as they were given."""
    dataset, rows = study.dataset, partition.summary.representative.tolist()
    return [dataset.spellings.get(row, dataset.sequences[row]) for row in rows]


def consensuses(study: Study, partition: Partition, threads: int = 1) -> list[bytes]:
    seeds, counts = partition.summary.representative.tolist(), np.bincount(partition.labels)
    found = [study.dataset.sequences[seed] for seed in seeds]
    order, ends = partition.labels.argsort(kind="stable"), counts.cumsum()
    several = np.flatnonzero(counts[1:] > 1).tolist()

    def of_cluster(k: int) -> bytes:
        return _consensus(study, order[ends[k] : ends[k + 1]], seeds[k])

    # On short sequences most of the time is Python's, and threads would only wait for each other.
    threads = threads if study.dataset.lengths.mean() > WORTH_THREADS else 1
    for k, letters in zip(several, in_threads(of_cluster, several, threads), strict=True):
        found[k] = letters
    return found


def _consensus(study: Study, members: np.ndarray, seed: int) -> bytes:
    dataset, settings = study.dataset, study.settings
    rows, letters = consensus.voters(dataset, members, seed), dataset.sequences[seed]
    given, copies = [dataset.sequences[row] for row in rows], dataset.sizes[rows]
    if dataset.reference:  # which may lack letters that this cluster has
        template = np.frombuffer(letters, np.uint8)
        lines = np.array([line for line, _ in into_columns(given, template, True, False)])
        return consensus.by_columns(lines, copies, template)
    if settings.by_site:
        return consensus.by_columns(dataset.alignment[rows], copies, dataset.alignment[seed])
    facing = [reverse_complement(s) if is_reversed(s, letters, settings) else s for s in given]
    return consensus.by_edits(facing, copies, letters, dataset.nucleotide)


def write_representatives(study: Study, partition: Partition, path: Path) -> None:
    _write_clusters(study, partition, representatives(study, partition), path)


def write_consensus(study: Study, partition: Partition, path: Path, threads: int = 1) -> None:
    _write_clusters(study, partition, consensuses(study, partition, threads), path)


def write_members(study: Study, partition: Partition, path: Path) -> None:
    """A folder with a file for each cluster, with its records in input order."""
    dataset, records = study.dataset, study.dataset.records
    word = as_words(records.ids)
    clusters, names, held = partition.of_records(dataset), partition.names, dataset.held.tolist()
    sequences, order = dataset.sequences + dataset.placed.sequences, clusters.argsort(kind="stable")
    path.mkdir()
    for cluster, members in groupby(
        order[clusters[order] > 0].tolist(), clusters.tolist().__getitem__
    ):
        with create(path / f"{names[cluster - 1]}.fa") as file:
            for record in members:
                header = f"{word(records.ids[record])} {one_line(records.descriptions[record])}"
                file.write(f">{header.strip()}\n{sequences[held[record]].decode()}\n")


def write_alignment(dataset: Dataset, path: Path) -> None:
    """Every record that has a place in it, in input order."""
    ids, word, held = dataset.records.ids, as_words(dataset.records.ids), dataset.held
    lines = [*dataset.alignment, *dataset.placed.alignment]
    with create(path) as file:
        for record in dataset.listed.tolist():
            if (lines[held[record]] != GAP).any():
                file.write(f">{word(ids[record])}\n{lines[held[record]].tobytes().decode()}\n")


def _write_clusters(
    study: Study, partition: Partition, sequences: Iterable[bytes], path: Path
) -> None:
    """Cluster 1 first. Where the input has `;size=`, every header has it, with the abundance."""
    records, labels = study.dataset.records, cluster_labels(study, partition)
    sized = any(";size=" in " ".join(texts) for texts in (records.ids, set(records.descriptions)))
    clusters = zip(labels, sequences, partition.summary.abundance.tolist(), strict=True)
    with create(path) as file:
        for cluster, (label, letters, copies) in enumerate(clusters, 1):
            name = f"{label.removesuffix(';')};size={copies}" if sized else label
            file.write(f">{name} cluster={cluster} abundance={copies}\n{letters.decode()}\n")
