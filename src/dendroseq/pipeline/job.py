"""One job's view of the run: its settings, and the working files that jobs hand each other."""

import io
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from dendroseq.caching.files import npy_parts
from dendroseq.cuts.clustering import Clustering
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.study import Study, scaled_matrix
from dendroseq.pipeline import layout
from dendroseq.reading.annotation import annotate
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    settings: Settings
    ticket: str
    local: bool  # whether all jobs run on this machine
    threads: int

    def path(self, file: str) -> Path:
        return Path(self.settings.outdir, file)

    def save(self, file: str, value: Any) -> None:
        """As .npy, JSON or MessagePack, by the file's name. Never as a pickle."""
        if file.endswith(".npy"):
            with self.path(file).open("wb") as handle:
                handle.writelines(npy_parts(value))
        elif file.endswith(".json"):
            self.path(file).write_text(json.dumps(value, indent=2) + "\n")
        else:
            self.path(file).write_bytes(msgspec.msgpack.encode(value, enc_hook=_encode))

    def load(self, file: str, kind: type[T]) -> T:
        data = self.path(file).read_bytes()
        if file.endswith(".json"):
            return json.loads(data)
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_decode)

    def mapped(self, file: str) -> np.ndarray:
        """Jobs on one machine share its memory, and read only what they use."""
        return np.asarray(np.load(self.path(file), mmap_mode="r"))

    @cached_property
    def dataset(self) -> Dataset:
        return replace(self.load(layout.DATASET, Dataset), numbers=self.mapped(layout.NUMBERS))

    @cached_property
    def sequences(self) -> list[bytes]:
        return self.load(layout.SEQUENCES, list[bytes])

    @cached_property
    def matrix(self) -> Matrix:
        return scaled_matrix(self.mapped(layout.MATRIX), self.dataset.sequences, self.settings)

    @cached_property
    def study(self) -> Study:
        matrix = self.matrix if self.settings.tree else None
        return Study(self.settings, self.dataset, annotate(self.dataset, self.settings), matrix)

    def clustering(self, linkage: str) -> Clustering:
        return self.load(layout.CLUSTERING.format(linkage=linkage), Clustering)


def _encode(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    np.save(buffer := io.BytesIO(), value, allow_pickle=False)
    return buffer.getbuffer()


def _decode(_: type, data: bytes | None) -> np.ndarray | None:
    return None if data is None else np.load(io.BytesIO(data), allow_pickle=False)
