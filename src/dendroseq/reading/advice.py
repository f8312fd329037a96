"""Point to a preset where plain distances would measure something else than the user means."""

from collections.abc import Iterator

from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import ambiguous_count
from dendroseq.settings import Settings

SAMPLE = 40  # the rows that are looked at
WORD = 14  # unrelated sequences seldom share a word this long; one gene in two species does


def preset_advice(dataset: Dataset, settings: Settings, raw_reads: bool) -> Iterator[str]:
    if settings.preset or not dataset.nucleotide:
        return
    if raw_reads:
        if settings.max_ee is None:
            yield (
                "These reads were not filtered, so many clusters may be sequencing errors. "
                "For amplicons, try preset: otu, or set max_ee."
            )
    elif settings.end_gaps == "count" and len(dataset) >= 3:
        sample = dataset.sequences[:: max(1, len(dataset) // SAMPLE)]
        if settings.ambiguous == "literal" and _are_ragged_genomes(sample):
            yield (
                "These look like near-identical genomes with Ns or ragged ends, which plain "
                "distances count as differences. To count mutations, try preset: outbreak."
            )
        elif _are_partial_barcodes(sample):
            yield (
                "These look like whole and partial sequences of one marker, so plain distances "
                "mostly measure their lengths. Try preset: barcode."
            )


def _are_ragged_genomes(sample: list[bytes]) -> bool:
    typical = sample[len(sample) // 2]
    if not 5000 <= len(typical) <= 500_000:  # from small viruses to pox
        return False
    words = _words(typical, 32, 1)
    alike = [one for one in sample if _shared(one, words, 32, len(typical) // 100) > 0.8]
    flawed = any(
        ambiguous_count(one) or one[:32] != typical[:32] or one[-32:] != typical[-32:]
        for one in alike
    )
    return flawed and len(alike) >= 0.8 * len(sample)


def _are_partial_barcodes(sample: list[bytes]) -> bool:
    whole = sample[int(0.9 * len(sample))]
    partial = [one for one in sample if len(one) < 0.8 * len(whole)]
    if not 500 <= len(whole) <= 2500 or len(partial) < 0.1 * len(sample):
        return False
    words = _words(whole, WORD, 1)
    return sum(_shared(one, words, WORD, 1) > 0 for one in sample) >= 0.7 * len(sample)


def _shared(sequence: bytes, words: set[bytes], length: int, step: int) -> float:
    """The share of a sequence's plain words, from all along it, that are among `words`."""
    own = _words(sequence, length, step)
    return len(own & words) / max(len(own), 1)


def _words(sequence: bytes, length: int, step: int) -> set[bytes]:
    found = (sequence[at : at + length] for at in range(0, len(sequence) - length + 1, step))
    return {word for word in found if b"N" not in word}
