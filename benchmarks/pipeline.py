"""Times `dendroseq run`, with an empty cache, beside a plain script of rapidfuzz and SciPy.

Further flags go to `dendroseq run`. Run it twice after an install: the first run compiles.
"""

import argparse
import csv
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from commands import dendroseq_run, measured
from scipy.spatial.distance import squareform

AS_PLAIN = ["--distance", "edit", "--strand", "plus", "--ambiguous", "literal"]
PLAIN_SCRIPT = """
import sys
import matplotlib.pyplot as plt
import numpy as np
from Bio import SeqIO
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.spatial.distance import squareform
from xopen import xopen

sys.setrecursionlimit(100_000)
records = list(SeqIO.parse(xopen(sys.argv[1]), "fasta"))
sequences = [str(record.seq).upper() for record in records]
square = cdist(sequences, sequences, scorer=Levenshtein.distance, workers=int(sys.argv[2]))
np.save("plain.npy", square)
for method in ("single", "complete", "average"):
    plt.figure(figsize=(20, 8))
    dendrogram(linkage(squareform(square), method), labels=[record.id for record in records])
    plt.savefig(method + ".png")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", type=lambda name: Path(name).absolute())
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--alone", action="store_true", help="skip the plain script")
    args, flags = parser.parse_known_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        command = dendroseq_run(
            args.fasta, "--cores", args.cores, *([] if args.alone else AS_PLAIN), *flags
        )
        ours, largest, together = measured(command, folder)
        print(f"dendroseq: {ours:.1f} s; {largest:.2f} GB in a job, {together:.2f} GB in all")
        records = folder.glob("results/.dendroseq/distances/chunk-*.json")
        if chunks := [json.loads(path.read_text())["seconds"] for path in records]:
            balance = max(chunks) / np.mean(chunks)
            print(f"{len(chunks)} chunks: {sum(chunks):.1f} s, the slowest {balance:.2f}x the mean")
        print(f"a rerun with nothing to do: {measured(command, folder)[0]:.1f} s")
        if args.alone:
            return
        plain, memory, _ = measured(
            [sys.executable, "-c", PLAIN_SCRIPT, args.fasta, args.cores], folder
        )
        print(f"plain script: {plain:.1f} s, {memory:.2f} GB; {plain / ours:.2f}x dendroseq's time")
        with (folder / "results/sequences.tsv").open() as file:
            rows = [int(line["row"]) for line in csv.DictReader(file, delimiter="\t")]
        square = squareform(np.load(folder / "results/distances.npy"))[np.ix_(rows, rows)]
        if not np.array_equal(square, np.load(folder / "plain.npy")):
            raise SystemExit("the distances differ")


if __name__ == "__main__":
    main()
