"""What one linkage found: its tree, and the clusters at each cut."""

from dataclasses import dataclass

import numpy as np

from dendroseq.reading.dataset import Dataset
from dendroseq.search.nearest import UNPLACED
from dendroseq.settings import Cut


@dataclass(frozen=True, eq=False)
class Summary:
    """One entry per cluster, cluster 1 first. Only the two counts include placed records.

    What is undefined or was never computed is NaN, or 0 in `nearest`.
    """

    records: np.ndarray  # int64
    abundance: np.ndarray  # int64
    representative: np.ndarray  # int64: a row
    diameter: np.ndarray
    mean_distance: np.ndarray
    nearest: np.ndarray  # int64: the cluster that holds the closest outside row
    nearest_distance: np.ndarray
    silhouette: np.ndarray


@dataclass(frozen=True, eq=False)
class Partition:
    """The clusters at one cut.

    With a tree, these are the first `rows - clusters` merges. Clusters count from 1, by falling
    abundance and then by lowest row.
    """

    cut: Cut
    height: float  # the cut's own, or for `k=` and `auto` that of the last merge made
    labels: np.ndarray  # int64 per row
    placed: np.ndarray  # int64 per placed sequence: its cluster, or UNPLACED
    summary: Summary
    silhouette: float  # the mean over all rows, or NaN
    agreement: float  # adjusted Rand index with `color_by`, or NaN

    def __len__(self) -> int:
        """The number of clusters."""
        return len(self.summary.records)

    def of_records(self, dataset: Dataset) -> np.ndarray:
        """Per input record, its cluster; UNPLACED also for one that was left out."""
        return dataset.per_record(self.labels, self.placed, UNPLACED)

    def unplaced(self, dataset: Dataset) -> int:
        """How many placed records got no cluster."""
        return int((self.placed[dataset.placed.held] == UNPLACED).sum())


@dataclass(frozen=True, eq=False)
class Curve:
    """One entry per distinct merge height, rising: what a cut there would give."""

    heights: np.ndarray
    clusters: np.ndarray  # int64
    silhouettes: np.ndarray  # NaN for one cluster


@dataclass(frozen=True, eq=False)
class Clustering:
    """`tree` and `curve` are None, and `cophenetic` is NaN, with `tree: false`."""

    linkage: str
    tree: np.ndarray | None  # SciPy's linkage matrix
    partitions: list[Partition]
    curve: Curve | None
    cophenetic: float

    def at(self, cut: str) -> Partition:
        return next(partition for partition in self.partitions if partition.cut.name == cut)
