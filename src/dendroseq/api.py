"""`dendroseq.cluster`: the whole pipeline in memory, with no files to manage."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from dendroseq import stages
from dendroseq.errors import DendroseqError, SettingsError
from dendroseq.exports.members import Members
from dendroseq.machine import in_threads, thread_count
from dendroseq.reading.annotation import annotate
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.previous import previous_files
from dendroseq.result import Result
from dendroseq.search.nearest import Queries
from dendroseq.settings import resolve
from dendroseq.settings.keys import TABLE_KEYS
from dendroseq.study import Study

FILE_KEYS = ("outdir", "chunks", "exports", "figure_formats")
LIKE_A_PATH = re.compile(
    r"/|\.(f\w{0,4}[aqns]|gbk?|gbff|embl|[ct]sv|txt|npy|xlsx|biom|aln|sto|nex|phy|ab1|seq|b?gz|bz2|xz|zst)$"
)


def cluster(input: Any = None, *, threads: int | None = None, **keys: Any) -> Result:
    """Cluster files or data in memory, and get the same answers as from `dendroseq run`.

    `input` is a path or a list of paths; a list, dict or DataFrame of sequences; with `kind`, an
    array or DataFrame of points or distances; or what `dendroseq.read` returned. Without it, the
    example is used. `keys` are the config keys, except those about files that a run writes.
    `query` takes sequences in the same forms as `input`, and `metadata` and `counts` take
    DataFrames too. Distances are kept only if `cache` names a folder.
    """
    for key in FILE_KEYS:
        if keys.get(key):
            raise SettingsError(f"{key}: dendroseq.cluster writes no files; use `dendroseq run`")
    if isinstance(input, Dataset):
        keys.setdefault("kind", input.kind)
    keys["input"] = list(input) if isinstance(input, Iterator) else input
    with _frames_as_files(keys) as keys:
        given = {key: keys.get(key) for key in ("input", "query")}
        data = {key: value for key, value in given.items() if not _names_files(value)}
        settings, threads = resolve(keys | dict.fromkeys(data)), thread_count(threads)
        previous_files(settings)
        settings, dataset = stages.read(settings, data.get("input"))
        annotation, queries = annotate(dataset, settings), None
        if given["query"] is not None:
            queries = stages.identify(settings, dataset, threads, data.get("query"))
    cache = Path(settings.cache) if keys.get("cache") else None
    measured, _ = stages.measure(settings, dataset, cache, threads)
    return finish(
        stages.study_of(settings, dataset, annotation, measured, threads), queries, cache, threads
    )


def finish(study: Study, queries: Queries | None, cache: Path | None, threads: int) -> Result:
    """Builds and cuts the trees."""
    linkages = study.settings.linkages
    trees = list(
        in_threads(partial(stages.build, study.dataset, study.distances), linkages, threads)
    )
    clusterings = [
        stages.cut(study, linkage, tree, cache, threads)
        for linkage, tree in zip(linkages, trees, strict=True)
    ]
    return Result(study, clusterings, Members(study, queries, threads), cache)


@contextmanager
def _frames_as_files(keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """So that a DataFrame is read by the very rules that a saved table is."""
    of_sequences = ["input"] * (keys.get("kind", "sequences") == "sequences")
    names = [
        key
        for key in (*of_sequences, "query", *TABLE_KEYS)
        if isinstance(keys.get(key), pd.DataFrame)
    ]
    if not names:
        yield keys
        return
    with TemporaryDirectory() as folder:
        for key in names:
            frame = keys[key].convert_dtypes()  # or one missing value would turn each 1 into 1.0
            numbered = frame.index.name is None and frame.index.dtype.kind in "iu"
            has_ids = not frame.index.equals(pd.RangeIndex(len(frame))) and not (
                numbered and key in TABLE_KEYS
            )
            path, label = Path(folder, f"{key}.tsv"), "index" if numbered else None
            frame.to_csv(path, sep="\t", index=has_ids or not numbered, index_label=label)
        try:
            yield keys | {key: Path(folder, f"{key}.tsv") for key in names}
        except DendroseqError as error:
            message = re.sub(rf"{re.escape(folder)}/(\w+)\.tsv", r"\1", str(error))
            raise type(error)(message) from None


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
