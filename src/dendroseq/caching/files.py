"""The cache on disk. Files never change, appear atomically, and carry their checksum in their name.

    <cache>/v1/<scoring>/<checksum>.keys.npy                 a list of sequence digests
    <cache>/v1/<scoring>/<rows>-<columns>.<checksum>.npy     a block between two such lists

So runs may share a cache without locks, and a damaged file is never believed.
"""

import io
import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_128, xxh3_128_digest

from dendroseq.pairwise.scoring import Scoring

FORMAT = "v1"
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Stored:
    """A cached block, with the place of each of its sequences in some list, or ABSENT.

    A block of one list against itself holds each pair once, and has `columns is rows`.
    """

    path: Path
    rows: np.ndarray
    columns: np.ndarray


def folder_for(cache_root: Path, scoring: Scoring, content: str) -> Path:
    name = (
        f"{content},mismatch={scoring.mismatch},gap={scoring.gap},strand={scoring.strand},"
        f"ambiguous={scoring.ambiguous},end_gaps={scoring.end_gaps}"
    )
    if scoring.by_site:
        name = f"{content},distance={scoring.distance},per_site={str(scoring.per_site).lower()}"
    if scoring.frequencies:
        name += f",frequencies={xxh3_64_hexdigest(np.array(scoring.frequencies).tobytes())}"
    return cache_root / FORMAT / name


def keys_of(sequences: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(map(xxh3_128_digest, sequences)), "S16")


def save_block(folder: Path, sides: list[np.ndarray], values: np.ndarray) -> Path:
    """`sides` are the keys of its rows and of its columns."""
    for keys in sides:
        _save(folder, "", keys, ".keys.npy")
    if values.dtype.kind != "f":
        values = values.astype(np.min_scalar_type(values.max(initial=0)), copy=False)
    return _save(folder, _prefix(sides), values, ".npy")


def has_block(folder: Path, sides: list[np.ndarray]) -> bool:
    """Whether this very block is there and sound, with its lists."""
    return any(
        all(load(file) is not None for file in (path, *lists_of(path)))
        for path in folder.glob(f"{_prefix(sides)}*.npy")
    )


def find_blocks(folder: Path, keys: np.ndarray) -> list[Stored]:
    """The blocks that hold some of the sequences with these keys on both sides."""
    paths = sorted(filter(is_block, folder.glob("*.npy")))
    if not paths:
        return []
    order = _head(keys).argsort()
    heads = _head(keys)[order]

    @cache
    def places(path: Path) -> np.ndarray | None:
        listed = load(path)
        if listed is None:
            return None
        at = order[np.minimum(heads.searchsorted(_head(listed)), len(keys) - 1)]
        for clash in np.flatnonzero((_head(keys)[at] == _head(listed)) & (keys[at] != listed)):
            at[clash] = np.argmax(keys == listed[clash])
        present = keys[at] == listed
        return np.where(present, at, ABSENT) if present.any() else None

    found = []
    for path in paths:
        rows, columns = map(places, lists_of(path))
        if rows is not None and columns is not None:
            found.append(Stored(path, rows, columns))
    return found


def is_block(path: Path) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}-[0-9a-f]{32}\.[0-9a-f]{32}\.npy", path.name))


def lists_of(block: Path) -> list[Path]:
    """The files that list a block's rows and its columns."""
    return [block.with_name(f"{name}.keys.npy") for name in block.name.split(".")[0].split("-", 1)]


def load(path: Path) -> np.ndarray | None:
    """The file's flat array. None if it is gone or damaged; a damaged one is removed."""
    try:
        data = np.fromfile(path, np.uint8)
    except OSError:
        return None
    *prefix, checksum = path.name.removesuffix(".npy").removesuffix(".keys").split(".")
    if _checksum("".join(f"{part}." for part in prefix), data.data) != checksum:
        with suppress(OSError):
            path.unlink()
        return None
    with suppress(OSError):  # pruning goes by this; in a shared cache it may not be allowed
        os.utime(path)
    header = io.BytesIO(data[:1024].data)
    np.lib.format.read_magic(header)
    dtype = np.lib.format.read_array_header_1_0(header)[2]
    return np.frombuffer(data, dtype, offset=header.tell())


def npy_parts(array: np.ndarray) -> tuple[bytes, memoryview]:
    """The header and the bytes of a .npy file. `np.save` would hide why a write failed."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return header.getvalue(), array.ravel().view(np.uint8).data


def _head(keys: np.ndarray) -> np.ndarray:
    """Half of each key, as a number: far quicker to look up, and all but never shared."""
    return keys.view(np.uint64)[::2]


def _prefix(sides: list[np.ndarray]) -> str:
    return "-".join(_checksum("", *npy_parts(keys)) for keys in sides) + "."


def _save(folder: Path, prefix: str, array: np.ndarray, suffix: str) -> Path:
    parts = npy_parts(array)
    path = folder / f"{prefix}{_checksum(prefix, *parts)}{suffix}"
    if load(path) is not None:
        return path
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{secrets.token_hex(8)}.partial"
    try:
        with partial.open("wb") as file:
            file.writelines(parts)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    finally:
        partial.unlink(missing_ok=True)
    return path


def _checksum(prefix: str, *parts: bytes | memoryview) -> str:
    checksum = xxh3_128(prefix.encode())
    for part in parts:
        checksum.update(part)
    return checksum.hexdigest()
