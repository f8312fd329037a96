"""List what the cache holds, and prune it. Only files that dendroseq named are ever removed."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dendroseq.caching.files import FORMAT, is_block, lists_of

DAY = 86_400
OURS = re.compile(r"([0-9a-f]{32}[-.]){1,3}(keys\.)?npy|[0-9a-f]{16}\.partial")


@dataclass(frozen=True)
class File:
    path: Path
    size: int
    used: float


def entries(root: Path) -> dict[str, list[File]]:
    """The files for each way of scoring."""
    found: dict[str, list[File]] = {}
    for path in sorted((root / FORMAT).glob("*/*")):
        with suppress(FileNotFoundError):  # a run may be at work
            if OURS.fullmatch(path.name):
                status = path.stat()
                found.setdefault(path.parent.name, []).append(
                    File(path, status.st_size, status.st_mtime)
                )
    return found


def prune(root: Path, older_than: float | None, max_size: float | None) -> int:
    """Removes blocks unused for `older_than` days, then the least recently used down to
    `max_size` bytes, and what only they needed. Returns the bytes freed."""
    files = sorted(
        (file for entry in entries(root).values() for file in entry), key=lambda f: -f.used
    )
    sizes = {file.path: file.size for file in files}
    now, room = time.time(), float("inf") if max_size is None else max_size
    kept = {f.path for f in files if f.path.suffix == ".partial" and room and f.used > now - DAY}
    for file in files:
        if is_block(file.path):
            needed = {file.path, *lists_of(file.path)} - kept
            room -= sum(sizes.get(path, 0) for path in needed)
            if room < 0 or (older_than is not None and file.used < now - older_than * DAY):
                break
            kept |= needed
    doomed = [file for file in files if file.path not in kept]
    for file in doomed:
        file.path.unlink(missing_ok=True)
    return sum(file.size for file in doomed)
