import gzip
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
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
from xxhash import xxh3_128_hexdigest

import dendroseq
from dendroseq.bundle import ROOT
from dendroseq.pipeline import receipts
from dendroseq.pipeline.run import current_files
from dendroseq.settings import resolve
from dendroseq.settings.keys import EDIT_KEYS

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

    settings = resolve(
        record(out)["settings"] | dict.fromkeys(["distance", "ambiguous", *EDIT_KEYS])
    )
    assert "report.html" in current_files(settings)
    with pytest.MonkeyPatch.context() as upgrade:
        upgrade.setattr(receipts, "source_digest", lambda: "another version")
        assert current_files(settings) == set()


def test_labels_redo_only_figures_and_exports_only_exports(tmp_path, sequences):
    source, out = write_fasta(tmp_path / "in.fa", sequences), tmp_path / "results"
    common = [source, *MEAN, "--cuts", "5", "--label-by", "sample"]
    run(tmp_path, *common[:-2])
    before = times(out)
    run(tmp_path, *common)
    assert rewritten(out, before) - ABOUT_THE_RUN == {
        f"mean/{plot}.png" for plot in ("dendrogram", "heatmap", "curve", "5/scatter")
    }
    before = times(out)
    run(tmp_path, *common, "--exports", "otu")
    assert rewritten(out, before) - ABOUT_THE_RUN == {"mean/5/otu_table.tsv"}


def test_only_dendroseqs_own_files_are_replaced_or_removed(tmp_path, sequences):
    command, out = [write_fasta(tmp_path / "in.fa", sequences), *MEAN], tmp_path / "results"
    run(tmp_path, *command)
    mine, outside = out / "distances.tsv", tmp_path / "thesis.txt"
    mine.write_text("mine")
    outside.write_text("mine")
    assert "is not dendroseq's" in run(tmp_path, *command, "--exports", "tsv", status=2).stderr

    (out / "link").symlink_to(tmp_path)
    checksum = xxh3_128_hexdigest(b"mine")
    damage = [{name: checksum} for name in ("../thesis.txt", str(outside), "link/thesis.txt")]
    for k, listed in enumerate([*damage, {"distances.tsv": ""}, ["x"], None]):
        (out / f".dendroseq/receipts/{k}.json").write_text(json.dumps({"files": listed}))
    run(tmp_path, *command, "--cuts", "3")
    assert mine.read_text() == outside.read_text() == "mine"

    shutil.rmtree(out / ".dendroseq")  # as when results are passed on
    assert "is not dendroseq's" in run(tmp_path, *command, "--exports", "tsv", status=2).stderr
    run(tmp_path, *command, "--cuts", "3")
    assert mine.read_text() == "mine"


def test_without_file_locks_a_second_run_is_refused_all_the_same(tmp_path):
    start_a_run = """if True:
        import errno, fcntl, os, sys
        def no_locks(*_): raise OSError(errno.ENOLCK, "No locks available")
        fcntl.flock = no_locks
        from dendroseq.pipeline.run import Run
        (run := Run.of({}, as_module=False)).start(local=False)
        print("started", flush=True)
        sys.stdin.read()
    """
    command, pipes = (
        [sys.executable, "-c", start_a_run],
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as first:
        assert first.stdout.readline() == b"started\n"
        assert "another run is writing" in call(command, tmp_path, status=1, input="").stderr
        first.kill()
    assert call(command, tmp_path, input="").stdout == "started\n"


def test_jobs_share_this_machines_memory(tmp_path, sequences):
    write_fasta(tmp_path / "in.fa", sequences)
    small_machine = """if True:
        import dendroseq.machine, snakemake.cli
        dendroseq.machine.machine_memory = lambda: 10**9
        snakemake.cli.main()
    """
    words = [*WORKFLOW[3:], "--config", "input=in.fa"]
    account = call([sys.executable, "-c", small_machine, *words], tmp_path).stderr
    assert set(re.findall(r"Execute (\d+) jobs", account)) == {"1"}  # each takes 600 MB or more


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


def test_counts_are_input_and_an_otu_table_makes_samples_of_columns(tmp_path):
    (tmp_path / "in.csv").write_text("id,gut,soil,sequence\na,5,0,ACGTACGT\nb,1,2,TTTTGGGG\n")
    command, otus = ["in.csv", *MEAN, "--cuts", "1"], tmp_path / "results/mean/1/otu_table.tsv"
    said = run(tmp_path, *command).stdout
    assert "line 1 is the header" in said.splitlines()[1] in record(tmp_path / "results")["choices"]
    run(tmp_path, *command, "--exports", "otu")
    assert otus.read_text() == "#OTU ID\tgut\tsoil\na\t5\t0\nb\t1\t2\n"
    write_fasta(tmp_path / "in.fa", ["ACGT"])
    for copies in (3, 4):
        (tmp_path / "counts.tsv").write_text(f"id\tskin\ns0\t{copies}\n")
        run(tmp_path, "in.fa", *command[1:], "--exports", "otu", "--counts", "counts.tsv")
        assert otus.read_text() == f"#OTU ID\tskin\ns0\t{copies}\n"
