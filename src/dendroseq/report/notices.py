"""What a careful analyst would notice, each with the setting that addresses it."""

import numpy as np

from dendroseq.figures.sampling import evenly, pairs_among
from dendroseq.figures.wording import row_noun
from dendroseq.pairwise.study import Study
from dendroseq.reading.letters import reverse_complement
from dendroseq.words import counted

MANY_N = 0.01
MOST_ORIENTED = 1000
WINDOW = 400  # letters from the middle, which is the same place on either strand
WORD = 12
MOST_CORRELATED = 400

_BASE_CODES = bytes.maketrans(b"ACGT", bytes(range(4)))


def notices(study: Study) -> list[str]:
    """Whole sentences. Large inputs are judged by a sample, and the sentence says so."""
    found = [*study.dataset.remarks, *study.annotation.remarks]
    if study.dataset.kind == "sequences":
        checks = (_many_n, _reversed, _length_driven)
        found += filter(None, (check(study) for check in checks))
    return found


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
        f"{affected:,} of {counted(len(sequences), row_noun(study))} "
        f"{'is' if affected == 1 else 'are'} over {MANY_N:.0%} N (up to {shares.max():.0%}), and "
        "each N counts as a difference. With ambiguous: iupac, N matches any base."
    )


def _reversed(study: Study) -> str | None:
    """Orient each sequence by the words that it shares with those before it."""
    dataset = study.dataset
    if not dataset.nucleotide or study.settings.strand == "both":
        return None
    rows = evenly(len(dataset), MOST_ORIENTED).tolist()
    seen = np.zeros(4**WORD, bool)
    strands: tuple[list[int], list[int]] = ([], [])
    for row in rows:
        start = max(len(dataset.sequences[row]) - WINDOW, 0) // 2
        middle = dataset.sequences[row][start : start + WINDOW]
        words, other_way = _words(middle), _words(reverse_complement(middle))
        support = int(seen[other_way].sum())
        flipped = support > max(0.2 * len(words), 3 * int(seen[words].sum()), 2 * WORD)
        seen[other_way if flipped else words] = True
        strands[flipped].append(row)
    odd = min(strands, key=len)
    if not odd:
        return None
    among = counted(len(rows), row_noun(study))
    sample = "a sample of " if len(rows) < len(dataset) else ""
    return (
        f"In {sample}{among}, {len(odd):,} {'looks' if len(odd) == 1 else 'look'} "
        f"reverse-complemented ({'namely' if len(odd) == 1 else 'such as'} "
        f"{dataset.names[odd[0]]}). With strand: both, orientation does not matter."
    )


def _words(sequence: bytes) -> np.ndarray:
    """Each word as a number, ambiguous letters skipped."""
    codes = np.frombuffer(sequence.translate(_BASE_CODES), np.uint8)
    codes = codes[codes < 4]
    if len(codes) < WORD:
        return np.zeros(0, np.int64)
    return np.convolve(codes, 4.0 ** np.arange(WORD), "valid").astype(np.int64)


def _length_driven(study: Study) -> str | None:
    settings, matrix = study.settings, study.matrix
    if matrix is None or len(matrix) < 5 or settings.end_gaps == "free":
        return None
    first, second = pairs_among(evenly(len(matrix), MOST_CORRELATED))
    lengths = np.array([len(sequence) for sequence in study.dataset.sequences])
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
