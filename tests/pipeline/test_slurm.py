import os
import random
import shutil
import sys
from pathlib import Path

import pytest
from oracles import families
from runs import DENDROSEQ, answers, call, run, write_fasta

pytestmark = pytest.mark.skipif(
    not (shutil.which("slurmctld") and os.geteuid() == 0),
    reason="needs Slurm, and root to start it",
)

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


def test_slurm_gives_the_local_results_though_a_chunk_is_cancelled(tmp_path):
    source = write_fasta(tmp_path / "in.fa", families(random.Random(0), 100, 300, 30))
    options = [source, "--linkages", "mean", "--chunks", "2"]
    run(tmp_path, *options, "-o", "local", "--cache", "local-cache")
    done = call(
        [
            *(Path(__file__).with_name("one_node_slurm.sh"), "bash", "-c", CANCEL_A_CHUNK, "-"),
            *(*DENDROSEQ, "run", *options, "-o", "slurm", "--slurm", "--"),
            *("--slurm-init-seconds-before-status-checks", "1"),
            *("--seconds-between-status-checks", "1"),
        ],
        tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        timeout=400,
    )
    assert "cancelled a chunk" in done.stdout
    assert done.stderr.count("has been submitted with SLURM jobid") == 7
    assert answers(tmp_path / "slurm") == answers(tmp_path / "local")
