"""What one linkage found: its tree, and the clusters at each cut."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dendroseq.reading.dataset import Dataset
from dendroseq.search.nearest import UNPLACED
from dendroseq.settings import Cut
from dendroseq.words import counted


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
    name: np.ndarray  # int64: 7 for C7
    formed_at: np.ndarray
    merges_at: np.ndarray
    stability: np.ndarray


class Change(NamedTuple):
    """A line of changes.tsv, with names as numbers."""

    name: int
    change: str
    before: list[int]
    records_before: int
    records: int


class History(NamedTuple):
    changes: list[Change]
    highest: int  # of all names ever given out


@dataclass(frozen=True, eq=False)
class Partition:
    """The clusters at one cut.

    With a tree, these are the first `rows - clusters` merges. Clusters count from 1, by falling
    abundance and then by lowest row.
    """

    cut: Cut
    height: float  # the cut's own, or for `k=` and `auto` that of the last merge made
    reach: float  # for drawing and placing: the cut's own, or halfway to the next merge
    labels: np.ndarray  # int64 per row
    placed: np.ndarray  # int64 per placed sequence: its cluster, or UNPLACED
    summary: Summary
    silhouette: float  # the mean over all rows, or NaN
    agreement: float  # adjusted Rand index with `color_by`, or NaN
    history: History | None  # with `previous`

    def __len__(self) -> int:
        """The number of clusters."""
        return len(self.summary.records)

    @property
    def singletons(self) -> int:
        """How many clusters hold one record."""
        return int((self.summary.records == 1).sum())

    @property
    def census(self) -> str:
        """Such as `12 clusters (3 singletons)`."""
        return f"{counted(len(self), 'cluster')} ({counted(self.singletons, 'singleton')})"

    @property
    def names(self) -> list[str]:
        return [f"C{name}" for name in self.summary.name.tolist()]

    def name_of(self, cluster: int) -> str:
        return f"C{self.summary.name[cluster - 1]}"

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
class Ranking:
    """The cuts that `auto` found, the best first. There are none without cluster structure."""

    places: list[int]  # on the curve; none for the cut below all merges
    clusters: list[int]
    unrelated: np.ndarray  # along the curve: the silhouette that unrelated sequences reach
    has_outliers: bool  # of interest if there is no cut: whether one would have shed some

    @property
    def best(self) -> int:
        return self.clusters[0] if self.clusters else 1


@dataclass(frozen=True, eq=False)
class Clustering:
    """`tree` and `curve` are None, and `cophenetic` is NaN, with `tree: false`."""

    linkage: str
    tree: np.ndarray | None  # SciPy's linkage matrix
    partitions: list[Partition]
    curve: Curve | None
    cophenetic: float
    ranking: Ranking | None = None  # if a cut is `auto`

    def at(self, cut: str) -> Partition:
        return next(partition for partition in self.partitions if partition.cut.name == cut)
