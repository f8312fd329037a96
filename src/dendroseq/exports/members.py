"""members.tsv and groups.tsv: each record's and each group's place among the clusters."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dendroseq.cuts.audit import Audit, audit
from dendroseq.cuts.clustering import Partition
from dendroseq.cuts.neighbours import Gaps, group_gaps, row_gaps, to_representatives
from dendroseq.exports.tables import Table, unless
from dendroseq.exports.text import by_row, pick
from dendroseq.pairwise.matrix import within
from dendroseq.reading.dataset import LEFT_OUT, Placed, with_note
from dendroseq.search.nearest import UNPLACED, Nearest, Queries, to_rows
from dendroseq.study import Study
from dendroseq.words import examples


@dataclass(frozen=True, eq=False)
class Members:
    """Makes the tables for any partition. What they all share is worked out once."""

    study: Study
    queries: Queries | None
    threads: int

    def table(self, partition: Partition) -> Table:
        """A line per record that was not left out, and then one per query."""
        study, dataset = self.study, self.study.dataset
        records, listed, placed = dataset.records, dataset.listed, dataset.placed
        seeds = np.append(LEFT_OUT, partition.summary.representative)
        to_seed = to_representatives(study, partition, self.threads)[dataset.held[listed]]
        clusters = partition.of_records(dataset)[listed]
        nearest, to_nearest = (column[listed] for column in self.neighbours)
        ids, notes = pick(records.ids, listed), [""] * len(listed)
        roles = pick(["member", "placed"], (records.rows[listed] == LEFT_OUT).astype(int))
        reasons = self._reasons(placed, study.nearest, partition.placed, partition)
        for line, sequence in zip(listed.searchsorted(placed.records), placed.held, strict=True):
            notes[line] = reasons[sequence]

        if queries := self.queries:
            found = queries.nearest.clusters(partition.labels, partition.reach)
            held, count = queries.records.rows, len(queries.records.ids)
            distances = to_rows(
                dataset, queries.sequences, seeds[found], study.settings, self.threads
            )
            clusters = np.append(clusters, np.append(found, UNPLACED)[held])
            to_seed = np.append(to_seed, np.append(distances, np.nan)[held])
            nearest = np.append(
                nearest, self._named[np.append(queries.nearest.first, LEFT_OUT)[held]]
            )
            to_nearest = np.append(to_nearest, np.append(queries.nearest.distances, np.nan)[held])
            reasons = [*self._reasons(queries.sequences, queries.nearest, found, partition), ""]
            notes += map(with_note, queries.records.notes, pick(reasons, held), strict=True)
            ids, roles = ids + queries.records.ids, roles + ["query"] * count

        table: Table = {
            "id": ids,
            "role": roles,
            "cluster": unless(clusters, UNPLACED),
            "name": pick(["", *partition.names], clusters),
            "representative": pick([*dataset.names, ""], seeds[clusters]),
            "to_representative": to_seed,
            "nearest": pick([*records.ids, ""], nearest),
            "to_nearest": to_nearest,
        }
        if groups := study.annotation.groups:
            checked, blanks = audit(study, partition), [""] * (len(ids) - len(listed))
            conflicts = np.where(checked.mixed, 2, checked.split)[listed]
            table["group"] = pick(groups, listed) + blanks
            table["nearest_group"] = pick([*groups, ""], nearest)
            table["conflict"] = pick(["", "split", "mixed"], conflicts) + blanks
            for line, record in zip(
                listed.searchsorted(checked.suspects), checked.suspects, strict=True
            ):
                notes[line] = with_note(notes[line], self._suspicion(partition, checked, record))
        return table | {"note": notes}

    def group_table(self, partition: Partition) -> Table:
        """A line per group, in alphabetical order."""
        checked, gaps = audit(self.study, partition), self._group_gaps
        names, listed = self.study.annotation.numbered[0], self.study.dataset.listed
        counts = np.bincount(checked.groups[listed], minlength=len(names))
        shown, inside = np.flatnonzero(counts[1:]) + 1, [list[str]() for _ in names]
        cluster_names = ["", *partition.names]
        for group, cluster in np.unique([checked.groups, checked.clusters], axis=1).T.tolist():
            inside[group] += [cluster_names[cluster]] * bool(cluster)
        return {
            "group": pick(names, shown),
            "records": counts[shown],
            "clusters": checked.clusters_of[shown],
            "diameter": gaps.diameter[shown],
            "nearest_group": pick([*names, ""], gaps.nearest[shown]),
            "nearest_distance": gaps.distance[shown],
            "barcode_gap": (gaps.distance - gaps.diameter)[shown],
            "names": [",".join(inside[group]) for group in shown.tolist()],
        }

    @cached_property
    def _group_gaps(self) -> Gaps:
        return group_gaps(self.study, self.threads)

    @cached_property
    def _named(self) -> np.ndarray:
        """Per row, the record that stands for it; and LEFT_OUT last."""
        return np.append(self.study.dataset.named_records, LEFT_OUT)

    @cached_property
    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """Per record, the nearest other one that builds the tree, and the distance to it."""
        dataset, placed = self.study.dataset, self.study.nearest
        gaps = row_gaps(self.study, self.threads)
        nearest = self._named[dataset.per_record(gaps.nearest, placed.first, LEFT_OUT)]
        distances = dataset.per_record(gaps.distance, placed.distances, 0)
        records, starts = by_row(dataset)
        rows = dataset.records.rows[records]
        copied = np.diff(starts)[rows] > 1
        first = starts[rows[copied]]
        nearest[records[copied]] = records[first + (records[first] == records[copied])]
        distances[records[copied]] = 0
        return nearest, distances

    def _reasons(
        self, outside: Placed, nearest: Nearest, clusters: np.ndarray, partition: Partition
    ) -> list[str]:
        """Per sequence: why it has no cluster, or that several groups are equally near."""
        names, reasons = partition.names, []
        for sequence in range(len(outside.sequences)):
            rows = nearest.of(sequence).tolist()
            if not within(nearest.distances[sequence], partition.reach):
                known = rows or not self.study.settings.tree
                reason = "nothing is within the cut" if known else "no distance to it is known"
            elif clusters[sequence] == UNPLACED:
                tied = np.unique(partition.labels[rows]) - 1
                reason = f"a tie between {', '.join(pick(names, tied))}"
            else:
                groups = sorted({group for row in rows for group in self._row_groups.get(row, ())})
                reason = f"equally near to {examples(groups)}" * (len(groups) > 1)
            reasons.append("unplaced: " * int(clusters[sequence] == UNPLACED) + reason)
        return reasons

    @cached_property
    def _row_groups(self) -> dict[int, set[str]]:
        found, rows = defaultdict(set), self.study.dataset.records.rows.tolist()
        for row, group in zip(rows, self.study.annotation.groups or (), strict=False):
            if group:
                found[row].add(group)
        return found

    def _suspicion(self, partition: Partition, checked: Audit, record: int) -> str:
        main = self.study.annotation.numbered[0][checked.main_group[record]]
        home = partition.summary.name[checked.main_cluster[record] - 1]
        elsewhere = f", and its group is mostly in C{home}" * bool(checked.split[record])
        return f"probably mislabelled: its cluster is mostly {main}{elsewhere}"
