import random
import re

import pytest
from Bio.Seq import reverse_complement
from figures.studies import AWKWARD, analyse, study_of
from oracles import families, mutated, random_dna

from dendroseq import read
from dendroseq.reading.annotation import annotate
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.loading import from_memory
from dendroseq.report.methods import methods
from dendroseq.report.notices import notices
from dendroseq.report.page import summary_html
from dendroseq.settings import resolve
from dendroseq.study import Study


def relatives(count=30):
    return families(random.Random(5), count, 300, 12, founders=2)


def about(setting, study):
    return [notice for notice in notices(study) if setting in notice]


def test_the_example_raises_no_alarm():
    assert notices(study_of()) == []


def test_many_ns():
    sequences = [*relatives(), "N" * 60 + relatives()[0][60:]]
    (notice,) = about("ambiguous: iupac", study_of(sequences))
    assert "is over 1% N (up to 20%)" in notice
    assert not about("ambiguous: iupac", study_of(sequences, ambiguous="iupac"))


def test_asparagine_is_no_ambiguity():
    assert notices(study_of(["MNNLEQFNP", "MNNLEQFNI"])) == []


@pytest.mark.parametrize("flipped", [1, 5, 15])
def test_reverse_complements(flipped):
    sequences = list(dict.fromkeys(families(random.Random(6), 40, 900, 30, founders=1)))
    sequences[:flipped] = map(reverse_complement, sequences[:flipped])
    (notice,) = about("strand: both", study_of(sequences))
    assert f", {flipped} look" in notice
    assert not about("strand: both", study_of(sequences, strand="both"))


def test_unrelated_sequences_do_not_look_reversed():
    rng = random.Random(7)
    assert notices(study_of([random_dna(rng, 400) for _ in range(300)])) == []


def test_distances_that_reflect_length():
    rng = random.Random(8)
    sequences = [random_dna(rng, rng.randint(20, 900)) for _ in range(40)]
    assert about("end_gaps: free", study_of(sequences))
    assert not about("end_gaps: free", study_of(relatives()))


def test_human_genes_reflect_length(shared):
    (notice,) = notices(study_of(input=str(shared / "data" / "human_genes_311.fa.gz")))
    assert "is 0.97." in notice


def test_methods_tell_what_was_done():
    sequences = ["AAAAAAAAAA", "AAAAAAAAAA", "AAAAAAAAAC", "CCCCCCCCCC", "GG"]
    found = analyse(sequences, min_length=5, cuts="90%", linkages="min,mean")
    text = methods(*found, {"dendroseq": "9.9", "numpy": "2.1"})
    for phrase in [
        "4 sequences with dendroseq 9.9",
        "a length of at least 5",
        "1 was left out",
        "left 3 distinct",
        "divided by the length of the longer sequence",
        "single linkage and average linkage (UPGMA)",
        "90% identity (inclusive) gave 2 and 2 clusters, respectively",
        "NumPy 2.1",
    ]:
        assert phrase in text


def test_the_notebook_summary_escapes_users_text():
    study, clusterings = analyse(AWKWARD, cuts="k=3")
    study.dataset.remarks.append("About <u>.")
    fragment = summary_html(study, clusterings)
    assert "About &lt;u&gt;." in fragment
    assert "<td>3</td>" in fragment


def advised(data, **keys):
    settings = resolve(keys | {"cuts": 1, "tree": False})
    dataset = data if isinstance(data, Dataset) else from_memory(data, settings)
    study = Study(settings, dataset, annotate(dataset, settings), None)
    return re.findall(r"preset: (\w+)", " ".join(notices(study)))


def test_presets_are_advised_only_where_they_help(tmp_path):
    rng = random.Random(9)
    genome, marker = random_dna(rng, 8000), random_dna(rng, 1500)
    clean = [genome[:4000] + mutated(rng, genome[4000:7000], 5) + genome[7000:] for _ in range(8)]
    ragged = [one[9 * i :] for i, one in enumerate(clean)]
    barcodes = [mutated(rng, marker, 60)[: 650 if i % 2 else None] for i in range(8)]
    assert (advised(ragged), advised(barcodes)) == (["outbreak"], ["barcode"])
    assert not advised(ragged, preset="outbreak")
    assert not advised(barcodes, end_gaps="free")
    assert not advised(clean)
    assert not advised([random_dna(rng, 650 if i % 2 else 1500) for i in range(8)])
    assert not advised([random_dna(rng, 8000) + "N" for _ in range(8)])
    (tmp_path / "x.fq").write_text("@r\nACGT\n+\nIIII\n")
    assert advised(read(tmp_path / "x.fq")) == ["otu"]
    assert not advised(read(tmp_path / "x.fq", max_ee=1))


def test_presets_for_real_data(shared):
    presets = {"coi_": "barcode", "sarscov2": "outbreak", "reads_": "otu"}
    for path in (shared / "data").glob("*.fa*.gz"):
        assert advised(read(path)) == [presets[mark] for mark in presets if mark in path.name]
