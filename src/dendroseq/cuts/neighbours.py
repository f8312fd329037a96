"""How far each row is from its nearest and its representative, and each group from the others."""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, uint64
from dendroseq.cuts.clustering import Partition
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.dataset import LEFT_OUT
from dendroseq.search.components import Components
from dendroseq.search.near_pairs import pairs_within
from dendroseq.search.nearest import nearest_others, to_rows
from dendroseq.search.thresholds import Thresholds
from dendroseq.study import Study
from dendroseq.trees.rows import Rows, read_row, rows_of


class Gaps(NamedTuple):
    """Per row or per group. What is unknown is NaN, or LEFT_OUT."""

    nearest: np.ndarray  # int64: another of them; the lowest among equals
    distance: np.ndarray
    diameter: np.ndarray

    @classmethod
    def blank(cls, count: int) -> Gaps:
        return cls(np.full(count, LEFT_OUT), np.full(count, np.inf), np.zeros(count))

    def without(self, unknown: float) -> Gaps:
        """With no nearest at this distance or beyond."""
        known = self.distance < unknown
        return Gaps(
            np.where(known, self.nearest, LEFT_OUT),
            np.where(known, self.distance, np.nan),
            np.where(self.diameter < unknown, self.diameter, np.nan),
        )


def row_gaps(study: Study, threads: int) -> Gaps:
    rows, distances = np.arange(len(study.dataset)), study.distances
    if not isinstance(distances, Components):
        return _measure(study, rows, rows, len(rows))
    nearest = distances.nearest.astype(np.int64)
    if (unknown := nearest == rows).any():
        nearest[unknown] = nearest_others(study.dataset, unknown, study.settings, threads).first[
            unknown
        ]
    found = distances.between(rows, np.where(nearest == LEFT_OUT, rows, nearest))
    return Gaps(nearest, np.where(nearest == LEFT_OUT, np.nan, found), np.zeros(len(rows)))


def to_representatives(study: Study, partition: Partition, threads: int = 1) -> np.ndarray:
    """The distance of each row to its own, and then that of each placed sequence, or NaN."""
    dataset, seeds = study.dataset, np.append(LEFT_OUT, partition.summary.representative)
    return np.append(
        study.distances.between(np.arange(len(dataset)), seeds[partition.labels]),
        to_rows(dataset, dataset.placed, seeds[partition.placed], study.settings, threads),
    )


def group_gaps(study: Study, threads: int) -> Gaps:
    """By the numbers of `Annotation.numbered`, over the records that build the tree."""
    (names, groups), records = study.annotation.numbered, study.dataset.records
    pairs = np.unique(records.kept_rows * len(names) + groups[records.kept])
    rows, groups = np.divmod(pairs[pairs % len(names) > 0], len(names))
    if isinstance(study.distances, Components):
        gaps = _within_the_cuts(study, study.distances, rows, groups, len(names), threads)
    else:
        gaps = _measure(study, rows, groups, len(names))
    gaps.diameter[np.bincount(groups, minlength=len(names)) == 0] = np.nan
    return gaps


def _measure(study: Study, rows: np.ndarray, groups: np.ndarray, count: int) -> Gaps:
    """Row `rows[k]` is in the group `groups[k]`. Rows rise, and may be in several."""
    gaps, n = Gaps.blank(count), len(study.matrix)
    _scan(rows_of(study.matrix), np.arange(n, dtype=np.uint32), rows, groups, np.empty(n), gaps)
    return gaps.without(study.dataset.unlisted or np.inf)


def _within_the_cuts(
    study: Study,
    components: Components,
    rows: np.ndarray,
    groups: np.ndarray,
    count: int,
    threads: int,
) -> Gaps:
    """Only the components that hold several groups have to be searched again."""
    gaps, labels, settings = Gaps.blank(count), components.labels[-1][rows], study.settings
    gaps.diameter[np.bincount(groups, minlength=count) > 1] = np.nan
    mixed = np.bincount(np.unique(labels * np.int64(count) + groups) // count)[labels] > 1
    if mixed.any():
        pairs, groups = Pairs([components.sequences[row] for row in rows[mixed]]), groups[mixed]
        scoring, thresholds = Scoring.of(settings), Thresholds.of(settings)
        for i, j, distances in pairs_within(pairs, scoring, thresholds, settings.engine, threads):
            _note_links(groups[i], groups[j], distances, gaps)
    return gaps.without(np.inf)


@helper
def _note(gaps: Gaps, a: int, b: int, distance: float) -> None:
    nearest, least, _ = gaps
    if distance <= least[a] and (distance < least[a] or b < nearest[a]):
        nearest[a], least[a] = b, distance
    if distance <= least[b] and (distance < least[b] or a < nearest[b]):
        nearest[b], least[b] = a, distance


@compiled
def _note_links(first: np.ndarray, second: np.ndarray, distances: np.ndarray, gaps: Gaps) -> None:
    for k in range(len(distances)):
        if first[k] != second[k]:
            _note(gaps, first[k], second[k], distances[k])


@compiled
def _scan(
    matrix: Rows,
    every: np.ndarray,
    rows: np.ndarray,
    groups: np.ndarray,
    line: np.ndarray,
    gaps: Gaps,
) -> None:
    _, least, diameter = gaps
    for k in range(len(rows)):
        row, group = rows[k], groups[k]
        read_row(matrix, row, every[row:], len(every) - row, line)
        for later in range(uint64(k + 1), uint64(len(rows))):
            distance, other = line[uint64(rows[later] - row)], groups[later]
            if other == group:
                diameter[group] = max(diameter[group], distance)
            elif distance <= max(least[uint64(group)], least[uint64(other)]):
                _note(gaps, group, other, distance)
