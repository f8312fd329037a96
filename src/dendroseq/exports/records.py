"""Which records a row holds, and what a cluster is called."""

import re
from itertools import count

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.reading.dataset import LEFT_OUT, Dataset

SIZE = re.compile(r";size=\d+(;$)?")


def clustered(dataset: Dataset) -> np.ndarray:
    """The records that have a row, in input order."""
    return np.flatnonzero(dataset.records.rows != LEFT_OUT)


def by_row(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """`records, starts`: row r holds `records[starts[r]:starts[r + 1]]`, in the order of ids."""
    ids, rows = dataset.records.ids, dataset.records.rows
    records = np.array(sorted(clustered(dataset).tolist(), key=ids.__getitem__))
    records = records[rows[records].argsort(kind="stable")]
    return records, rows[records].searchsorted(np.arange(len(dataset) + 1))


def pick(texts: list[str], places: np.ndarray) -> list[str]:
    return [texts[place] for place in places.tolist()]


def cluster_labels(dataset: Dataset, partition: Partition) -> list[str]:
    """Each representative's id without its own `;size=`, numbered where only that told it apart."""
    ids = pick(dataset.names, partition.summary.representative)
    labels = [SIZE.sub("", name) for name in ids]
    taken, given = set(labels), set(ids)
    for cluster, name in enumerate(ids):
        label = stem = labels[cluster]
        if label != name:
            numbers = count(2)
            while label in given or (label != stem and label in taken):
                label = re.sub("(?=;)|$", f"_{next(numbers)}", stem, count=1)
            given.add(label)
            labels[cluster] = label
    return labels
