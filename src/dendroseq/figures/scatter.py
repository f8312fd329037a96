"""The rows as points on a plane, coloured by cluster: as given, or by principal coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from dendroseq.condensed import evenly
from dendroseq.cuts.clustering import Partition
from dendroseq.figures import canvas, palette, sidebar
from dendroseq.figures.canvas import SMALL
from dendroseq.figures.leaves import leaf_names, plain_names
from dendroseq.figures.lettering import text_width
from dendroseq.pairwise.matrix import Matrix
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES, counted, examples

MOST_EXACT = 500
LANDMARKS = 250
MOST_PLACED = 6000
# An outlier is this many times as far from the others as all but a few rows are.
OUTLYING, FEW, FEW_OF_MANY = 2.5, 5, 0.02
FEWEST_WITH_OUTLIERS = 12

MARKERS = "os^Dv"  # shapes tell clusters apart in grey print too
MOST_NAMED = 30
WIDTH, HEIGHT = 290, 240


@dataclass(frozen=True, eq=False)
class Coordinates:
    rows: np.ndarray  # those that have a place
    places: np.ndarray  # len(rows) x 2
    explained: np.ndarray | None  # each axis's share of the variance; None for own coordinates
    landmarks: int | None = None  # how many rows set the axes, if not all
    outliers: Sequence[int] = ()  # rows that would squeeze all others into one spot


def coordinates_of(study: Study, partitions: Sequence[Partition]) -> Coordinates:
    """A sample, where one is needed, includes a member of every cluster that has a colour."""
    dataset = study.dataset
    leaders = [each.summary.representative[: len(palette.CLUSTERS)] for each in partitions]
    rows = np.unique(np.concatenate([evenly(len(dataset), MOST_PLACED), *leaders]))
    outlying = _is_outlying(study.matrix, rows)
    rows, outliers = rows[~outlying], rows[outlying].tolist()
    if dataset.kind == "points" and dataset.numbers.shape[1] <= 2:
        return Coordinates(rows, _two_columns(dataset.numbers[rows]), None, outliers=outliers)
    return replace(principal_coordinates(study.matrix, rows), outliers=outliers)


def _is_outlying(matrix: Matrix, rows: np.ndarray) -> np.ndarray:
    if len(rows) < FEWEST_WITH_OUTLIERS:
        return np.zeros(len(rows), bool)
    remoteness = np.median(matrix.between(rows[:, None], rows[evenly(len(rows), 50)]), axis=1)
    few = int(min(len(rows) // 4, max(FEW, FEW_OF_MANY * len(rows))))
    usual = np.sort(remoteness)[-1 - few]
    return (remoteness > OUTLYING * usual) & (usual > 0)


def principal_coordinates(matrix: Matrix, rows: np.ndarray) -> Coordinates:
    """Classical scaling of some landmarks; other rows are placed by their distances to those.

    The variance is the sum of the positive eigenvalues: edit distances give negative ones too.
    """
    exact = len(rows) <= MOST_EXACT
    chosen = evenly(len(rows), len(rows) if exact else LANDMARKS)
    squares = matrix.between(rows[:, None], rows[chosen]) ** 2
    squares -= squares[chosen].mean(axis=0)
    products = -0.5 * (squares - squares.mean(axis=1, keepdims=True))
    variances, axes = np.linalg.eigh(products[chosen])

    real = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1]
    places = products @ axes[:, real[:2]] / np.sqrt(variances[real[:2]])
    # An eigenvector's sign is arbitrary, and would differ from one machine to the next.
    places *= np.where((places**3).sum(axis=0) < 0, -1, 1)
    explained = variances[real[:2]] / variances[real].sum()
    landmarks = None if exact else LANDMARKS
    return Coordinates(rows, _two_columns(places), _two_columns(explained[None])[0], landmarks)


def _two_columns(table: np.ndarray) -> np.ndarray:
    return np.pad(table, ((0, 0), (0, 2 - table.shape[1])))


@canvas.styled()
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
    ax = canvas.axes_for(ax, WIDTH, HEIGHT)
    _draw_axes(ax, coordinates)
    _draw_points(ax, study, partition, coordinates)
    if len(coordinates.rows) <= MOST_NAMED:
        _name_points(ax, leaf_names(study, coordinates.rows.tolist()), coordinates.places)
    found = f"{counted(len(partition), 'cluster')} (cut: {partition.cut})"
    notes = _notes(study, coordinates)
    if linkage:
        canvas.heading(ax, LINKAGE_TITLES[linkage], f"{found} of {notes}")
    else:
        canvas.heading(ax, found, notes)
    return canvas.finish(ax)


def _draw_axes(ax: Axes, coordinates: Coordinates) -> None:
    low, high = coordinates.places.min(axis=0), coordinates.places.max(axis=0)
    size = np.array(canvas.size_of(ax))
    per_point = (high - low) / size
    # One scale for both axes keeps distances true, unless coordinates have different units.
    if coordinates.explained is not None or per_point.min() * 10 >= per_point.max():
        per_point[:] = per_point.max()
    radius = 0.56 * size * np.where(per_point > 0, per_point, 2 / size)
    xlim, ylim = np.transpose([(low + high) / 2 - radius, (low + high) / 2 + radius])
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
            names.append(f"{len(partition) - coloured:,} others ({records[coloured:].sum():,})")
        else:
            names.append(f"{partition.name_of(cluster)} ({records[cluster - 1]:,})")
    sidebar.legend(ax, 10, f"Cluster ({study.noun}s)", handles, names)


def _name_points(ax: Axes, names: list[str], places: np.ndarray) -> None:
    """Each name goes right or left of its point, wherever it covers nothing; else it is omitted."""
    spots = ax.transLimits.transform(places) * canvas.size_of(ax)
    taken = [(x - 3, x + 3, y) for x, y in spots]
    for name, place, (x, y) in zip(names, places, spots, strict=True):
        width = text_width(name, SMALL)
        for shift in (5.5, -5.5 - width):
            left, right = x + shift, x + shift + width
            inside = left > 0 and right < canvas.size_of(ax)[0] + 8
            if inside and not any(
                a < right and left < b and abs(y - at) < SMALL for a, b, at in taken
            ):
                taken.append((left, right, y))
                where = canvas.shifted(ax, ax.transData, right=shift)
                ax.text(place[0], place[1], name, size=SMALL, va="center_baseline", transform=where)
                break


def _notes(study: Study, coordinates: Coordinates) -> str:
    notes = [f"{study.census}."]
    if coordinates.explained is not None:
        axes = (
            f", with axes from {coordinates.landmarks} landmarks" if coordinates.landmarks else ""
        )
        notes.append(f"Principal coordinates{axes}.")
    if len(coordinates.rows) + len(coordinates.outliers) < len(study.dataset):
        notes.append(f"A sample of {len(coordinates.rows):,} is shown.")
    if names := plain_names(study, coordinates.outliers):
        notes.append(f"Too far from all others to be shown: {examples(names)}.")
    return " ".join(notes)
