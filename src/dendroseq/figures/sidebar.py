"""Strips, names and legends to the right of a plot. Across, positions are in points."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.transforms import (
    Affine2D,
    ScaledTranslation,
    Transform,
    blended_transform_factory,
)

from dendroseq.figures.canvas import SMALL, shifted
from dendroseq.figures.leaves import Groups
from dendroseq.figures.lettering import Labels, text_width
from dendroseq.figures.palette import INK, MUTED, OTHER

Box = tuple[float, float, float, float]  # left, right, top, bottom


def beside(ax: Axes, edge: float = 1) -> Transform:
    """x in points from the Axes' right edge (1) or left edge (0), y as in the Axes."""
    points = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    origin = ScaledTranslation(edge, 0, ax.transAxes)  # type: ignore[arg-type]
    return blended_transform_factory(points + origin, ax.transData)


def boxes(ax: Axes, extents: Sequence[Box], colours: Sequence[str], alpha: float = 1) -> None:
    corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in extents]
    drawn = PolyCollection(corners, facecolors=colours, linewidths=0, alpha=alpha, snap=True)
    drawn.set(transform=beside(ax), clip_on=False, in_layout=False)
    ax.add_collection(drawn, autolim=False)


def column(
    ax: Axes, left: float, lines: Sequence[tuple[float, str]], size: float, colour: str = INK
) -> float:
    """Texts at given heights. Returns where the longest ends."""
    if not lines:
        return left
    texts = [text for _, text in lines]
    ax.add_artist(Labels(texts, [(left, y) for y, _ in lines], beside(ax), size, colour))
    return left + max(text_width(text, size) for text in texts)


def numbers(
    ax: Axes, left: float, right: float, lines: Sequence[tuple[float, str]], size: float
) -> float:
    """As `column`, but flush with `right`, which moves out if a number needs more room."""
    texts = [text for _, text in lines]
    right = max(right, left + max(text_width(text, size) for text in texts))
    places = [(right - text_width(text, size), y) for y, text in lines]
    ax.add_artist(Labels(texts, places, beside(ax), size, INK))
    return right


def group_strips(
    ax: Axes, left: float, every: Sequence[Groups], members: Sequence[np.ndarray]
) -> float:
    """Side by side, with a line for each list of rows. Returns where they end."""
    for groups in every:
        counts = np.array([groups.counts[rows].sum(axis=0) for rows in members])
        right = left + (16 if (np.count_nonzero(counts, axis=1) > 1).any() else 9)
        _group_strip(ax, left, right, groups, counts)
        if len(every) > 1:
            foot = [((left + right) / 2, len(members) - 0.5)]
            ax.add_artist(Labels([f" {groups.title}"], foot, beside(ax), SMALL, MUTED, True))
        left = right + 1.5
    return left


def _group_strip(ax: Axes, left: float, right: float, groups: Groups, counts: np.ndarray) -> None:
    """A bar for each line of `counts`, divided as its records are among the groups."""
    shares = counts / counts.sum(axis=1, keepdims=True) * (right - left)
    ends = left + shares.cumsum(axis=1)
    lines, members = np.nonzero(counts)
    extents = [
        (ends[line, group] - shares[line, group], ends[line, group], line - 0.5, line + 0.5)
        for line, group in zip(lines, members, strict=True)
    ]
    boxes(ax, extents, [groups.colours[group] for group in members])


def group_legends(ax: Axes, left: float, every: Sequence[Groups]) -> None:
    """One below the other."""
    down = 0.0
    for groups in every:
        totals = groups.counts.sum(axis=0).tolist()
        patches = [Patch(facecolor=c, edgecolor=OTHER, linewidth=0.3) for c in groups.colours]
        names = [f"{name} ({total:,})" for name, total in zip(groups.names, totals, strict=True)]
        legend(ax, left, groups.title, patches, names, down)
        down += 1.5 * SMALL * len(names) + 22


def legend(
    ax: Axes, left: float, title: str, handles: Sequence, names: Sequence[str], down: float = 0
) -> None:
    if earlier := ax.get_legend():
        ax.add_artist(earlier).set_clip_on(False)
    ax.legend(
        handles,
        names,
        title=title,
        alignment="left",
        handleheight=1,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        bbox_transform=shifted(ax, ax.transAxes, right=left, up=-down),
    )


def runs(values: Sequence[int]) -> list[tuple[int, int, int]]:
    """Each stretch of equal values: the value, its first index and its last."""
    found, first = [], 0
    for value, members in groupby(values):
        length = len(list(members))
        found.append((value, first, first + length - 1))
        first += length
    return found
