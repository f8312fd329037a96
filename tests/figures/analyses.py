"""Small analyses to draw and to report on."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from scipy.spatial.distance import pdist

from dendroseq.cuts.clustering import Clustering
from dendroseq.cuts.cutting import cut_tree, groups_after
from dendroseq.cuts.partition import Spread, Standing, partition
from dendroseq.figures.files import write_figures
from dendroseq.pairwise.matrix import Matrix
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.annotation import annotate
from dendroseq.reading.loading import from_memory, load
from dendroseq.settings import Cut, resolve
from dendroseq.study import Study
from dendroseq.trees.linkage import build_tree

AWKWARD = {
    "$x$": "AAAA",
    "<b>é</b>": "CAAA",
    "=SUM(A1)": "AAGG",
    '</script><img src="x">': "TTGGCA",
    "a_long_identifier_that_shares_its_start_1": "TTGGCC",
    "a_long_identifier_that_shares_its_start_2": "TTGGCCATAT",
    "_日本": "GGGGGGGG",
}
EIGHT_POINTS = [(4, 15), (6, 14), (4, 12), (8, 9), (9, 7), (9, 5), (8, 3), (14, 3)]


def study_of(data=None, groups=None, labels=None, **keys):
    settings = resolve({"linkages": "mean"} | keys)
    dataset = load(settings) if data is None else from_memory(data, settings)
    annotation = annotate(dataset, settings)
    annotation = replace(annotation, groups=groups or annotation.groups, labels=labels)
    if settings.kind == "points":
        return Study(settings, dataset, annotation, Matrix(pdist(dataset.numbers)))
    square = cdist(dataset.sequences, dataset.sequences, scorer=Levenshtein.distance, dtype="u2")
    lengths = np.array(list(map(len, dataset.sequences)))
    scale = Scoring.of(settings).scale(lengths) if settings.normalize else None
    matrix = Matrix(square[np.triu_indices(len(square), 1)], scale)
    return Study(settings, dataset, annotation, matrix)


def analyse(data=None, **keys):
    study = study_of(data, **keys)
    return study, [
        cut_tree(study, linkage, build_tree(study.matrix, linkage, study.dataset.sizes))
        for linkage in study.settings.linkages
    ]


def without_tree(study, clusterings):
    study = replace(study, settings=replace(study.settings, tree=False), distances=None)
    return study, [replace(c, tree=None, curve=None, cophenetic=np.nan) for c in clusterings]


def made_up(tree, clusters):
    """A clustering of any size, with no matrix behind it."""
    rows = len(tree) + 1
    settings = resolve({"kind": "points"})
    dataset = from_memory(np.arange(2.0 * rows).reshape(rows, 2), settings)
    study = Study(settings, dataset, annotate(dataset, settings), None)
    merges = rows - clusters
    cut, groups = Cut(f"k={clusters}"), groups_after(tree, merges)
    height = tree[merges - 1, 2]
    found = partition(
        study, "min", cut, height, height, groups, Spread.unknown(rows), Standing.alone(rows)
    )
    return study, Clustering("min", tree, [found], None, np.nan)


def chain(rows):
    merges = np.arange(rows - 1.0)
    return np.column_stack([merges + 1, np.r_[0, rows + merges[:-1]], merges + 1, merges + 2])


def draw_all(study, clusterings, outdir):
    """Returns the paths that should be there now."""
    settings = study.settings
    plots = ["dendrogram", "heatmap", "curve", *(f"{cut}/scatter" for cut in settings.cuts)]
    jobs = [
        ([c], [f"{c.linkage}/{p}" for p in (plots if settings.tree else ["sizes"])])
        for c in clusterings
    ]
    links = [f"min/{cut}/network" for cut in settings.network_cuts]
    jobs += [([c], links) for c in clusterings if c.linkage == "min"]
    expected = []
    for some, stems in jobs + [(clusterings, ["histogram"])] * settings.tree:
        names = [f"{stem}.{end}" for stem in stems for end in {"png", *settings.figure_formats}]
        for name in names:
            (outdir / name).parent.mkdir(parents=True, exist_ok=True)
        write_figures(study, some, [outdir / name for name in names])
        expected += names
    return expected


def texts(figure, folder):
    """What a figure says, as its SVG has it."""
    figure.savefig(folder / "figure.svg")
    return [node.text for node in ElementTree.parse(folder / "figure.svg").findall(".//{*}text")]
