"""Aligning to the reference, against the truth of a simulation."""

import random
from itertools import combinations

import pytest
from Bio.Seq import reverse_complement
from oracles import masked, random_dna, site_counts, substituted
from runs import write_fasta
from studies import by_id, groups, notes, sets

from dendroseq import DendroseqError, cluster

GENOME = random_dna(random.Random(0), 4000)


def assert_true_counts(result, truth):
    matrix = by_id(result)
    for a, b in combinations(truth, 2):
        assert matrix.loc[a, b] == site_counts(truth[a], truth[b])[0], (a, b)


@pytest.mark.parametrize("seed", range(5))
def test_genomes_with_indels_runs_of_n_and_ragged_ends(seed):
    rng, truth, given = random.Random(seed), {"whole": GENOME}, {"whole": GENOME}
    for k in range(12):
        # SNPs keep clear of the indels, beside which their columns would be open to doubt.
        line = substituted(rng, GENOME[:2000], rng.randint(0, 8), margin=150) + GENOME[2000:]
        line = masked(line, rng.randint(200, 1700), rng.randint(0, 170))
        start, at, lost = rng.randint(0, 99), rng.randint(2100, 3000), rng.choice([0, 1, 9, 300])
        line = "-" * start + line[start:at] + "-" * lost + line[at + lost : -1 - k] + "-" * (k + 1)
        truth[f"g{k}"] = line
        inserted = line[:3500] + random_dna(rng, rng.choice([0, 1, 30])) + line[3500:]
        given[f"g{k}"] = inserted.replace("-", "")
    assert_true_counts(cluster(given, cuts=2, linkages="min"), truth)


@pytest.mark.parametrize("changes", [10, 70, 130])
def test_partial_barcodes_near_and_far(changes):
    rng, marker = random.Random(changes), GENOME[:660]
    truth = {"whole": marker}
    for k in range(10):
        start, stop = rng.randint(0, 120), rng.randint(540, 660)
        part = substituted(rng, marker[start:stop], changes * (stop - start) // 660, margin=3)
        truth[f"b{k}"] = "-" * start + part + "-" * (660 - stop)
    given = {name: line.replace("-", "") for name, line in truth.items()}
    assert_true_counts(cluster(given, distance="snp", reference="whole", linkages="min"), truth)


def test_a_run_of_n_need_not_be_as_long_as_what_it_hides():
    snp = substituted(random.Random(1), GENOME, 3, margin=1500)
    given = {"a": GENOME, "b": snp[:300] + "N" * 160 + snp[600:], "c": "N" * 50 + snp[20:]}
    assert by_id(cluster(given, cuts=2)).loc["a"].tolist() == [0, 3, 3]


def test_junk_at_an_end_is_clipped():
    junk = random_dna(random.Random(2), 60)
    assert not cluster([GENOME, junk + GENOME[100:], GENOME[:-80] + junk], cuts=2).distances.any()


def test_equal_lengths_are_aligned_only_if_they_plainly_need_it():
    rng = random.Random(3)
    plain = {"a": GENOME, "b": substituted(rng, GENOME, 900), "c": "TTT" + GENOME[3:]}
    result = cluster(plain, distance="snp")
    assert result.study.settings.reference is None
    assert_true_counts(result, plain)
    for shifted in (GENOME[5:] + "ACGTA", GENOME[:900] + GENOME[901:950] + "A" + GENOME[950:]):
        result = cluster({"a": GENOME, "b": shifted, "c": GENOME}, preset="outbreak")
        assert by_id(result).loc["a", "b"] == 0


def test_variable_sites_alone_are_an_alignment():
    rng = random.Random(4)
    lines = {f"s{k}": substituted(rng, GENOME[:80], rng.randint(0, 50)) for k in range(100)}
    assert_true_counts(cluster(lines, distance="snp"), lines)


def test_an_alignment_is_used_as_it_is():
    lines = {"a": "ACGTACGTAC--", "b": "--ACGTACGTAC", "c": "ACGTAC-TACGT", "d": "ACGTACGTAC--"}
    result = cluster(lines)
    assert_true_counts(result, lines)
    assert len(result.study.dataset) == 3
    assert len(cluster(lines, distance="edit").study.dataset) == 2


def test_a_misfit_is_named_and_never_forced():
    rng = random.Random(5)
    given = {f"s{k}": substituted(rng, GENOME[k : 700 - k], 2) for k in range(8)}
    alien = random_dna(rng, 3000)
    given |= {"alien": alien, "twin": alien[5:], "chimera": GENOME[:60] + random_dna(rng, 600)}
    result = cluster(given, preset="barcode")
    assert groups(result) == sets("s0 s1 s2 s3 s4 s5 s6 s7")
    assert notes(result)[["alien", "twin", "chimera"]].str.contains("does not fit").all()
    assert "'alien'" in result.notices[0]


def test_the_reference_is_a_record_or_a_file_on_either_strand(tmp_path):
    rng = random.Random(6)
    given = {f"s{k}": substituted(rng, GENOME, k, margin=200)[9 * k :] for k in range(5)}
    chosen = cluster(given, cuts=2)
    write_fasta(tmp_path / "minus.fa", [reverse_complement(GENOME)])
    for reference in (chosen.study.settings.reference, "s4", tmp_path / "minus.fa"):
        assert by_id(cluster(given, cuts=2, reference=reference)).equals(by_id(chosen))
    write_fasta(tmp_path / "two.fa", [GENOME, GENOME[1:]])
    write_fasta(tmp_path / "other.fa", [random_dna(rng, 4000)])
    for reference, words in [
        ("s9", "neither a file nor the id"),
        (tmp_path / "two.fa", "should hold one sequence"),
        (tmp_path / "other.fa", "no record fits 'other.fa'"),
    ]:
        with pytest.raises(DendroseqError, match=words):
            cluster(given, reference=reference)


def test_an_inversion_is_no_run_of_snps():
    inverted = GENOME[:1500] + reverse_complement(GENOME[1500:1600]) + GENOME[1600:]
    assert cluster([GENOME[20:], inverted, GENOME], preset="outbreak").distances.max() <= 1


def test_a_reversed_record_in_an_alignment_is_aligned_to_the_others():
    rng, marker = random.Random(7), GENOME[:200] + "---" + GENOME[200:400]
    lines = {f"s{k}": substituted(rng, marker[:200], 3, margin=9) + marker[200:] for k in range(4)}
    lines["copy"] = lines["s0"]
    turned = {
        name: reverse_complement(lines[name].replace("-", "")) + "---" for name in ("copy", "s1")
    }
    result = cluster(lines | turned)
    assert_true_counts(result, lines)
    assert len(result.study.dataset) == 4
