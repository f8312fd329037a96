"""Samples of rows, so that no figure reads more than a sliver of a large matrix."""

import numpy as np

from dendroseq.errors import SettingsError
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.study import Study


def matrix_of(study: Study) -> Matrix:
    if study.matrix is None:
        raise SettingsError(
            "tree: false keeps no distances to draw; plot the cluster sizes instead"
        )
    return study.matrix


def evenly(rows: int, most: int) -> np.ndarray:
    """One row from each of `most` equal stretches; at random, in case the rows follow a pattern."""
    taken = min(rows, most)
    edges = np.arange(taken + 1) * rows // taken
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def pairs_among(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.triu_indices(len(rows), 1)
    return rows[first], rows[second]
