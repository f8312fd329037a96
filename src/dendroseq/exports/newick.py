"""The tree in Newick format, with every clustered record as a leaf."""

import re
from pathlib import Path

import numpy as np

from dendroseq.exports.text import by_row, create, numerals, one_line, pick
from dendroseq.reading.dataset import Dataset

# Without quotes, an underscore would be read as a space.
_PLAIN = re.compile(r"[A-Za-z0-9.|-]+")


def write_newick(dataset: Dataset, tree: np.ndarray, path: Path) -> None:
    """A node stands at half its merge height, so the path between two leaves is that height."""
    n = len(dataset)
    records, starts = by_row(dataset)
    labels = list(map(_label, pick(dataset.records.ids, records)))
    children = tree[:, :2].astype(np.int64)
    heights = np.concatenate([np.zeros(n), tree[:, 2]])
    branches = numerals((tree[:, 2:3] - heights[children]) / 2)

    with create(path) as file:
        waiting: list[int | str] = [";\n", 2 * n - 2]  # nodes, and the text between them
        while waiting:
            item = waiting.pop()
            if isinstance(item, str):
                file.write(item)
            elif item >= n:
                (left, right), (to_left, to_right) = children[item - n].tolist(), branches[item - n]
                waiting += [f":{to_right})", right, f":{to_left},", left, "("]
            else:
                copies = labels[starts[item] : starts[item + 1]]
                alone = len(copies) == 1 and n > 1
                file.write(copies[0] if alone else f"({':0,'.join(copies)}:0)")


def _label(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "'" + one_line(name).replace("'", "''") + "'"
