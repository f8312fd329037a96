"""Tables as spreadsheets and scripts save them: their rows, header, ids and numbers."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dendroseq.errors import InputError, SettingsError, nearest
from dendroseq.reading.text import MAX_LINE, head, opened, sniff
from dendroseq.settings import Settings
from dendroseq.words import counted, examples, quoted

TOP, TOP_CELLS = 200, 10**6  # the rows by which a table's layout is told
SPREADSHEET = ""  # in place of a separator
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"])

_COMMENT = re.compile(r"\s*(#(\s|#|$|q2:)|```|sep=.$)")
_NOT_SEPARATORS = re.compile(r'"[^"]*"|;(size|sample)=\w+(;(?=[\t,]))?')
_NO_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +-?\d+,\d")
_SUMMARY = re.compile(r"(?i:(grand )?totals?|sum|average):?|[Mm]ean")
_ID_NAMES = (  # the best first; under the first two, ids may repeat
    r"id",
    r"(seq|sequence|record|point|feature|otu|asv|process)[ _.-]?(id|name)|name|identifier",
    r"accession|strain|header|otu|asv|point|sample|label|index|unnamed: 0|no\.|nr|",
    r".*([ _.-](id|accession|epi_isl)|(?-i:I[Dd]))|(sample|virus)(id|[ _.-]?name)",
)
# Wider than what can be read: a column of 1,234.5 must be refused, not taken for text.
_NUMBER_LIKE = re.compile(
    r"\(?[-+\u2212]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[-)%]?|[-+]?(?i:inf(inity)?)"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end
    fields: int  # with them

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def at(self, columns: Sequence[int]) -> list[str]:
        cells = self.cells + [""] * (max(columns, default=0) + 1 - len(self.cells))
        return [cells[column] for column in columns]


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    top: list[Row]

    @classmethod
    def of(cls, path: Path, separator: str | None = None) -> Table:
        if sniff(path)[0] == "xlsx":
            separator = SPREADSHEET
        separator = _separator(head(path)) if separator is None else separator
        top, cells = list[Row](), 0
        for row in islice(_rows(path, separator), TOP):
            top.append(row)
            if (cells := cells + row.fields) > TOP_CELLS and len(top) > 10:
                break
        return cls(path, separator, top)

    @property
    def later(self) -> list[Row]:
        """Rows that are past any title."""
        return self.top[len(self.top) // 2 :]

    @property
    def width(self) -> int:
        """How many cells a row of data usually has."""
        counts = Counter(len(row.cells) for row in self.later)
        return max(counts, key=lambda width: (counts[width], width), default=0)

    def below(self, line: int) -> list[Row]:
        return [row for row in self.top if row.line > line]

    def rows(self, start: int = 0) -> Iterator[Row]:
        """The rows from this line on."""
        return (row for row in _rows(self.path, self.separator) if row.line >= start)

    def column_names(self, header: Row) -> list[str]:
        names = header.cells + [""] * (header.fields - len(header.cells))
        widths = {len(row.cells) for row in self.below(header.line)}
        # R writes no name above its row names.
        return ["", *names] if widths and min(widths) == max(widths) == len(names) + 1 else names

    def fits(self, row: Row) -> bool:
        """Whether it is as wide as a header. With spaces between cells, so may any title be."""
        width = len(self.column_names(row))
        return width == self.width or (width > self.width and self.separator != " ")

    def body(self, start: int, names: Sequence[str]) -> Iterator[Row]:
        """The rows from this line on, each checked against the columns."""
        header = [name for name in names if name]
        for row in self.rows(start):
            if len(row.cells) > len(names):
                raise self.error(
                    row,
                    f"has {len(row.cells)} cells, but the table has {counted(len(names), 'column')}"
                    "; put quotes around a cell that holds the separator",
                )
            if not header or row.cells != header:  # joined tables repeat their header
                yield row

    def layout(self, header: Row | None, start: int, used: str) -> str:
        """Says how the table was read. `start` is the line of its first record."""
        titles = [
            str(row.line) for row in self.top if row.line < (header.line if header else start)
        ]
        heading = f"line {header.line} is the header" if header else "there is no header"
        title = f", after a title (line {', '.join(titles)})" if titles else ""
        return f"In {quoted(self.path.name)}, {heading}{title}; {used}."

    def column(self, key: str, given: str, names: Sequence[str]) -> int:
        """The column that a key names, or numbers from 1."""
        if (found := column_named(given, names)) is None:
            known = [name for name in names if name] or [str(n + 1) for n in range(len(names))]
            raise SettingsError(
                f"{key}: {self.path} has no column '{given}'; did you mean "
                f"'{nearest(given, known)}'? (choices: {examples(known, 12)})"
            )
        return found

    def given_id_column(self, settings: Settings, names: Sequence[str]) -> int | None:
        """In an input table. A name that it lacks may be meant for the metadata."""
        given = settings.id_column
        if not given or (settings.metadata and column_named(given, names) is None):
            return None
        return self.column("id_column", given, names)

    def given_count_columns(self, settings: Settings, names: Sequence[str]) -> list[int]:
        """0 stands for none."""
        given = (name for name in settings.count_column if name != "0")
        return [self.column("count_column", name, names) for name in given]

    def has_decimal_commas(self) -> bool:
        cells = [(row, c) for row in self.top for c in row.cells[:100] if looks_like_number(c)]
        commas = [(row, cell) for row, cell in cells if "," in cell]
        points = sum("." in cell for _, cell in cells)
        if self.separator == ";":  # what spreadsheets write where the comma is decimal
            return len(commas) >= points
        if commas and not points and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
            raise self.error(
                commas[0][0],
                f"the comma in {quoted(commas[0][1])} may mark decimals or thousands; "
                "use a decimal point, and nothing between thousands",
            )
        return len(commas) > points

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")


def column_named(given: str, names: Sequence[str]) -> int | None:
    folded = [name.casefold() for name in names]
    if given.strip().casefold() in folded:
        return names.index(given) if given in names else folded.index(given.strip().casefold())
    return int(given) - 1 if given.isdecimal() and 1 <= int(given) <= len(names) else None


def id_rank(name: str) -> int | None:
    """How surely a column of this name holds ids: 0 is certain, None is not at all."""
    name = name.lstrip("#")
    return next(
        (i for i, names in enumerate(_ID_NAMES) if re.fullmatch(f"(?i){names}", name)), None
    )


def named_id_column(names: Sequence[str], rows: Sequence[Row]) -> int | None:
    """The column that its name marks as ids. Under a less certain name, they must not repeat."""
    ranked = [
        (rank, column)
        for column, name in enumerate(names)
        if (rank := id_rank(name)) is not None and (name or column == 0)
        if rank <= 1 or is_unique(column, rows)
    ]
    return min(ranked)[1] if ranked else None


def is_unique(column: int, rows: Sequence[Row]) -> bool:
    return len({row.cell(column) for row in rows} - {""}) == len(rows)


def is_numeric(column: int, rows: Sequence[Row]) -> bool:
    cells = [row.cell(column) for row in rows if row.cell(column).lower() not in MISSING]
    return bool(cells) and 2 * sum(map(looks_like_number, cells)) >= len(cells)


def is_summary(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell))


def further_columns(names: Sequence[str], used: Iterable[int]) -> dict[str, int]:
    """The named columns that are left for `color_by` and `label_by`."""
    skipped, columns = set(used), dict[str, int]()
    for column, name in enumerate(names):
        if name and name.lower() != "id" and column not in skipped:
            columns.setdefault(name, column)
    return columns


def looks_like_number(cell: str) -> bool:
    return bool(_NUMBER_LIKE.fullmatch(cell))


def numbers(cells: Sequence[str], decimal_commas: bool) -> np.ndarray:
    """A float per cell; NaN where it holds no number."""
    if decimal_commas:
        cells = [cell.replace(".", "?").replace(",", ".") for cell in cells]
    try:
        return np.array(cells, np.float64)
    except ValueError:
        return np.array([_number(cell) if cell else np.nan for cell in cells], np.float64)


def plain_number(decimal_commas: bool) -> str:
    return f"write a plain number such as -1234{',' if decimal_commas else '.'}5"


def _number(cell: str) -> float:
    try:
        return float(cell.replace("\u2212", "-"))
    except ValueError:
        return np.nan


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines, and most evenly. A space is the last resort."""
    content = (line.strip(" ") for line in lines if line.strip() and not _COMMENT.match(line))
    bare = [_NOT_SEPARATORS.sub("x", line) for line in islice(content, TOP)]
    later = bare[len(bare) // 2 :]

    def splits(separator: str) -> bool:
        return 2 * sum(separator in line.rstrip() for line in later) >= len(later)

    def score(separator: str) -> int:
        counts = Counter(line.count(separator) for line in bare if separator in line)
        return counts.total() + max(counts.values(), default=0)

    candidates = list(filter(splits, "\t;"))
    decimal = not any(map(_NO_DECIMAL_COMMA.search, later)) and (
        candidates or all(map(_SPACED_DECIMAL_COMMAS.search, later))
    )
    if splits(",") and not decimal:
        candidates.append(",")
    if candidates:
        return max(candidates, key=score)
    return " " if splits(" ") else "\t"


def _rows(path: Path, separator: str) -> Iterator[Row]:
    for line, fields in _lines(path, separator) if separator else _spreadsheet(path):
        cells = list(map(str.strip, fields))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells, len(fields))


def _spreadsheet(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The first sheet, with each value as it would be typed."""
    from openpyxl import load_workbook

    def typed(value: Any) -> str:
        text = "" if value is None else " ".join(str(value).split())
        return text if isinstance(value, str) else re.sub(r"\.0$| 00:00:00$", "", text)

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheet = load_workbook(io.BytesIO(file.read()), True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # some programs write them wrong
        for line, values in enumerate(sheet.values, 1):
            yield line, list(map(typed, values))
    except Exception as error:  # of as many kinds as a workbook has parts
        raise InputError(
            f"{path}: is a zip archive, or a damaged spreadsheet ({error}); "
            "unpack it, or save it as CSV"
        ) from None


def _lines(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    with opened(path) as text:
        lines = ("\n" if _is_comment(line, separator) else line for line in text)
        if separator == " ":
            lines = (" ".join(line.split()) for line in lines)
        reader, last = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
        try:
            for fields in reader:
                first, last = last + 1, reader.line_num
                if last > first:
                    fields = [_on_one_line(cell, separator, len(fields)) for cell in fields]
                yield first, fields
        except csv.Error as error:
            raise InputError(f"{path}, near line {reader.line_num}: {error}") from None


def _is_comment(line: str, separator: str) -> bool:
    """An id or a column's name may start with # too."""
    return bool(_COMMENT.match(line)) or (line[0] == "#" and separator not in line)


def _on_one_line(cell: str, separator: str, width: int) -> str:
    """A quoted cell may have several lines, but a stray quote would swallow whole rows."""
    swallowed = any(line.count(separator) >= width - 1 for line in cell.split("\n")[1:])
    if swallowed or separator == " ":
        raise csv.Error("a quote opens a cell that runs on over other rows; close or remove it")
    return " ".join(cell.split())
