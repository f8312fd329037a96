"""Times `--query` beside `vsearch --usearch_global`, and checks VSEARCH's best hits.

The queries are references with up to 10% edits. dendroseq's command is timed on a finished run.
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from commands import dendroseq_run, measured
from simulate import edited

import dendroseq
from dendroseq import stages
from dendroseq.settings import resolve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", type=Path)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--edits", type=float, default=0.1, help="the most, per letter")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--held-out", action="store_true", help="drop the queries' own references")
    args = parser.parse_args()
    known, rng = dendroseq.read(args.fasta).sequences, random.Random(1)
    sources = rng.sample(known, args.queries)
    queries = [edited(rng, one, int(len(one) * rng.uniform(0, args.edits))) for one in sources]
    known = sorted(set(known) - set(sources)) if args.held_out else known
    with TemporaryDirectory() as name:
        folder = Path(name)
        for file, sequences in (("db.fa", known), ("q.fa", queries)):
            (folder / file).write_bytes(
                b"".join(b">%d\n%b\n" % one for one in enumerate(sequences))
            )
        run = dendroseq_run("db.fa", "--linkages", "mean", "--cuts", "97%", "--cores", args.cores)
        measured(run, folder)
        print(f"dendroseq run: {measured([*run, '--query', 'q.fa'], folder)[0]:.1f} s")
        members = pd.read_csv(folder / "results/mean/97%/members.tsv", sep="\t")
        peer = "vsearch --usearch_global q.fa --db db.fa --id 0.8 --blast6out out"
        peer += f" --threads {args.cores}"
        print(f"vsearch: {measured(peer.split(), folder)[0]:.1f} s")
        hits = dict(pd.read_csv(folder / "out", sep="\t", header=None)[[0, 1]].to_numpy())

    settings, dataset = stages.read(resolve({"cuts": "97%"}), known)
    start = time.perf_counter()
    stages.identify(settings, dataset, args.cores, queries)
    print(f"dendroseq, the search alone: {time.perf_counter() - start:.1f} s")

    def distance(a: bytes, b: bytes) -> float:
        return dendroseq.distances([a, b], ambiguous="iupac", normalize=True)[0]

    nearest = members.to_nearest[members.role == "query"].tolist()
    worse = sum(
        k not in hits or distance(query, known[hits[k]]) > least + 1e-12
        for k, (query, least) in enumerate(zip(queries, nearest, strict=True))
    )
    print(f"VSEARCH's best hit is not the nearest for {worse:,} of {len(queries):,}")


if __name__ == "__main__":
    main()
