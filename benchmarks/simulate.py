"""Seeded sequences for the benchmarks, written as FASTA to standard output.

python benchmarks/simulate.py genomes 400 --source mito_fish.fa.gz
python benchmarks/simulate.py amplicons 1000000 --source 16s_gold.fa.gz
python benchmarks/simulate.py barcodes 1000000
python benchmarks/simulate.py outbreak 10000 --source sarscov2.fa.gz
python benchmarks/simulate.py species 10000 --source coi_danaus.fa.gz --aligned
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


def substituted(rng: random.Random, sequence: bytes, count: int) -> bytes:
    letters = bytearray(sequence)
    for at in rng.sample(range(len(letters)), count):
        letters[at] = letters[at] if letters[at] == ord("-") else rng.choice(b"ACGT")
    return bytes(letters)


def ragged(rng: random.Random, sequence: bytes, most: int) -> bytes:
    start, stop = rng.randint(0, most), len(sequence) - rng.randint(0, most)
    return (b"-" * start + sequence[start:stop]).ljust(len(sequence), b"-")


def outbreak(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """Aligned genomes, each from an earlier one by about three SNPs and now and then a deletion.

    Ends are ragged, and a third have runs of N where amplicons dropped out.
    """
    cases = [next(one for one in reversed(sources) if set(one) == set(b"ACGT"))]
    while True:
        genome = bytearray(substituted(rng, rng.choice(cases), rng.randint(0, 8)))
        if rng.random() < 0.05:
            at, lost = rng.randrange(len(genome) - 30), 3 * rng.randint(1, 8)
            genome[at : at + lost] = b"-" * lost
        cases.append(bytes(genome))
        for _ in range(rng.choice([0, 0, 0, 0, 1, 3])):
            at, lost = rng.randrange(len(genome) - 400), rng.randint(100, 400)
            genome[at : at + lost] = b"N" * lost
        yield ragged(rng, bytes(genome), 80)


def species(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """Aligned barcodes of 658 letters, half of them partial: genera of species of specimens."""
    root = next(one for one in sources if len(one) == 658)
    while True:
        genus = substituted(rng, root, 70)
        for _ in range(5):
            ancestor = substituted(rng, genus, 25)
            for _specimen in range(rng.randint(1, 12)):
                yield ragged(rng, substituted(rng, ancestor, 3), rng.choice([0, 100]))


def main() -> None:
    kinds = {kind.__name__: kind for kind in (genomes, amplicons, barcodes, outbreak, species)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("count", type=int, help="distinct sequences")
    parser.add_argument("--source", help="real sequences to start from")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--aligned", action="store_true", help="keep the gaps")
    args = parser.parse_args()
    sources = dendroseq.read(args.source).sequences if args.source else []
    seen: set[bytes] = set()
    for sequence in kinds[args.kind](random.Random(args.seed), sources):
        sequence = sequence if args.aligned else sequence.replace(b"-", b"")
        if sequence not in seen:
            seen.add(sequence)
            print(f">s{len(seen)}\n{sequence.decode()}")
        if len(seen) == args.count:
            return


if __name__ == "__main__":
    main()
