"""What `dendroseq.cluster` and `dendroseq.load` return."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from dendroseq import stages
from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.errors import SettingsError
from dendroseq.exports import fasta, tables
from dendroseq.exports.abundance import sample_counts
from dendroseq.exports.members import Members
from dendroseq.exports.text import cluster_labels
from dendroseq.report.outcome import Outcome, outcomes
from dendroseq.search.nearest import nearest_rows
from dendroseq.settings import Cut, parse_value, with_cut
from dendroseq.study import Study, needs_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class View(NamedTuple):
    """One linkage at one cut."""

    study: Study
    clustering: Clustering
    partition: Partition
    members: Members


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Tables and figures. Where no `linkage` or `cut` is named, the first is meant.

    Any other linkage and cut may be named too. Tables are DataFrames with the columns of the files
    of the same names. Figures are drawn on `ax` if one is given.
    """

    study: Study
    clusterings: list[Clustering]
    _members: Members
    _cache: Path | None = None
    _others: dict[tuple[str, Cut], "Result"] = field(default_factory=dict)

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
        return needs_tree(self._at(linkage).clustering.tree)

    def clusters(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per record that was not left out, and a column for this cut or for each."""
        study, clustering, partition, _ = self._at(linkage, cut)
        shown = clustering if cut is None else replace(clustering, partitions=[partition])
        return pd.DataFrame(tables.cluster_table(study.dataset, shown))

    def summary(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per cluster."""
        view = self._at(linkage, cut)
        return pd.DataFrame(tables.summary_table(view.study, view.partition))

    def members(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per record and per query, with its representative and its nearest neighbour."""
        view = self._at(linkage, cut)
        return pd.DataFrame(view.members.table(view.partition))

    def groups(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per value of `color_by`, with its barcode gap."""
        if not self.study.annotation.groups:
            raise SettingsError("groups need color_by")
        view = self._at(linkage, cut)
        return pd.DataFrame(view.members.group_table(view.partition))

    def changes(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """A line per cluster, with what has become of it since `previous`."""
        return pd.DataFrame(tables.change_table(self._at(linkage, cut).partition))

    def otu_table(self, linkage: str | None = None, cut: Any = None) -> pd.DataFrame:
        """The copies, with a line per cluster under its label and a column per sample."""
        study, _, partition, _ = self._at(linkage, cut)
        samples, counts = sample_counts(study.dataset, partition.of_records(study.dataset))
        labels = pd.Index(cluster_labels(study, partition), name="#OTU ID")
        return pd.DataFrame(counts.toarray().astype(np.int64), labels, samples)

    def representatives(self, linkage: str | None = None, cut: Any = None) -> dict[str, str]:
        """Each cluster's label and the letters of its representative, cluster 1 first."""
        return self._by_label(linkage, cut, fasta.representatives)

    def consensus(self, linkage: str | None = None, cut: Any = None) -> dict[str, str]:
        """Likewise, with the consensus of its members."""
        return self._by_label(
            linkage, cut, partial(fasta.consensuses, threads=self._members.threads)
        )

    def dendrogram(
        self, linkage: str | None = None, cut: Any = None, ax: "Axes | None" = None
    ) -> "Figure":
        from dendroseq.figures.dendrogram import dendrogram

        study, clustering, partition, _ = self._at(linkage, cut)
        return dendrogram(study, clustering, partition, ax=ax)

    def heatmap(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        from dendroseq.figures.heatmap import heatmap

        return heatmap(self.study, self._at(linkage).clustering, ax=ax)

    def scatter(
        self, linkage: str | None = None, cut: Any = None, ax: "Axes | None" = None
    ) -> "Figure":
        from dendroseq.figures.scatter import scatter

        study, clustering, partition, _ = self._at(linkage, cut)
        return scatter(study, partition, ax=ax, linkage=clustering.linkage)

    def network(self, cut: Any = None, ax: "Axes | None" = None) -> "Figure":
        """The links within the cut, which hold the min clusters together."""
        from dendroseq.figures.network import network

        study, _, partition, _ = self._at("min", cut)
        return network(study, partition, ax=ax)

    def curve(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Cluster count and silhouette across heights, for choosing a cut."""
        from dendroseq.figures.curve import curve

        return curve(self.study, self._at(linkage).clustering, ax=ax)

    def histogram(self, ax: "Axes | None" = None) -> "Figure":
        from dendroseq.figures.histogram import histogram

        return histogram(self.study, self.clusterings, ax=ax)

    def sizes(self, linkage: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Cluster sizes and rank abundance."""
        from dendroseq.figures.sizes import sizes

        return sizes(self.study, self._at(linkage).clustering, ax=ax)

    def __repr__(self) -> str:
        found = (f"{c.linkage} {p.cut}: {len(p):,}" for c in self.clusterings for p in c.partitions)
        return f"<Result: {len(self.study.dataset):,} rows; clusters by {', '.join(found)}>"

    def _repr_html_(self) -> str:
        from dendroseq.report.page import summary_html

        return summary_html(self.study, self.clusterings, self._outcomes())

    def _outcomes(self) -> list[Outcome]:
        return outcomes(self.study, self.clusterings, self._members.queries)

    def _by_label(self, linkage: str | None, cut: Any, letters: Any) -> dict[str, str]:
        study, _, partition, _ = self._at(linkage, cut)
        if study.dataset.kind != "sequences":
            raise SettingsError(f"a result of kind '{study.dataset.kind}' has no sequences")
        sequences = map(bytes.decode, letters(study, partition))
        return dict(zip(cluster_labels(study, partition), sequences, strict=True))

    def _at(self, linkage: str | None, cut: Any = None) -> View:
        settings = self.study.settings
        name = settings.linkages[0] if linkage is None else parse_value("linkages", linkage)[0]
        place = settings.cuts[0] if cut is None else parse_value("cuts", cut)[0]
        place = next(filter(place.equals, settings.cuts), place)
        if name in settings.linkages and place in settings.cuts:
            clustering = self.clusterings[settings.linkages.index(name)]
            return View(self.study, clustering, clustering.at(place.name), self._members)
        if (name, place) not in self._others:
            self._others[name, place] = self._cut_again(name, place)
        return self._others[name, place]._at(name, place)

    def _cut_again(self, linkage: str, cut: Cut) -> Result:
        """From the matrix and the tree at hand, as far as they serve."""
        study, members = self.study, self._members
        settings = with_cut(study.settings, linkage, cut)
        dataset, threads = study.dataset, members.threads
        stages.check_cuts(settings, dataset)
        if settings.tree and settings.normalize == study.settings.normalize:
            study = replace(study, settings=settings)
            trees = {each.linkage: each.tree for each in self.clusterings}
            members = replace(members, study=study)
        else:
            kept = settings.tree and not settings.by_site
            measured = (
                self.distances
                if kept
                else stages.measure(settings, dataset, self._cache, threads)[0]
            )
            study = stages.study_of(settings, dataset, study.annotation, measured, threads)
            trees = {}
            if queries := members.queries:
                queries = replace(
                    queries, nearest=nearest_rows(dataset, queries.sequences, settings, threads)
                )
            members = Members(study, queries, threads)
        tree = (
            trees[linkage] if linkage in trees else stages.build(dataset, study.distances, linkage)
        )
        return Result(study, [stages.cut(study, linkage, tree, self._cache, threads)], members)
