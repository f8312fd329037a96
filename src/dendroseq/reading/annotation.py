"""Look a name up for every record: in the metadata, the input table, or the header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np

from dendroseq.errors import SettingsError, nearest
from dendroseq.reading import taxonomy
from dendroseq.reading.dataset import Dataset, Records
from dendroseq.reading.dates import DATE_COLUMNS, iso_dates
from dendroseq.reading.metadata import join_metadata
from dendroseq.reading.records import Collection
from dendroseq.settings import Settings
from dendroseq.words import counted, drawable, examples, quoted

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
_TITLED_FIELD = re.compile(r"(.+?)\s*=\s*(\d+)")
_KINDS_OF_FIELD = {
    "Date": r"\d{4}-\d\d(-\w\w)?",
    "Marker": r"(?i)(CO[IX]+\d?|CYTB|ND\dL?|ITS\d?|\d\dS|rbcLa?|matK|D-loop)(-\w+)?",
    "Accession": r"(EPI_ISL_|[A-Z]{1,2}_?)\d{5,}(\.\d+)?",
}
_HEADER_DATE = re.compile(r"(?:date=|\|)(\d{4}-\d\d(-\d\d)?)(?![^|;\s\]])")


@dataclass(frozen=True, eq=False)
class Annotation:
    """Per record, in input order; empty where a record has no value, None where not asked for."""

    groups: list[str] | None  # from `color_by`, or its first name
    labels: list[str] | None  # from `label_by`
    remarks: list[str]  # such as ids that matched nothing
    choices: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # for each name in `color_by`
    more_groups: dict[str, list[str]] = field(default_factory=dict)  # from its further names
    dates: list[str] | None = None  # ISO 8601

    @property
    def groupings(self) -> list[tuple[str, list[str]]]:
        """The title and the values of each name in `color_by`."""
        every = [self.groups, *self.more_groups.values()] if self.groups else []
        return list(zip(self.titles or ["Group"], every, strict=False))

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
    joined, choices, remarks = join_metadata(settings, records, [*dataset.columns], wanted)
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
    groups, titles = {}, []
    for name in names:
        titled = None if name in columns else _TITLED_FIELD.fullmatch(name)
        title, source = titled.groups() if titled else (name, name)
        groups[title] = look_up("color_by", source)
        titles.append(_title_of(groups[title], title) if title.isdecimal() else drawable(title))
    labels = look_up("label_by", settings.label_by) if settings.label_by else None
    written = _written_dates(columns, records)
    dates = written and iso_dates(written)
    if written and not dates:
        remarks.append("The dates may have the day or the month first; write them as 2020-01-31.")
    first = groups.pop(next(iter(groups))) if groups else None
    return Annotation(first, labels, remarks, choices, titles, groups, dates)


def _title_of(values: list[str], number: str) -> str:
    """For a column or field that has only a number, from what it holds."""
    given = sorted(set(values) - {""})
    if taxonomy.species_of([given]):
        return "Species"
    for title, pattern in _KINDS_OF_FIELD.items():
        if 2 * sum(bool(re.fullmatch(pattern, value)) for value in given) > len(given):
            return title
    return f"Group (header field {number})"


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
        joined = join_metadata(collection.settings, records, [*columns], [name])[0]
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
