"""Rows, names, letters, filters and advice."""

import random
from collections import Counter

import msgspec
import numpy as np
import pandas as pd
import pytest
from Bio.Seq import MutableSeq, Seq
from Bio.SeqRecord import SeqRecord

from dendroseq import read
from dendroseq.errors import InputError, SettingsError
from dendroseq.reading import letters
from dendroseq.reading.loading import from_memory
from dendroseq.settings import resolve


def dataset_of(data, **settings):
    return from_memory(data, resolve(settings))


def dna(length, seed=0):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def mutated(sequence, edits, seed):
    rng, letters = random.Random(seed), list(sequence)
    for at in rng.sample(range(len(letters)), edits):
        letters[at] = rng.choice("ACGT")
    return "".join(letters)


@pytest.mark.parametrize("seed", range(20))
def test_rows_follow_content_whatever_the_order_or_dereplication(seed):
    rng = random.Random(seed)
    distinct = ["".join(rng.choices("ACGTNN", k=rng.choice([0, 1, 12, 30]))) for _ in range(15)]
    reads = [SeqRecord(Seq(s), f"r{rng.randrange(30)}") for s in rng.choices(distinct, k=60)]
    settings = {"min_size": 2, "end_gaps": "free", "max_length": 40}
    copies = Counter(str(record.seq) for record in reads)
    fit = [s for s in copies if s and copies[s] >= 2]
    bound = np.median([len(s) for s in fit]) / 10
    expected = sorted((s for s in fit if len(s) >= bound), key=lambda s: (len(s), s))

    raw = dataset_of(reads, **settings)
    assert list(raw) == expected
    assert raw.sizes.tolist() == [copies[s] for s in expected]
    assert len(set(raw.records.ids)) == len(reads)
    for record, row, note in zip(reads, raw.records.rows, raw.records.notes, strict=True):
        assert raw[row] == record.seq if row >= 0 else note.startswith("left out")
    assert dataset_of(rng.sample(reads, len(reads)), **settings).names == raw.names
    merged = dataset_of(
        {f"u{i};size={n}": s for i, (s, n) in enumerate(copies.items())}, **settings
    )
    assert (list(merged), merged.sizes.tolist()) == (expected, raw.sizes.tolist())


def test_the_most_abundant_record_names_and_spells_its_row():
    dataset = dataset_of({"a": "ACGT", "z;size=2": "ac-gu", "c": "AAA", "b": "AA A"})
    assert dataset.ids == ["b", "z;size=2"]
    assert dataset.sequences == [b"AAA", b"ACGT"]
    assert dataset.spellings == {1: b"acgu"}
    assert dataset.sizes.tolist() == [2, 3]


def test_repeated_ids_become_unique_and_the_run_says_so():
    names = ["a", "a", "a_2", "b;size=3", "b;size=3"]
    dataset = dataset_of([SeqRecord(Seq("A" * n), name) for n, name in enumerate(names, 1)])
    assert dataset.records.ids == ["a", "a_3", "a_2", "b;size=3", "b_2;size=3"]
    assert dataset.records.headers() == names
    assert "2 records got a unique id" in dataset.remarks[0]


def test_odd_ids_stay_as_typed(tmp_path):
    names = ["a(1):2;,'", "é", "$x$", "<b>", "=1+1", "x" * 25 + "1", "x" * 25 + "2"]
    (tmp_path / "x.fa").write_text("".join(f">{name} more\nACGT\n" for name in names), "utf-8")
    assert read(tmp_path / "x.fa").records.ids == names


@pytest.mark.parametrize(
    ("settings", "kept", "reason"),
    [
        ({"min_length": 41}, "cd", "shorter than min_length 41"),
        ({"max_length": 40}, "ab", "longer than max_length 40"),
        ({"min_size": 2}, "cd", "rarer than min_size 2"),
        ({"end_gaps": "free"}, "bcd", "under a tenth of the median"),
        ({"end_gaps": 10}, "bcd", "under 40 letters"),
    ],
)
def test_left_out_records_are_counted_with_their_reason(settings, kept, reason):
    half = "N" * 25 + dna(25)
    dataset = dataset_of({"a": "TC", "b": "N" * 21 + dna(19), "c": half, "d": half}, **settings)
    records = dataset.records
    assert "".join(np.array(records.ids)[records.rows >= 0]) == kept
    assert sum(reason in note for note in records.notes) == 4 - len(kept)
    assert f"Left out {4 - len(kept)} of 4 records ({4 - len(kept)} {reason}" in dataset.remarks[0]


def test_nothing_left_names_the_filter():
    with pytest.raises(InputError, match="2 shorter than min_length 9"):
        dataset_of(["ACGT", "AC"], min_length=9, end_gaps="free")
    with pytest.raises(InputError, match="no sequences"):
        dataset_of([])


@pytest.mark.parametrize("offset", [33, 64])
def test_max_ee_agrees_with_a_plain_sum(tmp_path, offset):
    rng = random.Random(1)
    scores = [[10] * 10, [10] * 11, []]
    scores += [rng.choices(range(3, 41), k=rng.randrange(1, 40)) for _ in range(1200)]
    (tmp_path / "x.fq").write_text(
        "".join(
            f"@r{i}\n{'A' * len(qs)}\n+\n{''.join(chr(q + offset) for q in qs)}\n"
            for i, qs in enumerate(scores)
        )
    )
    kept = (read(tmp_path / "x.fq", max_ee=1, phred=offset).records.rows >= 0).tolist()
    assert kept == [True, False, False] + [
        sum(10 ** (-q / 10) for q in qs) <= 1 for qs in scores[3:]
    ]


def test_min_size_counts_only_reads_that_pass(tmp_path):
    reads = [("AC", "II"), ("AC", "!!"), ("GG", "II"), ("GG", "II")]
    (tmp_path / "x.fq").write_text("".join(f"@r\n{s}\n+\n{q}\n" for s, q in reads))
    assert list(read(tmp_path / "x.fq", max_ee=1, min_size=2)) == ["GG"]


@pytest.mark.parametrize("settings", [{"strand": "both"}, {"ambiguous": "iupac"}])
def test_nucleotide_settings_are_refused_for_protein(settings):
    assert list(dataset_of(["MKULLEEF*"])) == ["MKULLEEF*"]
    with pytest.raises(SettingsError, match="needs DNA or RNA"):
        dataset_of(["MKULLEEF*"], **settings)


def test_stray_letters_in_dna_are_mentioned():
    assert "('E') were compared as they are" in dataset_of([dna(50) + "E"]).remarks[0]


def test_data_in_memory():
    record = SeqRecord(Seq("AAG"), "x", description="x a gene")
    mixed = dataset_of(["AAA", b"aac", Seq("AAT"), record, SeqRecord(Seq("CCC"))])
    assert mixed.records.ids == ["0", "1", "2", "x", "4"]
    assert mixed.records.descriptions == ["", "", "", "a gene", ""]
    assert mixed[:2] == ["AAA", "AAC"]
    assert repr(mixed) == "<Dataset: 5 distinct sequences from 5 records, 0 left out>"
    assert dataset_of(pd.Series({"b": "AC", "a": "GG"})).ids == ["b", "a"]
    with pytest.raises(InputError, match="set kind"):
        dataset_of(np.eye(3))


def test_a_dataset_can_be_filtered_again_and_keeps_its_copies():
    first = dataset_of({"a;size=3": "acgt", "b": "ACGT", "c": "AC", "d": ""})
    again = dataset_of(first, min_length=3)
    assert (list(again), again.sizes.tolist(), again.spellings) == (["ACGT"], [4], {0: b"acgt"})
    assert again.records.ids == first.records.ids
    assert again.records.notes[2:] == [
        "left out: shorter than min_length 3",
        "left out: without letters",
    ]


def test_a_dataset_is_plain_data():
    plain = msgspec.to_builtins(dataset_of(["AC", "AC"]), enc_hook=np.ndarray.tolist)
    assert plain["records"]["rows"] == [0, 0]


def test_cleaned_keeps_order_and_empty_sequences():
    given = ["ac-gu 1", b"", Seq("ACGU"), MutableSeq("n"), SeqRecord(Seq("T")), np.str_("A")]
    assert letters.cleaned(iter(given)) == ([b"ACGT", b"", b"ACGT", b"N", b"T", b"A"], True)
    assert letters.cleaned(["mkuleef"]) == ([b"MKULEEF"], False)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("ACGT", "got one str"),
        (Seq("ACGT"), "got one Seq"),
        ({"a": "ACGT"}, "got one dict"),
        (pd.DataFrame({"a": ["ACGT"]}), "got one DataFrame"),
        (["A", 3], "got int"),
        (["A", None], "got NoneType"),
        (["A", "ACé"], "index 1 holds 'é'"),
        (["A" * (letters.MAX_LENGTH + 1)], "index 0 has 10,000,001 letters"),
    ],
    ids=range(8),
)
def test_cleaned_refuses(given, message):
    with pytest.raises(InputError, match=message):
        letters.cleaned(given)


def test_select_keeps_the_records_whose_header_has_the_text(tmp_path):
    path = tmp_path / "bold.fa"
    path.write_text(">a|Danaus x|COI-5P\nACGT\n>b|Danaus x|CYTB\nGGGT\n>c|COI-5P\nACGA\n")
    records = read(path, select="COI-5P").records
    assert records.rows.tolist() == [1, -1, 0]
    assert "without 'COI-5P' in the header" in records.notes[1]
