import random

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from oracles import families, mutated, random_dna

from dendroseq import DendroseqError, cluster, machine
from dendroseq.pairwise.kernel.vectors import ROWS
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pairwise.simd import Aligner, groups
from dendroseq.search import seeds


def scenario(seed):
    """Few members a family, so that the filter has much to reject and a lost pair shows."""
    rng = random.Random(seed)
    keys = {
        "strand": rng.choice(["plus", "plus", "both"]),
        "ambiguous": rng.choice(["literal", "iupac"]),
        "end_gaps": rng.choice(["count", "count", "free", 3]),
        "engine": rng.choice(["simd", "simd", "auto"]),
    }
    length = rng.choice([20, 60, 200])
    if rng.random() < 0.5:
        keys["cuts"] = rng.sample(["90%", "95%", "97.5%", "100%"], 2)
    else:
        keys |= {"mismatch": rng.randint(1, 3), "gap": rng.randint(1, 3)}
        keys |= rng.choice([{"cuts": [0, 2, 4.5]}, {"cuts": [0.02, 0.06], "normalize": True}])
    letters = "ACGT" * 3 + "NR" * (keys["ambiguous"] == "iupac")
    sequences = []
    for _ in range(rng.choice([8, 120])):
        root = random_dna(rng, length + rng.choice([0, 0, 1, 9]))
        for _ in range(rng.randint(1, 6)):
            member = mutated(rng, root, rng.randint(0, 1 + length // 30), letters)
            member = member[rng.choice([0, 0, 2]) : len(member) - rng.choice([0, 0, 3])]
            sequences += [
                reverse_complement(member) if rng.random() < 0.2 else member
            ] * rng.randint(1, 3)
    return sequences, keys


@pytest.mark.parametrize("seed", range(60))
def test_the_clusters_are_those_of_the_full_tree(seed):
    sequences, keys = scenario(seed)
    full, sparse = cluster(sequences, **keys), cluster(sequences, tree=False, **keys)
    for linkage in ("min", "max", "mean"):
        assert sparse.clusters(linkage).equals(full.clusters(linkage))
    columns = ["representative", "diameter", "mean_distance"]
    assert sparse.summary("mean")[columns[0]].equals(full.summary("mean")[columns[0]])
    assert np.allclose(sparse.summary("max")[columns[1:]], full.summary("max")[columns[1:]])
    assert sparse.summary("min")["diameter"].isna().all()

    height = max(float(cut.height) for cut in full.study.settings.cuts)
    searched = sparse.study.distances
    found, expected = (
        np.concatenate([np.empty((3, 0)), *map(np.array, measure.pairs_within(height))], axis=1)
        for measure in (searched, full.study.matrix)
    )
    assert np.array_equal(found, expected)
    assert np.array_equal(searched.between(*found[:2, :20].astype(int)), found[2, :20])


@pytest.mark.parametrize("engine", ["simd", "rapidfuzz"])
def test_ties_in_one_crowded_family(engine):
    sequences = families(random.Random(0), 400, 12, 4, founders=1)
    full = cluster(sequences, cuts=[1, 2, 3])
    sparse = cluster(sequences, cuts=[1, 2, 3], tree=False, engine=engine)
    for linkage in ("min", "max", "mean"):
        assert sparse.clusters(linkage).equals(full.clusters(linkage))


def test_a_capped_distance_is_never_averaged():
    a, b, c = "AAAAAAAAAA", "CCCAAAAAAA", "AAAAAAGGGG"
    result = cluster([a, a, a, b, c], tree=False, linkages="mean", cuts=4.5)
    assert result.clusters()["4.5"].tolist() == [1, 1, 1, 1, 2]


def test_the_filter_rejects_unrelated_sequences():
    rng = random.Random(1)
    packed = Aligner(
        Pairs([random_dna(rng, 200).encode() for _ in range(640)]), Scoring(), False
    ).packed
    everyone = np.arange(640, dtype=np.int32)
    seed_filter = seeds.SeedFilter.over(everyone[320:], packed, Scoring(), np.full(640, 6))
    assert seed_filter.candidates(groups(everyone[:320], ROWS))[1].size == 0


def test_a_giant_component_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(machine, "machine_memory", lambda: 1000)
    sequences = ["A" * k + "C" * (50 - k) for k in range(50)]
    assert len(cluster(sequences, tree=False, cuts=1, linkages="min").summary()) == 1
    with pytest.raises(DendroseqError, match=r"on 50 sequences .* use linkages: min"):
        cluster(sequences, tree=False, cuts=1, linkages="mean")
    with pytest.raises(DendroseqError, match=r"50 distinct sequences .* set tree: false"):
        cluster(sequences)


@pytest.mark.parametrize("seed", range(30))
def test_the_filter_loses_no_pair_that_is_exactly_at_the_cut(seed):
    rng = random.Random(seed)
    edits, length = rng.randint(1, 4), rng.choice([9, 20, 21, 33, 70])
    roots = [random_dna(rng, length) for _ in range(300)]
    twins = [mutated(rng, root, edits) for root in roots]
    if seed % 2:
        twins = [(twin + "ACGT")[:length] for twin in twins]
    keys = {"cuts": edits, "linkages": "min", "strand": rng.choice(["plus", "both"])}
    sparse = cluster(roots + twins, tree=False, engine="simd", **keys)
    assert sparse.clusters().equals(cluster(roots + twins, **keys).clusters())
