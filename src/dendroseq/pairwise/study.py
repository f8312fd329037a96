"""What trees, cuts, figures and exports are made from."""

from dataclasses import dataclass

import numpy as np

from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.annotation import Annotation
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    dataset: Dataset
    annotation: Annotation
    matrix: Matrix | None  # None with `tree: false`


def scaled_matrix(values: np.ndarray, sequences: list[bytes], settings: Settings) -> Matrix:
    """Raw distances between these sequences, read as the settings ask."""
    if not settings.normalize:
        return Matrix(values)
    return Matrix(values, Scoring.of(settings).scale(Pairs(sequences).lengths))
