"""Sequences in a column of a table, or one a line."""

from collections.abc import Iterator
from pathlib import Path

from dendroseq.errors import InputError
from dendroseq.reading.pool import Entry


def table_entries(path: Path) -> Iterator[Entry]:
    raise InputError(f"{path}: holds no sequences")
