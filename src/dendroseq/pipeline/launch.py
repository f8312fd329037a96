"""Start Snakemake on the packaged Snakefile, for `dendroseq run`."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from dendroseq.bundle import ROOT
from dendroseq.errors import ERROR_PREFIX
from dendroseq.machine import available_cores
from dendroseq.pipeline import layout
from dendroseq.pipeline.receipts import Receipts, input_checksums
from dendroseq.pipeline.run import absolute, check_paths
from dendroseq.settings import Settings

SNAKEMAKE = (
    "from dendroseq.pipeline.child import become_child; become_child({parent}); "
    "from snakemake.cli import main; main()"
)


def launch(settings: Settings, cores: int | None, slurm: bool, snakemake_args: list[str]) -> int:
    """Returns the exit status. Snakemake's own account is shown only when it is of use."""
    check_paths(settings)
    settings = absolute(settings)
    receipts = Receipts(settings)
    done_before = not snakemake_args and receipts.read("report")
    if done_before and "report" in receipts.current(input_checksums(settings)):
        print(f"Nothing to do: the results in {settings.outdir} are up to date.")
        return 0

    work = Path(settings.outdir, layout.WORK)
    work.mkdir(parents=True, exist_ok=True)
    # On a cluster, --cores would limit all jobs together to what this machine has.
    elsewhere = slurm or not {"--executor", "-e"}.isdisjoint(snakemake_args)
    # Snakemake works in `outdir`, so no character of that path can pass for a wildcard.
    with NamedTemporaryFile("w", suffix=".json", prefix="config-", dir=work) as config:
        json.dump(settings.in_full() | {"outdir": "."}, config)
        config.flush()
        command = [
            *(sys.executable, "-P", "-c", SNAKEMAKE.format(parent=os.getpid())),
            *("--snakefile", str(ROOT / "Snakefile")),
            *("--configfile", config.name, "--directory", settings.outdir),
            *(["--profile", str(ROOT / "profiles" / "slurm")] if slurm else []),
            *(["--cores", str(cores or available_cores())] if cores or not elsewhere else []),
            *("--workflow-profile", str(ROOT / "profiles" / "default")),
            *snakemake_args,
        ]
        with subprocess.Popen(
            command,
            stderr=None if slurm or snakemake_args else subprocess.PIPE,
            text=True,
            errors="replace",
        ) as snakemake:
            signal.signal(signal.SIGTERM, lambda *_: snakemake.send_signal(signal.SIGINT))
            try:
                account = snakemake.communicate()[1] or ""
            except KeyboardInterrupt:
                snakemake.send_signal(signal.SIGINT)
                snakemake.communicate()
                print("Interrupted. The same command resumes.", file=sys.stderr)
                return 130

    if snakemake.returncode:
        errors = [line for line in account.splitlines() if line.startswith(ERROR_PREFIX)]
        print(errors[0] if errors else _trouble(account), file=sys.stderr)
    return snakemake.returncode


def _trouble(account: str) -> str:
    """Snakemake's account from where it went wrong, or one line if the cause is plain."""
    if "died with <Signals.SIGKILL" in account:
        return (
            ERROR_PREFIX + "a job was killed, perhaps for lack of memory; the same command resumes"
        )
    if "No space left on device" in account:
        return ERROR_PREFIX + "the disk of outdir is full; free some, and the same command resumes"
    found = re.search(r"^(Traceback|\w*(Error|Exception))", account, re.MULTILINE)
    return account[found.start() if found else 0 :]
