"""Which results are current.

A finished stage leaves a receipt: a fingerprint of all that it depended on (input, settings and
dendroseq's source), and a checksum of each file that it wrote. A stage is current while both still
hold. Neither times nor Snakemake's own records are trusted for that.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from xxhash import xxh3_128

from dendroseq.bundle import source_digest
from dendroseq.pipeline.layout import TICKETS, WORK, Stage, stages
from dendroseq.reading.files import input_files
from dendroseq.settings import Settings

Checksums = list[dict[str, str]]


@dataclass(frozen=True)
class Receipt:
    ticket: str  # names the run that did the stage
    fingerprint: str  # empty while the stage is under way
    files: dict[str, str]  # checksums, empty while the stage is under way


def input_checksums(settings: Settings) -> Checksums:
    return [
        {"path": str(path), "sha256": _digest(path, hashlib.sha256)}
        for path in input_files(settings.input)
    ]


@dataclass(frozen=True)
class Receipts:
    settings: Settings

    @property
    def outdir(self) -> Path:
        return Path(self.settings.outdir)

    def read(self, name: str) -> Receipt | None:
        with suppress(OSError, ValueError, TypeError):
            return Receipt(**json.loads(self._path(name).read_text()))
        return None

    def current(self, inputs: Checksums) -> dict[str, str]:
        """The ticket of each stage that needs no rerun."""
        tickets: dict[str, str] = {}
        for name, stage in stages(self.settings).items():
            receipt = self.read(name)
            if (
                receipt
                and all(earlier in tickets for earlier in stage.after)
                and receipt.fingerprint == self._fingerprint(stage, inputs)
                and (self.outdir / TICKETS / receipt.ticket).exists()
                and all(self._intact(*file) for file in receipt.files.items())
            ):
                tickets[name] = receipt.ticket
        return tickets

    def at_stake(self) -> set[str]:
        """The files that a run would write or remove."""
        earlier = filter(None, (self.read(path.stem) for path in self._paths()))
        return {*self._wanted, *(file for receipt in earlier for file in receipt.files)}

    @contextmanager
    def issuing(self, stage: Stage, ticket: str, inputs: Checksums) -> Iterator[None]:
        """Wraps a stage's work. Files are listed first, so that a killed run's are known too."""
        fingerprint = self._fingerprint(stage, inputs)
        self._retire(stage.name, self._wanted)
        if stage.name not in ("read", "report"):  # until this run ends, none describes the folder
            self._retire("report", ())
        self._write(stage.name, Receipt(ticket, "", dict.fromkeys(stage.files, "")))
        yield
        checksums = {file: _digest(self.outdir / file, xxh3_128) for file in stage.files}
        self._write(stage.name, Receipt(ticket, fingerprint, checksums))

    def tidy(self) -> None:
        """Removes what earlier settings left, and notes which files need no second reading."""
        wanted, verified, tickets = stages(self.settings), {}, set()
        for path in self._paths():
            if path.stem not in wanted:
                self._retire(path.stem, self._wanted)
                path.unlink()
            elif receipt := self.read(path.stem):
                tickets.add(receipt.ticket)
                for file, checksum in receipt.files.items():
                    if checksum and self._intact(file, checksum):
                        verified[file] = self._state(file, checksum)
        (self.outdir / WORK / "verified.json").write_text(json.dumps(verified))
        for path in (self.outdir / TICKETS).iterdir():
            if path.name not in tickets:
                path.unlink()

    def _retire(self, name: str, keep: tuple[str, ...]) -> None:
        """Deletes a stage's other files than these, unless somebody has edited them."""
        receipt = self.read(name)
        for file, checksum in receipt.files.items() if receipt else ():
            if file not in keep and (not checksum or self._intact(file, checksum)):
                (self.outdir / file).unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in Path(file).parents[:-1]:
                        if not any(Path(kept).is_relative_to(folder) for kept in self._wanted):
                            (self.outdir / folder).rmdir()

    def _fingerprint(self, stage: Stage, inputs: Checksums) -> str:
        plain, metadata = self.settings.plain(), self.settings.metadata
        parts: list[Any] = [
            self._source,
            inputs,
            stage.files,
            {key: plain[key] for key in sorted(stage.keys)},
        ]
        if metadata and "metadata" in stage.keys:
            parts.append(Path(metadata).is_file() and _digest(Path(metadata), xxh3_128))
        return xxh3_128(json.dumps(parts).encode()).hexdigest()

    def _intact(self, file: str, checksum: str) -> bool:
        with suppress(OSError):
            if self._verified.get(file) == self._state(file, checksum):
                return True
            return _digest(self.outdir / file, xxh3_128) == checksum
        return False

    def _state(self, file: str, checksum: str) -> list[Any]:
        """No edit keeps a file's ctime."""
        status = (self.outdir / file).stat()
        return [checksum, status.st_size, status.st_mtime_ns, status.st_ctime_ns]

    @cached_property
    def _verified(self) -> dict[str, list[Any]]:
        with suppress(OSError, ValueError):
            return json.loads((self.outdir / WORK / "verified.json").read_text())
        return {}

    @cached_property
    def _wanted(self) -> tuple[str, ...]:
        return tuple(file for stage in stages(self.settings).values() for file in stage.files)

    @cached_property
    def _source(self) -> str:
        return source_digest()

    def _path(self, name: str) -> Path:
        return self.outdir / WORK / "receipts" / f"{name}.json"

    def _paths(self) -> list[Path]:
        return list(self._path("any").parent.glob("*.json"))

    def _write(self, name: str, receipt: Receipt) -> None:
        path = self._path(name)
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".partial").write_text(json.dumps(asdict(receipt)))
        path.with_suffix(".partial").replace(path)


def _digest(path: Path, algorithm: Any) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
