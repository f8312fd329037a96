"""Trees in Newick format: with a leaf for every record that has a row, or for every cluster."""

import re
from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.exports.text import by_row, cluster_labels, create, numerals, one_line, pick
from dendroseq.reading.dataset import Dataset
from dendroseq.study import Study
from dendroseq.trees.groups import pruned

# Some readers keep the quotes, so only what would end a name gets any.
_PLAIN = re.compile(r"""[^\s()\[\]{}:;,='"\\]+""")


def write_newick(dataset: Dataset, tree: np.ndarray, path: Path) -> None:
    records, starts = by_row(dataset)
    _write(tree, pick(dataset.records.ids, records), starts, path)


def write_cluster_newick(study: Study, tree: np.ndarray, partition: Partition, path: Path) -> None:
    """The tree above the cut."""
    rows = partition.summary.representative
    _write(pruned(tree, rows), cluster_labels(study, partition), np.arange(len(rows) + 1), path)


def _write(tree: np.ndarray, names: list[str], starts: np.ndarray, path: Path) -> None:
    """Leaf i has `names[starts[i]:starts[i + 1]]`.

    A node stands at half its merge height, so the path between two leaves is that height.
    """
    n, labels = len(tree) + 1, list(map(_label, names))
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
    return (
        name
        if _PLAIN.fullmatch(name) and name.isprintable()
        else "'" + one_line(name).replace("'", "''") + "'"
    )
