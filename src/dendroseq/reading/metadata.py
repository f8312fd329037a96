"""Join a table about the records to them, by whatever it calls them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from dendroseq.errors import InputError
from dendroseq.reading import tables, taxonomy
from dendroseq.reading.dataset import Records
from dendroseq.reading.dates import DATE_COLUMNS
from dendroseq.reading.files import without_pipes
from dendroseq.reading.tables import Row, Table
from dendroseq.settings import Settings
from dendroseq.words import counted, examples, quoted

_ANNOTATIONS = re.compile(r"(;\w+=[^;\s]*)+;?")
_ACCESSION = re.compile(r"([A-Z][A-Z_]*\d{4,})(\.\d+)?")


def join_metadata(
    settings: Settings, records: Records, own: Sequence[str], wanted: Sequence[str]
) -> tuple[dict[str, list[str]], list[str], list[str]]:
    """Its columns with a value per record, how it was read, and what matched nothing.

    The table may be far larger than the input, so a column comes empty unless it is `wanted` or may
    hold dates or taxa. `own` names the columns of the input.
    """
    if not settings.metadata:
        return {}, [], []
    with without_pipes(settings, "metadata") as copied:
        table = Table.of(Path(str(copied.metadata)))
        folded = {name.strip().casefold() for name in wanted}
        header = _header(table, folded)
        names = table.column_names(header)
        of_use = {*folded, *DATE_COLUMNS}
        if any(map(taxonomy.is_rank, folded)):
            of_use |= {"species", *taxonomy.LINEAGE_COLUMNS, *taxonomy.NAME_COLUMNS}
        used = {name: column for column, name in enumerate(names) if name.casefold() in of_use}
        key_column, keys = _match(settings, table, header, records, own)
        matched, spare = set(keys), list[str]()
        found: dict[str | None, tuple[int, list[str]]] = {None: (0, [""] * len(used))}
        for row in table.body(header.line + 1, names):
            if (key := _key(row.cell(key_column))) not in matched:
                spare.append(row.cell(key_column))
                continue
            cells = row.at([*used.values()])
            line, earlier = found.setdefault(key, (row.line, cells))
            for place, name in enumerate(used):
                if cells[place] == earlier[place]:
                    continue
                if name.casefold() not in folded:
                    earlier[place] = ""
                    continue
                raise table.error(
                    row,
                    f"{quoted(row.cell(key_column))} is also on line {line}, with another "
                    f"{quoted(name)}; keep one of the two, or choose another id_column",
                )
    columns = {name: list[str]() for name in names if name}
    for place, name in enumerate(used):
        columns[name] = [" ".join(found[key][1][place].split()) for key in keys]

    file, remarks = table.path.name, []
    if lacking := [name for name, key in zip(records.ids, keys, strict=True) if not key]:
        remarks.append(
            f"{file} has no line for {counted(len(lacking), 'record')}: {examples(lacking)}."
        )
    if spare:
        remarks.append(
            f"{counted(len(spare), 'id')} in {file} matched no record: {examples(spare)}."
        )
    key_name = quoted(names[key_column] or str(key_column + 1))
    return columns, [table.layout(header, header.line, f"id_column is {key_name}")], remarks


def _match(
    settings: Settings, table: Table, header: Row, records: Records, own: Sequence[str]
) -> tuple[int, list[str | None]]:
    """The key column, and each record's key in it.

    A column named like an id wins if it matches at all. Samples are tried only if no id matches.
    """
    names = table.column_names(header)
    aliases = [list(_aliases(*one)) for one in zip(records.ids, records.headers(), strict=True)]
    samples = {sample: [_key(sample)] for sample in set(records.samples)}
    known = {*chain(*aliases), *chain(*samples.values())} - {""}
    ranks = {c: rank for c, name in enumerate(names) if (rank := tables.id_rank(name)) is not None}
    first = [row.cell(0) for row in table.below(header.line)]
    if not names[0] and any(first == [*map(str, range(k, k + len(first)))] for k in (0, 1)):
        # R and pandas number their lines: that is the key only if nothing matches as well.
        ranks = {c: rank for c, rank in ranks.items() if rank <= 1}
    trials = [
        sorted(ranks, key=ranks.__getitem__),
        sorted((c for c in range(len(names)) if c not in ranks), key=lambda c: not names[c]),
    ]
    given = settings.id_column or ""  # which may be meant for the input instead
    of_input = (
        settings.kind != "sequences"
        or given.isdecimal()
        or tables.column_named(given, ["id", *own]) is not None
    )
    if given and (tables.column_named(given, names) is not None or not of_input):
        trials = [[table.column("id_column", given, names)]]
    for columns in trials:
        present = [set[str]() for _ in columns]
        for row in table.body(header.line + 1, names):
            for found, key in zip(present, map(_key, row.at(columns)), strict=True):
                if key in known:
                    found.add(key)
        for called in (aliases, [samples[sample] for sample in records.samples]):
            keys = [
                [next((a for a in one if a in found), None) for one in called] for found in present
            ]
            matches = [len(set(one) - {None}) for one in keys]
            if any(matches):
                best = matches.index(max(matches))
                return columns[best], keys[best]
    return next(chain(*trials)), [None] * len(aliases)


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
    if name.isascii() and name.isalnum():
        return name
    return normalize("NFC", "_".join(_ANNOTATIONS.sub("", name).removeprefix(">").split()))


def _aliases(unique_id: str, header: str) -> Iterator[str]:
    """What a table may call this record, the most specific first."""
    words = header.split()
    yield _key(header)
    yield _key(unique_id)
    if len(words) > 1 or header != unique_id:
        for count in range(min(len(words), 6), 0, -1):
            yield _key(" ".join(words[:count]))
    first, *others = map(str.strip, header.split("|"))
    yield _key(first)
    yield first.removeprefix("hCoV-19/").replace(" ", "")  # as Nextstrain spells GISAID's names
    for found in filter(None, map(_ACCESSION.fullmatch, [*words[:1], first, *others])):
        yield from found.group(0, 1)  # with its version, and without
