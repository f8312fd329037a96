import gzip
import os
import random
import shutil
import signal
import subprocess
import time
from functools import partial

import numpy as np
import pytest
from oracles import families, random_dna
from runs import (
    DENDROSEQ,
    SNAKEMAKE,
    WORKFLOW,
    answers,
    call,
    files,
    record,
    rewritten,
    run,
    times,
    write_fasta,
)

import dendroseq
from dendroseq.bundle import ROOT
from dendroseq.pipeline import receipts
from dendroseq.pipeline.run import Run

MEAN = ["--linkages", "mean"]
ABOUT_THE_RUN = {"run.json", "report.html", "histogram.png"}


@pytest.fixture
def sequences():
    return list(dict.fromkeys(families(random.Random(0), 40, 80, 10)))


def pairs(n):
    return n * (n - 1) // 2


def test_each_change_redoes_only_what_it_affects(tmp_path, sequences):
    source, out = write_fasta(tmp_path / "in.fa", sequences), tmp_path / "results"
    run(tmp_path, source, *MEAN, "--cuts", "5", "--exports", "tsv")
    before = times(out)
    source.touch()
    assert "Nothing to do" in run(tmp_path, source, *MEAN, "--cuts", "5", "--exports", "tsv").stdout
    assert rewritten(out, before) == set()

    (out / "mean/5/mine.txt").write_text("my notes")
    before = times(out)
    run(tmp_path, source, *MEAN, "--cuts", "6")
    assert not rewritten(out, before) & {"distances.npy", "mean/linkage.npy", "sequences.tsv"}
    assert [name for name in files(out) if "/5/" in name or name == "distances.tsv"] == [
        "mean/5/mine.txt"
    ]
    assert (record(out)["pairs_computed"], record(out)["pairs_reused"]) == (
        0,
        pairs(len(sequences)),
    )

    before = times(out)
    run(tmp_path, source, *MEAN, "--cuts", "6", "--engine", "simd", "--chunks", "3")
    assert rewritten(out, before) == ABOUT_THE_RUN

    (out / "mean/5/mine.txt").unlink()
    (out / "mean/5").rmdir()
    run(tmp_path, source, "--linkages", "min", "--cuts", "6")
    assert not (out / "mean").exists()

    kept = answers(out)
    assert "would replace it" in run(tmp_path, out / "min/6/representatives.fa", status=2).stderr
    (tmp_path / "bad.fa").write_text("<html>")
    run(tmp_path, "bad.fa", status=1)
    assert answers(out) == kept
    run(tmp_path, source, "--linkages", "min", "--cuts", "6")

    current = Run.of(record(out)["settings"], main=True, as_module=False, local=True).tickets
    assert "report" in current
    with pytest.MonkeyPatch.context() as upgrade:
        upgrade.setattr(receipts, "source_digest", lambda: "another version")
        assert Run.of(record(out)["settings"], main=True, as_module=False, local=True).tickets == {}


def test_new_content_with_an_old_time_reuses_pairs_and_equals_a_fresh_run(tmp_path, sequences):
    source, out = tmp_path / "in.fa", tmp_path / "results"
    command = [*WORKFLOW, "--config", "input=in.fa", "linkages=mean"]
    write_fasta(source, sequences[:30])
    assert call(command, tmp_path).stdout.splitlines()[-1].startswith("Results are in")

    changed = sequences[:1:-1]
    write_fasta(source, changed, prefix="renamed")
    source.write_bytes(gzip.compress(source.read_bytes()))
    os.utime(source, (1e9, 1e9))
    shutil.rmtree(tmp_path / ".snakemake")
    call([*WORKFLOW, "results/mean/linkage.npy", *command[len(WORKFLOW) :]], tmp_path)
    assert len(np.load(out / "mean/linkage.npy")) == len(changed) - 1
    call(command, tmp_path)

    run(tmp_path, source, *MEAN, "-o", "fresh", "--cache", "other")
    assert answers(out) == answers(tmp_path / "fresh")
    write_fasta(source, [*changed, "ACGT"])
    call(command, tmp_path)
    assert (record(out)["pairs_computed"], record(out)["pairs_reused"]) == (
        len(changed),
        pairs(len(changed)),
    )


def test_edited_results_and_damaged_cache_files_are_noticed(tmp_path, sequences):
    source, out = write_fasta(tmp_path / "in.fa", sequences), tmp_path / "results"
    run(tmp_path, source, *MEAN)
    expected, status = answers(out), (out / "distances.npy").stat()
    np.save(out / "distances.npy", np.load(out / "distances.npy")[::-1])
    os.utime(out / "distances.npy", ns=(status.st_atime_ns, status.st_mtime_ns))
    (block,) = (tmp_path / ".dendroseq-cache").glob("*/*/*-*.npy")
    block.write_bytes(block.read_bytes()[:-1] + b"\xff")
    run(tmp_path, source, *MEAN)
    assert answers(out) == expected
    assert record(out)["pairs_computed"] == pairs(len(sequences))


@pytest.fixture
def slow_run(tmp_path):
    """A command whose distances take seconds, on the engine that visits every cell."""
    rng = random.Random(1)
    source = write_fasta(tmp_path / "in.fa", [random_dna(rng, 500) for _ in range(200)])
    return [
        *DENDROSEQ,
        "run",
        source,
        *MEAN,
        "--gap",
        "2",
        "--engine",
        "rapidfuzz",
        "--chunks",
        "2",
        "--cores",
        "1",
    ]


def start(command, cwd):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # Tests that a shell started in the background would hand down an ignored Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, cwd=cwd, process_group=0, preexec_fn=heed, **pipes)


def wait_for_a_block(tmp_path, process):
    while not any(tmp_path.glob(".dendroseq-cache/*/*/*-*.npy")):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.02)


def assert_right_distances(tmp_path, outdir="results"):
    expected = dendroseq.distances(dendroseq.read(tmp_path / "in.fa"), gap=2, engine="simd")
    assert np.array_equal(np.load(tmp_path / outdir / "distances.npy"), expected)


@pytest.mark.parametrize(("send", "sent"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)])
def test_the_same_command_resumes_within_a_chunk(tmp_path, slow_run, send, sent):
    with start(slow_run, tmp_path) as process:
        wait_for_a_block(tmp_path, process)
        send(process.pid, sent)
        assert "Traceback" not in process.communicate()[0]
    call(slow_run, tmp_path)
    counts = record(tmp_path / "results")
    assert (
        0 < counts["pairs_reused"] < pairs(200) == counts["pairs_reused"] + counts["pairs_computed"]
    )
    assert_right_distances(tmp_path)


def test_runs_share_a_cache_but_not_an_outdir(tmp_path, slow_run):
    with start(slow_run, tmp_path) as first, start([*slow_run, "-o", "other"], tmp_path) as second:
        while not (tmp_path / "results/.dendroseq/dataset.msgpack").exists():
            assert first.poll() is None
            time.sleep(0.02)
        os.killpg(first.pid, signal.SIGSTOP)  # so that it can't finish meanwhile
        try:
            (line,) = call(slow_run, tmp_path, status=1).stderr.splitlines()
        finally:
            os.killpg(first.pid, signal.SIGCONT)
        assert "another run is writing to" in line
        outputs = [process.communicate()[0] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert_right_distances(tmp_path)
    assert answers(tmp_path / "results") == answers(tmp_path / "other")


def test_as_a_module_with_dry_run_and_report(tmp_path, sequences):
    write_fasta(tmp_path / "raw.fa", sequences)
    (tmp_path / "Snakefile").write_text(f"""
module dendroseq:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"input": "trimmed.fa", "outdir": "clustering", "linkages": ["mean"], "cuts": ["k=2"]}}

use rule * from dendroseq as dendroseq_*

rule trim:
    input: "raw.fa"
    output: "trimmed.fa"
    shell: "head -n 20 {{input}} > {{output}}"

rule count:
    input: "clustering/mean/clusters.tsv", "clustering/mean/dendrogram.png"
    output: "count.txt"
    default_target: True
    shell: "wc -l < {{input[0]}} > {{output}}"
""")
    assert "dendroseq_figures" in call([*SNAKEMAKE, "--dry-run"], tmp_path).stdout
    assert not (tmp_path / "clustering").exists()
    call(SNAKEMAKE, tmp_path)
    assert (tmp_path / "count.txt").read_text().strip() == "11"
    assert "Nothing to be done" in call(SNAKEMAKE, tmp_path).stderr
    call([*SNAKEMAKE, "--report", "workflow.html"], tmp_path)
    assert "dendrogram.png" in (tmp_path / "workflow.html").read_text()


def test_snakemake_names_a_bad_key(tmp_path):
    done = call([*WORKFLOW, "--config", "linkage=min"], tmp_path, status=2)
    assert done.stderr.splitlines()[-1].endswith("unknown key 'linkage'; did you mean 'linkages'?")
    assert "Traceback" not in done.stderr
