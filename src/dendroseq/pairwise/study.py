"""What figures and exports are made from, apart from the clusterings."""

from dataclasses import dataclass

from dendroseq.pairwise.matrix import Matrix
from dendroseq.reading.annotation import Annotation
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    dataset: Dataset
    annotation: Annotation
    matrix: Matrix | None  # None with `tree: false`
