"""Which engine does which work, how much that is, and the check on the kernel."""

import random
import subprocess
import sys
import tracemalloc
from itertools import product

import numpy as np
import pytest
from oracles import by_rapidfuzz, edit_distance, families, random_dna

from dendroseq import DendroseqError, distances
from dendroseq.pairwise import scalar, simd
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.kernel.vectors import WIDTH
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring


@pytest.mark.parametrize("options", [{}, {"end_gaps": "free"}])
def test_a_wrong_kernel_stops_the_run(options, monkeypatch):
    monkeypatch.setattr(simd, "fill", lambda out, *_: out.fill(99))
    with pytest.raises(DendroseqError, match="second method"):
        distances(families(random.Random(7), 20, 50, 5), engine="simd", **options)


def test_a_tiny_job_does_not_load_the_kernel():
    code = (
        "import sys, dendroseq; s = ['ACGT' * 20, 'ACGN' * 20] * 2; dendroseq.distances(s);"
        "print('llvmlite' in sys.modules, dendroseq.distances(s, ambiguous='iupac').max(),"
        "'dendroseq.pairwise.kernel' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False 0 False\n"


@pytest.fixture
def visited(monkeypatch):
    """How many cells rapidfuzz is asked to visit, call by call."""
    cells = []

    def counting(compare, pair_up):
        def counted(first, second, score_cutoff, **options):
            for a, b in pair_up(first, second):
                shorter, longer = sorted((len(a), len(b)))
                cells.append(shorter * min(longer, 2 * (score_cutoff or longer)))
            return compare(first, second, score_cutoff=score_cutoff, **options)

        return counted

    monkeypatch.setattr(scalar, "cdist", counting(scalar.cdist, product))
    monkeypatch.setattr(scalar, "cpdist", counting(scalar.cpdist, zip))
    return cells


def test_a_contig_among_genes_is_not_aligned_with_itself(visited):
    rng = random.Random(8)
    sequences = [random_dna(rng, 100_000), *families(rng, 5, 300, 9)]
    assert distances(sequences).tolist() == by_rapidfuzz(sequences)
    assert sum(visited) < 2 * 5 * 300 * 100_000


@pytest.mark.parametrize("options", [{"mismatch": 2}, {"mismatch": 5, "gap": 2}, {}])
def test_near_identical_long_sequences_stay_in_a_band(visited, options):
    sequences = families(random.Random(9), 3, 30_000, 20, founders=1)
    assert distances(sequences, **options).tolist() == by_rapidfuzz(sequences, **options)
    assert 0 < sum(visited) < 30_000**2 / 10


def test_the_kernels_memory_follows_the_pairs_and_not_the_longest_sequence():
    rng = random.Random(10)
    sequences = [*families(rng, 40, 50, 5), random_dna(rng, 10**6)]
    distances(sequences[:40], engine="simd")
    tracemalloc.start()
    distances(sequences, engine="simd", threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6 * (2 * WIDTH + 40)  # two planes and a letter a column, and the text


@pytest.mark.parametrize("engine", ["auto", "rapidfuzz"])
@pytest.mark.parametrize("vague", [[0], [11], [0, 3, 4, 11]])
@pytest.mark.parametrize("split", [None, 4])
def test_rapidfuzz_leaves_ambiguous_pairs_to_the_other_methods(engine, vague, split):
    sequences = families(random.Random(0), 12, 30, 5)
    for k in vague:
        sequences[k] = sequences[k][:5] + "NRN" + sequences[k][8:]
    pairs = Pairs([sequence.encode() for sequence in sequences], split)
    expected = [
        edit_distance(sequences[i], sequences[j], ambiguous="iupac")
        for i, j in pairs.members(np.arange(len(pairs))).T
    ]
    assert compute(pairs, Scoring(ambiguous="iupac"), engine, 2).tolist() == expected
