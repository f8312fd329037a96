"""Write the figures that the workflow names. The same results give the same bytes."""

import struct
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from zlib_ng import zlib_ng

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures.canvas import styled
from dendroseq.figures.curve import curve
from dendroseq.figures.dendrogram import dendrogram
from dendroseq.figures.heatmap import heatmap
from dendroseq.figures.histogram import histogram
from dendroseq.figures.network import network
from dendroseq.figures.scatter import coordinates_of, scatter
from dendroseq.figures.sizes import sizes
from dendroseq.study import Study

OF_A_LINKAGE: dict[str, Any] = {plot.__name__: plot for plot in (dendrogram, heatmap, curve, sizes)}
OPTIONS: dict[str, dict[str, Any]] = {
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
}


def write_figures(study: Study, clusterings: Sequence[Clustering], paths: Sequence[Path]) -> None:
    """A file's name says which plot it is. Only the histogram takes several clusterings."""
    first = clusterings[0]
    coordinates = cache(lambda: coordinates_of(study, first.partitions))

    def draw(path: Path) -> Figure:
        if path.stem == "histogram":
            return histogram(study, clusterings)
        if path.stem == "scatter":
            return scatter(study, first.at(path.parent.name), coordinates(), linkage=first.linkage)
        if path.stem == "network":
            return network(study, first.at(path.parent.name))
        return OF_A_LINKAGE[path.stem](study, first)

    for stem, formats in groupby(sorted(paths), key=lambda path: path.with_suffix("")):
        figure = draw(stem)
        for path in formats:
            if path.suffix == ".png":
                path.write_bytes(_png(figure))
            else:
                figure.savefig(path, **OPTIONS[path.suffix])


@styled()
def _png(figure: Any) -> bytes:
    """Pillow tries every filter on every line, which takes longer than drawing, for no gain."""
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())
    height, width, _ = pixels.shape
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with "no filter"
    per_metre = round(figure.dpi / 0.0254)
    chunks = [
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, 6),  # 8 bits each of RGBA
        b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1),
        b"IDAT" + zlib_ng.compress(lines.data, 2),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib_ng.crc32(chunk))
        for chunk in chunks
    )
