"""`dendroseq.cluster`: the whole pipeline in memory, with no files to manage."""

import os
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from dendroseq.cuts.api import cut_tree
from dendroseq.cuts.clustering import Clustering
from dendroseq.cuts.components import cut_components
from dendroseq.cuts.groups import check_cuts
from dendroseq.errors import SettingsError
from dendroseq.machine import in_threads, thread_count
from dendroseq.nearby.forests import components, forest_of
from dendroseq.nearby.reach import Reach, members_by_component
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.needs import require_room
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.points import point_distances
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pairwise.study import Study, scaled_matrix
from dendroseq.reading.annotation import annotate
from dendroseq.reading.api import from_memory, load
from dendroseq.reading.dataset import Dataset
from dendroseq.result import Result
from dendroseq.settings import Settings, resolve
from dendroseq.trees.api import build_tree

FILE_KEYS = ("outdir", "cache", "chunks", "exports", "figure_formats")
LIKE_A_PATH = re.compile(r"/|\.(f\w{0,4}[aqns]|gbk?|gbff|embl|[ct]sv|txt|npy|b?gz|bz2|xz|zst)$")


def cluster(input: Any = None, *, threads: int | None = None, **keys: Any) -> Result:
    """Cluster files or data in memory, and get the same answers as from `dendroseq run`.

    `input` is a path or a list of paths; a list or dict of sequences; with `kind`, an array or
    DataFrame of points or distances; or what `dendroseq.read` returned. Without it, the example
    is used. `keys` are the config keys, except those about files that a run writes.
    """
    for key in FILE_KEYS:
        if keys.get(key):
            raise SettingsError(f"{key}: dendroseq.cluster writes no files; use `dendroseq run`")
    if isinstance(input, Dataset):
        keys.setdefault("kind", input.kind)
    input = list(input) if isinstance(input, Iterator) else input
    from_files = input is None or _names_files(input)
    settings = resolve(keys | {"input": input if from_files else None})
    threads = thread_count(threads)
    dataset = load(settings) if from_files else from_memory(input, settings)
    annotation = annotate(dataset, settings)
    check_cuts(settings, dataset)

    if not settings.tree:
        study = Study(settings, dataset, annotation, None)
        return Result(study, list(_without_tree(study, threads)))
    matrix = scaled_matrix(_distances(dataset, settings, threads), dataset.sequences, settings)
    study, names = Study(settings, dataset, annotation, matrix), settings.linkages
    trees = list(in_threads(lambda name: build_tree(matrix, name, dataset.sizes), names, threads))
    return Result(
        study, [cut_tree(study, *pair, threads) for pair in zip(names, trees, strict=True)]
    )


def _names_files(given: Any) -> bool:
    """A list of strings holds paths, and not sequences, if some file is among them."""
    if isinstance(given, list | tuple):
        return any(
            isinstance(item, os.PathLike) or (isinstance(item, str) and _is_path(item))
            for item in given[:10]
        )
    return isinstance(given, str | os.PathLike)


def _is_path(text: str) -> bool:
    """Unlike `Path.is_file`, `isfile` takes text of any length."""
    return bool(LIKE_A_PATH.search(text)) or os.path.isfile(text)  # noqa: PTH113


def _distances(dataset: Dataset, settings: Settings, threads: int) -> np.ndarray:
    require_room(dataset, settings, np.arange(len(dataset)))
    if dataset.kind == "sequences":
        return compute(Pairs(dataset.sequences), Scoring.of(settings), settings.engine, threads)
    return (
        point_distances(dataset, settings.metric) if dataset.kind == "points" else dataset.numbers
    )


def _without_tree(study: Study, threads: int) -> Iterator[Clustering]:
    settings, pairs = study.settings, Pairs(study.dataset.sequences)
    scoring, reach = Scoring.of(settings), Reach.of(settings)
    forest = forest_of(pairs, scoring, reach, settings.engine, threads)
    joined = components([forest], reach.scale(scoring, pairs.lengths), reach)

    def matrices() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for rank, members in enumerate(members_by_component(joined[-1])):
            if rank == 0:
                require_room(study.dataset, settings, members)
            inside = Pairs([pairs.sequences[row] for row in members])
            yield members, compute(inside, scoring, settings.engine, threads)

    for linkage in settings.linkages:
        yield cut_components(study, linkage, joined, matrices(), threads)
