"""Running whole commands for the benchmarks: their time, and the memory of all their processes."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measured(command: list[object], cwd: Path) -> tuple[float, float, float]:
    """Seconds; then in GB, sampled, the peaks of the largest process and of all together."""
    largest = together = 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": (cwd / "stderr.txt").open("w")}
    start = time.perf_counter()
    with psutil.Popen(list(map(str, command)), cwd=cwd, **quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error, ValueError):
                sizes = [p.memory_info().rss for p in (process, *process.children(recursive=True))]
                largest, together = max(largest, *sizes), max(together, sum(sizes))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
    if process.returncode:
        raise SystemExit((cwd / "stderr.txt").read_text())
    return time.perf_counter() - start, largest / 1e9, together / 1e9


def dendroseq_run(*args: object) -> list[object]:
    return [sys.executable, "-m", "dendroseq", "run", *args]
