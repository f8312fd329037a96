"""Who the records are, whatever they hold: ids, samples, copies and further columns."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading.dataset import LEFT_OUT, Dataset, Records
from dendroseq.words import counted, examples, quoted

MAX_RECORDS = 20_000_000
MAX_COPIES = 10**11  # times MAX_RECORDS, this still fits 64 bits

_SIZE = re.compile(r";size=([^;\s]*)")
_SAMPLE = re.compile(r";sample=([^;\s]+)")
_DIGITS = re.compile(r"\d+")


@dataclass(eq=False)
class Roster:
    """The records so far, in input order, with their ids as given."""

    ids: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)

    def add(self, name: str, description: str, sample: str, fields: Mapping[str, str]) -> None:
        """A record without a name is named by its place. Raises ValueError past a limit."""
        place, size = len(self.ids), 1
        if place == MAX_RECORDS:
            raise ValueError(f"is past the limit of {MAX_RECORDS:,} records; merge copies first")
        if ";" in name or ";" in description:
            header = f"{name} {description}"
            if found := _SIZE.search(header):
                size = _copies(found[1])
            if found := _SAMPLE.search(header):
                sample = sys.intern(found[1])
        self.ids.append(name or str(place))
        self.descriptions.append(sys.intern(description))  # reads often share one
        self.samples.append(sample)
        self.sizes.append(size)
        for column in fields:
            cells = self.columns.setdefault(column, [])
            cells.extend([""] * (place - len(cells)))
            cells.append(fields[column])

    def add_all(
        self, source: str, sample: str, ids: Sequence[str], columns: Mapping[str, list[str]]
    ) -> None:
        for record, name in enumerate(ids):
            try:
                self.add(name, "", sample, {column: columns[column][record] for column in columns})
            except ValueError as problem:
                raise blame(source, record + 1, name, problem) from None

    def full_columns(self) -> dict[str, list[str]]:
        records = len(self.ids)
        return {name: cells + [""] * (records - len(cells)) for name, cells in self.columns.items()}

    def records(self, rows: np.ndarray, lengths: np.ndarray, notes: list[str]) -> Records:
        """The finished records, each under an id of its own."""
        ids, notes, given_ids = list(self.ids), list(notes), {}
        for record, new_id in self._renamings(rows):
            given_ids[record], ids[record] = ids[record], new_id
            notes[record] = "; ".join(filter(None, [notes[record], "renamed: its id repeats"]))
        sizes = np.array(self.sizes, np.int64)
        return Records(ids, self.samples, self.descriptions, notes, rows, lengths, sizes, given_ids)

    def _renamings(self, rows: np.ndarray) -> Iterable[tuple[int, str]]:
        taken = Counter(self.ids)
        if len(taken) == len(self.ids):
            return
        # Content decides who keeps an id, so that shuffled input gives each record the same one.
        rank = np.where(rows == LEFT_OUT, len(rows), rows).tolist()
        repeats = sorted(
            (name, self.samples[i], self.descriptions[i], rank[i], i)
            for i, name in enumerate(self.ids)
            if taken[name] > 1
        )
        previous = None
        for name, *_, record in repeats:
            if name != previous:
                # The number goes before `;size=`, which other tools expect to find intact.
                split = found.start() if (found := re.search(r";\w+=", name)) else len(name)
                previous, numbers = name, count(2)
                continue
            while (new_id := f"{name[:split]}_{next(numbers)}{name[split:]}") in taken:
                pass
            taken[new_id] = 1
            yield record, new_id


def numeric_dataset(
    kind: str, everyone: Roster, rows: np.ndarray, numbers: np.ndarray, remarks: list[str]
) -> Dataset:
    """The dataset of points or of a matrix, where no record is left out."""
    records = everyone.records(rows, np.zeros_like(rows), [""] * len(rows))
    return Dataset(
        kind=kind,
        records=records,
        sizes=row_sizes(records),
        names=[records.ids[record] for record in named_records(records)],
        sequences=[],
        spellings={},
        nucleotide=False,
        numbers=numbers,
        columns=everyone.full_columns(),
        remarks=remarks + renaming_remarks(records),
    )


def blame(source: str, number: int, name: str, problem: ValueError) -> InputError:
    named = f" ({quoted(name)})" if name else ""
    return InputError(f"{source}: record {number:,}{named} {problem}")


def record_header(name: str, description: str) -> tuple[str, str]:
    """A SeqRecord's id and description, without Biopython's placeholders or the id twice."""
    first, rest = split_header("" if description == "<unknown description>" else description)
    return (
        "" if name == "<unknown id>" else name,
        rest if first == name else f"{first} {rest}".strip(),
    )


def split_header(header: str) -> tuple[str, str]:
    """The first word, and the rest."""
    words = header.split(None, 1)
    return (words[0], words[1]) if len(words) == 2 else (header.strip(), "")


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts `s2` before `s10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name), name


def row_sizes(records: Records) -> np.ndarray:
    kept = records.kept
    sizes = np.zeros(records.rows.max() + 1, np.int64)
    np.add.at(sizes, records.rows[kept], records.sizes[kept])
    return sizes


def named_records(records: Records) -> list[int]:
    """The record that stands for each row: the most abundant, and then the lowest id."""
    kept = records.kept
    largest = np.zeros(records.rows.max() + 1, np.int64)
    np.maximum.at(largest, records.rows[kept], records.sizes[kept])
    candidates = kept[records.sizes[kept] == largest[records.rows[kept]]]
    ids, chosen = records.ids, [-1] * len(largest)
    for record, row in zip(candidates.tolist(), records.rows[candidates].tolist(), strict=True):
        if chosen[row] < 0 or ids[record] < ids[chosen[row]]:
            chosen[row] = record
    return chosen


def renaming_remarks(records: Records) -> list[str]:
    if not records.given_ids:
        return []
    new_ids = [records.ids[record] for record in records.given_ids]
    return [
        f"Ids repeat, so {counted(len(new_ids), 'record')} got a unique id: {examples(new_ids)}."
    ]


def _copies(written: str) -> int:
    if not (written.isdecimal() and len(written) < 20 and 1 <= int(written) <= MAX_COPIES):
        raise ValueError(
            f"has the size {quoted(written)}; write a whole number from 1 to {MAX_COPIES:,}"
        )
    return int(written)
