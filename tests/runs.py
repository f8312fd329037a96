"""Running dendroseq as users do."""

import json
import subprocess
import sys
from pathlib import Path

from dendroseq.bundle import ROOT

DENDROSEQ = [sys.executable, "-m", "dendroseq"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "2"]
WORKFLOW = [*SNAKEMAKE, "--snakefile", str(ROOT / "Snakefile")]


def call(command, cwd, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run(cwd, *args, status=0):
    return call([*DENDROSEQ, "run", *args], cwd, status)


def write_fasta(path, sequences, prefix="s"):
    Path(path).write_text("".join(f">{prefix}{k}\n{s}\n" for k, s in enumerate(sequences)))
    return path


def record(outdir):
    return json.loads((outdir / "run.json").read_text())


def files(outdir):
    """The visible files, by their relative names."""
    names = (path.relative_to(outdir) for path in outdir.rglob("*") if path.is_file())
    return {str(name): outdir / name for name in names if not str(name).startswith(".")}


def answers(outdir):
    """The content of all results but those that describe the run."""
    found = files(outdir)
    return {name: found[name].read_bytes() for name in found.keys() - {"run.json", "report.html"}}


def times(outdir):
    return {name: path.stat().st_mtime_ns for name, path in files(outdir).items()}


def rewritten(outdir, before):
    return {name for name, time in times(outdir).items() if before.get(name) != time}
