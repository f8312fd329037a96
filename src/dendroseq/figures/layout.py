"""A tree in drawing order. Nodes are numbered as in SciPy: rows first, then merges."""

from dataclasses import dataclass
from itertools import product
from math import floor, log10, sqrt

import numpy as np

from dendroseq.cuts.clustering import Clustering, Partition
from dendroseq.study import needs_tree


@dataclass(frozen=True, eq=False)
class Layout:
    """The leaves of a node are `order[starts[node] : starts[node] + counts[node]]`."""

    children: list[list[int]]  # per merge, the smaller clade first
    heights: list[float]  # per node
    counts: list[int]  # per node
    starts: list[int]  # per node
    order: np.ndarray  # the rows, from top to bottom

    def __len__(self) -> int:
        """The number of leaves."""
        return len(self.order)

    def children_of(self, node: int) -> list[int]:
        return self.children[node - len(self.order)]

    def clusters(self, partition: Partition) -> np.ndarray:
        """Per node, the cluster that it lies in, or 0 above the cut.

        Merges are counted, not compared with a height, so that figures agree with the tables.
        """
        clusters = partition.labels[self.order[self.starts]]
        clusters[2 * len(self) - len(partition) :] = 0
        return clusters


def lay_out(tree: np.ndarray) -> Layout:
    rows = len(tree) + 1
    sizes = np.concatenate([np.ones(rows), tree[:, 3]]).astype(np.int64)
    pairs = tree[:, :2].astype(np.int64)
    swap = sizes[pairs[:, 0]] > sizes[pairs[:, 1]]
    children = np.where(swap[:, None], pairs[:, ::-1], pairs).tolist()
    counts = sizes.tolist()
    starts = [0] * len(counts)
    for node in reversed(range(rows, len(counts))):
        upper, lower = children[node - rows]
        starts[upper] = starts[node]
        starts[lower] = starts[node] + counts[upper]
    heights = [0.0] * rows + tree[:, 2].tolist()
    return Layout(children, heights, counts, starts, np.argsort(starts[:rows]))


def named_cuts(clustering: Clustering) -> list[tuple[float, str]]:
    return [(each.reach, f"cut {each.cut}: {each.census}") for each in clustering.partitions]


def axis_end(clustering: Clustering) -> float:
    """The height up to which an axis must run to show the root and every cut."""
    cuts = (height for height, _ in named_cuts(clustering))
    return float(max(needs_tree(clustering.tree)[:, 2].max(initial=0), *cuts)) or 1


def is_crowded(tree: np.ndarray, end: float) -> bool:
    """Whether, on a linear axis up to `end`, most merges would be squeezed against the leaves."""
    return bool(len(tree) >= 20 and np.median(tree[:, 2]) < 0.1 * end)


def square_root_ticks(end: float, whole: bool = False) -> list[float]:
    """The roundest numbers that have room on a square-root axis."""
    ticks, top = [0.0], floor(log10(end))
    for digit, power in product((1, 5, 2, 3, 4), range(top, top - 3, -1)):
        tick = float(f"{digit}e{power}")
        if whole <= tick <= end and all(
            abs(sqrt(tick) - sqrt(t)) > 0.11 * sqrt(end) for t in ticks
        ):
            ticks.append(tick)
    return sorted(ticks)
