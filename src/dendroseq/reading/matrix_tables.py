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
from dendroseq.reading.tables import MISSING, Row, Table
from dendroseq.reading.text import opened
from dendroseq.words import counted, quoted

MAX_ROWS = 20_000
PHYLIP_NAME = 10  # characters, in the strict form


class Line(NamedTuple):
    number: int
    label: str
    values: np.ndarray  # NaN where a cell holds no number
    complaint: str  # about a cell that is neither a number nor marked as missing

    @classmethod
    def of(cls, number: int, label: str, cells: list[str], decimal_commas: bool) -> "Line":
        values = decimals.parse(cells, decimal_commas)
        unread = dict.fromkeys(cells[at] for at in np.flatnonzero(np.isnan(values)).tolist())
        odd = next((cell for cell in unread if cell.lower() not in MISSING), "")
        return cls(
            number, label, values, odd and f"{quoted(odd)}; {decimals.advice(decimal_commas)}"
        )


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
    lines = list(_lines(table, commas))
    for place, row in enumerate(table.top):
        if _heads(row, lines[place + 1 :]):
            return _labelled_twice(table, row, lines[place + 1 :])
        if all(map(looks_like_number, row.cells)):
            break
    start = _first_distances(table, lines)
    lines = lines[start:]
    labels = [line.label for line in lines]
    wordy = 2 * sum(not label or _is_value(label) for label in labels) <= len(labels)
    if wordy or all(len(line.values) == len(lines) for line in lines):
        return _square(table.path, lines), labels

    lines = [_joined(Line.of(line.number, "", [line.label], commas), line) for line in lines]
    if len(lines[0].values) == len(lines[-1].values) == len(lines) - 1 and lines[1].values[0] == 0:
        start, lines = start + 1, lines[1:]  # one line too many: a header of numbers
    header = table.top[start - 1].cells if start else []
    return _square(table.path, lines), header if len(header) == len(lines) else []


def _lines(table: Table, decimal_commas: bool) -> Iterator[Line]:
    for row in table.rows():
        _check_size(table.path, len(row.cells) - 1)
        yield Line.of(row.line, row.cells[0], row.cells[1:], decimal_commas)


def _check_size(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{path}: past the limit of {MAX_ROWS:,} rows for text; save it as .npy")


def _joined(first: Line, rest: Line) -> Line:
    values = np.append(first.values, rest.values)
    return first._replace(values=values, complaint=first.complaint or rest.complaint)


def _is_value(cell: str) -> bool:
    return looks_like_number(cell) or cell == "-"


def _heads(row: Row, below: list[Line]) -> bool:
    """Whether this row lists most labels of the lines below it."""
    # A symmetric square's first row also lists its first column, but is one cell longer.
    if _is_value(row.cells[0]) and len(row.cells) != len(below):
        return False
    labels = {line.label.casefold() for line in below} - MISSING
    return 2 * len(labels & set(map(str.casefold, row.cells))) > len(labels)


def _labelled_twice(table: Table, header: Row, lines: list[Line]) -> tuple[np.ndarray, list[str]]:
    labels = [line.label for line in lines]
    rows = [label.casefold() for label in labels]
    named = header.cells[-len(rows) :]
    columns = [name.casefold() for name in named]
    if named != labels and sorted(named) == sorted(labels):
        order = np.argsort(named, stable=True)[np.argsort(np.argsort(labels, stable=True))]
        return _square(table.path, lines)[:, order], labels
    # A lower triangle has no use for its last column.
    if rows == columns or rows[:-1] == columns[1 - len(rows) :]:
        return _square(table.path, lines), labels
    lone = [f"the row {quoted(name)} has no column" for name in labels if name not in header.cells]
    lone += [f"the column {quoted(name)} has no row" for name in named if name not in labels]
    problem = next(iter(lone), "the columns are not the rows")
    raise table.error(header, f"{problem}; give rows and columns the same labels")


def _first_distances(table: Table, lines: list[Line]) -> int:
    """The place of the first row that is neither a title nor a header of words."""
    lengths = np.array([len(line.values) for line in lines])
    for place, row in enumerate(table.top):
        steps = lengths[place:] - np.arange(len(lines) - place)
        values = [cell for cell in row.cells[1:] if cell.lower() not in MISSING]
        numeric = 2 * sum(map(looks_like_number, values or row.cells)) >= len(values or row.cells)
        # A lower triangle without its diagonal starts with a label alone.
        if not steps.any() and place + 1 < len(lines) and lines[-1].values[-1] != 0:
            return place
        # A line such as "Rows, 8" is too short for a square, and no triangle grows from it.
        if numeric and (2 * lengths[place] >= lengths.max() or not np.ptp(steps[:3])):
            return place
    return 0


def _phylip(path: Path, first: Row) -> tuple[np.ndarray, list[str]]:
    rows = int(first.cells[0])
    _check_size(path, rows)

    def attempt(name_width: int | None) -> tuple[np.ndarray, list[str]]:
        lines = _phylip_lines(path, first.line, name_width)
        if len(lines) != rows:
            raise InputError(
                f"{path}: starts like PHYLIP with {counted(rows, 'row')}, but {len(lines):,} "
                "follow; complete it, or give a triangle without labels its diagonal of zeros"
            )
        return _square(path, lines), [line.label for line in lines]

    try:
        return attempt(None)
    except InputError:
        with suppress(InputError):
            return attempt(PHYLIP_NAME)
        raise


def _phylip_lines(path: Path, after: int, name_width: int | None) -> list[Line]:
    """A name is the first word, or has a fixed width. An indented line of numbers continues."""
    rows: list[Line] = []
    with opened(path) as text:
        for number, line in enumerate(text, 1):
            if number <= after or not (words := line.split()):
                continue
            if rows and line[0].isspace() and looks_like_number(words[0]):
                rows[-1] = _joined(rows[-1], Line.of(number, "", words, False))
            elif name_width:
                name, cells = line[:name_width].strip(), line[name_width:].split()
                rows.append(Line.of(number, name, cells, False))
            else:
                rows.append(Line.of(number, words[0], words[1:], False))
    return rows


def _square(path: Path, lines: list[Line]) -> np.ndarray:
    """Puts each line's values in their columns, as the lengths of all lines suggest."""
    rows = len(lines)
    _check_size(path, rows)
    lengths, i = np.array([len(line.values) for line in lines]), np.arange(rows)
    # Empty cells at the end of a line are not counted, which shortens the last one.
    full = np.full(rows, rows)
    if np.isnan(lines[0].values[:1]).all() and lengths[-1] in (0, rows - 1):
        full[-1] = lengths[-1]
    shapes = [(full, False), (i + 1, False), (i, False), (rows - i, True), (rows - i - 1, True)]
    expected, upper = max(shapes, key=lambda shape: np.sum(shape[0] == lengths))
    for line, length, wanted in zip(lines, lengths, expected, strict=True):
        if line.complaint:
            raise InputError(f"{path}, line {line.number}: holds {line.complaint}")
        if length != wanted:
            raise InputError(
                f"{path}, line {line.number}: {quoted(line.label) if line.label else 'it'} has "
                f"{counted(length, 'distance')} where a matrix of {counted(rows, 'row')} needs "
                f"{wanted:,}; fill in what is missing, or for coordinates set kind: points"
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
