"""Input that can be read only once: `-`, a pipe, or process substitution."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from xxhash import xxh3_64

from dendroseq.errors import DendroseqError
from dendroseq.settings import Settings

# These mean another file in every process, even where it is a regular one.
_DESCRIPTOR = re.compile(r"-|/dev/stdin|/(dev|proc/\w+)/fd/\d+")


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
