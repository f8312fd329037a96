"""One job's view of the run: the files that its rule names, and what they hold."""

import io
import json
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from dendroseq import stages
from dendroseq.caching.files import npy_parts
from dendroseq.cuts.clustering import Clustering
from dendroseq.pipeline import WORK
from dendroseq.pipeline.receipts import Found, Receipts, fingerprints
from dendroseq.reading.annotation import Annotation
from dendroseq.reading.dataset import Dataset
from dendroseq.search.nearest import Nearest, Queries
from dendroseq.settings import Settings, resolve, settle
from dendroseq.study import Distances, Study


@dataclass(frozen=True)
class Job:
    rule: str
    flags: dict[str, list[str]]
    given: Settings  # before the input has settled any
    local: bool  # whether all jobs run on this machine
    started: float  # when the run did

    @classmethod
    def parse(cls, words: list[str], run: dict[str, Any]) -> Job:
        flags: dict[str, list[str]] = {}
        for word in words[1:]:
            if word.startswith("--"):
                values = flags[word[2:]] = []
            else:
                values.append(word)
        return cls(words[0], flags, resolve(run["settings"]), run["local"], run["started"])

    def value(self, flag: str) -> str:
        return self.flags[flag][0]

    def paths(self, flag: str) -> list[Path]:
        return list(map(Path, self.flags.get(flag, [])))

    def path(self, flag: str) -> Path:
        return self.paths(flag)[0]

    @property
    def name(self) -> str:
        """Such as `tree-mean`."""
        return self.path("log").stem

    @property
    def outdir(self) -> Path:
        return self.path("log").parents[2]

    @property
    def threads(self) -> int:
        return int(self.flags.get("threads", [1])[0])

    @cached_property
    def found(self) -> Found:
        return Found.at((self.paths("dataset") or self.outputs("dataset"))[-1])

    @cached_property
    def settings(self) -> Settings:
        return settle(self.given, self.found.findings)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return fingerprints(self.given, self.found)

    @property
    def cache(self) -> Path:
        return Path(self.given.cache)

    @cached_property
    def dataset(self) -> Dataset:
        records, numbers, *_ = self.paths("dataset")
        return replace(load(records, Dataset), numbers=mapped(numbers), alignment=self.alignment)

    @property
    def alignment(self) -> np.ndarray:
        return mapped(self.paths("dataset")[2])

    @cached_property
    def distances(self) -> Distances:
        measured = mapped(self.path("distances"))
        return stages.distances(self.settings, self.dataset, measured, self.threads)

    @cached_property
    def study(self) -> Study:
        annotation = load(self.path("annotation"), Annotation)
        nearest = load(self.paths("distances")[1], Nearest)
        return Study(self.settings, self.dataset, annotation, self.distances, nearest)

    @cached_property
    def clusterings(self) -> list[Clustering]:
        return [load(path, Clustering) for path in self.paths("clustering")]

    @cached_property
    def queries(self) -> Queries | None:
        return next((load(path, Queries) for path in self.paths("queries")), None)

    @property
    def drafts(self) -> Path:
        """Outputs are written here, so that no file in `outdir` is half-done or lacks a receipt."""
        return self.outdir / WORK / "drafts" / self.name

    def outputs(self, name: str) -> list[Path]:
        """Where to write the files of `--output-name`. The names of their folders are kept."""
        drafts = [self.drafts / self.in_outdir(path) for path in self.paths(f"output-{name}")]
        for draft in drafts:
            draft.parent.mkdir(parents=True, exist_ok=True)
        return drafts

    def output(self, name: str) -> Path:
        return self.outputs(name)[0]

    def in_outdir(self, path: Path) -> str:
        return str(path.relative_to(self.outdir))

    def publish(self) -> None:
        """Issues the receipt, and moves the outputs to their places."""
        flags = (flag for flag in self.flags if flag.startswith("output-"))
        names = [self.in_outdir(path) for flag in flags for path in self.paths(flag)]
        receipts = Receipts(self.outdir)
        if not all(name.startswith(WORK) for name in names):
            receipts.retract_report()
        if self.rule not in ("plan", "chunk"):  # a plan is current once it has been carried out
            fingerprint = self.fingerprints.get(self.rule) or self.fingerprints[self.name]
            plans = {self.in_outdir(plan): plan for plan in self.paths("plan")}
            drafts = {name: self.drafts / name for name in names}
            receipts.issue(self.name, fingerprint, drafts | plans)
        for name in names:
            shutil.move(self.drafts / name, self.outdir / name)


def save(path: Path, value: Any) -> None:
    """As .npy, JSON or MessagePack, by the file's name. Never as a pickle."""
    if path.suffix == ".npy":
        with path.open("wb") as file:
            file.writelines(npy_parts(np.ascontiguousarray(value)))
    elif path.suffix == ".json":
        path.write_text(json.dumps(value, indent=2) + "\n")
    else:
        path.write_bytes(msgspec.msgpack.encode(value, enc_hook=_encode))


def load[T](path: Path, kind: type[T]) -> T:
    if path.suffix == ".json":
        return json.loads(path.read_bytes())
    return msgspec.msgpack.decode(path.read_bytes(), type=kind, dec_hook=_decode)


def mapped(path: Path) -> np.ndarray:
    """Jobs on one machine share its memory, and read only what they use."""
    return np.asarray(np.load(path, mmap_mode="r"))


def _encode(value: np.ndarray | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    np.save(buffer := io.BytesIO(), value, allow_pickle=False)
    return buffer.getbuffer()


def _decode(_: type, data: bytes | None) -> np.ndarray | None:
    return None if data is None else np.load(io.BytesIO(data), allow_pickle=False)
