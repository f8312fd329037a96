"""`dendroseq.read` and `dendroseq.cluster`: the pipeline in memory, with no files to manage."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from dendroseq import stages
from dendroseq.errors import SettingsError
from dendroseq.exports.members import Members
from dendroseq.machine import in_threads, thread_count
from dendroseq.preparing.choices import prepare
from dendroseq.reading.annotation import annotate
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.loading import load
from dendroseq.reading.previous import previous_files
from dendroseq.result import Result
from dendroseq.search.nearest import nearest_rows
from dendroseq.settings import resolve
from dendroseq.study import Study

PathLike = str | os.PathLike[str]
FILE_KEYS = ("outdir", "cache", "chunks", "exports", "figure_formats")
LIKE_A_PATH = re.compile(
    r"/|\.(f\w{0,4}[aqns]|gbk?|gbff|embl|[ct]sv|txt|npy|xlsx|biom|aln|sto|nex|phy|ab1|seq|b?gz|bz2|xz|zst)$"
)


def read(input: PathLike | Iterable[PathLike], **keys: Any) -> Dataset:
    """Read a file, a folder or a list of files, merge the copies, and apply the filters.

    The result acts as a list of the distinct sequences, in the order of the rows of
    `distances.npy`. Its `ids` name them, `sizes` counts their copies, and `records` accounts for
    every input record. `keys` are config keys such as `kind`, `min_length` or `preset`.
    """
    paths = [input] if isinstance(input, str | os.PathLike) else list(input)
    settings = resolve(keys | {"input": paths})
    return prepare(load(settings), settings)


def cluster(input: Any = None, *, threads: int | None = None, **keys: Any) -> Result:
    """Cluster files or data in memory, and get the same answers as from `dendroseq run`.

    `input` is a path or a list of paths; a list or dict of sequences; with `kind`, an array or
    DataFrame of points or distances; or what `dendroseq.read` returned. Without it, the example
    is used. `keys` are the config keys, except those about files that a run writes. `query`
    takes sequences in the same forms as `input`.
    """
    for key in FILE_KEYS:
        if keys.get(key):
            raise SettingsError(f"{key}: dendroseq.cluster writes no files; use `dendroseq run`")
    if isinstance(input, Dataset):
        keys.setdefault("kind", input.kind)
    input = list(input) if isinstance(input, Iterator) else input
    from_files = input is None or _names_files(input)
    query = keys.pop("query", None)
    query_files = query if _names_files(query) else None
    settings = resolve(keys | {"input": input if from_files else None, "query": query_files})
    previous_files(settings)
    threads = thread_count(threads)
    settings, dataset = stages.read(settings, None if from_files else input)
    annotation = annotate(dataset, settings)
    queries = None
    if query is not None:
        queries = stages.identify(settings, dataset, threads, None if query_files else query)
    measured, _ = stages.measure(settings, dataset, None, threads)
    distances = stages.distances(settings, dataset, measured, threads)
    nearest = nearest_rows(dataset, dataset.placed, settings, threads)
    study = Study(settings, dataset, annotation, distances, nearest)
    trees = in_threads(partial(stages.build, dataset, distances), settings.linkages, threads)
    clusterings = [
        stages.cut(study, linkage, tree, None, threads)
        for linkage, tree in zip(settings.linkages, list(trees), strict=True)
    ]
    return Result(study, clusterings, Members(study, queries, threads))


def _names_files(given: Any) -> bool:
    """A list of strings holds paths, and not sequences, if some file is among them."""
    if isinstance(given, list | tuple):
        return any(
            isinstance(item, os.PathLike) or (isinstance(item, str) and _is_path(item))
            for item in given[:10]
        )
    return isinstance(given, str | os.PathLike)


def _is_path(text: str) -> bool:
    """Unlike `Path.is_file`, `isfile` takes text of any length."""
    return bool(LIKE_A_PATH.search(text)) or os.path.isfile(text)  # noqa: PTH113
