"""Flat groups of rows from a tree, and the numbers that clusters go by."""

import numpy as np

from dendroseq.errors import InputError, SettingsError
from dendroseq.pairwise.ties import bound
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings
from dendroseq.settings.conflicts import (
    UNRELATED_DNA,
    divergences_as_identities,
    identities_as_edits,
)


def check_cuts(settings: Settings, dataset: Dataset) -> None:
    """Refuses the cuts that make no sense for this input."""
    rows = len(dataset)
    doubts: list[str] = []
    if dataset.nucleotide:
        doubts += divergences_as_identities(settings, UNRELATED_DNA)
    if dataset.kind == "sequences" and rows > 1:
        doubts += identities_as_edits(settings, len(dataset.sequences[-1]))
    for message in doubts:
        raise SettingsError(message)
    for cut in settings.cuts:
        if cut.kind == "count" and cut.count > rows:
            raise InputError(
                f"cuts: '{cut}' asks for {cut.count:,} clusters, but there are fewer rows "
                f"({rows:,}; identical sequences share one); use k={rows} or less"
            )


def merges_within(tree: np.ndarray, height: float) -> int:
    """How many merges lie at or below `height`."""
    return int(tree[:, 2].searchsorted(bound(height), side="right"))


def groups_after(tree: np.ndarray, merges: int) -> np.ndarray:
    """Per row, the tree's node that holds it once the first `merges` merges are made."""
    n = len(tree) + 1
    above = np.arange(n + merges)
    above[tree[:merges, :2].astype(np.int64)] = np.arange(n, n + merges)[:, None]
    for _ in range(merges.bit_length()):  # each round doubles how far `above` reaches
        above = above[above]
    return above[:n]


def groups_at(tree: np.ndarray, height: float) -> np.ndarray:
    """Per row, a number below 2 x rows that it shares with the rows joined within `height`."""
    return groups_after(tree, merges_within(tree, height))


def number_clusters(groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Per row, its group's number: from 1, by falling abundance and then by lowest row."""
    _, lowest, group = np.unique(groups, return_index=True, return_inverse=True)
    numbers = np.empty(len(lowest), np.int64)
    numbers[np.lexsort((lowest, -np.bincount(group, sizes)))] = np.arange(1, len(lowest) + 1)
    return numbers[group]
