"""Fill the HTML templates. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import palette
from dendroseq.report.explorer import explorer_data
from dendroseq.report.methods import methods
from dendroseq.report.notices import notices
from dendroseq.report.outcome import Outcome
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES, counted

LISTED_CLUSTERS = 50


def write_report(
    study: Study,
    clusterings: Sequence[Clustering],
    run: Mapping[str, Any],
    noticed: list[str],
    found: list[Outcome],
    outdir: Path,
    path: Path,
) -> None:
    """One page that needs only a browser. `run` is run.json, and `outdir` holds the figures."""

    def embedded(stem: str) -> str:
        return "data:image/png;base64," + b64encode((outdir / f"{stem}.png").read_bytes()).decode()

    trees = [clustering for clustering in clusterings if clustering.tree is not None]
    page = template("report.html").render(
        study=study,
        clusterings=clusterings,
        run=run,
        inputs=[Path(given).name for given in study.settings.input],
        notices=noticed,
        outcomes=found,
        methods=methods(study, clusterings, run["versions"]),
        explorer=explorer_data(study, trees) if trees else None,
        trees=trees,
        embedded=embedded,
        listed=LISTED_CLUSTERS,
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def summary_html(study: Study, clusterings: Sequence[Clustering], found: list[Outcome]) -> str:
    """A fragment with no script and no style sheet, so it takes on the notebook's own look."""
    return template("summary.html").render(
        study=study, clusterings=clusterings, notices=notices(study), outcomes=found
    )


@cache
def template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("dendroseq.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        whole="{:,}".format,
        score=lambda value: "" if isnan(value) else f"{value:.3f}",
        distance=_distance,
        counted=counted,
        colour=palette.cluster_colour,
    )
    environment.globals["LINKAGE_TITLES"] = LINKAGE_TITLES
    return environment.get_template(name)


def _distance(value: float) -> str:
    if isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
