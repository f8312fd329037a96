"""The report in a real browser."""

import csv
import random
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from figures.analyses import AWKWARD, analyse, draw_all
from oracles import families, masked

from dendroseq import cluster
from dendroseq.cuts.cutting import cut_tree
from dendroseq.exports.members import Members
from dendroseq.report import explorer
from dendroseq.report.notices import notices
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
def device():
    return {"viewport": {"width": 1300, "height": 900}}


@pytest.fixture
def opened(browser, device, tmp_path):
    """Opens a report. The test fails on any console message and on any request."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **device)
    page, complaints = context.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    address = (tmp_path / "report.html").as_uri()
    own = (address, "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(own) or complaints.append(sent.url))

    def open_report(study, clusterings, queries=None):
        run = {
            "settings": study.settings.plain(),
            "versions": {"dendroseq": "0.1.0", "python": "3.11"},
            "inputs": [{"path": "<b>in</b>.fa", "sha256": "0" * 64}],
            "records": len(study.dataset.records.ids),
            "rows": len(study.dataset),
            "pairs_computed": 0,
            "pairs_reused": 0,
        }
        files = draw_all(study, clusterings, tmp_path)
        neighbours = np.array(Members(study, queries, 1).neighbours)
        contents = explorer.Contents(study, clusterings, queries, neighbours, files)
        write_report(contents, run, notices(study), tmp_path, tmp_path / "report.html")
        page.goto(address)
        return page

    yield open_report
    context.close()
    assert complaints == []


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def downloaded(page):
    with saved(page, "#download").path().open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))


def facts(page):
    """What the side panel says of a record or a cluster."""
    titles, values = (page.locator(f"#details {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(titles, values, strict=True))


def copied(page):
    page.wait_for_selector("#status:has-text('Copied')")
    return page.evaluate("navigator.clipboard.readText()")


def relatives(**keys):
    return analyse(families(random.Random(4), 90, 40, 12, founders=6), **keys)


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


def test_users_text_stays_text(opened):
    page = opened(*analyse(AWKWARD, groups=["<b>g</b>"] * len(AWKWARD), cuts="0"))
    assert set(page.locator("#clusters td:last-child").all_inner_texts()) == set(AWKWARD)
    assert page.locator("main b").all_inner_texts() == ["Group"]  # the key's title
    page.fill("#search", "<img")
    assert page.inner_text("#details h3") == '</script><img src="x">'
    drawn = ElementTree.parse(saved(page, "#save-svg").path())
    assert set(AWKWARD) <= {node.text for node in drawn.findall(".//{*}text")}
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


def test_search_gives_the_very_record(opened):
    named = {
        "ASV_1720": "A" * 20,
        "ASV_17": "C" * 20,
        "ASV_1": "A" * 20,
        "ASV_1x": "A" * 19,
        "tiny": "AC",
    }
    page = opened(
        *analyse(named, groups=["France", "Peru", "China", "Peru", "Mali"], cuts="1", min_length=5)
    )
    page.fill("#search", "ASV_1")
    assert page.inner_text("#matches") == "1 of 4"
    assert page.inner_text("#details h3") == "ASV_1"
    assert (facts(page)["Group"], facts(page)["Identical to"]) == ("China", "ASV_1720")
    page.wait_for_selector("#tree text:text-is('ASV_1 and 1 identical')")
    page.fill("#search", "ASV_1x")
    assert "at 1;" in facts(page)["Nearest"]
    page.fill("#search", "tiny")
    assert facts(page)["Note"] == "left out: shorter than min_length 5"
    assert "shorter than min_length 5" in page.inner_text("#left-out")


def test_a_cluster_tells_what_the_tables_do(opened, tmp_path):
    rng, given = random.Random(6), tmp_path / "in.fa"
    sequences = families(rng, 40, 80, 5, founders=3)
    given.write_text(
        "".join(
            f">r{k};sample={rng.choice('xy')};size={k + 1}; host={rng.choice('abc')} "
            f"date=2020-03-{rng.randint(10, 30)}\n{sequence}\n"
            for k, sequence in enumerate(sequences)
        )
    )
    query = {"q": sequences[3][1:], "far": "ACGT" * 20}
    result = cluster(given, linkages="max", cuts=12, color_by="host", query=query)
    page = opened(result.study, result.clusterings, result._members.queries)
    summary, members = result.summary(), result.members().set_index("id")
    for line in summary.itertuples():
        page.click(f"#summaries [data-cluster='{line.cluster}']")
        shown, copies = facts(page), result.otu_table().iloc[line.cluster - 1]
        assert set(shown["host"].split(", ")) == set(line.groups.split("; "))
        assert shown["Dates"].split(" to ")[0] == line.first_date
        assert shown["Dates"].split(" to ")[-1] == line.last_date
        assert shown["Representative"] == line.representative
        assert float(shown["Stability"].split()[0].rstrip(":")) == line.stability
        assert set(shown["By sample"].split(", ")) == {f"{s} ({n})" for s, n in copies.items() if n}
        page.click("#copy-members")
        own = members[(members.cluster == line.cluster) & (members.role != "query")]
        assert copied(page).split() == own.index.tolist()
    page.click("#summaries [data-record=q]")
    assert facts(page)["Cluster"].startswith(f"{members.name['q']},")
    assert facts(page)["Nearest"].startswith(f"{members.nearest['q']}at 1")
    page.fill("#search", "far")
    assert facts(page)["Cluster"] == "none: nothing is within the cut"
    assert len(downloaded(page)) == 1 + len(sequences)


def test_a_click_that_slips_moves_no_cut(opened):
    page = opened(*relatives(cuts="6"))
    page.locator("#view").scroll_into_view_if_needed()
    box = page.locator("#view").bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 63, box["y"] + 201)
    page.mouse.up()
    assert page.input_value("#cut") == "6"


@pytest.mark.parametrize(
    "device", [{"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}]
)
def test_on_a_phone(opened):
    page = opened(*relatives(cuts="6", linkages="min,mean"))
    right = "cells => Math.max(...cells.map(cell => cell.getBoundingClientRect().right))"
    assert page.eval_on_selector_all(".comparison td", right) <= 360
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    touch = page.context.new_cdp_session(page)

    def swipe(target, x, y, across, down):
        page.locator("#stage").evaluate("stage => stage.scrollIntoView({block: 'center'})")
        box = page.locator(target).bounding_box()
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            point = {"x": box["x"] + x + step * across, "y": box["y"] + y + step * down}
            points = [point] * (kind != "touchEnd")
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    page.click("#zoom-in")
    page.click("#zoom-in")
    swipe("#handle", 22, 22, -8, 0)
    moved = page.input_value("#cut")
    assert float(moved) > 6
    scrolled = page.locator("#view").evaluate("view => view.scrollTop")
    swipe("#view", 60, 300, 5, -30)
    page.wait_for_function(f"document.getElementById('view').scrollTop > {scrolled}")
    assert page.input_value("#cut") == moved


@pytest.mark.parametrize("cut", ["6", "90%"])
def test_by_keyboard_alone(opened, cut):
    study, (mean,) = relatives(cuts=cut)
    page = opened(study, [mean])
    counts = mean.curve.clusters.tolist()
    place = counts.index(len(mean.partitions[0]))
    for key, step in [("ArrowLeft", 1), ("ArrowLeft", 2), ("ArrowRight", 1)]:
        page.press("#handle", key)
        assert page.inner_text("#count").startswith(f"{counts[place + step]} clusters")
    for key in ("Tab", "Tab", "Enter"):  # past the download, to the first cluster
        page.keyboard.press(key)
    assert page.inner_text("#details h3") == "C1"
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.textContent") == "C1"
    page.press("#copy-methods", "Enter")
    assert copied(page).startswith("We clustered 90 sequences")


def test_print_holds_every_column_and_cluster(opened):
    study, clusterings = analyse(
        families(random.Random(9), 150, 60, 20), cuts="0", linkages="min,max"
    )
    page = opened(study, clusterings)
    page.emulate_media(media="print", color_scheme="dark")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#clusters tbody tr:visible").count() == len(study.dataset)
    assert page.locator("#summaries tbody tr:visible").count() == 2 * 50
    assert page.is_visible("#printed svg")
    assert page.evaluate("document.documentElement.scrollWidth") == 688
    style = page.evaluate("({...getComputedStyle(document.documentElement)})")
    assert (style["printColorAdjust"], style["backgroundColor"]) == ("exact", "rgb(255, 255, 255)")


def test_dark_and_high_contrast(opened):
    page = opened(*relatives())

    def ink():
        return page.locator("h1").evaluate("title => getComputedStyle(title).color")

    light = ink()
    page.emulate_media(color_scheme="dark")
    dark = ink()
    page.select_option("#theme", "light")
    assert dark != light == ink()
    page.select_option("#theme", "contrast")
    assert ink() == "rgb(255, 255, 255)"


def test_names_from_a_previous_run(opened, tmp_path):
    old = {"a": "AAAAAAAA", "b": "AAAAAAAC", "c1": "GGGGGGGG"}
    given = tmp_path / "old.fa"
    given.write_text("".join(f">{name}\n{letters}\n" for name, letters in old.items()))
    earlier = ["--cuts", "1", "--linkages", "min", "--cache", tmp_path / "cache"]
    command = [sys.executable, "-m", "dendroseq", "run", given, "-o", tmp_path / "old", *earlier]
    subprocess.run(command, check=True, capture_output=True)
    new = old | {"d": "GGGGGGGT", "e": "GGGGGGTT"}
    result = cluster(new, cuts=1, linkages="min", previous=tmp_path / "old")
    page = opened(result.study, result.clusterings)
    assert downloaded(page)[:2] == [["id", "1", "name"], ["a", "2", "C1"]]
    page.fill("#search", "C2")
    page.press("#search", "Enter")
    assert (facts(page)["Records"], facts(page)["Since last time"]) == ("3", "grew; was C2")
    page.fill("#cut", "0")
    assert page.inner_text("#clusters tbody td >> nth=0") == "No. 1"
