"""What a cut at each height would give, for choosing one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import canvas
from dendroseq.figures.layout import axis_end, is_crowded, named_cuts
from dendroseq.figures.palette import CLUSTERS, MUTED
from dendroseq.study import Study, needs_tree
from dendroseq.words import LINKAGE_TITLES, lower_first

BLUE = CLUSTERS[0]


@canvas.styled()
def curve(study: Study, clustering: Clustering, ax: Axes | None = None) -> Figure:
    """The number of clusters and the mean silhouette at every height, with the cuts."""
    top, found = axis_end(clustering), needs_tree(clustering.curve)
    ax = canvas.axes_for(ax, 320, 170)
    end = 1.04 * top
    heights = np.concatenate([[0], found.heights, [end]])
    rows = len(study.dataset)

    title = canvas.distances_along_x(ax, study, end, is_crowded(needs_tree(clustering.tree), top))
    ax.set_xlabel(f"Cut height: {lower_first(title)}")
    ax.step(heights, [rows, *found.clusters, 1], where="post", color=MUTED, linewidth=1.1)
    canvas.count_on_log_scale(ax, "y", rows)
    ax.set(xlim=(0, end), ylim=(0.85, 1.3 * max(rows, 2)), ylabel="Clusters")

    quality = canvas.axes_for(ax.inset_axes((0, 0, 1, 1), sharex=ax, facecolor="none"), 0, 0)
    silhouettes = np.concatenate([[np.nan], found.silhouettes, [np.nan]])
    quality.step(heights, silhouettes, where="post", color=BLUE, linewidth=1.3)
    by_chance = clustering.ranking.unrelated if clustering.ranking else np.zeros(0)
    if by_chance.any():
        quality.step(heights, [0, *by_chance, np.nan], ":", where="post", color=BLUE, linewidth=1)
    quality.set_ylim(np.nanmin([0, *(silhouettes - 0.03)]), 1.02)
    quality.set_ylabel("Mean silhouette", color=BLUE)
    quality.xaxis.set_visible(False)
    quality.yaxis.set(ticks_position="right", label_position="right")
    quality.tick_params(color=BLUE, labelcolor=BLUE)
    quality.spines[["left", "bottom"]].set_visible(False)
    quality.spines["right"].set(visible=True, color=BLUE)

    notes = f"{study.census}."
    if np.isfinite(clustering.cophenetic):
        notes += f" Cophenetic correlation: {clustering.cophenetic:.3f}."
    notes += " Dotted: unrelated sequences of these lengths." * bool(by_chance.any())
    canvas.heading(
        ax, LINKAGE_TITLES[clustering.linkage], notes, canvas.mark_cuts(ax, named_cuts(clustering))
    )
    return canvas.finish(ax)
