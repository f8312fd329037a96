"""What counts as a letter, and which letters are the same."""

import string
from collections.abc import Iterable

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
_COMPLEMENT = bytes.maketrans(b"ACGTRYKMBDHV", b"TGCAYRMKVHDB")


def clean(raw: bytes) -> bytes:
    """Upper case, without spaces, digits and alignment gaps."""
    return raw.translate(_UPPER, IGNORED)


def strangers(cleaned: bytes) -> bytes:
    """The characters that belong in no sequence."""
    return cleaned.translate(None, ALPHABET)


def is_nucleotide(cleaned: Iterable[bytes]) -> bool:
    """Whether these sequences, taken together, are DNA or RNA and not protein."""
    codes = "".join(BASES).encode() + b"UX"
    letters = others = 0
    for sequence in cleaned:
        letters += len(sequence)
        others += len(sequence.translate(None, codes))
    # A third of a protein's residues are letters that no nucleotide code uses.
    return others <= 0.1 * letters


def as_dna(cleaned: bytes) -> bytes:
    return cleaned.replace(b"U", b"T")


def reverse_complement(cleaned: bytes) -> bytes:
    return cleaned.translate(_COMPLEMENT)[::-1]
