import random

import pytest
from oracles import families, mutated, random_dna, substituted

from dendroseq import cluster

LENGTHS = {
    "equal": lambda rng: 300,
    "short": lambda rng: 10,
    "two classes": lambda rng: rng.choice([300, 900]),
    "a long tail": lambda rng: 50 + int(rng.lognormvariate(5.5, 0.8)),
}


@pytest.mark.parametrize("lengths", LENGTHS)
@pytest.mark.parametrize("seed", range(3))
def test_unrelated_sequences_have_no_structure(lengths, seed):
    rng = random.Random(seed)
    result = cluster([random_dna(rng, LENGTHS[lengths](rng)) for _ in range(50 + 120 * seed)])
    assert all(
        "1 cluster at" in said and "no cluster structure" in said for said in result.findings
    )


@pytest.mark.parametrize("lengths", ["equal", "two classes", "a long tail"])
def test_families_are_found_whatever_their_lengths(lengths):
    rng = random.Random(1)
    roots = [random_dna(rng, LENGTHS[lengths](rng)) for _ in range(6)]
    result = cluster([mutated(rng, root, len(root) // 15) for root in roots * 10])
    assert [len(each.partitions[0]) for each in result.clusterings] == [6, 6, 6]
    assert "is k=6 (0.9" in result.findings[0] or "is k=6 (0.8" in result.findings[0]


def test_outliers_do_not_decide_the_cut():
    rng = random.Random(2)
    root = random_dna(rng, 300)
    founders = [mutated(rng, root, 15) for _ in range(5)]
    sequences = [mutated(rng, founder, 4) for founder in founders * 12]
    result = cluster([*sequences, random_dna(rng, 3000)], linkages="mean")
    assert result.summary().records.tolist() == [12] * 5 + [1]
    assert "next come k=" in result.findings[0]
    alone = cluster([*families(rng, 40, 300, 20, founders=1), random_dna(rng, 300)])
    assert "no cluster structure: the only good cuts shed" in alone.findings[2]


def test_the_example_agrees_with_its_genera():
    assert (
        min(each.partitions[0].agreement for each in cluster(color_by="genus").clusterings) >= 0.94
    )


def test_human_genes_have_only_their_lengths(shared):
    result = cluster(shared / "data" / "human_genes_311.fa.gz")
    assert all("no cluster structure" in said for said in result.findings)


def test_variants_of_one_sequence_are_no_clusters_but_copies_are():
    rng = random.Random(3)
    root = random_dna(rng, 200)
    assert (
        "no cluster structure"
        in cluster([substituted(rng, root, 3) for _ in range(95)]).findings[2]
    )
    haplotypes = [substituted(rng, root, 30) for _ in range(3)]
    assert cluster(haplotypes * 50).summary("mean").records.tolist() == [50] * 3
