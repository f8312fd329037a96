"""Distances as text: a square or a triangle, with or without labels, or PHYLIP."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading import decimals
from dendroseq.reading.decimals import looks_like_number
from dendroseq.reading.phrases import counted, quoted
from dendroseq.reading.tables import MISSING, Row, Table
from dendroseq.reading.text import opened

MAX_ROWS = 20_000
PHYLIP_NAME = 10  # characters, in the strict form


class Line(NamedTuple):
    number: int
    label: str
    values: np.ndarray  # NaN where a cell holds no number


def read_square(path: Path) -> tuple[np.ndarray, list[str]]:
    """The full matrix, with NaN for what is missing, and its ids or none."""
    table = Table.of(path)
    if not any(looks_like_number(cell) for row in table.top for cell in row.cells):
        raise InputError(f"{path}: found no distances; kind: matrix expects a table of numbers")
    first = table.top[0]
    if len(first.cells) == 1 and re.fullmatch(r"[1-9]\d*", first.cells[0]):
        square, ids = _phylip(path, first)
    else:
        square, ids = _tabular(table)
    _mirror(square)
    with np.errstate(invalid="ignore"):
        whole = all(np.array_equal(row, row.astype(np.uint32)) for row in square)
    return square.astype(np.uint32) if whole else square, ids


def _tabular(table: Table) -> tuple[np.ndarray, list[str]]:
    commas = decimals.has_decimal_commas(table)
    start = _first_distances(table)
    lines = list(_lines(table, start.line, commas))
    above = [row for row in table.top if row.line < start.line]
    labels = [line.label for line in lines]
    # Ids that are numbers make a header look like distances.
    if len(lines) > 1 and _lists(start, labels[1:]) and not _is_bare_square(lines):
        above, lines, labels = [start], lines[1:], labels[1:]
    elif (
        above and len(above[-1].cells) == 1 and (len(lines[0].values) == 1 or above[-1].fields > 1)
    ):
        # A lower triangle without its diagonal starts with a label alone.
        opening = Line(above[-1].line, above[-1].cells[0], np.empty(0))
        if [len(line.values) for line in lines] == list(range(1, len(lines) + 1)):
            if any(line.values[-1] > 0 for line in lines):
                above, lines, labels = above[:-1], [opening, *lines], [opening.label, *labels]
    header = next((row for row in reversed(above) if _lists(row, labels)), None)
    if header:
        return _in_row_order(
            _square(table.path, lines), header.cells[-len(labels) :], labels
        ), labels
    header = above[-1] if above and len(above[-1].cells) >= max(len(lines) - 1, 2) else None
    labelled = 2 * sum(looks_like_number(label) or not label for label in labels) <= len(labels)
    if labelled or all(len(line.values) == len(lines) for line in lines):
        square = _square(table.path, lines)
        if header and (table.separator != " " or set(header.cells) & set(labels)):
            raise _mismatch(table, header, labels)
        return square, labels
    numbers = decimals.parse(labels, commas)
    lines = [
        Line(line.number, "", np.append(number, line.values))
        for line, number in zip(lines, numbers, strict=True)
    ]
    if len(lines[0].values) == len(lines) - 1 == len(lines[-1].values) and lines[1].values[0] == 0:
        return _square(table.path, lines[1:]), start.cells
    named = header.cells if header and len(header.cells) == len(lines) else []
    return _square(table.path, lines), named


def _first_distances(table: Table) -> Row:
    """Past the title and the header, unless the header is numbers."""
    widest = max(len(row.cells) for row in table.top)
    for place, row in enumerate(table.top):
        values = [cell for cell in row.cells[1:] if cell.lower() not in MISSING]
        following = table.top[min(place + 1, len(table.top) - 1)]
        # A line such as "Rows, 8" is too short for a square, and no triangle grows from it.
        is_title = 2 * len(row.cells) <= widest and len(following.cells) != len(row.cells) + 1
        numeric = all(map(looks_like_number, values)) or 2 * sum(
            map(looks_like_number, values)
        ) > len(values)
        if (
            numeric
            and not is_title
            and (values or looks_like_number(row.cells[0]) or len(row.cells) > 1)
        ):
            return row
    return table.top[-1]


def _lines(table: Table, start: int, decimal_commas: bool) -> Iterator[Line]:
    for count, row in enumerate(table.rows(start)):
        _check_size(table.path, max(count, len(row.cells) - 1))
        yield Line(row.line, row.cells[0], decimals.parse(row.cells[1:], decimal_commas))


def _check_size(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path}: past the limit of {MAX_ROWS:,} rows for text; save it as .npy")


def _lists(row: Row, labels: list[str]) -> bool:
    """Whether this row is a header of these labels, in any order and after any corner."""
    fits = len(row.cells) - len(labels) in (0, 1, 2)
    return fits and sorted(row.cells[-len(labels) :]) == sorted(labels)


def _is_bare_square(lines: list[Line]) -> bool:
    """A symmetric square's first row equals its first column, just like a header."""
    square = all(len(line.values) == len(lines) - 1 for line in lines)
    return square and looks_like_number(lines[0].label)


def _mismatch(table: Table, header: Row, labels: list[str]) -> InputError:
    stray = next((label for label in labels if label not in header.cells), None)
    problem = "does not list the rows" if stray is None else f"lacks the row {quoted(stray)}"
    return table.error(header, f"the header {problem}; give rows and columns the same labels")


def _in_row_order(square: np.ndarray, columns: list[str], rows: list[str]) -> np.ndarray:
    if columns == rows:
        return square
    return square[:, np.argsort(columns, stable=True)[np.argsort(np.argsort(rows, stable=True))]]


def _phylip(path: Path, first: Row) -> tuple[np.ndarray, list[str]]:
    rows = int(first.cells[0])
    _check_size(path, rows)
    with suppress(InputError):
        lines = _phylip_lines(path, first.line, rows, name_width=None)
        return _square(path, lines), [line.label for line in lines]
    with suppress(InputError):
        lines = _phylip_lines(path, first.line, rows, PHYLIP_NAME)
        return _square(path, lines), [line.label for line in lines]
    return _square(path, _phylip_lines(path, first.line, rows, name_width=None)), []


def _phylip_lines(path: Path, after: int, rows: int, name_width: int | None) -> list[Line]:
    """A name is the first word, or has a fixed width. An indented line of numbers continues."""
    lines: list[Line] = []
    with opened(path) as text:
        for number, line in enumerate(text, 1):
            if number <= after or not (words := line.split()):
                continue
            if lines and line[0].isspace() and looks_like_number(words[0]):
                values = np.append(lines[-1].values, decimals.parse(words, False))
                lines[-1] = lines[-1]._replace(values=values)
            elif name_width:
                values = decimals.parse(line[name_width:].split(), False)
                lines.append(Line(number, line[:name_width].strip(), values))
            else:
                lines.append(Line(number, words[0], decimals.parse(words[1:], False)))
    if len(lines) != rows:
        raise InputError(
            f"{path}: starts like PHYLIP with {counted(rows, 'row')}, but {len(lines):,} follow; "
            "if it is a triangle without labels, add its diagonal of zeros"
        )
    return lines


def _square(path: Path, lines: list[Line]) -> np.ndarray:
    """Puts each line's values in their columns, as the lengths of all lines suggest."""
    rows = len(lines)
    lengths, i = np.array([len(line.values) for line in lines]), np.arange(rows)
    # An empty diagonal makes the last line one shorter; an empty lower triangle leaves it bare.
    full = np.where(i < rows - 1, rows, lengths[-1] if lengths[-1] in (0, rows - 1) else rows)
    shapes = [(full, False), (i + 1, False), (i, False), (rows - i, True), (rows - i - 1, True)]
    expected, upper = max(shapes, key=lambda shape: np.sum(shape[0] == lengths))
    for line, length, wanted in zip(lines, lengths, expected, strict=True):
        if length != wanted:
            raise InputError(
                f"{path}, line {line.number}: has {counted(length, 'distance')} where a matrix of "
                f"{counted(rows, 'row')} needs {wanted:,}; fill in what is missing, or for "
                "coordinates set kind: points"
            )
    square = np.full((rows, rows), np.nan)
    for row, line in zip(square, lines, strict=True):
        left = rows - len(line.values) if upper else 0
        row[left : left + len(line.values)] = line.values
    return square


def _mirror(square: np.ndarray) -> None:
    """Fills the diagonal if it is empty, and a triangle that is all empty or all zeros."""
    empty = np.flatnonzero(np.isnan(square.diagonal()))
    square[empty, empty] = 0
    for half in (square, square.T):
        parts = [row[i + 1 :] for i, row in enumerate(half)]
        zeros = len(half) > 2 and not any(part.any() for part in parts)
        if zeros or all(np.isnan(part).all() for part in parts):
            for i, part in enumerate(parts):
                part[:] = half[i + 1 :, i]
            return
