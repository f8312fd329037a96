"""What every kind of input becomes: records, and the distinct rows that they map to."""

from dataclasses import dataclass

import numpy as np

LEFT_OUT = -1


@dataclass(frozen=True, eq=False)
class Records:
    """One entry per input record, in input order."""

    ids: list[str]  # unique
    samples: list[str]
    descriptions: list[str]
    notes: list[str]  # why a record was left out or renamed, else empty
    rows: np.ndarray  # int64; LEFT_OUT for a record that is not clustered
    lengths: np.ndarray  # int64; 0 for points and matrices
    sizes: np.ndarray  # int64; the copies that the record stands for


@dataclass(frozen=True, eq=False)
class Dataset:
    """The input, ready to cluster. Rows are in an order that depends on content alone.

    Sequences are sorted by (length, letters); points and matrices by id.
    """

    kind: str
    records: Records
    sizes: np.ndarray  # int64 per row: the copies in all of its records
    names: list[str]  # per row: the id that stands for it
    sequences: list[bytes]  # per row, cleaned for comparing; empty for other kinds
    spellings: dict[int, bytes]  # row -> its named record's letters as given, where they differ
    nucleotide: bool
    numbers: np.ndarray  # per-row coordinates, or a ready condensed matrix; else empty
    columns: dict[str, list[str]]  # further columns of an input table, per record
    remarks: list[str]  # sentences for the closing message and the report

    def __len__(self) -> int:
        """The number of rows."""
        return len(self.sizes)
