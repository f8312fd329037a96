"""Points: a table of coordinates, with or without ids and a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.records import Collection, natural
from dendroseq.reading.tables import Row, Table, looks_like_number
from dendroseq.words import counted, examples, quoted

_GROUP_NAMES = re.compile(r"(?i)(class|label|group|cluster|target|species|sample)([ _.-]?id)?")


@dataclass(frozen=True, eq=False)
class Points:
    """The points of one file or array."""

    source: str
    coordinates: np.ndarray
    axes: list[str]  # the names of the coordinates, or none
    ids: Sequence[str]  # empty where a point has none
    columns: dict[str, list[str]]


def read_points(collection: Collection, path: Path) -> Points:
    table = Table.of(path)
    header, start = _layout(table)
    names, top = (
        table.column_names(header) if header else [""] * table.width,
        table.below(start - 1),
    )
    if (id_column := table.given_id_column(collection.settings, names)) is None:
        id_column = _id_column(names, top)
    axes = [
        column
        for column, name in enumerate(names)
        if column != id_column and _is_numeric(column, top) and not _GROUP_NAMES.fullmatch(name)
    ]
    if not axes:
        raise _no_points(table)
    further = tables.further_columns(names, axes)
    commas = table.has_decimal_commas()
    ids, points, columns = [], [], {name: list[str]() for name in further}
    for row in table.body(start, names):
        ids.append("" if id_column is None else row.cell(id_column))
        points.append(_point(table, row, axes, commas))
        for name, column in further.items():
            columns[name].append(row.cell(column))
    if len(ids) > 1 and tables.is_summary(ids[-1]):
        raise table.error(row, f"{quoted(ids[-1])} seems to sum up the table; remove or rename it")
    used = "none" if id_column is None else quoted(names[id_column] or str(id_column + 1))
    collection.choices.append(table.layout(header, start, f"id_column is {used}"))
    named = [names[column] for column in axes]
    return Points(str(path), np.array(points), named if all(named) else [], ids, columns)


def array_points(array: np.ndarray, source: str, ids: Sequence[str] = ()) -> Points:
    if not array.size:
        raise InputError(f"{source}: holds no points")
    coordinates = array.reshape(len(array), -1).astype(np.float64)
    for point, axis in np.argwhere(~np.isfinite(coordinates))[:1]:
        raise InputError(
            f"{source}: the coordinate at [{point}, {axis}] is {coordinates[point, axis]}; "
            "give it a value, or remove the point"
        )
    return Points(source, coordinates, [], ids or [""] * len(array), {})


def points_dataset(
    collection: Collection, parts: Sequence[Points], samples: Sequence[str]
) -> Dataset:
    """Identical points share a row, and rows are in the order of their lowest ids."""
    for part, sample in zip(parts, samples, strict=True):
        fields = ({name: cells[k] for name, cells in part.columns.items()} for k in count())
        collection.add(part.source, sample, ((name, "", "", next(fields), "") for name in part.ids))
    coordinates = np.concatenate([_aligned(part, parts[0]) for part in parts]) + 0.0  # no -0.0
    spots = [point.tobytes() for point in coordinates]
    first_at: dict[bytes, int] = {}
    for record in sorted(range(len(spots)), key=lambda i: (natural(collection.ids[i]), spots[i])):
        first_at.setdefault(spots[record], record)
    row_at = {spot: row for row, spot in enumerate(first_at)}
    axes = f" ({examples(parts[0].axes, 6)})" if parts[0].axes else ""
    collection.remarks.append(
        f"Each point has {counted(coordinates.shape[1], 'coordinate')}{axes}."
    )
    rows = np.array([row_at[spot] for spot in spots], np.int64)
    return collection.numeric_dataset("points", rows, numbers=coordinates[list(first_at.values())])


def _aligned(part: Points, first: Points) -> np.ndarray:
    """The coordinates in the first file's order of columns."""
    if part.axes and first.axes and part.axes != first.axes:
        if sorted(part.axes) == sorted(set(first.axes)):
            return part.coordinates[:, [part.axes.index(axis) for axis in first.axes]]
    elif part.coordinates.shape[1] == first.coordinates.shape[1]:
        return part.coordinates
    raise InputError(
        f"{part.source}: its coordinates are not those of {first.source}; "
        "give all files the same columns"
    )


def _layout(table: Table) -> tuple[Row | None, int]:
    """The header if there is one, and the line where the points start."""
    counts = sorted(map(_numbers_in, table.later))
    usual = max(counts[len(counts) // 2], 1) if counts else 1
    wide = [row for row in table.top if len(table.column_names(row)) >= table.width]
    first = next((r for r in wide if _numbers_in(r) >= usual and not _heads_ids(table, r)), None)
    if first is None:
        raise _no_points(table)
    for row in reversed([row for row in wide if row.line < first.line]):
        # A point with a missing value must pass neither for a header nor for a title.
        valued = _numbers_in(row) or not tables.MISSING.isdisjoint(
            c.lower() or "x" for c in row.cells[1:]
        )
        if valued and not _heads_ids(table, row):
            first = row
        elif len(row.cells) > 1 or table.width == 1:
            return (row, row.line + 1) if table.fits(row) else (None, first.line)
    later = [cell for row in table.below(first.line) for cell in row.cells]
    if (
        table.width > 1
        and later
        and all("." in c for c in later)
        and _counts_from_zero(first.cells)
    ):
        raise table.error(first, "may be a header or a point; name the columns, or write 0.0 for 0")
    return None, first.line


def _numbers_in(row: Row) -> int:
    return sum(map(looks_like_number, row.cells))


def _heads_ids(table: Table, row: Row) -> bool:
    """A header can be numbers, such as years or pandas' 0, 1, 2. Its first cell tells."""
    later = table.below(row.line)
    if row.cells[0]:
        named = [tables.id_rank(one.cells[0]) is not None for one in [row, *later[-1:]]]
        return named[0] and not any(named[1:])
    wordy = bool(later) and not _is_numeric(0, later)
    return tables.is_unique(0, later) and (
        _counts_from_zero(row.cells[1:]) or wordy or not _numbers_in(row)
    )


def _counts_from_zero(cells: list[str]) -> bool:
    return cells == [str(number) for number in range(len(cells))]


def _id_column(names: list[str], rows: list[Row]) -> int | None:
    named = tables.named_id_column(names, rows) if any(names) else None
    if named is not None and not any(
        re.fullmatch(r"-?\d+[.,]\d*[1-9]", row.cell(named)) for row in rows
    ):
        return named
    wordy = (c for c in range(len(names)) if not _is_numeric(c, rows) and rows[0].cell(c))
    return next((c for c in wordy if tables.is_unique(c, rows) or not (c or any(names))), None)


def _is_numeric(column: int, rows: Sequence[Row]) -> bool:
    padded = not column and any(re.fullmatch(r"0\d+", r.cells[0]) for r in rows)  # 007 is an id
    return not padded and tables.is_numeric(column, rows)


def _point(table: Table, row: Row, axes: list[int], decimal_commas: bool) -> np.ndarray:
    point = tables.numbers(row.at(axes), decimal_commas)
    if not (finite := np.isfinite(point)).all():
        column = axes[finite.argmin()]
        found = f"holds {quoted(row.cell(column))}" if row.cell(column) else "is empty"
        remedy = f"{tables.plain_number(decimal_commas)}, or remove the line"
        raise table.error(row, f"column {column + 1} {found}; {remedy}")
    return point


def _no_points(table: Table) -> InputError:
    return InputError(
        f"{table.path}: found no points; kind: points expects a line of numbers for each point"
    )
