"""The links that hold min clusters together: who is within the cut of whom."""

from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from dendroseq.cuts.clustering import Partition
from dendroseq.figures import canvas, sidebar
from dendroseq.figures.canvas import SMALL
from dendroseq.figures.leaves import Groups, groups_of, leaf_names, record_counts
from dendroseq.figures.lettering import Labels
from dendroseq.figures.palette import BRANCH, INK, MINOR, OTHER, cluster_colour
from dendroseq.pairwise.matrix import Matrix, within
from dendroseq.study import Study
from dendroseq.trees.rows import rows_of
from dendroseq.trees.spanning import spanning_merges
from dendroseq.words import SHOWN, counted, listed, some_of

MOST_CLUSTERS, MOST_ROWS, MOST_IN_ONE = 40, 1400, 700
MOST_NAMED, MOST_NUMBERED = 26, 60  # rows, up to which they get letters and their links distances
DENSE = 3  # links per row, beyond which the further ones would hide the shortest
WIDTH = 430
LARGEST_UNIT = 38  # points along a usual link, where there is room
SPACING = 0.5  # of that, between neighbours
ROUNDS = 80


class Web(NamedTuple):
    """One cluster. A link is two places in `rows`; `places` are in lengths of a usual link."""

    cluster: int
    rows: np.ndarray
    places: np.ndarray
    shortest: np.ndarray  # the links of its minimum spanning tree
    lengths: np.ndarray
    further: np.ndarray


@canvas.styled()
def network(study: Study, partition: Partition, ax: Axes | None = None) -> Figure:
    """The largest clusters of several records, each as its minimum spanning tree."""
    rows_in, room, webs = np.bincount(partition.labels), MOST_ROWS, list[Web]()
    several = np.flatnonzero(partition.summary.records > 1) + 1
    for cluster in several.tolist():
        if len(webs) < MOST_CLUSTERS and rows_in[cluster] <= min(room, MOST_IN_ONE):
            rows = np.flatnonzero(partition.labels == cluster)
            webs.append(_web(study.matrix, cluster, rows, partition.reach))
            room -= len(rows)
    drawn = [row for web in webs for row in web.rows.tolist()]
    corners, size = _shelves([np.ptp(web.places, axis=0) + np.array([2, 2.2]) for web in webs])
    unit = min(LARGEST_UNIT, WIDTH / size[0], 1.3 * WIDTH / size[1])
    ax = canvas.axes_for(ax, max(unit * size[0], 200), unit * size[1])
    ax.set(xlim=(0, max(size[0], 200 / unit)), ylim=(size[1], 0), aspect="equal", anchor="NW")
    ax.set_axis_off()

    groups, spots, left = groups_of(study)[:1], [], 10.0
    records = record_counts(study)
    for web, corner in zip(webs, corners, strict=True):
        places = web.places - web.places.min(axis=0) + corner + np.array([0.8, 1.3])
        _draw_links(ax, web, places, numbered=len(drawn) <= MOST_NUMBERED)
        _draw_rows(ax, records[web.rows], web, places, groups)
        title = [partition.name_of(web.cluster)]
        ax.add_artist(Labels(title, [corner + np.array([0.2, 0.5])], ax.transData, SMALL, INK))
        spots += list(places + np.array([0.2, -0.26]))
    if 0 < len(drawn) <= MOST_NAMED:  # the names themselves would cover each other
        letters = ascii_lowercase[: len(drawn)]
        ax.add_artist(Labels(letters, spots, ax.transData, SMALL, INK))
        lines = (np.arange(len(drawn)) + 1) * 1.5 * SMALL / unit
        sidebar.column(ax, left, list(zip(lines, letters, strict=True)), SMALL)
        names = list(zip(lines, leaf_names(study, drawn), strict=True))
        left = sidebar.column(ax, left + 10, names, SMALL) + 14
    sidebar.group_legends(ax, left, groups)
    notes = _notes(study, partition, webs, set(several.tolist()))
    canvas.heading(ax, f"Links within the cut {partition.cut} (min)", notes)
    return canvas.finish(ax)


def _web(matrix: Matrix, cluster: int, rows: np.ndarray, reach: float) -> Web:
    # The best connected rows go first, so that among equally short links theirs are taken.
    linked = within(matrix.between(rows[:, None], rows), reach)
    order = (-linked.sum(axis=1)).argsort(kind="stable")
    rows, linked = rows[order], linked[np.ix_(order, order)]
    left, right, lengths = spanning_merges(rows_of(matrix.among(rows)))
    linked[left, right] = False
    further = np.argwhere(np.triu(linked, 1))
    shortest = np.column_stack([left, right])
    further = further[: len(further) * (len(further) <= DENSE * len(rows))]
    return Web(cluster, rows, _relaxed(_in_rings(shortest), shortest), shortest, lengths, further)


def _in_rings(links: np.ndarray) -> np.ndarray:
    """A tree around its first node. Each branch gets a sector as wide as its share of the tips.

    The places are complex numbers, a little uneven so that forces can pull them apart.
    """
    count = len(links) + 1
    neighbours: list[list[int]] = [[] for _ in range(count)]
    for a, b in links.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    order, depth, tips = [0], np.zeros(count, np.int64), np.ones(count)
    for node in order:
        for child in neighbours[node]:
            neighbours[child].remove(node)
            depth[child] = depth[node] + 1
        order += neighbours[node]
    for node in reversed(order):
        tips[node] = tips[neighbours[node]].sum() or 1
    starts = np.zeros(count)
    for node in order:
        starts[neighbours[node]] = starts[node] + tips[neighbours[node]].cumsum()
        starts[neighbours[node]] -= tips[neighbours[node]]
    angles = 2 * np.pi * (starts + tips / 2) / tips[0]
    return (depth + 0.3 * (np.arange(count) * 0.618 % 1) * (depth > 0)) * np.exp(1j * angles)


def _relaxed(points: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Points repel each other while links pull (Fruchterman and Reingold 1991).

    Takes complex numbers, and gives x and y in steps between neighbours.
    """
    if len(points) == 1:
        return np.zeros((1, 2))
    (a, b), points = links.T, (points * len(points) ** 0.25).astype(np.complex64)
    for most in np.geomspace(len(points) ** 0.5 / 4, 0.02, ROUNDS):
        apart = points[:, None] - points
        force = (apart / (apart.real**2 + apart.imag**2 + 1e-6)).sum(axis=1)
        pull = (points[b] - points[a]) * abs(points[b] - points[a])
        np.add.at(force, a, pull)
        np.subtract.at(force, b, pull)
        points += force * np.minimum(0.3, most / (abs(force) + 1e-9))
    usual = np.quantile(np.partition(abs(points[:, None] - points), 1)[:, 1], 0.25)
    points *= max(SPACING / usual, 1 / np.median(abs(points[b] - points[a])))
    return np.column_stack([points.real, points.imag])


def _shelves(sizes: list[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
    """Boxes in lines, from left to right: each one's corner, and the size of the whole."""
    width = max([1.1 * sum(size.prod() for size in sizes) ** 0.5, 11, *(size[0] for size in sizes)])
    corners, corner, whole = [], np.zeros(2), np.ones(2)
    for size in sizes:
        if corner[0] + size[0] > width:
            corner = np.array([0, whole[1]])
        corners.append(corner)
        whole, corner = np.maximum(whole, corner + size), corner + np.array([size[0], 0])
    return corners, whole


def _draw_links(ax: Axes, web: Web, places: np.ndarray, numbered: bool) -> None:
    for links, colour, width in ((web.further, OTHER, 0.35), (web.shortest, MINOR, 0.6)):
        lines = LineCollection(list(places[links]), colors=colour, linewidths=width, zorder=1)
        ax.add_collection(lines, autolim=False)
    if not numbered:
        return
    patch = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
    for (x, y), length in zip(places[web.shortest].mean(axis=1), web.lengths, strict=True):
        text = f"{length:.2g}" if length < 10 else f"{length:.0f}"
        ax.text(x, y, text, size=SMALL - 1.5, ha="center", va="center", bbox=patch)


def _draw_rows(
    ax: Axes, records: np.ndarray, web: Web, places: np.ndarray, groups: list[Groups]
) -> None:
    """A disc for each, divided as its records are among the groups."""
    counts = groups[0].counts[web.rows] if groups else records[:, None]
    colours = groups[0].colours if groups else [cluster_colour(web.cluster, beyond=BRANCH)]
    radii, ends = np.minimum(0.2 * np.sqrt(records), 0.75), counts.cumsum(axis=1)
    rows, members = np.nonzero(counts)
    shapes = []
    for row, group in zip(rows, members, strict=True):
        turns = np.linspace(ends[row, group] - counts[row, group], ends[row, group], 33)
        angles = 2 * np.pi * turns / records[row]
        arc = places[row] + radii[row] * np.column_stack([np.sin(angles), -np.cos(angles)])
        shapes.append(arc if counts[row, group] == records[row] else np.vstack([arc, places[row]]))
    fills = [colours[group] for group in members]
    discs = PolyCollection(shapes, facecolors=fills, edgecolors=MINOR, linewidths=0.25, zorder=2)
    ax.add_collection(discs, autolim=False)


def _notes(study: Study, partition: Partition, webs: list[Web], several: set[int]) -> str:
    if not several:
        return f"No two {study.noun}s are within the cut."
    notes = (
        f"A disc is a {study.row_noun}; identical records enlarge it. Dark lines are the shortest "
        "links that connect a cluster, and pale ones its other links, unless those are very many. "
        "Lengths are not to scale."
    )
    lacking = sorted(several - {web.cluster for web in webs})
    too_large = [partition.name_of(k) for k in lacking if not webs or k < webs[-1].cluster]
    missing = [f"{some_of(too_large[:SHOWN], len(too_large))} (too large)"] * bool(too_large)
    missing += [counted(len(lacking) - len(too_large), "smaller cluster")] * (
        lacking[len(too_large) :] != []
    )
    missing += [counted(partition.singletons, "singleton")] * bool(partition.singletons)
    return notes + f" Not drawn: {listed(missing)}." * bool(missing)
