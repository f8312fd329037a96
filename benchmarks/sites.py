"""Times counting SNPs in an alignment beside pairsnp, ape and a float32 matrix product.

With --whole, times `dendroseq run` on the same records without their gaps beside minimap2, which
only aligns them. ape needs Rscript, and is timed on a sample and scaled; so is pairsnp where
--sample says so. Peers without threads are credited with perfect scaling.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import dendroseq_run, measured
from pairsnp import calculate_distance_matrix
from scipy import sparse
from scipy.spatial.distance import squareform

import dendroseq
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.columns import is_called

APE = """
x <- as.matrix(ape::read.FASTA("in.fa"))
cat(system.time(d <- ape::dist.dna(x, "N", pairwise.deletion = TRUE))[["elapsed"]], d)
"""
APE_CELLS = 3e9  # of its sample


def timed(work: Callable[[], np.ndarray], repeats: int) -> tuple[float, np.ndarray]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        found = work()
        times.append(time.perf_counter() - start)
    return min(times), found


def matrix_product(lines: np.ndarray) -> np.ndarray:
    """With each base a corner of a tetrahedron, a site takes three columns and one for its mask."""
    lines = lines[:, sum((lines == base).any(axis=0).astype(int) for base in b"ACGT") > 1]
    corners = np.zeros((256, 3), np.float32)
    corners[list(b"ACGT")] = [(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]
    points, called = corners[lines].reshape(len(lines), -1), is_called(lines).astype(np.float32)
    counts = called @ called.T
    counts *= 3
    counts -= points @ points.T
    counts /= 4
    return counts


def pairsnp(lines: np.ndarray) -> np.ndarray:
    """Its own reader needs NumPy 1, so this builds the same sparse matrix."""
    letters = np.where(is_called(lines), lines | 32, ord("n")).astype(np.int8)
    consensus = letters[is_called(lines).sum(axis=1).argmax()]
    changes = sparse.csc_matrix(letters * (letters != consensus))
    return np.asarray(calculate_distance_matrix(changes, consensus, "dist", False))


def write(path: Path, sequences: list[bytes]) -> None:
    path.write_bytes(b"".join(b">s%d\n%b\n" % entry for entry in enumerate(sequences)))


def counting(lines: np.ndarray, cores: int, sample: int, folder: Path) -> None:
    def count(some: np.ndarray, per_site: bool = False) -> np.ndarray:
        return compute(Pairs(some), Scoring(distance="snp", per_site=per_site), "auto", cores)

    ours, _ = timed(lambda: count(lines), 3)
    print(f"dendroseq: {ours:.2f} s; p-distances: {timed(lambda: count(lines, True), 3)[0]:.2f} s")

    def report(name: str, seconds: float, some: np.ndarray, found: np.ndarray) -> None:
        seconds *= (len(lines) / len(some)) ** 2
        equal = np.mean(found == count(some))
        print(f"{name}: {seconds:.1f} s, {seconds / ours:.1f} times; {equal:.2%} of pairs equal")

    seconds, square = timed(lambda: matrix_product(lines), 2)
    report("matrix product", seconds, lines, squareform(square, checks=False))
    seconds, square = timed(lambda: pairsnp(lines[:sample]), 1)
    report("pairsnp", seconds / cores, lines[:sample], squareform(square, checks=False))
    some = lines[:: max(1, int(len(lines) / (2 * APE_CELLS / lines.shape[1]) ** 0.5))]
    write(folder / "in.fa", list(map(bytes, some)))
    seconds, *found = map(
        float, subprocess.check_output(["Rscript", "-e", APE], cwd=folder).split()
    )
    report("ape", seconds / cores, some, np.array(found))


def whole_run(lines: np.ndarray, cores: int, folder: Path) -> None:
    sequences = [bytes(line).replace(b"-", b"") for line in lines]
    write(folder / "in.fa", sequences)
    write(folder / "reference.fa", [max(sequences, key=lambda s: len(s) - s.count(b"N"))])
    peer = f"minimap2 -a -x asm20 --score-N=0 -t {cores} reference.fa in.fa"
    for name, command in [
        ("minimap2", peer.split()),
        ("dendroseq run", dendroseq_run("in.fa", "--cuts", 2, "--cores", cores)),
    ]:
        print(
            "{}: {:.1f} s; largest job {:.2f} GB, all {:.2f} GB".format(
                name, *measured(command, folder)
            )
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignment", type=Path)
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--sample", type=int, help="records for pairsnp")
    parser.add_argument("--whole", action="store_true")
    args = parser.parse_args()
    lines = dendroseq.read(args.alignment, distance="snp", max_ambiguous="100%").alignment
    print(f"{len(lines):,} records of {lines.shape[1]:,} columns")
    with TemporaryDirectory() as name:
        if args.whole:
            whole_run(lines, args.cores, Path(name))
        else:
            counting(lines, args.cores, args.sample, Path(name))


if __name__ == "__main__":
    main()
