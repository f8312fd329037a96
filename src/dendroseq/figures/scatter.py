"""The rows as points on a plane, coloured by cluster."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dendroseq.cuts.clustering import Partition
from dendroseq.figures import margin, palette, sheet, wording
from dendroseq.figures.leaves import leaf_names
from dendroseq.figures.lettering import text_width
from dendroseq.figures.ordination import Coordinates, coordinates_of
from dendroseq.figures.sheet import SMALL
from dendroseq.pairwise.study import Study
from dendroseq.words import counted

MARKERS = "os^Dv"  # shapes tell clusters apart in grey print too
MOST_NAMED = 30
WIDTH, HEIGHT = 290, 240


@sheet.styled()
def scatter(
    study: Study,
    partition: Partition,
    coordinates: Coordinates | None = None,
    ax: Axes | None = None,
    linkage: str | None = None,
) -> Figure:
    """Points in one or two dimensions as they are; all else by its principal coordinates.

    `linkage` only names the figure.
    """
    coordinates = coordinates or coordinates_of(study, [partition])
    ax = sheet.axes_for(ax, WIDTH, HEIGHT)
    _draw_axes(ax, coordinates)
    _draw_points(ax, study, partition, coordinates)
    if len(coordinates.rows) <= MOST_NAMED:
        _name_points(ax, leaf_names(study, coordinates.rows.tolist()), coordinates.places)
    found = f"{counted(len(partition), 'cluster')} (cut: {partition.cut})"
    notes = _notes(study, coordinates)
    if linkage:
        sheet.heading(ax, wording.LINKAGES[linkage], f"{found} of {notes}")
    else:
        sheet.heading(ax, found, notes)
    return sheet.finish(ax)


def _draw_axes(ax: Axes, coordinates: Coordinates) -> None:
    low, high = coordinates.places.min(axis=0), coordinates.places.max(axis=0)
    size = np.array(sheet.size_of(ax))
    per_point = (high - low) / size
    # One scale for both axes keeps distances true, unless coordinates have different units.
    if coordinates.explained is not None or per_point.min() * 10 >= per_point.max():
        per_point[:] = per_point.max()
    reach = 0.56 * size * np.where(per_point > 0, per_point, 2 / size)
    xlim, ylim = np.transpose([(low + high) / 2 - reach, (low + high) / 2 + reach])
    if coordinates.explained is None:
        titles = ["Coordinate 1", "Coordinate 2"]
    else:
        titles = [
            f"PCo {n} ({share:.1%} of variance)" for n, share in enumerate(coordinates.explained, 1)
        ]
    ax.set(xlim=xlim, ylim=ylim, xlabel=titles[0], ylabel=titles[1])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))


def _draw_points(ax: Axes, study: Study, partition: Partition, coordinates: Coordinates) -> None:
    rows, records = coordinates.rows, partition.summary.records
    coloured = min(len(partition), len(palette.CLUSTERS))
    clusters = np.minimum(partition.labels[rows], coloured + 1)
    area = np.clip(240 / np.sqrt(len(rows)), 4, 40)
    handles, names = [], []
    for cluster in np.unique(clusters).tolist():
        colour = palette.cluster_colour(cluster, beyond=palette.OTHER)
        marker = MARKERS[(cluster - 1) % len(MARKERS)]
        chosen = clusters == cluster
        rest = cluster > coloured
        ax.plot(
            *coordinates.places[chosen].T,
            marker=marker,
            markersize=np.sqrt(area if chosen.sum() > 20 or rest else max(area, 14)),
            color=colour,
            markeredgecolor="white",
            markeredgewidth=0.3 if len(rows) < 100 else 0,
            alpha=0.85 if chosen.sum() < 100 else 0.6,
            linestyle="none",
            # Small clusters go on top, or large ones would hide them.
            zorder=1 if rest else 3 - chosen.mean(),
        )
        handles.append(Line2D([], [], marker=marker, markersize=4.5, color=colour, linestyle=""))
        if rest and len(partition) > cluster:
            names.append(f"{cluster} to {len(partition):,} ({records[coloured:].sum():,})")
        else:
            names.append(f"{cluster} ({records[cluster - 1]:,})")
    margin.legend(ax, 10, f"Cluster ({wording.NOUNS[study.dataset.kind]}s)", handles, names)


def _name_points(ax: Axes, names: list[str], places: np.ndarray) -> None:
    """Each name goes right or left of its point, wherever it covers nothing; else it is omitted."""
    spots = ax.transLimits.transform(places) * sheet.size_of(ax)
    taken = [(x - 3, x + 3, y) for x, y in spots]
    for name, place, (x, y) in zip(names, places, spots, strict=True):
        width = text_width(name, SMALL)
        for shift in (5.5, -5.5 - width):
            left, right = x + shift, x + shift + width
            inside = left > 0 and right < sheet.size_of(ax)[0] + 8
            if inside and not any(
                a < right and left < b and abs(y - at) < SMALL for a, b, at in taken
            ):
                taken.append((left, right, y))
                where = sheet.shifted(ax, ax.transData, right=shift)
                ax.text(place[0], place[1], name, size=SMALL, va="center_baseline", transform=where)
                break


def _notes(study: Study, coordinates: Coordinates) -> str:
    notes = [f"{wording.census(study)}."]
    if coordinates.explained is not None:
        axes = (
            f", with axes from {coordinates.landmarks} landmarks" if coordinates.landmarks else ""
        )
        notes.append(f"Principal coordinates{axes}.")
    if len(coordinates.rows) < len(study.dataset):
        notes.append(f"A sample of {len(coordinates.rows):,} is shown.")
    return " ".join(notes)
