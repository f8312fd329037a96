"""Which files and pipes the input stands for, and what their samples are called."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from xxhash import xxh3_64

from dendroseq.errors import DendroseqError, InputError
from dendroseq.settings import Settings

_COMPRESSED = r"(\.(gz|bgz|bgzf|bz2|xz|zst))?"
_COMPANION = re.compile(
    r"(readme|licen[cs]e|changelog|md5sums?|sha\d+sums?)(\..*)?|thumbs\.db|desktop\.ini|~\$.*|.*~"
    r"|snakefile|makefile|.*\.(md|rst|pdf|docx?|html|png|jpe?g|svg|log|json|ya?ml|toml|py|r|sh"
    r"|ipynb|scf|phd\.1|nwk|fai|gzi|md5|sha\d+|n(hr|in|sq|db|ot|tf|to|js))"
    rf"|.*metadata.*\.(tsv|csv|txt|xlsx?){_COMPRESSED}",
    re.IGNORECASE,
)
_OWN_OUTPUT = re.compile(
    r"sequences\.tsv|distances\.\w+|run\.json|report\.html|m(in|ax|ean)|divisive"
)
_EXTENSIONS = re.compile(rf"(?<=.)(\.[a-z][a-z0-9]{{0,6}})?{_COMPRESSED}$", re.IGNORECASE)
_NANOPORE_FOLDER = re.compile(r"barcode\d+")
_DESCRIPTOR = re.compile(r"-|/dev/stdin|/(dev|proc/\w+)/fd/\d+")  # another file in every process


def input_files(settings: Settings) -> tuple[list[Path], list[Path]]:
    """The files to read, each once, and what else their folders hold, to judge by the names."""
    found: dict[Path, Path] = {}
    passed_over: list[Path] = []
    for given in map(Path, settings.input):
        try:
            given.stat()
            files = [*_listing(given, settings, passed_over)] if given.is_dir() else [given]
        except OSError as error:
            raise InputError(f"{given}: {error.strerror}; check the path of the input") from None
        if not files:
            raise InputError(
                f"{given}: this folder holds no data files; for a subfolder for each sample, "
                "set sample_by: folder"
            )
        for path in files:
            found.setdefault(path.resolve(), path)
    for table in filter(None, (settings.counts, settings.metadata)):
        if len(found) > 1:
            found.pop(Path(table).resolve(), None)
    for name in settings.query:  # which may lie in the input's folder
        if len(found) > 1 and name not in settings.input:
            found.pop(Path(name).resolve(), None)
    if not found:
        raise InputError("input: names no file; give a file, a list of files or a folder")
    return list(found.values()), passed_over


def _listing(folder: Path, settings: Settings, passed_over: list[Path]) -> Iterator[Path]:
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    holds_results = (folder / ".dendroseq").is_dir()
    called = {stem(path) for path in entries if re.search(r"(?i)\.(seq|fa|fas|fasta)$", path.name)}
    nanopore = any(_NANOPORE_FOLDER.fullmatch(path.name) and path.is_dir() for path in entries)
    for path in entries:
        if holds_results and _OWN_OUTPUT.fullmatch(path.name):
            continue
        if _NANOPORE_FOLDER.fullmatch(path.name) and path.is_dir():
            yield from _listing(path, settings, passed_over)
        elif path.is_dir():
            if nanopore:  # such as the reads that fit no barcode
                passed_over.append(path)
            elif settings.sample_by == "folder" and not (path / ".dendroseq").is_dir():
                yield from _listing(path, settings, passed_over)
        elif _COMPANION.fullmatch(path.name) or (path.suffix == ".ab1" and stem(path) in called):
            passed_over.append(path)
        else:
            yield path


def sample_names(paths: Sequence[Path], settings: Settings) -> list[str]:
    """The shortest names that tell the files apart: bare, with the folder, or in full."""
    names = [stem(path) for path in paths]
    for longer in (lambda p: f"{_folder(p)}/{stem(p)}", lambda path: path.name, str):
        taken = Counter(names)
        names = [
            longer(p) if taken[name] > 1 else name for p, name in zip(paths, names, strict=True)
        ]
    named = set(map(Path, settings.input))
    for place, path in enumerate(paths):
        barcoded = _NANOPORE_FOLDER.fullmatch(_folder(path)) and path not in named
        if settings.sample_by == "folder" or barcoded:
            names[place] = _folder(path)
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]


def stem(path: Path) -> str:
    return os.fsencode(_EXTENSIONS.sub("", path.name, count=1)).decode(errors="backslashreplace")


def _folder(path: Path) -> str:
    return path.absolute().parent.name


def is_pipe(name: str) -> bool:
    return bool(_DESCRIPTOR.fullmatch(name)) or Path(name).is_fifo()


@contextmanager
def without_pipes(settings: Settings, *keys: str, folder: Path | None = None) -> Iterator[Settings]:
    """The settings with each pipe under these keys replaced by a copy, for as long as it is needed.

    In a given `folder` the same content gets the same path, so a rerun finds nothing changed.
    """
    values = {key: getattr(settings, key) for key in keys}
    names = (name for v in values.values() for name in (v if isinstance(v, tuple) else [v]) if name)
    if not (pipes := [*filter(is_pipe, dict.fromkeys(names))]):
        yield settings
        return
    with nullcontext(folder) if folder else TemporaryDirectory() as place:
        copies = {name: _copy(name, Path(place), number) for number, name in enumerate(pipes)}
        for key, value in values.items():
            if isinstance(value, tuple):
                values[key] = tuple(copies.get(name, name) for name in value)
            else:
                values[key] = copies.get(value, value)
        try:
            yield replace(settings, **values)
        except DendroseqError as error:
            message = str(error)
            for name, copy in copies.items():
                message = message.replace(copy, name)
            raise type(error)(message) from None


def _copy(name: str, folder: Path, number: int) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    checksum = xxh3_64(seed=number)
    with (
        nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as pipe,
        NamedTemporaryFile(dir=folder, delete=False) as copy,
    ):
        while block := pipe.read(1 << 20):
            checksum.update(block)
            copy.write(block)
    path = folder / checksum.hexdigest() / ("stdin" if name == "-" else Path(name).name)
    path.parent.mkdir(exist_ok=True)
    return str(Path(copy.name).replace(path))


def query_files(settings: Settings) -> list[Path]:
    return input_files(Settings(input=settings.query))[0] if settings.query else []


def reference_file(settings: Settings) -> str | None:
    """`reference`, if it names a file and not a record. An id may be too long for `Path`."""
    return settings.reference if os.path.isfile(settings.reference or "") else None  # noqa: PTH113
