"""Seeded sequences for the benchmarks, written as FASTA to standard output.

python benchmarks/simulate.py remote 4000 --source 16s_gold.fa.gz
python benchmarks/simulate.py viruses 700 --source mito_fish.fa.gz
python benchmarks/simulate.py markers 1700
python benchmarks/simulate.py small_rnas 12000
python benchmarks/simulate.py amplicons 1000000 --source 16s_gold.fa.gz
python benchmarks/simulate.py barcodes 1000000
python benchmarks/simulate.py unrelated 20000
python benchmarks/simulate.py twins 200000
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


def diverged(rng: random.Random, sequence: bytes, share: float) -> bytes:
    """With that share of edits, a fifth of them in gaps of several letters."""
    letters = bytearray(edited(rng, sequence, int(0.8 * share * len(sequence))))
    for _ in range(round(0.2 * share * len(sequence) / 6 + rng.random() - 0.5)):
        at, size = rng.randrange(len(letters)), rng.randint(1, 11)
        inserts = rng.random() < 0.5
        letters[at : at + size * (not inserts)] = rng.choices(b"ACGT", k=size * inserts)
    return bytes(letters)


def remote(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """The sources, but every fifteenth is from the 30 most remote: among 16S genes, the archaea."""
    order = dendroseq.distances(sources[::100], sources).sum(axis=0).argsort()
    for k, source in enumerate(rng.sample(sources, len(sources))):
        yield source if k % 15 else diverged(rng, sources[rng.choice(order[-30:])], 0.04)


def viruses(rng: random.Random, sources: list[bytes]) -> Iterator[bytes]:
    """8 to 10 kb with uneven ends, in eight subtypes; 12 to 30% apart."""
    subtypes = [diverged(rng, sources[0][:10_000], rng.uniform(0.02, 0.07)) for _ in range(8)]
    while True:
        genome = diverged(rng, rng.choice(subtypes), rng.uniform(0.05, 0.07))
        yield genome[rng.randint(0, 1000) : len(genome) - rng.randint(0, 1000)]


def markers(rng: random.Random, _: list[bytes]) -> Iterator[bytes]:
    """Like ITS: 170 to 290 letters, with conserved ends and little else shared between genera."""
    head, root, tail = (bytes(rng.choices(b"ACGT", k=size)) for size in (40, 160, 30))
    while True:
        genus = diverged(rng, diverged(rng, diverged(rng, root, 0.3), 0.3), 0.3)
        for _species in range(rng.randint(1, 12) * (100 <= len(genus) <= 220)):
            yield edited(rng, head, 2) + diverged(rng, genus, 0.08) + edited(rng, tail, 2)


def small_rnas(rng: random.Random, _: list[bytes]) -> Iterator[bytes]:
    """About 22 letters, unrelated but for small families."""
    while True:
        founder = bytes(rng.choices(b"ACGT", k=round(rng.gauss(22, 1.5))))
        for _member in range(rng.randint(1, 3)):
            yield edited(rng, founder, 2)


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


def unrelated(rng: random.Random, _: list[bytes]) -> Iterator[bytes]:
    """Random 20-mers."""
    while True:
        yield bytes(rng.choices(b"ACGT", k=20))


def twins(rng: random.Random, _: list[bytes]) -> Iterator[bytes]:
    """Random 40-mers, each followed by a copy with one edit."""
    while True:
        yield (sequence := bytes(rng.choices(b"ACGT", k=40)))
        yield edited(rng, sequence, 1)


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
    every = remote, viruses, markers, small_rnas, amplicons, barcodes, unrelated, twins
    kinds = {kind.__name__: kind for kind in (*every, outbreak, species)}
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
