import os
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from oracles import families
from runs import DENDROSEQ, answers, call, run, write_fasta

from dendroseq.pipeline import launch

needs_slurm = pytest.mark.skipif(
    not (shutil.which("slurmctld") and os.geteuid() == 0),
    reason="needs Slurm, and root to start it",
)

ON_PATH = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
QUICK_CHECKS = ["--slurm-init-seconds-before-status-checks=1", "--seconds-between-status-checks=1"]
CANCEL_A_CHUNK = """
"$@" &
run=$!
while kill -0 $run 2>/dev/null; do
    job=$(squeue --noheader --states RUNNING --format '%i %k' | awk '/rule_chunk/ {print $1; exit}')
    [ -n "$job" ] && scancel "$job" && echo "cancelled a chunk" && break
    sleep 0.1
done
wait $run
"""


@needs_slurm
@pytest.mark.timeout(450)
def test_slurm_gives_the_local_results_though_a_chunk_is_cancelled(tmp_path):
    source = write_fasta(tmp_path / "in.fa", families(random.Random(0), 100, 300, 30))
    options = [source, "--linkages", "mean", "--chunks", "2"]
    run(tmp_path, *options, "-o", "local", "--cache", "local-cache")
    done = call(
        [
            *(Path(__file__).with_name("one_node_slurm.sh"), "bash", "-c", CANCEL_A_CHUNK, "-"),
            *(*DENDROSEQ, "run", *options, "-o", "slurm", "--slurm", "--"),
            *QUICK_CHECKS,
        ],
        tmp_path,
        env=ON_PATH,
        timeout=400,
    )
    assert "cancelled a chunk" in done.stdout
    assert done.stderr.count("has been submitted with SLURM jobid") == 8
    assert answers(tmp_path / "slurm") == answers(tmp_path / "local")


@pytest.mark.parametrize(("status", "asked"), [(0, True), (1, False)])
def test_sacct_is_asked_where_the_cluster_keeps_accounts(tmp_path, monkeypatch, status, asked):
    (tmp_path / "sacct").write_text(f"#!/bin/sh\nexit {status}\n")
    (tmp_path / "sacct").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert ("sacct" in launch._slurm_words()) == asked


@needs_slurm
def test_the_login_nodes_memory_limits_no_job(tmp_path):
    write_fasta(tmp_path / "in.fa", families(random.Random(0), 100, 30, 5))
    (tmp_path / "sitecustomize.py").write_text(
        "import os; os.sysconf = lambda name, real=os.sysconf: "
        "1 if name == 'SC_PHYS_PAGES' and 'SLURM_JOB_ID' not in os.environ else real(name)"
    )
    done = call(
        [
            *(Path(__file__).with_name("one_node_slurm.sh"), *DENDROSEQ, "run", "in.fa", "--slurm"),
            *("--", ".dendroseq/distances/chunk-1.json", *QUICK_CHECKS),
        ],
        tmp_path,
        env=ON_PATH | {"PYTHONPATH": str(tmp_path)},
    )
    assert re.search(r"rule chunk:.*? mem_mb=6\d\d", done.stderr, re.DOTALL)
