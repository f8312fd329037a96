"""members.tsv and groups.tsv, against the square matrix."""

import random

import pandas as pd
import pytest
from Bio.Seq import reverse_complement
from oracles import families, masked, mutated, random_dna, substituted
from rapidfuzz.distance import Levenshtein
from runs import record, rewritten, run, times, write_fasta
from studies import by_id

from dendroseq import DendroseqError, cluster
from dendroseq.search import nearest

RNG = random.Random(0)
GENES = {f"s{k} kind={RNG.choice('abcde')}": s for k, s in enumerate(families(RNG, 70, 120, 9))}
QUERIES = [mutated(RNG, RNG.choice([*GENES.values()]), k) for k in range(30)] + [
    random_dna(RNG, 99)
]


@pytest.fixture
def genes(tmp_path):
    (tmp_path / "in.fa").write_text("".join(f">{k}\n{s}\n" for k, s in GENES.items()))
    return tmp_path / "in.fa"


@pytest.mark.parametrize("cut", [5, "96%"])
@pytest.mark.parametrize("keys", [{}, {"engine": "simd"}])
def test_representatives_neighbours_and_barcode_gaps(genes, cut, keys):
    result = cluster(genes, cuts=cut, color_by="kind", **keys)
    square, members, height = by_id(result), result.members("mean"), 5 if cut == 5 else 0.04
    summary = result.summary("mean").set_index("name")
    for line in members.itertuples():
        assert line.representative == summary.representative[line.name]
        assert line.to_representative == square.loc[line.id, line.representative]
        assert line.nearest != line.id
        assert (
            line.to_nearest
            == square.loc[line.id, line.nearest]
            == square[line.id].drop(line.id).min()
        )
    groups, kinds = result.groups("mean"), members.group.to_numpy()
    for line in groups.itertuples():
        own = square.to_numpy()[kinds == line.group]
        assert line.diameter == own[:, kinds == line.group].max()
        assert line.nearest_distance == own[:, kinds != line.group].min()
        assert line.nearest_distance == own[:, kinds == line.nearest_group].min()
        assert (line.records, line.clusters) == (
            len(own),
            members.cluster[kinds == line.group].nunique(),
        )

    sparse = cluster(genes, cuts=cut, color_by="kind", tree=False, **keys)
    near = members.to_nearest <= height
    assert sparse.members("mean")[near].equals(members[near])
    assert sparse.members("min").to_nearest.equals(members.to_nearest.where(near))
    assert sparse.groups("mean").nearest_group.equals(groups.nearest_group)


@pytest.mark.parametrize("widening", [0, 1e11])
@pytest.mark.parametrize("keys", [{}, {"tree": False}, {"normalize": True, "cuts": 0.08}])
def test_queries_get_their_exact_nearest_and_change_nothing(monkeypatch, genes, widening, keys):
    monkeypatch.setattr(nearest, "WORTH_WIDENING", widening)
    keys = {"cuts": 10, "linkages": "min", "select": "kind=a", "engine": "simd"} | keys
    result = cluster(genes, query=QUERIES, **keys)
    assert result.summary().equals(cluster(genes, **keys).summary())
    members = result.members()
    known = {name.split()[0]: s for name, s in GENES.items() if name.endswith("a")}
    measure = Levenshtein.normalized_distance if "normalize" in keys else Levenshtein.distance
    for line, query in zip(members[members.role == "query"].itertuples(), QUERIES, strict=True):
        least = min(measure(query, one) for one in known.values())
        if least <= keys["cuts"]:
            assert line.cluster == members.set_index("id").cluster[line.nearest]
            assert line.to_representative == measure(query, known[line.representative])
        else:
            assert (line.name, line.note) == ("", "unplaced: nothing is within the cut")
        if least <= keys["cuts"] or "tree" not in keys:
            assert line.to_nearest == least == measure(query, known[line.nearest])


@pytest.mark.parametrize("form", ["edit", "unaligned", "aligned"])
def test_queries_are_turned_and_aligned_like_the_records(form):
    rng = random.Random(1)
    a = random_dna(rng, 650)
    b = substituted(rng, a, 60)
    given = {"a": a, "b": b, "b2": b[:600] + "-" * 50 * (form == "aligned")}
    near_a = substituted(rng, a, 3, margin=100)
    queries = {"minus": reverse_complement(near_a), "same": near_a, "vague": masked(b, 50, 99)}
    queries |= {"alien": random_dna(rng, 650), "part": near_a[50:-50], "empty": ""}
    keys = {"distance": "edit" if form == "edit" else "snp", "cuts": 5, "linkages": "min"}
    found = cluster(given, query=queries, **keys).members().set_index("id")
    assert (
        found.loc[["minus", "same"], ["nearest", "to_nearest"]].to_numpy().tolist()
        == [["a", 3]] * 2
    )
    assert "reverse" in found.note["minus"]
    assert found["name"]["vague"] == found["name"]["b"]
    assert found["name"][["alien", "empty"]].tolist() == ["", ""]
    assert found.to_nearest["part"] == (102 if form == "edit" else 3)
    with pytest.raises(DendroseqError, match="query: holds protein"):
        cluster(given, query=["MKLEQFPILEE"])


def test_labels_that_disagree_with_the_clusters():
    labels = {"AAAA": "x x x x y", "CCCC": "y y y y", "GGGG": "z z z", "GGTT": "z", "TTAC": "v w"}
    given = {
        f"{letters}{k}|{label}": letters
        for letters in labels
        for k, label in enumerate(labels[letters].split())
    }
    result = cluster(given, color_by=2, cuts=1, linkages="min")
    members = result.members().set_index("id")
    assert members.conflict[members.conflict != ""].to_dict() == {
        "AAAA4|y": "mixed",
        "GGTT0|z": "split",
    }
    assert members.note["AAAA4|y"].endswith(
        "its cluster is mostly x, and its group is mostly in C2"
    )
    assert result.summary().groups.tolist()[:2] == ["x (4); y (1)", "y (4)"]
    assert result.findings[0].endswith(
        "2 mixed clusters, 2 split groups. Probably mislabelled: 'AAAA4|y' (y among x)."
    )


def test_the_deer_with_the_wrong_name_is_the_first_suspect(shared):
    result = cluster(shared / "data/coi_artiodactyla.fa.gz", preset="barcode", color_by="species")
    assert "(Rucervus eldii among Cervus nippon)" in result.findings[0]


def test_new_queries_redo_only_what_mentions_them(genes, tmp_path):
    out, words = (
        tmp_path / "results",
        ["in.fa", "--linkages", "mean", "--cuts", "9", "--color-by", "kind"],
    )
    run(tmp_path, *words)
    for queries in (QUERIES[:5], QUERIES[5:]):
        before = times(out)
        write_fasta(tmp_path / "q.fa", queries, "q")
        assert (
            f"of {len(queries)} lie in a cluster" in run(tmp_path, *words, "--query", "q.fa").stdout
        )
        assert rewritten(out, before) == {
            "mean/9/members.tsv",
            "mean/9/groups.tsv",
            "run.json",
            "report.html",
        }
        assert record(out)["pairs_computed"] == 0
    expected = cluster(genes, query=tmp_path / "q.fa", linkages="mean", cuts=9, color_by="kind")
    saved = pd.read_csv(out / "mean/9/members.tsv", sep="\t")
    assert saved.astype(object).where(saved.notna(), "").to_dict() == (
        expected.members().astype(object).where(lambda table: table.notna(), "").to_dict()
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_piece_of_an_aligned_record_is_that_record(seed):
    rng = random.Random(seed)
    root, alien = random_dna(rng, 200), random_dna(rng, 200)
    given = {"a": root[:90] + "-----" + root[95:], "alien": alien}
    given |= {"b": substituted(rng, root, 2), "c": substituted(rng, root, 20)}
    found = cluster(given, query=[given["c"][30:], alien, root[:90] + root[95:]], cuts=2).members()
    assert found.to_nearest[found.role == "query"].tolist() == [0, 0, 0]


def test_vague_labels_are_not_called_wrong():
    labels = ["Bos taurus"] * 9 + ["Bos", "Bos sp. 1", "UNVERIFIED: Bos taurus", "NA", "Sus scrofa"]
    result = cluster({f"{k}|{x}": "ACGT" for k, x in enumerate(labels)}, color_by="species", cuts=1)
    assert result.members().note.str.contains("mislabelled").tolist() == [False] * 13 + [True]
