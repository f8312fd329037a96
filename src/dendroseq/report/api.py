"""Write `report.html`: one page that needs nothing but a browser."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from dendroseq.cuts.clustering import Clustering
from dendroseq.pairwise.study import Study
from dendroseq.report.explorer import explorer_data
from dendroseq.report.methods import methods
from dendroseq.report.notices import notices
from dendroseq.report.pages import render

LISTED_CLUSTERS = 50


def write_report(
    study: Study, clusterings: Sequence[Clustering], run: Mapping[str, Any], outdir: Path
) -> None:
    """`run` is the content of run.json. The figures must be in `outdir` already."""

    def embedded(stem: str) -> str:
        return "data:image/png;base64," + b64encode((outdir / f"{stem}.png").read_bytes()).decode()

    page = render(
        "report.html",
        study=study,
        clusterings=clusterings,
        run=run,
        inputs=[Path(path).name for path in study.settings.input],
        notices=notices(study),
        methods=methods(study, clusterings, run["versions"]),
        explorer=explorer_data(study, clusterings) if study.settings.tree else None,
        embedded=embedded,
        listed=LISTED_CLUSTERS,
    )
    (outdir / "report.html").write_text(page, encoding="utf-8", errors="replace")
