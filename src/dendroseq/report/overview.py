"""The report's first screen: what was found, by which linkage, how sure, and what needs a look."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

import numpy as np

from dendroseq.cuts.audit import audit
from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.cuts.stability import is_same
from dendroseq.report.explorer import Contents
from dendroseq.report.outcome import auto_choice, findings, suspects
from dendroseq.search.nearest import UNPLACED
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES, counted, cut_between, examples, listed, lower_first

MEANINGS = {
    "min": "joins whatever a chain of close pairs connects",
    "max": "keeps every pair in a cluster within the cut",
    "mean": "joins groups that are close on average, so no odd record bridges or splits them",
    "divisive": "splits the widest cluster again and again",
    "directional": "lets abundant sequences absorb their read errors",
}
# Kaufman and Rousseeuw's scale for the mean silhouette.
SEPARATION = ((0.7, "very well"), (0.5, "well"), (0.25, "only weakly"), (-np.inf, "hardly"))


class Overview(NamedTuple):
    """About the advised linkage at the first cut. The lists hold sentences."""

    linkage: str
    cut: str
    headline: str
    found: list[str]
    doubts: list[str]
    sure: list[str]
    advice: list[str]
    chosen: list[str]


def overview(contents: Contents, notices: list[str]) -> Overview:
    study, advised = contents.study, _advised(contents.study, contents.clusterings)
    partition = advised.partitions[0]
    flat = partition.cut.form == "auto" and advised.ranking and not advised.ranking.clusters
    headline = f"{len(study.dataset.listed):,} {study.noun}s form {partition.census}"
    if flat:
        headline = "No cluster structure was found"
    if len(study.dataset) == 1 and not study.dataset.placed.sequences:
        headline = f"There is only one {study.row_noun}"
    found = [*findings(study, partition, contents.queries, with_suspects=False)]
    return Overview(
        advised.linkage,
        str(partition.cut),
        headline,
        found if flat else [*_found(study, advised), *found],
        [*_doubts(study, partition), *notices],
        [*auto_choice(study, advised)] if flat else [*_sure(study, advised)],
        [*_advice(study, contents.clusterings, advised)],
        [*_chosen(study, advised)],
    )


def _is_outbreak(study: Study) -> bool:
    settings = study.settings
    counts_snps = settings.distance == "snp" and not settings.normalize
    return settings.preset == "outbreak" or (counts_snps and settings.cuts[0].is_threshold)


def _advised(study: Study, clusterings: Sequence[Clustering]) -> Clustering:
    order = ["directional", *["min"] * _is_outbreak(study), "mean", "max", "divisive", "min"]
    by_auto = study.settings.cuts[0].form == "auto"

    def drawbacks(each: Clustering) -> tuple[bool, int]:
        flat = by_auto and each.ranking and not each.ranking.clusters
        return bool(flat), order.index(each.linkage)

    return min(clusterings, key=drawbacks)


def _found(study: Study, clustering: Clustering) -> Iterator[str]:
    partition = clustering.partitions[0]
    title, abundance = lower_first(LINKAGE_TITLES[clustering.linkage]), partition.summary.abundance
    where = "where they separate best" if partition.cut.form == "auto" else f"at {partition.cut}"
    yield f"That is by {title}, cut {where}."
    if len(partition) > 1:
        of = "copies" if study.dataset.copies > len(study.dataset.listed) else f"{study.noun}s"
        share = abundance[0] / study.dataset.copies
        yield f"The largest, {partition.name_of(1)}, holds {abundance[0]:,} {of} ({share:.0%})."


def _doubts(study: Study, partition: Partition) -> Iterator[str]:
    if study.annotation.groups:
        yield from suspects(study, audit(study, partition))
    records = study.dataset.placed.records
    if len(unplaced := records[partition.placed[study.dataset.placed.held] == UNPLACED]):
        ids = examples([study.dataset.records.ids[record] for record in unplaced])
        yield f"{counted(len(unplaced), 'record')} outside the tree got no cluster: {ids}."


def _sure(study: Study, clustering: Clustering) -> Iterator[str]:
    partition = clustering.partitions[0]
    if not np.isnan(silhouette := partition.silhouette):
        how = next(words for least, words in SEPARATION if silhouette > least)
        yield f"The clusters are {how} separated: the silhouette is {silhouette:.2f}, of at most 1."
    if clustering.tree is not None and len(partition) > 1:
        yield from _range_of_cuts(partition)
    stability = partition.summary.stability
    if (unstable := stability < 1).any():
        records = counted(int(partition.summary.records[unstable].sum()), "record")
        clusters = counted(int(unstable.sum()), "cluster")
        yield f"Equal distances could have been settled otherwise for {clusters} with {records}."
    elif not np.isnan(stability).any():
        yield "No cluster depends on how equal distances were settled."
    if not np.isnan(agreement := partition.agreement):
        group = lower_first(study.group_title)
        yield f"Agreement with {group} is {agreement:.2f}, where 1 is full and 0 is chance."


def _range_of_cuts(partition: Partition) -> Iterator[str]:
    low, high = partition.summary.formed_at.max(), np.fmin.reduce(partition.summary.merges_at)
    if not low < high:
        return
    start = cut_between(low, high)
    downward = Context(max(4, len(start.strip("0."))), ROUND_FLOOR)
    end = f"{downward.create_decimal(f'{high:.12g}'):f}"
    if partition.cut.form == "identity":
        start, end = (f"{(100 - 100 * Decimal(bound)).normalize():f}%" for bound in (start, end))
    yield f"Any cut from {start} until just before {end} gives the same clusters."


def _advice(study: Study, clusterings: Sequence[Clustering], advised: Clustering) -> Iterator[str]:
    name, others = advised.linkage, [each for each in clusterings if each is not advised]
    why = MEANINGS[name]
    if name == "min" and _is_outbreak(study):
        why += ", which is how cases are linked in an outbreak"
    yield f"Use {name}: it {why}." if others else f"Only {name} was run. It {why}."
    ours = advised.partitions[0].labels
    alike = [each for each in others if is_same(ours, each.partitions[0].labels[None]).all()]
    if alike:
        names = listed([each.linkage for each in alike])
        yield f"Here {names} {'give' if len(alike) > 1 else 'gives'} the very same clusters."
    for each in others:
        if each not in alike:
            count = counted(len(each.partitions[0]), "cluster")
            yield f"{each.linkage.capitalize()} gives {count}; it {MEANINGS[each.linkage]}."


def _chosen(study: Study, advised: Clustering) -> Iterator[str]:
    yield from study.choices
    if study.settings.preset:
        yield f"The preset {study.settings.preset} set the keys that you left open; see Settings."
    if advised.ranking and advised.ranking.clusters:
        yield " ".join([*auto_choice(study, advised), "To choose another, set cuts."])
