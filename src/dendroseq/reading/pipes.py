"""Input that can be read only once: `-`, a pipe, or process substitution."""

import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from xxhash import xxh3_64

from dendroseq.settings import Settings

# These mean another file in every process, even where it is a regular one.
_DESCRIPTOR = re.compile(r"-|/dev/stdin|/(dev|proc/\w+)/fd/\d+")


def is_pipe(name: str) -> bool:
    return bool(_DESCRIPTOR.fullmatch(name)) or Path(name).is_fifo()


def spooled(settings: Settings, folder: Path) -> tuple[Settings, dict[str, str]]:
    """The settings with each pipe replaced by a copy in `folder`; and the pipe of each copy.

    The same content gets the same path, so a rerun finds nothing changed.
    """
    names = dict.fromkeys([*settings.input, settings.metadata or ""])
    copies = {name: _copy(name, folder, place) for place, name in enumerate(filter(is_pipe, names))}
    inputs = tuple(copies.get(name, name) for name in settings.input)
    metadata = settings.metadata and copies.get(settings.metadata, settings.metadata)
    return replace(settings, input=inputs, metadata=metadata), {c: n for n, c in copies.items()}


def _copy(name: str, folder: Path, place: int) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    checksum = xxh3_64(seed=place)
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
