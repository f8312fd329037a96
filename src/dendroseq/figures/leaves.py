"""A leaf is a row, which may stand for several records: its name, and the groups that it holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dendroseq.figures import palette
from dendroseq.study import Study
from dendroseq.words import drawable

TIMES = "\N{MULTIPLICATION SIGN}"


@dataclass(frozen=True, eq=False)
class Groups:
    """The values of `color_by`, commonest first; then the rare ones pooled, then the missing."""

    title: str
    names: list[str]
    colours: list[str]
    values: list[list[str]]  # those that each name stands for
    counts: np.ndarray  # rows x groups: records


def record_counts(study: Study) -> np.ndarray:
    return np.bincount(study.dataset.records.kept_rows, minlength=len(study.dataset))


def plain_names(study: Study, rows: Iterable[int]) -> list[str]:
    """Each row's id, or else all that `label_by` calls its records."""
    names = study.dataset.names
    labels: dict[int, set[str]] = defaultdict(set)
    of_records = zip(
        study.dataset.records.rows.tolist(), study.annotation.labels or (), strict=False
    )
    for row, label in of_records:
        if label:
            labels[row].add(label)
    return [drawable(_few(sorted(labels[row])) if row in labels else names[row]) for row in rows]


def leaf_names(study: Study, rows: Iterable[int]) -> list[str]:
    """The names, each with its number of records where there are several."""
    rows = list(rows)
    copies = record_counts(study)[rows].tolist()
    return [
        f"{name} {TIMES}{count:,}" if count > 1 else name
        for name, count in zip(plain_names(study, rows), copies, strict=True)
    ]


def groups_of(study: Study) -> list[Groups]:
    """One for each name in `color_by`."""
    groupings = enumerate(study.annotation.groupings)
    return [_groups(study, title, values, strip) for strip, (title, values) in groupings]


def _groups(study: Study, title: str, of_records: list[str], strip: int) -> Groups:
    records = study.dataset.records
    values = [of_records[record] for record in records.kept.tolist()]
    colours = np.roll(palette.GROUPS, -4 * strip).tolist()  # so that neighbouring strips differ
    tally = Counter(values)
    ranked = sorted(filter(None, tally), key=lambda value: (-tally[value], value))
    named, rare = ranked[: len(palette.GROUPS)], ranked[len(palette.GROUPS) :]

    entries = [(drawable(v), c, [v]) for v, c in zip(named, colours, strict=False)]
    if rare:
        entries.append(
            (drawable(rare[0]) if len(rare) == 1 else f"{len(rare):,} others", palette.OTHER, rare)
        )
    if "" in tally:
        entries.append(("no value", "#ffffff", [""]))
    column = {value: index for index, (_, _, members) in enumerate(entries) for value in members}
    counts = np.zeros((len(study.dataset), len(entries)), np.int64)
    np.add.at(counts, (records.kept_rows, np.array([column[value] for value in values])), 1)
    names, colours, members = zip(*entries, strict=True)
    return Groups(title, list(names), list(colours), list(members), counts)


def _few(labels: list[str]) -> str:
    return " / ".join(labels) if len(labels) <= 2 else f"{labels[0]} and others"
