"""The result tables, as columns that make a DataFrame or a TSV file. NaN is an empty cell."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Clustering, Partition, Summary
from dendroseq.errors import SettingsError
from dendroseq.exports.text import cells, create, numerals, pick, write_lines
from dendroseq.reading.dataset import LEFT_OUT, Dataset, with_note
from dendroseq.reading.dates import FULL
from dendroseq.search.nearest import UNPLACED, Nearest
from dendroseq.settings import Settings
from dendroseq.study import Study, needs_tree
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
        "row": unless(records.rows, LEFT_OUT),
        "length": records.lengths,
        "size": records.sizes,
        "note": notes,
        "description": records.descriptions,
    }


def cluster_table(dataset: Dataset, clustering: Clustering) -> Table:
    listed = dataset.listed
    table: Table = {"id": pick(dataset.records.ids, listed)}
    for found in clustering.partitions:
        table[str(found.cut)] = unless(found.of_records(dataset)[listed], UNPLACED)
    return table


def summary_table(study: Study, partition: Partition, most: int | None = None) -> Table:
    """With `most`, of so many clusters only."""
    summary = Summary(*(column[:most] for column in vars(partition.summary).values()))
    dataset, annotation = study.dataset, study.annotation
    partition = replace(partition, summary=summary)
    table: Table = {
        "cluster": np.arange(1, len(partition) + 1),
        "records": summary.records,
        "abundance": summary.abundance,
        "representative": pick(dataset.names, summary.representative),
        "diameter": summary.diameter,
        "mean_distance": summary.mean_distance,
        "nearest_cluster": unless(summary.nearest, 0),
        "nearest_distance": summary.nearest_distance,
        "silhouette": summary.silhouette,
        "name": partition.names,
        "formed_at": summary.formed_at,
        "merges_at": summary.merges_at,
        "stability": summary.stability,
    }
    groupings = {"groups": annotation.groups} if annotation.groups else {}
    groupings |= {f"groups_{name}": values for name, values in annotation.more_groups.items()}
    for column, values in groupings.items():
        table[column] = [
            "; ".join(f"{value} ({count})" for value, count in tally.most_common())
            for tally in _tallies(dataset, partition, values)
        ]
    if annotation.dates:
        # A year or a month alone counts only in a cluster that has no full date.
        tallies = _tallies(dataset, partition, annotation.dates)
        dates = [[date for date in tally if len(date) == FULL] or [*tally] for tally in tallies]
        table["first_date"] = [min(own, default="") for own in dates]
        table["last_date"] = [max(own, default="") for own in dates]
    return table


def change_table(partition: Partition) -> Table:
    if not partition.history:
        raise SettingsError("changes need an earlier run; name its outdir as previous")
    names, changes, before, records_before, records = zip(*partition.history.changes, strict=True)
    return {
        "name": [f"C{name}" for name in names],
        "change": list(changes),
        "before": [",".join(f"C{name}" for name in earlier) for earlier in before],
        "records_before": np.array(records_before),
        "records": np.array(records),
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


def _tallies(dataset: Dataset, partition: Partition, values: list[str]) -> list[Counter[str]]:
    """Per cluster, how many of its records have each value, in alphabetical order."""
    tallies = [Counter[str]() for _ in range(len(partition))]
    pairs = Counter(zip(partition.of_records(dataset).tolist(), values, strict=True))
    for cluster, value in sorted(pair for pair in pairs if all(pair) and pair[0] <= len(partition)):
        tallies[cluster - 1][value] = pairs[cluster, value]
    return tallies


def _outlook(dataset: Dataset, settings: Settings, nearest: Nearest, sequence: int) -> str:
    """At which cuts a placed sequence gets no cluster, and why."""
    names, distance = pick(dataset.names, nearest.of(sequence)), nearest.distances[sequence]
    if not names:
        lacking = "has a known distance to it" if settings.tree else "is within a cut"
        return f"it stays unplaced, since no record in the tree {lacking}"
    found = f"{'nearest is' if len(names) == 1 else 'a tie between'} {examples(names)}"
    where = [f"is below {distance:.4g}"] * bool(distance) + ["separates these"] * (len(names) > 1)
    return f"{found} at {distance:.4g}" + f" (unplaced if the cut {' or '.join(where)})" * bool(
        where
    )


def unless(numbers: np.ndarray, missing: int) -> np.ndarray:
    """NaN in place of `missing`. The numbers stay integers where none is missing."""
    return np.where(numbers == missing, np.nan, numbers) if missing in numbers else numbers
