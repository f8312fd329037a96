from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the project, which is too large to ship."""
    if not SHARED.is_dir():
        pytest.skip("no shared data beside the project")
    return SHARED
