"""How the distances are distributed, and where the cuts fall among them."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dendroseq.condensed import evenly, pair_count, pairs_among
from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import canvas, sidebar
from dendroseq.figures.palette import CLUSTERS
from dendroseq.pairwise.matrix import TIE
from dendroseq.study import Study
from dendroseq.words import counted, lower_first

MOST_ROWS = 1200
MOST_BINS = 100
FEWEST_BINS = 10  # up to a cut; with fewer, a second panel enlarges that range
FILL = "#a9bfd1"


@canvas.styled()
def histogram(study: Study, clusterings: Sequence[Clustering], ax: Axes | None = None) -> Figure:
    """The distances between rows, with the cuts of all the linkages.

    With `color_by`, pairs within one group stand out: a gap after them is a good place to cut.
    """
    rows = evenly(len(study.dataset), MOST_ROWS)
    first, second = pairs_among(rows)
    distances = study.matrix.between(first, second)
    cuts, alike = _cuts(clusterings), None
    if study.annotation.groups is not None:
        group = _sole_groups(study)
        alike = distances[(group[first] == group[second]) & (group[first] > 0)]
    largest, lowest = float(distances.max(initial=0)) or 1, min(height for height, _ in cuts)
    bins = np.clip(2 * np.sqrt(len(distances)), 10, MOST_BINS)
    edges = _bin_edges(study, largest, bins, lowest)
    close = _bin_edges(study, max(4 * lowest, 12 * _step(study)), 4 * FEWEST_BINS, lowest)
    width, close_width = edges[1] - edges[0], close[1] - close[0]

    pairs = counted(len(distances), "pair")
    of_rows = counted(len(study.dataset), study.row_noun)
    if len(distances) < pair_count(len(study.dataset)):
        notes = f"The {pairs} in a sample of {len(rows):,} of the {of_rows}"
    else:
        notes = f"{pairs} of {of_rows}"
    notes += f", in bins of {width:.3g}."
    if lowest >= FEWEST_BINS * width or 3 * close[-1] > largest:
        ax = canvas.axes_for(ax, 360, 170)
        bars, above = _draw(ax, study, distances, alike, edges, cuts)
    else:
        ax = canvas.axes_for(ax, 470, 170)
        whole, near = canvas.side_by_side(ax)
        bars, above = _draw(whole, study, distances, alike, edges, cuts)
        shown = [cut for cut in cuts if cut[0] <= close[-1]]
        above = max(above, _draw(near, study, distances, alike, close, shown)[1])
        notes += f" On the right, the closest pairs, in bins of {close_width:.3g}."
    if alike is not None:
        sidebar.legend(ax, 8, "", bars, ["All pairs", f"Same {lower_first(study.group_title)}"])
    canvas.heading(ax, "Pairwise distances", notes, above)
    return canvas.finish(ax)


def _draw(
    ax: Axes,
    study: Study,
    distances: np.ndarray,
    alike: np.ndarray | None,
    edges: np.ndarray,
    cuts: list[tuple[float, str]],
) -> tuple[list[Any], float]:
    """One panel. Returns its bars, and the room that the names of the cuts take above it."""
    counts = np.histogram(distances, edges)[0]
    bars = [ax.stairs(counts, edges, fill=True, color=FILL, linewidth=0)]
    if alike is not None:
        within = np.histogram(alike, edges)[0]
        bars.append(ax.stairs(within, edges, fill=True, color=CLUSTERS[0], linewidth=0))
    peak = max(int(counts.max()), 1)
    # Cuts lie in the thin left tail, which a linear scale would flatten.
    if peak > 500:
        canvas.count_on_log_scale(ax, "y", peak)
        ax.set(ylim=(0.7, 1.3 * peak), ylabel="Pairs (log scale)")
    else:
        ax.set(ylim=(0, 1.05 * peak), ylabel="Pairs")
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    end = 1.02 * max(edges[-1], *(height for height, _ in cuts))
    ax.set(
        xlim=(max(edges[0], -_step(study) / 2), end),
        xlabel=canvas.distances_along_x(ax, study, end),
    )
    return bars, canvas.mark_cuts(ax, cuts)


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


def _step(study: Study) -> float:
    """Between the values that a distance can take; 0 if it can take any."""
    if study.dataset.kind != "sequences" or study.matrix.values.dtype.kind == "f":
        return 0
    scale, middle = study.matrix.scale, len(study.dataset) // 2
    step = np.gcd(study.settings.mismatch, study.settings.gap)
    return step / scale.of(middle, middle) if scale else step


def _bin_edges(study: Study, largest: float, bins: float, cut: float) -> np.ndarray:
    """Bins of whole steps avoid a comb of false peaks. One bin ends where the cut does."""
    step, width = _step(study), (largest or 1) / bins
    if step:
        width, cut = step * ceil(width / step), step * (cut * (1 + TIE) // step + 0.5)
    elif cut >= width:
        width = cut / round(cut / width)
    start = cut * (1 + TIE) - width * ceil(cut * (1 + 2 * TIE) / width + TIE)
    edges = start + width * np.arange((largest - start) // width + 2)
    return edges[int(edges[1] < 0) :]


def _sole_groups(study: Study) -> np.ndarray:
    """Per row, a number for the group that all its records are in, else 0."""
    records = study.dataset.records
    of_record, rows = study.annotation.numbered[1][records.kept], records.kept_rows
    of_row = np.zeros(len(study.dataset), np.int64)
    of_row[rows] = of_record
    of_row[rows[of_row[rows] != of_record]] = 0
    return of_row
