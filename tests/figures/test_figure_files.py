import subprocess
import sys

import matplotlib as mpl
import numpy as np
import pytest
from figures.analyses import AWKWARD, analyse, draw_all, without_tree
from PIL import Image

from dendroseq.figures.curve import curve
from dendroseq.figures.files import write_figures


def written(outdir):
    return {str(p.relative_to(outdir)): p.read_bytes() for p in outdir.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("data", "keys"),
    [
        (["ACGT"], {}),
        (["ACGT"] * 3, {"cuts": "97%"}),
        (["ACGT", "ACGA"], {"cuts": "k=2"}),
        (np.zeros((3, 3)), {"kind": "points", "cuts": "0"}),
        (np.array([[1.0], [2], [9]]), {"kind": "points", "linkages": "divisive"}),
    ],
    ids=["one", "identical", "two", "coincident", "line"],
)
def test_the_smallest_inputs_get_every_figure(data, keys, tmp_path):
    assert sorted(draw_all(*analyse(data, **keys), tmp_path)) == sorted(written(tmp_path))


def test_without_a_tree_there_are_sizes_only(tmp_path):
    expected = draw_all(*without_tree(*analyse(["ACGT"], cuts="0,1")), tmp_path)
    assert expected == list(written(tmp_path)) == ["mean/sizes.png"]


def test_files_are_reproducible_and_hold_real_text(tmp_path):
    study, clusterings = analyse({"$x$": "AC", "y": "GT"}, figure_formats="svg,pdf")
    expected = draw_all(study, clusterings, tmp_path / "a")
    draw_all(study, clusterings, tmp_path / "b")
    files = written(tmp_path / "a")
    assert sorted(files) == sorted(expected)
    assert files == written(tmp_path / "b")
    assert b">$x$</text>" in files["mean/dendrogram.svg"]
    assert b"/FontFile2" in files["mean/dendrogram.pdf"]  # TrueType, as journals ask
    assert mpl.rcParams["svg.fonttype"] == mpl.rcParamsOrig["svg.fonttype"]


def test_a_png_is_what_matplotlib_would_save(tmp_path):
    study, (mean,) = analyse(AWKWARD)
    write_figures(study, [mean], [tmp_path / "curve.png"])
    curve(study, mean).savefig(tmp_path / "expected.png")
    with (
        Image.open(tmp_path / "curve.png") as ours,
        Image.open(tmp_path / "expected.png") as theirs,
    ):
        assert np.array_equal(ours, theirs)
        assert ours.info["dpi"] == theirs.info["dpi"]


def test_a_figure_shows_itself_in_a_notebook():
    study, (mean,) = analyse(AWKWARD)
    image, _ = curve(study, mean)._repr_png_()
    assert image.startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("pipeline.launch", {"numpy"}),
        ("figures.files", {"numba", "pandas", "scipy", "matplotlib.pyplot"}),
        ("pipeline.jobs", {"numba", "pandas", "scipy", "matplotlib"}),
    ],
)
def test_jobs_start_without_heavy_libraries(module, unwanted):
    code = f"import sys, dendroseq.{module}; print(*sys.modules)"
    assert not unwanted & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
