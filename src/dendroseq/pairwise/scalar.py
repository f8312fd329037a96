"""The `rapidfuzz` engine: a pair at a time, with nothing to compile."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement

LONG = 2000  # letters, from which rapidfuzz gains by widening a band from a likely distance
FIRST_HINT = 256


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, hint: int | None, threads: int) -> None:
    """Writes the distance of each pair to `out`."""
    for rows, columns in pairs.squares():
        first = pairs.sequences[rows.start : rows.stop]
        # Given one list twice, cdist computes each pair once.
        second = first if rows == columns else pairs.sequences[columns.start : columns.stop]
        if hint is None:
            found = _on_strands(cdist, first, second, scoring, workers=threads)
        else:  # only cpdist heeds a hint
            found = np.zeros((len(rows), len(columns)), np.int32)
            wanted = np.less.outer(rows, columns)
            i, j = (index.tolist() for index in wanted.nonzero())
            found[wanted] = each(
                [first[k] for k in i], [second[k] for k in j], scoring, hint, threads
            )
        for row, line, offset in zip(
            rows, found, pairs.offsets[rows.start :].tolist(), strict=False
        ):
            start = max(row + 1, columns.start)
            out[offset + start : offset + columns.stop] = line[start - columns.start :]


def each(
    first: Sequence[bytes],
    second: Sequence[bytes],
    scoring: Scoring,
    hint: int = FIRST_HINT,
    threads: int = 1,
) -> np.ndarray:
    """Each of `first` against its counterpart. `hint` is a likely distance, and only saves time."""
    return _on_strands(cpdist, first, second, scoring, score_hint=hint, workers=threads)


def likely_distance(pairs: Pairs, scoring: Scoring) -> int | None:
    """A distance that most pairs are within, where knowing one helps rapidfuzz."""
    if np.sort(pairs.lengths)[len(pairs.lengths) // 4] < LONG or scoring.mismatch != scoring.gap:
        return None
    if len(pairs) < 40:
        return FIRST_HINT
    return int(each(*pairs.sample(3)[:2], Scoring()).max() * 1.1 * scoring.gap)


def _on_strands(
    compare: Any, first: Sequence[bytes], second: Sequence[bytes], scoring: Scoring, **options: int
) -> np.ndarray:
    def on(strand: Sequence[bytes], cutoff: int | None) -> np.ndarray:
        return compare(
            first,
            strand,
            scorer=Levenshtein.distance,
            scorer_kwargs={"weights": (scoring.gap, scoring.gap, scoring.mismatch)},
            score_cutoff=cutoff,
            dtype=np.int32,
            **options,
        )

    found = on(second, None)
    if scoring.strand == "both":
        flipped = [reverse_complement(sequence) for sequence in second]
        np.minimum(found, on(flipped, int(found.max(initial=0))), out=found)
    return found
