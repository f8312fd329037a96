"""Run tasks that release the GIL on several threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from dendroseq.errors import SettingsError

T = TypeVar("T")
R = TypeVar("R")


def available_cores() -> int:
    """The cores that this process may use, which on a cluster are fewer than the node has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """What a `threads` argument stands for."""
    if threads is not None and not (isinstance(threads, Integral) and threads > 0):
        raise SettingsError(f"threads: '{threads}' should be a whole number of 1 or more")
    return threads or available_cores()


def in_threads(work: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """Like `map`, but never takes more than a few tasks ahead, so memory stays bounded."""
    if threads == 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    started: deque[Future[R]] = deque()
    try:
        for task in tasks:
            started.append(pool.submit(work, task))
            if len(started) > 8 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
