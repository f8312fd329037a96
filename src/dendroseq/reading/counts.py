"""Tables of copies by id or sequence and by sample, from DADA2, QIIME, mothur or BIOM."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.records import MAX_COPIES, NO_FIELDS, Collection
from dendroseq.reading.tables import Row, Table
from dendroseq.reading.text import head, opened, sniff
from dendroseq.settings import Settings
from dendroseq.words import counted, quoted

Lines = Iterator[tuple[str, np.ndarray, np.ndarray]]
"""For each id or sequence: that, the places of some samples, and its copies in those."""

_FIRST_COLUMN = re.compile(r"(?i)#?(otu|feature|asv)[ _]?id|representative.sequence")
_THOUSANDS = re.compile(r"[1-9]\d*[.,]000")
COUNT_NAMES = re.compile(
    r"(?i)((n|num|read|clone|duplicate|total)[ _.-]?)?(counts?|reads|copies|abundance)"
    r"|size|(grand )?totals?|sum"
)
NOT_COPIES = re.compile(r"(?i)(seq(uence)?[ _.-]?)?(len(gth)?|rank)|confidence|consensus|boot\..*")
_SHARED = ["label", "Group", "numOtus"]  # how mothur's .shared table starts


def is_count_table(path: Path, name: str) -> bool:
    """Whether it has such a header, and copies rather than taxonomy. `name` is its format."""
    table = Table.of(path) if name in ("table", "xlsx") else Table(path, "", [])
    return name == "biom" or any(
        _FIRST_COLUMN.fullmatch(header.cells[0]) and _numeric_columns(table, header)
        for header in table.top[:3]
    )


def count_and_samples(
    table: Table, names: list[str], rows: list[Row], columns: list[int]
) -> tuple[list[int], list[int]]:
    """Those named like a count, unless that is the sum of the others; and the others."""
    named = [c for c in columns if COUNT_NAMES.fullmatch(names[c])]
    others = [c for c in columns if c not in named]

    def is_total(row: Row) -> bool:
        first, *rest = tables.numbers(row.at(named + others), table.separator == ";")
        return bool(first == sum(part for part in rest if part > 0))

    return [] if len(named) == 1 and others and all(map(is_total, rows)) else named, others


def apply_counts(collection: Collection, path: Path) -> None:
    """Gives each record the copies that a table has for its id or its sequence."""
    by_id: dict[str, int] = {}
    by_sequence: dict[bytes, int] = {}
    for name, place in sorted(zip(collection.ids, count())):
        by_id.setdefault(name.partition(";size=")[0], place)
        by_sequence.setdefault(
            collection.cleaned[collection.spelled[place]].replace(b"U", b"T"), place
        )
    by_sequence.pop(b"", None)

    def find(key: str) -> int | None:
        found = by_id.get(key.partition(";size=")[0])
        return by_sequence.get(key.upper().replace("U", "T").encode()) if found is None else found

    samples, lines = count_table(path, lambda key: find(key) is not None, collection.settings)
    places, records = collection.places(samples), len(collection.ids)
    counted_records: set[int] = set()
    for key, columns, copies in lines:
        if (record := find(key)) is None:  # listed as without letters, so that no copy vanishes
            record = len(collection.ids)
            collection.add(str(path), collection.samples[0], [(key, "", "", NO_FIELDS, "")])
        if record in counted_records:
            raise InputError(f"{path}: {quoted(key)} is counted twice; keep one of the two")
        counted_records.add(record)
        collection.divide(record, places[columns], copies)
    lacking = [record for record in range(records) if record not in counted_records]
    if len(lacking) == records:
        raise InputError(
            f"{path}: has none of the input's ids or sequences, such as "
            f"{quoted(collection.ids[0])}; give the table that belongs to it"
        )
    for record in lacking:
        collection.divide(record, places[:0], places[:0])
    collection.rejected[f"without a line in {quoted(path.name)}"] = lacking
    collection.choices.append(
        f"Copies in {counted(len(samples), 'sample')} are from {quoted(path.name)} (key: counts)."
    )


def count_table(
    path: Path, is_key: Callable[[str], bool], settings: Settings
) -> tuple[list[str], Lines]:
    """Its samples and its lines, whichever way round it is. `is_key` knows an id or sequence."""
    name = sniff(path)[0]
    if name == "biom":
        return biom(path)
    compressed = name == "table" and head(path)[0].startswith("#Compressed Format")
    table = Table.of(path, "\t" if compressed else None)
    # The header holds the keys, or stands right above the first of them.
    keyed = (k for k, row in enumerate(table.top) if any(map(is_key, row.cells[:20])))
    place = next(keyed, 1)
    signed = (row for row in table.top if _FIRST_COLUMN.fullmatch(row.cells[0]))
    wordy = (row for row in reversed(table.top[: place + 1]) if _is_wordy(row))
    if not (header := next(chain(signed, wordy, filter(table.fits, table.top), table.top), None)):
        raise InputError(f"{path}: expected a table of ids or sequences, with copies by sample")
    names, rows = table.column_names(header), table.below(header.line)
    matches = [sum(is_key(row.cell(c)) for row in rows) for c in range(min(len(names), 3))]
    if sum(map(is_key, names[1:])) > max(matches):
        return transposed(table, header, is_key)

    key, start = int(np.argmax(matches)), header.line + 1
    if is_key(names[key]):  # then that is a line like the others
        names, start = [""] * len(names), header.line
    numeric = [c for c in _numeric_columns(table, header) if c != key]
    numeric = [c for c in numeric if not tables.is_summary(names[c])] or numeric
    named, others = count_and_samples(table, names, rows, numeric)
    columns = named if len(named) == 1 else others + named
    if compressed:
        columns = [*range(2, len(names))] or [1]
    elif given := table.given_count_columns(settings, names):
        columns = given
    if not columns or (len(columns) > 1 and not any(names)):
        raise InputError(f"{path}: expected a header that names the samples, above their copies")

    sample = tables.column_named("sample", names)
    if sample is not None and len(columns) == 1 and sample not in (key, *columns):
        return _long(table, table.body(start, names), [key, sample, *columns])

    def lines() -> Lines:
        everywhere = np.arange(len(columns))
        for row in table.body(start, names):
            if compressed and len(names) > 2:  # each cell is `sample,copies`, samples from 1
                cells = [part for cell in row.cells[2:] for part in cell.partition(",")[::2]]
                samples, copies = whole_numbers(table, row, cells).reshape(-1, 2).T
                yield row.cells[0], samples.clip(1, len(columns)) - 1, copies
            elif not tables.is_summary(row.cell(key)) or is_key(row.cell(key)):
                yield row.cell(key), everywhere, whole_numbers(table, row, row.at(columns))

    return [names[c] or path.stem for c in columns], lines()


def _is_wordy(row: Row) -> bool:
    cells = {cell.lower() for cell in row.cells[1:]} - tables.MISSING
    return bool(cells) and not any(map(tables.looks_like_number, cells))


def _numeric_columns(table: Table, header: Row) -> list[int]:
    """Those that may hold copies. In a sample with few sequences, the first rows may be empty."""
    rows = table.below(header.line)
    return [
        c
        for c, name in enumerate(table.column_names(header))
        if not NOT_COPIES.fullmatch(name)
        if tables.is_numeric(c, rows)
        or (name and all(row.cell(c).lower() in tables.MISSING for row in rows))
    ]


def _long(table: Table, rows: Iterator[Row], columns: list[int]) -> tuple[list[str], Lines]:
    """A line for each key in each sample. `columns` are those two and the copies."""
    from scipy import sparse

    keys, samples, entries = dict[str, int](), dict[str, int](), []
    for row in rows:
        key, sample, cell = row.at(columns)
        place = keys.setdefault(key, len(keys)), samples.setdefault(sample, len(samples))
        entries.append((*whole_numbers(table, row, [cell]), *place))
    copies, *places = np.array(entries).T
    return [*samples], _by_line([*keys], sparse.csr_array((copies, tuple(places))))


def transposed(table: Table, header: Row, is_key: Callable[[str], bool]) -> tuple[list[str], Lines]:
    """A line for each sample, as DADA2 writes it. Lines without a name are numbered."""
    from scipy import sparse

    names, samples, lines = table.column_names(header), list[str](), []
    shared = names[:3] == _SHARED
    first = 3 if shared else 0 if is_key(names[0]) else 1
    columns = [c for c in range(first, len(names)) if names[c] and not tables.is_summary(names[c])]
    for row in table.body(header.line + 1, names):
        if shared and row.cell(1) in samples:
            raise table.error(
                row, f"{quoted(row.cell(1))} comes twice; keep the lines of one label"
            )
        if not tables.is_summary(row.cells[0]):
            copies = whole_numbers(table, row, row.at(columns))
            samples.append(row.cell(int(shared)) if first else str(len(samples) + 1))
            lines.append(sparse.csr_array(copies[None].astype(np.min_scalar_type(copies.max()))))
    if not lines:
        raise table.error(header, "no sample follows this header; get a whole copy of the file")
    return samples, _by_line([names[c] for c in columns], sparse.vstack(lines).T.tocsr())


def whole_numbers(table: Table, row: Row, cells: Sequence[str]) -> np.ndarray:
    """An empty cell holds no copies."""
    values = tables.numbers(cells, decimal_commas=table.separator == ";")
    for place in np.flatnonzero(~_are_copies(values)).tolist():
        if cells[place].lower() not in tables.MISSING:
            raise table.error(
                row,
                f"{quoted(cells[place])} is no number of copies; write whole numbers such as "
                "1234, or say with count_column which columns hold them (0 for none)",
            )
        values[place] = 0
    # 1.000 may be one or a thousand.
    for cell in filter(
        _THOUSANDS.fullmatch, cells if ".000" in "".join(cells).replace(",", ".") else ()
    ):
        raise table.error(row, f"{quoted(cell)} may have decimals or thousands; write only digits")
    return values.astype(np.int64)


def _are_copies(values: np.ndarray) -> np.ndarray:
    return (values >= 0) & (values <= MAX_COPIES) & (values == np.floor(values))


def biom(path: Path) -> tuple[list[str], Lines]:
    """Version 2 is HDF5, and version 1 JSON."""
    import h5py
    from scipy import sparse

    parts: Any
    try:
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                keys, samples = (
                    list(file[f"{a}/ids"].asstr()[:]) for a in ("observation", "sample")
                )
                parts = tuple(
                    file[f"observation/matrix/{p}"][:] for p in ("data", "indices", "indptr")
                )
        else:
            with opened(path) as text:
                stored = json.load(text)
            keys, samples = ([str(entry["id"]) for entry in stored[a]] for a in ("rows", "columns"))
            parts = np.array(stored["data"])
            if stored["matrix_type"] == "sparse":
                parts = parts[:, 2], parts[:, :2].T.astype(np.int64)
        matrix = sparse.csr_array(parts, shape=(len(keys), len(samples)))
    except (OSError, KeyError, ValueError, TypeError, IndexError) as error:
        raise InputError(f"{path}: not a whole BIOM table ({error}); export it again") from None
    if not _are_copies(matrix.data).all():
        raise InputError(f"{path}: holds fractions, not copies; give the table before normalizing")
    return samples, _by_line(keys, matrix)


def _by_line(keys: Sequence[str], matrix: Any) -> Lines:
    for key, start, stop in zip(keys, matrix.indptr, matrix.indptr[1:], strict=False):
        yield key, matrix.indices[start:stop], matrix.data[start:stop]
