"""What counts as a letter, and which letters are the same."""

import string
from collections.abc import Iterable, Mapping
from typing import Any

from dendroseq.errors import InputError

MAX_LENGTH = 10_000_000

ALPHABET = string.ascii_uppercase.encode() + b"*"
IGNORED = (string.whitespace + string.digits + "-.").encode()
BASES = {
    **{"A": "A", "C": "C", "G": "G", "T": "T", "N": "ACGT"},
    **{"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"},
    **{"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG"},
}
"""The bases that each IUPAC code stands for."""

_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_NUCLEOTIDE_CODES = "".join(BASES).encode() + b"UX"
_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHV", b"TGCAYRMKVHDB")


def clean(raw: bytes) -> bytes:
    """Upper case, without spaces, digits and alignment gaps."""
    return raw.translate(_UPPER, IGNORED)


def strangers(cleaned: bytes) -> bytes:
    """The characters that belong in no sequence."""
    return cleaned.translate(None, ALPHABET)


def is_nucleotide(cleaned: Iterable[bytes]) -> bool:
    """Whether these sequences, taken together, are DNA or RNA and not protein."""
    letters = others = 0
    for sequence in cleaned:
        letters += len(sequence)
        others += len(sequence.translate(None, _NUCLEOTIDE_CODES))
    # A third of a protein's residues are letters that no nucleotide code uses.
    return others <= 0.1 * letters


def as_dna(cleaned: bytes) -> bytes:
    return cleaned.replace(b"U", b"T")


def reverse_complement(cleaned: bytes) -> bytes:
    return cleaned.translate(_COMPLEMENT)[::-1]


def as_bytes(sequence: Any) -> bytes:
    """The characters of a str, bytes, Seq or SeqRecord."""
    sequence = getattr(sequence, "seq", sequence)
    if isinstance(sequence, str):
        return sequence.encode(errors="replace")
    if not hasattr(sequence, "__bytes__") and not isinstance(sequence, bytearray):
        raise InputError(f"expected a str, bytes, Seq or SeqRecord, got {sequence!r:.40}")
    return bytes(sequence)


def fault(cleaned: bytes) -> str:
    """Why this can't be compared, as the rest of a sentence about it; empty if it can."""
    if stray := strangers(cleaned):
        return f"holds {stray.decode(errors='replace')[0]!r}, which is no sequence letter"
    if len(cleaned) > MAX_LENGTH:
        return f"has {len(cleaned):,} letters, past the limit of {MAX_LENGTH:,}"
    return ""


def cleaned(sequences: Iterable[Any]) -> tuple[list[bytes], bool]:
    """Each str, bytes, Seq or SeqRecord ready to compare, and whether they are nucleotide."""
    if isinstance(sequences, str | bytes | Mapping) or hasattr(sequences, "reverse_complement"):
        raise InputError(f"expected a list of sequences, got one {type(sequences).__name__}")
    result = [clean(as_bytes(sequence)) for sequence in sequences]
    for number, sequence in enumerate(result):
        if problem := fault(sequence):
            raise InputError(f"the sequence at index {number} {problem}")
    nucleotide = is_nucleotide(result)
    return [as_dna(sequence) for sequence in result] if nucleotide else result, nucleotide
