"""What the workflow's rules need to know about a run. Making a `Run` writes nothing.

Every stage has a *ticket*, an empty file, among its inputs. A stage that is current keeps the
ticket that it was done with; the others get this run's new one, and that makes them run.
"""

import fcntl
import json
import os
import secrets
import shlex
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dendroseq.errors import DendroseqError, InputError, SettingsError
from dendroseq.pipeline import layout
from dendroseq.pipeline.receipts import Receipts, input_checksums
from dendroseq.reading.files import input_files
from dendroseq.settings import Settings, resolve

SMALL_JOB = {"mem_mb": 1000, "runtime": 30}


def absolute(settings: Settings) -> Settings:
    """The same settings for any working directory."""
    names = [name for name in ("outdir", "cache", "metadata") if getattr(settings, name)]
    paths: dict[str, Any] = {name: os.path.abspath(getattr(settings, name)) for name in names}  # noqa: PTH100
    return replace(settings, input=tuple(map(os.path.abspath, settings.input)), **paths)


def check_paths(settings: Settings) -> list[Path]:
    """The input files. Refuses what is missing, or would be overwritten."""
    files = input_files(settings.input)
    metadata = [Path(settings.metadata)] if settings.metadata else []
    written = {Path(settings.outdir, file).resolve() for file in Receipts(settings).at_stake()}
    for path in files + metadata:
        if not path.is_file():
            raise InputError(f"{path}: not a file; check the path, or save piped data to a file")
        if path.resolve() in written:
            raise SettingsError(f"{path}: the results would replace it; use another outdir")
    outdir = Path(settings.outdir)
    if not ((outdir / layout.WORK).exists() or _holds_results(outdir)):
        for path in sorted(filter(Path.exists, written)):
            raise SettingsError(f"{path} is not dendroseq's; move it, or use another outdir")
    for key in ("outdir", "cache"):
        if Path(getattr(settings, key)).is_file():
            raise SettingsError(f"{key}: '{getattr(settings, key)}' is a file; name a folder")
    return files


def _holds_results(outdir: Path) -> bool:
    with suppress(OSError):
        return b'"pairs_reused"' in (outdir / "run.json").read_bytes()
    return False


@dataclass(frozen=True)
class Run:
    settings: Settings  # with absolute paths
    outdir: Path  # as given, so that targets can be named that way
    inputs: list[str]
    tickets: dict[str, str]
    new_ticket: str
    local: bool  # whether jobs run on this machine

    @classmethod
    def of(cls, config: Mapping[str, Any], *, main: bool, as_module: bool, local: bool) -> "Run":
        """Only the `main` process decides what is current. A module's input may not exist yet."""
        given = resolve(config)
        if "{" in given.outdir:
            raise SettingsError(
                f"outdir: Snakemake takes the braces in '{given.outdir}' for a wildcard; "
                "use `dendroseq run`, or give this folder as --directory with outdir=."
            )
        settings, tickets, ticket = absolute(given), {}, secrets.token_hex(8)
        try:
            inputs = list(map(str, check_paths(given)))
            if main:
                tickets = Receipts(settings).current(input_checksums(settings))
        except InputError:
            if not as_module:
                raise
            inputs = list(given.input)
        if not main:
            issued = Path(settings.outdir, layout.TICKETS).glob("*")
            ticket = max(issued, key=lambda path: path.stat().st_mtime, default=Path(ticket)).name
        return cls(settings, Path(given.outdir), inputs, tickets, ticket, local)

    def path(self, file: str) -> str:
        """A pattern: wildcards in `file` stay wildcards."""
        return str(self.outdir / file)

    def outputs(self, stage: str) -> list[str]:
        """The files of a stage such as `read` or `tree-{linkage}`; none if the run lacks it."""
        found = layout.stages(self.settings, ("{linkage}",) if "{" in stage else ())
        return [self.path(file) for file in found[stage].files] if stage in found else []

    def ticket(self, stage: str) -> Callable[[Any], str]:
        return lambda wildcards: self._ticket(stage.format_map(dict(wildcards.items())))

    def needs(self, stage: str) -> Callable[[Any], list[str]]:
        """The files of the stages that this one follows."""

        def files(wildcards: Any) -> list[str]:
            stages = layout.stages(self.settings)
            earlier = stages[stage.format_map(dict(wildcards.items()))].after
            return [str(self.outdir / file) for name in earlier for file in stages[name].files]

        return files

    def everything(self) -> list[str]:
        stages = layout.stages(self.settings)
        files = [str(self.outdir / file) for stage in stages.values() for file in stage.files]
        return [*files, *dict.fromkeys(map(self._ticket, stages))]

    def log(self, name: str) -> str:
        return self.path(f"{layout.WORK}/logs/{name}.log")

    def chunks(self, phase: str) -> list[str]:
        count = json.loads((self.outdir / layout.PLAN.format(phase=phase)).read_text())["chunks"]
        return [self.path(layout.CHUNK.format(phase=phase, chunk=k + 1)) for k in range(count)]

    def estimate(self, job: str, resource: str) -> Callable[[Any, int], int]:
        """From the latest plan, for a kind of job that `Estimate` knows. Retries get more."""

        def amount(wildcards: Any, attempt: int) -> int:
            plans = self.outdir.glob(layout.PLAN.format(phase=wildcards.get("phase") or "*"))
            plan = max(plans, key=lambda path: path.stat().st_mtime, default=None)
            with suppress(OSError, ValueError, KeyError):  # a plan may be under way, or outdated
                if plan:
                    return json.loads(plan.read_text())[job][resource] * attempt
            return SMALL_JOB.get(resource, 1) * attempt

        return amount

    def command(self, wildcards: Any, input: Any) -> str:
        """Starts a job. As it takes `input`, Snakemake does not rerun every job when it changes."""
        order = {
            "settings": self.settings.in_full(),
            "ticket": Path(input.ticket).name,
            "local": self.local,
        }
        python = shlex.quote(sys.executable)
        return f"<<< {shlex.quote(json.dumps(order))} exec {python} -P -m dendroseq.pipeline"

    def lock(self) -> None:
        """Holds `outdir` until this process ends, however it ends."""
        path = self.outdir / layout.WORK / "lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            fcntl.flock(
                os.open(path, os.O_CREAT | os.O_WRONLY, 0o666), fcntl.LOCK_EX | fcntl.LOCK_NB
            )
        except BlockingIOError:
            raise DendroseqError(
                f"another run is writing to {self.settings.outdir}; "
                "wait for it, or use another outdir"
            ) from None
        except OSError:  # some network file systems have no locks
            pass
        (self.outdir / layout.CLOSING).unlink(missing_ok=True)

    def close(self) -> None:
        """Says where the results are."""
        path = self.outdir / layout.CLOSING
        print(
            path.read_text("utf-8") if path.exists() else f"Results are in {self.settings.outdir}"
        )
        # Snakemake's scheduler leaves timers behind, and would wait a second for them to run out.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()

    def _ticket(self, stage: str) -> str:
        return str(self.outdir / layout.TICKETS / self.tickets.get(stage, self.new_ticket))
