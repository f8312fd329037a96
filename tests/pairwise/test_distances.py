import gzip
import os
import random
import subprocess
import sys
from itertools import combinations, product

import edlib
import numpy as np
import pytest
from Bio import SeqIO
from Bio.Data.IUPACData import ambiguous_dna_values
from Bio.Seq import Seq, reverse_complement
from Bio.SeqRecord import SeqRecord
from oracles import all_distances, by_rapidfuzz, edit_distance, families, mutated, random_dna
from rapidfuzz.distance import Levenshtein
from scipy.spatial.distance import squareform

from dendroseq import DendroseqError, distances
from dendroseq.condensed import pair_count, row_count, row_offsets
from dendroseq.pairwise import landmarks, pairs
from dendroseq.pairwise.engines import compute, each
from dendroseq.pairwise.kernel.vectors import ROWS
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.plain import plain_distance
from dendroseq.pairwise.scoring import Scoring

ENGINES = ["simd", "rapidfuzz", "auto"]
IUPAC = "ACGT" * 4 + "NRYSWKMBDHV"


def awkward(rng, length):
    """Relatives whose best alignments stray far from the main diagonal, and some strangers."""
    root, extra = random_dna(rng, length), random_dna(rng, length // 4)
    cut = length // 3
    shapes = [
        *(root, extra + root, root + extra, root[cut:], root[:cut], root[cut:] + root[:cut]),
        root[:cut] + extra + root[cut:],
        (extra + root)[:length],
        root[:10] + extra + root[10 : 2 * cut] + root[2 * cut + len(extra) :],
        *("ACG" * cut, "AC" * cut, reverse_complement(root), random_dna(rng, length)),
    ]
    return [mutated(rng, shape, rng.choice([0, 2, length // 20])) for shape in shapes]


@pytest.mark.parametrize(("mismatch", "gap"), list(product(range(1, 9), repeat=2)))
def test_every_cost_equals_rapidfuzz(mismatch, gap):
    rng = random.Random(mismatch * 10 + gap)
    sequences = awkward(rng, 150) + families(rng, 25, 200, 30) + ["", "A"]
    found = distances(sequences, mismatch, gap, engine="simd")
    assert found.tolist() == by_rapidfuzz(sequences, mismatch, gap)


@pytest.mark.parametrize("seed", range(40))
def test_any_options_equal_the_plain_program(seed):
    rng = random.Random(seed)
    options = {
        "mismatch": rng.choice([1, 1, 2, 3, 8]),
        "gap": rng.choice([1, 1, 2, 5]),
        "strand": rng.choice(["plus", "both"]),
        "ambiguous": rng.choice(["literal", "iupac"]),
        "end_gaps": rng.choice(["count", "free", "free", 1, 4, 15, 500]),
    }
    sequences = rng.sample(awkward(rng, 60), 5) + families(rng, 4, 55, 8, 1, IUPAC)
    sequences += [random_dna(rng, rng.randint(0, 5)), random_dna(rng, len(sequences[0]))]
    expected = all_distances(sequences, **options)
    assert distances(sequences, engine="simd", **options).tolist() == expected
    encoded = combinations([sequence.encode() for sequence in sequences], 2)
    for (a, b), distance in zip(encoded, expected, strict=True):
        assert plain_distance(a, b, Scoring(**options), distance) == distance


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("length", [300, 1100, 4000])
def test_pairs_that_leave_the_guessed_band(engine, length):
    rng = random.Random(length)
    sequences = awkward(rng, length) + families(rng, 40, length, 12, founders=1)
    assert distances(sequences, engine=engine).tolist() == by_rapidfuzz(sequences)


@pytest.mark.parametrize("length", [200, 900, 3000])
def test_free_ends_iupac_and_strands_equal_edlib(length):
    rng = random.Random(length)
    sequences = awkward(rng, length) + families(rng, 24, length, length // 20, 1, IUPAC)
    codes = {code: set(ambiguous_dna_values[code]) for code in set(IUPAC)}
    equal = [(x, y) for x, y in combinations(codes, 2) if codes[x] & codes[y]]

    def by_edlib(a, b):
        ways = [way for s in (b, reverse_complement(b)) for way in ((a, s), (s, a))]
        return min(
            edlib.align(x, y, "HW", additionalEqualities=equal)["editDistance"]
            for x, y in ways
            if len(x) <= len(y)
        )

    found = distances(sequences, strand="both", ambiguous="iupac", end_gaps="free", engine="simd")
    assert found.tolist() == [by_edlib(a, b) for a, b in combinations(sequences, 2)]


@pytest.mark.parametrize(("overhang", "gap"), [(3, 1), (40, 2), (120, 1), (700, 1)])
def test_ragged_ends_on_long_sequences(overhang, gap):
    rng = random.Random(overhang)
    ragged = [s[rng.randint(0, 150) : -rng.randint(1, 150)] for s in families(rng, 5, 900, 9, 1)]
    sequences = [s.encode() for s in rng.sample(awkward(rng, 800), 4) + ragged]
    scoring = Scoring(gap=gap, end_gaps=overhang)
    expected = [plain_distance(a, b, scoring, 10**6) for a, b in combinations(sequences, 2)]
    assert distances(sequences, gap=gap, end_gaps=overhang, engine="simd").tolist() == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_lengths_around_powers_of_two_with_edits_at_the_ends(engine):
    root = random_dna(random.Random(0), 520)
    stems = [root[: size + step] for size in (4, 8, 64, 256, 512) for step in (-1, 0, 1)]
    sequences = [s for stem in stems for s in (stem, "N" + stem[1:], stem[:-1] + "N", stem[1:])]
    assert distances(sequences, engine=engine).tolist() == by_rapidfuzz(sequences)


@pytest.mark.parametrize("count", [0, 1, 2, 15, 16, 17, 31, 33, 63, 64, 65, 511, 512, 513])
@pytest.mark.parametrize("threads", [1, 2])
def test_counts_around_the_tile_size(count, threads):
    sequences = families(random.Random(count), count, 20, 8)
    assert distances(sequences, engine="simd", threads=threads).tolist() == by_rapidfuzz(sequences)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("length", [30, 2500])
def test_several_squares_and_two_lists(engine, length, monkeypatch):
    monkeypatch.setattr(pairs, "SIDE", 40)
    monkeypatch.setattr(landmarks, "FEWEST_CELLS", 0)
    sequences = [s.encode() for s in families(random.Random(1), 70, length, 9, founders=1)]
    expected = squareform(by_rapidfuzz(sequences))
    assert np.array_equal(squareform(distances(sequences, engine=engine)), expected)
    between = compute(pairs.Pairs(sequences, 23), Scoring(), engine, 2)
    assert np.array_equal(between, expected[:23, 23:].ravel())


@pytest.mark.parametrize("seed", range(12))
def test_no_distance_depends_on_the_guesses(seed, monkeypatch):
    rng = random.Random(seed)
    scoring = Scoring(
        mismatch=rng.choice([1, 3]),
        gap=rng.choice([1, 2]),
        strand=rng.choice(["plus", "both"]),
        end_gaps=rng.choice(["count", "free", 9]),
    )
    sequences = [s.encode() for s in awkward(rng, 300) + families(rng, 90, 300, 40)]
    work = Pairs(sequences, rng.choice([None, 1, 37]))
    expected = compute(work, scoring, "simd", 2)

    chosen = np.array(rng.sample(range(len(sequences)), ROWS), np.int32)
    monkeypatch.setattr(landmarks, "choose", lambda _: chosen)
    assert np.array_equal(compute(work, scoring, "simd", 2), expected)
    nonsense = np.random.default_rng(seed).normal(0, 10 ** (seed % 4), (len(sequences), 5))
    monkeypatch.setattr(landmarks, "embed", lambda *_: nonsense.astype(np.float32))
    assert np.array_equal(compute(work, scoring, "simd", 2), expected)


def test_landmarks_guess_the_distances_along_a_tree():
    rng = random.Random(0)
    exact = squareform(distances(families(rng, 120, 2000, 25, founders=4))).astype(np.int32)
    chosen = np.arange(0, 120, 2)
    points = landmarks.embed(exact[chosen], chosen)
    guesses = points[:, :1] + points[:, 0] - points[:, 1:] @ points[:, 1:].T
    assert np.median(abs(guesses - exact)) < 0.02 * np.median(exact)


def test_identical_sequences_leave_landmarks_nothing_to_go_by():
    sequences = [random_dna(random.Random(0), 2000)] * 150
    assert len(landmarks.choose(Pairs(sequences)))
    assert not distances(sequences).any()


@pytest.mark.parametrize(("mismatch", "gap"), [(1, 1), (1, 2), (3, 2), (5, 1)])
@pytest.mark.parametrize("strand", ["plus", "both"])
def test_short_sequences_of_even_lengths(mismatch, gap, strand):
    rng = random.Random(mismatch)
    sequences = [random_dna(rng, n, "AAAC") for n in (1, 7, 8, 39, 75) for _ in range(64)]
    options = {"mismatch": mismatch, "gap": gap, "strand": strand}
    found = distances(sequences, engine="simd", **options)
    assert np.array_equal(found, distances(sequences, engine="rapidfuzz", **options))


@pytest.mark.parametrize("engine", ENGINES)
def test_protein_and_one_giant_among_small_ones(engine):
    rng = random.Random(2)
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*"
    sequences = [random_dna(rng, rng.randint(20, 90), letters) for _ in range(70)]
    sequences.insert(9, random_dna(rng, 30_000, letters))
    assert distances(sequences, engine=engine).tolist() == by_rapidfuzz(sequences)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("length", "dtype"), [(255, "uint8"), (256, "uint16"), (65536, "uint32")])
def test_no_type_wraps(engine, length, dtype):
    found = distances(["A" * length, "C" * length], engine=engine)
    assert (found.tolist(), found.dtype) == ([length], dtype)


@pytest.mark.parametrize("rows", [46_342, 65_537, 100_000])
def test_pair_numbers_do_not_overflow(rows):
    assert row_offsets(rows)[rows - 2] + rows - 1 == rows * (rows - 1) // 2 - 1
    assert row_count(pair_count(rows)) == rows


def test_letters_and_kinds_of_sequence():
    given = ["acgu", b"AC-GT", Seq("A C.G1T"), SeqRecord(Seq("ACGT"))]
    assert distances(iter(given)).tolist() == [0] * 6


@pytest.mark.parametrize("engine", ENGINES)
def test_reverse_complement_with_ambiguity_codes(engine):
    sequence = random_dna(random.Random(3), 58) + "RY"
    pair = [sequence, reverse_complement(sequence)]
    assert distances(pair, strand="both", engine=engine).tolist() == [0]
    assert distances(pair, engine=engine)[0] > 10


def test_a_short_overlap_is_not_a_match():
    genome = random_dna(random.Random(4), 274)
    assert distances([genome[:150], genome[-150:]], end_gaps="free")[0] > 50


@pytest.mark.parametrize(("mismatch", "gap"), [(1, 1), (1, 2), (3, 2), (5, 1)])
def test_normalize_equals_rapidfuzz(mismatch, gap):
    sequences = [*awkward(random.Random(5), 50), "", ""]
    expected = [
        Levenshtein.normalized_distance(a, b, weights=(gap, gap, mismatch))
        for a, b in combinations(sequences, 2)
    ]
    assert distances(sequences, mismatch, gap, normalize=True) == pytest.approx(expected)


def test_free_ends_normalize_by_the_shorter():
    rng = random.Random(6)
    pair = [random_dna(rng, 100), random_dna(rng, 1500)]
    raw = distances(pair, end_gaps="free")[0]
    assert distances(pair, end_gaps="free", normalize=True)[0] == raw / 100 > 0.3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"gap": 9}, "gap: '9' should be a whole number from 1 to 8"),
        ({"strand": "bot"}, "did you mean 'both'"),
        ({"strand": "orient"}, "use plus or both"),
        ({"engine": "rapidfuzz", "end_gaps": "free"}, "can't serve end_gaps: free"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(DendroseqError, match=words):
        distances(["ACGT", "ACGA"], **options)


def test_a_sequence_past_the_limit_is_refused():
    with pytest.raises(DendroseqError, match="10,000,000"):
        distances(["A" * 10_000_001, "ACGT"])


@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx2,+avx,+ssse3"), ("generic", "")])
def test_compiled_for_other_cpus(cpu, features):
    from dendroseq.compiling import cpu_features

    if features and "avx2" not in cpu_features():
        pytest.skip("this CPU can't run AVX2 code")
    chosen = "any_options or leave_the_guessed and simd or protein and simd or every_cost and 3"
    chosen += " or the_guesses or even_lengths or its_counterpart"
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", chosen],
        env=os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features},
        check=True,
    )


@pytest.mark.parametrize("engine", ["simd", "auto"])
def test_the_published_matrix_of_311_genes(shared, engine):
    with gzip.open(shared / "data/human_genes_311.fa.gz", "rt") as handle:
        found = distances(SeqIO.parse(handle, "fasta"), gap=2, engine=engine)
    assert np.array_equal(squareform(found), np.load(shared / "data/human_genes_311.gap2.npy"))


@pytest.mark.parametrize("options", [{"gap": 2}, {"end_gaps": "free", "strand": "both"}, {}])
def test_each_sequence_against_its_counterpart(options):
    rng = random.Random(11)
    pool = [*awkward(rng, 120), *families(rng, 30, 120, 6, 2, IUPAC), ""]
    first, second = (rng.choices(pool, k=75) for _ in range(2))
    options = options | {"ambiguous": "iupac"}
    found = each([a.encode() for a in first], [b.encode() for b in second], Scoring(**options), 2)
    assert found.tolist() == [
        edit_distance(a, b, **options) for a, b in zip(first, second, strict=True)
    ]
