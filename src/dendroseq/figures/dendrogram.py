"""The tree, with its root on the left and a line for each leaf or collapsed clade."""

from collections import defaultdict
from math import nan

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.figures import canvas, sidebar
from dendroseq.figures.canvas import SMALL
from dendroseq.figures.collapse import Outline, collapse
from dendroseq.figures.layout import Layout, axis_end, is_crowded, lay_out, named_cuts
from dendroseq.figures.leaves import TIMES, groups_of, leaf_names, plain_names, record_counts
from dendroseq.figures.palette import BRANCH, GRID, MINOR, MUTED, cluster_colour
from dendroseq.study import Study, needs_tree
from dendroseq.words import LINKAGE_TITLES

MOST_LEAVES = 650
COLLAPSED_LINES = 80  # fills a page
WIDTH = 270
LINE = 8.6  # the least that keeps names apart
HEADING = 50  # what the title and the names of cuts may take from a caller's Axes
TOP_LINE = -1.1  # where the sidebar's columns are headed


@canvas.styled()
def dendrogram(
    study: Study,
    clustering: Clustering,
    partition: Partition | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The tree with all its cuts, coloured by `partition` or else by the first cut.

    Clades collapse beyond 650 leaves, or beyond as many as `ax` has room to name. With `one_page`,
    the clusters do, beyond 80.
    """
    partition = partition or clustering.partitions[0]
    tree = needs_tree(clustering.tree)
    layout = lay_out(tree)
    clusters = layout.clusters(partition)
    one_page = study.settings.one_page
    if ax is None:
        room = len(layout) if len(layout) <= MOST_LEAVES and not one_page else COLLAPSED_LINES
    else:
        room = max(int((canvas.size_of(ax)[1] - HEADING) / LINE), 2)
    outline = collapse(layout, clusters, room, by_cluster=one_page and len(layout) > room)
    lines = len(outline.tips)
    ax = canvas.axes_for(ax, WIDTH, (lines + 1.3) * float(np.clip(400 / lines, LINE, 16)))

    top = axis_end(clustering)
    title = canvas.distances_along_x(ax, study, top, is_crowded(tree, top))
    ax.set(xlim=(1.03 * top, 0), ylim=(lines - 0.3, TOP_LINE - 0.5), yticks=[])
    _draw_tree(ax, layout, outline, clusters)
    _draw_sidebar(ax, study, layout, outline, partition)
    above = _draw_scale(ax, title, canvas.mark_cuts(ax, named_cuts(clustering)))
    notes = _notes(study, clustering, partition, outline)
    canvas.heading(ax, LINKAGE_TITLES[clustering.linkage], notes, above)
    return canvas.finish(ax)


def _draw_tree(ax: Axes, layout: Layout, outline: Outline, clusters: np.ndarray) -> None:
    heights = layout.heights
    y = {tip.node: float(line) for line, tip in enumerate(outline.tips)}
    pools = {tip.node: tip.lowest_join for tip in outline.tips if tip.lowest_join is not None}
    strokes: dict[str, list[tuple[float, float]]] = defaultdict(list)
    shapes, fills = [], []

    def stroke(node: int, *points: tuple[float, float]) -> None:
        strokes[cluster_colour(clusters[node])] += [*points, (nan, nan)]

    for node, (first, second) in outline.forks.items():
        y[node] = (y[first] + y[second]) / 2
        x = heights[node]
        stroke(node, (x, y[first]), (x, y[second]))
        for child in (first, second):
            if child not in pools:
                stroke(child, (x, y[child]), (heights[child], y[child]))
        if first in pools:
            low, trunk = pools[first], y[second]
            half = np.copysign(0.24, trunk - y[first])
            far, near = y[first] - half, y[first] + half
            shapes.append([(x, trunk), (x, far), (0, far), (0, near), (low, near), (low, trunk)])
            fills.append((cluster_colour(clusters[node]), 0.14))
    root = len(heights) - 1
    stroke(root, (ax.get_xlim()[0], y[root]), (heights[root], y[root]))

    for line, tip in enumerate(outline.tips):
        if tip.node >= len(layout):
            shapes.append([(heights[tip.node], line), (0, line - 0.38), (0, line + 0.38)])
            fills.append((cluster_colour(clusters[tip.node]), 0.6))
    edges = [colour for colour, _ in fills]
    collapsed = PolyCollection(shapes, facecolors=fills, edgecolors=edges, linewidths=0.5)
    ax.add_collection(collapsed, autolim=False)
    for colour, points in strokes.items():
        grey = colour in (BRANCH, MINOR)
        ax.plot(
            *np.transpose(points),
            color=colour,
            linewidth=0.7 if grey else 1.0,
            zorder=2 if grey else 2.1,
            solid_capstyle="projecting",
            clip_on=False,
            in_layout=False,
        )


def _draw_sidebar(
    ax: Axes, study: Study, layout: Layout, outline: Outline, partition: Partition
) -> None:
    """From left to right: the strips of groups, names, clusters, and the groups' legends."""
    members = [layout.order[tip.start : tip.stop] for tip in outline.tips]
    groups = groups_of(study)
    left = sidebar.group_strips(ax, 2, groups, members)
    right = _draw_names(ax, left + 2.5, study, partition, members) + 5
    right = _draw_clusters(ax, left, right, partition, members)
    sidebar.group_legends(ax, right + 14, groups)


def _draw_names(
    ax: Axes, left: float, study: Study, partition: Partition, members: list[np.ndarray]
) -> float:
    """In a collapsed tree, each line's records and its most abundant leaf. Returns their end."""
    leaders = [int(rows[study.dataset.sizes[rows].argmax()]) for rows in members]
    if len(members) == len(study.dataset):
        return sidebar.column(ax, left, list(enumerate(leaf_names(study, leaders))), SMALL)
    records, sizes = record_counts(study), np.bincount(partition.labels)[1:]
    placed = partition.summary.records - np.bincount(partition.labels, records)[1:].astype(int)

    def count(rows: np.ndarray) -> int:
        """A line that holds all of a cluster counts its placed records too, as the tables do."""
        whole = np.bincount(partition.labels[rows] - 1, minlength=len(sizes)) == sizes
        return records[rows].sum() + placed[whole].sum()

    counts = [(line, f"{count(rows):,}") for line, rows in enumerate(members)]
    header = sidebar.column(ax, left, [(TOP_LINE, "Count")], SMALL, MUTED)
    left = sidebar.numbers(ax, left, header, counts, SMALL) + 8
    if (
        study.dataset.most_errors and not study.annotation.labels
    ):  # a read's id tells nobody a thing
        return left
    return max(
        sidebar.column(ax, left, [(TOP_LINE, "Example")], SMALL, MUTED),
        sidebar.column(ax, left, list(enumerate(plain_names(study, leaders))), SMALL),
    )


def _draw_clusters(
    ax: Axes, left: float, right: float, partition: Partition, members: list[np.ndarray]
) -> float:
    """A tint behind each cluster's lines, then its bar and name. Returns where these end."""
    held = [set(partition.labels[rows].tolist()) for rows in members]
    spans = [run for run in sidebar.runs([min(h) if len(h) == 1 else 0 for h in held]) if run[0]]
    colours = [cluster_colour(cluster, beyond=BRANCH) for cluster, _, _ in spans]
    extents = [(first - 0.44, last + 0.44) for _, first, last in spans]
    sidebar.boxes(ax, [(left, right, *extent) for extent in extents], colours, alpha=0.11)
    sidebar.boxes(ax, [(right, right + 2.5, *extent) for extent in extents], colours)
    names = [((first + last) / 2, partition.name_of(cluster)) for cluster, first, last in spans]
    several = [(line, f"{len(h):,} clusters") for line, h in enumerate(held) if len(h) > 1]
    return max(
        sidebar.column(ax, right + 6, names, SMALL),
        sidebar.column(ax, right + 6, several, SMALL, MUTED),
        sidebar.column(ax, right, [(TOP_LINE, "Cluster")], SMALL, MUTED),
    )


def _draw_scale(ax: Axes, title: str, above: float) -> float:
    """The distance axis, at the top as well if the tree is tall. Returns the room taken there."""
    ax.set_xlabel(title)
    ax.grid(axis="x", color=GRID, linewidth=0.5)
    ax.spines["left"].set_visible(False)
    if canvas.size_of(ax)[1] < 750:
        return above
    ax.spines["top"].set(visible=True, position=("outward", above + 4))
    ax.tick_params(top=True, labeltop=True)
    where = canvas.shifted(ax, ax.transAxes, up=above + 21)
    ax.text(0.5, 1, title, ha="center", transform=where)
    return above + 29


def _notes(study: Study, clustering: Clustering, partition: Partition, outline: Outline) -> str:
    notes = [f"{study.census}."]
    if len(clustering.partitions) > 1:
        notes.append(f"Clusters are those of the cut {partition.cut}.")
    if len(outline.tips) < len(study.dataset):
        notes.append("Triangles are collapsed clades.")
    elif study.clustered > len(study.dataset):
        notes.append(f"{TIMES}n marks n identical records.")
    if any(tip.lowest_join is not None for tip in outline.tips):
        notes.append("Pale bands pool small branches that join one after another.")
    return " ".join(notes)
