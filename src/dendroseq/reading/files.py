"""Which files the input stands for, and what their samples are called."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dendroseq.errors import InputError

_COMPRESSED = r"(\.(gz|bgz|bgzf|bz2|xz|zst))?"
_COMPANION = re.compile(
    r"(readme|licen[cs]e|changelog|md5sums?|sha\d+sums?)(\..*)?|thumbs\.db|desktop\.ini|~\$.*|.*~"
    r"|snakefile|makefile|.*\.(md|rst|pdf|docx?|html|png|jpe?g|svg|log|json|ya?ml|toml|py|r|sh"
    r"|ipynb|nwk|fai|gzi|md5|sha\d+|n(hr|in|sq|db|ot|tf|to|js))"
    rf"|.*metadata.*\.(tsv|csv|txt|xlsx?){_COMPRESSED}",
    re.IGNORECASE,
)
_OWN_OUTPUT = re.compile(r"sequences\.tsv|distances\.\w+|run\.json|report\.html")
_EXTENSIONS = re.compile(rf"(?<=.)(\.[a-z][a-z0-9]{{0,6}})?{_COMPRESSED}$", re.IGNORECASE)


def input_files(inputs: Sequence[str]) -> list[Path]:
    """The files to read, each once. A folder stands for its data files, sorted by name."""
    found: dict[Path, Path] = {}
    for given in map(Path, inputs):
        for path in _files_of(given):
            found.setdefault(path.resolve(), path)
    if not found:
        raise InputError("input: names no file; give a file, a list of files or a folder")
    return list(found.values())


def companions(inputs: Sequence[str]) -> list[Path]:
    """The files in input folders that hold no data, to judge by their names."""
    folders = filter(Path.is_dir, map(Path, inputs))
    return [path for folder in folders for path in _listing(folder) if _is_companion(path)]


def is_table(path: Path) -> bool:
    return bool(re.search(rf"\.(tsv|csv){_COMPRESSED}$", path.name, re.IGNORECASE))


def sample_names(paths: Sequence[Path]) -> list[str]:
    """The shortest names that tell the files apart: bare, with the folder, or in full."""
    names = [_stem(path) for path in paths]
    for longer in (_with_folder, lambda path: path.name, str):
        taken = Counter(names)
        names = [
            longer(p) if taken[name] > 1 else name for p, name in zip(paths, names, strict=True)
        ]
    return [os.fsencode(name).decode(errors="backslashreplace") for name in names]


def _stem(path: Path) -> str:
    return _EXTENSIONS.sub("", path.name, count=1)


def _with_folder(path: Path) -> str:
    return f"{path.absolute().parent.name}/{_stem(path)}"


def _files_of(given: Path) -> list[Path]:
    try:
        if not given.is_dir():
            given.stat()
            return [given]
        files = [path for path in _listing(given) if not _is_companion(path)]
    except OSError as error:
        raise InputError(f"{given}: {error.strerror}; check the path of the input") from None
    if not files:
        raise InputError(f"{given}: this folder holds no data files (subfolders are not searched)")
    return files


def _listing(folder: Path) -> list[Path]:
    holds_results = (folder / ".dendroseq").is_dir()
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith(".") and not path.is_dir()
        if not (holds_results and _OWN_OUTPUT.fullmatch(path.name))
    ]


def _is_companion(path: Path) -> bool:
    return bool(_COMPANION.fullmatch(path.name))
