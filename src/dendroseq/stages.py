"""The stages from input to clusters. The workflow's jobs and `dendroseq.cluster` both call these.

    read -> measure -> distances -> build -> cut

This is where the kind of input and `tree: false` choose their way; later code sees only a `Study`.
"""

from pathlib import Path
from typing import Any

import numpy as np

from dendroseq.caching.forests import ForestCache
from dendroseq.caching.matrices import MatrixCache
from dendroseq.condensed import pair_count
from dendroseq.cuts.clustering import Clustering
from dendroseq.cuts.cutting import cut_components, cut_tree
from dendroseq.cuts.directional import collapse
from dendroseq.errors import InputError, SettingsError
from dendroseq.exports.square import check_size
from dendroseq.machine import require_memory
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.points import point_distances
from dendroseq.pairwise.scoring import Scoring
from dendroseq.preparing.choices import prepare
from dendroseq.preparing.queries import read_queries
from dendroseq.reading.annotation import Annotation
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.loading import from_memory, load
from dendroseq.search.components import Components
from dendroseq.search.nearest import Queries, compared, nearest_rows
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import Settings, settle
from dendroseq.settings.conflicts import (
    UNRELATED_DNA,
    cut_conflicts,
    divergences_as_identities,
    identities_as_edits,
)
from dendroseq.study import Distances, Study, needs_tree
from dendroseq.trees.linkage import build_tree
from dendroseq.trees.slots import working_bytes


def read(settings: Settings, data: Any = None) -> tuple[Settings, Dataset]:
    """From `data` in memory, or else from files; and the settings as that input settles them.

    What would fail later is refused now.
    """
    dataset = prepare(load(settings) if data is None else from_memory(data, settings), settings)
    settings = settle(settings, dataset.findings)
    check_cuts(settings, dataset)
    check_exports(settings, dataset)
    return settings, dataset


def measure(
    settings: Settings, dataset: Dataset, cache: Path | None, threads: int
) -> tuple[np.ndarray, int]:
    """The raw matrix or, without a tree, the components; and how many pairs that took."""
    if not settings.tree:
        return forest_cache(settings, dataset.sequences, dataset.alignment, cache).components(
            threads
        )
    rows = np.arange(len(dataset))
    require_room(settings, dataset, rows)
    if dataset.kind == "sequences":
        matrices = matrix_cache(settings, dataset.sequences, dataset.alignment, cache)
        return matrices.matrix(rows, matrices.stored(), threads)
    if dataset.kind == "points":
        return point_distances(dataset, settings.metric), pair_count(len(rows))
    return dataset.numbers, 0


def distances(
    settings: Settings, dataset: Dataset, measured: np.ndarray, threads: int
) -> Distances:
    """What `measure` gave, ready to answer for any pair."""
    if settings.tree:
        return Scoring.of(settings).matrix(measured, dataset.lengths, settings.normalize)
    return Components(measured[1:], measured[0], compared(dataset, settings), settings, threads)


def study_of(
    settings: Settings, dataset: Dataset, annotation: Annotation, measured: np.ndarray, threads: int
) -> Study:
    """With the nearest rows of the placed records."""
    nearest = nearest_rows(dataset, dataset.placed, settings, threads)
    return Study(
        settings, dataset, annotation, distances(settings, dataset, measured, threads), nearest
    )


def identify(settings: Settings, dataset: Dataset, threads: int, data: Any = None) -> Queries:
    """The queries, from `data` in memory or else from files, with their nearest rows."""
    records, sequences = read_queries(dataset, settings, data)
    return Queries(records, sequences, nearest_rows(dataset, sequences, settings, threads))


def build(dataset: Dataset, found: Distances, linkage: str) -> np.ndarray | None:
    """One linkage's tree, if there is a matrix to build it from."""
    if linkage == "directional" or not isinstance(found, Matrix):
        return None
    return build_tree(found, linkage, dataset.sizes)


def cut(
    study: Study, linkage: str, tree: np.ndarray | None, cache: Path | None, threads: int
) -> Clustering:
    """One linkage's clusters at every cut."""
    check_cuts(study.settings, study.dataset)  # they may have changed since the input was read
    if linkage == "directional":
        return collapse(study)
    if not isinstance(study.distances, Components):
        return cut_tree(study, linkage, needs_tree(tree), threads)
    settings, dataset, labels = study.settings, study.dataset, study.distances.labels
    if linkage != "min":
        require_room(settings, dataset, largest_component(labels))
    matrices = matrix_cache(settings, dataset.sequences, dataset.alignment, cache).matrices_inside(
        labels[-1]
    )
    return cut_components(study, linkage, labels, matrices, threads)


def matrix_cache(
    settings: Settings, sequences: list[bytes], alignment: np.ndarray, root: Path | None
) -> MatrixCache:
    return MatrixCache(root, sequences, Scoring.of(settings), settings.engine, alignment=alignment)


def forest_cache(
    settings: Settings, sequences: list[bytes], alignment: np.ndarray, root: Path | None
) -> ForestCache:
    scoring, thresholds = Scoring.of(settings), Thresholds.of(settings)
    return ForestCache(root, sequences, scoring, settings.engine, thresholds, alignment=alignment)


def largest_component(labels: np.ndarray) -> np.ndarray:
    """Its rows, at the highest cut."""
    return np.flatnonzero(labels[-1] == np.bincount(labels[-1]).argmax())


def matrix_bytes(settings: Settings, dataset: Dataset, rows: np.ndarray) -> int:
    return pair_count(len(rows)) * _entry_bytes(settings, dataset, rows)


def tree_bytes(settings: Settings, dataset: Dataset, rows: np.ndarray) -> int:
    """The memory that a tree over these rows takes, with its matrix."""
    beside = working_bytes(len(rows), _entry_bytes(settings, dataset, rows))
    return matrix_bytes(settings, dataset, rows) + beside


def _entry_bytes(settings: Settings, dataset: Dataset, rows: np.ndarray) -> int:
    if dataset.kind == "sequences":
        return Scoring.of(settings).dtype(dataset.lengths[rows]).itemsize
    return 8 if dataset.kind == "points" else dataset.numbers.itemsize


def require_room(settings: Settings, dataset: Dataset, rows: np.ndarray) -> None:
    """Refuses a tree that won't fit this machine: the whole one, or that of one component."""
    if not settings.tree:
        subject = f"max or mean linkage on {len(rows):,} sequences that the cut connects"
        remedy = "use linkages: min, a stricter cut, or min_size to drop rare sequences"
    elif dataset.kind == "sequences":
        subject = f"the tree of {len(dataset):,} distinct sequences"
        remedy = "set tree: false with a cut such as 97%, or min_size to drop rare sequences"
    else:
        subject, remedy = f"the tree of {len(dataset):,} rows", "use fewer, or a larger machine"
    require_memory(tree_bytes(settings, dataset, rows), subject, remedy)


def check_exports(settings: Settings, dataset: Dataset) -> None:
    check_size(settings, dataset)
    if "alignment" in settings.exports and not settings.by_site:
        raise SettingsError(
            "exports: 'alignment' comes with site distances, and this run's is edit; "
            "set distance: snp, or drop it"
        )


def check_cuts(settings: Settings, dataset: Dataset) -> None:
    """Refuses the cuts that make no sense for this input."""
    rows = len(dataset)
    doubts: list[str] = []
    if dataset.nucleotide:
        doubts += divergences_as_identities(settings, UNRELATED_DNA)
    if dataset.kind == "sequences":
        doubts += cut_conflicts(settings)
    if dataset.kind == "sequences" and rows > 1:
        doubts += identities_as_edits(settings, len(dataset.sequences[-1]))
    if dataset.unlisted and not (
        settings.linkages == ("min",)
        and all(cut.is_threshold and cut.height < dataset.unlisted for cut in settings.cuts)
    ):
        farthest = dataset.numbers[dataset.numbers < dataset.unlisted].max()
        doubts.append(
            "the list of distances lacks some pairs, so only chains of listed ones are known; set "
            f"linkages: min, with cuts up to {farthest:g}"
        )
    for message in doubts:
        raise SettingsError(message)
    for cut in settings.cuts:
        if cut.form == "count" and cut.count > rows:
            raise InputError(
                f"cuts: '{cut}' asks for {cut.count:,} clusters, but there are fewer rows "
                f"({rows:,}; identical sequences share one); use k={rows} or less"
            )
