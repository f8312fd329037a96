import random
from itertools import combinations

import numpy as np
import pytest
from figures.analyses import AWKWARD, EIGHT_POINTS, analyse, study_of, texts, without_tree
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from oracles import families, random_dna
from rapidfuzz.distance import Levenshtein
from sklearn.decomposition import PCA

from dendroseq.figures import palette
from dendroseq.figures.curve import curve
from dendroseq.figures.heatmap import heatmap
from dendroseq.figures.histogram import histogram
from dendroseq.figures.lettering import Labels
from dendroseq.figures.scatter import coordinates_of, scatter
from dendroseq.figures.sizes import sizes


def test_each_heatmap_cell_is_the_distance_of_its_two_names():
    study, (mean,) = analyse(AWKWARD)
    (ax,) = heatmap(study, mean).axes
    rows, columns = (labels.texts for labels in ax.findobj(Labels)[:2])
    expected = [[Levenshtein.distance(AWKWARD[a], AWKWARD[b]) for b in columns] for a in rows]
    assert sorted(rows) == sorted(AWKWARD)
    assert ax.images[0].get_array().tolist() == expected


def test_points_are_drawn_where_they_are_and_coloured_by_cluster():
    study, (single,) = analyse(np.array(EIGHT_POINTS), kind="points", linkages="min", cuts="4")
    (ax,) = scatter(study, single.partitions[0]).axes
    drawn = {line.get_color(): set(map(tuple, line.get_xydata())) for line in ax.lines}
    groups = [EIGHT_POINTS[3:7], EIGHT_POINTS[:3], EIGHT_POINTS[7:]]
    assert drawn == dict(zip(palette.CLUSTERS, map(set, groups), strict=False))


def test_principal_coordinates_of_euclidean_points_are_their_principal_components():
    study = study_of(np.random.default_rng(0).normal(size=(80, 4)) * [5, 3, 1, 1], kind="points")
    found, oracle = coordinates_of(study, []), PCA(2).fit(study.dataset.numbers)
    assert np.abs(found.places) == pytest.approx(np.abs(oracle.transform(study.dataset.numbers)))
    assert found.explained == pytest.approx(oracle.explained_variance_ratio_)


def test_large_inputs_are_sampled_and_the_figures_say_so(tmp_path):
    points = np.random.default_rng(1).normal(size=(1300, 4)) * [5, 3, 1, 1]
    study, (mean,) = analyse(points, kind="points", cuts="k=3")
    found, oracle = coordinates_of(study, []), PCA(2).fit_transform(study.dataset.numbers)
    for axis in (0, 1):
        assert abs(np.corrcoef(found.places[:, axis], oracle[:, axis])[0, 1]) > 0.98
    assert "landmarks" in " ".join(texts(scatter(study, mean.partitions[0]), tmp_path))
    assert "sample of 500" in " ".join(texts(heatmap(study, mean), tmp_path))
    assert "sample of 1,200" in " ".join(texts(histogram(study, [mean]), tmp_path))


@pytest.mark.parametrize("cuts", ["3", "90%"])
def test_the_histogram_counts_every_pair(cuts, tmp_path):
    study, clusterings = analyse(
        families(random.Random(3), 40, 50, 8), cuts=f"{cuts},k=2", linkages="min,max"
    )
    figure = histogram(study, clusterings)
    counts, edges, _ = figure.axes[0].patches[0].get_data()
    measure = Levenshtein.normalized_distance if "%" in cuts else Levenshtein.distance
    distances = [measure(a, b) for a, b in combinations(study.dataset.sequences, 2)]
    assert counts.sum() == len(distances)
    assert counts.tolist() == np.histogram(distances, edges)[0].tolist()
    assert {f"cut {cuts}", "cut k=2 (min)", "cut k=2 (max)"} <= set(texts(figure, tmp_path))


def test_the_curve_steps_down_at_each_merge():
    study, (mean,) = analyse(["AAAA", "CAAA", "AAGG"])
    steps = curve(study, mean).axes[0].lines[0].get_xydata()
    assert steps[:3].tolist() == [[0, 3], [1, 2], [2.5, 1]]


def test_sizes_need_no_tree():
    sequences = ["AAAA"] * 5 + ["AAAC", "AAAG", "CCCC", "CCCC", "GGGG", "TTTT"]
    study, (mean,) = without_tree(*analyse(sequences, cuts="1"))
    by_size, by_rank = sizes(study, mean).axes[0].child_axes
    assert [bar.get_height() for bar in by_size.patches] == [3, 1]
    corners = [[1, 7], [2, 7], [2, 2], [3, 2], [3, 1], [5, 1]]
    assert by_rank.lines[0].get_xydata().tolist() == corners


def test_plots_share_a_callers_figure():
    study, (mean,) = analyse(AWKWARD, cuts="2")
    figure = Figure((14, 10), layout="constrained")
    axes = figure.subplots(3, 2).flat
    assert heatmap(study, mean, ax=axes[0]) is figure
    assert scatter(study, mean.partitions[0], ax=axes[1]) is figure
    assert curve(study, mean, ax=axes[2]) is figure
    assert histogram(study, [mean], ax=axes[3]) is figure
    assert sizes(study, mean, ax=axes[4]) is figure
    assert all(ax.get_title("left") for ax in axes[:5])


# Machado, Oliveira and Fernandes (2009): protanopia, deuteranopia and tritanopia in linear RGB.
VISION = [
    np.eye(3),
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]
XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("colours", [palette.CLUSTERS, palette.GROUPS])
def test_colours_stay_apart_for_colour_blind_readers(colours, vision):
    rgb = np.array([to_rgb(colour) for colour in (*colours, palette.OTHER)])
    seen = np.clip(((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(vision), 0, 1)
    x, y, z = np.cbrt(XYZ @ seen.T)
    cielab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    assert min(np.linalg.norm(a - b) for a, b in combinations(cielab, 2)) > 14


def test_three_outliers_do_not_flatten_the_scatter(tmp_path):
    rng = random.Random(1)
    named = dict(enumerate(families(rng, 60, 600, 4, founders=1)))
    named |= {f"odd{k}": random_dna(rng, 600) for k in range(3)}
    study, (mean,) = analyse({str(name): letters for name, letters in named.items()})
    figure = scatter(study, mean.partitions[0])
    assert np.ptp(figure.axes[0].get_xlim()) < 40
    said = " ".join(texts(figure, tmp_path))
    assert all(f"'odd{k}'" in said for k in range(3))


@pytest.mark.parametrize("cut", ["2", "99.45%"])
def test_a_bin_ends_at_a_small_cut(cut):
    study, (mean,) = analyse(families(random.Random(3), 80, 600, 3, founders=4), cuts=cut)
    near = histogram(study, [mean]).axes[0].child_axes[1]
    counts, edges, _ = near.patches[0].get_data()
    distances, height = np.concatenate([*study.matrix.lines()]), mean.partitions[0].height
    assert (edges < height).sum() >= 3
    assert counts[edges[:-1] < height].sum() == (distances <= height).sum() > 0
