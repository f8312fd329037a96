"""The report in a real browser."""

import shutil

import numpy as np
import pytest
from figures.analyses import draw_all

from dendroseq.exports.members import Members
from dendroseq.report import explorer
from dendroseq.report.notices import notices
from dendroseq.report.page import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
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
