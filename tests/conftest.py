import os
import re
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the project, which is too large to ship."""
    if not SHARED.is_dir():
        pytest.skip("no shared data beside the project")
    return SHARED


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has a browser and Slurm. There, only the shared data or a CPU's feature may be lacking."""
    report = yield
    excused = re.search("no shared data|this CPU", str(report.longrepr))
    if report.skipped and os.environ.get("DENDROSEQ_ALL_TESTS") and not excused:
        report.outcome, report.longrepr = "failed", f"CI must run this test: {report.longrepr}"
    return report
