"""What `distance: auto` makes of an input, and its answers on real data."""

import random

import numpy as np
import pandas as pd
import pytest
from oracles import masked, mutated, random_dna, substituted
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score
from studies import by_id, groups, sets

from dendroseq import DendroseqError, cluster, read

RNG = random.Random(0)
GENOME, MARKER = random_dna(RNG, 5000), random_dna(RNG, 700)
GENOMES = [substituted(RNG, GENOME, 5, margin=50) for _ in range(10)]
MARKERS = [substituted(RNG, MARKER, 50) for _ in range(60)]
SPACERS = [MARKER[:200] + MARKER[200 : RNG.randint(250, 500)] + MARKER[500:] for _ in range(20)]
INPUTS = {
    "clean genomes": (GENOMES, "edit", False),
    "genomes with indels": ([mutated(RNG, GENOME, 9) for _ in range(9)], "edit", False),
    "one genome with Ns": ([*GENOMES, masked(GENOME, 99, 20)], "snp", False),
    "ragged genomes": ([one[9 * k :] for k, one in enumerate(GENOMES)], "snp", False),
    "unrelated genomes": ([random_dna(RNG, 4000 + k) + "N" for k in range(4)], "edit", False),
    "whole barcodes": (MARKERS, "edit", False),
    "one partial barcode": ([*MARKERS, MARKER[:350]], "snp", True),
    "staggered barcodes": (
        [m[k : k + 600] for k, m in enumerate(MARKERS * 2) if k < 99],
        "snp",
        True,
    ),
    "spacers of many lengths": (SPACERS, "edit", False),
    "two markers": (
        [m[: 400 + 30 * k] for k, m in enumerate(MARKERS[:9] + GENOMES[:9])],
        "edit",
        False,
    ),
    "an alignment": ([MARKER, MARKER[:50] + "---" + MARKER[53:]], "snp", False),
    "aligned partial barcodes": ([*MARKERS[:3], MARKER[:400].ljust(700, "-")], "snp", True),
    "aligned protein": (["MKLEQFPILE-", "MKLEQF-ILEE"], "edit", False),
}


@pytest.mark.parametrize("name", INPUTS)
def test_the_choice_is_said_holds_in_any_order_and_can_be_given(name):
    sequences, distance, normalize = INPUTS[name]
    given = {f"s{k}": sequence for k, sequence in enumerate(sequences)}
    result = cluster(given, linkages="mean")
    settings = result.study.settings
    assert (settings.distance, settings.normalize) == (distance, normalize)
    assert f"(distance: {distance})" in result.choices[0]
    assert ("normalize: true" in result.choices[-1]) == normalize
    keys = {key: getattr(settings, key) for key in ("distance", "normalize", "ambiguous")}
    keys |= {"reference": settings.reference, "min_overlap": settings.min_overlap}
    for again in (cluster(dict(reversed(given.items()))), cluster(given, **keys)):
        assert np.array_equal(again.distances, result.distances)
        assert np.array_equal(again.tree("mean"), result.tree())


@pytest.mark.parametrize(("cuts", "normalize"), [(12, False), (0.02, True), ("k=2", True)])
def test_partial_barcodes_are_normalized_unless_a_cut_is_a_count(cuts, normalize):
    assert (
        cluster(INPUTS["one partial barcode"][0], cuts=cuts).study.settings.normalize == normalize
    )


def test_what_the_choice_rules_out_is_refused():
    with pytest.raises(DendroseqError, match="less than one edit; did you mean '97%'"):
        cluster(MARKERS, cuts=0.03)
    with pytest.raises(DendroseqError, match="needs DNA or RNA"):
        cluster(INPUTS["aligned protein"][0], distance="snp")
    with pytest.raises(DendroseqError, match="9,000 called sites are more"):
        cluster(MARKERS, distance="snp", min_overlap=9000)


def test_real_data_gets_its_distance(shared):
    for path in (shared / "data").glob("*.fa*.gz"):
        by_site = path.name.startswith(("coi_", "sarscov2"))
        assert read(path).findings.distance == ("snp" if by_site else "edit"), path


@pytest.mark.parametrize("name", ["coi_danaus", "coi_artiodactyla"])
def test_barcodes_give_maffts_groups(shared, name):
    result = cluster(shared / "data" / f"{name}.fa.gz", select="COI-5P", cuts="98%")
    truth = pd.read_csv(shared / "data" / f"{name}.groups.tsv", sep="\t")
    found = result.clusters("mean").set_index("id")["98%"][result.sequences.id[truth.record]]
    assert adjusted_rand_score(truth.group, found.fillna(0)) >= 0.98


def test_genomes_give_minimap2s_snps(shared):
    result = cluster(shared / "data" / "sarscov2.fa.gz", cuts=2, linkages="min")
    kept = result.sequences.row.notna()
    truth = np.load(shared / "data" / "sarscov2.snps.npy")[kept][:, kept]
    assert (squareform(by_id(result)) == squareform(truth)).mean() >= 0.995


@pytest.mark.parametrize(
    ("fault", "keys", "expected"),
    [
        ("staggered-barcodes", {"preset": "barcode"}, ["spA_5p spA_3p", "spB_full spB_2"]),
        ("staggered-barcodes", {"cuts": "98%"}, ["spA_5p spA_3p", "spB_full spB_2"]),
        ("alignment-gaps", {"preset": "outbreak"}, ["ref same_gap one_snp", "far"]),
        ("alignment-gaps", {"cuts": 0}, ["ref same_gap", "one_snp", "far"]),
        ("question-mark", {"preset": "barcode"}, ["a b", "c"]),
        ("indel-event", {"preset": "outbreak"}, ["a del9 snp"]),
        ("short-outbreak", {"preset": "outbreak"}, ["p1 p2", "p3"]),
        ("n-bridge", {"preset": "outbreak"}, ["A1 A2", "B1 B2"]),
    ],
)
def test_small_cases(shared, fault, keys, expected):
    assert groups(cluster(shared / "faults" / fault, **keys)) == sets(*expected)


def test_two_short_barcodes_do_not_decide_the_cut(shared):
    assert 45 <= len(cluster(shared / "faults" / "auto-cut-few-partials").summary("mean")) <= 55
