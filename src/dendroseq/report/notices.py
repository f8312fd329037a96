"""What a careful analyst would notice, each with the setting that addresses it."""

from itertools import compress
from math import inf

import numpy as np

from dendroseq.condensed import evenly, pairs_among
from dendroseq.pairwise.kmers import kmers, strand_support
from dendroseq.pairwise.matrix import Matrix
from dendroseq.reading.letters import ambiguous_count, reverse_complement
from dendroseq.study import Study
from dendroseq.words import counted

MANY_N = 0.01
MOST_ORIENTED = 1000
WINDOW = 400  # letters from the middle, which is the same place on either strand
STRAND_K = 12
MARKER_K = 14  # unrelated sequences seldom share a k-mer this long; one gene in two species does
GENOME_K = 32
PRESET_SAMPLE = 40  # rows
MOST_CORRELATED = 400


def notices(study: Study) -> list[str]:
    """Whole sentences. Large inputs are judged by a sample, and the sentence says so."""
    found = [*study.dataset.remarks, *study.annotation.remarks]
    if study.dataset.kind == "sequences":
        checks = (_better_preset, _many_n, _reversed, _length_driven)
        found += filter(None, (check(study) for check in checks))
    return found


def _better_preset(study: Study) -> str | None:
    """Where plain distances would measure something else than the user means."""
    dataset, settings = study.dataset, study.settings
    if settings.preset or not dataset.nucleotide:
        return None
    if dataset.most_errors == inf:
        return (
            "These reads were not filtered, so many clusters may be sequencing errors. "
            "For amplicons, try preset: otu, or set max_ee."
        )
    if dataset.most_errors or settings.end_gaps != "count" or len(dataset) < 3:
        return None
    sample = dataset.sequences[:: max(1, len(dataset) // PRESET_SAMPLE)]
    if settings.ambiguous == "literal" and _are_ragged_genomes(sample):
        return (
            "These look like near-identical genomes with Ns or ragged ends, which plain "
            "distances count as differences. To count mutations, try preset: outbreak."
        )
    if _are_partial_barcodes(sample):
        return (
            "These look like whole and partial sequences of one marker, so plain distances "
            "mostly measure their lengths. Try preset: barcode."
        )
    return None


def _are_ragged_genomes(sample: list[bytes]) -> bool:
    typical = sample[len(sample) // 2]
    if not 5000 <= len(typical) <= 500_000:  # from small viruses to pox
        return False
    known = kmers(typical, GENOME_K)
    spaced = (kmers(one, GENOME_K, len(typical) // 100) for one in sample)
    alike = [*compress(sample, (len(own & known) > 0.8 * len(own) for own in spaced))]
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
    known = kmers(whole, MARKER_K)
    return sum(not known.isdisjoint(kmers(one, MARKER_K)) for one in sample) >= 0.7 * len(sample)


def _many_n(study: Study) -> str | None:
    if not study.dataset.nucleotide or study.settings.ambiguous == "iupac":
        return None
    sequences = study.dataset.sequences
    shares = np.array([sequence.count(b"N") / len(sequence) for sequence in sequences])
    affected = int((shares > MANY_N).sum())
    # A few slightly uncertain records are normal in any collection.
    if affected < 0.05 * len(sequences) and shares.max() < 10 * MANY_N:
        return None
    return (
        f"{affected:,} of {counted(len(sequences), study.row_noun)} "
        f"{'is' if affected == 1 else 'are'} over {MANY_N:.0%} N (up to {shares.max():.0%}), and "
        "each N counts as a difference. With ambiguous: iupac, N matches any base."
    )


def _reversed(study: Study) -> str | None:
    """Orient each sequence by the k-mers that it shares with those before it."""
    dataset = study.dataset
    if not dataset.nucleotide or study.settings.strand == "both":
        return None
    rows = evenly(len(dataset), MOST_ORIENTED).tolist()
    seen: set[bytes] = set()
    strands: tuple[list[int], list[int]] = ([], [])
    for row in rows:
        start = max(len(dataset.sequences[row]) - WINDOW, 0) // 2
        middle = dataset.sequences[row][start : start + WINDOW]
        plus, minus = strand_support(middle, seen, STRAND_K)
        flipped = minus > max(0.2 * len(middle), 3 * plus, 2 * STRAND_K)
        seen |= kmers(reverse_complement(middle) if flipped else middle, STRAND_K)
        strands[flipped].append(row)
    odd = min(strands, key=len)
    if not odd:
        return None
    among = counted(len(rows), study.row_noun)
    sample = "a sample of " if len(rows) < len(dataset) else ""
    return (
        f"In {sample}{among}, {len(odd):,} {'looks' if len(odd) == 1 else 'look'} "
        f"reverse-complemented ({'namely' if len(odd) == 1 else 'such as'} "
        f"{dataset.names[odd[0]]}). With strand: both, orientation does not matter."
    )


def _length_driven(study: Study) -> str | None:
    settings, matrix, lengths = study.settings, study.distances, study.dataset.lengths
    if not isinstance(matrix, Matrix) or len(matrix) < 5 or settings.end_gaps == "free":
        return None
    first, second = pairs_among(evenly(len(matrix), MOST_CORRELATED))
    distances = matrix.between(first, second)
    forced = settings.gap * np.abs(lengths[first] - lengths[second])
    forced = forced / matrix.scale.of(first, second) if matrix.scale else forced
    if forced.mean() < 0.5 * distances.mean() or not (forced.std() and distances.std()):
        return None
    correlation = np.corrcoef(forced, distances)[0, 1]
    if correlation < 0.8:
        return None
    remedy = "" if settings.normalize else " with normalize: true and cuts as fractions"
    remedy += " (and engine: auto)" * (settings.engine == "rapidfuzz")
    return (
        f"The distances mostly reflect length: their correlation with the difference in length is "
        f"{correlation:.2f}. To compare content, set end_gaps: free{remedy}, or narrow the range "
        "with min_length and max_length."
    )
