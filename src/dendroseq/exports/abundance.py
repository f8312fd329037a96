"""Copies by cluster and sample: the classic OTU table, and BIOM 1.0."""

import json
from pathlib import Path
from typing import Any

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
from dendroseq.reading.dataset import Counts, Dataset
from dendroseq.reading.records import natural
from dendroseq.study import Study


def write_otu_table(study: Study, partition: Partition, path: Path) -> None:
    samples, counts = sample_counts(study.dataset, partition.of_records(study.dataset))
    names = np.array(cells(cluster_labels(study, partition)), object)
    step = max(1, CELLS_AT_ONCE // len(samples))
    with create(path) as file:
        write_lines(file, [["#OTU ID", *cells(samples)]])
        for start in range(0, len(names), step):
            block = numerals(counts[start : start + step].toarray())
            write_lines(file, np.column_stack([names[start : start + step], block]).tolist())


def write_biom(study: Study, partition: Partition, path: Path) -> None:
    dataset = study.dataset
    samples, counts = sample_counts(dataset, partition.of_records(dataset))
    entries = counts.tocoo()
    names = cluster_labels(study, partition)
    table = {
        "id": None,
        "format": "Biological Observation Matrix 1.0.0",
        "format_url": "http://biom-format.org",
        "type": "OTU table",
        "generated_by": f"dendroseq {__version__}",
        "date": "1970-01-01T00:00:00",  # required; a real one would change the bytes of every run
        "matrix_type": "sparse",
        "matrix_element_type": "int",
        "shape": [len(names), len(samples)],
        "rows": [{"id": name, "metadata": None} for name in names],
        "columns": [{"id": sample, "metadata": None} for sample in samples],
        "data": np.column_stack([entries.row, entries.col, entries.data]).tolist(),
    }
    with create(path) as file:
        file.write(json.dumps(table) + "\n")


def sample_counts(dataset: Dataset, labels: np.ndarray) -> tuple[list[str], Any]:
    """All samples, and the sparse table of clusters by samples. Labels are per record, from 1."""
    from scipy import sparse

    records, count = dataset.records, len(dataset.records.ids)
    divided = records.counts or Counts([], np.zeros(count + 1, int), *np.zeros((2, 0), int))
    whole = np.flatnonzero((np.diff(divided.starts) == 0) & (records.sizes > 0))
    own = pick(records.samples, whole)
    samples = sorted({*own, *divided.samples}, key=natural)
    column = {sample: place for place, sample in enumerate(samples)}
    shape, places = (count, len(samples)), np.array([column[s] for s in divided.samples], np.int32)
    inside = np.flatnonzero(labels)
    members = labels[inside] - 1, inside
    clusters = sparse.csr_array((np.ones_like(inside), members), (labels.max(), count))
    table = clusters @ sparse.csr_array(
        (divided.copies, places[divided.columns], divided.starts), shape
    )
    table += clusters @ sparse.csr_array(
        (records.sizes[whole], (whole, [column[s] for s in own])), shape
    )
    return samples, table.sorted_indices()
