"""Tell a sequence file's format by its content, and read its records with Biopython."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from Bio import BiopythonParserWarning
from Bio.GenBank.Scanner import EmblScanner, GenBankScanner
from Bio.SeqIO.FastaIO import SimpleFastaParser
from Bio.SeqIO.QualityIO import FastqGeneralIterator

from dendroseq.errors import InputError
from dendroseq.reading import quality
from dendroseq.reading.letters import MAX_LENGTH, is_prose, looks_like_sequence
from dendroseq.reading.pool import NO_FIELDS, Entry
from dendroseq.reading.roster import record_header, split_header
from dendroseq.reading.sequence_tables import table_entries
from dendroseq.reading.text import MAX_LINE, head, opened
from dendroseq.words import quoted

READS_AT_ONCE = 512

_FIRST_LINES = {
    "fasta": r"[ \t]*>",
    "fastq": r"@",
    "genbank": r"LOCUS {2,}\S",
    "embl": r"ID   \S.*(;|BP\.|AA\.)",
}
_ALIGNMENT = r"CLUSTAL|MUSCLE \(|# STOCKHOLM|#(?i:NEXUS|MEGA)| *\d+ +\d+ *\n\S+ *[A-Za-z-]{8}"
_COMMENT_MARKS = ";#!`"


def sniff(path: Path) -> tuple[str, int]:
    """The format, and how many lines of titles and comments come before its first record."""
    lines = head(path)
    if re.match(_ALIGNMENT, "\n".join(lines[:2])):
        raise InputError(f"{path}: is an alignment in a format that is not read; save it as FASTA")
    for skipped, line in enumerate(lines):
        for name, pattern in _FIRST_LINES.items():
            if re.match(pattern, line):
                return name, skipped
        if not line.startswith(tuple(_COMMENT_MARKS)) and _holds_sequence(line):
            if looks_like_sequence(line) and any(re.match(">|[+]$", rest) for rest in lines):
                raise InputError(
                    f"{path}, line {skipped + 1}: a sequence comes before the first header; "
                    "give it a header line, or start a title with #"
                )
            break
    return "table", 0


def entries(path: Path, name: str, skipped: int, max_ee: float | None) -> Iterator[Entry]:
    """The records of a file that `sniff` has looked at."""
    if name == "table":
        yield from table_entries(path)
        return
    with opened(path) as text:
        for _ in range(skipped):
            text.readline()
        if name == "fasta":
            for header, letters in SimpleFastaParser(_fasta_lines(path, text, skipped)):
                yield *split_header(header), letters, NO_FIELDS, ""
        elif name == "fastq":
            yield from _reads(path, text, max_ee)
        else:
            yield from map(_entry, _checked(path, name, _annotated(name, text)))


def _holds_sequence(line: str) -> bool:
    """Strictly, since a word in a title can be spelled like a short protein."""
    long_cells = re.findall(r"^\S{12,}$|[^\s,;\"]{20,}", line.strip())
    plain = re.fullmatch("[ACGTUN]+|[acgtun]{4,}", line.strip())
    return bool(plain) or any(map(looks_like_sequence, long_cells))


def _fasta_lines(path: Path, text: TextIO, skipped: int) -> Iterator[str]:
    """Headers and sequence lines. Biopython would take comments and prose for letters."""
    characters = 0
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), skipped + 1):
        line = line.lstrip("\ufeff \t")  # joined files can have a BOM in the middle
        if line.startswith(">"):
            characters = 0
        elif line[:1] in _COMMENT_MARKS:
            continue
        elif " " in line and is_prose(line):
            raise InputError(
                f"{path}, line {number}: {quoted(line.strip())} is text, not a sequence; "
                "remove it, or start it with #"
            )
        if (characters := characters + len(line)) > MAX_LINE:
            raise InputError(
                f"{path}, line {number}: this sequence is past the limit of {MAX_LENGTH:,} "
                "letters; cut out the region to compare"
            )
        yield line


def _reads(path: Path, text: TextIO, max_ee: float | None) -> Iterator[Entry]:
    reads = _checked(path, "fastq", FastqGeneralIterator(text))
    offset = 0
    while batch := list(islice(reads, READS_AT_ONCE)):
        reasons = [""] * len(batch)
        if max_ee is not None:
            qualities = [read[2] for read in batch]
            offset = offset or quality.score_offset(qualities)
            errors = quality.expected_errors(qualities, offset)
            if (unscored := np.isnan(errors)).any():
                raise InputError(
                    f"{path}: read {quoted(batch[unscored.argmax()][0])} has a quality character "
                    "that stands for no score; get an intact copy, or drop max_ee"
                )
            noisy = quality.too_noisy(max_ee)
            reasons = [noisy if error > max_ee else "" for error in errors.tolist()]
        for (header, letters, _), reason in zip(batch, reasons, strict=True):
            yield *split_header(header), letters, NO_FIELDS, reason


def _annotated(name: str, text: TextIO) -> Iterator[Any]:
    scanner = GenBankScanner() if name == "genbank" else EmblScanner()
    records = scanner.parse_records(text, do_features=False)
    while True:
        with warnings.catch_warnings():
            # Odd layouts are harmless, but fewer letters than announced means a cut-off file.
            warnings.simplefilter("ignore", BiopythonParserWarning)
            warnings.filterwarnings("error", "Expected sequence length", BiopythonParserWarning)
            record = next(records, None)
        if record is None:
            return
        yield record


def _entry(record: Any) -> Entry:
    organism = record.annotations.get("organism")
    fields: Mapping[str, str] = {"organism": organism} if organism else NO_FIELDS
    letters = str(record.seq) if record.seq.defined else ""
    return *record_header(record.id, record.description), letters, fields, ""


def _checked(path: Path, name: str, records: Iterable[Any]) -> Iterator[Any]:
    """Biopython's complaints, with the file and the record."""
    done = 0
    try:
        for record in records:
            yield record
            done += 1
    except (ValueError, AssertionError, IndexError, BiopythonParserWarning) as error:
        complaint = " ".join(str(error).split()).rstrip(".")[:200]
        known_as = "GenBank" if name == "genbank" else name.upper()
        raise InputError(
            f"{path}, record {done + 1:,}: not valid {known_as} ({complaint}); "
            "repair that record, or get a whole copy of the file"
        ) from None
