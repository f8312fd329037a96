"""Fill the HTML templates. Every value is escaped, so users' text stays text."""

from math import isnan
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dendroseq.figures import palette, wording
from dendroseq.words import counted


def render(template: str, **values: Any) -> str:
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
    return environment.get_template(template).render(wording=wording, **values)


def _distance(value: float) -> str:
    if isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
