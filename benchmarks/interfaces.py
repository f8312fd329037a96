"""Time one analysis through the command and through Python, and each table and figure of it.

The Python figure is for `dendroseq.cluster` alone, in a process that has imported it. Each method
of the result is then timed on its first call; a figure's time includes saving it as a PNG.
"""

import argparse
import io
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import dendroseq_run, measured
from matplotlib.figure import Figure

import dendroseq
from dendroseq.errors import SettingsError
from dendroseq.result import Result

METHODS = (
    *("sequences", "notices", "findings", "clusters", "summary", "members", "groups", "changes"),
    *("otu_table", "representatives", "consensus", "dendrogram", "heatmap", "scatter", "network"),
    *("curve", "histogram", "sizes"),
)


def use(result: Result, name: str) -> None:
    found = getattr(result, name)
    found = found() if callable(found) else found
    if isinstance(found, Figure):
        found.savefig(io.BytesIO(), format="png")


def seconds(work: partial[None]) -> float | None:
    """None for what this result does not have."""
    start = time.perf_counter()
    try:
        work()
    except SettingsError:
        return None
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=lambda name: Path(name).resolve())
    parser.add_argument("keys", nargs="*", metavar="KEY=VALUE", help="with absolute paths")
    args = parser.parse_args()
    keys = dict(pair.split("=", 1) for pair in args.keys)

    with TemporaryDirectory() as folder:
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in keys.items()]
        print(f"command {measured(dendroseq_run(args.input, *flags), Path(folder))[0]:.1f} s")
    cluster, start = dendroseq.cluster, time.perf_counter()
    result = cluster(args.input, **keys)
    print(f"Python  {time.perf_counter() - start:.1f} s")
    times = {name: seconds(partial(use, result, name)) for name in METHODS}
    print(", ".join(f"{name} {took:.2f}" for name, took in times.items() if took is not None))


if __name__ == "__main__":
    main()
