"""Look a name up for every record: in the metadata, the input table, or the header."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import numpy as np

from dendroseq.errors import InputError, SettingsError, nearest
from dendroseq.reading import tables, taxonomy
from dendroseq.reading.dataset import Dataset, Records
from dendroseq.reading.dates import DATE_COLUMNS, iso_dates
from dendroseq.reading.files import without_pipes
from dendroseq.reading.records import Collection
from dendroseq.reading.tables import Row, Table
from dendroseq.settings import Settings
from dendroseq.words import counted, examples, quoted

# A value runs to the next field, so `organism=Homo sapiens` stays whole.
_KEY = r"[A-Za-z][\w.-]*"
_FIELD = re.compile(
    rf"""(?<![^\s;|,])(?:
        \[({_KEY})=([^\]]*)\]
        | ({_KEY})="([^"]*)"
        | ({_KEY})=(.*?)(?=[;|\t]|,?\s+\[?{_KEY}=|,{_KEY}=|$)
    )""",
    re.VERBOSE,
)
_ANNOTATIONS = re.compile(r"(;\w+=[^;\s]*)+;?")
_HEADER_DATE = re.compile(r"(?:date=|\|)(\d{4}-\d\d(-\d\d)?)(?![^|;\s\]])")
_ACCESSION = re.compile(r"([A-Z][A-Z_]*\d{4,})(\.\d+)?")


@dataclass(frozen=True, eq=False)
class Annotation:
    """Per record, in input order; empty where a record has no value, None where not asked for."""

    groups: list[str] | None  # from `color_by`, or its first name
    labels: list[str] | None  # from `label_by`
    remarks: list[str]  # such as ids that matched nothing
    choices: list[str] = field(default_factory=list)
    group_name: str = ""
    more_groups: dict[str, list[str]] = field(default_factory=dict)  # from its further names
    dates: list[str] | None = None  # ISO 8601

    @cached_property
    def numbered(self) -> tuple[list[str], np.ndarray]:
        """The groups in alphabetical order, with the empty one first; and each record's number."""
        names = sorted({"", *(self.groups or ())})
        numbers = {name: number for number, name in enumerate(names)}
        return names, np.array([numbers[name] for name in self.groups or ()], np.int64)


def annotate(dataset: Dataset, settings: Settings) -> Annotation:
    """What `color_by` and `label_by` say about each record, and its date."""
    records, color_by = dataset.records, settings.color_by or ""
    names = [name.strip() for name in color_by.split(",") if name.strip()]
    wanted = list(filter(None, [color_by, *names, settings.label_by]))
    joined, choices, remarks = _metadata(settings, records, [*dataset.columns], wanted)
    columns = dataset.columns | joined

    def look_up(key: str, name: str) -> list[str]:
        values, known = _values(name, columns, records)
        if values is None:
            raise SettingsError(f"{key}: {_unknown(name, known)}")
        if key == "color_by" and name.casefold() == "species":
            values = taxonomy.species_of([values]) or values
        if lacking := values.count(""):
            remarks.append(f"{key} '{name}' is empty for {counted(lacking, 'record')}.")
        return values

    names = [color_by] if color_by and color_by in columns else names  # which may hold a comma
    groups = {name: look_up("color_by", name) for name in names}
    labels = look_up("label_by", settings.label_by) if settings.label_by else None
    written = _written_dates(columns, records)
    dates = written and iso_dates(written)
    if written and not dates:
        remarks.append("The dates may have the day or the month first; write them as 2020-01-31.")
    first = names[0] if names else ""
    return Annotation(groups.pop(first, None), labels, remarks, choices, first, groups, dates)


def _written_dates(columns: dict[str, list[str]], records: Records) -> list[str] | None:
    """From a column, or else from headers such as GISAID's."""
    for cells in _columns_named(DATE_COLUMNS, columns):
        return cells
    if not any(map(_HEADER_DATE.search, (min(records.ids), max(records.descriptions)))):
        return None
    return [found[1] if (found := _HEADER_DATE.search(text)) else "" for text in records.headers()]


def _columns_named(names: Sequence[str], columns: dict[str, list[str]]) -> list[list[str]]:
    folded = {name.casefold(): cells for name, cells in columns.items()}
    return [folded[name] for name in names if name in folded]


def _taxa(
    rank: str, columns: dict[str, list[str]], records: Records, fields: list[dict[str, str]]
) -> list[str] | None:
    """A rank that no column or field is named after."""
    texts = [*_columns_named(taxonomy.LINEAGE_COLUMNS, columns), records.headers()]
    lineages = filter(any, (taxonomy.rank_of(column, rank) for column in texts))
    if rank not in ("genus", "species"):
        return next(lineages, None)
    if rank == "genus" and (genera := next(lineages, None)):
        return genera
    named = [[record.get(key, "") for record in fields] for key in ("organism", "OS")]
    species = taxonomy.species_of(
        chain(
            _columns_named(("species", *taxonomy.NAME_COLUMNS), columns),
            named,
            lineages,
            taxonomy.name_fields(records.ids, records.descriptions),
        )
    )
    return species and (species if rank == "species" else [name.split(" ")[0] for name in species])


def selected(collection: Collection) -> tuple[list[bool], str]:
    """Which records `select` keeps, and what it asks of them."""
    text, columns, blank = str(collection.settings.select), collection.full_columns(), np.empty(0)
    records = Records(
        collection.ids, collection.samples, collection.descriptions, [], blank, blank, blank
    )
    name, equals, value = map(str.strip, text.partition("="))
    if name and equals:
        joined = _metadata(collection.settings, records, [*columns], [name])[0]
        if (values := _values(name, columns | joined, records)[0]) is not None:
            return [own == value for own in values], quoted(text)
    lines = map("\t".join, zip(records.headers(), *columns.values(), strict=True))
    return [
        text in line for line in lines
    ], f"{quoted(text)} in the {'row' if columns else 'header'}"


def _values(
    name: str, columns: dict[str, list[str]], records: Records
) -> tuple[list[str] | None, list[str]]:
    """Each record's value if there is such a column or field, or else the names that there are."""

    def among(names: Sequence[str]) -> str | None:
        alike = (choice for choice in names if choice.casefold() == name.strip().casefold())
        return name if name in names else next(alike, None)

    if column := among([*columns]):
        return columns[column], []
    headers = records.headers()
    if name.isdecimal():
        number, most = int(name), max(header.count("|") for header in headers) + 1
        parts = ["".join(header.split("|")[number - 1 : number]).strip() for header in headers]
        return parts if 1 <= number <= most else None, [str(most)]
    # `;sample=` is in the samples already, along with the files of records that lack it.
    fields = [_fields(header.replace(";sample=", ";")) for header in headers]
    names = sorted({key for record in fields for key in record})
    if key := among(names):
        return [record.get(key, "") for record in fields], []
    if taxonomy.is_rank(name.casefold()) and (
        taxa := _taxa(name.casefold(), columns, records, fields)
    ):
        return taxa, []
    own = {"id": records.ids, "sample": records.samples, "description": records.descriptions}
    return own.get(among([*own]) or ""), list(dict.fromkeys([*columns, *names, *own]))


def _unknown(name: str, known: list[str]) -> str:
    if name.isdecimal():
        return f"'{name}' should be from 1 to {known[0]}, as the headers' bar-separated fields are"
    return (
        f"'{name}' is no column or header field; did you mean '{nearest(name, known)}'? "
        f"(choices: {examples(known, 12)})"
    )


def _fields(header: str) -> dict[str, str]:
    pairs = (
        [part for part in found.groups() if part is not None] for found in _FIELD.finditer(header)
    )
    return {name: value.strip() for name, value in pairs}


def _metadata(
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
