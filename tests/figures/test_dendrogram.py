import random
from io import BytesIO
from itertools import pairwise

import numpy as np
import pytest
from figures.analyses import AWKWARD, analyse, chain, made_up, texts, without_tree
from matplotlib.figure import Figure
from oracles import families
from PIL import Image

from dendroseq import DendroseqError
from dendroseq.figures.dendrogram import dendrogram
from dendroseq.figures.leaves import TIMES, groups_of
from dendroseq.figures.lettering import Labels
from dendroseq.figures.palette import BRANCH, CLUSTERS, GROUPS, INK


def columns(figure):
    return figure.axes[0].findobj(Labels)


def merges_drawn(figure):
    """The colour of the vertical stroke at each height."""
    return {
        x0: line.get_color()
        for line in figure.axes[0].lines
        if line.get_linestyle() == "-"
        for (x0, y0), (x1, y1) in pairwise(line.get_xydata())
        if x0 == x1 and y0 != y1
    }


def test_a_merge_exactly_at_the_cut_is_joined():
    study, (mean,) = analyse(["AAAA", "CAAA", "AAGG"], cuts="1,2.5")
    assert merges_drawn(dendrogram(study, mean)) == {1: CLUSTERS[0], 2.5: BRANCH}
    assert merges_drawn(dendrogram(study, mean, mean.partitions[1]))[2.5] == CLUSTERS[0]


def test_each_name_stands_at_a_leaf_of_its_clusters_colour():
    named = {"1": "AAAAAA", "10": "CCCCCC", "2": "GGGGGG", "x": "GGGGGT", "y": "AAAAAT"}
    study, (mean,) = analyse(named, cuts="1")
    figure = dendrogram(study, mean)
    colours = {
        y: line.get_color() for line in figure.axes[0].lines for x, y in line.get_xydata() if x == 0
    }
    names = columns(figure)[0]
    assert sorted(names.texts) == sorted(named)
    for name, (_, y) in zip(names.texts, names.positions, strict=True):
        cluster = mean.partitions[0].labels[study.dataset.names.index(name)]
        assert colours[y] == CLUSTERS[cluster - 1]


def test_names_stay_text(tmp_path):
    groups = ["$a$", "_hidden", "<i>"] * 2 + [""]
    study, (mean,) = analyse(AWKWARD, groups=groups, cuts="1")
    said = texts(dendrogram(study, mean), tmp_path)
    assert {*AWKWARD, "$a$ (2)", "_hidden (2)", "<i> (2)", "no value (1)"} <= set(said)
    assert {"Edit distance (edits)", "cut 1: 5 clusters (3 singletons)"} <= set(said)


def test_a_leaf_accounts_for_all_its_records():
    study, (mean,) = analyse(
        ["AAAA", "AAAA", "AAAA", "CCCC"], groups=["a", "a", "b", "b"], labels=["x", "y", "x", "z"]
    )
    assert set(columns(dendrogram(study, mean))[0].texts) == {f"x / y {TIMES}3", "z"}
    assert groups_of(study)[0].counts.tolist() == [[2, 1], [0, 1]]


def test_rare_groups_are_pooled():
    sequences = ["A" * length for length in range(1, 21)]
    (groups,) = groups_of(analyse(sequences, groups=list("abcdefghijklmnopqrss"))[0])
    assert groups.names[0] == "s"
    assert groups.names[len(GROUPS) :] == ["7 others"]
    assert groups.counts.sum() == 20


def test_hundreds_of_names_neither_touch_nor_leave_the_page():
    study, (mean,) = analyse(families(random.Random(1), 400, 60, 20))
    figure = dendrogram(study, mean)
    names = columns(figure)[0]
    heights = names.get_transform().transform(names.positions)[:, 1] * 72 / figure.dpi
    assert len(names.texts) == len(study.dataset)
    assert names.size >= 7
    assert np.abs(np.diff(heights)).min() > 1.15 * names.size
    assert figure.bbox.contains(*names.get_window_extent().max)


def test_a_long_chain_collapses_with_its_counts():
    figure = dendrogram(*made_up(chain(20_000), 3))
    figure.savefig(BytesIO())
    counts = next(c for c in columns(figure) if c.texts[0].isdecimal())
    assert sum(int(count.replace(",", "")) for count in counts.texts) == 20_000
    assert figure.get_figheight() < 12


def test_a_callers_axes_get_as_many_lines_as_fit():
    study, (mean,) = analyse(families(random.Random(2), 120, 60, 20))
    figure = Figure((6, 4))
    assert dendrogram(study, mean, ax=figure.add_subplot()) is figure
    for column in columns(figure):
        assert len(column.texts) <= 26
        assert figure.bbox.contains(*column.get_window_extent().max)


def test_without_a_tree_it_says_what_to_draw():
    study, (mean,) = without_tree(*analyse(AWKWARD, cuts="1"))
    with pytest.raises(DendroseqError, match="cluster sizes"):
        dendrogram(study, mean)


@pytest.mark.parametrize("downwards", [False, True])
def test_quick_labels_land_where_matplotlibs_do(downwards):
    def inked(draw):
        figure, image = Figure((3, 3), dpi=200), BytesIO()
        draw(figure)
        figure.savefig(image)
        ink = np.argwhere(np.array(Image.open(image).convert("L")) < 128)
        return np.r_[ink.min(axis=0), ink.max(axis=0)]

    name = "Bacillus sp. é_17"
    ours = inked(
        lambda f: f.add_artist(Labels([name], [(0.3, 0.7)], f.transFigure, 8, INK, downwards))
    )
    turned = {"rotation": -90 * downwards, "rotation_mode": "anchor", "va": "center_baseline"}
    assert ours == pytest.approx(inked(lambda f: f.text(0.3, 0.7, name, size=8, **turned)), abs=4)


@pytest.mark.parametrize(("cut", "linkage"), [("k=30", "mean"), ("3", "min"), ("k=200", "max")])
def test_one_page_has_at_most_a_line_per_cluster(cut, linkage):
    sequences = families(random.Random(1), 400, 60, 20)
    study, (found,) = analyse(sequences, cuts=cut, linkages=linkage, one_page=True)
    figure = dendrogram(study, found)
    said = columns(figure)
    counts = next(c for c in said if c.texts[0].isdecimal()).texts
    assert sum(map(int, counts)) == 400
    assert len(counts) <= min(80, len(found.partitions[0]))
    assert {f"C{k}" for k in range(1, 11)} <= {text for column in said for text in column.texts}
    assert figure.get_figheight() < 11.7  # inches of A4


def test_each_field_gets_a_strip_with_a_title(tmp_path):
    named = {"a|Bos taurus|COI-5P|Peru|x": "AAAA", "b|Ovis aries|COI-5P|Mali|y": "AACC"}
    study, (mean,) = analyse(named, color_by="2,3,Country=4,5")
    said = texts(dendrogram(study, mean), tmp_path)
    assert {"Species", "Marker", "Country", "Group (header field 5)"} <= set(said)
    assert {"Bos taurus (1)", "COI-5P (2)", "Mali (1)", "y (1)"} <= set(said)
