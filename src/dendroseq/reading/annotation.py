"""What `color_by` and `label_by` say about each record."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from dendroseq.errors import SettingsError, nearest
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.phrases import counted, examples
from dendroseq.settings import Settings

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
    """Looks each name up in the metadata, the input table, the samples and the headers."""
    asked = {key: name for key in ("color_by", "label_by") if (name := getattr(settings, key))}
    records = dataset.records
    columns: dict[str, list[str]] = {
        "id": records.ids,
        "sample": records.samples,
        **dataset.columns,
    }
    remarks: list[str] = []
    if settings.metadata:
        from dendroseq.reading.metadata import join  # later jobs import this module too

        joined, remarks = join(Path(settings.metadata), records, list(asked.values()))
        columns |= joined
    found = {key: _values(key, name, columns, dataset) for key, name in asked.items()}
    for key, values in found.items():
        if lacking := values.count(""):
            remarks.append(f"{key} '{asked[key]}' is empty for {counted(lacking, 'record')}.")
    return Annotation(found.get("color_by"), found.get("label_by"), remarks)


def _values(key: str, name: str, columns: Mapping[str, list[str]], dataset: Dataset) -> list[str]:
    by_folded = {column.casefold(): column for column in columns}
    if column := name if name in columns else by_folded.get(name.strip().casefold()):
        return columns[column]
    headers = dataset.records.headers()
    if name.isdecimal():
        return _bar_field(key, int(name), headers)
    fields = list(map(_fields, headers))
    names = sorted({field for record in fields for field in record})
    if matching := [name] if name in names else [n for n in names if n.lower() == name.lower()]:
        return [record.get(matching[0], "") for record in fields]
    choices = [*columns, *names]
    raise SettingsError(
        f"{key}: '{name}' is no column or header field; did you mean "
        f"'{nearest(name, choices)}'? (choices: {examples(choices, 12)})"
    )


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
