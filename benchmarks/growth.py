"""Times the distance stage on 99% of a file's sequences, and again once the last 1% is added.

The stage is planning, the chunks and assembly, timed from the logs of its first and last job.
"""

import argparse
import random
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import dendroseq_run, measured

import dendroseq


def logged(path: Path, line: int) -> datetime:
    return datetime.fromisoformat(path.read_text().splitlines()[line][:23])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta")
    parser.add_argument("--cores", type=int, default=2)
    args = parser.parse_args()
    sequences = list(dendroseq.read(args.fasta))
    random.Random(0).shuffle(sequences)
    with TemporaryDirectory() as name:
        logs = Path(name, "results/.dendroseq/logs")
        for count in (len(sequences) * 99 // 100, len(sequences)):
            Path(name, "in.fa").write_text("".join(f">s\n{s}\n" for s in sequences[:count]))
            command = dendroseq_run("in.fa", "--cores", args.cores, "--", "distances.npy")
            measured(command, Path(name))
            stage = logged(logs / "distances.log", -1) - logged(logs / "plan-distances.log", 0)
            print(f"{count:,} sequences: {stage.total_seconds():.1f} s")


if __name__ == "__main__":
    main()
