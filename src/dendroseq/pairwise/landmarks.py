"""Guesses at all distances, from those to a few *landmark* sequences. No result depends on them.

A tile is swept in the band that its widest lane needs, and a lane's band narrows the sooner, the
closer its bound is to its distance. So the kernel gains twice: from good guesses, and from an order
that puts sequences with the same distances side by side.

Distances along a tree are the squared distances of points in space. The landmarks place each
sequence there, by Nyström's method, and what they can't explain counts as a branch of its own.
NumPy's linear algebra is avoided: it wakes threads that then compete with the kernel's.
"""

import numpy as np

from dendroseq.pairwise.kernel.vectors import COLUMNS, ROWS
from dendroseq.pairwise.pairs import Pairs

MOST_LANDMARKS = 64
SHORTEST = 100  # letters, below which no band saves what guessing costs
FEWEST_CELLS = 6e7  # per sequence
UNEVEN = 1.5  # times as long: then lengths set the band, whatever the distances
FEWEST_PARTNERS = 100  # pairs per sequence, between two lists
MOST_AXES = 40
SMALLEST_AXIS = 0.1  # of the mean variance: smaller axes are noise
ORDERING_AXES = 12
LENGTH_WEIGHT = 1.5  # a letter of length widens a band more than an edit does


def choose(pairs: Pairs) -> np.ndarray:
    """Landmarks of all the usual lengths; none where they would not repay their cost."""
    lengths = pairs.lengths
    short, long = np.sort(lengths)[[len(lengths) // 10, -1 - len(lengths) // 10]]
    if short < SHORTEST or long > UNEVEN * short or pairs.cells < FEWEST_CELLS * len(lengths):
        return np.empty(0, np.int32)
    partners = len(pairs) / len(lengths)
    if pairs.split:  # then about half of the distances to landmarks are wanted for nothing else
        partners = partners / 3 if partners > FEWEST_PARTNERS else 0
    count = min(MOST_LANDMARKS, ROWS * round(2 * partners**0.5 / ROWS))
    usual = np.flatnonzero((lengths <= UNEVEN * short) & (UNEVEN * lengths >= long))
    places = np.linspace(0, len(usual), count + 2).astype(int)[1:-1]
    return usual[lengths[usual].argsort(kind="stable")[places]].astype(np.int32)


def embed(distances: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """From the distances (landmarks, sequences), a line of float32 numbers for each sequence.

    The first is its distance from the centre. A pair's guess is the sum of those two, less the
    product of the other numbers.
    """
    radii = distances.mean(axis=0) - distances[:, landmarks].mean() / 2
    shared = (radii + radii[landmarks, None] - distances).astype(np.float32)
    unexplained = shared[:, landmarks].diagonal().copy()
    noise = max(SMALLEST_AXIS * unexplained.mean(), 1)
    axes, count = np.zeros((min(len(landmarks), MOST_AXES), len(radii)), np.float32), 0
    while unexplained[pivot := unexplained.argmax()] > noise and count < len(axes):  # Cholesky
        known = np.einsum("k,kn->n", axes[:count, landmarks[pivot]], axes[:count])
        axes[count] = (shared[pivot] - known) / np.sqrt(unexplained[pivot])
        unexplained -= axes[count, landmarks] ** 2
        count += 1
    return np.ascontiguousarray(np.vstack([radii, axes[: count + count % 2]]).T, np.float32)


def traits(points: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """(traits, sequences): what neighbours in a tile should share. The first is the length."""
    spreads = points[:, 1:].std(axis=0)
    widest = spreads.argsort()[-ORDERING_AXES:]
    effects = points.T[1 + widest] * spreads[widest, None]  # on the distances to others
    return np.vstack([LENGTH_WEIGHT * lengths, points[:, 0], effects]).astype(np.float32)


def alike_together(members: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Halves the members along their main axis, again and again, down to the side of a tile.

    The shorter half comes first, since rows that are longer than their columns cost more. Halves
    are whole tiles counted from the end, as `aligner.groups` counts.
    """
    n = len(members)
    positions, starts = np.arange(n), np.zeros(1, np.int64)
    while (sizes := np.diff(starts, append=n)).max() > COLUMNS:
        values = traits[:, members]
        values -= np.repeat(np.add.reduceat(values, starts, axis=1) / sizes, sizes, axis=1)
        along = values.sum(axis=0)
        for _ in range(3):  # power iteration, for all parts at once
            axis = np.add.reduceat(values * along, starts, axis=1)
            axis /= np.copysign(abs(axis).max(axis=0) + 1, axis[0])
            along = np.einsum("kn,kn->n", values, np.repeat(axis, sizes, axis=1))
        part = np.repeat(np.arange(len(starts)), sizes)
        order = (along + part * (2.0 * float(abs(along).max()) + 1)).argsort()
        members, along = members[order], along[order]

        # The cut with the most variance between its sides. Each part sums to 0.
        before, size = positions - starts[part], sizes[part]
        between = (along.cumsum(dtype=float) - along) ** 2 / ((before * (size - before)) + 1)
        grain = np.where(size > ROWS, ROWS, COLUMNS)
        even = np.minimum(before, size - before) > size // 8 - ROWS
        between[~(even & (before > 0) & ((n - positions) % grain == 0))] = -1
        most = np.maximum.reduceat(between, starts)[part]
        starts = np.union1d(starts, np.flatnonzero((between == most) & (between >= 0)))
    return members
