"""How well clusters match the groups that the user knows."""

import numpy as np

from dendroseq.pairwise.study import Study
from dendroseq.reading.dataset import LEFT_OUT


def agreement(study: Study, labels: np.ndarray) -> float:
    """The adjusted Rand index over the clustered records that have a group; NaN below two."""
    if study.annotation.groups is None:
        return np.nan
    codes = {"": 0}
    groups = np.array([codes.setdefault(name, len(codes)) for name in study.annotation.groups])
    rows = study.dataset.records.rows
    known = (groups > 0) & (rows != LEFT_OUT)
    groups, clusters = groups[known], labels[rows[known]]
    if len(groups) < 2:
        return np.nan
    pairs = len(groups) * (len(groups) - 1) // 2
    in_group, in_cluster = _equal_pairs(groups), _equal_pairs(clusters)
    in_both = _equal_pairs(clusters * len(codes) + groups)
    if in_both == in_group == in_cluster:  # the index would be 0/0 for one cluster or singletons
        return 1.0
    by_chance = in_group * in_cluster
    return 2 * (in_both * pairs - by_chance) / ((in_group + in_cluster) * pairs - 2 * by_chance)


def _equal_pairs(values: np.ndarray) -> int:
    counts = np.unique(values, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2
