import random

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement
from oracles import families, random_dna, substituted
from studies import contents, notes
from xopen import xopen

from dendroseq import cluster, read
from dendroseq.bundle import EXAMPLE
from dendroseq.reading import kmers, orientation
from dendroseq.reading.loading import from_memory
from dendroseq.settings import resolve


def oriented(sequences, **keys):
    return list(contents(from_memory(sequences, resolve(keys))).values())


def flipped(sequences, places):
    return [reverse_complement(s) if k in places else s for k, s in enumerate(sequences)]


@pytest.mark.parametrize("seed", range(4))
def test_the_example_with_five_reversed_is_the_clean_one(seed):
    clean = contents(read(EXAMPLE))
    places = random.Random(seed).sample(range(len(clean)), 5)
    result = cluster(dict(zip(clean, flipped(clean.values(), places), strict=True)), linkages="max")
    assert result.clusters().equals(cluster(clean, linkages="max").clusters())
    assert np.flatnonzero(notes(result).str.contains("reverse")).tolist() == sorted(places)
    assert "Turned 5 " in result.choices[0]


@pytest.mark.parametrize("sparse", [False, True])
def test_each_family_follows_its_own_majority_in_any_order(monkeypatch, sparse):
    if sparse:
        monkeypatch.setattr(kmers, "MOST_HASHED", 20_000)
        monkeypatch.setattr(kmers, "BATCH_LETTERS", 1000)
    rng = random.Random(1)
    clean = families(rng, 200, 300, 15, founders=5)
    mixed = flipped(clean, set(rng.sample(range(200), 50)))
    assert oriented(mixed) == clean
    assert oriented(mixed[::-1]) == clean[::-1]
    assert oriented(mixed, strand="plus") == oriented(mixed, strand="both") == mixed


def test_genomes_need_only_some_of_their_kmers_unless_a_fragment_is_among_them(monkeypatch):
    monkeypatch.setattr(orientation, "QUICKLY_HASHED", 10_000)
    genomes = families(random.Random(1), 12, 20_000, 1000, founders=1)
    for clean, sparsity in ((genomes, 8), ([*genomes, genomes[0][5000:5080]], 1)):
        assert orientation.sparsity_for(clean) == sparsity
        assert oriented(flipped(clean, {3, len(clean) - 1})) == clean


def test_turned_records_merge_with_their_copies_before_min_size():
    gene = random_dna(random.Random(2), 200)
    dataset = from_memory(
        {"a": gene, "b;size=2": reverse_complement(gene)}, resolve({"min_size": 3})
    )
    assert (list(dataset), dataset.sizes.tolist()) == ([reverse_complement(gene)], [3])


def test_an_even_split_is_settled_by_content():
    gene = random_dna(random.Random(3), 200)
    both = [gene, reverse_complement(gene)]
    assert len({*oriented(both), *oriented(both[::-1])}) == 1


def test_remote_relatives_and_fragments_are_turned():
    rng = random.Random(4)
    gene = random_dna(rng, 1000)
    clean = [gene, substituted(rng, gene, 1), substituted(rng, gene, 150), gene[400:500]]
    assert oriented(flipped(clean, {2})) == oriented(flipped(clean, {3})) == clean


def test_unrelated_and_short_sequences_are_never_turned():
    rng = random.Random(5)
    repeat, tag = random_dna(rng, 200), random_dna(rng, 40)
    shared_parts = [repeat, reverse_complement(repeat), "A" * 60, "T" * 60]
    sequences = [random_dna(rng, rng.randint(50, 400), "AACGTT") for _ in range(2000)]
    sequences += [random_dna(rng, 500) + part + random_dna(rng, 300) for part in shared_parts * 3]
    sequences += [tag, tag, reverse_complement(tag)]
    assert oriented(sequences) == sequences


def test_a_dataset_remembers_how_its_records_were_given(tmp_path):
    gene = random_dna(random.Random(6), 200)
    (tmp_path / "x.fa").write_text(f">a\n{gene}\n>b\n{gene}\n>c\n{reverse_complement(gene)}\n")
    assert cluster(read(tmp_path / "x.fa"), strand="plus").study.dataset.sizes.max() == 2


@pytest.mark.parametrize("name", ["16s_gold", "mito_fish", "coi_artiodactyla", "asv_oyster"])
def test_real_data_with_a_third_reversed(shared, name):
    with xopen(shared / "data" / f"{name}.fa.gz", threads=0) as file:
        clean = oriented(list(SeqIO.parse(file, "fasta")), strand="plus")
    found = oriented(flipped(clean, set(range(0, len(clean), 3))))
    assert np.mean([a == b for a, b in zip(found, clean, strict=True)]) > 0.995
