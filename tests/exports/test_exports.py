"""Each export, as someone else's reader or the format's own rules see it."""

import re
from collections import Counter
from itertools import combinations

import biom
import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from biom.cli.table_validator import TableValidator
from biom.parse import parse_uc
from rapidfuzz.distance import Levenshtein
from scipy.io import mmread
from scipy.spatial.distance import pdist, squareform
from studies import AWKWARD_IDS, clustering_of, families, square_of, study_of, with_records

from dendroseq.errors import InputError
from dendroseq.exports import abundance, network, square
from dendroseq.exports.fasta import write_representatives
from dendroseq.pipeline.jobs import WRITERS
from dendroseq.settings import resolve
from dendroseq.settings.keys import EXPORTS, MATRIX_EXPORTS

IDS = [*AWKWARD_IDS, *(f"s{k};size={k}" for k in range(1, 25))]
SEQUENCES = dict(zip(IDS, families(3, len(IDS)), strict=True))
SAMPLES = [["gut", "=soil", "sea 10", "sea 2"][k % 4] for k in range(len(IDS))]
WORDS = {name: name for name in IDS} | {"two words": "two_words_"}
CELLS = {name: f"'{name}" if name[0] == "=" else name for name in IDS}


@pytest.fixture(scope="module", params=["3", "90%"])
def study(request):
    found = study_of({"left out": "AC", **SEQUENCES}, cuts=request.param, min_length=9)
    assert len(found.dataset) < len(IDS)
    return with_records(found, samples=["empty", *SAMPLES])


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(square, "CELLS_AT_ONCE", 300)
    monkeypatch.setattr(abundance, "CELLS_AT_ONCE", 10)
    monkeypatch.setattr(network, "EDGES_AT_ONCE", 5)


@pytest.fixture
def export(tmp_path):
    def write(name, study):
        path = tmp_path / EXPORTS[name]
        given = (study.dataset, study.matrix) if name in MATRIX_EXPORTS else (study, cut_of(study))
        WRITERS[path.name](*given, path)
        return path

    return write


def cut_of(study):
    return clustering_of(study).partitions[0]


def distances_of(study):
    measure = Levenshtein.normalized_distance if study.settings.normalize else Levenshtein.distance
    return np.array([[measure(a, b) for b in SEQUENCES.values()] for a in SEQUENCES.values()])


def clusters_of(study):
    """Per id: its cluster from 0, and the id of that cluster's representative."""
    found = cut_of(study)
    clusters = found.labels[study.dataset.records.rows[1:]] - 1
    names = [study.dataset.names[row] for row in found.summary.representative]
    return {name: (k, names[k]) for name, k in zip(IDS, clusters.tolist(), strict=True)}


def read_tsv(path, **options):
    return pd.read_csv(path, sep="\t", na_filter=False, **options)


def test_every_export_has_a_file():
    assert {*WRITERS, "alignment.fa"} == set(EXPORTS.values())


def test_tsv(study, export):
    table = read_tsv(export("tsv", study), index_col=0)
    assert list(table.index) == list(table.columns) == list(CELLS.values())
    np.testing.assert_allclose(table, distances_of(study), rtol=1e-12)


def test_pickle(study, export):
    table = pd.read_pickle(export("pickle", study))
    assert list(table.index) == list(table.columns) == IDS
    np.testing.assert_array_equal(table, distances_of(study))


def test_phylip(study, export):
    count, *lines = map(str.split, export("phylip", study).read_text("utf-8").splitlines())
    assert count == [str(len(IDS))]
    assert [line[0] for line in lines] == list(WORDS.values())
    np.testing.assert_array_equal(
        np.array([line[1:] for line in lines], float), distances_of(study)
    )


def test_phylip_is_also_strict_for_short_names(export):
    path = export("phylip", study_of({"ten_letter": "AAAA", "b": "CAAA"}))
    assert path.read_text() == "    2\nten_letter 0 1\nb          1 0\n"


def test_edges_are_all_pairs_of_records_within_the_cut(study, export):
    distances, height = distances_of(study), float(study.settings.cuts[0].height)
    expected = [
        (sorted([CELLS[IDS[i]], CELLS[IDS[j]]]), distances[i, j])
        for i, j in combinations(range(len(IDS)), 2)
        if distances[i, j] <= height
    ]
    edges = read_tsv(export("edges", study), dtype=str).itertuples(index=False)
    assert sorted((sorted([a, b]), float(d)) for a, b, d in edges) == sorted(expected)


def test_edges_stop_at_their_limit(export, monkeypatch):
    monkeypatch.setattr(network, "MAX_EDGES", 10)
    assert len(read_tsv(export("edges", study_of(["AC"] * 5)))) == 10
    with pytest.raises(InputError, match="over 10 lines"):
        export("edges", study_of(["AC"] * 6))


def test_a_square_of_too_many_records_is_refused():
    dataset = study_of(["AC"] * (square.MAX_RECORDS + 1)).dataset
    square.check_size(resolve({"exports": "otu"}), dataset)
    with pytest.raises(InputError, match=r"'phylip'.*100,001.*distances\.npy"):
        square.check_size(resolve({"exports": "otu,phylip"}), dataset)


def test_similarity(study, export):
    expected = square_of(study.matrix) <= float(study.settings.cuts[0].height)
    np.testing.assert_array_equal(
        mmread(export("similarity", study), spmatrix=False).toarray(), expected
    )


def test_similarity_of_eight_points(export):
    points = np.array([(4, 15), (6, 14), (4, 12), (8, 9), (9, 7), (9, 5), (8, 3), (14, 3)])
    path = export("similarity", study_of(points, kind="points", cuts=4))
    found = mmread(path, spmatrix=False).toarray()
    np.testing.assert_array_equal(found, squareform(pdist(points)) <= 4)


def edits_along(cigar, query, seed):
    """What a VSEARCH CIGAR costs. It must use up both sequences."""
    query, seed, edits = list(query), list(seed), 0
    for count, step in re.findall(r"(\d*)([MDI])", cigar.replace("=", f"{len(seed)}M")):
        for _ in range(int(count or 1)):
            edits += (step != "I" and query.pop(0)) != (step != "D" and seed.pop(0))
    assert query == seed == []
    return edits


def test_uc(study, export):
    lines = [line.split("\t") for line in export("uc", study).read_text("utf-8").splitlines()]
    clusters, by_word = clusters_of(study), {word: name for name, word in WORDS.items()}
    assert sorted(line[8] for line in lines if line[0] != "C") == sorted(by_word)
    for kind, cluster, size, identity, *details, cigar, word, target in lines:
        name = by_word[word]
        number, seed_name = clusters[name]
        query, seed = SEQUENCES[name], SEQUENCES[seed_name]
        assert int(cluster) == number
        assert int(size) == (cut_of(study).summary.abundance[number] if kind == "C" else len(query))
        if kind == "H":
            assert (details, target) == (["+", "0", "0"], WORDS[seed_name])
            assert identity == f"{100 * Levenshtein.normalized_similarity(query, seed):.1f}"
            assert edits_along(cigar, query, seed) == Levenshtein.distance(query, seed)
        else:
            assert (name, {identity, *details, cigar, target}) == (seed_name, {"*"})


def test_biom_counts_the_reads_of_a_uc_file(export):
    study = study_of({"gut_1": "AAAA", "gut_2": "AAAC", "sea_1": "AAAA", "sea_2": "GGGG"}, cuts=1)
    with export("uc", study).open() as file:
        table = parse_uc(file)
    assert (list(table.ids("observation")), list(table.ids())) == (
        ["gut_1", "sea_2"],
        ["gut", "sea"],
    )
    assert table.matrix_data.toarray().tolist() == [[2, 1], [0, 1]]


@pytest.mark.parametrize(("end_gaps", "cigar"), [("count", "29MI"), ("free", "*")])
def test_uc_names_the_strand(export, end_gaps, cigar):
    seed = "ATGGCGTACCTTAGACCAGTTCAAGGCTAC"
    data = {"a;size=9": seed, "b": reverse_complement(seed[:-1]), "c": seed[:-1]}
    study = study_of(data, strand="both", end_gaps=end_gaps, cuts=2)
    hits = read_tsv(export("uc", study), header=None).set_index(8).loc[["b", "c"], [4, 7]]
    assert hits.to_numpy().tolist() == [["-", cigar], ["+", cigar]]


def test_clstr(study, export):
    found, clusters = {}, clusters_of(study)
    for cluster, text in enumerate(
        export("clstr", study).read_text("utf-8").split(">Cluster ")[1:]
    ):
        heading, *lines = text.splitlines()
        assert int(heading) == cluster
        for number, line in enumerate(lines):
            length, word, likeness = re.fullmatch(
                rf"{number}\t(\d+)nt, >(\S+)\.\.\. (.+)", line
            ).groups()
            found[word] = cluster, int(length), likeness
    for name, (cluster, seed) in clusters.items():
        identity = 100 * Levenshtein.normalized_similarity(SEQUENCES[name], SEQUENCES[seed])
        likeness = "*" if name == seed else f"at +/{identity:.2f}%"
        assert found.pop(WORDS[name]) == (cluster, len(SEQUENCES[name]), likeness)
    assert not found


def test_clstr_of_proteins(export):
    study = study_of({"a": "MKLVFEEQPW", "b": "MKLVFEEQPF", "c": "MKLVFEEQPW"}, cuts=1)
    assert export("clstr", study).read_text() == (
        ">Cluster 0\n0\t10aa, >a... *\n1\t10aa, >b... at 90.00%\n2\t10aa, >c... at 100.00%\n"
    )


def test_otu_table_and_biom(study, export):
    counts, sizes = Counter(), study.dataset.records.sizes[1:]
    for (_, seed), sample, size in zip(clusters_of(study).values(), SAMPLES, sizes, strict=True):
        counts[seed, sample] += size
    seeds = [seed for _, seed in sorted(set(clusters_of(study).values()))]
    samples = ["=soil", "empty", "gut", "sea 2", "sea 10"]
    expected = [[counts[seed, sample] for sample in samples] for seed in seeds]

    path = export("biom", study)
    verdict = TableValidator().run(table=str(path), format_version=None)
    assert verdict["valid_table"], verdict
    table = biom.load_table(path)
    seeds = [seed.partition(";size=")[0].replace("two words", "two_words_") for seed in seeds]
    assert (list(table.ids("observation")), list(table.ids())) == (seeds, samples)
    np.testing.assert_array_equal(table.matrix_data.toarray(), expected)

    path = export("otu", study)
    np.testing.assert_array_equal(biom.load_table(path).matrix_data.toarray(), expected)
    table = read_tsv(path, index_col="#OTU ID")
    assert list(table.index) == [CELLS.get(seed, seed) for seed in seeds]
    assert list(table.columns) == ["'=soil", *samples[1:]]


def test_representatives_keep_their_letters(tmp_path):
    study = study_of({"rare": "ggggg", "two words": "acguA", "x": "ACGTA", "y": "ACGTT"}, cuts=1)
    write_representatives(study, cut_of(study), tmp_path / "representatives.fa")
    with (tmp_path / "representatives.fa").open() as file:
        assert [(r.description, str(r.seq)) for r in SeqIO.parse(file, "fasta")] == [
            ("two_words cluster=1 abundance=3", "acguA"),
            ("rare cluster=2 abundance=1", "ggggg"),
        ]


def test_a_size_in_a_header_is_the_clusters_and_tables_drop_it(tmp_path, export):
    data = {"u;size=5;": "AAAA", "v;size=4": "AAAC", "u;size=3;x=1": "GGGG", "u;size=2": "CCTT"}
    study = study_of(data | {"u_2": "TTTTTT"}, cuts=1)
    write_representatives(study, cut_of(study), tmp_path / "representatives.fa")
    with (tmp_path / "representatives.fa").open() as file:
        names = [record.id for record in SeqIO.parse(file, "fasta")]
    assert names == ["u;size=9", "u;x=1;size=3", "u_3;size=2", "u_2;size=1"]
    table = pd.read_csv(export("otu", study), sep="\t", index_col=0)
    assert table["input"].to_dict() == {"u": 9, "u;x=1": 3, "u_3": 2, "u_2": 1}


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in ("alignment", "members")])
def test_one_record_is_enough(name, export):
    content = export(name, study_of({"only": "ACGT"})).read_bytes()
    assert {"edges": b"source", "similarity": b"\n1 1 1\n"}.get(name, b"only") in content
