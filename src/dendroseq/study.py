"""What trees, clusters, figures and exports are made from, and what they call it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from dendroseq.errors import SettingsError
from dendroseq.pairwise.matrix import Links, Matrix
from dendroseq.reading.annotation import Annotation
from dendroseq.reading.dataset import Dataset
from dendroseq.search.nearest import Nearest
from dendroseq.settings import Settings
from dendroseq.words import counted

NOUNS = {"sequences": "sequence", "points": "point", "matrix": "item"}


class Distances(Protocol):
    """Between rows, as floats, normalized where the settings say so.

    A `Matrix` looks them up. With `tree: false`, `Components` computes those that are asked for.
    """

    def between(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        """The distance of each pair `i[k]`, `j[k]`; 0 where they are one row."""

    def pairs_within(self, height: float) -> Iterator[Links]:
        """Batches of all pairs i < j within a cut, sorted by i and then j."""


def needs_tree[T](part: T | None) -> T:
    """The matrix, a tree or a curve, which `tree: false` does without."""
    if part is None:
        raise SettingsError(
            "tree: false and directional keep no tree; see the cluster sizes instead"
        )
    return part


def choices(settings: Settings, dataset: Dataset, annotation: Annotation | None) -> list[str]:
    """What was chosen for the user, each with the key that overrides it."""
    said = list(dataset.choices)
    if dataset.findings.partial and settings.normalize and settings.distance == "snp":
        said.append("SNPs are divided by the sites that a pair shares (normalize: true).")
    return said + (annotation.choices if annotation else [])


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    dataset: Dataset
    annotation: Annotation
    distances: Distances
    nearest: Nearest = field(default_factory=Nearest)  # of the placed sequences

    @property
    def matrix(self) -> Matrix:
        return needs_tree(self.distances if isinstance(self.distances, Matrix) else None)

    @property
    def choices(self) -> list[str]:
        return choices(self.settings, self.dataset, self.annotation)

    @property
    def clustered(self) -> int:
        """How many records build the tree."""
        return len(self.dataset.records.kept)

    @property
    def whole_distances(self) -> bool:
        return self.dataset.kind == "sequences" and not self.settings.normalize

    @property
    def noun(self) -> str:
        """For a record."""
        return NOUNS[self.dataset.kind]

    @property
    def row_noun(self) -> str:
        """A row is a `distinct sequence` only where that differs from a record."""
        return f"distinct {self.noun}" if self.clustered > len(self.dataset) else self.noun

    @property
    def census(self) -> str:
        """Such as `418 sequences, 390 distinct`."""
        total, rows = counted(self.clustered, self.noun), len(self.dataset)
        total += f", {rows:,} distinct" * (rows < self.clustered)
        placed = len(self.dataset.placed.records)
        return total + f", and {placed:,} more outside the tree" * bool(placed)

    @property
    def distance_title(self) -> str:
        """The title of a distance axis, with its unit."""
        settings = self.settings
        if settings.kind == "points":
            return f"{settings.metric.capitalize()} distance"
        if settings.kind == "matrix":
            return "Distance"
        if settings.distance == "snp":
            return "p-distance (SNPs per site)" if settings.normalize else "SNP distance (SNPs)"
        if settings.by_site:
            return f"{settings.distance.upper()} distance (substitutions per site)"
        costs = f"mismatch {settings.mismatch}, gap {settings.gap}"
        if settings.normalize:
            unit = "edits per letter" if settings.mismatch == settings.gap else f"0 to 1; {costs}"
            return f"Normalized edit distance ({unit})"
        unit = "edits" if settings.mismatch == settings.gap == 1 else f"cost: {costs}"
        return f"Edit distance ({unit})"

    @property
    def group_title(self) -> str:
        return self.annotation.groupings[0][0]
