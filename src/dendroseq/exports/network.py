"""The pairs within a cut: as a list of edges between records, and as a 0/1 matrix over rows."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.errors import InputError
from dendroseq.exports.text import by_row, cells, create, numerals, pick, write_lines
from dendroseq.pairwise.matrix import Links
from dendroseq.study import Study

MAX_EDGES = 10**9
EDGES_AT_ONCE = 2**18
SIZE_LINE = 60  # characters kept free for the counts, which are known only at the end


def write_edges(study: Study, partition: Partition, path: Path) -> None:
    dataset = study.dataset
    records, starts = by_row(dataset)
    ids = np.array(cells(pick(dataset.records.ids, records)), object)
    copies = np.diff(starts)
    shared = np.flatnonzero(copies > 1)
    edges = -int(copies[shared].sum() + copies[shared] @ copies[shared]) // 2
    with create(path) as file:
        write_lines(file, [["source", "target", "distance"]])
        among_copies = (shared, shared, np.zeros(len(shared)))
        for i, j, distances in chain(
            [among_copies], study.distances.pairs_within(partition.height)
        ):
            edges += int(copies[i] @ copies[j])
            if edges > MAX_EDGES:
                raise InputError(
                    f"exports: 'edges' at the cut '{partition.cut}' would have over "
                    f"{MAX_EDGES:,} lines; cut lower, or export 'similarity', which merges copies"
                )
            for a, b, between in _record_pairs((i, j, distances), starts[:-1], copies):
                write_lines(file, zip(ids[a], ids[b], numerals(between), strict=True))


def _record_pairs(pairs: Links, starts: np.ndarray, copies: np.ndarray) -> Iterator[Links]:
    """Each pair of rows as all pairs of their records, by their places in `by_row`."""
    i, j, distances = pairs
    before = np.concatenate([[0], (copies[i] * copies[j]).cumsum()])
    for first in range(0, before[-1], EDGES_AT_ONCE):
        edge = np.arange(first, min(first + EDGES_AT_ONCE, before[-1]))
        pair = before.searchsorted(edge, side="right") - 1
        a, b = np.divmod(edge - before[pair], copies[j[pair]])
        a, b = a + starts[i[pair]], b + starts[j[pair]]
        yield a[a < b], b[a < b], distances[pair[a < b]]


def write_similarity(study: Study, partition: Partition, path: Path) -> None:
    """Matrix Market counts from 1, and stores the lower half of a symmetric matrix."""
    n = entries = len(study.dataset)
    with create(path) as file:
        file.write("%%MatrixMarket matrix coordinate integer symmetric\n")
        file.write(f"% 1 where the distance is at most {partition.height}.\n")
        file.write("% Index i stands for row i - 1 of sequences.tsv.\n")
        size_line = file.tell()
        file.write(" " * SIZE_LINE + "\n")
        file.writelines(f"{i} {i} 1\n" for i in range(1, n + 1))
        for i, j, _ in study.distances.pairs_within(partition.height):
            lines = map("{} {} 1\n".format, (j + 1).tolist(), (i + 1).tolist(), strict=True)
            file.write("".join(lines))
            entries += len(i)
        file.seek(size_line)
        file.write(f"{n} {n} {entries}")
