import random
from collections import Counter

import pytest
from oracles import mutated, random_dna
from rapidfuzz.distance import Levenshtein
from runs import files, run, write_fasta
from studies import groups

from dendroseq import DendroseqError, cluster


def umis(seed, count=60, length=5):
    rng = random.Random(seed)
    molecules = [random_dna(rng, length) for _ in range(count)]
    return [
        mutated(rng, umi, rng.choice([0] * 5 + [1, 2])) or "A"
        for umi in molecules
        for _ in range(rng.randint(1, 25))
    ]


def by_the_rule(reads, cut):
    counts, found, taken = Counter(reads), set(), set()
    for founder in sorted(counts, key=lambda umi: (-counts[umi], len(umi), umi)):
        members = [founder] * (founder not in taken)
        taken.add(founder)
        for a in members:
            for b in counts.keys() - taken:
                if counts[a] >= 2 * counts[b] - 1 and Levenshtein.distance(a, b) <= cut:
                    members.append(b)
                    taken.add(b)
        found.add(frozenset(str(k) for k, umi in enumerate(reads) if umi in members))
    return found - {frozenset()}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("keys", [{"preset": "umi"}, {"linkages": "directional,min"}])
def test_it_is_the_rule_in_any_order(seed, keys):
    reads = umis(seed)
    result = cluster(reads, cuts="1,2", **keys)
    assert [groups(result, column=cut) for cut in (1, 2)] == [by_the_rule(reads, c) for c in (1, 2)]
    backwards = {str(k): reads[k] for k in reversed(range(len(reads)))}
    assert cluster(backwards, cuts="1,2", **keys).summary().equals(result.summary())


def test_equals_that_compete_for_an_error_are_unstable():
    result = cluster(
        {"a;size=9": "AAAA", "b;size=9": "AACC", "e": "AAAC", "g": "GGGG"}, preset="umi"
    )
    assert result.summary().abundance.tolist() == [10, 9, 1]
    assert (result.summary().stability < 1).tolist() == [True, True, False]


def test_it_needs_a_distance_and_has_no_tree(tmp_path):
    with pytest.raises(DendroseqError, match="directional has no tree to find 'auto'"):
        cluster(["ACGT"], linkages="directional")
    write_fasta(tmp_path / "in.fa", umis(0))
    run(tmp_path, "in.fa", "--preset", "umi")
    assert "distances.npy" not in files(tmp_path / "results")
    alone = files(tmp_path / "results")["directional/clusters.tsv"].read_text()
    run(tmp_path, "in.fa", "--linkages", "directional,mean", "--cuts", "1")
    found = files(tmp_path / "results")
    assert found["directional/clusters.tsv"].read_text() == alone
    assert {name for name in found if name.endswith(("sizes.png", "tree.nwk"))} == {
        "directional/sizes.png",
        "mean/tree.nwk",
    }
