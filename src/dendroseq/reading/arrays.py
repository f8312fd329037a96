"""NumPy arrays of points or distances, from a file or from memory."""

from pathlib import Path
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.reading.text import is_npy


def mapped(path: Path) -> np.ndarray | None:
    """The array in a .npy file, read only as it is used; None for any other file."""
    if not is_npy(path):
        return None
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise InputError(
            f"{path}: not a whole .npy file of numbers ({error}); save it again with numpy.save"
        ) from None
    return numeric(array, str(path))


def numeric(data: Any, source: str) -> np.ndarray:
    try:
        array = np.asarray(data)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (ValueError, TypeError):
        raise InputError(f"{source}: expected numbers only, in rows of equal length") from None
    if array.dtype.kind not in "buif" or array.ndim not in (1, 2):
        raise InputError(
            f"{source}: expected real numbers in 1 or 2 dimensions, "
            f"got {array.dtype.name} in {array.ndim}"
        )
    return array.view(np.uint8) if array.dtype.kind == "b" else array
