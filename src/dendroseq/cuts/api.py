"""Cut one tree at all of the requested places."""

import numpy as np

from dendroseq.cuts.clustering import Clustering, Curve
from dendroseq.cuts.curve import survey
from dendroseq.cuts.groups import groups_after, merges_within
from dendroseq.cuts.partition import partition
from dendroseq.cuts.spread import measure_spreads
from dendroseq.pairwise.study import Study
from dendroseq.settings import Cut

SAME_SILHOUETTE = 1e-10


def cut_tree(study: Study, linkage: str, tree: np.ndarray, threads: int = 1) -> Clustering:
    """The clusters at each cut of the settings. `threads` changes no result."""
    assert study.matrix is not None
    cuts = study.settings.cuts
    curve, cophenetic = survey(study.matrix, tree, threads)
    places = [_place(cut, tree, curve) for cut in cuts]
    groupings = [groups_after(tree, merges) for merges, _ in places]
    spreads = measure_spreads(study.matrix, groupings, threads)
    partitions = [
        partition(study, cut, height, groups, spread)
        for cut, (_, height), groups, spread in zip(cuts, places, groupings, spreads, strict=True)
    ]
    return Clustering(linkage, tree, partitions, curve, cophenetic)


def _place(cut: Cut, tree: np.ndarray, curve: Curve) -> tuple[int, float]:
    """How many merges the cut keeps, and its height."""
    if cut.kind in ("distance", "identity"):
        return merges_within(tree, float(cut.height)), float(cut.height)
    merges = len(tree) + 1 - (cut.count if cut.kind == "count" else _best_count(curve))
    return merges, tree[merges - 1, 2] if merges else 0.0


def _best_count(curve: Curve) -> int:
    """The clusters at the lowest height with the best silhouette; 1 if no height divides."""
    scores = curve.silhouettes[:-1]
    if not len(scores):
        return 1
    return int(curve.clusters[np.argmax(scores >= scores.max() - SAME_SILHOUETTE)])
