"""Sequences as FASTA: the representatives, and the alignment."""

from itertools import chain
from pathlib import Path

from dendroseq.cuts.clustering import Partition
from dendroseq.exports.text import as_words, cluster_labels, create
from dendroseq.reading.columns import GAP
from dendroseq.reading.dataset import LEFT_OUT, Dataset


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


def write_alignment(dataset: Dataset, path: Path) -> None:
    """Every record that has a place in it, in input order."""
    records, word = dataset.records, as_words(dataset.records.ids)
    placed = dict(zip(dataset.placed.records.tolist(), dataset.placed.held.tolist(), strict=True))
    with create(path) as file:
        for record in dataset.listed.tolist():
            row = records.rows[record]
            line = (
                dataset.placed.alignment[placed[record]]
                if row == LEFT_OUT
                else dataset.alignment[row]
            )
            if (line != GAP).any():
                file.write(f">{word(records.ids[record])}\n{line.tobytes().decode()}\n")
