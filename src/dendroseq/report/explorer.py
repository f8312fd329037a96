"""What the page's script needs to draw the trees and to cut them anywhere."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dendroseq.cuts.clustering import Clustering
from dendroseq.figures import palette
from dendroseq.figures.layout import (
    axis_end,
    is_crowded,
    lay_out,
    square_root_ticks,
)
from dendroseq.figures.leaves import groups_of, leaf_names, record_counts
from dendroseq.pairwise.matrix import TIE
from dendroseq.study import Study, needs_tree

MOST_RECORDS = 200_000  # beyond this, each row's named record stands for its copies
MOST_DESCRIPTION_LETTERS = 3_000_000


def explorer_data(study: Study, clusterings: Sequence[Clustering]) -> dict[str, Any]:
    settings, dataset, groups = study.settings, study.dataset, groups_of(study)
    return {
        "axis": study.distance_title,
        "noun": study.noun,
        "wholeCuts": study.whole_distances,
        "identityCuts": settings.normalize and settings.mismatch == settings.gap,
        "normalized": settings.normalize,
        "tie": TIE,
        "colours": [palette.cluster_colour(n) for n in range(len(palette.CLUSTERS) + 2)],
        "names": leaf_names(study, range(len(dataset))),
        "sizes": dataset.sizes.tolist(),
        "copies": record_counts(study).tolist(),
        "records": _records(study),
        "placed": _placed(study),
        "groups": groups
        and {
            "title": groups.title,
            "names": groups.names,
            "colours": groups.colours,
            "counts": groups.counts.tolist(),
        },
        "trees": {clustering.linkage: _tree(clustering) for clustering in clusterings},
    }


def _records(study: Study) -> dict[str, Any]:
    """The clustered records in input order, with the text that a search looks through."""
    records, annotation = study.dataset.records, study.annotation
    kept = records.kept.tolist()
    complete = len(kept) <= MOST_RECORDS
    if not complete:
        named = set(study.dataset.names)
        kept = [record for record in kept if records.ids[record] in named]
    texts = [column for column in (annotation.labels, annotation.groups) if column]
    if sum(len(records.descriptions[record]) for record in kept) <= MOST_DESCRIPTION_LETTERS:
        texts.append(records.descriptions)
    return {
        "complete": complete,
        "ids": [records.ids[record] for record in kept],
        "rows": records.rows[kept].tolist(),
        "about": [" · ".join(filter(None, (text[record] for text in texts))) for record in kept],
    }


def _placed(study: Study) -> list[dict[str, Any]]:
    """Each placed record, with its line in clusters.tsv and its nearest rows."""
    dataset, nearest = study.dataset, study.nearest
    lines = dataset.listed.searchsorted(dataset.placed.records).tolist()
    return [
        {
            "id": dataset.records.ids[record],
            "line": line,
            "size": int(dataset.records.sizes[record]),
            "rows": nearest.of(sequence).tolist(),
            "distance": float(np.nan_to_num(nearest.distances[sequence])),
        }
        for record, sequence, line in zip(
            dataset.placed.records, dataset.placed.held, lines, strict=True
        )
    ]


def _tree(clustering: Clustering) -> dict[str, Any]:
    tree, end = needs_tree(clustering.tree), axis_end(clustering)
    return {
        "children": lay_out(tree).children,
        "heights": tree[:, 2].tolist(),
        "reach": 1.03 * end,
        "squareRootTicks": square_root_ticks(end) if is_crowded(tree, end) else None,
        "cuts": [
            {"name": str(each.cut), "clusters": len(each), "position": each.reach}
            for each in clustering.partitions
        ],
    }
