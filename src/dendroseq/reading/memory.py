"""Data that is already in Python, taken through the same steps as a file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import arrays, letters, quality
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.filters import NOTE
from dendroseq.reading.matrices import matrix_dataset
from dendroseq.reading.points import array_points, points_dataset
from dendroseq.reading.pool import NO_FIELDS, Entry, Pool
from dendroseq.reading.roster import record_header

SOURCE = SAMPLE = "input"


def sequence_pool(data: Any, max_ee: float | None) -> Pool:
    pool = Pool()
    if isinstance(data, Dataset):
        if max_ee is not None and max_ee < data.most_errors:
            raise InputError("max_ee needs the reads' qualities; give it to dendroseq.read as well")
        for record, sample in enumerate(data.records.samples):
            pool.add(SOURCE, sample, [_earlier_entry(data, record)])
    else:
        pool.add(SOURCE, SAMPLE, _entries(data, max_ee))
    return pool


def array_dataset(data: Any, kind: str) -> Dataset:
    """From an array, a DataFrame whose index holds the ids, or a dict of id -> point."""
    ids: list[str] = []
    if hasattr(data, "columns"):
        if kind == "matrix" and set(data.columns) == set(data.index) and data.index.is_unique:
            data = data[data.index]
        ids = list(map(str, data.index))
    elif isinstance(data, dict):
        ids, data = list(map(str, data)), list(data.values())
    array = arrays.numeric(data, SOURCE)
    if kind == "matrix":
        return matrix_dataset(array, ids, SOURCE, SAMPLE)
    return points_dataset([array_points(array, SOURCE, ids)], [SAMPLE])


def _entries(data: Any, max_ee: float | None) -> Iterator[Entry]:
    if isinstance(data, np.ndarray) and data.dtype.kind in "buif":
        raise InputError("the input is an array of numbers; set kind to 'points' or 'matrix'")
    if hasattr(data, "items") and not hasattr(data, "columns"):
        named = ((str(name), item) for name, item in data.items())
    else:
        named = ((getattr(item, "id", ""), item) for item in letters.several(data))
    for name, item in named:
        given = letters.as_bytes(item).decode(errors="replace")
        header = record_header(name, getattr(item, "description", ""))
        yield *header, given, NO_FIELDS, "" if max_ee is None else _verdict(item, max_ee)


def _verdict(item: Any, max_ee: float) -> str:
    scores = getattr(item, "letter_annotations", {}).get("phred_quality", [])
    line = bytes(min(score + quality.PHRED_33, ord("~")) for score in scores).decode()
    noisy = quality.expected_errors([line], quality.PHRED_33)[0] > max_ee
    return quality.too_noisy(max_ee) if noisy else ""


def _earlier_entry(dataset: Dataset, record: int) -> Entry:
    """A record of a dataset that was read before. If it was left out then, it stays out."""
    records, row = dataset.records, int(dataset.records.rows[record])
    header = records.given_ids.get(record, records.ids[record]), records.descriptions[record]
    fields = {name: cells[record] for name, cells in dataset.columns.items()}
    if row == LEFT_OUT:
        unknown = "N" * records.lengths[record]  # only its length is still known
        return *header, unknown, fields, records.notes[record].removeprefix(NOTE).partition(";")[0]
    return *header, dataset.spellings.get(row, dataset.sequences[row]).decode(), fields, ""
