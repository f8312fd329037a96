"""The report's tables. Each shows the first lines of a result file, the most telling first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from dendroseq.cuts.audit import Audit, audit
from dendroseq.cuts.clustering import History, Partition
from dendroseq.exports.abundance import sample_counts
from dendroseq.exports.tables import summary_table
from dendroseq.figures.palette import cluster_colour
from dendroseq.reading.dataset import LEFT_OUT
from dendroseq.reading.dereplication import NOTE
from dendroseq.reading.records import natural
from dendroseq.report.explorer import Contents
from dendroseq.search.nearest import Queries
from dendroseq.study import Study
from dendroseq.words import lower_first

LISTED = 50
CLUSTERS_BY_SAMPLE = 8
SHOWN_IN_A_CELL = 5
CHANGES = ("merged", "split", "grew", "new", "shrank", "gone")  # the most telling first


class Link(NamedTuple):
    """A cell that opens a cluster, by its number, or else the record with this id."""

    text: str
    cluster: int = 0
    query: bool = False  # which may have the id of a record

    @property
    def colour(self) -> str:
        return cluster_colour(self.cluster)


class Listing(NamedTuple):
    title: str
    header: list[str]
    lines: list[Sequence[Any]]  # of text, numbers, links and lists of links
    total: int  # the lines that there are
    file: str  # which has all of them


def _listing(
    title: str, header: list[str], lines: Iterable[Sequence[Any]], total: int, file: str
) -> Listing:
    """Without the columns that are empty."""
    shown = list(islice(lines, LISTED))
    used = [k for k in range(len(header)) if any(not _is_blank(line[k]) for line in shown)]
    kept: list[Sequence[Any]] = [[line[k] for k in used] for line in shown]
    return Listing(title, [header[k] for k in used], kept, total, file)


def _is_blank(cell: Any) -> bool:
    return cell in ("", []) or (isinstance(cell, float) and isnan(cell))


def at_cut(contents: Contents, linkage: str, partition: Partition) -> list[Listing]:
    """All that applies at one cut."""
    study, folder = contents.study, f"{linkage}/{partition.cut}"
    summary = summary_table(study, partition, most=LISTED)
    found = []
    if partition.history:
        found.append(_changes(partition, partition.history, f"{folder}/changes.tsv"))
    if contents.queries:
        found.append(_queries(study, partition, contents.queries, f"{folder}/members.tsv"))
    if study.annotation.groups:
        found += _conflicts(study, partition, audit(study, partition), folder)
    found.append(_clusters(study, partition, summary, f"{folder}/summary.tsv"))
    if contents.has_samples:
        table = f"{folder}/otu_table.tsv"
        found.append(_abundance(study, partition, table if table in contents.files else ""))
    return [listing for listing in found if listing.lines]


def _link(partition: Partition, cluster: float) -> Link | str:
    return Link(partition.name_of(int(cluster)), int(cluster)) if cluster > 0 else ""


def _clusters(study: Study, partition: Partition, summary: dict[str, Any], file: str) -> Listing:
    is_counted = study.dataset.copies > len(study.dataset.listed)
    group = study.group_title if study.annotation.groups else ""
    columns = {
        "Cluster": [_link(partition, cluster) for cluster in summary["cluster"]],
        "Representative": map(Link, summary["representative"]),
        "Records": summary["records"],
        "Abundance": summary["abundance"] if is_counted else (),
        group: map(_first, summary.get("groups", ())),
        "First date": summary.get("first_date", ()),
        "Last date": summary.get("last_date", ()),
        "Stability": summary["stability"],
        "Diameter": summary["diameter"],
        "Mean distance": summary["mean_distance"],
        "Nearest": [_link(partition, cluster) for cluster in summary["nearest_cluster"]],
        "Distance to it": summary["nearest_distance"],
        "Silhouette": summary["silhouette"].round(3),
    }
    filled = {name: cells for name, given in columns.items() if (cells := _cells(given))}
    lines = zip(*filled.values(), strict=True)
    return _listing("Clusters, the largest first", list(filled), lines, len(partition), file)


def _cells(column: Any) -> list[Any]:
    return column.tolist() if isinstance(column, np.ndarray) else list(column)


def _first(tally: str) -> str:
    """The first few of some values with semicolons between them."""
    *shown, rest = tally.split("; ", SHOWN_IN_A_CELL)
    return "; ".join([*shown, rest if "; " not in rest else "and others"])


def _conflicts(
    study: Study, partition: Partition, checked: Audit, folder: str
) -> Iterator[Listing]:
    names, ids, group = study.annotation.numbered[0], study.dataset.records.ids, study.group_title
    suspects = (
        [
            Link(ids[record]),
            names[checked.groups[record]],
            _link(partition, checked.clusters[record]),
            names[checked.main_group[record]],
        ]
        for record in checked.suspects.tolist()
    )
    header = ["Record", f"Its {lower_first(group)}", "Its cluster", "which is mostly"]
    file = f"{folder}/members.tsv"
    yield _listing("Probably mislabelled", header, suspects, len(checked.suspects), file)

    def commonest(values: np.ndarray) -> list[tuple[int, int]]:
        return Counter(values[values > 0].tolist()).most_common()

    def groups_in(cluster: int) -> str:
        tally = commonest(checked.groups[checked.clusters == cluster])
        return _first("; ".join(f"{names[k]} ({count:,})" for k, count in tally))

    mixed = np.flatnonzero(checked.groups_in > 1).tolist()
    lines: Iterable[list[Any]] = ([_link(partition, k), groups_in(k)] for k in mixed)
    yield _listing("Mixed clusters", ["Cluster", group], lines, len(mixed), f"{folder}/summary.tsv")

    def clusters_of(number: int) -> list[Link]:
        tally = commonest(checked.clusters[checked.groups == number])[:SHOWN_IN_A_CELL]
        return [Link(f"{partition.name_of(k)} ({count:,})", k) for k, count in tally]

    spread = checked.clusters_of
    split = sorted(np.flatnonzero(spread > 1).tolist(), key=lambda k: -spread[k])
    lines = ([names[k], int(spread[k]), clusters_of(k)] for k in split)
    header = [group, "Clusters", "Those with most of it"]
    yield _listing("Split groups", header, lines, len(split), f"{folder}/groups.tsv")


def _queries(study: Study, partition: Partition, queries: Queries, file: str) -> Listing:
    dataset, nearest, groups = study.dataset, queries.nearest, study.annotation.groups
    clusters, first = nearest.clusters(partition.labels, partition.reach), nearest.first

    def line(name: str, held: int, note: str) -> list[Any]:
        if held == LEFT_OUT or first[held] == LEFT_OUT:
            return [Link(name, query=True), "", "", "", "", note or "nothing comparable is near"]
        row, rows = first[held], nearest.of(held)
        near = np.flatnonzero(np.isin(dataset.records.rows, rows)).tolist()
        own = "; ".join(sorted({groups[record] for record in near} - {""})) if groups else ""
        tied = nearest.distances[held] <= partition.reach
        why = "" if clusters[held] else "clusters tie" if tied else "nothing is within the cut"
        found = Link(dataset.names[row]), float(nearest.distances[held])
        return [
            Link(name, query=True),
            _link(partition, clusters[held]),
            *found,
            _first(own),
            why or note,
        ]

    records = queries.records
    group = f"Its {lower_first(study.group_title)}" if groups else ""
    header = ["Query", "Cluster", "Nearest record", "Distance", group, "Note"]
    lines = map(line, records.ids, records.rows.tolist(), records.notes, strict=True)
    return _listing("Queries", header, lines, len(records.ids), file)


def _changes(partition: Partition, history: History, file: str) -> Listing:
    changed = [(k, each) for k, each in enumerate(history.changes, 1) if each.change != "same"]
    changed.sort(key=lambda item: CHANGES.index(item[1].change))
    lines = (
        [
            _link(partition, cluster) if cluster <= len(partition) else f"C{name}",
            change,
            ", ".join(f"C{earlier}" for earlier in before),
            records_before,
            records,
        ]
        for cluster, (name, change, before, records_before, records) in changed
    )
    header = ["Cluster", "Change", "Was", "Records before", "Records now"]
    return _listing("Since the previous run", header, lines, len(changed), file)


def _abundance(study: Study, partition: Partition, file: str) -> Listing:
    samples, counts = sample_counts(study.dataset, partition.of_records(study.dataset))
    largest, totals = counts[:CLUSTERS_BY_SAMPLE].toarray().T, counts.sum(axis=0)
    seen = (counts > 0).sum(axis=0)
    names = [partition.name_of(k + 1) for k in range(largest.shape[1])]
    others = [int(n) if len(partition) > len(names) else "" for n in totals - largest.sum(axis=1)]
    lines = (
        [sample, int(totals[k]), int(seen[k]), *largest[k].tolist(), others[k]]
        for k, sample in enumerate(samples)
    )
    header = ["Sample", "Copies", "Clusters", *names, "Others"]
    return _listing("Abundance by sample", header, lines, len(samples), file)


def left_out(study: Study) -> Listing | None:
    """By sample and reason; the samples that lost the largest share first."""
    records = study.dataset.records
    gone = np.flatnonzero(study.dataset.held == LEFT_OUT).tolist()
    if not gone:
        return None
    pairs = Counter((records.samples[record], records.notes[record]) for record in gone)
    lost: Counter[tuple[str, str]] = Counter()
    for (sample, note), count in pairs.items():
        lost[sample, note.removeprefix(NOTE).partition("; renamed")[0]] += count
    read, shares = Counter(records.samples), Counter[str]()
    for (sample, _), count in lost.items():
        shares[sample] += count
    order = sorted(lost, key=lambda k: (-shares[k[0]] / read[k[0]], natural(k[0]), -lost[k]))
    lines = (
        [sample, read[sample], lost[sample, why], f"{lost[sample, why] / read[sample]:.0%}", why]
        for sample, why in order
    )
    header = ["Sample", "Records read", "Left out", "Share", "Reason"]
    return _listing("Left out", header, lines, len(order), "sequences.tsv")
