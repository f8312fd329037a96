"""The distance matrix in the order of the tree."""

from math import nan

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dendroseq.condensed import evenly
from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.figures import canvas, sidebar
from dendroseq.figures.canvas import SMALL
from dendroseq.figures.layout import Layout, is_crowded, lay_out
from dendroseq.figures.leaves import groups_of, leaf_names
from dendroseq.figures.lettering import Labels, text_width
from dendroseq.figures.palette import CLUSTERS, INK, MINOR, OTHER, cluster_colour
from dendroseq.study import Study, needs_tree
from dendroseq.words import LINKAGE_TITLES

MOST_ROWS = 500
MOST_NAMED = 60
LINE = 8.0
TREE_WIDTH = 48


@canvas.styled()
def heatmap(study: Study, clustering: Clustering, ax: Axes | None = None) -> Figure:
    """Distances in tree order, beside the tree and the clusters of the first cut.

    Rows are named up to 60. Beyond 500, a sample from all along the tree stands for the rest.
    """
    tree = needs_tree(clustering.tree)
    layout = lay_out(tree)
    partition = clustering.partitions[0]
    rows = layout.order[evenly(len(layout), MOST_ROWS)]
    side = np.clip(len(rows) * 14, 150, max(320, len(rows) * LINE * (len(rows) <= MOST_NAMED)))
    ax = canvas.axes_for(ax, side, side)

    distances = study.matrix.between(rows[:, None], rows)
    top = _top_of_scale(distances)
    image = ax.imshow(
        distances,
        colormaps["viridis_r"],
        vmin=0,
        vmax=top,
        aspect="auto",
        interpolation="none",
        interpolation_stage="data",
    )
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    _draw_tree(ax, tree, layout, len(rows))
    below = _draw_sidebar(ax, study, rows, partition)

    bar = ax.inset_axes(
        (0.2, 0, 0.6, 6 / side), transform=canvas.shifted(ax, ax.transAxes, up=-below - 16)
    )
    scale = ax.figure.colorbar(
        image,
        cax=canvas.axes_for(bar, 0, 0),
        orientation="horizontal",
        extend="max" if distances.max() > top else "neither",
        ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        label=study.distance_title,
    )
    scale.ax.spines[:].set_visible(False)

    notes = f"{study.census}, in tree order. Bars mark the clusters (cut: {partition.cut})."
    if len(rows) < len(layout):
        notes += f" A sample of {len(rows)} leaves is shown."
    canvas.heading(ax, LINKAGE_TITLES[clustering.linkage], notes)
    return canvas.finish(ax)


def _top_of_scale(distances: np.ndarray) -> float:
    """Among many rows, a few outliers would otherwise take the whole colour scale."""
    largest = float(distances.max()) or 1
    low, high = np.quantile(distances, [0.25, 0.75])
    if len(distances) <= MOST_NAMED or low == high:
        return largest
    return min(largest, high + 2 * (high - low))


def _draw_tree(ax: Axes, tree: np.ndarray, layout: Layout, lines: int) -> None:
    """The tree to the left of the matrix, down to the clades that fill one line."""
    per_leaf = lines / len(layout)
    root = layout.heights[-1] or 1
    power = 0.5 if is_crowded(tree, root) else 1
    x = [-2 - TREE_WIDTH * (height / root) ** power for height in layout.heights]
    y = [(s + c / 2) * per_leaf - 0.5 for s, c in zip(layout.starts, layout.counts, strict=True)]
    points = []
    for node, (a, b) in enumerate(layout.children, len(layout)):
        # Of many twigs within a line, as in a chain, one is enough.
        fork = layout.starts[b]
        if int(layout.starts[a] * per_leaf) < int(fork * per_leaf) or lines == len(layout):
            y[node] = (y[a] + y[b]) / 2
            points += [(x[a], y[a]), (x[node], y[a]), (x[node], y[b]), (x[b], y[b]), (nan, nan)]
        else:
            x[node], y[node] = x[b], y[b]
    if points:
        width = np.clip(100 / lines, 0.25, 0.8)
        ax.plot(
            *np.transpose(points),
            transform=sidebar.beside(ax, edge=0),
            color=MINOR,
            linewidth=width,
            clip_on=False,
            scalex=False,
            scaley=False,
        )


def _draw_sidebar(ax: Axes, study: Study, rows: np.ndarray, partition: Partition) -> float:
    """Groups, clusters and names. Returns the room that names take below the matrix."""
    line = canvas.size_of(ax)[1] / len(rows)
    groups, below = groups_of(study), 0.0
    left = sidebar.group_strips(ax, 2, groups, list(rows[:, None]))
    if line >= LINE - 0.1:
        names = leaf_names(study, rows.tolist())
        left = sidebar.column(ax, left + 1, list(enumerate(names)), SMALL) + 5
        foot = canvas.shifted(ax, ax.get_xaxis_transform(), up=-3)
        places = [(column, 0) for column in range(len(rows))]
        ax.add_artist(Labels(names, places, foot, SMALL, INK, downwards=True))
        below = max(text_width(name, SMALL) for name in names)

    spans = sidebar.runs(partition.labels[rows].tolist())
    gap = min(0.4 / line, 0.2)
    sidebar.boxes(
        ax,
        [(left, left + 3, first - 0.5 + gap, last + 0.5 - gap) for _, first, last in spans],
        [cluster_colour(cluster, beyond=OTHER) for cluster, _, _ in spans],
    )
    numbers: list[tuple[float, str]] = []
    for cluster, first, last in sorted(spans):
        middle = (first + last) / 2
        wanted = cluster <= len(CLUSTERS) or (last - first + 1) * line >= SMALL
        if wanted and all(abs(middle - taken) * line >= SMALL for taken, _ in numbers):
            numbers.append((middle, partition.name_of(cluster)))
    left = sidebar.column(ax, left + 6, numbers, SMALL)
    sidebar.group_legends(ax, left + 10, groups)
    return below
