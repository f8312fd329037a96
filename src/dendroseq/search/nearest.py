"""The nearest rows of sequences that build no tree, and the cluster that follows from them.

Most have a row close by, and the search within a small distance skips nearly all pairs. So the
distance is widened step by step, for those that have found none yet.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from dendroseq.pairwise.engines import compute, each
from dendroseq.pairwise.matrix import Links, within
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import LEFT_OUT, Dataset, Placed, Records
from dendroseq.reading.letters import ambiguous_count
from dendroseq.search.near_pairs import pairs_within
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Settings

UNPLACED = 0  # as a cluster's number
PAIRS_AT_ONCE = 2**24
RADII = 0.03, 0.07, 0.12  # of the length; beyond them, computing all pairs is as quick
WORTH_WIDENING = 1e11  # cells


@dataclass(frozen=True, eq=False)
class Nearest:
    """Sequence i has the rows `rows[starts[i]:starts[i + 1]]`, which tie, at `distances[i]`.

    That is NaN where no distance is known or, with `tree: false`, none is within the cuts.
    """

    distances: np.ndarray = field(default_factory=lambda: np.empty(0))
    starts: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    def of(self, sequence: int) -> np.ndarray:
        return self.rows[self.starts[sequence] : self.starts[sequence + 1]]

    @property
    def first(self) -> np.ndarray:
        """Per sequence, the lowest of its rows, or LEFT_OUT."""
        return np.where(
            np.isnan(self.distances), LEFT_OUT, np.append(self.rows, 0)[self.starts[:-1]]
        )

    def clusters(self, labels: np.ndarray, height: float) -> np.ndarray:
        """Per sequence, the label of its nearest rows if they agree and are within the height."""
        found, known = np.full(len(self.distances), UNPLACED), ~np.isnan(self.distances)
        if known.any():
            theirs, starts = labels[self.rows], self.starts[:-1][known]
            low, high = np.minimum.reduceat(theirs, starts), np.maximum.reduceat(theirs, starts)
            fits = (low == high) & within(self.distances[known], height)
            found[known] = np.where(fits, low, UNPLACED)
        return found


@dataclass(frozen=True, eq=False)
class Queries:
    records: Records
    sequences: Placed
    nearest: Nearest


def compared(part: Dataset | Placed, settings: Settings) -> Sequences:
    """What its distances are computed from."""
    return part.alignment if settings.by_site else part.sequences


def nearest_rows(dataset: Dataset, outside: Placed, settings: Settings, threads: int) -> Nearest:
    """For the placed sequences or the queries."""
    if not outside.sequences:
        return Nearest()
    # Under an edit distance, a sequence of mostly Ns is near to everything.
    vague = settings.ambiguous == "iupac" and not settings.by_site
    wanted = [not vague or 2 * ambiguous_count(one) <= len(one) for one in outside.sequences]
    sequences, rows = compared(outside, settings), compared(dataset, settings)
    return _nearest(sequences, np.array(wanted), rows, settings, threads)


def nearest_others(
    dataset: Dataset, wanted: np.ndarray, settings: Settings, threads: int
) -> Nearest:
    """For some of the rows themselves."""
    rows = compared(dataset, settings)
    return _nearest(rows, wanted, rows, settings, threads)


def to_rows(
    dataset: Dataset, outside: Placed, rows: np.ndarray, settings: Settings, threads: int = 1
) -> np.ndarray:
    """The distance of each sequence to its row; NaN where that is unknown or LEFT_OUT."""
    found, places = np.full(len(rows), np.nan), np.flatnonzero(rows != LEFT_OUT)
    places = places[rows[places].argsort(kind="stable")]
    first = [compared(outside, settings)[place] for place in places]
    second = [compared(dataset, settings)[row] for row in rows[places]]
    raw, order = each(first, second, _scoring(settings), threads), np.arange(len(places))
    found[places] = _normalized(raw, Pairs([*first, *second]), order, order + len(order), settings)
    return found


def _nearest(
    sequences: Sequences, wanted: np.ndarray, rows: Sequences, settings: Settings, threads: int
) -> Nearest:
    least, kept = np.full(len(sequences), np.inf), [np.empty((2, 0), np.int64)]
    for radius in _radii(Pairs([*compress(sequences, wanted), *rows], int(wanted.sum())), settings):
        if not len(places := np.flatnonzero(wanted & np.isinf(least))):
            break
        pairs = Pairs([*(sequences[place] for place in places), *rows], len(places))
        links = _all_pairs(pairs, settings, threads)
        if radius < np.inf:
            thresholds = Thresholds((radius,), settings.normalize)
            links = pairs_within(pairs, _scoring(settings), thresholds, settings.engine, threads)
        for i, j, distances in links:  # a batch has all pairs of its sequences
            i, j = places[i], j - len(places)
            distances = np.where(i == j, np.nan, distances) if sequences is rows else distances
            np.fmin.at(least, i, distances)
            tied = within(distances, least[i])
            kept.append(np.array([i[tied], j[tied]]))
    owners, tied_rows = np.concatenate(kept, axis=1)
    order = np.lexsort((tied_rows, owners))
    starts = owners[order].searchsorted(np.arange(len(least) + 1))
    return Nearest(np.where(np.isinf(least), np.nan, least), starts, tied_rows[order])


def _radii(pairs: Pairs, settings: Settings) -> list[float]:
    if settings.by_site:
        return [np.inf]
    last = np.inf if settings.tree else Thresholds.of(settings).heights[-1]
    if settings.engine == "rapidfuzz" or pairs.cells < WORTH_WIDENING:
        return [last]
    unit = np.median(pairs.lengths[: pairs.split]) * min(settings.mismatch, settings.gap)
    radii = np.array(RADII) * (1 if settings.normalize else unit)
    return [*radii[2 * radii <= last].tolist(), last]


def _scoring(settings: Settings) -> Scoring:
    return replace(Scoring.of(settings), min_overlap=settings.min_overlap or 0)


def _normalized(
    raw: np.ndarray, pairs: Pairs, i: np.ndarray | int, j: np.ndarray, settings: Settings
) -> np.ndarray:
    return raw / Scoring.of(settings).scale(pairs.lengths).of(i, j) if settings.normalize else raw


def _all_pairs(pairs: Pairs, settings: Settings, threads: int) -> Iterator[Links]:
    """Computes them, and gives each sequence's nearest: the two, since one may be itself."""
    split = pairs.split or 0
    columns = np.arange(split, len(pairs.sequences))
    for start in range(0, split, step := max(32, PAIRS_AT_ONCE // len(columns))):
        rows = range(start, min(start + step, split))
        some = Pairs([*(pairs.sequences[row] for row in rows), *pairs.sequences[split:]], len(rows))
        raw = compute(some, _scoring(settings), settings.engine, threads).reshape(len(rows), -1)
        for row, line in zip(rows, raw, strict=True):
            distances = _normalized(line, pairs, row, columns, settings).astype(float)
            two = np.partition(distances, min(1, len(distances) - 1))[:2]
            tied = np.flatnonzero(within(distances, np.fmax.reduce(two)))
            yield np.full(len(tied), row), columns[tied], distances[tied]
