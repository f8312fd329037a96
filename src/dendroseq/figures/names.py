"""The figure files of a run, relative to `outdir`. They follow from the settings alone."""

from dendroseq.settings import Settings


def linkage_figures(settings: Settings, linkage: str) -> list[str]:
    if settings.tree:
        plots = ["dendrogram", "heatmap", "curve", *(f"{cut}/scatter" for cut in settings.cuts)]
    else:
        plots = ["sizes"]
    return [path for plot in plots for path in files(settings, f"{linkage}/{plot}")]


def overview_figures(settings: Settings) -> list[str]:
    return files(settings, "histogram") if settings.tree else []


def files(settings: Settings, stem: str) -> list[str]:
    """One figure in each format. PNG is always among them, since the report embeds it."""
    return [f"{stem}.{suffix}" for suffix in dict.fromkeys(("png", *settings.figure_formats))]
