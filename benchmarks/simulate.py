"""Seeded sequences for the benchmarks, written as FASTA to standard output.

python benchmarks/simulate.py genomes 400 --source mito_fish.fa.gz
python benchmarks/simulate.py amplicons 1000000 --source 16s_gold.fa.gz
python benchmarks/simulate.py barcodes 1000000
"""

import argparse
import random
import re
from collections.abc import Iterator

import dendroseq

V4_PRIMER = re.compile(b"GTG[CT]CAGC[AC]GCCGCGGTAA")  # 515F


def edited(rng: random.Random, sequence: bytes, edits: int) -> bytes:
    """Eight in ten edits are substitutions; the rest insert or delete a letter."""
    letters = bytearray(sequence)
    for _ in range(edits):
        at, kind = rng.randrange(len(letters)), rng.random()
        new = rng.choice([base for base in b"ACGT" if base != letters[at]])
        letters[at : at + (kind < 0.9)] = [] if kind < 0.1 else [new]
    return bytes(letters)


def genomes(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """9 kb each, 10 to 15% apart."""
    while True:
        yield edited(rng, sources[0][:9000], int(9000 * rng.uniform(0.056, 0.084)))


def amplicons(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """253 letters of the V4 region, from templates of log-normal abundance, with 1% errors."""
    found = filter(None, map(V4_PRIMER.search, sources))
    templates = [match.string[match.end() : match.end() + 253] for match in found]
    weights = [rng.lognormvariate(0, 1) for _ in templates]
    while True:
        for template in rng.choices(templates, weights, k=10_000):
            yield edited(rng, template, sum(rng.random() < 0.1 for _ in range(25)))


def barcodes(rng: random.Random, _: list[bytes]) -> Iterator[bytes]:
    """Random 20-mers, each followed by up to four copies with an error or two."""
    while True:
        yield (barcode := bytes(rng.choices(b"ACGT", k=20)))
        for _copy in range(rng.randint(0, 4)):
            yield (edited(rng, barcode, rng.randint(1, 2)) + b"AA")[:20]


def main() -> None:
    kinds = {kind.__name__: kind for kind in (genomes, amplicons, barcodes)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("count", type=int, help="distinct sequences")
    parser.add_argument("--source", help="real sequences to start from")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    sources = dendroseq.read(args.source).sequences if args.source else []
    seen: set[bytes] = set()
    for sequence in kinds[args.kind](random.Random(args.seed), sources):
        if sequence not in seen:
            seen.add(sequence)
            print(f">s{len(seen)}\n{sequence.decode()}")
        if len(seen) == args.count:
            return


if __name__ == "__main__":
    main()
