"""Distances between points."""

from typing import Any

import numpy as np

from dendroseq.condensed import members_of
from dendroseq.errors import InputError
from dendroseq.reading.dataset import Dataset


def point_distances(dataset: Dataset, metric: str) -> np.ndarray:
    """The condensed matrix over the dataset's rows."""
    from scipy.spatial.distance import pdist

    # Variances are those of all records, though identical points share a row.
    every = dataset.numbers[np.sort(dataset.records.kept_rows)]
    options: dict[str, Any] = {}
    if len(dataset) == 1:
        return np.empty(0)
    try:
        if metric == "seuclidean":
            options["V"] = every.var(axis=0, ddof=1)
        elif metric == "mahalanobis":
            options["VI"] = np.linalg.inv(np.atleast_2d(np.cov(every.T))).T
        with np.errstate(all="ignore"):
            values = pdist(dataset.numbers, metric, **options)
    except ValueError as error:
        raise InputError(
            f"metric: '{metric}' fails on these points ({error}); use another"
        ) from None
    for number in (values.argmin(), values.argmax()):  # each stops at a NaN
        if not -1e-12 < values[number] < np.inf:
            a, b = (dataset.names[row] for row in members_of(number, len(dataset)))
            raise InputError(
                f"metric: '{metric}' gives {values[number]} for the points '{a}' and '{b}'; "
                "remove points or columns that are constant or all zero, or use another metric"
            )
    return np.maximum(values, 0, out=values)
