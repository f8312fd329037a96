"""What this machine can hold, and amounts in words."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from dendroseq.errors import InputError


def machine_memory() -> int:
    """In bytes; a container's limit counts."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return memory


def require_memory(needed: float, subject: str, remedy: str) -> None:
    if needed > (memory := machine_memory()):
        raise InputError(
            f"{subject} would need {size_in_words(needed)} of memory, "
            f"and this machine has {size_in_words(memory)}; {remedy}"
        )


def require_disk(needs: dict[Path, float], subject: str, remedy: str) -> None:
    """`needs` holds bytes per folder. Those on one disk add up."""
    total_by_disk: dict[int, float] = {}
    for folder, needed in needs.items():
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        disk = existing.stat().st_dev
        total = total_by_disk[disk] = total_by_disk.get(disk, 0) + needed
        if total > (free := shutil.disk_usage(existing).free):
            raise InputError(
                f"{subject} would need {size_in_words(total)} on the disk of {folder}, "
                f"which has {size_in_words(free)} free; {remedy}"
            )


def size_in_words(size: float) -> str:
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if size >= factor:
            return f"{size / factor:,.{int(size < 100 * factor)}f} {unit}"
    return f"{size / 1e3:.0f} kB"


def time_in_words(seconds: float) -> str:
    for unit, factor in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * factor:
            return f"{seconds / factor:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
