import random

import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from oracles import masked, random_dna, substituted
from rapidfuzz.distance import Levenshtein
from runs import files, run

from dendroseq import cluster
from dendroseq.exports import consensus

GENE = random_dna(random.Random(0), 300)


def noisy(rng, sequence, rate):
    """Substitutions, insertions and deletions alike."""
    return "".join(
        rng.choice([rng.choice("ACGT".replace(x, "")), x + rng.choice("ACGT"), ""])
        if rng.random() < rate
        else x
        for x in sequence
    )


@pytest.mark.parametrize("distance", ["edit", "snp"])
def test_it_is_what_most_copies_have_though_no_record_is(distance):
    rng = random.Random(1)
    given = [substituted(rng, GENE, 3, margin=20) for _ in range(5)]
    given += [substituted(rng, GENE[:100] + GENE[103:], 3), masked(GENE, 9, 5)]
    assert [*cluster(given, cuts="k=1", distance=distance).consensus().values()] == [GENE]
    variant = GENE[:150] + GENE[156:]
    weighted = {
        "a": GENE,
        "b": substituted(rng, GENE, 1),
        "c;size=2": variant,
        "d": variant[:-1] + "N",
    }
    assert cluster(
        weighted, cuts="k=1", distance=distance, reference="a" * (distance == "snp")
    ).consensus() == {"c": variant}


@pytest.mark.parametrize("threads", [1, 3])
def test_each_cluster_of_long_reads_gets_its_own(threads):
    rng = random.Random(3)
    genes = [random_dna(rng, 1200) for _ in range(4)]
    counts = zip(genes, (15, 12, 9), strict=False)
    reads = [noisy(rng, gene, 0.02) for gene, count in counts for _ in range(count)]
    found = cluster([genes[3], *reads], cuts="90%", threads=threads).consensus()
    assert [*found.values()] == genes


def test_the_cap_does_not_depend_on_order(monkeypatch):
    monkeypatch.setattr(consensus, "MOST_VOTERS", 20)
    rng = random.Random(2)
    reads = {str(k): noisy(rng, GENE, 0.25) for k in range(50)}
    found = [
        cluster(given, cuts="k=1").consensus() for given in (reads, dict(reversed(reads.items())))
    ]
    assert found[0] == found[1]


@pytest.mark.parametrize(("seed", "rate"), [(0, 0.08), (1, 0.05), (2, 0.1)])
def test_nanopore_reads_give_their_genes(seed, rate):
    rng = random.Random(seed)
    root = random_dna(rng, 900, "ACGTAT")
    genes = [substituted(rng, root, 72) for _ in range(5)]  # 15% apart
    reads = [noisy(rng, gene, rate) for gene in genes for _ in range(200)]
    reads += [
        read[(start := rng.randint(0, 500)) : start + rng.randint(150, 400)] for read in reads[::10]
    ]
    reads = [reverse_complement(read) if rng.random() < 0.5 else read for read in reads]
    result = cluster(reads, preset="nanopore")
    assert result.summary().records.gt(200).tolist()[:6] in ([True] * 5, [True] * 5 + [False])
    assert min(map(len, [*result.representatives().values()][:5])) > 800
    found = [*result.consensus().values()][:5]
    for gene in genes:
        strands = gene, reverse_complement(gene)
        assert min(Levenshtein.distance(a, b) for a in strands for b in found) <= 1


def test_files_of_members_follow_the_run_and_spare_the_users(tmp_path):
    (tmp_path / "in.fa").write_text(">a;size=3 one\nAAAA\n>b\nAAAC\n>c\nGGGG\n")
    out, words = tmp_path / "results", ["in.fa", "--linkages", "min", "--relabel"]
    exports = ["--exports", "members,consensus,otu,biom"]
    run(tmp_path, *words, *exports, "--cuts", "1")
    folder = out / "min/1"
    assert (folder / "members/C1.fa").read_text() == ">a;size=3 one\nAAAA\n>b\nAAAC\n"
    with (folder / "consensus.fa").open() as file:
        assert [record.id for record in SeqIO.parse(file, "fasta")] == ["C1;size=4", "C2;size=1"]
    assert (folder / "otu_table.tsv").read_text() == "#OTU ID\tin\nC1\t4\nC2\t1\n"
    assert (folder / "clusters.nwk").read_text() == "(C2:2,C1:2);\n"
    assert "Nothing to do" in run(tmp_path, *words, *exports, "--cuts", "1").stdout

    biom = (folder / "otu_table.biom").read_bytes()
    (folder / "members/C1.fa").unlink()
    (folder / "members/mine.txt").touch()
    assert "mine.txt is not" in run(tmp_path, *words, *exports, "--cuts", "1", status=2).stderr
    (folder / "members/mine.txt").unlink()
    run(tmp_path, *words, *exports, "--cuts", "1")
    assert (folder / "members/C1.fa").exists()
    assert (folder / "otu_table.biom").read_bytes() == biom
    run(tmp_path, *words, "--cuts", "0")
    assert not [name for name in files(out) if "min/1" in name]
