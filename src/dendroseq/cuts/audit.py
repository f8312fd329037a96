"""Where the clusters and the groups of `color_by` disagree."""

from dataclasses import dataclass

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.reading.tables import MISSING
from dendroseq.reading.taxonomy import is_species
from dendroseq.study import Study

# With more records in conflict, the groups are such as countries: nobody expects them as clusters.
MOST_CONFLICTS = 0.4


@dataclass(frozen=True, eq=False)
class Audit:
    """Groups are numbered as in `Annotation.numbered`. Group 0 and cluster 0 are none."""

    groups: np.ndarray  # per record
    clusters: np.ndarray
    main_group: np.ndarray  # per record: the group that most of its cluster is in
    main_cluster: np.ndarray  # and the cluster that most of its group is in
    mixed: np.ndarray  # per record: whether another group outnumbers its own in its cluster
    split: np.ndarray  # whether another cluster has more of its group
    suspects: np.ndarray  # the records that are probably mislabelled, the clearest first
    groups_in: np.ndarray  # per cluster: how many
    clusters_of: np.ndarray  # per group


def audit(study: Study, partition: Partition) -> Audit:
    (names, groups), clusters = study.annotation.numbered, partition.of_records(study.dataset)
    counts = (groups > 0) & (clusters > 0)
    cells, cell = np.unique(counts * (clusters * len(names) + groups), return_inverse=True)
    sizes, (cell_clusters, cell_groups) = np.bincount(cell, counts), np.divmod(cells, len(names))

    def largest(within: np.ndarray) -> np.ndarray:
        """Per record, the fullest cell among those that agree with its own in this."""
        order = np.lexsort((-sizes, within))
        return order[within[order].searchsorted(within)][cell]

    of_cluster, of_group = largest(cell_clusters), largest(cell_groups)
    own, outnumbering = sizes[cell], sizes[of_cluster]
    mixed, split = outnumbering > own, sizes[of_group] > own
    are_taxa = (mixed | split).sum() <= MOST_CONFLICTS * counts.sum()
    has_majority = 2 * outnumbering > np.bincount(clusters, counts)[clusters]
    suspected = counts & has_majority & (outnumbering >= 2 * own) & (split | (own == 1))
    suspects = np.flatnonzero(suspected & are_taxa).tolist()
    main = cell_groups[of_cluster]
    suspects = [k for k in suspects if _contradicts(names[groups[k]], names[main[k]])]
    suspects.sort(key=lambda k: (own[k] / outnumbering[k], study.dataset.records.ids[k]))
    return Audit(
        groups,
        clusters,
        main,
        cell_clusters[of_group],
        mixed,
        split,
        np.array(suspects, np.int64),
        np.bincount(cell_clusters[sizes > 0], minlength=len(partition) + 1),
        np.bincount(cell_groups[sizes > 0], minlength=len(names)),
    )


def _contradicts(own: str, other: str) -> bool:
    """A missing label is not a wrong one, and neither is a genus or a family beside a species."""
    if {own.casefold(), other.casefold()} & {*MISSING, "unknown", "unassigned", "unclassified"}:
        return False
    return is_species(own) == is_species(other)
