"""The report in a real browser."""

import csv
import random
import shutil
from collections import Counter
from dataclasses import replace

import pytest
from figures.studies import AWKWARD, analyse, draw_all, without_tree
from oracles import families, masked

from dendroseq import cluster
from dendroseq.cuts.cutting import cut_tree
from dendroseq.report import explorer
from dendroseq.report.notices import notices
from dendroseq.report.outcome import outcomes
from dendroseq.report.page import write_report
from dendroseq.settings import Cut

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report. The test fails on any console message and on any request."""
    page, complaints = browser.new_page(viewport={"width": 1300, "height": 900}), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    address = (tmp_path / "report.html").as_uri()
    own = (address, "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))

    def open_report(study, clusterings):
        run = {
            "settings": study.settings.plain(),
            "versions": {"dendroseq": "0.1.0", "python": "3.11"},
            "inputs": [{"path": "<b>in</b>.fa", "sha256": "0" * 64}],
            "records": len(study.dataset.records.ids),
            "rows": len(study.dataset),
            "pairs_computed": 0,
            "pairs_reused": 0,
        }
        draw_all(study, clusterings, tmp_path)
        write_report(
            study,
            clusterings,
            run,
            notices(study),
            outcomes(study, clusterings, None),
            tmp_path,
            tmp_path / "report.html",
        )
        page.goto(address)
        return page

    yield open_report
    page.close()
    assert complaints == []


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def pipeline_table(study, clustering, cut):
    settings = replace(study.settings, cuts=(Cut(cut),))
    again = cut_tree(replace(study, settings=settings), clustering.linkage, clustering.tree)
    labels, ids = again.partitions[0].of_records(study.dataset), study.dataset.records.ids
    return [["id", cut], *([ids[k], str(labels[k] or "")] for k in study.dataset.listed)]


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
        box, counts = page.locator("#tree").bounding_box(), set()
        for share in (0.01, 0.4, 0.5, 0.7):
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


def test_users_text_stays_text(opened):
    page = opened(*analyse(AWKWARD, groups=["<b>g</b>"] * len(AWKWARD), cuts="0"))
    assert set(page.locator("#clusters td:last-child").all_inner_texts()) == set(AWKWARD)
    assert page.locator("main b").all_inner_texts() == [""]  # the key's title
    assert page.locator("img:not(.frame img)").count() == 0
    ids = [name for name, _ in downloaded(page)[1:]]
    assert ids == [f"'{name}" if name.startswith("=") else name for name in AWKWARD]


def test_search_and_zoom(opened):
    sequences = families(random.Random(9), 200, 60, 20)
    page = opened(*analyse({f"Read_{n}": sequence for n, sequence in enumerate(sequences)}))
    extent = page.locator("#extent")
    fitted = extent.bounding_box()["height"]
    page.click("#zoom-in")
    assert extent.bounding_box()["height"] > 1.5 * fitted
    page.click("#fit")
    assert extent.bounding_box()["height"] == fitted

    page.fill("#search", "read_199")
    assert page.inner_text("#matches") == "1 of 1"
    assert extent.bounding_box()["height"] > 3 * fitted
    page.fill("#search", "read_17")
    page.press("#search", "Enter")
    assert page.inner_text("#matches").startswith("2 of ")
    page.fill("#search", "absent")
    assert page.inner_text("#matches") == "No match"


def test_one_row(opened, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_RECORDS", 2)
    page = opened(*analyse({"a": "ACGT", "b": "ACGT", "c": "ACGT"}))
    assert downloaded(page) == [["id", "auto"], ["a", "1"]]
    assert "one record for each distinct sequence" in page.inner_text("#explore")


def test_without_a_tree(opened):
    page = opened(*without_tree(*analyse(AWKWARD, cuts="1")))
    assert page.locator("#explore").count() == 0
    assert page.locator("#summaries tbody tr").count() == 5
    page.click(".frame")
    assert page.locator("dialog img").evaluate("image => image.decode().then(() => image.width)")
