"""From a file, compressed or not, to its text and its format. Content decides, not the name."""

import codecs
import io
import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from dendroseq.errors import InputError
from dendroseq.reading.letters import MAX_LENGTH, looks_like_sequence

MAX_LINE = 3 * MAX_LENGTH  # characters in a cell or a FASTA record, with gaps and line ends
HEAD = 1 << 20  # the characters by which a file's format is told
COMMENT_MARKS = ";#!`"

_FIRST_BYTES = {b"\x93NUM": "npy", b"PK\x03\x04": "xlsx", b"ABIF": "abi", b"\x89HDF": "biom"}
_STARTS = {
    "clustal": r"CLUSTAL|MUSCLE \(",
    "stockholm": r"# STOCKHOLM",
    "nexus": r"#(?i:NEXUS)",
    "mega": r"#(?i:MEGA)",
    "phylip": r"\d+[ \t]+\d+[ \tA-Z]*\n\s*\S.{0,100}?\n?[A-Za-z?-]{4}[A-Za-z?*. -]*(\n|$)",
    "biom": r'\{\s*"(id|format\w*|matrix_\w+|rows|columns|data|generated_by|type|date|shape)"',
}
_FIRST_RECORDS = {
    "fasta": r"[ \t]*>",
    "fastq": r"@",
    "genbank": r"LOCUS {2,}\S",
    "embl": r"ID   \S.*(;|BP\.|AA\.)",
}
_NOT_DATA = {
    r".NUMPY": "is a compressed NumPy array; unpack it",
    r"\{\\rtf": "is rich text; save it as plain text",
    r"(?i)\s*<(!doctype|html|head|body|\?xml|!--|pre|div)": (
        "is a web page or XML, not data; download the file itself again"
    ),
    r"version https://git-lfs": "is a Git LFS pointer, not the data; run git lfs pull",
    r"(?s)%PDF|.{0,4096}?[\x00-\x08]": "is a binary file; give the data as text, such as FASTA",
}

# Bytes that are no UTF-8 are read as Excel on Windows means them.
WINDOWS = "dendroseq.windows-1252"


def _as_windows(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(WINDOWS, _as_windows)


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """The text, with any kind of line end."""
    with (
        _explained(path),
        path.open("rb") as named,
        # Through a descriptor xopen sees no name, so the content decides the compression.
        open(named.fileno(), "rb", closefd=False) as nameless,
        xopen(nameless, "rb", threads=0) as data,
    ):
        start = data.peek(4)[:4]  # type: ignore[attr-defined]
        yield io.TextIOWrapper(data, json.detect_encoding(start), WINDOWS)


def head(path: Path) -> list[str]:
    """The first lines of a file that holds text."""
    with opened(path) as text:
        start = text.read(HEAD)
    for pattern, problem in _NOT_DATA.items():
        if re.match(pattern, start):
            raise InputError(f"{path}: {problem}")
    return start.split("\n")


def sniff(path: Path) -> tuple[str, int]:
    """The format, and how many lines of titles and comments come before its first record."""
    with _explained(path), path.open("rb") as file:
        if binary := _FIRST_BYTES.get(file.read(4)):
            return binary, 0
    lines = head(path)
    for name, pattern in _STARTS.items():
        if re.match(pattern, "\n".join(lines[:20]).lstrip()):
            return name, 0
    for skipped, line in enumerate(lines):
        for name, pattern in _FIRST_RECORDS.items():
            if re.match(pattern, line):
                return name, skipped
        if not line.startswith(tuple(COMMENT_MARKS)) and _holds_sequence(line):
            if looks_like_sequence(line) and any(re.match(">|[+]$", rest) for rest in lines):
                raise InputError(
                    f"{path}, line {skipped + 1}: a sequence comes before the first header; "
                    "give it a header line, or start a title with #"
                )
            # Only its name tells one Sanger read over several lines from one sequence a line.
            if path.suffix.lower() == ".seq" and looks_like_sequence(line):
                return "seq", skipped
            break
    return "table", 0


def _holds_sequence(line: str) -> bool:
    """Strictly, since a word in a title can be spelled like a short protein."""
    long_cells = re.findall(r"^\S{12,}$|[^\s,;\"]{20,}", line.strip())
    plain = re.fullmatch("[ACGTUN]+|[acgtun]{4,}", line.strip())
    return bool(plain) or any(map(looks_like_sequence, long_cells))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: can't be read: {error.strerror}") from None
        if is_decompression_error(error):
            raise InputError(
                f"{path}: the compressed data is cut short or damaged ({error}); "
                "copy or download it again"
            ) from None
        raise


def is_decompression_error(error: Exception) -> bool:
    # Each of xopen's optional back ends has an error class of its own.
    known = isinstance(error, EOFError | OSError | zlib.error | lzma.LZMAError)
    return known or bool(re.search("isal|zlib|zstd", str(type(error)), re.IGNORECASE))
