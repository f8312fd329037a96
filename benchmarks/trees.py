"""Time dendroseq's trees beside SciPy, fastcluster and R's diana.

    python benchmarks/trees.py [FASTA] [--rows 20000] [--divisive-rows 3000]

Without a file, it simulates families of amplicons. Each timing is one run on one thread, in a
process of its own that has already loaded the matrix and any compiled code. All tools get the same
array of integers, and fastcluster also floats that it may overwrite. Peak memory is the whole
process's. The tools break ties differently, so their trees are compared on a sample of the rows,
with seeded noise added to the distances.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import dendroseq
from dendroseq.condensed import row_count
from dendroseq.pairwise.matrix import Matrix

MODULES = {
    "dendroseq": "dendroseq",
    "fastcluster": "fastcluster",
    "fastcluster, float64": "fastcluster",
    "scipy": "scipy.cluster.hierarchy",
}
METHODS = {"min": "single", "max": "complete", "mean": "average"}
DIANA = """
paths <- commandArgs(TRUE)
d <- readBin(paths[1], "double", file.size(paths[1]) / 8)
seconds <- system.time(tree <- cluster::diana(d, diss = TRUE, keep.diss = FALSE))[["elapsed"]]
writeBin(c(seconds, cophenetic(as.hclust(tree))), paths[2])
"""


def simulate(rows: int, rng: np.random.Generator) -> list[bytes]:
    """Each sequence is a mutant of an earlier one: mostly a close one, at times a new family."""
    letters = np.frombuffer(b"ACGT", np.uint8)
    sequences = [rng.choice(letters, 150)]
    while len(sequences) < rows:
        mutant = sequences[rng.integers(len(sequences))].copy()
        places = rng.integers(len(mutant), size=30 if rng.random() < 0.02 else rng.integers(2, 6))
        mutant[places] = rng.choice(letters, len(places))
        sequences.append(mutant)
    return [sequence.tobytes() for sequence in sequences]


def prepare(fasta: Path | None, rows: int, sample_rows: int, folder: Path) -> int:
    """Save the matrix and the tie-free samples. Returns the number of rows."""
    rng = np.random.default_rng(0)
    sequences = dendroseq.read(fasta).sequences if fasta else simulate(rows, rng)
    chosen = rng.permutation(len(sequences))[:rows]
    d = dendroseq.distances(sorted((sequences[k] for k in chosen), key=lambda s: (len(s), s)))
    np.save(folder / "matrix.npy", d)
    sample = np.sort(rng.permutation(len(chosen))[:sample_rows])
    i, j = np.triu_indices(len(sample), 1)
    np.save(folder / "sample.npy", Matrix(d).between(sample[i], sample[j]) + rng.random(len(i)))
    # Each item is beyond all smaller ones, so every split takes off only a few.
    reach = rng.permutation(np.geomspace(1, 1e100, len(sample)))
    lopsided = np.maximum(reach[i], reach[j]) * (1 + 0.01 * rng.random(len(i)))
    np.save(folder / "lopsided.npy", lopsided)
    return row_count(len(d))


def measure(tool: str, method: str, path: Path) -> tuple[float, float, np.ndarray]:
    """Seconds, peak megabytes, and the tree."""
    linkage, d = import_module(MODULES[tool]).linkage, np.load(path)
    linkage(d[:6], method)
    if tool.endswith("float64"):
        linkage, d = partial(linkage, preserve_input=False), d.astype(float)
    start = time.perf_counter()
    tree = linkage(d, method)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, tree


def against_r(path: Path) -> tuple[float, float, bool]:
    """Our seconds, R's seconds, and whether every pair joins at the same height."""
    from scipy.cluster.hierarchy import cophenet

    seconds, _, tree = measure("dendroseq", "divisive", path)
    given, answer = path.with_suffix(".in"), path.with_suffix(".out")
    np.load(path).tofile(given)
    subprocess.run(["Rscript", "-e", DIANA, given, answer], check=True)
    theirs = np.fromfile(answer)
    return seconds, theirs[0], np.allclose(cophenet(tree), theirs[1:], rtol=1e-9, atol=0)


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it in a new process. This one stays small, since children inherit its peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def report_linkage(method: str, folder: Path, tools: list[str]) -> None:
    name, sample = METHODS[method], folder / "sample.npy"
    trees = {tool: alone(measure, tool, name, sample)[2] for tool in tools}  # also compiles
    runs = {tool: alone(measure, tool, name, folder / "matrix.npy") for tool in tools}
    for tool, (seconds, peak, _) in runs.items():
        line = f"{method:9}{tool:22}{seconds:7.2f} s{peak:7.0f} MB"
        if tool != "dendroseq":
            same = np.allclose(trees[tool], trees["dendroseq"], rtol=1e-9, atol=0)
            line += f"{seconds / runs['dendroseq'][0]:7.1f} times as long; same tree: {same}"
        print(line, flush=True)


def report_divisive(folder: Path) -> None:
    if not shutil.which("Rscript"):
        print("divisive skipped: it is compared with R, which is not installed")
        return
    for name in ("sample", "lopsided"):
        ours, theirs, same = alone(against_r, folder / f"{name}.npy")
        print(
            f"divisive {name:12}{ours:7.2f} s; R {theirs:.2f} s, "
            f"{theirs / ours:.0f} times as long; same tree: {same}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("fasta", nargs="?", type=Path)
    parser.add_argument("--rows", type=int, default=20_000, help="at most this many sequences")
    parser.add_argument("--divisive-rows", type=int, default=3000, help="the size of the sample")
    parser.add_argument("--methods", nargs="+", choices=[*METHODS, "divisive"])
    parser.add_argument("--alone", action="store_true", help="skip the peers")
    options = parser.parse_args()
    methods = options.methods or [*METHODS, "divisive"]

    with TemporaryDirectory() as name:
        folder = Path(name)
        rows = alone(prepare, options.fasta, options.rows, options.divisive_rows, folder)
        print(f"{rows:,} rows;", ", ".join(f"{t} {version(t)}" for t in MODULES if t.isalpha()))
        for method in filter(METHODS.__contains__, methods):
            report_linkage(method, folder, ["dendroseq"] if options.alone else [*MODULES])
        if "divisive" in methods:
            report_divisive(folder)


if __name__ == "__main__":
    main()
