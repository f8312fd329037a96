"""Sequences in a column of a table, or one a line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.decimals import looks_like_number
from dendroseq.reading.letters import is_prose, looks_like_sequence
from dendroseq.reading.phrases import examples, quoted
from dendroseq.reading.pool import Entry
from dendroseq.reading.tables import Row, Table

_SEQUENCE_NAMES = (  # the best first
    re.compile(r"seq(uence)?s?", re.IGNORECASE),
    re.compile(
        r"(.*[ _.-])?(seq(uence)?s?|dna|rna|nucleotides?|nuc|protein|peptide)", re.IGNORECASE
    ),
)
_LINE_WIDTHS = (50, 60, 70, 80)


class NoSequences(InputError):
    """The file is text, but nothing in it looks like sequences."""


def table_entries(path: Path) -> Iterator[Entry]:
    table = Table.of(path)
    if not table.top:
        return
    header, column = _sequence_column(table)
    if header:
        names, start = table.column_names(header), header.line + 1
    else:
        start = _first_sequence(table.top, column).line
        names = [""] * max(len(row.cells) for row in table.top if row.line >= start)
        _refuse_wrapped(table, start)
    declared = _name_rank(names[column]) is not None
    id_column = _id_column(names, column, [row for row in table.top if row.line >= start])
    further = tables.further_columns(names, [column])
    for row in table.body(start, names):
        letters = row.cell(column)
        if letters.lower() in tables.MISSING and (declared or len(row.cells) > 1):
            letters = ""
        elif is_prose(letters) if declared else not _could_be_sequence(letters):
            raise table.error(row, f"{quoted(letters)} is not a sequence; correct or remove it")
        fields = {name: row.cell(other) for name, other in further.items()}
        name = "" if id_column is None else row.cell(id_column)
        yield name, "", letters, fields, False


def _sequence_column(table: Table) -> tuple[Row | None, int]:
    """The header, if there is one, and the column. Content and name should agree."""
    width = max(len(row.cells) for row in table.top)
    holding = [column for column in range(width) if _holds_sequences(table, column)]
    for row in table.top:
        if len(row.cells) == 1 < table.width - 1 or len(row.cells) > table.width + 2 > row.fields:
            continue  # a title
        ranked = [
            (column not in holding, rank, column)
            for column, name in enumerate(table.column_names(row))
            if (rank := _name_rank(name)) is not None
        ]
        if ranked and (not min(ranked)[0] or (not holding and min(ranked)[1] == 0)):
            if _is_header(table, row, min(ranked)[2]):
                return row, min(ranked)[2]
    if not holding:
        raise NoSequences(
            f"{table.path}: found no sequences; expected FASTA, FASTQ, GenBank, EMBL, one sequence "
            f"a line or a table with a 'sequence' column{_other_kinds(table)}"
        )
    column = _longest(table, holding)
    first = _first_sequence(table.top, column)
    above = [row for row in table.top if row.line < first.line]
    is_header = above and table.width > 1 and len(table.column_names(above[-1])) >= table.width
    if is_header and above[-1].cell(column).lower() in tables.MISSING and above[-1].fields > column:
        raise table.error(above[-1], "expected a sequence, or the header 'sequence'")
    return above[-1] if is_header else None, column


def _is_header(table: Table, row: Row, column: int) -> bool:
    """A title can mention sequences too, but then the real header follows it."""
    if any(_could_be_sequence(r.cell(column), 12) for r in table.top if r.line < row.line):
        return False
    below = next((other for other in table.top if other.line > row.line), None)
    if below is None or _could_be_sequence(below.cell(column)):
        return True
    return all(_name_rank(cell) is None for cell in below.cells)


def _name_rank(name: str) -> int | None:
    return next((i for i, names in enumerate(_SEQUENCE_NAMES) if names.fullmatch(name)), None)


def _holds_sequences(table: Table, column: int) -> bool:
    cells = [row.cell(column) for row in tables.later_half(table.top)]
    cells = [cell for cell in cells if cell.lower() not in tables.MISSING]
    found = [cell for cell in cells if _could_be_sequence(cell)]
    # Among words and codes, a short one can be spelled with A, C, G and T by chance.
    shortest = 1 if len(found) == len(cells) and table.width == 1 else 4
    return 2 * len(found) >= len(cells) and max(map(len, found), default=0) >= shortest


def _could_be_sequence(cell: str, shortest: int = 1) -> bool:
    """Stray punctuation does not make a sequence a title: it is refused later, by name."""
    if len(cell) < shortest or _name_rank(cell[:30]) is not None:
        return False
    return looks_like_sequence(cell) or (
        len(cell) >= 12 and looks_like_sequence(re.sub(r"[^\w\s]", "", cell))
    )


def _longest(table: Table, columns: list[int]) -> int:
    letters = {column: sum(len(row.cell(column)) for row in table.top) for column in columns}
    longest, *others = sorted(columns, key=letters.__getitem__, reverse=True)
    if others and 2 * letters[others[0]] > letters[longest]:
        numbers = examples([str(column + 1) for column in columns])
        raise InputError(
            f"{table.path}: several columns hold sequences ({numbers}); "
            "put the header 'sequence' above the one to cluster, or save them as FASTA"
        )
    return longest


def _first_sequence(rows: Sequence[Row], column: int) -> Row:
    return next(row for row in rows if _could_be_sequence(row.cell(column)))


def _id_column(names: list[str], sequences: int, rows: list[Row]) -> int | None:
    if not any(names):
        return next((column for column in range(len(names)) if column != sequences), None)
    named = tables.named_id_column(names, rows)
    if named is not None and named != sequences:
        return named
    wordy = not all(looks_like_number(row.cell(0)) for row in rows)
    return 0 if sequences != 0 and wordy and tables.is_unique(0, rows) else None


def _refuse_wrapped(table: Table, start: int) -> None:
    *full, last = [len(row.cells[0]) for row in table.top if row.line >= start]
    wrapped = len(full) >= 2 and len(set(full)) == 1 and full[0] in _LINE_WIDTHS and last < full[0]
    if wrapped and table.width == 1:
        raise InputError(
            f"{table.path}: this may be one sequence in lines of {full[0]} letters, or one "
            "sequence a line; start each sequence with a line such as '>name'"
        )


def _other_kinds(table: Table) -> str:
    cells = table.top[-1].cells
    numeric = 2 * sum(map(looks_like_number, cells)) >= len(cells)
    return "; for numbers, set kind: points or kind: matrix" if numeric else ""
