"""Clusters without the matrix.

A min, max or mean cluster within a cut lies inside one connected component of the pairs within
that cut. The components are the min clusters, and each one's own tree gives the others.
"""

from collections.abc import Iterable

import numpy as np

from dendroseq.cuts.clustering import Clustering
from dendroseq.cuts.groups import groups_at
from dendroseq.cuts.partition import Spread, partition
from dendroseq.cuts.spread import measure_spreads
from dendroseq.nearby.reach import Reach
from dendroseq.pairwise.study import Study, scaled_matrix
from dendroseq.trees.api import build_tree


def cut_components(
    study: Study,
    linkage: str,
    components: np.ndarray,
    matrices: Iterable[tuple[np.ndarray, np.ndarray]],
    threads: int,
) -> Clustering:
    """`components` has a line for each height of the settings' reach. `matrices` gives the rows
    and raw distances of each component at the highest, and is not read for min."""
    heights, rows = Reach.of(study.settings).heights, len(study.dataset)
    spreads = [Spread.unknown(rows) for _ in heights]
    groups = components.astype(np.int64)
    if linkage != "min":
        for spread in spreads:
            spread.total[:] = spread.farthest[:] = 0
        for members, values in matrices:
            sequences = [study.dataset.sequences[row] for row in members]
            matrix = scaled_matrix(values, sequences, study.settings)
            tree = build_tree(matrix, linkage, study.dataset.sizes[members])
            inside = [groups_at(tree, height) for height in heights]
            for level, measured in enumerate(measure_spreads(matrix, inside, threads)):
                _, lowest, group = np.unique(inside[level], return_index=True, return_inverse=True)
                groups[level, members] = members[lowest[group]]
                spreads[level].total[members] = measured.total
                spreads[level].farthest[members] = measured.farthest
    levels = [heights.index(float(cut.height)) for cut in study.settings.cuts]
    partitions = [
        partition(study, cut, heights[level], groups[level], spreads[level])
        for cut, level in zip(study.settings.cuts, levels, strict=True)
    ]
    return Clustering(linkage, None, partitions, None, np.nan)
