"""What the Snakefile needs to know about a run. Nothing is written before `Run.start`."""

import fcntl
import json
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dendroseq.bundle import PACKAGE
from dendroseq.errors import DendroseqError, InputError, SettingsError
from dendroseq.pipeline import FOUND, WORK, server
from dendroseq.pipeline.receipts import (
    SNAKEMAKES_MARK,
    Found,
    Receipts,
    files_read,
    fingerprints,
    input_checksums,
    read_json,
)
from dendroseq.reading.files import is_pipe, query_files, reference_file
from dendroseq.reading.previous import previous_files
from dendroseq.settings import Settings, resolve
from dendroseq.settings.keys import EXPORTS, TABLE_KEYS

CLIENT = [sys.executable, "-I", "-S", str(PACKAGE / "pipeline" / "client.py")]
SMALL_JOB = {"mem_mb": 1000, "runtime": 30}


def planned(job: str, resource: str) -> Callable[..., int]:
    """A resource from a rule's `input.plan`, for a kind of job that `Estimate` knows."""

    def amount(wildcards: Any, input: Any, attempt: int) -> int:
        needs = read_json(Path(input.plan)).get(job, SMALL_JOB)  # a dry run has no plan yet
        return needs.get(resource, 1) * attempt

    return amount


def absolute(settings: Settings) -> Settings:
    """The same settings for any working directory.

    Files keep their names, which name the samples. Only the system knows where `..` leads.
    """

    def locate(name: str) -> str:
        path = Path(name).absolute()
        ups = (folder for folder in (path, *path.parents) if folder.name == "..")
        return next((str(up.resolve() / path.relative_to(up)) for up in ups), str(path))

    return replace(
        settings,
        input=tuple(map(locate, settings.input)),
        metadata=settings.metadata and locate(settings.metadata),
        counts=settings.counts and locate(settings.counts),
        query=tuple(map(locate, settings.query)),
        previous=settings.previous and locate(settings.previous),
        reference=locate(file) if (file := reference_file(settings)) else settings.reference,
        outdir=str(Path(settings.outdir).resolve()),
        cache=locate(settings.cache),
    )


def check_paths(settings: Settings) -> list[Path]:
    """The files that `read` takes. Refuses what is missing."""
    for key in ("outdir", "cache"):
        if Path(getattr(settings, key)).is_file():
            raise SettingsError(f"{key}: '{getattr(settings, key)}' is a file; name a folder")
    tables = [getattr(settings, key) for key in TABLE_KEYS if getattr(settings, key)]
    for name in filter(is_pipe, [*settings.input, *settings.query, *tables]):
        raise InputError(f"{name}: Snakemake can't read a pipe; use `dendroseq run`, or a file")
    if settings.previous and Path(settings.previous).resolve() == Path(settings.outdir).resolve():
        raise SettingsError("previous: is this run's outdir too; give each run a folder of its own")
    files = files_read(settings)
    for path in (*files, *query_files(settings), *previous_files(settings), *map(Path, tables)):
        if not path.is_file():
            raise InputError(f"{path}: not a file; check the path")
    return files


def current_files(settings: Settings) -> set[str]:
    """Those in `outdir` that these settings would make just as they are."""
    receipts = Receipts(Path(settings.outdir))
    if not receipts.listed():
        return set()
    found = Found(input_checksums(settings), Found.at(Path(settings.outdir, FOUND)).findings)
    return receipts.current(fingerprints(settings, found).values())


@dataclass(frozen=True)
class Run:
    settings: Settings  # with absolute paths
    outdir: Path  # as given, so that targets can be named that way
    inputs: list[str]
    metadata: list[str]  # one file or none
    queries: list[str]
    waits: bool  # for a parent workflow to make some of those
    started: float = field(default_factory=time.time)
    held: ExitStack = field(default_factory=ExitStack)

    @classmethod
    def of(cls, config: Mapping[str, Any], as_module: bool) -> Run:
        given = resolve(config)
        if "{" in given.outdir:
            raise SettingsError(
                f"outdir: Snakemake takes the braces in '{given.outdir}' for a wildcard; "
                "use `dendroseq run`, or give this folder as --directory with outdir=."
            )
        try:
            inputs, waits = list(map(str, check_paths(given))), False
        except InputError:
            if not as_module:
                raise
            inputs, waits = [*given.input, *filter(None, [given.counts])], True
        metadata = [given.metadata] if given.metadata else []
        return cls(absolute(given), Path(given.outdir), inputs, metadata, list(given.query), waits)

    def command(self, local: bool) -> str:
        """The start of each rule's command. `local` is whether all jobs run on this machine."""
        run = {"settings": self.settings.in_full(), "local": local, "started": self.started}
        return f"<<< {shlex.quote(json.dumps(run))} exec {shlex.join(CLIENT)}"

    def outdated(self, files: Iterable[str]) -> set[str]:
        """Those of the rules' files that must be made again. Refuses to replace a user's own."""
        names = {file: str(Path(file).relative_to(self.outdir)) for file in files}
        listed = Receipts(self.outdir).listed()
        at_stake = {(self.outdir / name).resolve() for name in (*names.values(), *listed)}
        for given in self.inputs + self.metadata + self.queries:
            if Path(given).resolve() in at_stake:
                raise SettingsError(f"{given}: the results would replace it; use another outdir")
        for name in sorted(set(names.values()) - listed, key=len):
            path = Path(self.settings.outdir, name)
            if os.path.lexists(path) and not (name.startswith(WORK) or self._was_described(name)):
                raise SettingsError(f"{path} is not dendroseq's; move it, or use another outdir")
        for folder in (self.outdir / name for name in names.values() if name.endswith("/members")):
            for path in folder.glob("*"):  # Snakemake empties a folder before it is made again
                if not re.fullmatch(rf"C\d+\.fa|{SNAKEMAKES_MARK}", path.name):
                    raise SettingsError(f"{path.absolute()} is not dendroseq's; move it elsewhere")
        current = set() if self.waits else current_files(self.settings)
        return {file for file, name in names.items() if name not in current}

    def start(self, local: bool) -> None:
        """Holds `outdir` until this process ends, however it ends."""
        path = self.outdir / WORK / "lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        busy = (
            f"another run is writing to {self.settings.outdir}; wait for it, or use another outdir"
        )
        try:
            fcntl.flock(self.held.enter_context(path.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise DendroseqError(busy) from None
        except OSError:  # some network file systems have no locks: there a file names the holder
            from filelock import SoftFileLock, Timeout

            marker = path.with_name("holder").absolute()
            try:
                self.held.enter_context(SoftFileLock(marker, timeout=0.5))
            except Timeout:
                raise DendroseqError(
                    f"{busy}; if it died on another host, delete {marker}"
                ) from None
        if not local:
            os.environ.pop(server.ADDRESS, None)
        elif server.ADDRESS not in os.environ:
            server.start()

    def _was_described(self, name: str) -> bool:
        """Whether the settings in run.json ask for a file: results may travel without receipts."""
        earlier = read_json(self.outdir / "run.json")
        if "pairs_reused" not in earlier:
            return False
        path, settings = Path(name), earlier.get("settings", {})
        asked = {str(item) for v in settings.values() if isinstance(v, list) for item in v}
        needs = {*path.parent.parts, *(key for key, file in EXPORTS.items() if file == path.name)}
        return needs | ({path.suffix[1:]} & {"svg", "pdf"}) <= asked
