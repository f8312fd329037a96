"""Input that is numbers already."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from dendroseq import cluster, read
from dendroseq.errors import InputError
from dendroseq.reading.loading import from_memory
from dendroseq.settings import resolve


@pytest.fixture
def load(tmp_path):
    def save_and_read(kind, content, **keys):
        if isinstance(content, str):
            (tmp_path / "x").write_text(content, "utf-8")
        else:
            with (tmp_path / "x").open("wb") as file:
                np.save(file, content)
        return read(tmp_path / "x", kind=kind, **keys)

    return save_and_read


XY = [[4, 15], [6.5, -14], [8, 9]]
POINTS = {
    "4,15\n6.5,-14\n8,9\n": "0 1 2",
    "NO,NO2\n4,15\n6.5,-14\n8,9\n": "0 1 2",
    "x,y\n4,15\n\n6.5,-14\n8,9\n,\n": "0 1 2",
    "# x y\n  4  15\n6.5 -14\n8e0   9": "0 1 2",
    "4,0 15,0\n6,5 -14,0\n8,0 9,0": "0 1 2",
    "My points\n4,15\n6.5,\u221214\n8,9\n": "0 1 2",
    "x,y,class\n4,15,1\n6.5,-14,2\n8,9,1\n": "0 1 2",
    "x,y,species\n4,15,cat\n6.5,-14,dog\n8,9,cat\n": "0 1 2",
    "a\t4\t15\nb c\t6,5\t-14\n#d\t8\t9\n": "a b_c #d",
    "NA,4,15\n007,6.5,-14\n1e5,8,9\n": "NA 007 1e5",
    "\ufeffsep=;\nPoints, 2024;;\nRows;3\n\nID;x;y\n10;4;15\n2;6,5;-14\n1;8;9\n": "10 2 1",
    ",0,1\n5,4,15\n6,6.5,-14\n7,8,9\n": "5 6 7",
    "name,2019,2020\na,4,15\nb,6.5,-14\nc,8,9\n": "a b c",
    '"x" "y"\n"1" 4 15\n"2" 6.5 -14\n"3" 8 9\n': "1 2 3",
    "x,y,city,\n4,15,Rome,\n6.5,-14,Oslo,\n8,9,Lima,\n": "Rome Oslo Lima",
    "p_id,4,15\nq_id,6.5,-14\nr_id,8,9\n": "p_id q_id r_id",
}


@pytest.mark.parametrize("text", POINTS)
def test_points_in_every_form(load, text):
    dataset = load("points", text)
    assert dataset.records.ids == [name.replace("b_c", "b c") for name in POINTS[text].split()]
    assert dataset.numbers[dataset.records.rows].tolist() == XY


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "found no points"),
        (">a\nACGT\n", "found no points"),
        ("4,NA\n6,14\n8,9\n", "line 1: column 2 holds 'NA'"),
        ("4,\n6,14\n8,9\n", "line 1: column 2 is empty"),
        ("a,NA,NA\nb,6,14\nc,8,9\n", "line 1: column 2 holds 'NA'"),
        ("x,y\n4,15\n6,inf\n", "line 3: column 2 holds 'inf'"),
        ("x,y\n4,15\n6,1,4\n8,9\n9,7\n", "line 3: has 3 cells"),
        ("4,1,5\n6,14\n8,9\n", "line 1: has 3 cells"),
        ("x\ty\n1,200\t3\n4\t5\n", "decimals or thousands"),
        ('x,y\n"1,200.5",3.5\n"4,000.5",5.5\n', "line 2: column 1 holds '1,200.5'"),
        ("0,1\n0.5,0.1\n0.3,0.4\n", "line 1: may be a header or a point"),
        ("a,1\nb,2\nTotal,3\n", "line 3: 'Total' seems to sum up"),
        (np.array([[1, np.nan]]), r"\[0, 1\] is nan"),
    ],
)
def test_bad_points_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load("points", content)


def test_points_are_in_id_order_and_identical_ones_share_a_row(load):
    dataset = load("points", "id,x,kind\np10,1,a\np9,0,b\np2,-0,a\np1,5,a\n")
    assert (dataset.ids, dataset.sizes.tolist()) == (["p1", "p2", "p10"], [1, 2, 1])
    assert dataset.columns == {"kind": ["a", "b", "a", "a"]}
    cloud = np.random.default_rng(0).random((30, 3))
    assert np.array_equal(load("points", cloud).numbers, cloud)


def test_several_point_files_are_matched_by_column_name(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("y,x\n4,3\n")
    dataset = read(tmp_path, kind="points")
    assert (dataset.numbers.tolist(), dataset.records.samples) == ([[1, 2], [3, 4]], ["a", "b"])
    (tmp_path / "c.csv").write_text("1,2,3\n")
    with pytest.raises(InputError, match=r"c\.csv: its coordinates are not those of"):
        read(tmp_path, kind="points")
    with pytest.raises(InputError, match="takes one file"):
        read(tmp_path, kind="matrix")


SHAPES = {
    "square": lambda row, i: row,
    "empty diagonal": lambda row, i: [*row[:i], "", *row[i + 1 :]],
    "dashed diagonal": lambda row, i: [*row[:i], "-", *row[i + 1 :]],
    "lower": lambda row, i: row[: i + 1],
    "lower without diagonal": lambda row, i: row[:i],
    "lower with NA": lambda row, i: row[: i + 1] + ["NA"] * len(row[i + 1 :]),
    "upper": lambda row, i: [""] * i + row[i:],
    "upper without diagonal": lambda row, i: [""] * (i + 1) + row[i + 1 :],
    "ragged upper": lambda row, i: row[i:],
}
IDS = {"words": ["b", "NA", "e f", "a", "007"], "numbers": ["10", "2", "1", "3", "0"]}


def distances_by_id(dataset, ids):
    rows = dataset.records.rows[[dataset.records.ids.index(name) for name in ids]]
    return squareform(dataset.numbers)[np.ix_(rows, rows)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [2, 3, 5])
@pytest.mark.parametrize("ids", IDS)
def test_labelled_matrices_in_every_form(load, shape, size, ids):
    names = IDS[ids][:size]
    square = squareform(np.random.default_rng(size).integers(1, 7, size * (size - 1) // 2) / 2)
    headers = [["", *names], ["id", *names], names] + ([[]] if ids == "words" else [])
    for header in headers:
        for separator, mark, title in [
            ("\t", ".", ""),
            (",", ".", "Distances\n\n"),
            (";", ",", ""),
        ]:
            cells = [[f"{value:g}".replace(".", mark) for value in row] for row in square]
            rows = [header, *([names[i], *SHAPES[shape](row, i)] for i, row in enumerate(cells))]
            text = title + "".join(separator.join(row) + "\n" for row in rows)
            assert np.array_equal(distances_by_id(load("matrix", text), names), square), text


MATRICES = {
    "0 1 2\n1 0 3\n2 3 0\n": "0 1 2",
    "A title\n0\n1,0\n2,3,0\n": "0 1 2",
    "0,1,2\n,0,3\n,,0\n": "0 1 2",
    "a,b,c\n0,1,2\n1,0,3\n2,3,0\n": "a b c",
    "7,8,9\n0,1,2\n1,0,3\n2,3,0\n": "7 8 9",
    "7,0,1,2\n8,1,0,3\n9,2,3,0\n": "7 8 9",
    "V1,V2,V3\na,0,1,2\nb,1,0,3\nc,2,3,0\n": "a b c",
    ",c,a,b\na,2,0,1\nb,3,1,0\nc,0,2,3\n": "a b c",
    ",a,b\na\nb,1\nc,2,3\n": "a b c",
    ",a,b,c\na,0,0,0\nb,1,0,0\nc,2,3,0\n": "a b c",
    "Rows,3\nsnp-dists 0.8,a,b,c\na,0,1,2\n\nb,1,0,3\nc,2,3,0\n": "a b c",
    "  3\na 0 1\n  2\nb 1 0\n  3\nc 2 3\n  0\n": "a b c",
    "a\ta\t0\na\tb\t1\nb\ta\t1\na\tc\t2\nc\tb\t3\n": "a b c",
    "a\tb\t1\t0\t900/1000\na\tc\t2\t0\t9/1000\nb\tc\t3\t0\t1/1000\n": "a b c",
    "ID1,ID2,Distance\na,b,1\na,c,2\nb,c,3\n": "a b c",
    "7 7 0\n7 8 1\n7 9 2\n8 8 0\n8 9 3\n9 9 0\n": "7 8 9",
    "#mega\n!Format DataType=Distance;\n[1] #a\n#b\n#c\n[ 1 2 ]\n[2] 1\n[3] 2 3\n": "a b c",
    "#mega\n!Format DataType=distance\n DataFormat=UpperRight;\n#a\n#b\n#c\n1 2\n3\n": "a b c",
    "3\n7\n8\t1\n9\t2\t3\n": "7 8 9",
    "3\nChimpanzee0.0 1.0 2.0\nb         1.0 0.0 3.0\nc         2.0 3.0 0.0\n": "Chimpanzee b c",
}


@pytest.mark.parametrize("text", MATRICES)
def test_other_matrix_forms(load, text):
    dataset = load("matrix", text)
    assert (dataset.ids, dataset.numbers.tolist()) == (MATRICES[text].split(), [1, 2, 3])
    assert dataset.numbers.dtype == np.uint8


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a,b\na,0,1\nb,2,0\n", "from 'a' to 'b' is 1, but the other way it is 2"),
        (",a,b\na,0,-1\nb,-1,0\n", "from 'a' to 'b' is -1"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,NA,3,0\n", "from 'c' to 'a' is missing"),
        (",a,b,c\na,0,1,\nb,1,0,3\nc,2,3,0\n", "line 2: 'a' has 2 distances"),
        (",a,b\na,0,far\nb,1,0\n", "line 2: holds 'far'"),
        (",a,b\na,1,0.5\nb,0.5,1\n", "from 'a' to itself is 1, not 0"),
        (",a,b,c\na,0\nb,1,0\n", "the column 'c' has no row"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nd,2,3,0\n", "the row 'd' has no column"),
        ("4,15\n6,14\n4,12\n8,9\n", "kind: points"),
        ("3\na 0 1 2\nb 1 0 3\n", "PHYLIP with 3 rows, but 2 follow"),
        ("a b 1\na b 2\n", "two distances from 'a' to 'b'"),
        ("a,b,far\na,c,1\nb,c,2\n", "line 1: holds 'far'"),
        ("a b 1\nb a 2\n", "the other way it is 2"),
        ("x,y,identity\na,b,30\n", "look like similarities"),
        ("#mega\n!Format DataType=Distance;\n#a\n#b\n1 2\n", "expected MEGA's 1 distances"),
        ("30000\na 0\n", "past the limit"),
        (">a\nACGT\n", "found no distances"),
        (np.array([1, 2, 3, 4, -5, 6]), "from '1' to '3' is -5"),
        (np.array([[0, 256], [512, 0]]), "the other way it is 512"),
        (np.arange(4), "neither square nor condensed"),
        (np.array([{}]), "not a whole .npy file of numbers"),
        (np.array(["a"]), "expected real numbers"),
    ],
)
def test_bad_matrices_are_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load("matrix", content)


@pytest.mark.parametrize(
    ("given", "kept"), [("int64", "uint16"), ("float32", "float64"), (">f8", "float64")]
)
def test_arrays_across_several_tiles(load, given, kept):
    rng = np.random.default_rng(0)
    condensed = (1000 * pdist(rng.random((600, 2)))).astype(given)
    for array in (condensed, squareform(condensed)):
        numbers = load("matrix", array).numbers
        assert np.array_equal(numbers, condensed)
        assert numbers.dtype == kept
    ids = [f"s{number}" for number in range(600)]
    frame = pd.DataFrame(squareform(condensed).astype(kept), ids, ids)
    shuffled = frame.iloc[rng.permutation(600), rng.permutation(600)]
    dataset = from_memory(shuffled, resolve({"kind": "matrix"}))
    assert dataset.ids == ids
    assert np.array_equal(dataset.numbers, condensed)


def test_rounding_is_no_asymmetry_and_one_row_is_a_matrix(load):
    assert load("matrix", np.array([[1e-16, 0.1 + 0.2], [0.3, 0]])).numbers.tolist() == [0.3]
    for content in (",a\na,0\n", "1\na 0\n", "0\n", np.zeros((1, 1)), np.zeros(0)):
        assert len(load("matrix", content)) == 1


def test_points_in_memory():
    settings = resolve({"kind": "points"})
    assert from_memory(XY, settings).numbers.tolist() == XY
    assert from_memory({"b": (1, 2), "a": (3, 4)}, settings).numbers.tolist() == [[3, 4], [1, 2]]
    assert from_memory(pd.DataFrame(XY, index=list("abc")), settings).ids == list("abc")
    with pytest.raises(InputError, match="rows of equal length"):
        from_memory([[1, 2], [3]], settings)


def test_similarities_are_never_taken_for_distances(load):
    text = "3\na\nb\t99.9\nc\t80.1\t80.3\n"
    with pytest.raises(InputError, match="set matrix_values: identities"):
        load("matrix", text)
    assert load("matrix", text, matrix_values="identities").numbers.tolist() == [0.1, 19.9, 19.7]
    assert load("matrix", text, matrix_values="distances").numbers.tolist() == [99.9, 80.1, 80.3]


@pytest.mark.parametrize(
    "text", ["a b 88.1\na c 80.2\nb c 79.5\n", "q t percent_identity\na b 99\na c 30\nb c 31\n"]
)
def test_similarities_in_a_list_are_refused(load, text):
    with pytest.raises(InputError, match="set matrix_values: identities"):
        load("matrix", text)


@pytest.mark.parametrize(
    "text",
    [
        "one two Matches SNPs\na b 400 1\na c 300 2\nb c 301 3\n",
        "ID1,ID2,Distance\n101,102,1\n101,103,2\n102,103,3\n",
        "ID1,ID2,Distance\na,b,1\na,c,2\nb,c,3\nTotal,,6\n",
        "11 12 1 0 9/10\n11 13 2 0 8/10\n12 13 3 0 7/10\n",
        "\t3\na\nb\t1\nc\t2\t3\n",
        ",a,b,c\na,,,\nb,1,,\nc,2,3,\n\nTable. Estimates of Evolutionary Divergence\n",
    ],
)
def test_distances_as_other_programs_write_them(load, text):
    assert load("matrix", text).numbers.tolist() == [1, 2, 3]


def test_a_list_that_lacks_pairs_serves_min_only(tmp_path):
    (path := tmp_path / "x.csv").write_text("a,b,1\nb,c,2\nd,e,1\n")
    result = cluster(path, kind="matrix", linkages="min", cuts=2)
    assert result.clusters()["2"].tolist() == [1, 1, 1, 2, 2]
    assert result.summary()[["diameter", "nearest_distance", "silhouette"]].isna().all(axis=None)
    (ani := tmp_path / "ani.csv").write_text("a,b,99\nb,c,98\nd,e,99\n")
    same = cluster(ani, kind="matrix", matrix_values="identities", linkages="min", cuts=2)
    assert same.clusters().equals(result.clusters())
    for keys in (
        {"linkages": "mean", "cuts": 2},
        {"linkages": "min"},
        {"linkages": "min", "cuts": 99},
    ):
        with pytest.raises(ValueError, match="set linkages: min, with cuts up to 2"):
            cluster(path, kind="matrix", **keys)
