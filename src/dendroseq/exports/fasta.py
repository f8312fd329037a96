"""Sequences as FASTA: one per cluster, each cluster's members, and the alignment."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.exports import consensus
from dendroseq.exports.cluster_lists import is_reversed
from dendroseq.exports.text import as_words, cluster_labels, create, one_line
from dendroseq.preparing.alignment import into_columns
from dendroseq.reading.columns import GAP
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import reverse_complement
from dendroseq.study import Study


def representatives(study: Study, partition: Partition) -> list[bytes]:
    """With the letters as they were given."""
    dataset, rows = study.dataset, partition.summary.representative.tolist()
    return [dataset.spellings.get(row, dataset.sequences[row]) for row in rows]


def consensuses(study: Study, partition: Partition) -> Iterator[bytes]:
    dataset, settings = study.dataset, study.settings
    members = np.split(
        partition.labels.argsort(kind="stable"), np.bincount(partition.labels).cumsum()[1:-1]
    )
    for rows, seed in zip(members, partition.summary.representative.tolist(), strict=True):
        rows, letters = consensus.voters(dataset, rows, seed), dataset.sequences[seed]
        if len(rows) == 1:
            yield letters
        elif dataset.reference:  # which may lack letters that this cluster has
            template = np.frombuffer(letters, np.uint8)
            found = into_columns((dataset.sequences[row] for row in rows), template, True, False)
            lines = np.array([line for line, _ in found])
            yield consensus.by_columns(lines, dataset.sizes[rows], template)
        elif settings.by_site:
            lines = dataset.alignment
            yield consensus.by_columns(lines[rows], dataset.sizes[rows], lines[seed])
        else:
            given = (dataset.sequences[row] for row in rows)
            facing = [
                reverse_complement(s) if is_reversed(s, letters, settings) else s for s in given
            ]
            yield consensus.by_edits(facing, dataset.sizes[rows], letters, dataset.nucleotide)


def write_representatives(study: Study, partition: Partition, path: Path) -> None:
    _write_clusters(study, partition, representatives(study, partition), path)


def write_consensus(study: Study, partition: Partition, path: Path) -> None:
    _write_clusters(study, partition, consensuses(study, partition), path)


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
