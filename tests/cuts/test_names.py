"""Cluster names from week to week."""

import json
import shutil

import pandas as pd
import pytest
from runs import run

from dendroseq import DendroseqError, cluster

KEYS = {"linkages": "min", "cuts": 1}
WEEK_1 = {
    **{"a1": "AAAAAAAA", "a2": "AAAAAAAC", "a3": "AAAAAACC", "a4": "AAAAACCC"},
    **{"c1": "CCCCCCCC", "c2": "CCCCCCCG", "c3": "CCCCCGGG"},
    **{"=g;size=2": "GGGGGGGG", "t": "TTTTTTTT", "x1": "ACGTACGT", "x2": "ACGTACGA"},
}
WEEK_2 = {name: WEEK_1[name] for name in WEEK_1.keys() - {"a2", "=g;size=2", "t", "x2"}}
WEEK_2 |= {"link": "CCCCCCGG", "=g;size=9": "GGGGGGGG", "g2": "GGGGGGGT", "n": "TGCATGCA"}


def saved(folder, name, sequences):
    (folder / name).write_text("".join(f">{k}\n{s}\n" for k, s in sequences.items()))
    return name


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    folder, words = tmp_path_factory.mktemp("weeks"), ["--linkages", "min", "--cuts", "1"]
    run(folder, saved(folder, "1.fa", WEEK_1), *words, "-o", "one")
    said = run(folder, saved(folder, "2.fa", WEEK_2), *words, "-o", "two", "--previous", "one")
    return folder, said.stdout


def names(members):
    return dict(zip(members.id, members["name"], strict=True))


def test_each_kind_of_change(weeks):
    folder, said = weeks
    changes = pd.read_csv(folder / "two/min/1/changes.tsv", sep="\t", keep_default_na=False)
    assert sorted(changes.to_numpy().tolist()) == [
        ["C1", "split", "C1", 4, 2],
        ["C2", "shrank", "C2", 2, 1],
        ["C3", "merged", "C3,C5", 3, 4],
        ["C4", "grew", "C4", 1, 2],
        ["C6", "gone", "C6", 1, 0],
        ["C7", "split", "C1", 4, 1],
        ["C8", "new", "", 0, 1],
    ]
    assert "1 new (C8); 1 grew (C4); 1 merged (C3 from C3+C5); 2 split (C1, C7 from C1)" in said
    assert cluster(WEEK_2, previous=folder / "one", **KEYS).changes().equals(changes)


def test_a_name_is_never_given_out_again(weeks, tmp_path):
    folder, words = weeks[0], ["--linkages", "min", "--cuts", "1"]
    fewer = {name: WEEK_2[name] for name in WEEK_2.keys() - {"n", "a1"}}
    run(
        tmp_path,
        saved(tmp_path, "3.fa", fewer),
        *words,
        "-o",
        "three",
        "--previous",
        folder / "two",
    )
    run(tmp_path, "3.fa", *words, "-o", "four", "--previous", "three")
    result = cluster(fewer | {"t": "TTTTTTTT"}, previous=tmp_path / "four", **KEYS)
    assert names(result.members())["t"] == "C9"
    assert set(result.changes().change) == {"same", "new"}
    assert names(result.members())["link"] == "C3"
    assert (
        "folder of its own"
        in run(tmp_path, "3.fa", "-o", "four", "--previous", "four", status=2).stderr
    )


def test_results_without_names_serve_by_their_numbers(weeks, tmp_path):
    """As 0.1.0 wrote them, which also ended every id at its first space."""
    old = shutil.copytree(weeks[0] / "one", tmp_path / "old")
    (old / "min/1/members.tsv").unlink()
    (old / "run.json").write_text(json.dumps({"pairs_reused": 0}))
    for name, line in [("min/clusters.tsv", "\nA/New\t"), ("sequences.tsv", "\nA/New\t")]:
        (old / name).write_text((old / name).read_text().replace("\nt\t", line))
    table = (old / "sequences.tsv").read_text().splitlines()
    (old / "sequences.tsv").write_text(
        "".join(f"{x}{'York/1/2020' * x.startswith('A/')}\n" for x in table)
    )
    found = names(
        cluster(WEEK_2 | {"A/New York/1/2020": "TTTTTTTT"}, previous=old, **KEYS).members()
    )
    assert (found["link"], found["A/New York/1/2020"]) == ("C3", "C6")


def test_a_folder_of_no_use_is_refused(weeks):
    with pytest.raises(DendroseqError, match="holds no finished run"):
        cluster(WEEK_2, previous=weeks[0], **KEYS)
    with pytest.raises(DendroseqError, match="none of these linkages and cuts, but min/1"):
        cluster(WEEK_2, previous=weeks[0] / "one", cuts=2)


def test_repeated_ids_and_another_spelling_of_the_cut_change_nothing(tmp_path):
    (tmp_path / "x.fa").write_text(">s\nAAAA\n>s\nCCCC\n>a;size=3\nGGGG\n>a;size=9\nTTTT\n")
    run(tmp_path, "x.fa", "--linkages", "min", "--cuts", "1")
    result = cluster(tmp_path / "x.fa", previous=tmp_path / "results", linkages="min", cuts="1.0")
    assert result.changes()[["change", "records_before"]].to_numpy().tolist() == [["same", 1]] * 4
