"""How large the clusters are. This needs no tree and no matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import canvas, palette, sidebar
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES


@canvas.styled()
def sizes(study: Study, clustering: Clustering, ax: Axes | None = None) -> Figure:
    """Two panels for all cuts: clusters by their number of distinct rows, and rank abundance."""
    ax = canvas.axes_for(ax, 470, 160)
    by_size, by_rank = canvas.side_by_side(ax)
    partitions = clustering.partitions
    colours = [palette.GROUPS[index % len(palette.GROUPS)] for index in range(len(partitions))]

    # Size classes double: 1, 2-3, 4-7 and so on.
    classes = [np.bincount(np.log2(np.bincount(p.labels)[1:]).astype(int)) for p in partitions]
    width = 0.84 / len(partitions)
    lines = []
    for index, (partition, counts, colour) in enumerate(
        zip(partitions, classes, colours, strict=True)
    ):
        lefts = np.arange(len(counts)) + 0.08 + index * width
        by_size.bar(lefts, counts, width, align="edge", color=colour, linewidth=0)
        lines += by_rank.plot(*_steps(partition.summary.abundance), color=colour, linewidth=1.3)

    most = max(int(counts.max()) for counts in classes)
    canvas.count_on_log_scale(by_size, "y", most)
    by_size.set(ylim=(0.7, 1.4 * most), xlim=(0, max(4, *map(len, classes))), ylabel="Clusters")
    by_size.set_xlabel(f"Cluster size ({study.row_noun}s)")
    by_size.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    by_size.xaxis.set_major_formatter(lambda power, _: f"{2**power:,.0f}")

    ranks = max(map(len, partitions)) + 1
    largest = max(partition.summary.abundance[0] for partition in partitions)
    canvas.count_on_log_scale(by_rank, "x", ranks)
    canvas.count_on_log_scale(by_rank, "y", largest)
    by_rank.set(xlim=(0.9, 1.2 * ranks), ylim=(0.7, 1.4 * largest))
    by_rank.set(xlabel="Cluster rank", ylabel="Abundance (copies)")

    sidebar.legend(ax, 8, "Cut (clusters)", lines, [f"{p.cut} ({len(p):,})" for p in partitions])
    notes = f"{study.census}. Sizes are binned by powers of two; all scales are logarithmic."
    canvas.heading(ax, LINKAGE_TITLES[clustering.linkage], notes)
    return canvas.finish(ax)


def _steps(abundance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the rank-abundance curve: few, however many clusters there are."""
    starts = np.flatnonzero(np.diff(abundance, prepend=0))
    ranks = np.append(starts, len(abundance)) + 1
    return np.repeat(ranks, 2)[1:-1], np.repeat(abundance[starts], 2)
