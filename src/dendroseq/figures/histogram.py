"""How the distances are distributed, and where the cuts fall among them."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dendroseq.condensed import evenly, pair_count, pairs_among
from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import canvas, sidebar
from dendroseq.figures.palette import CLUSTERS
from dendroseq.study import Study
from dendroseq.words import counted, lower_first

MOST_ROWS = 1200
MOST_BINS = 100
FILL = "#a9bfd1"


@canvas.styled()
def histogram(study: Study, clusterings: Sequence[Clustering], ax: Axes | None = None) -> Figure:
    """The distances between rows, with the cuts of all the linkages.

    With `color_by`, pairs within one group stand out: a gap after them is a good place to cut.
    """
    rows = evenly(len(study.dataset), MOST_ROWS)
    first, second = pairs_among(rows)
    distances = study.matrix.between(first, second)
    ax = canvas.axes_for(ax, 360, 170)
    cuts = _cuts(clusterings)
    edges = _bin_edges(study, distances)

    counts = np.histogram(distances, edges)[0]
    everything = ax.stairs(counts, edges, fill=True, color=FILL, linewidth=0)
    if study.annotation.groups is not None:
        group = _sole_groups(study)
        alike = np.histogram(distances[(group[first] == group[second]) & (group[first] > 0)], edges)
        within = ax.stairs(alike[0], edges, fill=True, color=CLUSTERS[0], linewidth=0)
        same = f"Same {lower_first(study.group_title)}"
        sidebar.legend(ax, 8, "", [everything, within], ["All pairs", same])

    peak = max(counts.max(), 1)
    # Cuts lie in the thin left tail, which a linear scale would flatten.
    if peak > 500:
        canvas.count_on_log_scale(ax, "y", peak)
        ax.set(ylim=(0.7, 1.3 * peak), ylabel="Pairs (log scale)")
    else:
        ax.set(ylim=(0, 1.05 * peak), ylabel="Pairs")
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    end = 1.02 * max(edges[-1], *(height for height, _ in cuts))
    ax.set(xlim=(edges[0], end), xlabel=canvas.distances_along_x(ax, study, end))

    pairs = counted(len(distances), "pair")
    of_rows = counted(len(study.dataset), study.row_noun)
    if len(distances) < pair_count(len(study.dataset)):
        notes = f"The {pairs} in a sample of {len(rows):,} of the {of_rows}"
    else:
        notes = f"{pairs} of {of_rows}"
    notes += f", in bins of {edges[1] - edges[0]:.3g}."
    canvas.heading(ax, "Pairwise distances", notes, canvas.mark_cuts(ax, cuts))
    return canvas.finish(ax)


def _cuts(clusterings: Sequence[Clustering]) -> list[tuple[float, str]]:
    """A cut that falls in one place for every linkage is drawn once."""
    linkages = defaultdict(list)
    for clustering in clusterings:
        for partition in clustering.partitions:
            linkages[partition.reach, partition.cut].append(clustering.linkage)
    return [
        (
            place,
            f"cut {cut}" if len(names) == len(clusterings) else f"cut {cut} ({', '.join(names)})",
        )
        for (place, cut), names in linkages.items()
    ]


def _bin_edges(study: Study, distances: np.ndarray) -> np.ndarray:
    """Edit distances come in steps. Bins of whole steps avoid a comb of false peaks."""
    largest = float(distances.max(initial=0)) or 1
    width = largest / np.clip(2 * np.sqrt(len(distances)), 10, MOST_BINS)
    start = 0.0
    if study.dataset.kind == "sequences" and study.matrix.values.dtype.kind != "f":
        scale, middle = study.matrix.scale, len(study.dataset) // 2
        step = np.gcd(study.settings.mismatch, study.settings.gap)
        step = step / scale.of(middle, middle) if scale else step
        start, width = -step / 2, step * ceil(width / step)
    return start + width * np.arange((largest - start) // width + 2)


def _sole_groups(study: Study) -> np.ndarray:
    """Per row, a number for the group that all its records are in, else 0."""
    records = study.dataset.records
    of_record, rows = study.annotation.numbered[1][records.kept], records.kept_rows
    of_row = np.zeros(len(study.dataset), np.int64)
    of_row[rows] = of_record
    of_row[rows[of_row[rows] != of_record]] = 0
    return of_row
