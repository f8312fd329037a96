"""Where the files that ship with dendroseq are, in a wheel and in a clone."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
EXAMPLE = ROOT / "resources" / "example" / "16s_ten_genera.fa"
PRESETS = ROOT / "resources" / "presets"


@cache
def source_digest() -> str:
    """Changes with any change to the code, so that an upgrade leaves nothing stale."""
    from xxhash import xxh3_64_hexdigest

    files = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix != ".pyc")
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files if path.is_file()))


def code_folder() -> Path:
    """Where this user's compiled code for this version of the source is kept."""
    from platformdirs import user_cache_path

    return user_cache_path("dendroseq") / source_digest()
