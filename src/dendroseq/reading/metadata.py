"""Join a table about the records to them, by id."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from unicodedata import normalize

from dendroseq.errors import InputError
from dendroseq.reading import tables
from dendroseq.reading.dataset import Records
from dendroseq.reading.tables import Row, Table
from dendroseq.words import counted, examples, quoted

_ANNOTATIONS = re.compile(r"(;\w+=[^;\s]*)+;?")
ROWS_AT_ONCE = 5000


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
    body = partial(table.body, header.line + 1, names)
    used = {name: column for column, name in enumerate(names) if name.casefold() in folded}
    aliases = [
        list(_aliases(*record)) for record in zip(records.ids, records.headers(), strict=True)
    ]
    ids, samples = {alias for own in aliases for alias in own}, set(map(_key, set(records.samples)))
    named = tables.named_id_column(names, [row for row in table.top if row.line > header.line])
    key_column, present = _key_column(len(names), body(), ids, samples, named or 0)
    keys = [next((alias for alias in own if alias in present), None) for own in aliases]
    if not any(keys):
        keys = [key if (key := _key(sample)) in present else None for sample in records.samples]

    # The table may be far larger than the input, so only what is used of it is kept.
    matched, spare = set(keys), list[str]()
    found: dict[str | None, tuple[int, list[str]]] = {None: (0, [""] * len(used))}
    for row in body():
        if not (key := _key(row.cell(key_column))) or key not in matched:
            spare.append(row.cell(key_column))
            continue
        cells = [row.cell(column) for column in used.values()]
        line, earlier = found.setdefault(key, (row.line, cells))
        for name, cell, other in zip(used, cells, earlier, strict=True):
            if cell != other:
                raise table.error(
                    row,
                    f"{quoted(row.cell(key_column))} is also on line {line}, with another "
                    f"{quoted(name)}; keep one of the two",
                )
    columns = {name: list[str]() for name in names if name}
    for place, name in enumerate(used):
        columns[name] = [" ".join(found[key][1][place].split()) for key in keys]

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


def _key_column(
    width: int, rows: Iterable[Row], ids: set[str], samples: set[str], named: int
) -> tuple[int, set[str]]:
    """The column that matches the most ids, or else samples, and those that it matches.

    Among equals, the one that is `named` like an id wins.
    """
    known, matches = (ids | samples) - {""}, [set[str]() for _ in range(width)]
    while batch := [row.cells for row in islice(rows, ROWS_AT_ONCE)]:
        for found, cells in zip(matches, zip_longest(*batch, fillvalue=""), strict=False):
            found |= known.intersection(map(_key, set(cells)))
    best = max(
        range(width), key=lambda c: (len(matches[c] & ids), len(matches[c] & samples), c == named)
    )
    return best, matches[best]
