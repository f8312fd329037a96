"""How each row lies in its cluster, for any number of groupings in one pass over the matrix."""

from collections.abc import Sequence

import numpy as np

from dendroseq.compiling import compiled
from dendroseq.cuts.partition import NO_ROW, Spread
from dendroseq.pairwise.matrix import Matrix
from dendroseq.trees.rows import LANES, Blocks, share_blocks

# A lane's values lie at fixed offsets in one array, so that the compiler sees they don't overlap.
# The first five are results; the others are about the cluster that is being passed.
TOTAL, FARTHEST, NEIGHBOUR, GAP, OTHER_MEAN, SUM, MOST, LEAST, LEAST_ROW = range(
    0, 9 * LANES, LANES
)
RESULTS = 5
BLANK = np.repeat([0.0, 0.0, NO_ROW, np.inf, np.inf, 0.0, 0.0, np.inf, NO_ROW], LANES)


def measure_spreads(
    matrix: Matrix, groupings: Sequence[np.ndarray], threads: int = 1
) -> list[Spread]:
    """Each grouping holds an int64 per row, equal within a cluster."""
    orders = [groups.argsort(kind="stable") for groups in groupings]
    results = np.empty((len(groupings), RESULTS, len(matrix)))

    def work(blocks: Blocks) -> None:
        for start, block in blocks:
            lanes = block.shape[1]
            for groups, order, found in zip(groupings, orders, results, strict=True):
                state = BLANK.copy()
                _measure(block, groups[start : start + lanes], groups, order, state)
                found[:, start : start + lanes] = state.reshape(-1, LANES)[:RESULTS, :lanes]

    share_blocks(matrix, threads, work)
    return [_spread(groups, *found) for groups, found in zip(groupings, results, strict=True)]


def _spread(
    groups: np.ndarray,
    total: np.ndarray,
    farthest: np.ndarray,
    neighbour: np.ndarray,
    gap: np.ndarray,
    other_mean: np.ndarray,
) -> Spread:
    _, group, members = np.unique(groups, return_inverse=True, return_counts=True)
    if len(members) == 1:
        return Spread(total, farthest, neighbour.astype(np.int64), *np.full((2, len(gap)), np.nan))
    mates = members[group] - 1
    own_mean = total / np.maximum(mates, 1)
    larger = np.maximum(own_mean, other_mean)
    defined = (mates > 0) & (larger > 0)
    silhouette = np.divide(other_mean - own_mean, larger, np.zeros(len(gap)), where=defined)
    return Spread(total, farthest, neighbour.astype(np.int64), gap, silhouette)


@compiled
def _measure(
    block: np.ndarray, own: np.ndarray, groups: np.ndarray, order: np.ndarray, state: np.ndarray
) -> None:
    """Pass the rows cluster by cluster. Lane `lane` belongs to the cluster `own[lane]`."""
    n, lanes = block.shape
    members = 0
    for position in range(n):
        row, group = order[position], groups[order[position]]
        members += 1
        for lane in range(lanes):
            distance, most, least = block[row, lane], state[MOST + lane], state[LEAST + lane]
            least_row = state[LEAST_ROW + lane]
            state[SUM + lane] += distance
            state[MOST + lane] = distance if distance > most else most
            state[LEAST + lane] = distance if distance < least else least
            state[LEAST_ROW + lane] = row if distance < least else least_row
        if position + 1 < n and groups[order[position + 1]] == group:
            continue
        for lane in range(lanes):
            if own[lane] == group:
                state[TOTAL + lane], state[FARTHEST + lane] = state[SUM + lane], state[MOST + lane]
                state[SUM + lane] = state[LEAST + lane] = np.inf
        for lane in range(lanes):
            mean, other_mean = state[SUM + lane] / members, state[OTHER_MEAN + lane]
            least, least_row = state[LEAST + lane], state[LEAST_ROW + lane]
            gap, neighbour = state[GAP + lane], state[NEIGHBOUR + lane]
            nearer = (least < gap) | ((least == gap) & (least_row < neighbour))
            state[OTHER_MEAN + lane] = mean if mean < other_mean else other_mean
            state[GAP + lane] = least if nearer else gap
            state[NEIGHBOUR + lane] = least_row if nearer else neighbour
            state[SUM + lane], state[MOST + lane], state[LEAST + lane] = 0.0, 0.0, np.inf
        members = 0
