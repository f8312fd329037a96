"""Sequences in a column of a table or one a line, with their ids and copies; or across its top."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from dendroseq.errors import InputError
from dendroseq.reading import counts, tables
from dendroseq.reading.letters import clean, is_nucleotide, is_prose, looks_like_sequence
from dendroseq.reading.records import NO_FIELDS, Collection, Entry
from dendroseq.reading.tables import Row, Table
from dendroseq.reading.text import head, sniff
from dendroseq.words import examples, quoted

_SEQUENCE_NAMES = (  # the best first
    r"(?i)seq(uence)?s?",
    r"(?i)(.*[ _.-])?(seq(uence)?s?|c?dna|m?rna|nucleotides?|nuc|protein|peptide|barcode|umi)",
)
_FEATURE_IDS = re.compile(r"(?i)#?(otu|asv|feature)[ _.-]?(id)?")
_WHOLE = re.compile(r"0|[1-9]\d*([.,]0+)?|0[.,]0+|\d([.,]\d+)?[eE]\+?0*[1-9]|\d([.,]0+)?[eE]\+?0+")
_LINE_WIDTHS = (50, 60, 70, 80)


class NoSequences(InputError):
    """The file is text, but nothing in it looks like sequences."""


def table_entries(collection: Collection, path: Path) -> Iterator[Entry]:
    """A record's copies are set once the collection has taken it in."""
    biom = sniff(path)[0] == "biom"
    table = Table(path, "", []) if biom else Table.of(path)
    if table.separator == " " and all(map(_is_blocks, table.later)):
        table = Table.of(path, "\t")
    across = _sequences_across(table)
    if not (biom or across):
        yield from _lines(collection, table) if table.top else ()
        return
    samples, lines = (
        counts.transposed(table, across, _is_long_sequence) if across else counts.biom(path)
    )
    counted = collection.settings.count_column != ("0",)
    places = collection.places(samples * counted)
    for key, columns, copies in lines:
        if not _is_sequence(key):
            raise NoSequences(f"{path}: {quoted(key)} is not a sequence")
        yield "", "", key, NO_FIELDS, ""
        if counted:
            collection.divide(len(collection.ids) - 1, places[columns], copies)
    if across:
        used = "it holds the sequences, and each later line their copies in one sample"
        collection.choices.append(table.layout(across, across.line, used))


def _lines(collection: Collection, table: Table) -> Iterator[Entry]:
    header, start, column = _sequence_column(collection, table)
    rows = table.below(start - 1)
    names = table.column_names(header) if header else [""] * max(len(row.cells) for row in rows)
    if not header:
        _refuse_wrapped(table, rows, column)
    counting, are_samples = _count_columns(collection, table, names, rows, column)
    sample, wants_samples = (
        tables.column_named("sample", names),
        collection.settings.wants_otu_table,
    )
    taken = {column, *counting, sample if counting and not are_samples else None}
    id_column = _id_column(collection, table, names, rows, taken)

    def shown(*columns: int) -> str:
        return examples([names[c] or str(c + 1) for c in columns], 6) or "none"

    if len(names) > 1 or start > table.top[0].line:
        used = f"id_column is {shown(*[id_column] * (id_column >= 0))}, sequence_column is "
        used += f"{shown(column)} and count_column is {shown(*counting)}"
        collection.choices.append(table.layout(header, start, used))
    numeric = _whole_columns(names, rows, column)
    if wants_samples:  # fractions may be abundances that were normalized
        numeric = [c for c in range(len(names)) if tables.is_numeric(c, rows)]
    spare = [c for c in numeric if c != id_column and c not in counting]
    if (
        spare
        and (are_samples or wants_samples or not counting)
        and not collection.settings.count_column
    ):
        collection.remarks.append(
            f"In {quoted(table.path.name)}, the numbers in {shown(*spare)} were not counted as "
            "copies; if they are, set count_column."
        )

    further = tables.further_columns(names, [column, *counting * are_samples])
    places = collection.places(
        names[c].removeprefix("sample:") or str(c + 1) for c in counting * are_samples
    )
    declared = _name_rank(names[column]) is not None or collection.settings.sequence_column
    for row in table.body(start, names):
        letters = row.cell(column)
        if not letters and tables.is_summary(row.cells[0]):
            continue
        if letters.lower() in tables.MISSING and (declared or len(names) > 1):
            letters = ""
        elif tables.is_summary(letters) or (
            (" " in letters and is_prose(letters)) if declared else not _may_be_sequence(letters)
        ):
            raise table.error(row, f"{quoted(letters)} is not a sequence; correct or remove it")
        fields = {name: row.cell(other) for name, other in further.items()}
        yield row.cell(id_column) if id_column >= 0 else "", "", letters, fields, ""
        if sample is not None and (sample != id_column or wants_samples) and row.cell(sample):
            collection.samples[-1] = row.cell(sample)
        if are_samples:
            copies = counts.whole_numbers(table, row, row.at(counting))
            collection.divide(len(collection.ids) - 1, places, copies)
        elif counting:
            cell = row.cell(counting[0])
            plain = cell.isdecimal() and len(cell) < 10  # which is far quicker to read
            collection.sizes[-1] = int(
                cell if plain else counts.whole_numbers(table, row, [cell])[0]
            )


def _sequence_column(collection: Collection, table: Table) -> tuple[Row | None, int, int]:
    """The header if there is one, the line of the first record, and the column."""
    given, width = collection.settings.sequence_column, max(len(row.cells) for row in table.top)
    holding = [column for column in range(width) if _holds_sequences(table, column)]
    first = min((_first_sequence(table, column) for column in holding), default=table.top[-1])
    above = [row for row in table.top if row.line < first.line]
    for header in reversed(above if holding else above[:1]):
        names = table.column_names(header)
        ranks = {c: rank for c, name in enumerate(names) if (rank := _name_rank(name)) is not None}
        if table.separator == " " and not table.fits(header):
            continue
        if given and table.fits(header):
            return header, header.line + 1, table.column("sequence_column", given, names)
        if named := [c for c in ranks if c in holding or (ranks[c] == 0 and not holding)]:
            return header, header.line + 1, min(named, key=ranks.__getitem__)

    if given:
        holding = [table.column("sequence_column", given, [""] * width)]
    if not holding:
        raise NoSequences(
            f"{table.path}: found no sequences; expected FASTA, FASTQ, GenBank, EMBL, an "
            "alignment, one sequence a line or a table with a 'sequence' column"
            + "; for numbers, set kind: points or kind: matrix"
            * tables.is_numeric(-1, table.later)
        )
    letters = {column: sum(len(row.cell(column)) for row in table.top) for column in holding}
    column, *others = sorted(holding, key=letters.__getitem__, reverse=True)
    if others and 2 * letters[others[0]] > letters[column]:
        raise InputError(
            f"{table.path}: several columns hold sequences "
            f"({examples([str(c + 1) for c in holding])}); choose one with sequence_column"
        )
    if not above or table.width == 1 or not table.fits(above[-1]):
        return None, first.line, column
    if column and above[-1].cell(column).lower() in tables.MISSING:
        raise table.error(above[-1], "expected a sequence, or the header 'sequence'")
    return above[-1], above[-1].line + 1, column


def _first_sequence(table: Table, column: int) -> Row:
    """Whatever is spelled like a column's sequences is one of them, however short or vague."""
    cells = "".join(row.cell(column) for row in table.later)
    dna = is_nucleotide([clean(cells.encode())])
    letters = "ACGTUNRYSWKMBDHVX" if dna else "A-NP-Z"
    letters = letters.lower() if cells.islower() else letters
    alike = re.compile(f"[{letters}?~*. -]*[{letters}]")
    for row in table.top:
        cell = "".join(table.column_names(row)[column : column + 1])  # R shifts its header
        sure = _is_sequence(cell) and (len(cell) > 3 or cell.isupper())
        if sure or (alike.fullmatch(cell) and _name_rank(cell) is None and cell.upper() != "DATA"):
            return row
    return table.later[0]


def _count_columns(
    collection: Collection, table: Table, names: list[str], rows: list[Row], sequences: int
) -> tuple[list[int], bool]:
    """The columns that hold copies, and whether each is a sample."""
    settings = collection.settings
    if settings.count_column:
        given = table.given_count_columns(settings, names)
        return given, len(given) > 1
    ids = settings.id_column and tables.column_named(settings.id_column, names)
    whole = [column for column in _whole_columns(names, rows, sequences) if column != ids]
    if any(names):
        # A size or a total may be of anything, and so has to hold whole numbers.
        sure = [c for c, name in enumerate(names) if counts.COUNT_NAMES.fullmatch(name)]
        sure = [c for c in sure if not re.search("(?i)(size|totals?|sum)$", names[c])]
        columns = sorted({*whole, *sure})
        named, others = counts.count_and_samples(table, names, rows, columns)
        by_feature = (sequences == 0 and not names[0]) or _FEATURE_IDS.fullmatch(names[0])
        if len(named) > 1 and not settings.wants_otu_table:
            listed = examples([names[column] for column in named])
            raise InputError(f"{table.path}: {listed} may be the copies; choose with count_column")
        if len(named) == 1:
            return named, False
        if settings.wants_otu_table or by_feature or others != columns:
            return others + named, bool(columns)
        return [], False
    if len(whole) != 1 or len(names) > 3 or any(not row.cell(whole[0]).strip("0") for row in rows):
        return [], False
    if whole[0] > sequences:
        return whole, False
    # Numbers before the sequences are `uniq -c` output if padded or repeated, and ids if in order.
    numbers = tables.numbers([row.cell(whole[0]) for row in rows], False).tolist()
    padded = table.separator == " " and head(table.path)[rows[0].line - 1].startswith(" ")
    if padded or len(set(numbers)) < len(numbers) or whole[0] > 0:
        return whole, False
    if any(b != a + 1 for a, b in pairwise(numbers)):
        raise table.error(
            rows[0], "its first column may hold copies or ids; set count_column: 1 or id_column: 1"
        )
    return [], False


def _whole_columns(names: list[str], rows: list[Row], sequences: int) -> list[int]:
    """Those that mostly hold whole numbers, other than ids and the sequences' lengths."""
    found, lengths = [], [str(len(row.cell(sequences))) for row in rows]
    for column, name in enumerate(names):
        cells = [row.cell(column) for row in rows if row.cell(column).lower() not in tables.MISSING]
        whole = 2 * sum(bool(_WHOLE.fullmatch(cell)) for cell in cells) > len(cells)
        to_come = name and not cells and len(rows) > tables.TOP // 2  # a sample with few sequences
        acronym = re.fullmatch("[A-Z]{2,}ID", name)  # COVID is a sample
        named_id = any(names) and tables.id_rank(name) is not None and not acronym
        if (
            (whole or to_come)
            and cells != lengths
            and not (named_id or counts.NOT_COPIES.fullmatch(name))
        ):
            found.append(column)
    return found


def _id_column(
    collection: Collection, table: Table, names: list[str], rows: list[Row], taken: set[int | None]
) -> int:
    """-1 if there is none."""
    if (given := table.given_id_column(collection.settings, names)) is not None:
        return given
    if not any(names) and 0 not in taken:
        return 0
    named = tables.named_id_column(names, rows)
    if named is not None and named not in taken:
        return named
    column = 0 if any(names) else 1
    numbers = all(tables.looks_like_number(row.cell(column)) for row in rows)
    wordy = not numbers and tables.is_unique(column, rows)
    return column if wordy and column not in taken else -1


def _sequences_across(table: Table) -> Row | None:
    """DADA2's header: a sequence above each column of numbers."""
    for row in table.top[:10]:
        names, below = [*filter(None, table.column_names(row)[1:20])], table.below(row.line)[:5]
        if 2 * sum(map(_is_long_sequence, names)) > len(names):
            return row if tables.is_numeric(1, below) else None
    return None


def _is_blocks(row: Row) -> bool:
    """Whether this is one sequence with spaces in it, such as codons."""
    even = len(row.cells[0]) in (3, 10) and max(map(len, row.cells)) == len(row.cells[0])
    return even and all(map(str.isalpha, row.cells)) and _is_sequence("".join(row.cells))


def _name_rank(name: str) -> int | None:
    return next((i for i, names in enumerate(_SEQUENCE_NAMES) if re.fullmatch(names, name)), None)


def _holds_sequences(table: Table, column: int) -> bool:
    rows = table.later
    found = [row.cell(column) for row in rows if _is_sequence(row.cell(column))]
    # Short words and codes, such as "data" or "CAT", are spelled like sequences by chance.
    plain = "[ACGTUN ]+" if table.width == 1 and len(found) == len(rows) else "[ACGTUN]{4,}"
    sure = any(len(cell) >= 8 or re.fullmatch(plain, cell, re.IGNORECASE) for cell in found)
    return sure and 2 * len(found) >= len(rows)


def _is_sequence(cell: str) -> bool:
    """Stray punctuation does not make a sequence a title: it is refused later, by name."""
    bare = re.sub(r"[^\w\s]", "", cell) if len(cell) >= 4 else cell
    return _name_rank(cell[:30]) is None and looks_like_sequence(bare)


def _is_long_sequence(cell: str) -> bool:
    return len(cell) >= 12 and _is_sequence(cell)


def _may_be_sequence(cell: str) -> bool:
    return (cell.isupper() and cell.isalpha()) or _is_sequence(cell)


def _refuse_wrapped(table: Table, rows: list[Row], column: int) -> None:
    """Without a header, the lines of one long sequence look like many short ones."""
    *full, last = [len("".join(row.cells[0].split())) for row in rows]
    wrapped = len(full) >= 2 and len(set(full)) == 1 and full[0] in _LINE_WIDTHS and last < full[0]
    numbered = (
        table.separator == " "
        and len(rows[0].cell(column + 1)) > 2
        and _is_sequence(rows[0].cell(column + 1))
    )
    if numbered or (wrapped and table.width == 1):
        raise InputError(
            f"{table.path}: this may be one sequence over several lines, or one sequence a line; "
            "start each sequence with a line such as '>name'"
        )
