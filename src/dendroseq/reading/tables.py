"""Tables as spreadsheets and scripts save them: the separator, the rows, the header, the ids."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dendroseq.errors import InputError
from dendroseq.reading.text import MAX_LINE, head, opened
from dendroseq.words import counted

TOP = 200  # the rows by which a table's layout is told
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?"])

_COMMENT = re.compile(r"\s*(#(\s|#|$)|```|sep=.$)")
_NOT_SEPARATORS = re.compile(r'"[^"]*"|;(size|sample)=\w+(;(?=[\t,]))?')
_NO_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_SPACED_DECIMAL_COMMAS = re.compile(r"\d,\d+ +-?\d+,\d")
_SUMMARY = re.compile(r"(?i:(grand )?totals?|sum|average):?|[Mm]ean")
_ID_NAMES = (  # the best first
    r"id",
    r"(seq|sequence|record|point|feature|otu|asv)[ _.-]?(id|name)|name|identifier",
    r"accession|strain|header|otu|asv|point|sample|label|index|unnamed: 0|no\.?|nr|",
    r".*([ _.-]id|(?-i:I[Dd]))|(sample|process)(id|[ _.-]?name)",
)


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end
    fields: int  # with them

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    top: list[Row]

    @classmethod
    def of(cls, path: Path, separator: str = "") -> "Table":
        separator = separator or _separator(head(path))
        return cls(path, separator, list(islice(_rows(path, separator), TOP)))

    @property
    def width(self) -> int:
        """How many cells a row of data usually has."""
        return _usual(len(row.cells) for row in later_half(self.top))

    def rows(self, start: int = 0) -> Iterator[Row]:
        """The rows from this line on."""
        return (row for row in _rows(self.path, self.separator) if row.line >= start)

    def column_names(self, header: Row) -> list[str]:
        names = header.cells + [""] * (header.fields - len(header.cells))
        widths = {len(row.cells) for row in self.top if row.line > header.line}
        # R writes no name above its row names.
        return ["", *names] if widths and min(widths) == max(widths) == len(names) + 1 else names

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

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")


def later_half(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows that are past any title."""
    return rows[len(rows) // 2 :]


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


def is_summary(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell))


def further_columns(names: Sequence[str], used: Iterable[int]) -> dict[str, int]:
    """The named columns that are left for `color_by` and `label_by`."""
    skipped, columns = set(used), dict[str, int]()
    for column, name in enumerate(names):
        if name and name.lower() != "id" and column not in skipped:
            columns.setdefault(name, column)
    return columns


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
                cells = list(map(str.strip, fields))
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield Row(first, cells, len(fields))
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


def _usual(widths: Iterable[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (counts[width], width), default=0)
