"""The square matrix over records, in input order, written a few lines at a time."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from dendroseq.errors import InputError
from dendroseq.exports.text import (
    CELLS_AT_ONCE,
    as_words,
    cells,
    create,
    numerals,
    pick,
    write_lines,
)
from dendroseq.machine import require_disk
from dendroseq.pairwise.matrix import Matrix
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings
from dendroseq.settings.keys import MATRIX_EXPORTS

MAX_RECORDS = 100_000  # tens of gigabytes already


def check_size(settings: Settings, dataset: Dataset) -> None:
    """Refuses a square matrix that is too large to write. Call this before any work."""
    records, remedy = len(dataset.records.kept), "use distances.npy, which merges copies"
    for name in MATRIX_EXPORTS.keys() & settings.exports:
        if records > MAX_RECORDS:
            raise InputError(
                f"exports: '{name}' has a line and a column for each record, and {records:,} are "
                f"past the limit of {MAX_RECORDS:,}; {remedy}"
            )
        least = 2.0 * records**2  # a digit and a tab
        require_disk({Path(settings.outdir).absolute(): least}, f"exports: '{name}'", remedy)


def write_tsv(dataset: Dataset, matrix: Matrix, path: Path) -> None:
    ids = cells(_ids(dataset))
    with create(path) as file:
        write_lines(file, [["", *ids]])
        for name, line in zip(ids, _lines(dataset, matrix), strict=True):
            write_lines(file, [[name, *line]])


def write_phylip(dataset: Dataset, matrix: Matrix, path: Path) -> None:
    """Relaxed PHYLIP. Names are padded so that those of up to ten letters are also strict."""
    ids = list(map(as_words(dataset.records.ids), _ids(dataset)))
    with create(path) as file:
        file.write(f"{len(ids):5}\n")
        for name, line in zip(ids, _lines(dataset, matrix), strict=True):
            file.write(f"{name:10} {' '.join(line)}\n")


def write_pickle(dataset: Dataset, matrix: Matrix, path: Path) -> None:
    """A pandas DataFrame. Its cells pass through a scratch file, since they may not fit memory."""
    import pandas as pd

    ids = _ids(dataset)
    dtype = np.dtype(np.float64) if matrix.scale else matrix.values.dtype
    with TemporaryFile(dir=path.parent) as scratch, path.open("wb") as file:
        for block in _blocks(dataset, matrix):
            scratch.write(block.astype(dtype).tobytes())
        scratch.flush()
        square = np.asarray(np.memmap(scratch, dtype, "r+", shape=(len(ids), len(ids))))
        pickle.dump(pd.DataFrame(square, ids, ids, copy=False), file, protocol=5)


def _ids(dataset: Dataset) -> list[str]:
    return pick(dataset.records.ids, dataset.records.kept)


def _blocks(dataset: Dataset, matrix: Matrix) -> Iterator[np.ndarray]:
    rows = dataset.records.kept_rows
    step = max(1, CELLS_AT_ONCE // len(rows))
    for start in range(0, len(rows), step):
        yield matrix.between(rows[start : start + step, None], rows)


def _lines(dataset: Dataset, matrix: Matrix) -> Iterator[list[str]]:
    for block in _blocks(dataset, matrix):
        yield from numerals(block).tolist()
