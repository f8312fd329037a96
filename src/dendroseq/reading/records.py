"""Collect records from any source: their ids, samples, copies, further columns and letters."""

import re
import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading.dataset import LEFT_OUT, Counts, Dataset, Records, with_note
from dendroseq.reading.letters import ALPHABET, MAX_LENGTH, UNKNOWN, clean, fault
from dendroseq.settings import Settings
from dendroseq.words import counted, examples, quoted

MAX_RECORDS = 20_000_000
MAX_COPIES = 10**11  # times MAX_RECORDS, this still fits 64 bits
MAX_LETTERS = 4_000_000_000

Entry = tuple[str, str, str, Mapping[str, str], str]
"""Id, description, letters as given, further columns, and why the record is left out, if known."""
NO_FIELDS: Mapping[str, str] = {}

# As VSEARCH reads an id. After a space, only what is plainly such a field counts.
_SIZE = re.compile(r"^(?:\S*?;)?size=([^;\s]*)|;size=(\d+)(?![^;\s])")
_SAMPLE = re.compile(
    r'(?:^|;)(?:sample|barcodelabel)=([^;\s]+)|(?:; sample=|[{,] ?"sample": ?")([^;"]+)[;"]'
)
# As OBITools writes a description: `count=12;` up to version 3, and then JSON.
_COUNT = re.compile(r'(?:^|;)\s*(?:count|COUNT)= *(\d+) *(?:;|$)|^\{.*?"count": *(\d+)')
_MERGED = re.compile(r'\b(?:merged|MERGED)_sample(?:=|": *)(\{.*?\})')
_SUFFIX, _PREFIX = re.compile(r"([^;]*)[_-](\d+)(;.*)?"), re.compile(r"([^;]+)[._]\d+(;.*)?")
_PLAINLY_SIZED = re.compile(r"([A-Za-z\d]+_|\d+-)([1-9]\d*)")
# GISAID's and BOLD's headers are one name, though it holds spaces.
_ONE_NAME = re.compile(
    r"\S*[|/]\S*[^|\s] [^\t=]*[^\s=]\|[^\t]*$"
    r"|[A-Z\d]+\d-\d\d\|[^\t=]*$"
    r"|(hCoV-19|[AB]|h?Mpx?V|hRSV)/[^\t=]*?/\d{4}( ?\(\w+\))?( ?\|[^\t]*)?(?!\S)"
)
_DIGITS = re.compile(r"\d+")


@dataclass(eq=False)
class Collection:
    """The records so far, in input order, with their ids as given and each spelling only once."""

    settings: Settings
    ids: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    by_sample: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    table_samples: dict[str, int] = field(default_factory=dict)  # the places that `by_sample` uses
    spellings: dict[bytes, int] = field(default_factory=dict)  # letters as given -> their number
    cleaned: list[bytes] = field(default_factory=list)  # per spelling
    spelled: array[int] = field(default_factory=lambda: array("q"))  # per record: its spelling
    rejected: dict[str, list[int]] = field(default_factory=dict)  # reason -> records
    choices: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    letters: int = 0

    def add(self, source: str, sample: str, entries: Iterable[Entry]) -> int:
        """Takes in one file's records, and returns how many there were."""
        before, by_id = len(self.ids), self.settings.size_by or self.settings.sample_by == "prefix"
        for name, description, letters, fields, reason in entries:
            place, given = len(self.ids), letters.encode(errors="replace")
            try:
                spelling = self.spellings.get(given)
                self.spelled.append(self._new(given) if spelling is None else spelling)
                if place == MAX_RECORDS:
                    raise ValueError(f"is past the limit of {MAX_RECORDS:,} records; merge copies")
                self.ids.append(name or str(place))
                self.descriptions.append(sys.intern(description))  # reads often share one
                self.samples.append(sample)
                self.sizes.append(1)
                if by_id or "=" in name or "=" in description or "{" in description:
                    self._read_header(name, description)
            except ValueError as problem:
                named = f" ({quoted(name)})" if name else ""
                raise InputError(
                    f"{source}: record {place - before + 1:,}{named} {problem}"
                ) from None
            for column in fields:
                cells = self.columns.setdefault(column, [])
                cells.extend([""] * (place - len(cells)))
                cells.append(fields[column])
            if reason:
                self.rejected.setdefault(reason, []).append(place)
        return len(self.ids) - before

    def places(self, samples: Iterable[str]) -> np.ndarray:
        """The numbers that `divide` knows these samples by."""
        known = self.table_samples
        places = [known.setdefault(sample, len(known)) for sample in samples]
        return np.array(places, np.min_scalar_type(len(known)))

    def divide(self, record: int, places: np.ndarray, copies: np.ndarray) -> None:
        """Gives a record so many copies in each of these samples."""
        narrow = copies[copies > 0].astype(np.min_scalar_type(int(copies.max(initial=0))))
        self.by_sample[record] = places[copies > 0], narrow
        self.sizes[record] = int(narrow.sum(dtype=np.int64))

    def _read_header(self, name: str, description: str) -> None:
        """Takes the newest record's copies and sample from its header."""
        header = f"{name} {description}"
        if self.settings.size_by:
            self.sizes[-1] = _copies(_part(_SUFFIX, name, "size_by")[2])
        elif found := _SIZE.search(header) or _COUNT.search(description):
            self.sizes[-1] = _copies(found[1] or found[2] or "")
        if self.settings.sample_by == "prefix":
            self.samples[-1] = sys.intern(_part(_PREFIX, name, "sample_by")[1])
        elif ("sample" in header or "label=" in header) and (found := _SAMPLE.search(header)):
            self.samples[-1] = sys.intern(found[1] or found[2])
        if "_sample" in description and (found := _MERGED.search(description)):
            shares = re.findall(r"""['"](.*?)['"]: *(\d+)""", found[1])
            copies = np.array([_copies(copies) for _, copies in shares])
            self.divide(len(self.ids) - 1, self.places(sample for sample, _ in shares), copies)

    def _new(self, given: bytes) -> int:
        plain = given.isalpha() and given.isupper() and len(given) <= MAX_LENGTH  # most are
        cleaned = given if plain else clean(given)
        if not plain and (problem := fault(cleaned, ALPHABET + UNKNOWN)):
            raise ValueError(problem)
        self.letters += len(cleaned)
        if self.letters > MAX_LETTERS:
            raise ValueError(f"is past the limit of {MAX_LETTERS:,} letters; split the input")
        self.spellings[given] = len(self.cleaned)
        self.cleaned.append(cleaned)
        return len(self.cleaned) - 1

    def full_columns(self) -> dict[str, list[str]]:
        records = len(self.ids)
        return {name: cells + [""] * (records - len(cells)) for name, cells in self.columns.items()}

    def dataset(
        self, kind: str, rows: np.ndarray, lengths: np.ndarray, notes: list[str], **rest: Any
    ) -> tuple[Dataset, list[int]]:
        """With each record in its row under an id of its own; and those that name the rows."""
        ids, given_ids = list(self.ids), {}
        for record, new_id in self._renamings(rows):
            given_ids[record], ids[record] = ids[record], new_id
            notes[record] = with_note(notes[record], "renamed: its id repeats")
        if renamed := [ids[record] for record in given_ids]:
            self.remarks.append(
                f"Ids repeat, so {counted(len(renamed), 'record')} got a unique id: "
                f"{examples(renamed)}."
            )
        sizes = np.array(self.sizes, np.int64)
        records = Records(
            ids,
            self.samples,
            self.descriptions,
            notes,
            rows,
            lengths,
            sizes,
            given_ids,
            self._counts(),
        )
        kept, (totals, largest) = records.kept, np.zeros((2, rows.max() + 1), np.int64)
        np.add.at(totals, rows[kept], sizes[kept])
        np.maximum.at(largest, rows[kept], sizes[kept])
        # The most abundant record stands for its row, and among equals the lowest id.
        named, candidates = [-1] * len(totals), kept[sizes[kept] == largest[rows[kept]]]
        for record, row in zip(candidates.tolist(), rows[candidates].tolist(), strict=True):
            if named[row] < 0 or ids[record] < ids[named[row]]:
                named[row] = record
        names, columns = [ids[record] for record in named], self.full_columns()
        said = self.remarks, self.choices
        return Dataset(kind, records, totals, names, columns, *said, **rest), named

    def numeric_dataset(self, kind: str, rows: np.ndarray, **rest: Any) -> Dataset:
        """Of points or of a matrix, where no record is left out."""
        return self.dataset(kind, rows, np.zeros_like(rows), [""] * len(rows), **rest)[0]

    def _counts(self) -> Counts | None:
        if not self.by_sample:
            return None
        records, entries = sorted(self.by_sample), np.zeros(len(self.ids) + 1, np.int64)
        places, copies = zip(*map(self.by_sample.pop, records), strict=True)
        entries[np.array(records) + 1] = list(map(len, copies))
        return Counts(
            [*self.table_samples], entries.cumsum(), *map(np.concatenate, (places, copies))
        )

    def _renamings(self, rows: np.ndarray) -> Iterator[tuple[int, str]]:
        if len(set(self.ids)) == len(self.ids):
            return
        taken = Counter(self.ids)
        # Content decides who keeps an id, so that shuffled input gives each record the same one.
        rank = np.where(rows == LEFT_OUT, len(rows), rows).tolist()
        repeats = sorted(
            (name, rank[i] == len(rows), self.samples[i], self.descriptions[i], rank[i], i)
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


def counting_advice(collection: Collection) -> Iterator[str]:
    """Where ids seem to hold copies or samples that no key asked for."""
    settings, ids = collection.settings, collection.ids[:1000]
    if len(ids) < 2 or collection.by_sample or max(collection.sizes) > 1:
        return
    parts = [found.groups() for name in ids if (found := _PLAINLY_SIZED.fullmatch(name))]
    if len({stem for stem, _ in parts}) == len(ids) and len({size for _, size in parts}) > 1:
        yield f"If ids such as {quoted(ids[0])} end in their copies, set size_by: suffix."
    elif settings.wants_otu_table and len(set(collection.samples)) == 1 and not settings.sample_by:
        prefixes = {found and found[1] for found in map(_PREFIX.fullmatch, collection.ids)}
        if None not in prefixes and 1 < len(prefixes) < len(collection.ids):
            yield f"If ids such as {quoted(ids[0])} start with their sample, set sample_by: prefix."


def record_header(name: str, description: str) -> tuple[str, str]:
    """A SeqRecord's id and description, without Biopython's placeholders or the id twice."""
    first, rest = split_header("" if description == "<unknown description>" else description)
    return (
        "" if name == "<unknown id>" else name,
        rest if first == name else f"{first} {rest}".strip(),
    )


def split_header(header: str) -> tuple[str, str]:
    """The id, which as a rule is the first word, and the rest."""
    words = header.split(None, 1)
    if len(words) < 2:
        return header.strip(), ""
    if ("|" in header or "/" in header) and (found := _ONE_NAME.match(header.strip())):
        return found[0], found.string[found.end() :].lstrip()
    return words[0], words[1]


def natural(name: str) -> tuple[str, str]:
    """A sort key that puts `s2` before `s10`."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), name), name


def _part(pattern: re.Pattern[str], name: str, key: str) -> re.Match[str]:
    if not (found := pattern.fullmatch(name)):
        raise ValueError(f"does not end in a number, as in gut_12; rename it, or drop {key}")
    return found


def _copies(written: str) -> int:
    if written.isdecimal() and len(written) < 20 and 1 <= (copies := int(written)) <= MAX_COPIES:
        return copies
    raise ValueError(
        f"has the size {quoted(written)}; write a whole number from 1 to {MAX_COPIES:,}"
    )
