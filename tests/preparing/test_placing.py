"""Records that build no tree: they join a cluster, and never join two."""

import random

import numpy as np
import pandas as pd
import pytest
from oracles import edit_distance, families, masked, random_dna, site_counts, substituted
from runs import answers, record, run
from studies import by_id, contents, groups, notes, sets

from dendroseq import cluster, read
from dendroseq.bundle import EXAMPLE

RNG = random.Random(0)
A = random_dna(RNG, 3000)
B = A[:2500] + substituted(RNG, A[2500:], 9, margin=50)
OUTBREAK = {
    "a1": A,
    "a2": substituted(RNG, A, 1, margin=900),
    "b": B,
    "like_b;size=5": masked(B, 300, 600),
    "between": masked(A, 2510, 480),
    "truncated": A[:2400],
    "far": masked(substituted(RNG, A, 30, margin=600), 100, 400),
    "unknown_end": "N" * 300 + A[300:],
}


@pytest.mark.parametrize("tree", [True, False])
def test_each_goes_to_its_nearest_or_is_told_why_not(tree):
    result = cluster(OUTBREAK, preset="outbreak", tree=tree)
    assert groups(result) == sets("a1 a2 unknown_end", "b like_b;size=5")
    assert result.clusters().id.tolist() == list(OUTBREAK)
    summary = result.summary()
    assert summary[["records", "abundance"]].to_numpy().tolist() == [[2, 6], [3, 3]]
    assert summary.representative[0] == "b"
    said = notes(result)
    assert "tie between" in said["between"]
    assert "fragment" in said["truncated"]
    assert "unplaced if the cut is below 30" in said["far"]
    assert said["unknown_end"] == ""


def test_max_ambiguous_moves_the_line():
    assert not notes(cluster(OUTBREAK, max_ambiguous="25%")).any()
    assert notes(cluster({"a": A, "b": masked(A, 9, 1)}, max_ambiguous=0)).b


def test_if_all_are_ambiguous_all_build_the_tree():
    result = cluster(["ACGNNACGT", "ACGNNACGA", "TTTNNTTTT"], cuts=1)
    assert result.clusters()["1"].tolist() == [1, 1, 2]
    assert "max_ambiguous: 45%" in result.choices[-1]


@pytest.mark.parametrize("start", [0, 500])
def test_copies_with_ns_change_no_cluster_of_the_example(start):
    clean = contents(read(EXAMPLE))
    originals = random.Random(start).sample(sorted(clean), 8)
    copies = {f"{name}_n": masked(clean[name], start, 300) for name in originals}
    before, after = cluster(clean), cluster(clean | copies)
    for linkage in ("min", "max", "mean"):
        grown = {ids | {f"{x}_n" for x in ids if x in originals} for ids in groups(before, linkage)}
        assert groups(after, linkage) == grown


@pytest.mark.parametrize("cut", [3, "92%"])
@pytest.mark.parametrize(
    "keys", [{}, {"tree": False}, {"tree": False, "engine": "simd"}, {"engine": "rapidfuzz"}]
)
def test_edit_distances_place_as_the_rule_says(cut, keys):
    rng = random.Random(1)
    clean = sorted(set(families(rng, 40, 40, 6, founders=2)))
    vague = [masked(rng.choice(clean), rng.randint(1, 20), rng.randint(3, 14)) for _ in range(15)]
    labels = cluster([*clean, *vague, "N" * 40], cuts=cut, linkages="max", **keys).clusters()
    labels = labels[str(cut)].fillna(0).tolist()
    for sequence, label in zip(vague, labels[len(clean) :], strict=False):
        found = np.array([edit_distance(sequence, one, ambiguous="iupac") for one in clean])
        if cut != 3:
            found = found / [max(len(sequence), len(one)) for one in clean]
        homes = {labels[k] for k in np.flatnonzero(found == found.min())}
        near = found.min() <= (3 if cut == 3 else 0.08)
        assert label == (homes.pop() if near and len(homes) == 1 else 0)
    assert labels[-1] == 0


def test_no_unknown_pair_is_left_and_the_fewer_give_way():
    rng = random.Random(2)
    lines = {f"whole{k}": substituted(rng, A[:1400], 9) for k in range(3)}
    lines |= {f"left{k}": substituted(rng, A[:650], 9).ljust(1400, "-") for k in range(5)}
    lines |= {f"right{k}": lines["whole0"][620 + k :].rjust(1400, "-") for k in range(2)}
    result = cluster(lines, cuts="99.9%")
    assert not any("right" in name for name in by_id(result).index)
    assert frozenset(["whole0", "right0", "right1"]) in groups(result)
    differing, shared = site_counts(lines["left0"], lines["whole1"])
    assert by_id(result).loc["left0", "whole1"] == differing / shared
    assert len(by_id(cluster(lines, cuts="99.9%", min_overlap=20))) == len(lines)


def test_a_pair_too_far_apart_for_a_correction_gets_no_distance():
    lines = {"a": A[:90], "b": A[:89] + "N", "c": A[:90].translate(str.maketrans("ACGT", "CATG"))}
    result = cluster(lines, distance="k2p", cuts="97%")
    assert groups(result) == sets("a b")
    assert "too far from them for k2p" in notes(result).c


@pytest.mark.parametrize(
    "keys", [{"cuts": "1,4"}, {"cuts": "99%,96%"}, {"cuts": "0.01,0.04", "distance": "tn93"}]
)
def test_site_distances_give_the_same_clusters_without_a_tree(keys):
    rng = random.Random(3)
    roots = [substituted(rng, A[:100], 6) for _ in range(4)]
    lines = [substituted(rng, rng.choice(roots), rng.randint(0, 3), "ACGT-N") for _ in range(80)]
    full, sparse = cluster(lines, **keys), cluster(lines, tree=False, **keys)
    for linkage in ("min", "max", "mean"):
        assert sparse.clusters(linkage).equals(full.clusters(linkage))


def test_a_run_from_start_to_finish(tmp_path):
    def save(name, sequences):
        (tmp_path / name).write_text("".join(f">{k}\n{s}\n" for k, s in sequences.items()))

    out, words = tmp_path / "results", ["--linkages", "min", "--exports", "alignment,otu,uc,tsv"]
    save("in.fa", OUTBREAK)
    said = run(tmp_path, "in.fa", "--cuts", "2", "--chunks", "2", *words).stdout
    assert "(distance: snp)" in said.split("Plan:")[0]
    assert "2 clusters at 2 (0 singletons; 3 records unplaced" in said
    assert record(out)["settings"]["distance"] == "snp"
    assert "distance: snp" in (out / "report.html").read_text()
    expected = cluster(read(tmp_path / "in.fa"), cuts=2)
    assert pd.read_csv(out / "min/clusters.tsv", sep="\t").equals(expected.clusters())
    assert pd.read_csv(out / "min/2/otu_table.tsv", sep="\t")["in"].tolist() == [6, 3]
    assert "\t100.0\t+\t0\t0\t*\tlike_b;size=5\tb\n" in (out / "min/2/clusters.uc").read_text()
    exported = cluster(out / "alignment.fa", cuts=2)
    assert exported.clusters().equals(expected.clusters())
    assert by_id(exported).equals(by_id(expected))

    save("new.fa", {"new": substituted(RNG, B, 3, margin=50)[20:]})
    run(tmp_path, "new.fa", "in.fa", "--cuts", "2", *words)
    assert (record(out)["pairs_computed"], record(out)["pairs_reused"]) == (4, 6)
    run(tmp_path, "new.fa", "in.fa", "--cuts", "99.9%", *words)
    run(tmp_path, "new.fa", "in.fa", "--cuts", "99.9%", *words, "-o", "fresh", "--cache", "other")
    assert answers(out) == answers(tmp_path / "fresh")
    assert np.load(out / "distances.npy").max() < 0.01
    run(tmp_path, "new.fa", "in.fa", "--cuts", "99.9%", "--tree", "false", "-o", "sparse")
    assert answers(tmp_path / "sparse")["min/clusters.tsv"] == answers(out)["min/clusters.tsv"]


def test_where_ns_are_the_rule_more_are_allowed_but_no_record_of_ns():
    rng = random.Random(4)
    given = {
        f"{name}{k}": masked(one, rng.randint(9, 2000), 200)
        for k in range(6)
        for name, one in (("a", A), ("b", B))
    }
    result = cluster(given | {"clean": A, "failed": "N" * 3000}, preset="outbreak")
    assert groups(result) == sets("clean a0 a1 a2 a3 a4 a5", "b0 b1 b2 b3 b4 b5")
    assert result.study.settings.max_ambiguous == "14%"
