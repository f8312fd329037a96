"""The report by mouse, touch and keyboard, in print, and in other colours."""

import random

import pytest
from figures.analyses import analyse
from oracles import families
from report.browsing import copied, relatives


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
