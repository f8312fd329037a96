"""Places on a plane for the rows: their own coordinates, or principal coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.figures import palette
from dendroseq.figures.sampling import evenly, matrix_of
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.study import Study

MOST_EXACT = 500
LANDMARKS = 250
MOST_PLACED = 6000


@dataclass(frozen=True, eq=False)
class Coordinates:
    rows: np.ndarray  # those that have a place
    places: np.ndarray  # len(rows) x 2
    explained: np.ndarray | None  # each axis's share of the variance; None for own coordinates
    landmarks: int | None = None  # how many rows set the axes, if not all


def coordinates_of(study: Study, partitions: Sequence[Partition]) -> Coordinates:
    """A sample, where one is needed, includes a member of every cluster that has a colour."""
    dataset = study.dataset
    leaders = [each.summary.representative[: len(palette.CLUSTERS)] for each in partitions]
    rows = np.unique(np.concatenate([evenly(len(dataset), MOST_PLACED), *leaders]))
    if dataset.kind == "points" and dataset.numbers.shape[1] <= 2:
        return Coordinates(rows, _two_columns(dataset.numbers[rows]), None)
    return principal_coordinates(matrix_of(study), rows)


def principal_coordinates(matrix: Matrix, rows: np.ndarray) -> Coordinates:
    """Classical scaling of some landmarks; other rows are placed by their distances to those.

    The variance is the sum of the positive eigenvalues: edit distances give negative ones too.
    """
    exact = len(rows) <= MOST_EXACT
    chosen = evenly(len(rows), len(rows) if exact else LANDMARKS)
    squares = matrix.between(rows[:, None], rows[chosen]) ** 2
    squares -= squares[chosen].mean(axis=0)
    products = -0.5 * (squares - squares.mean(axis=1, keepdims=True))
    variances, axes = np.linalg.eigh(products[chosen])

    real = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    places = products @ axes[:, real[:2]] / np.sqrt(variances[real[:2]])
    # An eigenvector's sign is arbitrary, and would differ from one machine to the next.
    places *= np.where((places**3).sum(axis=0) < 0, -1, 1)
    explained = variances[real[:2]] / variances[real].sum()
    landmarks = None if exact else LANDMARKS
    return Coordinates(rows, _two_columns(places), _two_columns(explained[None])[0], landmarks)


def _two_columns(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, 2 - table.shape[1])))
