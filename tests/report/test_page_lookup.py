"""Finding records and clusters in the report."""

import random
import subprocess
import sys
from xml.etree import ElementTree

from figures.analyses import AWKWARD, analyse
from oracles import families
from report.browsing import copied, downloaded, facts, saved

from dendroseq import cluster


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
