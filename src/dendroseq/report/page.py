"""Fill the HTML templates. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from math import isnan
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from dendroseq.cuts.clustering import Clustering
from dendroseq.report import listings
from dendroseq.report.explorer import Contents, explorer_data
from dendroseq.report.methods import methods
from dendroseq.report.notices import notices
from dendroseq.report.outcome import Outcome
from dendroseq.report.overview import overview
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES, counted

SCRIPT = Path(__file__).with_name("templates") / "script"
FILES = {
    "sequences.tsv": "every record, and why it was left out if it was",
    "distances.npy": "the matrix, in SciPy's condensed layout",
    "run.json": "settings, versions and checksums",
    "clusters.tsv": "each record's cluster",
    "tree.nwk": "the tree, for iTOL, FigTree or ape",
    "linkage.npy": "the tree, for SciPy",
    "curve.tsv": "clusters and silhouette at every height",
    "summary.tsv": "a line per cluster",
    "members.tsv": "each record's representative and nearest neighbour",
    "groups.tsv": "a line per group",
    "changes.tsv": "what has become of each cluster",
    "representatives.fa": "a sequence per cluster",
    "consensus.fa": "each cluster's consensus",
    "clusters.nwk": "the tree with a tip per cluster",
    "otu_table.tsv": "copies by cluster and sample",
}


def write_report(
    contents: Contents, run: Mapping[str, Any], noticed: list[str], outdir: Path, path: Path
) -> None:
    """One page that needs only a browser. `run` is run.json, and `outdir` holds the figures."""
    study, clusterings = contents.study, contents.clusterings
    page = template("report.html").render(
        study=study,
        clusterings=clusterings,
        trees=[clustering for clustering in clusterings if clustering.tree is not None],
        run=run,
        inputs=[Path(given).name for given in study.settings.input],
        overview=overview(contents, noticed),
        explorer=explorer_data(contents),
        listings=partial(listings.at_cut, contents),
        left_out=listings.left_out(study),
        methods=methods(study, clusterings, run["versions"]),
        folders=_by_folder([*contents.files, "run.json"]),
        embedded=lambda stem: _address(outdir / f"{stem}.png", "image/png"),
        # An import map lets the modules import each other, though all are inside the page.
        modules={
            f"dendroseq/{file.name}": _address(file, "text/javascript")
            for file in sorted(SCRIPT.glob("*.js"))
        },
    )
    path.write_text(page, encoding="utf-8", errors="replace")


def _address(path: Path, kind: str) -> Markup:
    """One that holds the file itself."""
    return Markup(f"data:{kind};base64,{b64encode(path.read_bytes()).decode()}")


def _by_folder(files: list[str]) -> dict[str, list[tuple[str, str]]]:
    """Each file's name and what it holds. Figures come last."""
    found = defaultdict(list)
    for folder, _, name in sorted(file.rpartition("/") for file in files):
        found[folder].append((name, FILES.get(name, "")))
    return {folder: sorted(names, key=lambda item: not item[1]) for folder, names in found.items()}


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
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(
        whole="{:,}".format,
        score=lambda value: "" if isnan(value) else f"{value:.3f}",
        distance=_distance,
        counted=counted,
    )
    environment.globals["LINKAGE_TITLES"] = LINKAGE_TITLES
    return environment.get_template(name)


def _distance(value: float) -> str:
    if isnan(value):
        return ""
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
