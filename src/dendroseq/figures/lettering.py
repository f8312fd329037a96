"""Hundreds of labels, drawn quickly.

A Matplotlib `Text` lays itself out and rasterizes every letter anew, which takes a second for 300
names. Here each letter's outline is made once. SVG and PDF still get real text.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, Transform

FONT = "DejaVu Sans"  # ships with Matplotlib, so figures are the same everywhere
HALF_CAPITAL = 0.36  # of the font size: lowers a line so that it is centred on its position
SHAPED = "\u0590"  # scripts from Hebrew on can't be set letter by letter
_OUTLINE_FONT = FontProperties(family=[FONT], size=text_to_path.FONT_SCALE)


class Labels(Artist):
    """Lines of text that start at given positions. They run to the right, or else downwards."""

    zorder = 3

    def __init__(
        self,
        texts: Sequence[str],
        positions: Sequence[tuple[float, float]],
        transform: Transform,
        size: float,
        colour: str,
        downwards: bool = False,
    ) -> None:
        super().__init__()
        self.set(transform=transform, clip_on=False)
        self.texts, self.positions = texts, np.reshape(positions, (-1, 2))
        self.size, self.colour, self.angle = size, colour, -90 if downwards else 0

    def draw(self, renderer: Any) -> None:
        em = self._em()
        origins = self.get_transform().transform(self.positions) - em.transform((0, HALF_CAPITAL))
        if isinstance(renderer, RendererAgg) and max("".join(self.texts)) < SHAPED:
            self._draw_outlines(renderer, origins)
            return
        pen = renderer.new_gc()
        pen.set_foreground(self.colour)
        font = FontProperties(family=[FONT], size=self.size)
        page_height = renderer.get_canvas_width_height()[1]
        for text, (x, y) in zip(self.texts, origins, strict=True):
            renderer.draw_text(
                pen, x, page_height - y if renderer.flipy() else y, text, font, self.angle
            )
        pen.restore()

    def get_window_extent(self, renderer: Any = None) -> Bbox:
        starts = self.get_transform().transform(self.positions)
        ends = self._em().transform([(text_width(text, 1), 0) for text in self.texts]) + starts
        corners = np.vstack([starts, ends])
        return Bbox([corners.min(axis=0), corners.max(axis=0)])

    def _em(self) -> Affine2D:
        """From font sizes along and across the text to pixels."""
        assert self.figure is not None
        return Affine2D().scale(self.size * self.figure.dpi / 72).rotate_deg(self.angle)

    def _draw_outlines(self, renderer: RendererAgg, origins: np.ndarray) -> None:
        em = self._em()
        advances = [
            (advance, 0)
            for text in self.texts
            for advance in accumulate(map(_advance, text[:-1]), initial=0.0)
        ]
        # Baselines on whole pixels keep small text crisp.
        starts = np.repeat(origins.round(), list(map(len, self.texts)), axis=0)
        PathCollection(
            [_outline(letter) for text in self.texts for letter in text],
            offsets=starts + em.transform(advances),
            offset_transform=IdentityTransform(),
            transform=em,
            facecolors=self.colour,
            linewidths=0,
            snap=False,
            figure=self.figure,
        ).draw(renderer)


def text_width(text: str, size: float) -> float:
    """In points."""
    return size * sum(map(_advance, text))


@cache
def _advance(letter: str) -> float:
    return (_ink_width(f"|{letter}|") - _ink_width("||")) / text_to_path.FONT_SCALE


@cache
def _ink_width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, _OUTLINE_FONT, ismath=False)[0]


@cache
def _outline(letter: str) -> Path:
    if letter == " ":
        return Path(np.zeros((1, 2)))
    vertices, codes = text_to_path.get_text_path(_OUTLINE_FONT, letter)
    return Path(np.asarray(vertices) / text_to_path.FONT_SCALE, codes)
