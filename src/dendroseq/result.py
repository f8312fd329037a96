"""What `dendroseq.cluster` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.errors import SettingsError
from dendroseq.exports import tables
from dendroseq.exports.members import Members
from dendroseq.report.outcome import Outcome, outcomes
from dendroseq.settings import parse_value
from dendroseq.study import Study, needs_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables and figures. Where no `linkage` or `cut` is named, the first is meant.

    Tables are DataFrames with the columns of the files of the same names. Figures are drawn on
    `ax` if one is given.
    """

    study: Study
    clusterings: list[Clustering]
    _members: Members

    @property
    def sequences(self) -> pd.DataFrame:
        """A line per input record, with its row or the reason why it was left out."""
        study = self.study
        return pd.DataFrame(tables.sequence_table(study.dataset, study.settings, study.nearest))

    @property
    def distances(self) -> np.ndarray:
        """The condensed matrix over rows: as in distances.npy."""
        return self.study.matrix.values

    @property
    def notices(self) -> list[str]:
        """What a careful analyst would notice about the input."""
        from dendroseq.report.notices import notices

        return notices(self.study)

    @property
    def findings(self) -> list[str]:
        """What was found at each linkage and cut, as a run says it at its end."""
        return list(map(str, self._outcomes()))

    @property
    def choices(self) -> list[str]:
        """What was chosen for the user, each with the key that overrides it."""
        return self.study.choices

    def tree(self, linkage: str | None = None) -> np.ndarray:
        """SciPy's linkage matrix; leaf i is row i."""
        return needs_tree(self._clustering(linkage).tree)

    def clusters(self, linkage: str | None = None) -> pd.DataFrame:
        """A line per record that was not left out, and a column per cut."""
        return pd.DataFrame(tables.cluster_table(self.study.dataset, self._clustering(linkage)))

    def summary(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per cluster."""
        return pd.DataFrame(tables.summary_table(self.study, self._partition(linkage, cut)))

    def members(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per record and per query, with its representative and its nearest neighbour."""
        return pd.DataFrame(self._members.table(self._partition(linkage, cut)))

    def groups(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per value of `color_by`, with its barcode gap."""
        if not self.study.annotation.groups:
            raise SettingsError("groups need color_by")
        return pd.DataFrame(self._members.group_table(self._partition(linkage, cut)))

    def changes(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per cluster, with what has become of it since `previous`."""
        return pd.DataFrame(tables.change_table(self._partition(linkage, cut)))

    def dendrogram(
        self, linkage: str | None = None, cut: Any = None, ax: "Axes | None" = None
    ) -> "Figure":
        from dendroseq.figures.dendrogram import dendrogram

        return dendrogram(
            self.study, self._clustering(linkage), self._partition(linkage, cut), ax=ax
        )

    def heatmap(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        from dendroseq.figures.heatmap import heatmap

        return heatmap(self.study, self._clustering(linkage), ax=ax)

    def scatter(
        self, linkage: str | None = None, cut: Any = None, ax: "Axes | None" = None
    ) -> "Figure":
        from dendroseq.figures.scatter import scatter

        name = self._clustering(linkage).linkage
        return scatter(self.study, self._partition(linkage, cut), ax=ax, linkage=name)

    def curve(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Cluster count and silhouette across heights, for choosing a cut."""
        from dendroseq.figures.curve import curve

        return curve(self.study, self._clustering(linkage), ax=ax)

    def histogram(self, ax: "Axes | None" = None) -> "Figure":
        from dendroseq.figures.histogram import histogram

        return histogram(self.study, self.clusterings, ax=ax)

    def sizes(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Cluster sizes and rank abundance."""
        from dendroseq.figures.sizes import sizes

        return sizes(self.study, self._clustering(linkage), ax=ax)

    def __repr__(self) -> str:
        found = (f"{c.linkage} {p.cut}: {len(p):,}" for c in self.clusterings for p in c.partitions)
        return f"<Result: {len(self.study.dataset):,} rows; clusters by {', '.join(found)}>"

    def _repr_html_(self) -> str:
        from dendroseq.report.page import summary_html

        return summary_html(self.study, self.clusterings, self._outcomes())

    def _outcomes(self) -> list[Outcome]:
        return outcomes(self.study, self.clusterings, self._members.queries)

    def _clustering(self, linkage: str | None) -> Clustering:
        return self.clusterings[self._place("linkages", linkage)]

    def _partition(self, linkage: str | None, cut: Any) -> Partition:
        return self._clustering(linkage).partitions[self._place("cuts", cut)]

    def _place(self, key: str, value: Any) -> int:
        present = getattr(self.study.settings, key)
        wanted = present[0] if value is None else parse_value(key, value)[0]
        if wanted not in present:
            raise SettingsError(
                f"'{value}' is not among the {key} of this result: {', '.join(map(str, present))}"
            )
        return present.index(wanted)
