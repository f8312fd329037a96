"""The ways into this stage: files, or data that is already in memory."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import letters
from dendroseq.reading.counts import apply_counts, is_count_table
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.dereplication import NOTE, dereplicate
from dendroseq.reading.files import input_files, sample_names, without_pipes
from dendroseq.reading.matrices import matrix_dataset
from dendroseq.reading.matrix_tables import read_square
from dendroseq.reading.points import array_points, points_dataset, read_points
from dendroseq.reading.records import NO_FIELDS, Collection, Entry, record_header
from dendroseq.reading.sequence_tables import NoSequences, table_entries
from dendroseq.reading.text import sniff
from dendroseq.settings import Settings
from dendroseq.words import examples

MEMORY = "input"  # as a source and as a sample


def load(settings: Settings) -> Dataset:
    """The dataset that the files and pipes of `settings.input` hold."""
    with without_pipes(settings, "input", "counts") as copied:
        paths, passed_over = input_files(copied)
        collection, samples = Collection(copied), sample_names(paths, copied)
        _name_files(collection, "Not read as data", passed_over)
        if settings.kind == "sequences":
            return _sequences(collection, paths, samples)
        arrays = [_mapped(path) for path in paths]
        if settings.kind == "points":
            parts = [
                read_points(collection, path) if array is None else array_points(array, str(path))
                for path, array in zip(paths, arrays, strict=True)
            ]
            return points_dataset(collection, parts, samples)
        if len(paths) > 1:
            raise InputError(f"kind: matrix takes one file, but got {examples([*map(str, paths)])}")
        if arrays[0] is not None:
            return matrix_dataset(collection, arrays[0], [], str(paths[0]), samples[0])
        square, ids, unlisted = read_square(collection, paths[0])
        dataset = matrix_dataset(collection, square, ids, str(paths[0]), samples[0])
        return replace(dataset, unlisted=unlisted)


def from_memory(data: Any, settings: Settings) -> Dataset:
    """The dataset of a list or dict of sequences, an array, a DataFrame, or an earlier dataset."""
    collection, ids = Collection(settings), list[str]()
    if isinstance(data, Dataset):
        return _again(collection, data) if data.kind == "sequences" else data
    if settings.kind == "sequences":
        collection.add(MEMORY, MEMORY, _entries(data, settings.max_ee))
        if settings.counts:
            apply_counts(collection, Path(settings.counts))
        return dereplicate(collection, MEMORY)
    if hasattr(data, "columns"):
        if (
            settings.kind == "matrix"
            and set(data.columns) == set(data.index)
            and data.index.is_unique
        ):
            data = data[data.index]
        ids = list(map(str, data.index))
    elif isinstance(data, dict):
        ids, data = list(map(str, data)), list(data.values())
    if settings.kind == "matrix":
        return matrix_dataset(collection, _numeric(data, MEMORY), ids, MEMORY, MEMORY)
    return points_dataset(collection, [array_points(_numeric(data, MEMORY), MEMORY, ids)], [MEMORY])


def _sequences(collection: Collection, paths: list[Path], samples: list[str]) -> Dataset:
    from dendroseq.reading import sequence_files  # only this needs Biopython, which loads slowly

    settings, formats = collection.settings, {path: sniff(path) for path in paths}
    reads = [path for path in paths if formats[path][0] == "fastq"]
    sequence_files.refuse_mates(reads)
    empty, tables = [], []
    for path, sample in zip(paths, samples, strict=True):
        name, skipped = formats[path]
        if name in ("npy", "mega"):
            raise InputError(f"{path}: for distances, set kind: matrix; save sequences as FASTA")
        is_table = name not in sequence_files.FORMATS
        entries = (
            table_entries(collection, path)
            if is_table
            else sequence_files.entries(collection, path, name, skipped)
        )
        try:
            empty += [path] * (not collection.add(str(path), sample, entries))
        except NoSequences:
            if is_count_table(path, name) and settings.count_column != ("0",):
                tables.append(path)
            elif str(path) in settings.input or not {".csv", ".tsv", ".xlsx"} & {*path.suffixes}:
                raise
            else:  # a folder may hold a table about its samples
                empty.append(path)
    if tables and not collection.ids:
        raise InputError(
            f"{tables[0]}: has copies but no sequences; give those, and this as counts"
        )
    if len(tables) > 1 and not settings.counts:
        raise InputError(f"{examples([*map(str, tables)])} all hold copies; choose one as counts")
    for path in ([Path(settings.counts)] if settings.counts else tables) if collection.ids else ():
        apply_counts(collection, path)
    _name_files(collection, "No sequences in", empty)
    dataset = dereplicate(collection, settings.input[0] if len(settings.input) == 1 else "input")
    most_errors = inf if settings.max_ee is None else settings.max_ee
    return replace(dataset, most_errors=most_errors) if reads else dataset


def _name_files(collection: Collection, lead: str, paths: list[Path]) -> None:
    if paths:
        collection.remarks.append(f"{lead}: {examples([path.name for path in paths], 10)}.")


def _mapped(path: Path) -> np.ndarray | None:
    """The array in a .npy file, read only as it is used; None for any other file."""
    if sniff(path)[0] != "npy":
        return None
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path}: not a whole .npy file of numbers ({error}); save it again with numpy.save"
        ) from None
    return _numeric(array, str(path))


def _numeric(data: Any, source: str) -> np.ndarray:
    try:
        array = np.asarray(data)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except ValueError, TypeError:
        raise InputError(f"{source}: expected numbers only, in rows of equal length") from None
    if array.dtype.kind not in "buif" or array.ndim not in (1, 2):
        raise InputError(
            f"{source}: expected real numbers in 1 or 2 dimensions, "
            f"got {array.dtype.name} in {array.ndim}"
        )
    return array.view(np.uint8) if array.dtype.kind == "b" else array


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
    from dendroseq.reading.sequence_files import expected_errors, too_noisy

    scores = getattr(item, "letter_annotations", {}).get("phred_quality", [])
    line = bytes(min(score + 33, ord("~")) for score in scores).decode()
    noisy = expected_errors([line], 33)[0] > max_ee
    return too_noisy(max_ee) if noisy else ""


def _again(collection: Collection, dataset: Dataset) -> Dataset:
    """A dataset that was read before, under new filters. What was left out then stays out."""
    records, max_ee = dataset.records, collection.settings.max_ee
    if max_ee is not None and max_ee < dataset.most_errors:
        raise InputError("max_ee needs the reads' qualities; give it to dendroseq.read as well")
    collection.places(records.counts.samples if records.counts else [])
    placed = dict(zip(dataset.placed.records.tolist(), dataset.placed.held.tolist(), strict=True))
    came_aligned = len(dataset.alignment) and not dataset.findings.reference
    for record, row in enumerate(records.rows.tolist()):
        header = records.given_ids.get(record, records.ids[record]), records.descriptions[record]
        fields = {name: cells[record] for name, cells in dataset.columns.items()}
        if row == LEFT_OUT and record not in placed:  # only its length is still known
            given = b"N" * records.lengths[record]
            reason = records.notes[record].removeprefix(NOTE).partition(";")[0]
        else:
            part, number = (dataset.placed, placed[record]) if row == LEFT_OUT else (dataset, row)
            given, reason = part.sequences[number], ""
            if records.is_turned(record):
                given = letters.reverse_complement(given)
            elif came_aligned and len(part.alignment[number]) > len(given):
                given = part.alignment[number].tobytes()
            else:
                given = dataset.spellings.get(row, given)
        collection.add(MEMORY, records.samples[record], [(*header, given.decode(), fields, reason)])
        if not collection.settings.size_by:
            collection.sizes[record] = int(records.sizes[record])
        if records.counts and len(records.counts.of(record)[1]):
            collection.divide(record, *records.counts.of(record))
    if collection.settings.counts:
        apply_counts(collection, Path(collection.settings.counts))
    return dereplicate(collection, MEMORY)
