"""Cut one linkage at all of the requested places: through its tree, or component by component."""

from collections.abc import Iterable

import numpy as np

from dendroseq.cuts.clustering import Clustering, Curve
from dendroseq.cuts.curve import silhouette_curve
from dendroseq.cuts.partition import Spread, partition
from dendroseq.cuts.spread import measure_spreads
from dendroseq.pairwise.matrix import within
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Cut
from dendroseq.study import Study
from dendroseq.trees.linkage import build_tree

SAME_SILHOUETTE = 1e-10


def cut_tree(study: Study, linkage: str, tree: np.ndarray, threads: int = 1) -> Clustering:
    """The clusters at each cut of the settings. `threads` changes no result."""
    cuts = study.settings.cuts
    curve, cophenetic = silhouette_curve(study.matrix, tree, threads)
    places = [_place(cut, tree, curve) for cut in cuts]
    groupings = [groups_after(tree, merges) for merges, _ in places]
    if study.dataset.unlisted:  # the pairs that a list lacks would decide these
        spreads = [Spread.unknown(len(tree) + 1) for _ in cuts]
        curve.silhouettes[:] = cophenetic = np.nan
    else:
        spreads = measure_spreads(study.matrix, groupings, threads)
    partitions = [
        partition(study, cut, height, groups, spread)
        for cut, (_, height), groups, spread in zip(cuts, places, groupings, spreads, strict=True)
    ]
    return Clustering(linkage, tree, partitions, curve, cophenetic)


def _place(cut: Cut, tree: np.ndarray, curve: Curve) -> tuple[int, float]:
    """How many merges the cut keeps, and its height."""
    if cut.is_threshold:
        return _merges_within(tree, float(cut.height)), float(cut.height)
    merges = len(tree) + 1 - (cut.count if cut.form == "count" else _best_count(curve))
    return merges, tree[merges - 1, 2] if merges else 0.0


def _best_count(curve: Curve) -> int:
    """The clusters at the lowest height with the best silhouette; 1 if no height divides."""
    scores = curve.silhouettes[:-1]
    if not len(scores):
        return 1
    return int(curve.clusters[np.argmax(scores >= scores.max() - SAME_SILHOUETTE)])


def cut_components(
    study: Study,
    linkage: str,
    components: np.ndarray,
    matrices: Iterable[tuple[np.ndarray, np.ndarray]],
    threads: int,
) -> Clustering:
    """`components` has a line for each threshold. `matrices` gives the rows and raw distances of
    each component at the highest, and is not read for min.

    A min, max or mean cluster within a cut lies inside one connected component of the pairs within
    that cut. The components are the min clusters, and each one's own tree gives the others.
    """
    settings, scoring = study.settings, Scoring.of(study.settings)
    heights, rows = Thresholds.of(settings).heights, len(study.dataset)
    spreads = [Spread.unknown(rows) for _ in heights]
    groups = components.astype(np.int64)
    if linkage != "min":
        for spread in spreads:
            spread.total[:] = spread.farthest[:] = 0
        for members, values in matrices:
            matrix = scoring.matrix(values, study.dataset.lengths[members], settings.normalize)
            tree = build_tree(matrix, linkage, study.dataset.sizes[members])
            inside = [groups_at(tree, height) for height in heights]
            for level, measured in enumerate(measure_spreads(matrix, inside, threads)):
                _, lowest, group = np.unique(inside[level], return_index=True, return_inverse=True)
                groups[level, members] = members[lowest[group]]
                spreads[level].total[members] = measured.total
                spreads[level].farthest[members] = measured.farthest
    levels = [heights.index(float(cut.height)) for cut in settings.cuts]
    partitions = [
        partition(study, cut, heights[level], groups[level], spreads[level])
        for cut, level in zip(settings.cuts, levels, strict=True)
    ]
    return Clustering(linkage, None, partitions, None, np.nan)


def _merges_within(tree: np.ndarray, height: float) -> int:
    """How many merges lie at or below `height`."""
    return int(within(tree[:, 2], height).sum())


def groups_after(tree: np.ndarray, merges: int) -> np.ndarray:
    """Per row, the tree's node that holds it once the first `merges` merges are made."""
    n = len(tree) + 1
    above = np.arange(n + merges)
    above[tree[:merges, :2].astype(np.int64)] = np.arange(n, n + merges)[:, None]
    for _ in range(merges.bit_length()):  # each round doubles how far `above` reaches
        above = above[above]
    return above[:n]


def groups_at(tree: np.ndarray, height: float) -> np.ndarray:
    """Per row, a number below 2 x rows that it shares with the rows joined within `height`."""
    return groups_after(tree, _merges_within(tree, height))
