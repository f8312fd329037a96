"""From a grouping of rows to numbered clusters, each with its summary."""

from dataclasses import dataclass

import numpy as np

from dendroseq.cuts.agreement import agreement
from dendroseq.cuts.clustering import Partition, Summary
from dendroseq.cuts.groups import number_clusters
from dendroseq.pairwise.study import Study
from dendroseq.pairwise.ties import TIE
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.settings import Cut

NO_ROW = -1


@dataclass(frozen=True, eq=False)
class Spread:
    """Per row, how it lies in its cluster. What is undefined or unknown is NaN, or NO_ROW."""

    total: np.ndarray  # the sum of its distances within the cluster
    farthest: np.ndarray  # the largest of them
    neighbour: np.ndarray  # int64: the nearest row outside the cluster; the lowest among equals
    neighbour_distance: np.ndarray
    silhouette: np.ndarray

    @classmethod
    def unknown(cls, rows: int) -> "Spread":
        total, farthest, neighbour_distance, silhouette = np.full((4, rows), np.nan)
        return cls(total, farthest, np.full(rows, NO_ROW), neighbour_distance, silhouette)


def partition(
    study: Study, cut: Cut, height: float, groups: np.ndarray, spread: Spread
) -> Partition:
    """`groups` holds any integer per row, equal within a cluster."""
    labels = number_clusters(groups, study.dataset.sizes)
    return Partition(
        cut=cut,
        height=float(height),
        labels=labels,
        summary=_summary(study.dataset, labels - 1, spread),
        silhouette=float(spread.silhouette.mean()),
        agreement=agreement(study, labels),
    )


def _summary(dataset: Dataset, cluster: np.ndarray, spread: Spread) -> Summary:
    members = np.bincount(cluster)
    order, starts = cluster.argsort(kind="stable"), members.cumsum() - members

    def each(reduction: np.ufunc, per_row: np.ndarray) -> np.ndarray:
        return reduction.reduceat(per_row[order], starts)

    rows = np.arange(len(cluster))
    commonest = dataset.sizes == each(np.maximum, dataset.sizes)[cluster]
    least_total = each(np.minimum, np.where(commonest, spread.total, np.inf))[cluster]
    # An unknown total compares as false, which leaves all of the commonest rows in the running.
    central = commonest & ~(spread.total > least_total * (1 + TIE))

    gap = each(np.minimum, spread.neighbour_distance)
    closest = spread.neighbour_distance == gap[cluster]
    neighbour = each(np.minimum, np.where(closest, spread.neighbour, len(rows)))

    record_rows = dataset.records.rows
    return Summary(
        records=np.bincount(cluster[record_rows[record_rows != LEFT_OUT]]),
        abundance=each(np.add, dataset.sizes),
        representative=each(np.minimum, np.where(central, rows, len(rows))),
        diameter=each(np.maximum, spread.farthest),
        mean_distance=each(np.add, spread.total) / np.maximum(members * (members - 1), 1),
        nearest=np.append(cluster + 1, 0)[neighbour],
        nearest_distance=gap,
        silhouette=each(np.add, spread.silhouette) / members,
    )
