"""Small studies made in memory, for the tests of cuts and exports."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dendroseq import cluster
from dendroseq.cuts.cutting import cut_tree
from dendroseq.reading.annotation import Annotation
from dendroseq.trees.linkage import build_tree

AWKWARD_IDS = [
    *("a(1):b;c,d", "it's", "two words", "two_words", "Müller", "$x$", "<b>", "=1+1", "[x]"),
    *('5"end', "back\\slash", "007", "1e5", "NA", "x" * 25 + "1", "x" * 25 + "2"),
]


def study_of(data, groups=None, **keys):
    """`data` is a list or dict of sequences, or with `kind="points"` an array."""
    study = cluster(data, linkages="min", **keys).study
    return replace(study, annotation=Annotation(groups, None, []))


def with_records(study, **fields):
    records = replace(study.dataset.records, **fields)
    return replace(study, dataset=replace(study.dataset, records=records))


def clustering_of(study, linkage="mean", threads=1):
    tree = build_tree(study.matrix, linkage, study.dataset.sizes)
    return cut_tree(study, linkage, tree, threads)


def square_of(matrix):
    rows = np.arange(len(matrix))
    return matrix.between(rows[:, None], rows)


def families(seed, count=60, length=30):
    """Mutants of four ancestors, of unequal lengths, some of them copies."""
    rng = np.random.default_rng(seed)
    ancestors = rng.choice(list("ACGT"), (4, length))
    sequences = []
    for _ in range(count):
        letters = list(ancestors[rng.integers(4)])
        for place in rng.integers(length, size=rng.integers(4)):
            letters[place] = rng.choice(["", "A", "C", "G", "TT"])
        sequences.append("".join(letters))
    return sequences


def contents(dataset):
    """Each record's sequence, by its id."""
    sequences = dataset.sequences + dataset.placed.sequences
    held = zip(dataset.records.ids, dataset.held, strict=True)
    return {name: sequences[k].decode() for name, k in held}


def groups(result, linkage=None, column=1):
    """The clusters as sets of ids. Unplaced records are in none."""
    table = result.clusters(linkage)
    return {frozenset(ids) for _, ids in table.groupby(table.columns[column])["id"]}


def sets(*texts):
    return {frozenset(text.split()) for text in texts}


def by_id(result):
    """The square matrix over the records that build the tree."""
    records = result.sequences.dropna(subset="row")
    rows, ids = records.row.to_numpy(int), records.id.tolist()
    return pd.DataFrame(result.study.matrix.between(rows[:, None], rows), ids, ids)


def notes(result):
    return result.sequences.set_index("id").note
