"""Sequences in a column of a table, or one a line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.decimals import looks_like_number
from dendroseq.reading.letters import is_prose, looks_like_sequence
from dendroseq.reading.pool import Entry
from dendroseq.reading.tables import Row, Table
from dendroseq.words import examples, quoted

_SEQUENCE_NAMES = (  # the best first
    re.compile(r"seq(uence)?s?", re.IGNORECASE),
    re.compile(
        r"(.*[ _.-])?(seq(uence)?s?|c?dna|m?rna|nucleotides?|nuc|protein|peptide)", re.IGNORECASE
    ),
)
_LINE_WIDTHS = (50, 60, 70, 80)


class NoSequences(InputError):
    """The file is text, but nothing in it looks like sequences."""


def table_entries(path: Path) -> Iterator[Entry]:
    table = Table.of(path)
    if not table.top:
        return
    if table.separator == " " and all(map(_is_blocks, tables.later_half(table.top))):
        table = Table.of(path, "\t")
    header, column = _sequence_column(table)
    if header:
        names, start = table.column_names(header), header.line + 1
    else:
        start = _first_sequence(table.top, column).line
        names = [""] * max(len(row.cells) for row in table.top if row.line >= start)
        _refuse_wrapped(table, start, column)
    declared = _name_rank(names[column]) is not None
    id_column = _id_column(names, column, [row for row in table.top if row.line >= start])
    further = tables.further_columns(names, [column])
    for row in table.body(start, names):
        letters = row.cell(column)
        if letters.lower() in tables.MISSING and (declared or len(names) > 1):
            letters = ""
        elif _is_words(letters) if declared else not _could_be_sequence(letters):
            raise table.error(row, f"{quoted(letters)} is not a sequence; correct or remove it")
        fields = {name: row.cell(other) for name, other in further.items()}
        name = "" if id_column is None else row.cell(id_column)
        yield name, "", letters, fields, ""


def _sequence_column(table: Table) -> tuple[Row | None, int]:
    """The header, if there is one, and the column."""
    width = max(len(row.cells) for row in table.top)
    holding = [column for column in range(width) if _holds_sequences(table, column)]
    for row in table.top:
        column = _named_column(table, row, holding)
        if column is not None and _is_header(table, row, column):
            return row, column
    if not holding:
        raise NoSequences(
            f"{table.path}: found no sequences; expected FASTA, FASTQ, GenBank, EMBL, one sequence "
            f"a line or a table with a 'sequence' column{_other_kinds(table)}"
        )
    column = _longest(table, holding)
    place = table.top.index(_first_sequence(table.top, column))
    above = table.top[place - 1]
    if place and table.width == 1 and re.fullmatch("[A-Z*]+", above.cells[0]):
        raise table.error(
            above, "may be a title or a sequence; remove it, or put the line 'sequence' above it"
        )
    if not place or table.width == 1 or len(table.column_names(above)) < table.width:
        return None, column
    row_names = column == 0 and not any(map(looks_like_number, above.cells))  # as R writes them
    if above.cell(column).lower() in tables.MISSING and not row_names:
        raise table.error(above, "expected a sequence, or the header 'sequence'")
    return above, column


def _named_column(table: Table, row: Row, holding: list[int]) -> int | None:
    """The column that this row would name as a header. The content must not speak against it."""
    names = table.column_names(row)
    if len(names) < table.width - 1 or (table.separator == " " and len(names) > table.width):
        return None
    ranked = [
        (rank, column)
        for column, name in enumerate(names)
        if (rank := _name_rank(name)) is not None
        if column in holding or (rank == 0 and not holding)
    ]
    return min(ranked)[1] if ranked else None


def _is_header(table: Table, row: Row, column: int) -> bool:
    """A title can mention sequences too, but then the real header follows it."""
    if any(_could_be_sequence(r.cell(column), 12) for r in table.top if r.line < row.line):
        return False
    below = next((other for other in table.top if other.line > row.line), None)
    if below is None or _could_be_sequence(below.cell(column)):
        return True
    return all(_name_rank(cell) is None for cell in below.cells)


def _is_blocks(row: Row) -> bool:
    """Whether this is one sequence with spaces in it, such as codons."""
    even = len(row.cells[0]) in (3, 10) and max(map(len, row.cells)) == len(row.cells[0])
    return even and all(map(str.isalpha, row.cells)) and _could_be_sequence("".join(row.cells))


def _is_words(cell: str) -> bool:
    return tables.is_summary(cell) or (" " in cell and is_prose(cell))


def _name_rank(name: str) -> int | None:
    return next((i for i, names in enumerate(_SEQUENCE_NAMES) if names.fullmatch(name)), None)


def _holds_sequences(table: Table, column: int) -> bool:
    rows = tables.later_half(table.top)
    found = [row.cell(column) for row in rows if _could_be_sequence(row.cell(column))]
    # Short words and codes, such as "data" or "CAT", are spelled like sequences by chance.
    plain = "[ACGTUN ]+" if table.width == 1 and len(found) == len(rows) else "[ACGTUN]{4,}"
    sure = any(len(cell) >= 8 or re.fullmatch(plain, cell, re.IGNORECASE) for cell in found)
    return sure and 2 * len(found) >= len(rows)


def _could_be_sequence(cell: str, shortest: int = 1) -> bool:
    """Stray punctuation does not make a sequence a title: it is refused later, by name."""
    if len(cell) < shortest or _name_rank(cell[:30]) is not None:
        return False
    return looks_like_sequence(cell) or (
        len(cell) >= 4 and looks_like_sequence(re.sub(r"[^\w\s]", "", cell))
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
    if not any(names) and sequences > 0:
        return 0
    named = tables.named_id_column(names, rows)
    if named is not None and named != sequences:
        return named
    column = 0 if any(names) else 1
    wordy = not all(looks_like_number(row.cell(column)) for row in rows)
    return column if column != sequences and wordy and tables.is_unique(column, rows) else None


def _refuse_wrapped(table: Table, start: int, column: int) -> None:
    """Without a header, the lines of one long sequence look like many short ones."""
    rows = [row for row in table.top if row.line >= start]
    *full, last = [len("".join(row.cells[0].split())) for row in rows]
    wrapped = len(full) >= 2 and len(set(full)) == 1 and full[0] in _LINE_WIDTHS and last < full[0]
    numbered = table.separator == " " and _could_be_sequence(rows[0].cell(column + 1), 3)
    if numbered or (wrapped and table.width == 1):
        raise InputError(
            f"{table.path}: this may be one sequence over several lines, or one sequence a line; "
            "start each sequence with a line such as '>name'"
        )


def _other_kinds(table: Table) -> str:
    cells = table.top[-1].cells
    numeric = 2 * sum(map(looks_like_number, cells)) >= len(cells)
    return "; for numbers, set kind: points or kind: matrix" if numeric else ""
