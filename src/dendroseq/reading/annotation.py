"""What `color_by` and `label_by` say about each record."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from dendroseq.errors import SettingsError, nearest
from dendroseq.reading.dataset import Dataset, Records
from dendroseq.reading.pipes import without_pipes
from dendroseq.settings import Settings
from dendroseq.words import counted, examples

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


@dataclass(frozen=True, eq=False)
class Annotation:
    """Per record, in input order; empty where a record has no value, None where not asked for."""

    groups: list[str] | None  # from `color_by`
    labels: list[str] | None  # from `label_by`
    remarks: list[str]  # such as ids that matched nothing


def annotate(dataset: Dataset, settings: Settings) -> Annotation:
    """Looks each name up in the metadata, the input table, the headers and the samples."""
    asked = {key: name for key in ("color_by", "label_by") if (name := getattr(settings, key))}
    records, columns = dataset.records, dataset.columns
    remarks: list[str] = []
    if settings.metadata:
        from dendroseq.reading.metadata import join  # later jobs import this module too

        with without_pipes(settings, "metadata") as copied:
            joined, remarks = join(Path(str(copied.metadata)), records, list(asked.values()))
        columns = columns | joined
    found = {key: _values(key, name, columns, records) for key, name in asked.items()}
    for key, values in found.items():
        if lacking := values.count(""):
            remarks.append(f"{key} '{asked[key]}' is empty for {counted(lacking, 'record')}.")
    return Annotation(found.get("color_by"), found.get("label_by"), remarks)


def _values(key: str, name: str, columns: dict[str, list[str]], records: Records) -> list[str]:
    if column := _matching(name, columns):
        return columns[column]
    headers = records.headers()
    if name.isdecimal():
        return _bar_field(key, int(name), headers)
    # `;sample=` is in the samples already, along with the files of records that lack it.
    fields = [_fields(header.replace(";sample=", ";")) for header in headers]
    names = sorted({field for record in fields for field in record})
    if field := _matching(name, names):
        return [record.get(field, "") for record in fields]
    own = {"id": records.ids, "sample": records.samples, "description": records.descriptions}
    if column := _matching(name, own):
        return own[column]
    choices = list(dict.fromkeys([*columns, *names, *own]))
    raise SettingsError(
        f"{key}: '{name}' is no column or header field; did you mean "
        f"'{nearest(name, choices)}'? (choices: {examples(choices, 12)})"
    )


def _matching(name: str, choices: Collection[str]) -> str | None:
    alike = (choice for choice in choices if choice.casefold() == name.strip().casefold())
    return name if name in choices else next(alike, None)


def _fields(header: str) -> dict[str, str]:
    pairs = (
        [part for part in found.groups() if part is not None] for found in _FIELD.finditer(header)
    )
    return {name: value.strip() for name, value in pairs}


def _bar_field(key: str, number: int, headers: list[str]) -> list[str]:
    most = max(header.count("|") for header in headers) + 1
    if not 1 <= number <= most:
        raise SettingsError(
            f"{key}: '{number}' should be from 1 to {most}, "
            f"since the headers have {counted(most, 'bar-separated field')}"
        )
    return ["".join(header.split("|")[number - 1 : number]).strip() for header in headers]
