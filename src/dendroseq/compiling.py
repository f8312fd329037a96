"""Numba with a disk cache that is safe on shared file systems and read-only installations.

Compiled code is kept per user, apart from the distances, in a folder named after the CPU and
dendroseq's source. Numba alone would notice neither a change in another module nor two
processes that write one index.
"""

import fcntl
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
import numba.extending
from numba.core.compiler_lock import global_compiler_lock
from xxhash import xxh3_64_hexdigest

from dendroseq.bundle import code_folder

log = logging.getLogger(__name__)

# In compiled code these are casts that give plain numbers, and callers of an intrinsic omit its
# first argument. Their own annotations say otherwise.
int32: Any = numba.int32
int64: Any = numba.int64
uint64: Any = numba.uint64
intrinsic: Any = numba.extending.intrinsic

_njit: Any = numba.njit
# Compiled code allocates nothing, so it can do without reference counts, which are slow.
_jit = partial(_njit, _nrt=False, nogil=True, error_model="numpy", no_cfunc_wrapper=True)

helper: Callable[..., Any] = _jit(no_cpython_wrapper=True)
"""Decorates a function that only compiled functions call."""


def compiled(function: Callable[..., Any]) -> Any:
    """Decorates a function that Python calls. It releases the GIL and is compiled only once."""
    folder = _folder()
    shared_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
    try:
        dispatcher = _jit(function, cache=bool(folder))
    finally:
        numba.config.CACHE_DIR = shared_folder  # type: ignore[attr-defined]
    if folder:
        dispatcher.compile = _one_at_a_time(dispatcher.compile, folder, function)
    return dispatcher


def cpu_name() -> str:
    return numba.config.CPU_NAME or llvm.get_host_cpu_name()  # type: ignore[attr-defined]


def cpu_features() -> set[str]:
    """What the CPU that Numba compiles for can do, in LLVM's words."""
    flags = numba.config.CPU_FEATURES  # type: ignore[attr-defined]
    if flags is None:
        flags = numba.core.codegen.get_host_cpu_features()
    return {flag[1:] for flag in flags.split(",") if flag.startswith("+")}


@cache
def _folder() -> Path | None:
    target = f"{numba.__version__} {sorted(cpu_features())}"
    folder = code_folder() / f"{cpu_name()}-{xxh3_64_hexdigest(target.encode())}"
    with suppress(OSError):
        folder.mkdir(parents=True)
    return folder if os.access(folder, os.W_OK) else None


def _one_at_a_time(compile_: Callable[..., Any], folder: Path, function: Callable[..., Any]) -> Any:
    def locked(signature: Any) -> Any:
        stage = function.__module__.split(".")[1]
        with suppress(OSError):
            (folder / f"{stage}.announced").touch(exist_ok=False)
            log.warning(f"Compiling dendroseq.{stage} for this CPU: some seconds, this once.")
        with global_compiler_lock, (folder / f"{function.__name__}.lock").open("a") as lock:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(lock, fcntl.LOCK_EX)
            return compile_(signature)

    return locked
