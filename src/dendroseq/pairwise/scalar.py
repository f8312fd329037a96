"""The `rapidfuzz` engine: a pair at a time, with nothing to compile."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist

from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement

LONG = 2000  # letters, from which a narrow band saves more than `cdist` does by reusing a row
LOPSIDED = 10  # times as long: no band helps, and only `cdist` indexes the shorter sequence
FIRST_BAND = 256  # edits: four machine words, below which a band saves next to nothing


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, threads: int) -> None:
    """Writes the distance of each pair to `out`."""
    for rows, columns in pairs.squares():
        found = _square(pairs, rows, columns, scoring, threads)
        for row, line, offset in zip(
            rows, found, pairs.offsets[rows.start :].tolist(), strict=False
        ):
            start = max(row + 1, columns.start)
            out[offset + start : offset + columns.stop] = line[start - columns.start :]


def each(
    first: Sequence[bytes],
    second: Sequence[bytes],
    scoring: Scoring,
    likely: int = FIRST_BAND,
    threads: int = 1,
) -> np.ndarray:
    """Each of `first` against its counterpart. `likely` is a distance that only saves time.

    The band doubles until it holds the distance (Ukkonen 1985), so near pairs are quick.
    """
    if not scoring.is_bit_parallel:  # then rapidfuzz visits every cell, whatever the band
        return _on_strands(cpdist, first, second, scoring, None, threads)
    found = np.empty(len(first), np.int32)
    a, b = (np.fromiter(map(len, side), np.int64, len(side)) for side in (first, second))
    lopsided = np.maximum(a, b) > LOPSIDED * np.maximum(np.minimum(a, b), LONG)

    against: dict[bytes, list[tuple[int, bytes]]] = defaultdict(list)
    for k in np.flatnonzero(lopsided).tolist():
        shorter, longer = sorted((first[k], second[k]), key=len)
        against[longer].append((k, shorter))
    for longer, partners in against.items():
        places, shorters = map(list, zip(*partners, strict=True))
        found[places] = _on_strands(cdist, shorters, [longer], scoring, None, threads)[:, 0]
    waiting, band = np.flatnonzero(~lopsided), max(likely, 1)
    while len(waiting):
        ours, theirs = ([side[k] for k in waiting.tolist()] for side in (first, second))
        found[waiting] = _on_strands(cpdist, ours, theirs, scoring, band, threads)
        waiting, band = waiting[found[waiting] > band], 2 * band
    return found


def up_to(first: Any, second: Any, scoring: Scoring, limit: int, threads: int) -> np.ndarray:
    """As `each`, but a distance beyond the limit is given as one more than that."""
    return _on_strands(cpdist, first, second, scoring, limit, threads)


def _square(
    pairs: Pairs, rows: range, columns: range, scoring: Scoring, threads: int
) -> np.ndarray:
    """Rows by columns; right wherever the row comes before the column.

    `cdist` has no band and aligns each sequence with itself too, so it gets only the short ones.
    """
    sequences = pairs.sequences
    short = [pairs.lengths[side.start : side.stop] < LONG for side in (rows, columns)]
    first = [*compress(sequences[rows.start : rows.stop], short[0])]
    # Given one list twice, cdist computes each pair once.
    second = (
        first if rows == columns else [*compress(sequences[columns.start : columns.stop], short[1])]
    )
    among_short = _on_strands(cdist, first, second, scoring, None, threads)
    if among_short.shape == (len(rows), len(columns)):
        return among_short

    found = np.zeros((len(rows), len(columns)), np.int32)
    found[np.ix_(*short)] = among_short
    i, j = np.nonzero(np.less.outer(rows, columns) & ~np.outer(*short))
    first = [sequences[rows[k]] for k in i.tolist()]
    second = [sequences[columns[k]] for k in j.tolist()]
    found[i, j] = each(first, second, scoring, _likely_distance(first, second, scoring), threads)
    return found


def _likely_distance(first: Sequence[bytes], second: Sequence[bytes], scoring: Scoring) -> int:
    """What most of these pairs are within, judging by three; of few pairs, by an eighth of each."""
    if not first or not scoring.is_bit_parallel:
        return FIRST_BAND
    some, part = slice(len(first) // 6, None, len(first) // 3 + 1), 1 if len(first) >= 40 else 8
    a, b = ([one[: len(one) // part] for one in side[some]] for side in (first, second))
    return int(1.1 * part * each(a, b, scoring).max())


def _on_strands(
    compare: Any,
    first: Sequence[bytes],
    second: Sequence[bytes],
    scoring: Scoring,
    band: int | None,
    threads: int,
) -> np.ndarray:
    """A distance beyond `band` is given as one more than that."""

    def on(strand: Sequence[bytes], cutoff: int | None) -> np.ndarray:
        return compare(
            first,
            strand,
            scorer=Levenshtein.distance,
            scorer_kwargs={"weights": (scoring.gap, scoring.gap, scoring.mismatch)},
            score_cutoff=cutoff,
            dtype=np.int32,
            workers=threads,
        )

    found = on(second, band)
    if scoring.strand == "both":
        flipped = [reverse_complement(sequence) for sequence in second]
        np.minimum(found, on(flipped, int(found.max(initial=0))), out=found)
    return found
