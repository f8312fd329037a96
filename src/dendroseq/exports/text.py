"""Records, clusters, numbers and users' words as they appear in files."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import TextIO

import numpy as np

from dendroseq.cuts.clustering import Partition
from dendroseq.reading.dataset import Dataset
from dendroseq.study import Study

CELLS_AT_ONCE = 2**18  # of a table that is too large to hold as text

_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")
_FORMULA_STARTS = ("=", "+", "-", "@")
_SPACE = re.compile(r"\s")

SIZE = re.compile(r";size=\d+(;$)?")


def create(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")


def numerals(values: np.ndarray) -> np.ndarray:
    """Each number as the shortest text that reads back the same; NaN is left empty."""
    distinct, places = np.unique(values, return_inverse=True)  # distances repeat a great deal
    texts = ["" if x != x else repr(x).removesuffix(".0") for x in distinct.tolist()]
    return np.array(texts, object)[places].reshape(values.shape)


def one_line(text: str) -> str:
    return text if text.isprintable() else _BREAKS.sub(" ", text)


def cells(texts: Iterable[str]) -> list[str]:
    """Texts that a spreadsheet shows as they are, each in one cell of a tab-separated line."""
    listed = list(texts)
    together = "".join(listed)  # one look clears most columns
    plain = together.isprintable() and not any(mark in together for mark in ('"', *_FORMULA_STARTS))
    return listed if plain else list(map(_cell, listed))


def _cell(text: str) -> str:
    text = one_line(text)
    if text.lstrip().startswith(_FORMULA_STARTS):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def as_words(ids: Sequence[str]) -> Callable[[str], str]:
    """How to spell these ids in formats where a space ends a name. They stay distinct."""
    if not _SPACE.search("".join(ids)):
        return str
    spaced = sorted(set(filter(_SPACE.search, ids)))
    taken, words = set(ids), {}
    for name in spaced:
        word = _SPACE.sub("_", name)
        while word in taken:
            word += "_"
        taken.add(word)
        words[name] = word
    return lambda name: words.get(name, name)


def write_lines(file: TextIO, lines: Iterable[Iterable[str]]) -> None:
    """Each line's fields, with tabs between them."""
    file.write("\n".join([*map("\t".join, lines), ""]))


def by_row(dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """`records, starts`: row r holds `records[starts[r]:starts[r + 1]]`, in the order of ids."""
    ids, rows = dataset.records.ids, dataset.records.rows
    records = dataset.records.kept
    shared = np.bincount(rows[records])[rows[records]] > 1
    records[shared] = sorted(records[shared].tolist(), key=ids.__getitem__)
    records = records[rows[records].argsort(kind="stable")]
    return records, rows[records].searchsorted(np.arange(len(dataset) + 1))


def pick(texts: list[str], places: np.ndarray) -> list[str]:
    return list(map(texts.__getitem__, places.tolist()))


def cluster_labels(study: Study, partition: Partition) -> list[str]:
    """With `relabel`, the names. Otherwise each representative's id as a word without `;size=`,
    numbered where only that differed."""
    if study.settings.relabel:
        return partition.names
    dataset = study.dataset
    ids = pick(dataset.names, partition.summary.representative)
    if ";size=" not in "".join(ids):
        return list(map(as_words(dataset.records.ids), ids))
    labels = [SIZE.sub("", name) for name in ids]
    taken, given = set(labels), set(ids)
    for cluster, name in enumerate(ids):
        label = stem = labels[cluster]
        if label != name:
            numbers = count(2)
            while label in given or (label != stem and label in taken):
                label = re.sub("(?=;)|$", f"_{next(numbers)}", stem, count=1)
            given.add(label)
            labels[cluster] = label
    return list(map(as_words([*dataset.records.ids, *labels]), labels))
