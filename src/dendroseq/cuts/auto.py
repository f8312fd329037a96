"""Rank the heights of a tree as cuts: by how much better they separate than chance would.

Sequences of unequal lengths fall into well-separated clusters of length even when nothing relates
them, and short ones into clusters of luck. So each silhouette is set against that of random
sequences with the same lengths and letters: in the same clusters, and in their own at that height.
"""

from dataclasses import replace

import numpy as np

from dendroseq.condensed import evenly
from dendroseq.cuts.clustering import Curve, Ranking
from dendroseq.cuts.curve import silhouette_curve
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.study import Study
from dendroseq.trees.groups import pruned
from dendroseq.trees.linkage import build_tree

LEAST_GAIN = 0.1  # in silhouette, over unrelated sequences
LEAST_SILHOUETTE = 0.2  # the variants of one sequence reach 0.15 by chance
SAME_SILHOUETTE = 1e-10
NEARLY_ALL, CLEAR = 0.8, 0.3  # a share of the rows, and a silhouette
HAPLOTYPE = 5  # copies that make a cluster of one row
RANKED, DISTINCT = 4, 1.25  # cuts; and the factor by which their numbers of clusters must differ
# Random sequences are a sample, and shortened: their distances grow in proportion to length.
SAMPLE_LETTERS, SAMPLE_ROWS = 60_000, (200, 1200)
MEDIAN_LENGTH, LONGEST = 200, 4000
MOST_TRIALS = 10


def rank_cuts(study: Study, linkage: str, tree: np.ndarray, curve: Curve) -> Ranking:
    chance = np.zeros(len(curve.heights))
    if study.dataset.kind == "sequences" and not study.settings.by_site and len(chance) > 1:
        chance = _unrelated(study, linkage, tree, curve)
    gains = curve.silhouettes - chance
    good = (gains >= LEAST_GAIN) & (curve.silhouettes >= LEAST_SILHOUETTE)
    eligible = good & ~_sheds_outliers(tree, curve)
    ranked: list[int] = []
    while eligible.any() and len(ranked) < RANKED:
        best = int(np.argmax(eligible & (gains >= gains[eligible].max() - SAME_SILHOUETTE)))
        ranked.append(best)
        eligible &= np.abs(np.log(curve.clusters / curve.clusters[best])) > np.log(DISTINCT)
    copied = study.dataset.sizes[study.dataset.sizes >= HAPLOTYPE]
    if not ranked and len(copied) > 1 and 2 * copied.sum() > study.dataset.sizes.sum():
        return Ranking([], [len(tree) + 1], chance, False)  # silhouettes are blind to copies
    return Ranking(ranked, curve.clusters[ranked].tolist(), chance, bool(good.any()))


def _sheds_outliers(tree: np.ndarray, curve: Curve) -> np.ndarray:
    """Per height, whether there is one sizable cluster, with nearly all rows or no clear edge."""
    n, merges = len(tree) + 1, len(tree) - curve.clusters
    sizable = np.append(np.ones(n), tree[:, 3]) >= max(2, n**0.5 / 2)
    count = np.cumsum(sizable[n:].astype(int) - sizable[tree[:, :2].astype(int)].sum(axis=1))[
        merges
    ]
    largest = np.maximum.accumulate(tree[:, 3])[merges]
    return (count == 1) & ((largest > NEARLY_ALL * n) | (curve.silhouettes < CLEAR))


def _unrelated(study: Study, linkage: str, tree: np.ndarray, curve: Curve) -> np.ndarray:
    """Their silhouette at each height of the curve."""
    dataset, normalize = study.dataset, study.settings.normalize
    shrink = max(1, np.median(dataset.lengths) / MEDIAN_LENGTH, dataset.lengths[-1] / LONGEST)
    most = int(np.clip(SAMPLE_LETTERS * shrink / np.median(dataset.lengths), *SAMPLE_ROWS))
    rows = evenly(len(dataset), most)
    lengths = np.ceil(dataset.lengths[rows] / shrink).astype(np.int64)
    letters = b"".join(dataset.sequences[row][:LONGEST] for row in rows)
    scoring = Scoring.of(study.settings).literal
    if isinstance(scoring.end_gaps, int):
        scoring = replace(scoring, end_gaps=int(scoring.end_gaps / shrink) or "count")
    engine = "rapidfuzz" if scoring.is_bit_parallel else "auto"

    def along_the_curve(random: Curve, unit: float) -> np.ndarray:
        reached = (random.heights * unit).searchsorted(curve.heights, side="right")
        return np.append(0, np.nan_to_num(random.silhouettes).clip(0))[reached]

    rng, ours, trials = np.random.default_rng(0), pruned(tree, rows), []
    for _ in range(int(np.clip(SAMPLE_ROWS[0] // len(rows), 1, MOST_TRIALS))):
        text = rng.choice(np.frombuffer(letters, np.uint8), lengths.sum())
        pairs = Pairs([part.tobytes() for part in np.split(text, lengths.cumsum()[:-1])])
        matrix = scoring.matrix(compute(pairs, scoring, engine, 1), lengths, normalize)
        theirs = build_tree(matrix, linkage, np.ones(len(rows)))
        trials.append(
            np.maximum(
                along_the_curve(silhouette_curve(matrix, ours)[0], 1),
                along_the_curve(silhouette_curve(matrix, theirs)[0], 1 if normalize else shrink),
            )
        )
    return np.mean(trials, axis=0)
