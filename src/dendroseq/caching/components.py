"""For `tree: false`: the true distances inside each component."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dendroseq.caching.blocks import missing_among
from dendroseq.caching.files import ABSENT, Stored
from dendroseq.caching.matrices import MatrixCache
from dendroseq.caching.plan import Block
from dendroseq.nearby.reach import members_by_component

WORTH_A_FILE = 0.005  # seconds; a component that takes less is computed where it is used


def missing_inside(cache: MatrixCache, labels: np.ndarray) -> list[Block]:
    return [
        block
        for members, stored in _components(cache, labels)
        if stored is not None
        for block in missing_among(members, stored)
    ]


def matrices_inside(
    cache: MatrixCache, labels: np.ndarray, threads: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows and the condensed matrix of each component."""
    for members, stored in _components(cache, labels):
        if stored is None:
            yield members, cache.compute(Block(members).pairs(cache.sequences), threads)
        else:
            yield members, cache.matrix(members, stored, threads)[0]


def _components(
    cache: MatrixCache, labels: np.ndarray
) -> Iterator[tuple[np.ndarray, list[Stored] | None]]:
    """Each component with the stored blocks that touch it, or None if it is too small to store."""
    touching = defaultdict(list)
    for block in cache.stored():
        sides = (labels[side[side != ABSENT]] for side in (block.rows, block.columns))
        for label in np.intersect1d(*sides).tolist():
            touching[label].append(block)
    for members in members_by_component(labels):
        small = cache.seconds(Block(members)) < WORTH_A_FILE
        yield members, None if small else touching[labels[members[0]]]
