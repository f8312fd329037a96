"""Which records a row holds."""

import numpy as np

from dendroseq.reading.dataset import LEFT_OUT, Dataset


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
