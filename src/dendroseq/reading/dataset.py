"""What every kind of input becomes: records, and the distinct rows that they map to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading.columns import no_alignment
from dendroseq.settings import Findings

LEFT_OUT = -1
TURNED = "reverse-complemented to match its relatives"


def with_note(note: str, more: str) -> str:
    return f"{note}; {more}" if note and more else note or more


class Counts(NamedTuple):
    """How the copies of some records divide among samples, as a sparse table."""

    samples: list[str]
    starts: np.ndarray  # record i has the entries starts[i]:starts[i + 1]; none if it is undivided
    columns: np.ndarray  # per entry: its place among `samples`
    copies: np.ndarray

    def of(self, record: int) -> tuple[np.ndarray, np.ndarray]:
        entries = slice(*self.starts[record : record + 2])
        return self.columns[entries], self.copies[entries]


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """One entry per input record, in input order."""

    ids: list[str]  # unique
    samples: list[str]
    descriptions: list[str]  # the header after the id
    notes: list[str]  # why a record was left out, turned, placed or renamed, else empty
    rows: np.ndarray  # int64; LEFT_OUT for a record that builds no tree
    lengths: np.ndarray  # int64; 0 for points and matrices
    sizes: np.ndarray  # int64; the copies that the record stands for
    given_ids: dict[int, str] = field(default_factory=dict)  # record -> its id before renaming
    counts: Counts | None = None

    @property
    def kept(self) -> np.ndarray:
        """The records that have a row, by their places in the input."""
        return np.flatnonzero(self.rows != LEFT_OUT)

    @property
    def kept_rows(self) -> np.ndarray:
        """The row of each of those."""
        return self.rows[self.kept]

    def is_turned(self, record: int) -> bool:
        return TURNED in self.notes[record]

    def headers(self) -> list[str]:
        """Each record's id as given, with its description."""
        return [
            f"{self.given_ids.get(record, name)} {description}".strip()
            for record, (name, description) in enumerate(
                zip(self.ids, self.descriptions, strict=True)
            )
        ]

    def __repr__(self) -> str:
        return f"<Records: {len(self.ids):,}, {len(self.kept):,} of them with a row>"


@dataclass(frozen=True, eq=False)
class Placed:
    """The records that build no tree, and get their clusters from those that do."""

    records: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # rising
    held: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # each one's sequence
    sequences: list[bytes] = field(default_factory=list)  # distinct, and sorted as rows are
    alignment: np.ndarray = field(default_factory=no_alignment)  # all gaps where none fitted


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The input, ready to cluster. Rows are in an order that depends on content alone.

    Sequences are sorted by (length, letters); points and matrices by id. As a list, a dataset
    holds its rows' sequences, and `ids` names them.
    """

    kind: str
    records: Records
    sizes: np.ndarray  # int64 per row: the copies in all of its records
    names: list[str]  # per row: the id that stands for it
    columns: dict[str, list[str]]  # further columns of an input table, per record
    remarks: list[str]  # sentences for the closing message and the report
    choices: list[str]  # and for the first lines: how the input was read, where that was open
    sequences: list[bytes] = field(default_factory=list)  # per row, cleaned for comparing
    spellings: dict[int, bytes] = field(default_factory=dict)  # a row's letters as given, if other
    nucleotide: bool = False
    numbers: np.ndarray = field(default_factory=lambda: np.empty(0))  # points, or ready distances
    alignment: np.ndarray = field(default_factory=no_alignment)  # rows x columns: letters and gaps
    reference: bytes = b""  # whose columns those are, unless the input came aligned
    placed: Placed = field(default_factory=Placed)
    findings: Findings = field(default_factory=Findings)
    unlisted: float = 0.0  # the distance that stands for the pairs that a ready list lacks, if any
    most_errors: float = 0.0  # that a FASTQ read among the rows may be expected to have

    @property
    def ids(self) -> list[str]:
        """The id that stands for each row. `records.ids` has those of all records."""
        return self.names

    @cached_property
    def lengths(self) -> np.ndarray:
        """Of each row's sequence."""
        return np.fromiter(map(len, self.sequences), np.int64, len(self.sequences))

    @cached_property
    def named_records(self) -> np.ndarray:
        """Per row, the record whose id stands for it."""
        places = {name: record for record, name in enumerate(self.records.ids)}
        return np.array([places[name] for name in self.names], np.int64)

    @property
    def listed(self) -> np.ndarray:
        """The records that were not left out: those with a row, and the placed."""
        return np.sort(np.concatenate([self.records.kept, self.placed.records]))

    @property
    def held(self) -> np.ndarray:
        """Per record, its place in `sequences + placed.sequences`, or LEFT_OUT."""
        placed = len(self) + np.arange(len(self.placed.sequences))
        return self.per_record(np.arange(len(self)), placed, LEFT_OUT)

    @property
    def copies(self) -> int:
        """In those records."""
        return int(self.records.sizes[self.listed].sum())

    def per_record(self, of_rows: np.ndarray, of_placed: np.ndarray, blank: int) -> np.ndarray:
        """From a value for each row and each placed sequence. `blank` is for the left out."""
        values = np.append(of_rows, blank)[self.records.rows]
        values[self.placed.records] = of_placed[self.placed.held]
        return values

    def __len__(self) -> int:
        """The number of rows."""
        return len(self.sizes)

    def __getitem__(self, rows: int | slice) -> str | list[str]:
        found = self._sequences()[rows]
        return found.decode() if isinstance(found, bytes) else [one.decode() for one in found]

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self._sequences())

    def __repr__(self) -> str:
        rows = {"sequences": "distinct sequences", "points": "distinct points"}
        left_out = len(self.records.ids) - len(self.listed)
        return (
            f"<Dataset: {len(self):,} {rows.get(self.kind, 'matrix rows')} "
            f"from {len(self.records.ids):,} records, {left_out:,} left out>"
        )

    def _sequences(self) -> list[bytes]:
        if self.kind != "sequences":
            raise InputError(f"a dataset of kind '{self.kind}' has no sequences; see its numbers")
        return self.sequences
