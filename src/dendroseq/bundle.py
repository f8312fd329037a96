"""Where the files that ship with dendroseq are, in a wheel and in a clone."""

from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]
EXAMPLE = ROOT / "resources" / "example" / "16s_ten_genera.fa"
PRESETS = ROOT / "resources" / "presets"


def source_digest(mentioning: bytes = b"") -> str:
    """Changes with any change to the source files, so that an upgrade leaves nothing stale."""
    from xxhash import xxh3_64_hexdigest

    files = sorted(path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts)
    sources = (path.read_bytes() for path in files if path.is_file())
    return xxh3_64_hexdigest(b"".join(source for source in sources if mentioning in source))


@cache
def code_folder() -> Path:
    """Where this user's compiled code is kept, for this version of the modules that compile."""
    from platformdirs import user_cache_path

    return user_cache_path("dendroseq") / source_digest(mentioning=b"dendroseq.compiling")
