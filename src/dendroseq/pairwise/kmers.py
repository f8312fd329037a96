"""The k-mers that sequences share: a quick sign of kinship, and of which strand is meant."""

from dendroseq.reading.letters import reverse_complement


def kmers(sequence: bytes, k: int, step: int = 1) -> set[bytes]:
    """Those that start at every `step`-th letter and hold no N."""
    found = {sequence[at : at + k] for at in range(0, len(sequence) - k + 1, step)}
    return {kmer for kmer in found if b"N" not in kmer} if b"N" in sequence else found


def strand_support(sequence: bytes, known: set[bytes], k: int) -> tuple[int, int]:
    """How many of its k-mers are among the known ones: as it is, and reverse-complemented."""
    return len(kmers(sequence, k) & known), len(kmers(reverse_complement(sequence), k) & known)
