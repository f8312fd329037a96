import os
import random
import re
import sys

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from oracles import families, random_dna
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from runs import DENDROSEQ, answers, call, files, record, run, write_fasta
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.io import mmread
from scipy.spatial.distance import squareform

import dendroseq
from dendroseq.bundle import ROOT
from dendroseq.settings import KEYS


def table(path):
    return pd.read_csv(path, sep="\t")


def test_every_output_in_a_folder_with_awkward_names(tmp_path):
    sequences = families(random.Random(0), 70, 120, 6)
    source = write_fasta(tmp_path / "my {genes} é.fa", sequences)
    out = tmp_path / "out {1} 'x'"
    keys = {"linkages": "single,max,mean,divisive", "cuts": "97%,k=3,auto"}
    done = run(
        *(tmp_path, source, "-o", out, "--chunks", 2, "--engine", "simd"),
        *(word for key, value in keys.items() for word in (f"--{key}", value)),
        *("--exports", "tsv,phylip,pickle,edges,similarity,uc,clstr,otu,biom"),
    )
    assert done.stderr == ""
    assert done.stdout.splitlines()[-1] == f"Results are in {out}; start with report.html."

    rows = table(out / "sequences.tsv")["row"].to_numpy()
    matrix = np.load(out / "distances.npy")
    expected = cdist(sequences, sequences, scorer=Levenshtein.distance)
    assert matrix.dtype == np.uint8
    assert np.array_equal(squareform(matrix)[np.ix_(rows, rows)], expected)
    counts = {
        key: record(out)[key] for key in ("records", "rows", "pairs_computed", "pairs_reused")
    }
    assert list(counts.values()) == [70, len(set(sequences)), len(matrix), 0]

    result = dendroseq.cluster(source, **keys)
    for linkage in ("min", "max", "mean", "divisive"):
        tree = np.load(out / linkage / "linkage.npy")
        assert is_valid_linkage(tree)
        assert np.array_equal(tree, result.tree(linkage))
        assert table(out / linkage / "clusters.tsv").equals(result.clusters(linkage))
        assert Phylo.read(out / linkage / "tree.nwk", "newick").count_terminals() == 70
        assert len(table(out / linkage / "k=3" / "summary.tsv")) == 3
        otus = pd.read_csv(out / linkage / "97%/otu_table.tsv", sep="\t", index_col=0)
        counts = result.clusters(linkage)["97%"].value_counts().sort_index()
        representatives = result.summary(linkage, "97%")["representative"]
        assert otus.to_dict() == {"my {genes} é": dict(zip(representatives, counts, strict=True))}
    assert all(path.stat().st_size for path in files(out).values())


@pytest.mark.parametrize(
    ("sequences", "options"),
    [(["ACGT"] * 3, []), (["ACGT", "AGGT"], []), (["ACGT"], ["--tree", "false", "--cuts", "1"])],
)
def test_the_smallest_inputs_give_complete_results(tmp_path, sequences, options):
    run(tmp_path, write_fasta(tmp_path / "in.fa", sequences), "--linkages", "mean", *options)
    assert len(table(tmp_path / "results/mean/clusters.tsv")) == len(sequences)
    assert (tmp_path / "results/report.html").exists()


def test_the_eight_points(tmp_path):
    run(
        ROOT,
        "--configfile",
        "resources/points/config.yaml",
        "-o",
        tmp_path,
        "--cache",
        tmp_path / "c",
    )
    assert table(tmp_path / "min/clusters.tsv")["4"].tolist() == [2, 2, 2, 1, 1, 1, 1, 3]
    points = np.loadtxt(ROOT / "resources/points/eight_points.csv", delimiter=",", skiprows=1)
    within = np.linalg.norm(points[:, None] - points, axis=2) <= 4
    similarity = mmread(tmp_path / "min/4/similarity.mtx", spmatrix=False)
    assert np.array_equal(similarity.toarray(), within)


def test_a_ready_matrix(tmp_path):
    (tmp_path / "d.csv").write_text(",c,a,b\nc,0,5,7.5\na,5,0,1\nb,7.5,1,0\n")
    run(tmp_path, "d.csv", "--kind", "matrix", "--linkages", "mean", "--cuts", "1")
    assert np.load(tmp_path / "results/mean/linkage.npy")[:, 2].tolist() == [1, 6.25]


def test_without_a_tree_the_clusters_and_exports_are_the_same(tmp_path):
    source = write_fasta(tmp_path / "in.fa", families(random.Random(1), 300, 600, 20, founders=2))
    common = [source, "--cuts", "97%,98%", "--linkages", "min,mean", "--exports", "edges,otu"]
    run(tmp_path, *common, "-o", "sparse", "--tree", "false", "--chunks", 3)
    run(tmp_path, *common, "-o", "full")
    full, sparse = answers(tmp_path / "full"), answers(tmp_path / "sparse")
    assert "distances.npy" not in sparse
    for name in (
        "min/clusters.tsv",
        "mean/clusters.tsv",
        "min/97%/edges.tsv",
        "mean/98%/edges.tsv",
        "mean/97%/otu_table.tsv",
    ):
        assert sparse[name] == full[name]
    assert sparse["mean/97%/representatives.fa"] == full["mean/97%/representatives.fa"]
    assert table(tmp_path / "sparse/mean/97%/summary.tsv")["silhouette"].isna().all()


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        (["absent.fa"], 1, "absent.fa: No such file"),
        (["empty.fa"], 1, "empty.fa"),
        (["prose.fa"], 1, "prose.fa"),
        (["two.fa", "--cuts", "k=3"], 1, "fewer rows"),
        (["two.fa", "--linkage", "min"], 2, "did you mean '--linkages'"),
        (["two.fa", "--linkages", "min,maen"], 2, "did you mean 'mean'"),
        (["two.fa", "--cores", "0"], 2, "--cores"),
        (["--configfile", "typo.yaml"], 2, "unknown key 'missmatch'; did you mean 'mismatch'"),
        (["sequences.tsv", "-o", "."], 2, "would replace"),
        (["two.fa", "-o", "."], 2, "sequences.tsv is not dendroseq's"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, args, status, words):
    (tmp_path / "empty.fa").touch()
    (tmp_path / "prose.fa").write_text("Dear colleague, the sequences follow in my next mail.\n")
    (tmp_path / "typo.yaml").write_text("missmatch: 2\n")
    (tmp_path / "sequences.tsv").write_text("id\tsequence\na\tACGT\n")
    write_fasta(tmp_path / "two.fa", ["ACGT", "AGGT"])
    (line,) = run(tmp_path, *args, status=status).stderr.splitlines()
    assert words in line
    assert (tmp_path / "sequences.tsv").read_text() == "id\tsequence\na\tACGT\n"


def test_pipes_are_read_whole(tmp_path):
    sequences = [random_dna(random.Random(k), 30) for k in range(4)] * 10_000  # over a megabyte
    write_fasta(tmp_path / "in.fa", sequences)
    os.mkfifo(tmp_path / "named.fa")
    options = "--linkages min --cuts 1 --metadata <(printf 'id,x\\ngut,1\\n') --color-by x"
    script = f"""set -e
        cat in.fa > named.fa &
        cat in.fa | "$@" run - <(gzip < in.fa) named.fa {options}
        "$@" run /dev/stdin --linkages min -o again < in.fa
        cat in.fa | "$@" run /dev/stdin --linkages min -o again
        cat in.fa | "$1" -c 'import dendroseq; print(dendroseq.read("/dev/stdin").sizes.sum())'
    """
    said = call(["bash", "-c", script, "-", *DENDROSEQ], tmp_path).stdout.splitlines()
    assert (said[-2].partition(":")[0], said[-1]) == ("Nothing to do", "40000")
    samples = table(tmp_path / "results/sequences.tsv")["sample"].value_counts()
    assert samples.tolist() == [40_000] * 3
    refusal = call([*DENDROSEQ, "run", "-"], tmp_path, status=1, input="<html>").stderr
    assert refusal.startswith("dendroseq: error: -: is a web page")


def test_paths_mean_what_they_mean_to_the_system(tmp_path):
    (tmp_path / "sub/deep").mkdir(parents=True)
    (tmp_path / "link").symlink_to("sub/deep")
    write_fasta(tmp_path / "x.fa", ["AAAA"], prefix="wrong")
    write_fasta(tmp_path / "sub/x.fa", ["ACGT", "AGGT"], prefix="right")
    (tmp_path / "sub/about.csv").write_text("id,place\nright0,Chile\n")
    keys = {"metadata": "link/../about.csv", "outdir": "link/../out", "cache": "link/../cache"}
    run(
        tmp_path,
        "--normalize",
        "--one-page",
        "link/../x.fa",
        *(f"--{k}={v}" for k, v in keys.items()),
    )
    assert table(tmp_path / "sub/out/sequences.tsv")["id"].tolist() == ["right0", "right1"]
    assert record(tmp_path / "sub/out")["settings"]["normalize"]
    assert {path.name for path in tmp_path.iterdir()} == {"sub", "link", "x.fa"}


def test_a_closed_home_and_names_that_are_not_utf8(tmp_path):
    source = write_fasta(tmp_path / os.fsdecode(b"M\xfcller.fa"), ["ACGT", "AGGT"])
    out = tmp_path / os.fsdecode(b"r\xe9sultats")
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    command = [*DENDROSEQ, "run", source, "-o", out, "--linkages", "min", "--exports", "biom"]
    assert call(command, tmp_path, env=env | {"HOME": str(source)}).stderr == ""
    assert set(table(out / "sequences.tsv")["sample"]) == {r"M\xfcller"}


def test_help_names_every_key_and_loads_no_heavy_library(tmp_path):
    done = call([sys.executable, "-X", "importtime", *DENDROSEQ[1:], "run", "--help"], tmp_path)
    flags = set(re.findall(r"^  (?:-\w, )?--([\w-]+)", done.stdout, re.MULTILINE))
    assert flags >= {key.replace("_", "-") for key in KEYS} - {"input"}
    assert not {"numpy", "snakemake"} & set(done.stderr.split())


def test_the_cache_command(tmp_path):
    call([sys.executable, "-c", FILL_CACHE], tmp_path)
    (tmp_path / ".dendroseq-cache/v1/notes.txt").write_text("mine")
    assert "gap=1" in call([*DENDROSEQ, "cache"], tmp_path).stdout
    call([*DENDROSEQ, "cache", "prune"], tmp_path, status=2)
    assert "gap=1" in call([*DENDROSEQ, "cache", "prune", "--max-size", "1G"], tmp_path).stdout
    assert "gap=1" not in call([*DENDROSEQ, "cache", "prune", "--all"], tmp_path).stdout
    assert list(files(tmp_path / ".dendroseq-cache")) == ["v1/notes.txt"]


FILL_CACHE = """
import pathlib, numpy
from dendroseq.caching.matrices import MatrixCache
from dendroseq.pairwise.scoring import Scoring
cache = MatrixCache(pathlib.Path(".dendroseq-cache"), [b"A", b"C"], Scoring(), "auto")
cache.matrix(numpy.arange(2), [], 1)
"""
