"""Cut one linkage at all of the requested places: through its tree, or component by component."""

from collections.abc import Iterable

import numpy as np

from dendroseq.cuts.auto import rank_cuts
from dendroseq.cuts.clustering import Clustering, Ranking
from dendroseq.cuts.curve import silhouette_curve
from dendroseq.cuts.partition import Spread, Standing, partition
from dendroseq.cuts.spread import measure_spreads
from dendroseq.cuts.stability import Ties
from dendroseq.machine import in_threads
from dendroseq.pairwise.matrix import within
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.components import Inside
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Cut
from dendroseq.study import Study
from dendroseq.trees.groups import groups_after, groups_at, lifetimes, merges_within
from dendroseq.trees.linkage import build_tree

SIDE_BY_SIDE = 4000  # rows, up to which each thread takes a component of its own
IN_PYTHON = 256  # up to which most of the time is Python's, so that one thread takes them all


def cut_tree(study: Study, linkage: str, tree: np.ndarray, threads: int = 1) -> Clustering:
    """The clusters at each cut of the settings. `threads` changes no result."""
    cuts, rows = study.settings.cuts, np.arange(len(tree) + 1)
    curve, cophenetic = silhouette_curve(study.matrix, tree, threads)
    ranking = rank_cuts(study, linkage, tree, curve) if Cut("auto") in cuts else None
    places = [_place(cut, tree, ranking) for cut in cuts]
    groupings = [groups_after(tree, merges) for merges, _ in places]
    if study.dataset.unlisted:  # the pairs that a list lacks would decide these
        spreads = [Spread.unknown(len(rows)) for _ in cuts]
        curve.silhouettes[:] = cophenetic = np.nan
    else:
        spreads = measure_spreads(study.matrix, groupings, threads)
    ties, partitions = Ties(study, linkage, study.matrix, rows, threads), []
    for cut, (merges, height), groups, spread in zip(cuts, places, groupings, spreads, strict=True):
        standing = Standing(*lifetimes(tree, groups), np.ones(len(rows)))
        if study.dataset.unlisted:
            standing.merges_at[standing.merges_at >= study.dataset.unlisted] = np.nan
        if cut.form == "count":
            standing.stability[:] = ties.at_count(groups, tree, merges)
        elif merges < len(tree) or cut.is_threshold:
            standing.stability[:] = ties.at_height(groups, height, spread.farthest)
        reach = (
            height if cut.is_threshold or merges == len(tree) else (height + tree[merges, 2]) / 2
        )
        partitions.append(partition(study, linkage, cut, height, reach, groups, spread, standing))
    return Clustering(linkage, tree, partitions, curve, cophenetic, ranking)


def _place(cut: Cut, tree: np.ndarray, ranking: Ranking | None) -> tuple[int, float]:
    """How many merges the cut keeps, and its height."""
    if cut.is_threshold:
        return merges_within(tree, float(cut.height)), float(cut.height)
    merges = len(tree) + 1 - (ranking.best if ranking and cut.form == "auto" else cut.count)
    return merges, tree[merges - 1, 2] if merges else 0.0


def cut_components(
    study: Study,
    linkage: str,
    components: np.ndarray,
    matrices: Iterable[Inside],
    threads: int,
) -> Clustering:
    """`components` has a line for each threshold. `matrices` gives the components at the
    highest that have three rows or more, and is not read for min.

    A min, max or mean cluster within a cut lies inside one connected component of the pairs within
    that cut. The components are the min clusters, and each one's own tree gives the others.
    """
    settings, scoring = study.settings, Scoring.of(study.settings)
    heights, rows = Thresholds.of(settings).heights, len(study.dataset)
    spreads = [Spread.unknown(rows) for _ in heights]
    standings = [Standing.alone(rows) for _ in heights]
    groups = components.astype(np.int64)
    for labels, spread, standing in zip(groups, spreads, standings, strict=True):
        if linkage == "min":
            standing.formed_at[np.bincount(labels)[labels] > 1] = np.nan
        else:
            spread.total[:] = spread.farthest[:] = 0

    def cut_inside(inside: Inside, threads: int = 1) -> None:
        members, values = inside
        matrix = scoring.matrix(values(threads), study.dataset.lengths[members], settings.normalize)
        tree = build_tree(matrix, linkage, study.dataset.sizes[members])
        ties = Ties(study, linkage, matrix, members, threads)
        found = [groups_at(tree, height) for height in heights]
        for level, measured in enumerate(measure_spreads(matrix, found, threads)):
            _, lowest, group = np.unique(found[level], return_index=True, return_inverse=True)
            groups[level, members] = members[lowest[group]]
            spreads[level].total[members] = measured.total
            spreads[level].farthest[members] = measured.farthest
            formed_at, merges_at, stability = standings[level]
            formed_at[members], above = lifetimes(tree, found[level])
            # Beyond the highest cut, another component may come first.
            merges_at[members] = np.where(within(above, heights[-1]), above, np.nan)
            stability[members] = ties.at_height(
                found[level], heights[level], measured.farthest, components[level, members]
            )

    waiting: list[Inside] = []
    if linkage != "min":
        waiting += matrices
        _cut_twosomes(study, components[-1], heights, spreads, standings)
    large = sum(len(members) > SIDE_BY_SIDE for members, _ in waiting)
    small = len(waiting) - sum(len(members) <= IN_PYTHON for members, _ in waiting)
    for inside in waiting[:large]:
        cut_inside(inside, threads)
    shares = [waiting[small:], *([inside] for inside in waiting[large:small])]
    for _ in in_threads(lambda share: [*map(cut_inside, share)], shares, threads):
        pass
    levels = [heights.index(float(cut.height)) for cut in settings.cuts]
    partitions = [
        partition(study, linkage, cut, heights[k], heights[k], groups[k], spreads[k], standings[k])
        for cut, k in zip(settings.cuts, levels, strict=True)
    ]
    return Clustering(linkage, None, partitions, None, np.nan)


def _cut_twosomes(
    study: Study,
    labels: np.ndarray,
    heights: tuple[float, ...],
    spreads: list[Spread],
    standings: list[Standing],
) -> None:
    """A component of two rows is the same cluster under any linkage, so it needs no tree."""
    later = np.flatnonzero((np.bincount(labels)[labels] == 2) & (labels != np.arange(len(labels))))
    rows, distances = [labels[later], later], study.distances.between(labels[later], later)
    for height, spread, standing in zip(heights, spreads, standings, strict=True):
        inner = np.where(within(distances, height), distances, 0)
        spread.total[rows] = spread.farthest[rows] = standing.formed_at[rows] = inner
        standing.merges_at[rows] = np.where(within(distances, height), np.nan, distances)
