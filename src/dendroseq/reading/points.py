"""Points: a table of coordinates, with or without ids and a header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import arrays, decimals, roster, tables
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.decimals import looks_like_number
from dendroseq.reading.roster import Roster
from dendroseq.reading.tables import Row, Table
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


def read_points(path: Path) -> Points:
    if (array := arrays.mapped(path)) is not None:
        return array_points(array, str(path))
    table = Table.of(path)
    names, start = _layout(table)
    top = [row for row in table.top if row.line >= start]
    id_column = _id_column(names, top)
    axes = [
        column
        for column, name in enumerate(names)
        if column != id_column and _is_numeric(column, top) and not _GROUP_NAMES.fullmatch(name)
    ]
    if not axes:
        raise _no_points(table)
    further = tables.further_columns(names, axes)
    commas = decimals.has_decimal_commas(table)
    ids, points, columns = [], [], {name: list[str]() for name in further}
    for row in table.body(start, names):
        ids.append("" if id_column is None else row.cell(id_column))
        points.append(_point(table, row, axes, commas))
        for name, column in further.items():
            columns[name].append(row.cell(column))
    if len(ids) > 1 and tables.is_summary(ids[-1]):
        raise table.error(row, f"{quoted(ids[-1])} seems to sum up the table; remove or rename it")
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


def points_dataset(parts: Sequence[Points], samples: Sequence[str]) -> Dataset:
    """Identical points share a row, and rows are in the order of their lowest ids."""
    everyone = Roster()
    for part, sample in zip(parts, samples, strict=True):
        everyone.add_all(part.source, sample, part.ids, part.columns)
    coordinates = np.concatenate([_aligned(part, parts[0]) for part in parts]) + 0.0  # no -0.0
    spots = [point.tobytes() for point in coordinates]
    first_at: dict[bytes, int] = {}
    for record in sorted(
        range(len(spots)), key=lambda i: (roster.natural(everyone.ids[i]), spots[i])
    ):
        first_at.setdefault(spots[record], record)
    row_at = {spot: row for row, spot in enumerate(first_at)}
    axes = f" ({examples(parts[0].axes, 6)})" if parts[0].axes else ""
    return roster.numeric_dataset(
        "points",
        everyone,
        rows=np.array([row_at[spot] for spot in spots], np.int64),
        numbers=coordinates[list(first_at.values())],
        remarks=[f"Each point has {counted(coordinates.shape[1], 'coordinate')}{axes}."],
    )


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


def _layout(table: Table) -> tuple[list[str], int]:
    """The names of the columns, empty without a header, and the line where the points start."""
    counts = sorted(map(_numbers_in, tables.later_half(table.top)))
    usual = max(counts[len(counts) // 2], 1) if counts else 1
    full = (row for row in table.top if _numbers_in(row) >= usual)
    first = next((row for row in full if not _heads_ids(table, row)), None)
    if first is None:
        raise _no_points(table)
    above = [row for row in table.top if row.line < first.line]
    if headers := [row for row in above if _could_be_header(table, row)]:
        header = max(
            headers, key=lambda row: (sum(map(bool, row.cells)), _names_ids(row), row.line)
        )
        return table.column_names(header), header.line + 1
    later = [cell for row in table.top if row.line > first.line for cell in row.cells]
    unlike = table.width > 1 and later and all("." in cell for cell in later)
    if unlike and _counts_from_zero(first.cells):
        raise table.error(first, "may be a header or a point; name the columns, or write 0.0 for 0")
    # A first point with a missing value must not pass for a title.
    broken = (row for row in above if len(row.cells) >= table.width - 1 and _has_values(row))
    return [""] * table.width, next(broken, first).line


def _numbers_in(row: Row) -> int:
    return sum(map(looks_like_number, row.cells))


def _has_values(row: Row) -> bool:
    missing = any(cell.lower() in tables.MISSING for cell in row.cells[1:] if cell)
    return missing or bool(_numbers_in(row))


def _names_ids(row: Row) -> bool:
    return any(tables.id_rank(cell) is not None for cell in row.cells if cell)


def _heads_ids(table: Table, row: Row) -> bool:
    """A header can be numbers, such as years or pandas' 0, 1, 2. Its first cell tells."""
    later = [other for other in table.top if other.line > row.line]
    if row.cells[0]:
        named = [tables.id_rank(one.cells[0]) is not None for one in [row, *later[-1:]]]
        return named[0] and not any(named[1:])
    counting = _counts_from_zero(row.cells[1:])
    wordy = bool(later) and not _is_numeric(0, later)
    return tables.is_unique(0, later) and (counting or wordy or not _numbers_in(row))


def _counts_from_zero(cells: list[str]) -> bool:
    return cells == [str(number) for number in range(len(cells))]


def _could_be_header(table: Table, row: Row) -> bool:
    fits = len(table.column_names(row)) >= table.width and (len(row.cells) > 1 or table.width == 1)
    too_wide = table.separator == " " and len(row.cells) > table.width
    return fits and not too_wide and (_heads_ids(table, row) or not _has_values(row))


def _id_column(names: list[str], rows: list[Row]) -> int | None:
    if any(names) and (named := tables.named_id_column(names, rows)) is not None:
        return named
    wordy = [c for c in range(len(names)) if not _is_numeric(c, rows)]
    return next(
        (
            column
            for column in wordy
            if tables.is_unique(column, rows)
            or (column == 0 and not any(names) and rows[0].cell(0))
        ),
        None,
    )


def _is_numeric(column: int, rows: Sequence[Row]) -> bool:
    cells = [row.cell(column) for row in rows if row.cell(column).lower() not in tables.MISSING]
    padded = column == 0 and any(re.fullmatch(r"0\d+", cell) for cell in cells)  # 007 is an id
    return bool(cells) and not padded and 2 * sum(map(looks_like_number, cells)) >= len(cells)


def _point(table: Table, row: Row, axes: list[int], decimal_commas: bool) -> np.ndarray:
    point = decimals.parse([row.cell(column) for column in axes], decimal_commas)
    if not (finite := np.isfinite(point)).all():
        column = axes[finite.argmin()]
        found = f"holds {quoted(row.cell(column))}" if row.cell(column) else "is empty"
        raise table.error(
            row,
            f"column {column + 1} {found}; {decimals.advice(decimal_commas)}, or remove the line",
        )
    return point


def _no_points(table: Table) -> InputError:
    return InputError(
        f"{table.path}: found no points; kind: points expects a line of numbers for each point"
    )
