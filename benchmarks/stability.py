"""How much of `dendroseq run` goes into stability. Further arguments are keys, such as cuts=97%."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import dendroseq_run, measured

import dendroseq
from dendroseq.cuts.stability import Ties


def main() -> None:
    fasta, keys = Path(sys.argv[1]).resolve(), dict(word.split("=", 1) for word in sys.argv[2:])
    spent = []

    def timed(method):
        def call(*arguments):
            start = time.perf_counter()
            found = method(*arguments)
            spent.append(time.perf_counter() - start)
            return found

        return call

    Ties.at_height, Ties.at_count = timed(Ties.at_height), timed(Ties.at_count)
    dendroseq.cluster(fasta, **keys)
    with TemporaryDirectory() as name:
        whole = measured(
            dendroseq_run(fasta, *(f"--{k}={v}" for k, v in keys.items())), Path(name)
        )[0]
    share = sum(spent) / (whole - sum(spent))
    print(f"stability: {sum(spent):.2f} s of {whole:.1f} s, which adds {share:.0%}")


if __name__ == "__main__":
    main()
