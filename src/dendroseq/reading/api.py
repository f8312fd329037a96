"""The ways into this stage: files, or data that is already in memory."""

import os
from collections.abc import Iterable
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from dendroseq.errors import InputError
from dendroseq.reading import arrays, memory
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.dereplication import dereplicate
from dendroseq.reading.files import companions, input_files, is_table, sample_names
from dendroseq.reading.matrices import matrix_dataset
from dendroseq.reading.matrix_tables import read_square
from dendroseq.reading.pipes import without_pipes
from dendroseq.reading.points import points_dataset, read_points
from dendroseq.reading.pool import Pool
from dendroseq.reading.sequence_tables import NoSequences
from dendroseq.settings import Settings, resolve
from dendroseq.words import examples

PathLike = str | os.PathLike[str]


def read(input: PathLike | Iterable[PathLike], **settings: Any) -> Dataset:
    """Read a file, a folder or a list of files, merge the copies, and apply the filters.

    The result acts as a list of the distinct sequences, in the order of the rows of
    `distances.npy`. Its `ids` name them, `sizes` counts their copies, and `records` accounts for
    every input record. `settings` are keys such as `kind`, `min_length` or `preset`.
    """
    paths = [input] if isinstance(input, str | os.PathLike) else list(input)
    return load(resolve({**settings, "input": paths}))


def load(settings: Settings) -> Dataset:
    """The dataset that the files and pipes of `settings.input` hold."""
    with without_pipes(settings, "input") as copied:
        return _load(copied)


def _load(settings: Settings) -> Dataset:
    paths = input_files(settings.input)
    samples = sample_names(paths)
    if settings.kind == "sequences":
        dataset = _sequences(paths, samples, settings)
    elif settings.kind == "points":
        dataset = points_dataset([read_points(path) for path in paths], samples)
    else:
        dataset = _matrix(paths, samples[0])
    return _remarked(dataset, _files_remark("Not read as data", companions(settings.input)))


def from_memory(data: Any, settings: Settings) -> Dataset:
    """The dataset of a list or dict of sequences, an array, a DataFrame, or an earlier dataset."""
    if isinstance(data, Dataset) and data.kind != "sequences":
        return data
    if settings.kind != "sequences":
        return memory.array_dataset(data, settings.kind)
    return dereplicate(memory.sequence_pool(data, settings.max_ee), memory.SOURCE, settings)


def _sequences(paths: list[Path], samples: list[str], settings: Settings) -> Dataset:
    from dendroseq.reading import formats  # only this needs Biopython, which is slow to import

    pool, raw_reads, empty = Pool(), False, []
    named = set(map(Path, settings.input))
    for path, sample in zip(paths, samples, strict=True):
        name, skipped = formats.sniff(path)
        raw_reads |= name == "fastq"
        try:
            count = pool.add(
                str(path), sample, formats.entries(path, name, skipped, settings.max_ee)
            )
        except NoSequences:
            # A folder may hold a table about its samples.
            if path in named or not is_table(path):
                raise
            count = 0
        if not count:
            empty.append(path)
    source = settings.input[0] if len(settings.input) == 1 else "input"
    dataset = dereplicate(pool, source, settings)
    if raw_reads:
        dataset = replace(dataset, most_errors=inf if settings.max_ee is None else settings.max_ee)
    return _remarked(dataset, _files_remark("No sequences in", empty))


def _matrix(paths: list[Path], sample: str) -> Dataset:
    if len(paths) > 1:
        raise InputError(f"kind: matrix takes one file, but got {examples(list(map(str, paths)))}")
    array, ids = arrays.mapped(paths[0]), list[str]()
    if array is None:
        array, ids = read_square(paths[0])
    return matrix_dataset(array, ids, str(paths[0]), sample)


def _files_remark(lead: str, paths: list[Path]) -> list[str]:
    return [f"{lead}: {examples([path.name for path in paths], 10)}."] if paths else []


def _remarked(dataset: Dataset, remarks: Iterable[str]) -> Dataset:
    return replace(dataset, remarks=[*dataset.remarks, *remarks])
