"""The records of FASTA, FASTQ, GenBank, EMBL, alignment and Sanger files, read with Biopython."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from Bio import AlignIO, BiopythonParserWarning, SeqIO
from Bio.GenBank.Scanner import EmblScanner, GenBankScanner
from Bio.SeqIO.FastaIO import SimpleFastaParser
from Bio.SeqIO.QualityIO import FastqGeneralIterator

from dendroseq.errors import InputError
from dendroseq.reading.files import stem
from dendroseq.reading.letters import MAX_LENGTH, is_prose
from dendroseq.reading.records import NO_FIELDS, Collection, Entry, record_header, split_header
from dendroseq.reading.text import COMMENT_MARKS, MAX_LINE, head, is_decompression_error, opened
from dendroseq.words import quoted

READS_AT_ONCE = 512
_WHICH_MATE = re.compile(r"\s.*|/[12]\b|(RR\d+\.\d+)\.[12]\b")
FORMATS = (
    "fasta",
    "fastq",
    "genbank",
    "embl",
    "clustal",
    "stockholm",
    "nexus",
    "phylip",
    "seq",
    "abi",
)


def entries(collection: Collection, path: Path, name: str, skipped: int) -> Iterator[Entry]:
    """The records of a file that `sniff` has found to be in one of the `FORMATS`."""
    if name == "abi":
        with path.open("rb") as trace:
            for record in _checked(path, name, map(SeqIO.read, [trace], [name], strict=True)):
                yield stem(path), "", str(record.seq), NO_FIELDS, ""
        return
    with opened(path) as text:
        for _ in range(skipped):
            text.readline()
        if name == "fasta":
            yield from _without_match_dots(SimpleFastaParser(_fasta_lines(path, text, skipped)))
        elif name == "fastq":
            yield from _reads(collection, path, text)
        elif name == "seq":
            yield stem(path), "", "".join(_fasta_lines(path, text, skipped)), NO_FIELDS, ""
        else:
            parse = _annotated if name in ("genbank", "embl") else _aligned
            for record in _checked(path, name, parse(name, text)):
                organism = record.annotations.get("organism")
                letters = str(record.seq) if record.seq.defined else ""
                fields = {"organism": organism} if organism else NO_FIELDS
                yield *record_header(record.id, record.description), letters, fields, ""


def refuse_mates(paths: Sequence[Path]) -> None:
    """Two FASTQ files that hold the two ends of the same fragments are not two samples."""
    alike: dict[Path, Path] = {}
    for mate in sorted(paths):
        name = re.sub(r"(?<=[._-])(R?)2(?=[._])", r"\g<1>1", mate.name)
        if (path := alike.setdefault(mate.with_name(name), mate)) != mate:
            first, second = (head(one)[0] for one in (path, mate))
            reads = {_WHICH_MATE.sub(r"\1", line) for line in (first, second)}
            if len(reads) == 1 and re.search(r"R1[._]|^@[SED]RR|:|/1\b", f"{first} {path.name}"):
                raise InputError(
                    f"{path} and {mate.name} are the unmerged mates of paired reads; merge them "
                    "first, as with vsearch --fastq_mergepairs, or give only the R1 files"
                )


def expected_errors(qualities: Sequence[str], offset: int) -> np.ndarray:
    """Per read, the sum of its letters' error probabilities; NaN if a character is no score."""
    probabilities = np.full(256, np.nan)
    printable = np.arange(max(ord("!"), offset - 5), ord("~") + 1)  # Solexa's scores start at -5
    probabilities[printable] = np.minimum(10 ** ((offset - printable) / 10), 1)
    probabilities[ord("\n")] = 0  # ends each read, so that an empty one has a sum too
    lengths = np.fromiter(map(len, qualities), np.int64) + 1
    codes = ("\n".join(qualities) + "\n").encode("latin-1", errors="replace")
    letters = probabilities[np.frombuffer(codes, np.uint8)]
    # Rounded, so that ten letters of Q10 are within one error.
    return np.add.reduceat(letters, np.cumsum(lengths) - lengths).round(9)


def too_noisy(max_ee: float) -> str:
    """Why a read is left out."""
    return f"past max_ee {max_ee:g} in expected errors"


def _fasta_lines(path: Path, text: TextIO, skipped: int) -> Iterator[str]:
    """Headers and sequence lines. Biopython would take comments and prose for letters."""
    characters = 0
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), skipped + 1):
        line = line.lstrip("\ufeff \t")  # joined files can have a BOM in the middle
        if line.startswith(">"):
            characters = 0
        elif line[:1] in COMMENT_MARKS:
            continue
        elif " " in line and is_prose(line):
            raise InputError(
                f"{path}, line {number}: {quoted(line.strip())} is text, not a sequence; "
                "remove it, or start it with #"
            )
        elif ">" in line:
            raise InputError(
                f"{path}, line {number}: a header follows a sequence on one line, as when files "
                "are joined; put a line break before the '>'"
            )
        if (characters := characters + len(line)) > MAX_LINE:
            raise InputError(
                f"{path}, line {number}: this sequence is past the limit of {MAX_LENGTH:,} "
                "letters; cut out the region to compare"
            )
        yield line


def _without_match_dots(records: Iterable[tuple[str, str]]) -> Iterator[Entry]:
    """Alignment editors write a dot for "as in the first record", and never its letter.

    Where a record does share a letter with the first, its dots are gaps.
    """
    first = None
    for header, letters in records:
        first = first or letters
        if "." in letters and len(letters) == len(first) and "." not in first:
            pairs = list(zip(letters, first, strict=True))
            if not any(own.upper() == its.upper() and own in "ACGTUacgtu" for own, its in pairs):
                letters = "".join(its if own == "." else own for own, its in pairs)
        yield *split_header(header), letters, NO_FIELDS, ""


def _reads(collection: Collection, path: Path, text: TextIO) -> Iterator[Entry]:
    reads, lowest = _checked(path, "fastq", FastqGeneralIterator(text)), "~"
    max_ee, offset = collection.settings.max_ee, int(collection.settings.phred)
    for batch in batched(reads, READS_AT_ONCE, strict=False):
        reasons = [""] * len(batch)
        if max_ee is not None:
            qualities = [read[2] for read in batch]
            errors = expected_errors(qualities, offset)
            if (unscored := np.isnan(errors)).any():
                raise InputError(
                    f"{path}: read {quoted(batch[unscored.argmax()][0])} has a quality character "
                    f"that stands for no score with phred: {offset}; check that key and the file"
                )
            noisy = too_noisy(max_ee)
            reasons = [noisy if error > max_ee else "" for error in errors.tolist()]
            lowest = min(lowest + "".join(qualities)) if lowest == "~" else lowest
        for (header, letters, _), reason in zip(batch, reasons, strict=True):
            yield *split_header(header), letters, NO_FIELDS, reason
    doubt = "Scores were read as Phred+33; if these reads are from before 2011, set phred: 64."
    if offset == 33 and ";" <= lowest < "~" and lowest != "I" and doubt not in collection.choices:
        collection.choices.append(doubt)


def _aligned(name: str, text: TextIO) -> Iterator[Any]:
    content = text.read().lstrip()
    if name == "nexus":  # Biopython knows a choice of letters only in round brackets
        content = re.sub(r"\{([ACGTU]+)\}", r"(\1)", content)
    trials = [(name, content)]
    if name == "phylip":
        # Its dialects differ in where a name ends. The right one gives the announced width.
        content, width = re.sub(r"\s*\n\s*", "\n", content, count=1), int(content.split()[1])
        trials = [(f"phylip{dialect}", content) for dialect in ("-relaxed", "", "-sequential")]
        trials.insert(2, ("phylip-relaxed", _unwrapped(content, width)))
    for trial in trials:
        try:
            found = [r for block in AlignIO.parse(io.StringIO(trial[1]), trial[0]) for r in block]
            if name == "phylip" and {len(record) for record in found} != {width}:
                raise ValueError("the sequences are not as long as the first line says")
        except ValueError:
            if trial is trials[-1]:
                raise
        else:
            yield from found
            return


def _unwrapped(phylip: str, width: int) -> str:
    """Each record on one line, as Biopython wants it where names are long."""
    header, _, body = phylip.partition("\n")
    parts, lacking = [header], 0
    for word in body.split():
        parts.append(word if lacking > 0 else f"\n{word} ")
        lacking = lacking - len(word) if lacking > 0 else width
    return "".join(parts)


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


def _checked(path: Path, name: str, records: Iterable[Any]) -> Iterator[Any]:
    """Biopython's complaints, with the file and the record."""
    done = 0
    try:
        for record in records:
            yield record
            done += 1
    except Exception as error:  # its parsers raise many kinds
        if is_decompression_error(error) and name != "abi":
            raise
        complaint = " ".join(str(error).split()).rstrip(".")[:200]
        known_as = "GenBank" if name == "genbank" else name.upper()
        raise InputError(
            f"{path}, record {done + 1:,}: not valid {known_as} ({complaint}); "
            "repair that record, or get a whole copy of the file"
        ) from None
