"""Join a table about the records to them, by id."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.dataset import Records
from dendroseq.reading.tables import Row, Table
from dendroseq.words import counted, examples, quoted

_ANNOTATIONS = re.compile(r"(;\w+=[^;\s]*)+;?")
_NO_ROW = Row(0, [], 0)


def join(
    path: Path, records: Records, wanted: Sequence[str]
) -> tuple[dict[str, list[str]], list[str]]:
    """The table's columns with a value per record, and remarks on what matched nothing.

    Columns that are not `wanted` come by name only, as empty lists.
    """
    table = Table.of(path)
    folded = {name.strip().casefold() for name in wanted}
    header = _header(table, folded)
    names = table.column_names(header)
    rows = list(table.body(header.line + 1, names))
    used = {name: column for column, name in enumerate(names) if name.casefold() in folded}
    aliases = [
        list(_aliases(*record)) for record in zip(records.ids, records.headers(), strict=True)
    ]
    key_column = _key_column(names, rows, {a for own in aliases for a in own}, set(records.samples))
    by_key = _by_key(rows, key_column)
    keys = [next((alias for alias in own if alias in by_key), None) for own in aliases]
    if not any(keys):
        keys = [key if (key := _key(sample)) in by_key else None for sample in records.samples]
    for key in filter(None, dict.fromkeys(keys)):
        _check_agreement(table, by_key[key], key_column, used)
    matched = [by_key[key][0] if key else _NO_ROW for key in keys]
    columns = {name: list[str]() for name in names if name}
    columns |= {
        name: [" ".join(row.cell(column).split()) for row in matched]
        for name, column in used.items()
    }

    lines = {row.line for key in set(keys) if key for row in by_key[key]}
    spare = [row.cell(key_column) for row in rows if row.line not in lines]
    lacking = [name for name, key in zip(records.ids, keys, strict=True) if not key]
    remarks = []
    if lacking:
        remarks.append(
            f"{path.name} has no line for {counted(len(lacking), 'record')}: {examples(lacking)}."
        )
    if spare:
        remarks.append(
            f"{counted(len(spare), 'id')} in {path.name} matched no record: {examples(spare)}."
        )
    return columns, remarks


def _header(table: Table, wanted: set[str]) -> Row:
    """The first row that is as wide as the table, or better one that names a wanted column."""
    if not table.top or max(len(row.cells) for row in table.top) < 2:
        raise InputError(f"{table.path}: metadata should be a table with ids and further columns")
    wide = [row for row in table.top if len(table.column_names(row)) >= table.width]
    naming = (row for row in wide if wanted & {cell.casefold() for cell in row.cells})
    with_ids = (row for row in wide if any(tables.id_rank(cell) in (0, 1) for cell in row.cells))
    return next(chain(naming, with_ids, (row for row in wide if len(row.cells) > 1), table.top))


def _key(name: str) -> str:
    """Programs swap spaces for underscores, add `;size=`, and encode accents in two ways."""
    return normalize("NFC", "_".join(_ANNOTATIONS.sub("", name).removeprefix(">").split()))


def _aliases(unique_id: str, header: str) -> Iterator[str]:
    """What a table may call this record, the most specific first."""
    words = header.split()
    yield _key(header)
    yield _key(unique_id)
    if len(words) > 1 or header != unique_id:
        for count in range(min(len(words), 6), 0, -1):
            yield _key(" ".join(words[:count]))
    if "|" in header:
        yield _key(header.partition("|")[0])


def _key_column(names: list[str], rows: list[Row], ids: set[str], samples: set[str]) -> int:
    """The column that matches the most ids, or else samples. Among equals, the name decides."""
    named = tables.named_id_column(names, rows) or 0
    sample_keys = set(map(_key, samples))

    def merit(column: int) -> tuple[int, int, bool]:
        keys = set(map(_key, {row.cell(column) for row in rows})) - {""}
        return len(keys & ids), len(keys & sample_keys), column == named

    return max(range(len(names)), key=merit)


def _by_key(rows: list[Row], column: int) -> dict[str, list[Row]]:
    by_key: dict[str, list[Row]] = {}
    for row in rows:
        if key := _key(row.cell(column)):
            by_key.setdefault(key, []).append(row)
    return by_key


def _check_agreement(table: Table, rows: list[Row], key_column: int, used: dict[str, int]) -> None:
    for row in rows[1:]:
        for name, column in used.items():
            if row.cell(column) != rows[0].cell(column):
                raise table.error(
                    row,
                    f"{quoted(row.cell(key_column))} is also on line {rows[0].line}, with another "
                    f"{quoted(name)}; keep one of the two",
                )
