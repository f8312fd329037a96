"""The results at a glance, for a notebook cell."""

from collections.abc import Sequence

from dendroseq.cuts.clustering import Clustering
from dendroseq.pairwise.study import Study
from dendroseq.report.notices import notices
from dendroseq.report.pages import render


def summary_html(study: Study, clusterings: Sequence[Clustering]) -> str:
    """A fragment with no script and no style sheet, so it takes on the notebook's own look."""
    return render("summary.html", study=study, clusterings=clusterings, notices=notices(study))
