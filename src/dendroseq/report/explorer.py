"""What the page's script needs to draw the trees, to cut them anywhere, and to look records up.

The script's names for these are in `templates/script/data.js`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.exports.abundance import sample_counts
from dendroseq.exports.text import pick
from dendroseq.figures import palette
from dendroseq.figures.layout import axis_end, is_crowded, lay_out, square_root_ticks
from dendroseq.figures.leaves import groups_of, leaf_names, record_counts
from dendroseq.pairwise.matrix import TIE
from dendroseq.reading.dataset import LEFT_OUT
from dendroseq.search.nearest import Nearest, Queries
from dendroseq.settings.conflicts import UNRELATED_DNA, UNRELATED_PROTEIN
from dendroseq.study import Study
from dendroseq.words import LINKAGE_TITLES

MOST_RECORDS = 200_000  # beyond this, each row's named record stands for its copies
MOST_DESCRIPTION_LETTERS = 3_000_000
MOST_COUNTS = 1_000_000  # of a sequence in a sample


@dataclass(frozen=True, eq=False)
class Contents:
    """All that a report tells of."""

    study: Study
    clusterings: Sequence[Clustering]
    queries: Queries | None
    neighbours: np.ndarray  # per record: the nearest other, and the distance to it
    files: Sequence[str]  # under `outdir`

    @cached_property
    def has_samples(self) -> bool:
        records = self.study.dataset.records
        divided = records.counts.samples if records.counts else ()
        return len({*records.samples, *divided}) > 1 and self.study.dataset.kind == "sequences"


def explorer_data(contents: Contents) -> dict[str, Any] | None:
    """None for more rows than a page can hold."""
    study = contents.study
    settings, dataset = study.settings, study.dataset
    if len(dataset) > MOST_RECORDS:
        return None
    shown, complete = np.arange(len(dataset.records.ids)), len(dataset.records.ids) <= MOST_RECORDS
    if not complete:
        shown = np.union1d(dataset.named_records, dataset.placed.records)
    placed_sizes = dataset.records.sizes[dataset.placed.records]
    outside = _outside(study.nearest, dataset.placed.held, placed_sizes)
    if queries := contents.queries:
        outside += _outside(queries.nearest, queries.sequences.held[:0], placed_sizes[:0])
    return {
        "axis": study.distance_title,
        "noun": study.noun,
        "wholeCuts": study.whole_distances,
        "identityCuts": settings.normalize and settings.mismatch == settings.gap,
        "normalized": settings.normalize,
        "unrelated": float(UNRELATED_DNA if dataset.nucleotide else UNRELATED_PROTEIN),
        "tie": TIE,
        "followed": bool(settings.previous),
        "colours": [palette.cluster_colour(n) for n in range(len(palette.CLUSTERS) + 2)],
        "names": leaf_names(study, range(len(dataset))),
        "named": shown.searchsorted(dataset.named_records).tolist(),
        "sizes": dataset.sizes.tolist(),
        "copies": record_counts(study).tolist(),
        "outside": outside,
        "complete": complete,
        "records": _records(contents, shown),
        "groupings": _groupings(study, shown),
        "samples": _samples(contents),
        "linkages": {
            each.linkage: _linkage(each, study.whole_distances) for each in contents.clusterings
        },
    }


def _outside(nearest: Nearest, held: np.ndarray, sizes: np.ndarray) -> list[dict[str, Any]]:
    """Per sequence that builds no tree: its nearest rows, and what it adds to a cluster."""
    count = len(nearest.distances)
    records, copies = (np.bincount(held, weights, count).tolist() for weights in (None, sizes))
    return [
        {"rows": nearest.of(k).tolist(), "distance": far, "records": records[k], "size": copies[k]}
        for k, far in enumerate(_numbers(nearest.distances, exact=True))
    ]


def _records(contents: Contents, shown: np.ndarray) -> dict[str, Any]:
    """Columns in input order, with the queries last. `held` is a row, or beyond the rows a place
    in `outside`, or LEFT_OUT."""
    study, queries = contents.study, contents.queries
    dataset, records, annotation = study.dataset, study.dataset.records, study.annotation
    places = np.full(len(records.ids) + 1, LEFT_OUT)
    places[shown] = np.arange(len(shown))
    descriptions = pick(records.descriptions, shown)
    columns: dict[str, Any] = {
        "ids": pick(records.ids, shown),
        "held": dataset.held[shown].tolist(),
        "sizes": records.sizes[shown].tolist(),
        "nearest": places[contents.neighbours[0, shown].astype(np.int64)].tolist(),
        "toNearest": _numbers(contents.neighbours[1, shown]),
        "labels": annotation.labels and pick(annotation.labels, shown),
        "dates": annotation.dates and pick(annotation.dates, shown),
        "samples": _coded(pick(records.samples, shown)) if contents.has_samples else None,
        "descriptions": descriptions * (sum(map(len, descriptions)) <= MOST_DESCRIPTION_LETTERS),
        "firstQuery": len(shown),
    }
    notes = pick(records.notes, shown)
    if queries:
        first, held = len(dataset) + len(dataset.placed.sequences), queries.records.rows
        columns["ids"] += queries.records.ids
        columns["held"] += np.where(held == LEFT_OUT, LEFT_OUT, first + held).tolist()
        notes += queries.records.notes
    return columns | {"notes": _coded(notes)}


def _groupings(study: Study, shown: np.ndarray) -> list[dict[str, Any]]:
    found = []
    for groups, (_, values) in zip(groups_of(study), study.annotation.groupings, strict=True):
        legend = list(zip(groups.names, groups.colours, strict=True))
        colours = {v: c for c, own in zip(groups.colours, groups.values, strict=True) for v in own}
        coded = _coded(pick(values, shown))
        coded["colours"] = [colours.get(value, palette.OTHER) for value in coded["values"]]
        found.append(coded | {"title": groups.title, "legend": legend})
    return found


def _samples(contents: Contents) -> dict[str, Any] | None:
    """The copies of each row and placed sequence by sample, as a sparse table."""
    if not contents.has_samples:
        return None
    names, table = sample_counts(contents.study.dataset, contents.study.dataset.held + 1)
    if table.nnz > MOST_COUNTS:
        return None
    parts = {"starts": table.indptr, "columns": table.indices, "copies": table.data}
    return {"names": names} | {name: part.tolist() for name, part in parts.items()}


def _linkage(clustering: Clustering, whole: bool) -> dict[str, Any]:
    found = {
        "title": LINKAGE_TITLES[clustering.linkage],
        "cuts": [_cut(each, with_labels=clustering.tree is None) for each in clustering.partitions],
    }
    if (tree := clustering.tree) is None:
        return found
    end = axis_end(clustering)
    return found | {
        "children": lay_out(tree).children,
        "heights": tree[:, 2].tolist(),
        "reach": 1.03 * end,
        "squareRootTicks": square_root_ticks(end, whole) if is_crowded(tree, end) else None,
    }


def _cut(partition: Partition, with_labels: bool) -> dict[str, Any]:
    """One of the run's own, with what the page could not work out for another."""
    summary, history = partition.summary, partition.history
    return {
        "name": str(partition.cut),
        "clusters": len(partition),
        "position": partition.reach,
        "labels": partition.labels.tolist() if with_labels else None,
        "names": summary.name.tolist() if history else None,
        "changes": history and [[each.change, each.before] for each in history.changes],
        "representatives": summary.representative.tolist(),
        "stability": _numbers(summary.stability),
        "diameters": _numbers(summary.diameter),
        "nearest": summary.nearest.tolist(),
        "toNearest": _numbers(summary.nearest_distance),
    }


def _coded(texts: list[str]) -> dict[str, Any]:
    """Each distinct text once, and each one's place among those."""
    places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
    return {"values": list(places), "codes": list(map(places.__getitem__, texts))}


def _numbers(values: np.ndarray, exact: bool = False) -> list[float | None]:
    """JSON has no NaN. What is only to be read takes few digits."""
    distinct, places = np.unique(values, return_inverse=True)
    shown = [None if x != x else x if exact else float(f"{x:.5g}") for x in distinct.tolist()]
    return np.array(shown, object)[places].tolist()
