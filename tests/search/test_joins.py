import random

import numpy as np
import pytest
from oracles import mutated, random_dna

from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search import joins
from dendroseq.search.near_pairs import pairs_within
from dendroseq.search.thresholds import Thresholds


@pytest.mark.parametrize("cut", [0, 1, 2])
@pytest.mark.parametrize("split", [None, 300])
@pytest.mark.parametrize("ambiguous", ["literal", "iupac"])
@pytest.mark.parametrize("adapter", ["", "ACGTTGCAACGT"])
def test_a_join_finds_every_near_pair_once(monkeypatch, cut, split, ambiguous, adapter):
    monkeypatch.setattr(joins, "FEWEST_SEQUENCES", 0)
    rng = random.Random(cut)
    roots = [adapter + random_dna(rng, 20) for _ in range(80)]
    sequences = [
        mutated(rng, rng.choice(roots), rng.randint(0, 3), "ACGT" * 4 + "N") for _ in range(700)
    ]
    pairs = Pairs([one.encode() for one in [*sequences, "AC", "A", roots[0][:16]]], split)
    scoring, thresholds = Scoring(ambiguous=ambiguous), Thresholds((cut,), False)
    joined = joins.join(pairs, scoring, thresholds.limits(scoring, pairs.lengths), 1)
    assert joined or adapter
    found = np.concatenate([*pairs_within(pairs, scoring, thresholds, "simd", 2)], axis=1)
    every = compute(pairs, scoring, "auto", 2)
    near = np.flatnonzero(every <= cut)
    assert found.tolist() == [*pairs.members(near).tolist(), every[near].tolist()]
