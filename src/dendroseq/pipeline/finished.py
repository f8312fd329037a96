"""`dendroseq.load`: a finished run as a result."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from dendroseq import stages
from dendroseq.api import finish
from dendroseq.condensed import pair_count
from dendroseq.errors import InputError
from dendroseq.exports.members import Members
from dendroseq.machine import thread_count
from dendroseq.pipeline import WORK
from dendroseq.pipeline.job import Job, mapped
from dendroseq.pipeline.receipts import input_checksums, read_json
from dendroseq.reading.annotation import annotate
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.previous import result_lines
from dendroseq.result import Result
from dendroseq.settings import Settings, resolve

RELEASED = {"distance": "edit", "max_ambiguous": "50%"}  # what 0.1.0 did without these keys


def load(outdir: str | os.PathLike[str], threads: int | None = None) -> Result:
    """The results in a folder that `dendroseq run` or `snakemake` wrote."""
    folder, threads = Path(outdir).expanduser(), thread_count(threads)
    record = read_json(folder / "run.json")
    if "settings" not in record:
        raise InputError(f"{folder}: holds no finished run; name the outdir of one")
    settings = resolve(RELEASED | record["settings"])
    with suppress(OSError, ValueError, msgspec.MsgspecError):
        return _from_working_files(folder, settings, threads)
    return _from_input(folder, settings, record, threads)


def _from_working_files(folder: Path, settings: Settings, threads: int) -> Result:
    """As the last job of the run saw them."""
    work = folder / WORK
    flags = {
        "dataset": ["dataset.msgpack", "numbers.npy", "alignment.npy", "found.json"],
        "distances": ["../distances.npy" if settings.tree else "components.npy", "nearest.msgpack"],
        "annotation": [f"{'labels' if settings.label_by else 'groups'}.annotation.msgpack"],
        "clustering": [f"{linkage}.msgpack" for linkage in settings.linkages],
        "queries": ["queries.msgpack"] * bool(settings.query),
    }
    paths = {flag: [str(work / name) for name in names] for flag, names in flags.items()}
    job = Job("load", paths | {"threads": [str(threads)]}, settings, True, 0)
    return Result(
        job.study, job.clusterings, Members(job.study, job.queries, threads), _cache(settings)
    )


def _from_input(folder: Path, settings: Settings, record: dict[str, Any], threads: int) -> Result:
    """For results that travelled without their working files, or that another version wrote."""
    sums = [file["sha256"] for file in record["inputs"]]
    if not all(Path(file["path"]).is_file() for file in record["inputs"]) or sums != [
        file["sha256"] for file in input_checksums(settings)
    ]:
        raise InputError(
            f"{folder}: its input has moved or changed, and {WORK} lacks a copy that this version "
            "reads; put the input back, or run again"
        )
    settings, dataset = stages.read(replace(settings, exports=()))
    annotation, dataset = annotate(dataset, settings), _as_listed(dataset, folder)
    measured = mapped(folder / "distances.npy") if settings.tree else None
    if measured is None or len(measured) != pair_count(len(dataset)):
        measured = stages.measure(settings, dataset, _cache(settings), threads)[0]
    study = stages.study_of(settings, dataset, annotation, measured, threads)
    queries = stages.identify(settings, dataset, threads) if settings.query else None
    return finish(study, queries, _cache(settings), threads)


def _as_listed(dataset: Dataset, folder: Path) -> Dataset:
    """With the ids of sequences.tsv, which another version may have cut shorter."""
    lines, records = list(result_lines(folder / "sequences.tsv", "id", "row")), dataset.records
    if [row for _, row in lines] != [str(row) * (row != LEFT_OUT) for row in records.rows.tolist()]:
        dataset.remarks.append(
            "This version reads the input otherwise, so rows differ from the files'."
        )
    if len(lines) != len(records.ids):
        return dataset
    ids = [name for name, _ in lines]
    renamed = dict(zip(records.ids, ids, strict=True))
    names = [renamed[name] for name in dataset.names]
    return replace(dataset, records=replace(records, ids=ids), names=names)


def _cache(settings: Settings) -> Path | None:
    return Path(settings.cache) if Path(settings.cache).is_dir() else None
