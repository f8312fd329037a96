"""Distances as text: a square or a triangle with or without labels, PHYLIP, MEGA, or pairs."""

import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dendroseq.condensed import pair_count
from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.matrices import full_identity
from dendroseq.reading.records import Collection
from dendroseq.reading.tables import MISSING, Row, Table, looks_like_number
from dendroseq.reading.text import opened, sniff
from dendroseq.words import counted, quoted

MAX_ROWS = 20_000
PAIRS_AT_ONCE = 512
PHYLIP_NAME = 10  # characters, in the strict form
_SIMILARITY = re.compile(r"(?i)(?<![a-z])(ani|pident|identit(y|ies)|similarit(y|ies))(?![a-z])")
_DISTANCE = re.compile(r"(?i)(snp[ _.-]?)?dist(ance)?|snps")


class Line(NamedTuple):
    number: int
    label: str
    values: np.ndarray  # NaN where a cell holds no number
    complaint: str  # about a cell that is neither a number nor marked as missing

    @classmethod
    def of(cls, number: int, label: str, cells: list[str], decimal_commas: bool) -> Line:
        values = tables.numbers(cells, decimal_commas)
        unread = dict.fromkeys(cells[at] for at in np.flatnonzero(np.isnan(values)).tolist())
        odd = next((cell for cell in unread if cell.lower() not in MISSING), "")
        return cls(
            number, label, values, odd and f"{quoted(odd)}; {tables.plain_number(decimal_commas)}"
        )


def read_square(collection: Collection, path: Path) -> tuple[np.ndarray, list[str], float]:
    """The full matrix with NaN for what is missing, its ids or none, and `Dataset.unlisted`."""
    table, holds = Table.of(path), collection.settings.matrix_values
    mega, first = sniff(path)[0] == "mega", table.top[:1]
    if not (mega or any(looks_like_number(cell) for row in table.top for cell in row.cells)):
        raise InputError(f"{path}: found no distances; kind: matrix expects a table of numbers")
    listed = not mega and _is_pair_list(table)
    if mega:
        square, ids = _mega(path)
    elif listed:
        square, ids = _pair_list(collection, table)
    elif re.fullmatch(r"[1-9]\d*", " ".join(first[0].cells).strip()):
        square, ids = _phylip(path, first[0])
    else:
        square, ids = _tabular(table)

    empty = np.flatnonzero(np.isnan(square.diagonal()))
    if len(empty) == len(square) and not holds:
        _refuse_similarities(table, square)
    top = np.nanmax(square, initial=0)
    square[empty, empty] = full_identity(top) if holds == "identities" else 0
    if not listed:
        _mirror(square)
    unlisted = 0.0
    if listed and (lacking := np.isnan(square)).any():
        if holds == "identities":
            unlisted = full_identity(top)
            top, square[lacking] = unlisted - np.nanmin(square), 0
        else:
            square[lacking] = unlisted = max(1.0, 10 * float(top))
        collection.remarks.append(
            f"The list lacks some pairs. They count as {unlisted:g} apart, so only the clusters "
            f"and the tree up to {top:g} are known, and no diameter or silhouette is."
        )
    with np.errstate(invalid="ignore"):
        whole = all(np.array_equal(row, row.astype(np.uint32)) for row in square)
    return square.astype(np.uint32) if whole else square, ids, unlisted


def _refuse_similarities(table: Table, square: np.ndarray) -> None:
    """With no diagonal to tell, these are called so or lie just below 1 or 100."""
    low, high = np.nanmin(square, initial=np.inf), np.nanmax(square, initial=0)
    fractions = bool(np.nansum(square[-1] % 1) + np.nansum(square[0] % 1))
    near_top = (low >= 0.65 and 0.9 <= high <= 1) or (low >= 60 and high <= 100)
    if (near_top and fractions) or _SIMILARITY.search(" ".join(table.top[0].cells[:9])):
        raise InputError(
            f"{table.path}: these look like similarities ({low:g} to {high:g}), not distances; "
            "set matrix_values: identities, or matrix_values: distances if they are not"
        )


def _is_pair_list(table: Table) -> bool:
    """Two names and a number on every line. Ids may be numbers if it is too long for a square."""
    rows = [row.cells for row in table.later]
    if not all(len(cells) == table.width >= 3 and looks_like_number(cells[2]) for cells in rows):
        return False
    if table.top[0].cells[:2] == ["ID1", "ID2"] or re.fullmatch(r"\d+/\d+", rows[0][-1]):
        return True  # from tn93 or Mash
    if table.width == 3 and len(table.top) > 5:
        return all(cells[1].isdecimal() or not _is_value(cells[1]) for cells in rows)
    return not any(_is_value(cells[1]) or cells[1].lower() in MISSING for cells in rows)


def _pair_list(collection: Collection, table: Table) -> tuple[np.ndarray, list[str]]:
    start = next(row.line for row in table.top if looks_like_number(row.cell(2)))
    header = next((r for r in reversed(table.top) if r.line < start and r.cell(2)), None)
    names = header.cells if header else []
    column = next((c for c in range(2, len(names)) if _DISTANCE.fullmatch(names[c])), 2)
    used = f"each line is two ids and, in column {column + 1}, their distance"
    collection.choices.append(table.layout(header, start, used))
    places: dict[str, int] = {}
    commas, firsts, seconds, values = table.has_decimal_commas(), array("i"), array("i"), array("d")
    rows = (row for row in table.rows(start) if row.cell(1) or not tables.is_summary(row.cell(0)))
    for batch in batched(rows, PAIRS_AT_ONCE, strict=False):
        found = tables.numbers([row.cell(column) for row in batch], commas)
        for row in compress(batch, np.isnan(found).tolist()):
            if complaint := Line.of(row.line, "", [row.cell(column)], commas).complaint:
                raise table.error(row, f"holds {complaint}")
        for row in batch:
            firsts.append(places.setdefault(row.cell(0), len(places)))
            seconds.append(places.setdefault(row.cell(1), len(places)))
        values.extend(found.tolist())
        _check_size(table.path, len(places))
    if header and not places.keys().isdisjoint(header.cells[:2]):
        raise table.error(header, f"holds {quoted(header.cell(2))}; {tables.plain_number(commas)}")
    square, pairs = np.full((len(places),) * 2, np.nan), (np.array(firsts), np.array(seconds))
    square[pairs[::-1]] = values
    square[pairs] = values  # after the other direction, which only fills in
    for k in np.flatnonzero(np.abs(square[pairs] - values) > 0)[:1]:
        a, b = (quoted([*places][side[k]]) for side in pairs)
        raise InputError(f"{table.path}: has two distances from {a} to {b}; keep one of them")
    return square, [*places]


def _mega(path: Path) -> tuple[np.ndarray, list[str]]:
    with opened(path) as text:
        content = text.read()
    ids, values = [], list[str]()
    for line in re.sub(r"(?s)\[.*?\]|!.*?;", "", content).strip().splitlines()[1:]:
        if line.strip().startswith("#"):
            ids.append(line.strip()[1:])
        else:
            values += line.split()
    if not re.search(r"(?i)DataType\s*=\s*Dist", content):
        raise InputError(f"{path}: holds no distances; export its sequences as FASTA")
    if len(values) != pair_count(len(ids)):
        raise InputError(
            f"{path}: expected MEGA's {pair_count(len(ids)):,} distances for its {len(ids):,} "
            "names; export the distances again, without standard errors"
        )
    square = np.full((len(ids),) * 2, np.nan)
    upper = re.search(r"(?i)DataFormat\s*=\s*Upper", content)
    half = np.triu_indices(len(ids), 1) if upper else np.tril_indices(len(ids), -1)
    square[half] = tables.numbers(values, decimal_commas="," in "".join(values))
    return square, ids


def _tabular(table: Table) -> tuple[np.ndarray, list[str]]:
    commas = table.has_decimal_commas()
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
        if row.cells[0].startswith("Table. Estimates of"):  # MEGA's caption
            return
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
    rows = int(first.cells[-1])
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
    """Fills a triangle that is all empty or all zeros."""
    for half in (square, square.T):
        parts = [row[i + 1 :] for i, row in enumerate(half)]
        zeros = len(half) > 2 and not any(part.any() for part in parts)
        if zeros or all(np.isnan(part).all() for part in parts):
            for i, part in enumerate(parts):
                part[:] = half[i + 1 :, i]
            return
