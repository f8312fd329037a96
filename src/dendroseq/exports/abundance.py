"""Copies by cluster and sample: the classic OTU table, and BIOM 1.0."""

import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from dendroseq import __version__
from dendroseq.cuts.clustering import Partition
from dendroseq.exports.text import (
    CELLS_AT_ONCE,
    cells,
    cluster_labels,
    create,
    numerals,
    pick,
    write_lines,
)
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.roster import natural
from dendroseq.study import Study


def write_otu_table(study: Study, partition: Partition, path: Path) -> None:
    dataset = study.dataset
    samples, entries = _counts(dataset, partition)
    names = cells(cluster_labels(dataset, partition))
    clusters = np.ascontiguousarray(entries[:, 0])
    step = max(1, CELLS_AT_ONCE // len(samples))
    with create(path) as file:
        write_lines(file, [["#OTU ID", *cells(samples)]])
        for start in range(0, len(names), step):
            some = names[start : start + step]
            cluster, sample, copies = entries[
                slice(*clusters.searchsorted([start, start + step]))
            ].T
            block = np.zeros((len(some), len(samples)), np.int64)
            block[cluster - start, sample] = copies
            write_lines(file, np.column_stack([np.array(some, object), numerals(block)]).tolist())


def write_biom(study: Study, partition: Partition, path: Path) -> None:
    dataset = study.dataset
    samples, entries = _counts(dataset, partition)
    names = cluster_labels(dataset, partition)
    table = {
        "id": None,
        "format": "Biological Observation Matrix 1.0.0",
        "format_url": "http://biom-format.org",
        "type": "OTU table",
        "generated_by": f"dendroseq {__version__}",
        "date": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S"),
        "matrix_type": "sparse",
        "matrix_element_type": "int",
        "shape": [len(names), len(samples)],
        "rows": [{"id": name, "metadata": None} for name in names],
        "columns": [{"id": sample, "metadata": None} for sample in samples],
        "data": entries.tolist(),
    }
    with create(path) as file:
        file.write(json.dumps(table) + "\n")


def _counts(dataset: Dataset, partition: Partition) -> tuple[list[str], np.ndarray]:
    """All samples, and a line (cluster from 0, sample, copies) per count above 0, rising."""
    records, kept = dataset.records, dataset.records.kept
    samples = sorted(set(records.samples), key=natural)
    column = {sample: place for place, sample in enumerate(samples)}
    sample = np.array([column[name] for name in pick(records.samples, kept)])
    cluster = partition.labels[records.rows[kept]] - 1
    filled, place = np.unique(cluster * len(samples) + sample, return_inverse=True)
    copies = np.zeros(len(filled), np.int64)
    np.add.at(copies, place, records.sizes[kept])
    return samples, np.column_stack([*np.divmod(filled, len(samples)), copies])
