"""One cell of the dynamic program, for every lane at once and for any costs.

Only differences between neighbouring cells are kept, as in Myers' bit-vector method (1999). But
the bits of a vector are different pairs, so no carry runs along it. With `above` the difference
along the cell's top edge and `left` the one down its left edge, the cell exceeds its upper left
neighbour by

    rise = min(0 if match else mismatch, above + gap, left + gap)

and passes on `rise - left` along its bottom edge and `rise - above` down its right edge.

A difference lies in [-gap, gap] and is held as `2 * gap` bit planes: plane k is set where
`difference + gap <= k`. So no plane set means +gap, and each plane set takes 1 off that.
"""

from dendroseq.pairwise.kernel.vectors import Bits, gate

Planes = list[Bits]


def cell(match: Bits, above: Planes, left: Planes, mismatch: int) -> tuple[Planes, Planes]:
    """The differences along the bottom edge and down the right edge, in 1 + 4 * gap gates when
    a mismatch costs 1."""
    rise_at_most = [
        gate(lambda a, b, c: a | b | c, match, above[k], left[k])
        for k in range(min(mismatch, len(above)))
    ]
    return _less(rise_at_most, left), _less(rise_at_most, above)


def _less(rise_at_most: Planes, edge: Planes) -> Planes:
    """The planes of `rise - edge`.

    Plane k needs `edge >= rise + gap - k` for the rise that the lane has. That is the need of
    rise 0, and for each t the need of rise t + 1 unless the rise is at most t.
    """
    top = len(edge) - 1
    planes = []
    for k in range(len(edge)):
        if k == 0:
            plane = rise_at_most[0] & ~edge[top]
        else:
            below, above = edge[top - k], edge[top - k + 1]
            plane = gate(lambda a, b, c: ~a & (b | ~c), below, rise_at_most[0], above)
        for t in range(1, min(k + 1, len(rise_at_most))):
            if t == k:
                plane &= rise_at_most[t]
            else:
                need = edge[top - k + t + 1]
                plane = gate(lambda a, b, c: a & (b | ~c), plane, rise_at_most[t], need)
        planes.append(plane)
    return planes
