"""What all plots share: the style, a figure that fits its contents, headings and cut lines.

Lengths are in points. A plot has a fixed size, and its figure grows around it.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox, ScaledTranslation, Transform

from dendroseq.figures.layout import square_root_ticks
from dendroseq.figures.lettering import FONT, text_width
from dendroseq.figures.palette import INK, MUTED
from dendroseq.study import Study

SMALL, NORMAL = 7.0, 8.0
BORDER = 8
STYLE: Any = {
    "font.family": FONT,
    "font.size": NORMAL,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 8),
    "axes.grid": False,
    "axes.facecolor": "white",
    "figure.facecolor": "white",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "legend.frameon": False,
    "legend.fontsize": SMALL,
    "legend.title_fontsize": NORMAL,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "legend.handlelength": 1,
    "legend.handletextpad": 0.6,
    "savefig.bbox": None,
    "savefig.dpi": "figure",
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "dendroseq",
}


@contextmanager
def styled() -> Iterator[None]:
    """Decorates a plot. Matplotlib's settings are as before when it returns."""
    with mpl.rc_context(STYLE), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box, and is intact in SVG and in the report.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class FittedFigure(Figure):
    """A figure that saves real text and shows in a notebook without pyplot."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with styled():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue(), {"width": round(self.get_figwidth() * 110)}


@styled()
def preload() -> None:
    """Matplotlib finds its fonts while it draws its first figure."""
    ax = axes_for(None, 20, 20)
    heading(ax, "a", "a")
    finish(ax).canvas.draw()


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's Axes, or new ones of this size; in the common style either way."""
    if ax is None:
        figure = FittedFigure((width / 72, height / 72), dpi=200 if height < 1000 else 150)
        FigureCanvasAgg(figure)
        ax = figure.add_axes((0, 0, 1, 1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set(color=MUTED, linewidth=0.6)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=SMALL, width=0.6, length=3, pad=2)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set(size=NORMAL, color=INK)
    ax.set_axisbelow(True)
    return ax


def side_by_side(ax: Axes) -> list[Axes]:
    """Two panels in place of these Axes."""
    ax.set_axis_off()
    return [axes_for(ax.inset_axes((left, 0, 0.43, 1)), 0, 0) for left in (0, 0.57)]


def size_of(ax: Axes) -> tuple[float, float]:
    return ax.bbox.width * 72 / ax.figure.dpi, ax.bbox.height * 72 / ax.figure.dpi


def finish(ax: Axes) -> Figure:
    """Make room for what stands around the Axes, and return their figure."""
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    inner, outer = ax.bbox.frozen(), ax.get_tightbbox()
    assert outer is not None
    if isinstance(figure, FittedFigure):
        page = outer.padded(BORDER * figure.dpi / 72)
        pixels = np.round(page.size)
        figure.set_size_inches(*pixels / figure.dpi)
        ax.set_position(Bbox((inner.get_points() - page.p0) / pixels))
    elif figure.get_layout_engine() is None:
        # As a colour bar does, names and legends take their room from the caller's Axes.
        room = figure.bbox if len(figure.axes) == 1 else inner
        overhang = np.maximum(outer.p1 + BORDER - room.p1, 0)
        kept = np.maximum(1 - overhang / inner.size, 0.2)
        position = ax.get_position()
        ax.set_position(Bbox([position.p0, position.p0 + kept * position.size]))
    return figure


def shifted(ax: Axes, transform: Transform, right: float = 0, up: float = 0) -> Transform:
    return transform + ScaledTranslation(right / 72, up / 72, ax.figure.dpi_scale_trans)


def heading(ax: Axes, title: str, notes: str, above: float = 0) -> None:
    """A title over smaller notes, which clear the Axes by `above`."""
    letters = int(max(size_of(ax)[0], 310) / (0.52 * SMALL))
    text = fill(notes, letters)
    base = above + 7
    where = shifted(ax, ax.transAxes, up=base)
    ax.text(0, 1, text, transform=where, va="bottom", size=SMALL, color=MUTED, linespacing=1.35)
    pad = base + 9.6 * (text.count("\n") + 1) + 5
    ax.set_title(title, loc="left", y=1, pad=pad, size=10, weight="bold", color=INK)


def mark_cuts(ax: Axes, cuts: Sequence[tuple[float, str]]) -> float:
    """Dashed lines, named above the Axes. Returns the height that the names take.

    Each name starts at its line. From right to left they step up where they would collide, so
    that no line crosses a name.
    """
    pixels = ax.transData.transform([(height, 1) for height, _ in cuts])[:, 0]
    taken: list[tuple[float, int]] = []
    for x, (height, name) in sorted(zip(pixels * 72 / ax.figure.dpi, cuts, strict=True))[::-1]:
        end = x + text_width(name, SMALL) + 8
        level = max((used + 1 for start, used in taken if start < end), default=0)
        taken.append((x, level))
        dashes: dict[str, Any] = {"color": INK, "linewidth": 0.7, "linestyle": (0, (4, 2.5))}
        ax.axvline(height, zorder=1.5, **dashes)
        foot = ax.get_xaxis_transform()
        ax.annotate(
            "", (height, 1), (0, 10 * level + 10), foot, "offset points",
            arrowprops={"arrowstyle": "-", "shrinkA": 0, "shrinkB": 0, **dashes},
        )  # fmt: skip
        ax.text(height, 1, name, size=SMALL, transform=shifted(ax, foot, 3, 10 * level + 4))
    return 10.0 * max(level for _, level in taken) + 10


def distances_along_x(ax: Axes, study: Study, largest: float, crowded: bool = False) -> str:
    """Set up the ticks, and return the axis's title. `crowded` spreads out the small distances."""
    whole = study.whole_distances
    title = study.distance_title
    if not crowded:
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=whole))
        return title
    ax.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    ticks = square_root_ticks(largest, whole)
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    return f"{title}, square-root scale"


def count_on_log_scale(ax: Axes, axis: str, largest: float) -> None:
    """Counts as plain numbers: powers of ten would need mathtext, which is slow to start."""
    ax.set(**{f"{axis}scale": "log"})
    scale = ax.xaxis if axis == "x" else ax.yaxis
    steps = (1, 2, 5) if largest < 100 else (1,)
    scale.set_major_locator(LogLocator(subs=steps, numticks=6 if axis == "x" else 9))
    scale.set_minor_locator(NullLocator())
    scale.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,.0f}" if count >= 1 else ""))
