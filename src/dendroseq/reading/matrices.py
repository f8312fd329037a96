"""Ready distances: check them, put their rows in order, and keep each pair once."""

from collections.abc import Callable, Sequence

import numpy as np

from dendroseq.condensed import members_of, pair_count, row_count
from dendroseq.errors import InputError
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.records import NO_FIELDS, Collection, natural
from dendroseq.words import quoted

TILE = 256  # a square this size stays in the CPU's cache while it is transposed
_BLOCK = 1 << 20

Blame = Callable[[int, int, str], InputError]


def matrix_dataset(
    collection: Collection, array: np.ndarray, ids: Sequence[str], source: str, sample: str
) -> Dataset:
    """From a square or condensed matrix. Without ids, its rows keep their order."""
    names = ids or [""] * _row_count(array, source)
    collection.add(source, sample, ((name, "", "", NO_FIELDS, "") for name in names))
    if collection.settings.matrix_values == "identities":
        whole = full_identity(np.nanmax(array, initial=0))
        array = (whole - array.astype(np.float64)).round(12)
        array = array if array.ndim == 1 else (array + array.T) / 2  # ANI differs by direction
        collection.choices.append(
            f"Distances are {whole} less the identities (key: matrix_values)."
        )

    def blame(i: int, j: int, problem: str) -> InputError:
        other = "itself" if i == j else quoted(collection.ids[j])
        return InputError(
            f"{source}: the distance from {quoted(collection.ids[i])} to {other} {problem}"
        )

    order = np.array(sorted(range(len(collection.ids)), key=lambda i: natural(collection.ids[i])))
    if array.ndim == 1:
        _check_condensed(array, len(order), blame)
        values = array.astype(_narrowest(array), copy=False)
    else:
        values = _condensed(array, order, blame)
    return collection.numeric_dataset("matrix", np.argsort(order), numbers=values)


def full_identity(highest: float) -> int:
    """Identities are given of 100 or of 1."""
    return 100 if highest > 1 else 1


def _row_count(array: np.ndarray, source: str) -> int:
    if array.ndim == 1:
        rows = row_count(len(array))
        if pair_count(rows) == len(array):
            return rows
    elif array.shape[0] == array.shape[1] > 0:
        return len(array)
    raise InputError(
        f"{source}: the shape {array.shape} is neither square nor condensed (one entry per pair); "
        "for coordinates, set kind: points"
    )


def _narrowest(array: np.ndarray) -> np.dtype:
    if array.dtype.kind != "f":
        narrow = np.min_scalar_type(max(int(array.max(initial=0)), 0))
        if narrow.itemsize <= 4:
            return narrow
    return np.dtype(np.float64)


def _check_condensed(values: np.ndarray, rows: int, blame: Blame) -> None:
    for start in range(0, len(values), _BLOCK):
        if found := _first_fault(values[start : start + _BLOCK]):
            i, j = members_of(start + found[0], rows).tolist()
            raise blame(i, j, found[1])


def _condensed(square: np.ndarray, order: np.ndarray, blame: Blame) -> np.ndarray:
    rows = len(square)
    _check_diagonal(square, blame)
    in_order = bool((np.diff(order) == 1).all())
    values, done = np.empty(pair_count(rows), _narrowest(square)), 0
    for top in range(0, rows, TILE):
        strip = np.empty((min(TILE, rows - top), rows - top), values.dtype)
        for left in range(top, rows, TILE):
            i, j = order[top : top + TILE], order[left : left + TILE]
            if in_order:
                there = square[top : top + TILE, left : left + TILE]
                back = square[left : left + TILE, top : top + TILE]
            else:
                there, back = square[np.ix_(i, j)], square[np.ix_(j, i)]
            strip[:, left - top : left - top + TILE] = _agreed(there, back, i, j, blame)
        for offset, row in enumerate(strip):
            later = row[offset + 1 :]
            values[done : done + len(later)] = later
            done += len(later)
    return values


def _check_diagonal(square: np.ndarray, blame: Blame) -> None:
    diagonal = square.diagonal()
    # Distances computed from dot products leave the root of a rounding error here.
    slack = _rounding(square) ** 0.5 * np.nan_to_num(square[0], posinf=0).max()
    for i in np.flatnonzero(np.abs(diagonal) > slack)[:1]:
        raise blame(
            i, i, f"is {diagonal[i]:g}, not 0; for similarities, set matrix_values: identities"
        )


def _agreed(
    there: np.ndarray, back: np.ndarray, i: np.ndarray, j: np.ndarray, blame: Blame
) -> np.ndarray:
    """A tile's distances, where both directions are valid and differ by rounding at most."""
    there, back = there.copy(), back.copy().T.copy()
    if i[0] == j[0]:
        np.fill_diagonal(there, 0)
        np.fill_diagonal(back, 0)
    if found := _first_fault(there):
        raise blame(i[found[0] // len(j)], j[found[0] % len(j)], found[1])
    if np.array_equal(there, back):
        return there
    if found := _first_fault(back):
        raise blame(j[found[0] % len(j)], i[found[0] // len(j)], found[1])
    low, high = np.minimum(there, back), np.maximum(there, back)
    for a, b in np.argwhere(high - low > _rounding(there) * high.max())[:1]:
        raise blame(
            i[a],
            j[b],
            f"is {there[a, b]:.15g}, but the other way it is {back[a, b]:.15g}; "
            "make the matrix symmetric",
        )
    return low


def _first_fault(values: np.ndarray) -> tuple[int, str] | None:
    if values.min() >= 0 and values.max() < np.inf:
        return None
    where = int(np.argmin((values >= 0) & np.isfinite(values)))
    value = values.flat[where]
    if np.isnan(value):
        return where, "is missing or not a number; fill it in, or remove one of the two"
    return where, f"is {value:g}; a distance must be finite and not negative"


def _rounding(array: np.ndarray) -> float:
    return max(1e-12, 4 * float(np.finfo(array.dtype).eps)) if array.dtype.kind == "f" else 0
