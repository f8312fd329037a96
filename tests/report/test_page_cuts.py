"""The report cuts a tree just as the pipeline does."""

import random
from collections import Counter

import pytest
from figures.analyses import AWKWARD, analyse
from oracles import families, masked
from report.browsing import downloaded, pipeline_table, relatives, saved

from dendroseq import cluster
from dendroseq.report import explorer


def test_placed_records_follow_the_cut(opened):
    rng = random.Random(3)
    sequences = families(rng, 30, 60, 6)
    sequences[::3] = [masked(one, rng.randint(5, 30), 20) for one in sequences[::3]]
    result = cluster(sequences, linkages="mean", cuts=3)
    page = opened(result.study, result.clusterings)
    for cut in ("3", "0", "12", "k=9"):
        page.fill("#cut", cut)
        assert downloaded(page) == pipeline_table(result.study, result.clusterings[0], cut)


@pytest.mark.parametrize("cuts", ["auto", "90%"])
def test_a_dragged_cut_gives_the_pipelines_clusters(opened, cuts):
    sequences = families(random.Random(4), 150, 40, 12, founders=6)
    study, clusterings = analyse([*sequences, "AC"], cuts=cuts, linkages="min,mean", min_length=5)
    page = opened(study, clusterings)
    for clustering in clusterings:
        page.select_option("#linkage", clustering.linkage)
        page.click("[data-cut]")
        assert downloaded(page) == pipeline_table(study, clustering, cuts)
        page.locator("#view").scroll_into_view_if_needed()
        box, counts = page.locator("#tree").bounding_box(), set()
        for share in (0.01, 0.37, 0.46, 0.7):
            page.mouse.move(box["x"] + 100, box["y"] + 100)
            page.mouse.down()
            page.mouse.move(box["x"] + share * box["width"], box["y"] + 100, steps=2)
            page.mouse.up()
            expected = pipeline_table(study, clustering, page.input_value("#cut"))
            assert downloaded(page) == expected
            count = len({cluster for _, cluster in expected[1:]})
            assert page.inner_text("#count").startswith(f"{count} cluster")
            sizes = Counter(cluster for _, cluster in expected[1:])
            assert f"({[*sizes.values()].count(1)} singleton" in page.inner_text("#count")
            assert page.locator("#clusters tbody tr").count() == min(count, 100)
            counts.add(count)
        assert len(counts) == 4


def test_a_typed_cut_includes_its_bound(opened):
    sequences = ["A" * 10, "A" * 9 + "C", "A" * 8 + "CC", "A" * 7 + "CCC", "G" * 10]
    study, (mean,) = analyse(sequences, cuts="90%")
    mean.tree[:, 2] *= 1 + 5e-12  # as rounding in long sums can leave them
    page = opened(study, [mean])
    for cut, clusters in [("0.1", 3), ("80%", 2), ("0.2", 2), ("0.1999999", 3), ("k=4", 4)]:
        page.fill("#cut", cut)
        assert page.inner_text("#count").startswith(f"{clusters} clusters")
        assert downloaded(page) == pipeline_table(study, mean, cut)
    page.fill("#cut", "nonsense")
    assert page.locator("#cut:invalid").count() == 1


def test_one_row(opened, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_RECORDS", 2)
    page = opened(*analyse({"a": "ACGT", "b": "ACGT", "c": "ACGT"}))
    assert downloaded(page) == [["id", "auto"], ["a", "1"]]
    assert "one record for each distinct sequence" in page.inner_text("#explore")


def test_without_a_tree(opened):
    result = cluster(AWKWARD, cuts="1,3", tree=False, linkages="mean")
    page = opened(result.study, result.clusterings)
    assert not page.is_visible("#tree")
    assert page.locator("#summaries details[open] tbody tr").count() == 5
    page.fill("#cut", "2")
    assert "only the cuts of the run are known: 1, 3" in page.inner_text("#cut-problem")
    page.fill("#cut", "3")
    assert [int(line[1]) for line in downloaded(page)[1:]] == result.clusters()["3"].tolist()
    page.click(".frame")
    assert page.locator("dialog img").evaluate("image => image.decode().then(() => image.width)")


def test_back_returns_to_the_same_linkage_and_cut(opened):
    study, clusterings = relatives(linkages="mean,min", cuts="6")
    page = opened(study, clusterings)
    page.select_option("#linkage", "min")
    page.fill("#cut", "8")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#linkage"), page.input_value("#cut")) == ("min", "8")
    assert saved(page, "#download").suggested_filename == "clusters-min-8.tsv"
    assert downloaded(page) == pipeline_table(study, clusterings[1], "8")
    assert downloaded(page) != pipeline_table(study, clusterings[0], "8")


@pytest.mark.parametrize(
    ("cut", "refused"),
    [
        ("6", {"97%": "no meaning", "1,500": "comma", "banana": "A cut is", "0.5": "counts"}),
        (
            "90%",
            {
                "97": "add %",
                "3%": "is 97%",
                "101%": "at most",
                "k=999": "from 1 to",
                "0.1.2": "A cut is",
            },
        ),
    ],
)
def test_no_part_of_a_wrong_cut_is_applied(opened, cut, refused):
    page = opened(*relatives(cuts=cut))
    before = page.inner_text("#count")
    for text, reason in refused.items():
        page.press("#cut", "Control+a")
        page.keyboard.type(text)
        assert reason in page.inner_text("#cut-problem")
        assert page.inner_text("#count") == before
    page.click("[data-cut]")
    assert page.inner_text("#cut-problem") == ""
