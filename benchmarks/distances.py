"""Times `dendroseq.distances` beside its peers on any FASTA files, and checks that they agree.

dendroseq is timed on the whole file, compiled already. A peer is timed on the largest random
subset that it finishes in the budget, and scaled by the cells of the alignment matrices. Peers
that have no threads are credited with perfect scaling. Each time is the best of its repeats.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path

import edlib
import numpy as np
import pywfa
import stringzilla
import stringzillas
from Bio.SeqIO.FastaIO import SimpleFastaParser
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist
from scipy.spatial.distance import squareform
from xopen import xopen

import dendroseq
from dendroseq.pairwise.matrix import Matrix
from dendroseq.reading.letters import cleaned

Peer = Callable[[list[str]], np.ndarray]
OPTIONS = [
    *({"normalize": True}, {"strand": "both"}, {"ambiguous": "iupac"}),
    *({"end_gaps": "free"}, {"end_gaps": 50}, {"gap": 2}, {"mismatch": 2, "gap": 3}),
]


def peers(gap: int, threads: int, found: np.ndarray) -> dict[str, tuple[Peer, int]]:
    """Each peer at its best, and what its time is divided by."""
    fuzz = {"scorer": Levenshtein.distance, "scorer_kwargs": {"weights": (gap, gap, 1)}}
    zillas = stringzillas.LevenshteinDistances(0, 1, gap, gap)
    costs = {"distance": "linear", "mismatch": 1, "gap_extension": gap}
    wfa = pywfa.WavefrontAligner(
        **(costs if gap > 1 else {"distance": "levenshtein"}),
        **{"scope": "score", "span": "end-to-end", "heuristic": None},
    )

    def hinted(sequences: list[str], percentile: int) -> np.ndarray:
        hint = int(np.percentile(found[:: 1 + len(found) // 10**5], percentile))
        first, second = zip(*combinations(sequences, 2), strict=True)
        return cpdist(first, second, score_hint=hint, workers=threads, **fuzz)

    def by_zillas(sequences: list[str]) -> np.ndarray:
        # Its threads spin while their scope lives, which would slow the other peers.
        return zillas(stringzilla.Strs(sequences), device=stringzillas.DeviceScope(threads))

    def one_by_one(distance: Callable[[str, str], int]) -> Peer:
        return lambda sequences: np.array([distance(*pair) for pair in combinations(sequences, 2)])

    chosen: dict[str, tuple[Peer, int]] = {
        "rapidfuzz": (lambda s: cdist(s, s, workers=threads, **fuzz), 1),
        "StringZillas": (by_zillas, 1),
        "WFA2": (one_by_one(lambda a, b: abs(wfa.wavefront_align(a, b))), threads),
    }
    if gap == 1:
        chosen["edlib"] = (one_by_one(lambda a, b: edlib.align(a, b)["editDistance"]), threads)
        for percentile in (50, 90):
            chosen[f"rapidfuzz, hint p{percentile}"] = (partial(hinted, percentile=percentile), 1)
    return chosen


def timed(
    work: Callable[[], np.ndarray], budget: float, repeats: int = 1
) -> tuple[float, np.ndarray]:
    seconds: list[float] = []
    while len(seconds) < repeats or (sum(seconds) < budget and len(seconds) < 20):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def cells(sequences: list[str]) -> float:
    lengths = np.array([len(sequence) for sequence in sequences], float)
    return (lengths.sum() ** 2 - lengths @ lengths) / 2


def peer_seconds(peer: Peer, sequences: list[str], found: np.ndarray, budget: float) -> float:
    order, count = random.Random(0).sample(range(len(sequences)), len(sequences)), 4
    while True:
        chosen = np.array(order[:count])
        subset = [sequences[i] for i in chosen]
        seconds, result = timed(partial(peer, subset), budget / 8)
        if seconds > budget / 3 or count >= len(sequences):
            break
        count = int(count * min(4, (budget / seconds) ** 0.5))
    i, j = np.triu_indices(len(chosen), 1)
    result = squareform(result, checks=False) if result.ndim == 2 else result
    if not np.array_equal(result, Matrix(found).between(chosen[i], chosen[j])):
        raise SystemExit("a peer's distances differ from dendroseq's")
    return seconds * cells(sequences) / cells(subset)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fasta", nargs="+", type=Path)
    parser.add_argument("--gap", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--sample", type=int, help="use only this many records")
    parser.add_argument("--lengths", type=int, nargs=2, default=(0, 10**9), help="from and to")
    parser.add_argument("--budget", type=float, default=2, help="seconds for each timing")
    parser.add_argument("--repeats", type=int, default=1, help="of dendroseq, at least")
    parser.add_argument(
        "--options", action="store_true", help="time options and threads, not peers"
    )
    args = parser.parse_args()

    for path in args.fasta:
        with xopen(path, threads=0) as handle:
            given = [letters for _, letters in SimpleFastaParser(handle)]
        given = [letters for letters in given if args.lengths[0] <= len(letters) <= args.lengths[1]]
        given = random.Random(1).sample(given, args.sample) if args.sample else given
        sequences = [sequence.decode() for sequence in cleaned(given)[0]]
        run = partial(dendroseq.distances, sequences, gap=args.gap, threads=args.threads)
        first = timed(run, 0)[0]  # which loads the kernel, for the first file
        ours, found = timed(run, args.budget, args.repeats)
        print(f"{path.name}: {len(sequences):,} sequences, {ours:.3g} s; at first {first:.3g} s")
        if args.options:
            for option in [{"threads": 1}, *OPTIONS]:
                seconds = timed(partial(run, **option), args.budget)[0]
                print(f"  {option}: {seconds / ours:.2f}x the time")
            continue
        times = {
            name: peer_seconds(peer, sequences, found, args.budget) / credit
            for name, (peer, credit) in peers(args.gap, args.threads, found).items()
        }
        engine = partial(
            dendroseq.distances, gap=args.gap, threads=args.threads, engine="rapidfuzz"
        )
        own = peer_seconds(engine, sequences, found, args.budget)
        ranked = [
            f"{name} {times[name] / ours:.1f}x" for name in sorted(times, key=times.__getitem__)
        ]
        print(f"  {'; '.join(ranked)}; engine=rapidfuzz {own / ours:.1f}x")


if __name__ == "__main__":
    main()
