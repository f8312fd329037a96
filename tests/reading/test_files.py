"""Which files a folder stands for, and what their samples are called."""

import pytest

from dendroseq import DendroseqError, read
from dendroseq.errors import InputError

FASTA = ">a\nACGT\n>b\nAGGT\n>c\nTTGA\n"


def test_a_folder_is_samples_and_says_what_it_skipped(saved, tmp_path):
    for name in ("b.fastq.gz", "a.1.fa", ".hidden", "README.txt", "a.1.fa.fai"):
        saved(FASTA, f"run/{name}")
    saved("", "run/blank.fa")
    saved("sample,site\nb,Lima\n", "run/sites.csv")
    (tmp_path / "run/.dendroseq").mkdir()
    for name in ("sequences.tsv", "run.json", "distances.npy"):
        saved("output", f"run/{name}")
    dataset = read([tmp_path / "run", tmp_path / "run" / "a.1.fa"])
    assert dataset.records.samples == ["a.1"] * 3 + ["b"] * 3
    assert "No sequences in: 'blank.fa', 'sites.csv'." in dataset.remarks
    assert "Not read as data: 'README.txt', 'a.1.fa.fai'." in dataset.remarks
    saved("Not found", "run/c.fa")
    with pytest.raises(InputError, match=r"c\.fa: found no sequences"):
        read(tmp_path / "run")


def test_samples_stay_distinct_and_headers_override_them(saved):
    paths = [saved(">a\nAC\n", name) for name in ("x/r.fa", "y/r.fa", "s.fa", "s.fq")]
    paths.append(saved(">b;sample=gut;size=4;\nAC\n", "t.fa"))
    records = read(paths).records
    assert records.samples == ["x/r", "y/r", "s.fa", "s.fq", "gut"]
    assert records.sizes.tolist() == [1, 1, 1, 1, 4]


def test_missing_file_and_empty_folder(tmp_path):
    with pytest.raises(InputError, match=r"nope\.fa: No such file"):
        read(tmp_path / "nope.fa")
    with pytest.raises(InputError, match="holds no data files"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("names", "read_id", "mates"),
    [
        (["gut_S1_L001_R1_001", "gut_S1_L001_R2_001"], "r0", True),
        (["SRR1_1", "SRR1_2"], "SRR1.1", True),
        (["gut_1.S_R1_val_1", "gut_1.S_R2_val_2"], "r0", True),
        (["replicate_1", "replicate_2"], "r0", False),
    ],
)
def test_unmerged_mates_are_refused(saved, names, read_id, mates):
    paths = [saved(f"@{read_id}\nACGT\n+\nIIII\n", f"{name}.fastq") for name in names]
    if mates:
        with pytest.raises(DendroseqError, match="unmerged mates"):
            read(paths)
    assert read(paths[:1] if mates else paths).sizes.tolist() == [2 - mates]
