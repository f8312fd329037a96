"""The ways into this stage: files, or data that is already in memory."""

import os
from collections.abc import Sequence
from typing import Any

from dendroseq.reading import formats
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.dereplication import dereplicate
from dendroseq.reading.files import input_files, sample_names
from dendroseq.reading.pool import Pool
from dendroseq.settings import Settings, resolve


def read(input: str | os.PathLike[str] | Sequence[Any], **settings: Any) -> Dataset:
    """Read a file, a folder or a list of files."""
    return load(resolve({**settings, "input": input}))


def load(settings: Settings) -> Dataset:
    paths, pool = input_files(settings.input), Pool()
    for path, sample in zip(paths, sample_names(paths), strict=True):
        pool.add(str(path), sample, formats.entries(path, *formats.sniff(path), settings.max_ee))
    return dereplicate(pool, ", ".join(settings.input), settings)
