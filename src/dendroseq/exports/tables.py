"""The result tables, as columns that make a DataFrame or a TSV file. NaN is an empty cell."""

from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.exports.text import cells, create, numerals, pick, write_lines
from dendroseq.reading.dataset import LEFT_OUT, Dataset, with_note
from dendroseq.search.nearest import UNPLACED, Nearest
from dendroseq.settings import Settings
from dendroseq.study import needs_tree
from dendroseq.words import examples

Table = dict[str, list[str] | np.ndarray]
"""Columns of one length: text as lists, numbers as arrays."""

LINES_AT_ONCE = 65_536


def sequence_table(dataset: Dataset, settings: Settings, nearest: Nearest) -> Table:
    records, notes = dataset.records, list(dataset.records.notes)
    for record, sequence in zip(dataset.placed.records, dataset.placed.held, strict=True):
        notes[record] = with_note(notes[record], _outlook(dataset, settings, nearest, sequence))
    return {
        "id": records.ids,
        "sample": records.samples,
        "row": _unless(records.rows, LEFT_OUT),
        "length": records.lengths,
        "size": records.sizes,
        "note": notes,
        "description": records.descriptions,
    }


def cluster_table(dataset: Dataset, clustering: Clustering) -> Table:
    listed = dataset.listed
    table: Table = {"id": pick(dataset.records.ids, listed)}
    for found in clustering.partitions:
        table[str(found.cut)] = _unless(found.of_records(dataset)[listed], UNPLACED)
    return table


def summary_table(dataset: Dataset, partition: Partition) -> Table:
    summary = partition.summary
    return {
        "cluster": np.arange(1, len(partition) + 1),
        "records": summary.records,
        "abundance": summary.abundance,
        "representative": pick(dataset.names, summary.representative),
        "diameter": summary.diameter,
        "mean_distance": summary.mean_distance,
        "nearest_cluster": _unless(summary.nearest, 0),
        "nearest_distance": summary.nearest_distance,
        "silhouette": summary.silhouette,
    }


def curve_table(clustering: Clustering) -> Table:
    curve = needs_tree(clustering.curve)
    return {"height": curve.heights, "clusters": curve.clusters, "silhouette": curve.silhouettes}


def write_table(table: Table, path: Path) -> None:
    with create(path) as file:
        write_lines(file, [cells(table)])
        for start in range(0, len(next(iter(table.values()))), LINES_AT_ONCE):
            parts = (column[start : start + LINES_AT_ONCE] for column in table.values())
            texts = [cells(p) if isinstance(p, list) else numerals(p).tolist() for p in parts]
            write_lines(file, zip(*texts, strict=True))


def _outlook(dataset: Dataset, settings: Settings, nearest: Nearest, sequence: int) -> str:
    """At which cuts a placed sequence gets no cluster, and why."""
    names, distance = pick(dataset.names, nearest.of(sequence)), nearest.distances[sequence]
    if not names:
        lacking = "has a known distance to it" if settings.tree else "is known to be within a cut"
        return f"unplaced: no record in the tree {lacking}"
    where = [f"below {distance:.4g}"] * bool(distance) + ["that part those"] * (len(names) > 1)
    found = f"{'nearest is' if len(names) == 1 else 'a tie between'} {examples(names)}"
    return f"{found} at {distance:.4g}" + f", so unplaced at cuts {' or '.join(where)}" * bool(
        where
    )


def _unless(numbers: np.ndarray, missing: int) -> np.ndarray:
    """NaN in place of `missing`. The numbers stay integers where none is missing."""
    return np.where(numbers == missing, np.nan, numbers) if missing in numbers else numbers
