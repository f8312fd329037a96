"""What a run found at each cut, in sentences: for the closing message, the report and Python."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dendroseq.cuts.audit import Audit, audit
from dendroseq.cuts.clustering import Clustering, History, Partition
from dendroseq.search.nearest import Queries
from dendroseq.study import Study, needs_tree
from dendroseq.words import SHOWN, counted, cut_between, listed, lower_first, quoted, some_of


class Outcome(NamedTuple):
    headline: str
    details: list[str]

    def __str__(self) -> str:
        return " ".join([f"{self.headline}.", *self.details])


def outcomes(
    study: Study, clusterings: Sequence[Clustering], queries: Queries | None
) -> list[Outcome]:
    """One for each linkage and cut."""
    return [
        Outcome(
            f"{clustering.linkage}: {_count(study, partition)}",
            [
                *(auto_choice(study, clustering) if partition.cut.form == "auto" else ()),
                *_stability(partition),
                *findings(study, partition, queries),
            ],
        )
        for clustering in clusterings
        for partition in clustering.partitions
    ]


def findings(
    study: Study, partition: Partition, queries: Queries | None, with_suspects: bool = True
) -> Iterator[str]:
    """On the groups, the queries and the previous run, as far as there are any."""
    if study.annotation.groups:
        checked = audit(study, partition)
        yield _conflicts(study, checked)
        yield from suspects(study, checked) if with_suspects else ()
    if queries:
        yield from _identified(queries, partition)
    if partition.history:
        yield from _changes(partition.history)


def _count(study: Study, partition: Partition) -> str:
    unplaced = partition.unplaced(study.dataset)
    notes = counted(partition.singletons, "singleton")
    notes += f"; {counted(unplaced, 'record')} unplaced" * bool(unplaced)
    return f"{counted(len(partition), 'cluster')} at {partition.cut} ({notes})"


def auto_choice(study: Study, clustering: Clustering) -> Iterator[str]:
    ranking, curve = needs_tree(clustering.ranking), needs_tree(clustering.curve)
    if len(study.dataset) == 1:
        yield f"There is no cluster structure, with only one {study.row_noun}."
        return
    if ranking.clusters and not ranking.places:
        yield f"Only copies form clusters, so each distinct {study.noun} is one."
        return
    cuts = [
        f"k={clusters} ({curve.silhouettes[place]:.2f})"
        for place, clusters in zip(ranking.places, ranking.clusters, strict=True)
    ]
    if cuts:
        low, high = np.append(curve.heights, np.inf)[ranking.places[0] :][:2]
        chosen = f"The best cut by silhouette is {cuts[0]}, at {cut_between(low, high)}"
        yield chosen + f"; next come {listed(cuts[1:])}" * (len(cuts) > 1) + "."
        return
    chance = "chance would"
    if study.dataset.kind == "sequences" and not study.settings.by_site:
        chance = "unrelated sequences of these lengths would"
    why = (
        "the only good cuts shed a few outliers"
        if ranking.has_outliers
        else f"no cut separates better than {chance}"
    )
    yield f"There is no cluster structure: {why}. To group close pairs all the same, set cuts."


def _stability(partition: Partition) -> Iterator[str]:
    unstable = partition.summary.stability < 1
    if unstable.any():
        records = counted(int(partition.summary.records[unstable].sum()), "record")
        yield f"Ties matter: {records} in {counted(int(unstable.sum()), 'unstable cluster')}."


def _conflicts(study: Study, checked: Audit) -> str:
    mixed, split = int((checked.groups_in > 1).sum()), int((checked.clusters_of > 1).sum())
    found = f"{counted(mixed, 'mixed cluster')}, {counted(split, 'split group')}"
    return f"By {lower_first(study.group_title)}: {found}."


def suspects(study: Study, checked: Audit) -> Iterator[str]:
    names = study.annotation.numbered[0]
    if len(checked.suspects):
        shown = [
            f"{quoted(study.dataset.records.ids[record])} ({names[checked.groups[record]]} among "
            f"{names[checked.main_group[record]]})"
            for record in checked.suspects[:SHOWN]
        ]
        yield f"Probably mislabelled: {some_of(shown, len(checked.suspects))}."


def _identified(queries: Queries, partition: Partition) -> Iterator[str]:
    clusters = queries.nearest.clusters(partition.labels, partition.reach)[queries.sequences.held]
    found, total = np.count_nonzero(clusters), len(queries.records.ids)
    yield f"Queries: {found:,} of {total:,} lie in a cluster" + (
        "; for the others nothing is within the cut, or see their notes." if found < total else "."
    )


def _changes(history: History) -> Iterator[str]:
    parts = []
    for kind in ("new", "grew", "merged", "split", "shrank", "gone"):
        changes = [change for change in history.changes if change.change == kind]
        shown = [
            f"C{name}"
            + f" from {'+'.join(f'C{k}' for k in before)}" * (kind != "new" and before != [name])
            for name, _, before, _, _ in changes[: 2 * SHOWN]
        ]
        parts += [f"{len(changes):,} {kind} ({some_of(shown, len(changes))})"] * bool(changes)
    yield f"Since the previous run: {'; '.join(parts) or 'no change'}."
