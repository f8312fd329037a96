"""Times `tree: false` beside VSEARCH and CD-HIT, and counts each one's pairs against the cut.

Pairs are of distinct sequences, and are judged by dendroseq's exact normalized distance. The two
tools define identity a little differently, which accounts for some of their counts.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import dendroseq_run, measured
from xopen import xopen

import dendroseq
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.near_pairs import pairs_within
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import resolve, settle


def from_uc(path: Path) -> dict[str, int]:
    lines = (line.split("\t") for line in path.read_text().splitlines())
    return {cells[8]: int(cells[1]) for cells in lines if cells[0] in "SH"}


def from_clstr(path: Path) -> dict[str, int]:
    clusters = path.read_text().split(">Cluster")
    return {
        name: k for k, text in enumerate(clusters) for name in re.findall(r">(\S+)\.\.\.", text)
    }


def from_table(path: Path) -> dict[str, int]:
    lines = (line.split("\t") for line in path.read_text().splitlines()[1:])
    return {name.split()[0]: int(cluster) for name, cluster in lines if cluster}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", type=Path)
    parser.add_argument("--identity", type=float, default=97)
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    cut, fraction, cores = f"{args.identity:g}%", args.identity / 100, args.cores
    sparse = ["in.fa", "--tree", "false", "--cuts", cut, "--cores", cores]
    tools = {
        f"dendroseq {linkage}": (
            dendroseq_run(*sparse, "--linkages", linkage),
            from_table,
            f"results/{linkage}/clusters.tsv",
        )
        for linkage in ("mean", "min", "max")
    }
    vsearch = f"vsearch --cluster_fast in.fa --id {fraction} --uc out.uc --threads {cores} --quiet"
    tools["vsearch"] = (f"{vsearch} --minseqlength 1".split(), from_uc, "out.uc")
    cd_hit = f"cd-hit-est -i in.fa -o out -c {fraction} -T {cores} -M 0 -d 0 -r 0"
    tools["cd-hit-est"] = (cd_hit.split(), from_clstr, "out.clstr")

    dataset, settings = dendroseq.read(args.fasta), resolve({"cuts": cut})
    scoring = Scoring.of(settle(settings, dataset.findings))
    near = pairs_within(Pairs(dataset.sequences), scoring, Thresholds.of(settings), "auto", cores)
    i, j = np.concatenate([batch[:2] for batch in near], axis=1)
    print(f"{len(dataset):,} sequences, {len(i):,} pairs within {cut}")
    for tool, (command, parse, output) in tools.items():
        with TemporaryDirectory() as name, xopen(args.fasta, "rb") as source:
            Path(name, "in.fa").write_bytes(source.read())
            seconds, _, memory = measured(command, Path(name))
            found = parse(Path(name, output))
        # The peers end an id at a space. A sequence that one dropped is a cluster of its own.
        words = (id_.split()[0] for id_ in dataset.ids)
        labels = np.array([found.get(word, -1 - row) for row, word in enumerate(words)])
        sizes = np.unique(labels, return_counts=True)[1]
        together = np.count_nonzero(labels[i] == labels[j])
        print(
            f"{tool}: {seconds:.1f} s, {memory:.2f} GB, {len(sizes):,} clusters; "
            f"{(sizes * (sizes - 1) // 2).sum() - together:,} pairs in a cluster are beyond the "
            f"cut, {len(i) - together:,} within it are split"
        )


if __name__ == "__main__":
    main()
