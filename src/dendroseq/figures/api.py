"""Write the figures of a run, as `names` lists them. The same results give the same bytes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import names
from dendroseq.figures.curve import curve
from dendroseq.figures.dendrogram import dendrogram
from dendroseq.figures.heatmap import heatmap
from dendroseq.figures.histogram import histogram
from dendroseq.figures.ordination import coordinates_of
from dendroseq.figures.scatter import scatter
from dendroseq.figures.sizes import sizes
from dendroseq.pairwise.study import Study

OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"pil_kwargs": {"compress_level": 3}},
    ".svg": {"metadata": {"Date": None}},
    ".pdf": {"metadata": {"CreationDate": None}},
}


def draw_linkage(study: Study, clustering: Clustering, outdir: Path) -> None:
    folder = outdir / clustering.linkage
    if not study.settings.tree:
        _save(study, sizes(study, clustering), folder, "sizes")
        return
    _save(study, dendrogram(study, clustering), folder, "dendrogram")
    _save(study, heatmap(study, clustering), folder, "heatmap")
    _save(study, curve(study, clustering), folder, "curve")
    coordinates = coordinates_of(study, clustering.partitions)
    for partition in clustering.partitions:
        figure = scatter(study, partition, coordinates, linkage=clustering.linkage)
        _save(study, figure, folder, f"{partition.cut}/scatter")


def draw_overview(study: Study, clusterings: Sequence[Clustering], outdir: Path) -> None:
    if study.settings.tree:
        _save(study, histogram(study, clusterings), outdir, "histogram")


def _save(study: Study, figure: Figure, folder: Path, stem: str) -> None:
    for name in names.files(study.settings, stem):
        path = folder / name
        figure.savefig(path, **OPTIONS[path.suffix])
