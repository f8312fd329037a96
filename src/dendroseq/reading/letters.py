"""What counts as a letter, and which letters are the same."""

import string
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from Bio.Data.IUPACData import ambiguous_dna_complement, ambiguous_dna_letters, ambiguous_dna_values

from dendroseq.errors import InputError

MAX_LENGTH = 10_000_000

ALPHABET = string.ascii_uppercase.encode() + b"*"
UNKNOWN = b"?~*X"  # in a file of nucleotides, each of these is an N
IGNORED = (string.whitespace + string.digits + "-.").encode()
BASES = {code: ambiguous_dna_values[code] for code in ambiguous_dna_letters}
"""The bases that each IUPAC code stands for."""

_NUCLEOTIDE_CODES = "".join(BASES).encode() + b"U" + UNKNOWN
_UPPER = bytes.maketrans(string.ascii_lowercase.encode(), string.ascii_uppercase.encode())
_AS_N, _AS_X = bytes.maketrans(UNKNOWN + b"x", b"NNNNn"), bytes.maketrans(b"?~", b"XX")
_COMPLEMENT = bytes.maketrans(
    *("".join(side).encode() for side in zip(*ambiguous_dna_complement.items(), strict=True))
)


def only_letters(raw: bytes) -> bytes:
    """Without spaces, digits and alignment gaps."""
    if not raw.isascii():  # text copied from a page has no-break spaces
        raw = "".join(raw.decode(errors="replace").split()).encode()
    return raw if raw.isalpha() else raw.translate(None, IGNORED)


def clean(raw: bytes) -> bytes:
    """Upper case, without spaces, digits and alignment gaps."""
    return only_letters(raw).translate(_UPPER)


def with_gaps(raw: bytes) -> bytes:
    """As `clean`, but with `-` for each alignment gap."""
    kept = raw.translate(_UPPER, (string.whitespace + string.digits).encode()).replace(b".", b"-")
    return kept if kept.isascii() else kept.decode("ascii", "ignore").encode()


def fault(cleaned: bytes, alphabet: bytes = ALPHABET) -> str:
    """Why this can't be compared, as the rest of a sentence about it; empty if it can."""
    if not cleaned.isalpha() and (stray := cleaned.translate(None, alphabet)):
        character = stray.decode(errors="replace")[0]
        return f"holds {character!r}, which is no sequence letter; remove or replace it"
    if len(cleaned) > MAX_LENGTH:
        return (
            f"has {len(cleaned):,} letters, past the limit of {MAX_LENGTH:,}; "
            "cut out the region to compare"
        )
    return ""


def protein_letters(cleaned: bytes) -> bytes:
    """The letters that no nucleotide code uses. They make up a third of a protein."""
    return cleaned.translate(None, _NUCLEOTIDE_CODES)


def ambiguous_count(cleaned: bytes) -> int:
    return len(cleaned.translate(None, b"ACGT"))


def with_other_letters(sequences: Sequence[bytes], usual: bytes = b"ACGT") -> list[int]:
    """The places of those that hold any. Short ones are cleared a thousand at a time."""
    return [
        place
        for start in range(0, len(sequences), 1000)
        if len(sequences[start]) > 100
        or b"".join(sequences[start : start + 1000]).translate(None, usual)
        for place, sequence in enumerate(sequences[start : start + 1000], start)
        if sequence.translate(None, usual)
    ]


def is_nucleotide(cleaned: Iterable[bytes]) -> bool:
    """Whether these sequences, taken together, are DNA or RNA and not protein."""
    letters = others = 0
    for sequence in cleaned:
        letters += len(sequence)
        others += len(protein_letters(sequence))
    return others <= 0.1 * letters


def surely_protein(cleaned: bytes) -> bool:
    return len(cleaned) >= 20 and len(protein_letters(cleaned)) > 0.2 * len(cleaned)


def surely_dna(cleaned: bytes) -> bool:
    return len(cleaned) >= 20 and set(as_dna(cleaned)) - set(b"N" + UNKNOWN) == set(b"ACGT")


def looks_like_sequence(text: str) -> bool:
    """Whether text that nothing marks as a sequence can be taken for one, and not for words."""
    cleaned = clean(text.encode()).translate(None, b"?~")
    if not cleaned or fault(cleaned) or (1 < len(text) < 12 and text.istitle() and text.isalpha()):
        return False
    if not protein_letters(cleaned) and 4 * len(cleaned.translate(None, b"ACGTUN")) <= len(cleaned):
        return len(cleaned) > sum(map(str.isdigit, text[:20]))
    # Words have the letters O and U; proteins hardly ever do.
    rare = len(cleaned) - len(cleaned.translate(None, b"BJOUZ"))
    return text.isupper() and len(cleaned) >= 8 and " " not in text and 20 * rare < len(cleaned)


def is_prose(line: str) -> bool:
    """Whether a line holds words, rather than letters in blocks or with numbers."""
    words = [word for word in line.split() if not word.isdigit()]
    if len(words) < 2 or is_nucleotide([clean(line.encode())]):
        return False
    uneven = len({len(word) for word in words[:-1]}) > 2
    return "O" in line.upper() or uneven or (len(words[0]) != 10 and not line.isupper())


def as_dna(cleaned: bytes) -> bytes:
    return cleaned.replace(b"U", b"T")


def with_unknowns(letters: bytes, nucleotide: bool) -> bytes:
    """With N, or in a protein X, for each way of writing an unknown letter."""
    spelled = letters.translate(_AS_N if nucleotide else _AS_X)
    return letters if spelled == letters else spelled  # one copy in memory serves


def reverse_complement(cleaned: bytes) -> bytes:
    return cleaned.translate(_COMPLEMENT)[::-1]


def as_bytes(sequence: Any) -> bytes:
    """The characters of a str, bytes, Seq or SeqRecord."""
    if isinstance(sequence, str):
        return sequence.encode(errors="replace")
    letters = getattr(sequence, "seq", sequence)
    if not (hasattr(letters, "__bytes__") or isinstance(letters, bytearray)):
        raise InputError(f"expected a str, bytes, Seq or SeqRecord, got {type(letters).__name__}")
    return bytes(letters) if getattr(letters, "defined", True) else b""


def several(sequences: Any) -> Iterable[Any]:
    """Refuses what would pass for a list of sequences by its letters, keys or column names."""
    single = isinstance(sequences, str | bytes | Mapping) or not isinstance(sequences, Iterable)
    if single or type(sequences).__name__ in ("Seq", "MutableSeq", "SeqRecord", "DataFrame"):
        raise InputError(f"expected a list of sequences, got one {type(sequences).__name__}")
    return sequences


def cleaned(sequences: Iterable[Any]) -> tuple[list[bytes], bool]:
    """Each str, bytes, Seq or SeqRecord ready to compare, and whether they are nucleotide."""
    result = [as_bytes(sequence) for sequence in several(sequences)]
    odd = with_other_letters(result, b"ACGTN")
    if max(map(len, result), default=0) > MAX_LENGTH:
        odd = list(range(len(result)))
    for index in odd:
        result[index] = clean(result[index])
        if problem := fault(result[index]):
            raise InputError(f"the sequence at index {index} {problem}")
    nucleotide = not odd or is_nucleotide(result)
    return [as_dna(sequence) for sequence in result] if nucleotide else result, nucleotide
