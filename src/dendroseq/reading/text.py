"""From a file, compressed or not, to its text."""

import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from dendroseq.errors import InputError
from dendroseq.reading.letters import MAX_LENGTH

MAX_LINE = 3 * MAX_LENGTH  # characters in a cell or a FASTA record, with gaps and line ends
HEAD = 1 << 20  # the characters by which a file's format is told

_NOT_DATA = {
    r"\\x93NUMPY": "is a NumPy array; give it uncompressed, with kind: matrix or kind: points",
    r"PK\x03\x04": "is a zip archive or a spreadsheet; unpack it, or save it as CSV",
    r"\\xff\\xfe|\\xfe\\xff": "is UTF-16 text; save it as UTF-8",
    r"\{\\rtf": "is rich text; save it as plain text",
    r"(?i)\s*<(!doctype|html|head|body|\?xml|!--|pre|div)": (
        "is a web page or XML, not data; download the file itself again"
    ),
    r"version https://git-lfs": "is a Git LFS pointer, not the data; run git lfs pull",
    r"(?s)%PDF|.{0,4096}?[\x00-\x08]": "is a binary file; give the data as text, such as FASTA",
}


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """The text, with any kind of line end. A byte that is not UTF-8 shows as its code."""
    with (
        _explained(path),
        path.open("rb") as named,
        # Through a descriptor xopen sees no name, so the content decides the compression.
        open(named.fileno(), "rb", closefd=False) as nameless,
        xopen(nameless, "rt", threads=0, encoding="utf-8-sig", errors="backslashreplace") as text,
    ):
        yield text


def head(path: Path) -> list[str]:
    """The first lines of a file that holds text."""
    with opened(path) as text:
        start = text.read(HEAD)
    for pattern, problem in _NOT_DATA.items():
        if re.match(pattern, start):
            raise InputError(f"{path}: {problem}")
    return start.split("\n")


def is_npy(path: Path) -> bool:
    with _explained(path), path.open("rb") as file:
        return file.read(6) == b"\x93NUMPY"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: can't be read: {error.strerror}") from None
        if _is_decompression_error(error):
            raise InputError(
                f"{path}: the compressed data is cut short or damaged ({error}); "
                "copy or download it again"
            ) from None
        raise


def _is_decompression_error(error: Exception) -> bool:
    # Each of xopen's optional back ends has an error class of its own.
    known = isinstance(error, EOFError | OSError | zlib.error | lzma.LZMAError)
    return known or bool(re.search("isal|zlib|zstd", str(type(error)), re.IGNORECASE))
