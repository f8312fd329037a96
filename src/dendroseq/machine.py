"""What this machine offers a run: cores to work on, and memory and disk to fit in."""

import math
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from numbers import Integral
from pathlib import Path

from dendroseq.errors import InputError, SettingsError
from dendroseq.words import size_in_words

OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_cores() -> int:
    """The cores that this process may use: in a container or a Slurm job, fewer than it sees."""
    quotas = _limits("", "cpu.max") + _limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    granted = [math.ceil(quota / period) for quota, period in quotas]
    return min([os.process_cpu_count() or 1, *granted])


def machine_memory() -> int:
    """In bytes; the limit of a container or a Slurm job counts."""
    limits = _limits("", "memory.max") + _limits("memory", "memory.limit_in_bytes")
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([installed, *(limit for (limit,) in limits)])


@cache
def _limits(controller: str, *names: str) -> list[list[int]]:
    """The numbers in these files, for each of this process's control group and those around it.

    Version 1 of cgroups has a tree for each controller. Version 2 has one, without a name.
    """
    found = []
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for folder in (group, *group.parents) if controller in controllers.split(",") else ():
            with suppress(OSError, ValueError):  # "max" is no limit, and neither is -1
                text = " ".join((CGROUPS / controller / folder / n).read_text() for n in names)
                found.append(list(map(int, text.split())))
    return [numbers for numbers in found if min(numbers, default=0) > 0]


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


def thread_count(threads: int | None) -> int:
    """What a `threads` argument stands for."""
    if threads is not None and not (isinstance(threads, Integral) and threads > 0):
        raise SettingsError(f"threads: '{threads}' should be a whole number of 1 or more")
    return threads or available_cores()


def in_threads[T, R](work: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, but never takes more than a few tasks ahead, so memory stays bounded."""
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(work, tasks, buffersize=8 * threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
