"""Site distances against counting letter by letter, and against R's ape."""

import random
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from oracles import random_dna, site_counts, substituted

from dendroseq import cluster
from dendroseq.pairwise import sites
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring

HERE = Path(__file__).parent


def aligned(seed, count, width):
    """Near and far relatives, with gaps and unknown letters."""
    rng = random.Random(seed)
    root = random_dna(rng, width)
    return [
        substituted(rng, root, rng.choice([0, 1, width // 3, width]), "ACGTACGT-NRB")
        for _ in range(count)
    ]


@pytest.mark.parametrize(("count", "width"), [(2, 1), (9, 7), (150, 33), (20, 1000)])
@pytest.mark.parametrize("split", [None, 1])
@pytest.mark.parametrize("threads", [1, 2])
def test_counts_and_fractions(monkeypatch, count, width, split, threads):
    monkeypatch.setattr(sites, "COLUMNS", 40)
    lines = aligned(count, count, width)
    split = split and count // 2
    every = product(lines[:split], lines[split:]) if split else combinations(lines, 2)
    differing, shared = np.array([site_counts(*pair) for pair in every]).T
    pairs = Pairs([line.encode() for line in lines], split)
    assert compute(pairs, Scoring(distance="snp"), "auto", threads).tolist() == differing.tolist()
    least = width // 2 + 1
    fractions = compute(
        pairs, Scoring(distance="snp", per_site=True, min_overlap=least), "auto", threads
    )
    expected = np.where(shared >= least, differing / shared.clip(1), np.nan)
    np.testing.assert_array_equal(fractions, expected)


def test_counts_past_a_byte_and_past_16_bits():
    pairs = Pairs([b"A" * 70_000, b"C" * 70_000, b"A" * 69_700 + b"T" * 300])
    assert compute(pairs, Scoring(distance="snp"), "auto", 1).tolist() == [70_000, 300, 70_000]


@pytest.mark.parametrize(("column", "distance"), [(0, "snp"), (1, "k2p"), (2, "tn93")])
def test_models_equal_apes(column, distance):
    """ape_reference.R wrote both files."""
    result = cluster(HERE / "ape_reference.fa", distance=distance, normalize=True)
    first, second = np.array([*combinations(result.sequences.row, 2)]).T
    expected = np.loadtxt(HERE / "ape_reference.tsv", skiprows=1)[:, column]
    np.testing.assert_allclose(result.study.matrix.between(first, second), expected, rtol=1e-12)
