"""Which files in `outdir` are current, and which are dendroseq's at all.

A finished job leaves a *receipt*: a checksum of each file that it wrote, and a *fingerprint* of all
that it depended on (input, settings and dendroseq's source). Its files are current while both
still hold. Neither times nor Snakemake's own records are trusted for that.
"""

import hashlib
import json
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_128

from dendroseq.bundle import source_digest
from dendroseq.pipeline import WORK
from dendroseq.reading.files import input_files, query_files, reference_file
from dendroseq.reading.previous import previous_files
from dendroseq.reading.text import sniff
from dendroseq.settings import Findings, Settings, settle

SNAKEMAKES_MARK = ".snakemake_timestamp"  # in a folder that a rule made
REPORT_FILES = ("report.html", "run.json")


class Found(NamedTuple):
    """What `read` found. It is small, so that any job and the Snakefile can look it up."""

    inputs: list[dict[str, str]]  # as `input_checksums` gives them
    findings: Findings

    @classmethod
    def at(cls, path: Path) -> Found:
        """A file that is gone or damaged gives defaults: then `read` has to run again anyway."""
        stored = read_json(path)
        with suppress(KeyError, TypeError):
            found = stored["findings"] | {"frequencies": tuple(stored["findings"]["frequencies"])}
            return cls(stored["inputs"], Findings(**found))
        return cls([], Findings())


def files_read(settings: Settings) -> list[Path]:
    """What the dataset is made from. `select` may look a field up in the metadata."""
    metadata = "=" in (settings.select or "") and settings.metadata
    names = settings.counts, metadata, reference_file(settings)
    return input_files(settings)[0] + [Path(name) for name in names if name]


def input_checksums(settings: Settings) -> list[dict[str, str]]:
    return [
        {"path": str(path), "format": sniff(path)[0], "sha256": _digest(path, hashlib.sha256)}
        for path in files_read(settings)
    ]


def fingerprints(given: Settings, found: Found) -> dict[str, str]:
    """For each rule or job that leaves receipts. A key counts wherever it is not excused."""
    settings, inputs = settle(given, found.findings), found.inputs
    raw = set() if settings.by_site or found.findings.placing else {"normalize"}
    logistics = {"outdir", "cache", "engine", "chunks", "linkages"}
    looks = {"label_by", "one_page", "figure_formats"}
    clusters = {"cuts", "metadata", "color_by", "previous", "relabel"}
    after_cuts = logistics | looks | {"exports", "query"}
    after_tree = after_cuts | clusters
    ignored = {
        "read": after_tree | {"normalize", "mismatch", "gap", "metric", "tree"},
        "annotate-groups": after_cuts | {"cuts", "previous", "relabel"},
        "annotate-labels": after_cuts - looks | {"cuts", "previous", "relabel"},
        "distances": after_tree | raw if settings.tree else after_tree - {"cuts"},
        "tree": after_tree,
        "identify": after_tree - {"query"} - (set() if settings.tree else {"cuts"}),
        "cuts": after_cuts,
        "members": after_cuts - {"query", "linkages"},
        "figures": after_cuts - looks,
        "exports": after_cuts - {"exports"},
        "matrix_exports": after_tree - {"exports"},
        "histogram": {"query"},
        "summary": set(),
    }
    values = settings.plain() | {"source": source_digest(), "checksums": inputs}
    values["asked"] = [getattr(given, key, None) for key in vars(found.findings)]
    # Asking for an OTU table makes samples of a table's columns.
    values["by sample"] = settings.wants_otu_table and any(
        file["format"] in ("table", "xlsx") for file in inputs
    )
    if settings.metadata and Path(settings.metadata).exists():  # a parent workflow may be making it
        values["metadata"] = settings.metadata, _digest(Path(settings.metadata))
    if all(Path(name).exists() for name in settings.query):
        values["query"] = [(str(path), _digest(path)) for path in query_files(settings)]
    if settings.previous and Path(settings.previous, "run.json").exists():
        values["previous"] = [(str(path), _digest(path)) for path in previous_files(settings)]
    counting = {rule: [v for k, v in values.items() if k not in ignored[rule]] for rule in ignored}
    return {rule: xxh3_128(ascii((rule, counting[rule])).encode()).hexdigest() for rule in ignored}


class Receipt(NamedTuple):
    fingerprint: str
    files: dict[str, str]  # names under `outdir`, and their checksums


@dataclass(frozen=True)
class Receipts:
    outdir: Path

    def issue(self, job: str, fingerprint: str, written: dict[str, Path]) -> None:
        """`written` has the content of each file, which may not be in its place yet."""
        receipt = Receipt(fingerprint, {name: _digest(path) for name, path in written.items()})
        self._folder.mkdir(exist_ok=True)
        partial = self._folder / f"{job}.partial"
        partial.write_text(json.dumps(receipt._asdict()))
        partial.replace(self._folder / f"{job}.{fingerprint}.json")

    def listed(self) -> set[str]:
        """The files that dendroseq wrote, whatever has become of them."""
        return {name for receipt in self._all.values() for name in receipt.files}

    def current(self, fingerprints: Collection[str]) -> set[str]:
        """The files that need not be made again."""
        sound = (r for r in self._all.values() if r.fingerprint in fingerprints)
        return {name for r in sound if all(map(self._intact, r.files.items())) for name in r.files}

    def retract_report(self) -> None:
        """Once a run changes a result, no report describes the folder until that run ends."""
        for receipt in self._all.values():
            self._remove(file for file in receipt.files.items() if file[0] in REPORT_FILES)

    def tidy(self, fingerprints: Collection[str], wanted: set[str]) -> None:
        """Removes what earlier settings left, and notes which files need no second reading."""
        verified = {}
        for path, receipt in self._all.items():
            self._remove(file for file in receipt.files.items() if file[0] not in wanted)
            if receipt.fingerprint in fingerprints and receipt.files.keys() <= wanted:
                for file in filter(self._intact, receipt.files.items()):
                    verified[file[0]] = self._state(*file)
            else:
                path.unlink()
        (self.outdir / WORK / "verified.json").write_text(json.dumps(verified))

    def _remove(self, files: Iterable[tuple[str, str]]) -> None:
        """Unless somebody has edited them, or they lie behind a link that leads out of `outdir`."""
        for name, _ in filter(self._intact, files):
            if (self.outdir / name).parent.resolve().is_relative_to(self.outdir.resolve()):
                if (self.outdir / name).is_dir():
                    shutil.rmtree(self.outdir / name)
                (self.outdir / name).unlink(missing_ok=True)
                with suppress(OSError):
                    for folder in Path(name).parents[:-1]:
                        (self.outdir / folder).rmdir()

    def _intact(self, file: tuple[str, str]) -> bool:
        name, checksum = file
        with suppress(OSError):
            known = self._verified.get(name) == self._state(name, checksum)
            known &= (self.outdir / name).is_file()
            return known or _digest(self.outdir / name) == checksum
        return False

    def _state(self, name: str, checksum: str) -> list[Any]:
        """No edit keeps a file's ctime."""
        status = (self.outdir / name).stat()
        return [checksum, status.st_size, status.st_mtime_ns, status.st_ctime_ns]

    @property
    def _folder(self) -> Path:
        return self.outdir / WORK / "receipts"

    @cached_property
    def _all(self) -> dict[Path, Receipt]:
        """A damaged receipt vouches for nothing."""
        found = {}
        for path in self._folder.glob("*.json"):
            stored = read_json(path)
            files = stored.get("files")
            if not (isinstance(files, dict) and all(map(_is_inside, files))):
                files = {}
            found[path] = Receipt(str(stored.get("fingerprint")) if files else "", files)
        return found

    @cached_property
    def _verified(self) -> dict[str, Any]:
        return read_json(self.outdir / WORK / "verified.json")


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is gone or damaged."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}


def _is_inside(name: str) -> bool:
    return name.isprintable() and not name.startswith("/") and ".." not in Path(name).parts


def _digest(path: Path, algorithm: Any = xxh3_128) -> str:
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.name != SNAKEMAKES_MARK)
        return algorithm(ascii([(file.name, _digest(file)) for file in files]).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()
