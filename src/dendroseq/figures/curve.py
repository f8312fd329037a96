"""What a cut at each height would give, for choosing one."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import sheet, wording
from dendroseq.figures.layout import named_cuts
from dendroseq.figures.palette import CLUSTERS, MUTED
from dendroseq.pairwise.study import Study

BLUE = CLUSTERS[0]


@sheet.styled()
def curve(study: Study, clustering: Clustering, ax: Axes | None = None) -> Figure:
    """The number of clusters and the mean silhouette at every height, with the cuts."""
    cuts, found = named_cuts(clustering), clustering.curve
    assert found is not None
    ax = sheet.axes_for(ax, 320, 170)
    end = 1.04 * max(found.heights.max(initial=0), *(height for height, _ in cuts)) or 1
    heights = np.concatenate([[0], found.heights, [end]])
    rows = len(study.dataset)

    ax.step(heights, [rows, *found.clusters, 1], where="post", color=MUTED, linewidth=1.1)
    sheet.count_on_log_scale(ax, "y", rows)
    ax.set(xlim=(0, end), ylim=(0.85, 1.3 * max(rows, 2)), ylabel="Clusters")
    ax.set_xlabel(
        f"Height of the cut: {wording.lower_first(wording.distance_title(study.settings))}"
    )
    ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))

    quality = sheet.axes_for(ax.inset_axes((0, 0, 1, 1), sharex=ax, facecolor="none"), 0, 0)
    silhouettes = np.concatenate([[np.nan], found.silhouettes, [np.nan]])
    quality.step(heights, silhouettes, where="post", color=BLUE, linewidth=1.3)
    quality.set_ylim(np.nanmin([0, *(silhouettes - 0.03)]), 1.02)
    quality.set_ylabel("Mean silhouette", color=BLUE)
    quality.xaxis.set_visible(False)
    quality.yaxis.set(ticks_position="right", label_position="right")
    quality.tick_params(color=BLUE, labelcolor=BLUE)
    quality.spines[["left", "bottom"]].set_visible(False)
    quality.spines["right"].set(visible=True, color=BLUE)

    notes = f"{wording.census(study)}. A higher silhouette means better separated clusters."
    if np.isfinite(clustering.cophenetic):
        notes += f" Cophenetic correlation: {clustering.cophenetic:.3f}."
    sheet.heading(ax, wording.LINKAGES[clustering.linkage], [notes], sheet.mark_cuts(ax, cuts))
    return sheet.finish(ax)
