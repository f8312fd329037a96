"""Where the files that ship with dendroseq are, in a wheel and in a clone."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
EXAMPLE = ROOT / "resources" / "example" / "16s_ten_genera.fa"
PRESETS = ROOT / "resources" / "presets"
SOURCE_SUFFIXES = (".py", ".smk", ".html", ".css", ".js")


@cache
def source_digest() -> str:
    """Changes with any change to the source files, so that an upgrade leaves nothing stale."""
    from xxhash import xxh3_64_hexdigest

    files = sorted(path for path in PACKAGE.rglob("*.*") if path.suffix in SOURCE_SUFFIXES)
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files))
