import random
import re

import pytest
from figures.analyses import AWKWARD, analyse, study_of
from oracles import families, random_dna

from dendroseq import cluster
from dendroseq.report.explorer import Contents
from dendroseq.report.methods import methods
from dendroseq.report.notices import notices
from dendroseq.report.overview import overview
from dendroseq.report.page import summary_html


def relatives(count=30):
    return families(random.Random(5), count, 300, 12, founders=2)


def about(setting, study):
    return [notice for notice in notices(study) if setting in notice]


def test_the_example_raises_no_alarm():
    assert notices(study_of()) == []


def test_asparagine_is_no_ambiguity():
    assert notices(study_of(["MNNLEQFNP", "MNNLEQFNI"])) == []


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
    fragment = summary_html(study, clusterings, [])
    assert "About &lt;u&gt;." in fragment
    assert '"Clusters">3</td>' in fragment


def test_unfiltered_reads(tmp_path):
    (tmp_path / "x.fq").write_text("@r\nACGT\n+\nIIII\n")
    assert "preset: otu" in cluster(tmp_path / "x.fq").notices[0]
    assert not cluster(tmp_path / "x.fq", max_ee=1).notices


def test_methods_give_the_ambiguity_filter():
    sequences = [*relatives(), "ACGT" * 30 + "N" * 60 + "ACGT" * 30]
    result = cluster(sequences, max_ambiguous="10%")
    text = methods(result.study, result.clusterings, {"dendroseq": "9.9"})
    assert "more than 10% ambiguous letters" in text
    assert "kept out of the tree (1 record)" in text


def first_screen(sequences, **keys):
    result = cluster(sequences, **keys)
    return overview(Contents(result.study, result.clusterings, None, None, []), result.notices)


def test_the_first_screen_advises_a_linkage():
    found = first_screen(relatives())
    assert (found.linkage, found.headline) == (
        "mean",
        "30 sequences form 2 clusters (0 singletons)",
    )
    assert "Here min and max give the very same clusters." in found.advice
    assert "very well separated" in found.sure[0]
    assert first_screen(relatives(), distance="snp", cuts=2).linkage == "min"
    rng = random.Random(0)
    unrelated = first_screen([random_dna(rng, 100) for _ in range(40)])
    assert unrelated.headline == "No cluster structure was found"


@pytest.mark.parametrize("keys", [{}, {"cuts": "90%"}, {"normalize": True}])
def test_a_quoted_cut_gives_the_clusters_that_it_is_quoted_for(keys):
    sequences = families(random.Random(2), 40, 200, 9, founders=4)
    result = cluster(sequences, linkages="mean", **keys)
    said = " ".join([*first_screen(sequences, linkages="mean", **keys).sure, *result.findings])
    cuts = re.findall(r"(?:Any cut from|\), at) ([\d.]*\d%?)", said)
    assert len(cuts) == 2 - ("cuts" in keys)
    for cut in cuts:
        assert len(result.summary(cut=cut)) == len(result.summary()) == 4
