"""The exact mean silhouette at every height of a tree, and the cophenetic correlation.

Each row costs one pass up the tree and one down. Going up gives the row's summed distance to every
node. Its mean distance to the nearest other cluster at some height is then the least mean among
all nodes that are merged above that height and don't hold the row: such a node is either a
cluster there, or a union of clusters and so no nearer than the nearest of them.
"""

import numpy as np

from dendroseq.compiling import compiled
from dendroseq.condensed import pair_count
from dendroseq.cuts.clustering import Curve
from dendroseq.pairwise.matrix import Matrix
from dendroseq.trees.groups import roots
from dendroseq.trees.rows import LANES, Blocks, share_blocks

UNIT = 2.0**40  # silhouettes are added as integers, so that the order of adding can't matter

# Per lane: its distances to the rows of its own cluster, summed; how many those rows are; the
# least mean to a node merged at this height; and its share of two sums for the correlation.
OWN_SUM, MATES, NEAREST, PRODUCTS, SQUARES = range(0, 5 * LANES, LANES)
BLANK = np.repeat([0.0, 0.0, np.inf, 0.0, 0.0], LANES)


def silhouette_curve(matrix: Matrix, tree: np.ndarray, threads: int = 1) -> tuple[Curve, float]:
    """The curve, and the correlation between distances and merge heights (NaN if one is flat)."""
    n = len(matrix)
    heights, counts = np.unique(tree[:, 2], return_counts=True)
    ends = counts.cumsum()
    if len(heights) < 2:
        return Curve(heights, n - ends, np.full(len(heights), np.nan)), np.nan

    children = np.ascontiguousarray(tree[:, :2], np.int64)
    leaves = np.concatenate([np.ones(n), tree[:, 3]])[children]
    pairs = leaves.prod(axis=1)
    centred = tree[:, 2] - np.average(tree[:, 2], weights=pairs)
    homes = _first_leaves(children)[children].astype(np.uint32)
    origin = float(matrix.between(0, 1))  # squares about a typical distance lose fewer digits
    per_row = np.empty((len(BLANK) // LANES, n))

    def work(blocks: Blocks) -> np.ndarray:
        totals = np.zeros(len(heights), np.int64)
        own, other = np.empty((2, len(heights), LANES))
        for start, block in blocks:
            lanes, state = block.shape[1], BLANK.copy()
            _climb(block, start, origin, homes, leaves, centred, ends, state, own, other)
            _descend(own, other, lanes, totals)
            per_row[:, start : start + lanes] = state.reshape(-1, LANES)[:, :lanes]
        return totals

    silhouettes = np.sum(share_blocks(matrix, threads, work), axis=0) / UNIT / n
    silhouettes[-1] = np.nan
    total, _, _, products, squares = per_row.sum(axis=1) / 2  # each pair was met from both sides
    scatter = squares - n * origin**2 / 2 - (total - origin * pair_count(n)) ** 2 / pair_count(n)
    norm = np.sqrt(max(scatter, 0.0)) * np.sqrt((pairs * centred**2).sum())
    cophenetic = float(np.clip(products / norm, -1, 1)) if norm else np.nan
    return Curve(heights, n - ends, silhouettes), cophenetic


def _first_leaves(children: np.ndarray) -> np.ndarray:
    """Per node, the leaf at the end of its first children. The node's sums are kept there."""
    return roots(np.concatenate([np.arange(len(children) + 1), children[:, 0]]))


@compiled
def _climb(
    block: np.ndarray,
    start: int,
    origin: float,
    homes: np.ndarray,
    leaves: np.ndarray,
    centred: np.ndarray,
    ends: np.ndarray,
    state: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
) -> None:
    """Per height: the mean within the lane's cluster, and the least mean to a node merged there."""
    n, lanes = block.shape
    for row in range(n):
        for lane in range(lanes):
            state[SQUARES + lane] += (block[row, lane] - origin) * (block[row, lane] - origin)
    for lane in range(lanes):
        block[start + lane, lane] = np.inf  # which marks every node that holds the lane's row
    level = 0
    for merge in range(n - 1):
        a, b, height = homes[merge, 0], homes[merge, 1], centred[merge]
        a_leaves, b_leaves = leaves[merge, 0], leaves[merge, 1]
        per_a, per_b = 1.0 / a_leaves, 1.0 / b_leaves
        for lane in range(lanes):
            to_a, to_b, nearest = block[a, lane], block[b, lane], state[NEAREST + lane]
            block[a, lane] = to_a + to_b
            nearest = to_a * per_a if to_a * per_a < nearest else nearest
            state[NEAREST + lane] = to_b * per_b if to_b * per_b < nearest else nearest
            joined = to_b if to_a == np.inf else to_a if to_b == np.inf else 0.0
            state[OWN_SUM + lane] += joined
            state[PRODUCTS + lane] += joined * height
            state[MATES + lane] += (
                b_leaves if to_a == np.inf else a_leaves if to_b == np.inf else 0.0
            )
        if merge + 1 == ends[level]:
            for lane in range(lanes):
                own[level, lane] = state[OWN_SUM + lane] / state[MATES + lane]  # NaN when alone
                other[level, lane], state[NEAREST + lane] = state[NEAREST + lane], np.inf
            level += 1


@compiled
def _descend(own: np.ndarray, other: np.ndarray, lanes: int, totals: np.ndarray) -> None:
    """Add the lanes' silhouettes to the total of each height but the top one."""
    top = len(totals) - 1
    for step in range(top):
        level, total = top - 1 - step, 0
        for lane in range(lanes):
            inside, outside, next_down = own[level, lane], other[top, lane], other[level, lane]
            other[top, lane] = next_down if next_down < outside else outside
            silhouette = (outside - inside) / (inside if inside > outside else outside)
            total += int(silhouette * UNIT if silhouette == silhouette else 0.0)
        totals[level] += total
