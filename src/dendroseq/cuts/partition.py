"""From groups of rows to numbered clusters, each with its summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dendroseq.condensed import pair_count
from dendroseq.cuts.clustering import Partition, Summary
from dendroseq.cuts.names import follow
from dendroseq.pairwise.matrix import TIE
from dendroseq.reading.previous import earlier_clusters
from dendroseq.search.nearest import UNPLACED
from dendroseq.settings import Cut
from dendroseq.study import Study

NO_ROW = -1
WHOLE = 0.9  # of the length that a cluster's letters are in, on average


@dataclass(frozen=True, eq=False)
class Spread:
    """Per row, how it lies in its cluster. What is undefined or unknown is NaN, or NO_ROW."""

    total: np.ndarray  # the sum of its distances within the cluster
    farthest: np.ndarray  # the largest of them
    neighbour: np.ndarray  # int64: the nearest row outside the cluster; the lowest among equals
    neighbour_distance: np.ndarray
    silhouette: np.ndarray

    @classmethod
    def unknown(cls, rows: int) -> Spread:
        total, farthest, neighbour_distance, silhouette = np.full((4, rows), np.nan)
        return cls(total, farthest, np.full(rows, NO_ROW), neighbour_distance, silhouette)


class Standing(NamedTuple):
    """Per row, how its cluster stands in the tree. What is unknown is NaN."""

    formed_at: np.ndarray
    merges_at: np.ndarray
    stability: np.ndarray

    @classmethod
    def alone(cls, rows: int) -> Standing:
        return cls(np.zeros(rows), np.full(rows, np.nan), np.ones(rows))


def partition(
    study: Study,
    linkage: str,
    cut: Cut,
    height: float,
    reach: float,
    groups: np.ndarray,
    spread: Spread,
    standing: Standing,
) -> Partition:
    """`groups` holds any integer per row, equal within a cluster."""
    dataset, sizes = study.dataset, study.dataset.records.sizes
    _, lowest, unnumbered = np.unique(groups, return_index=True, return_inverse=True)
    unnumbered += 1  # 0 is UNPLACED
    placed = study.nearest.clusters(unnumbered, reach)
    of_records = dataset.per_record(unnumbered, placed, UNPLACED)
    abundance = np.zeros(unnumbered.max() + 1, np.int64)
    np.add.at(abundance, of_records, sizes)
    order = 1 + np.lexsort((lowest, -abundance[1:]))
    numbers = np.append(UNPLACED, order).argsort()
    labels, names, history = numbers[unnumbered], np.arange(1, len(order) + 1), None
    if study.settings.previous:
        earlier = earlier_clusters(Path(study.settings.previous), linkage, cut)
        names, history = follow(dataset.records, numbers[of_records], earlier)
    summary = Summary(
        records=np.bincount(of_records)[order],
        abundance=abundance[order],
        **_statistics(study, labels - 1, spread),
        name=names,
        **{key: per_row[lowest[order - 1]] for key, per_row in standing._asdict().items()},
    )
    return Partition(
        cut=cut,
        height=float(height),
        reach=float(reach),
        labels=labels,
        placed=numbers[placed],
        summary=summary,
        silhouette=float(spread.silhouette.mean()),
        agreement=_adjusted_rand_index(study, numbers[of_records]),
        history=history,
    )


def _statistics(study: Study, cluster: np.ndarray, spread: Spread) -> dict[str, np.ndarray]:
    dataset, members = study.dataset, np.bincount(cluster)
    order, starts = cluster.argsort(kind="stable"), members.cumsum() - members

    def each(reduction: np.ufunc, per_row: np.ndarray) -> np.ndarray:
        return reduction.reduceat(per_row[order], starts)

    rows = np.arange(len(cluster))
    commonest = dataset.sizes == each(np.maximum, dataset.sizes)[cluster]
    if study.settings.by_site or study.settings.preset == "nanopore":
        # A fragment is near to all others, for lack of letters to differ in.
        longest = each(np.maximum, dataset.lengths * commonest)
        usual = each(np.add, dataset.lengths**2.0) / each(np.add, dataset.lengths)
        commonest &= dataset.lengths >= WHOLE * np.minimum(longest, usual)[cluster]
    least_total = each(np.minimum, np.where(commonest, spread.total, np.inf))[cluster]
    # An unknown total compares as false, which leaves all of the commonest rows in the running.
    central = commonest & ~(spread.total > least_total * (1 + TIE))

    gap = each(np.minimum, spread.neighbour_distance)
    closest = spread.neighbour_distance == gap[cluster]
    neighbour = each(np.minimum, np.where(closest, spread.neighbour, len(rows)))

    return {
        "representative": each(np.minimum, np.where(central, rows, len(rows))),
        "diameter": each(np.maximum, spread.farthest),
        "mean_distance": each(np.add, spread.total) / np.maximum(members * (members - 1), 1),
        "nearest": np.append(cluster + 1, 0)[neighbour],
        "nearest_distance": gap,
        "silhouette": each(np.add, spread.silhouette) / members,
    }


def _adjusted_rand_index(study: Study, clusters: np.ndarray) -> float:
    """With `color_by`, over the clustered records that have a group; NaN below two (Hubert and
    Arabie 1985)."""
    if study.annotation.groups is None:
        return np.nan
    names, groups = study.annotation.numbered
    known = (groups > 0) & (clusters != UNPLACED)
    groups, clusters = groups[known], clusters[known]
    if len(groups) < 2:
        return np.nan
    pairs = pair_count(len(groups))
    in_group, in_cluster = _equal_pairs(groups), _equal_pairs(clusters)
    in_both = _equal_pairs(clusters * len(names) + groups)
    if in_both == in_group == in_cluster:  # the index would be 0/0 for one cluster or singletons
        return 1.0
    by_chance = in_group * in_cluster
    return 2 * (in_both * pairs - by_chance) / ((in_group + in_cluster) * pairs - 2 * by_chance)


def _equal_pairs(values: np.ndarray) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2
