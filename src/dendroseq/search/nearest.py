"""The nearest rows of each sequence that builds no tree, and the cluster that follows from them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dendroseq.pairwise.engines import compute, each
from dendroseq.pairwise.matrix import Links, within
from dendroseq.pairwise.pairs import Pairs, Sequences
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import Dataset, Placed
from dendroseq.reading.letters import ambiguous_count
from dendroseq.search.near_pairs import pairs_within
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Settings

UNPLACED = 0  # as a cluster's number
PAIRS_AT_ONCE = 2**24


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

    def clusters(self, labels: np.ndarray, height: float) -> np.ndarray:
        """Per sequence, the label of its nearest rows if they agree and are within the height."""
        found, known = np.full(len(self.distances), UNPLACED), ~np.isnan(self.distances)
        if known.any():
            theirs, starts = labels[self.rows], self.starts[:-1][known]
            low, high = np.minimum.reduceat(theirs, starts), np.maximum.reduceat(theirs, starts)
            fits = (low == high) & within(self.distances[known], height)
            found[known] = np.where(fits, low, UNPLACED)
        return found


def compared(part: Dataset | Placed, settings: Settings) -> Sequences:
    """What its distances are computed from."""
    return part.alignment if settings.by_site else part.sequences


def nearest_rows(dataset: Dataset, settings: Settings, threads: int) -> Nearest:
    """For the placed sequences."""
    count = len(dataset.placed.sequences)
    if not count:
        return Nearest()
    # Under an edit distance, a sequence of mostly Ns is near to everything.
    places = np.flatnonzero(
        [settings.by_site or 2 * ambiguous_count(s) <= len(s) for s in dataset.placed.sequences]
    )
    sequences, rows = compared(dataset.placed, settings), compared(dataset, settings)
    pairs = Pairs([*(sequences[place] for place in places), *rows], len(places))
    links: Iterable[Links] = _closest(pairs, settings, threads)
    if len(places) and not (settings.tree or settings.by_site):
        thresholds = Thresholds.of(settings)
        links = pairs_within(pairs, _scoring(settings), thresholds, settings.engine, threads)

    least, kept = np.full(count, np.inf), [np.empty((2, 0), np.int64)]
    for i, j, distances in links:  # a batch has all pairs of its sequences
        np.minimum.at(least, places[i], distances)
        tied = within(distances, least[places[i]])
        kept.append(np.array([places[i], j - len(places)])[:, tied])
    owners, tied_rows = np.concatenate(kept, axis=1)
    starts = owners.searchsorted(np.arange(count + 1))
    return Nearest(np.where(np.isinf(least), np.nan, least), starts, tied_rows)


def to_rows(
    dataset: Dataset, settings: Settings, placed: np.ndarray, rows: np.ndarray, threads: int = 1
) -> np.ndarray:
    """The distance of each of these placed sequences to its row; NaN where it is unknown."""
    first = [compared(dataset.placed, settings)[place] for place in placed]
    second = [compared(dataset, settings)[row] for row in rows]
    raw = each(first, second, _scoring(settings), threads)
    places = np.arange(len(first))
    return _normalized(raw, Pairs([*first, *second]), places, places + len(first), settings)


def _scoring(settings: Settings) -> Scoring:
    return replace(Scoring.of(settings), min_overlap=settings.min_overlap or 0)


def _normalized(
    raw: np.ndarray, pairs: Pairs, i: np.ndarray | int, j: np.ndarray, settings: Settings
) -> np.ndarray:
    return raw / Scoring.of(settings).scale(pairs.lengths).of(i, j) if settings.normalize else raw


def _closest(pairs: Pairs, settings: Settings, threads: int) -> Iterator[Links]:
    """Computes all pairs, and gives those that are the closest of their first sequence."""
    split = pairs.split or 0
    columns = np.arange(split, len(pairs.sequences))
    for start in range(0, split, step := max(32, PAIRS_AT_ONCE // len(columns))):
        rows = range(start, min(start + step, split))
        some = Pairs([*(pairs.sequences[row] for row in rows), *pairs.sequences[split:]], len(rows))
        raw = compute(some, _scoring(settings), settings.engine, threads).reshape(len(rows), -1)
        for row, line in zip(rows, raw, strict=True):
            distances = _normalized(line, pairs, row, columns, settings).astype(float)
            tied = np.flatnonzero(within(distances, np.fmin.reduce(distances)))
            yield np.full(len(tied), row), columns[tied], distances[tied]
