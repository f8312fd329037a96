"""Start Snakemake on the packaged Snakefile, for `dendroseq run`."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

from platformdirs import user_cache_path, user_config_path

from dendroseq.bundle import ROOT
from dendroseq.errors import ERROR_PREFIX, DendroseqError, SettingsError
from dendroseq.machine import available_cores
from dendroseq.pipeline import WORK, server
from dendroseq.pipeline.receipts import Receipts
from dendroseq.pipeline.run import absolute, check_paths, current_files
from dendroseq.reading.files import without_pipes
from dendroseq.settings import Settings
from dendroseq.settings.keys import TABLE_KEYS

SNAKEMAKE = """
import atexit, gc, sys, types
from dendroseq.pipeline.server import end_with
end_with({parent})
atexit.register(gc.freeze)  # taking its libraries apart would add a third of a second
# Wherever the Slurm plugin is installed it imports pandas, which it needs only after a Slurm run.
later = sys.modules["pandas"] = types.ModuleType("pandas")
from snakemake.cli import main
del sys.modules["pandas"]
later.__getattr__ = lambda name: getattr(__import__("pandas"), name)
main()
"""


def launch(given: Settings, cores: int | None, slurm: bool, snakemake_args: list[str]) -> int:
    """Returns the exit status. Snakemake's own account is shown only when it is of use."""
    work = Path(given.outdir).resolve() / WORK
    with without_pipes(given, "input", "query", *TABLE_KEYS, folder=work / "piped") as settings:
        check_paths(settings)
        settings = absolute(settings)
        if not snakemake_args and _is_done(settings):
            shown = os.fsencode(settings.outdir).decode(errors="backslashreplace")
            print(f"Nothing to do: the results in {shown} are up to date.")
            return 0

        work.mkdir(parents=True, exist_ok=True)
        _find_room_for_caches(work)
        # On a cluster, --cores would limit all jobs together to what this machine has.
        elsewhere = slurm or not {"--executor", "-e"}.isdisjoint(snakemake_args)
        if not elsewhere:
            server.start()  # which loads while Snakemake does
        # Snakemake works in `outdir`, so no character of that path can pass for a wildcard.
        with NamedTemporaryFile("w", suffix=".json", prefix="config-", dir=work) as config:
            json.dump(settings.in_full() | {"outdir": "."}, config)
            config.flush()
            words = [
                *("--snakefile", str(ROOT / "Snakefile")),
                *("--configfile", config.name, "--directory", settings.outdir),
                *(_slurm_words() if slurm else []),
                *(["--cores", str(cores or available_cores())] if cores or not elsewhere else []),
                *("--workflow-profile", str(ROOT / "profiles" / "default")),
            ]
            return _snakemake([*words, *snakemake_args], quiet=not (slurm or snakemake_args))


def _is_done(settings: Settings) -> bool:
    listed = Receipts(Path(settings.outdir)).listed()
    return "report.html" in listed and listed == current_files(settings)


def _find_room_for_caches(work: Path) -> None:
    """Snakemake, Matplotlib and the compiled code want to write under HOME, which may be closed."""
    for variable, folder in [
        ("XDG_CACHE_HOME", user_cache_path()),
        ("MPLCONFIGDIR", Path(os.environ.get("MPLCONFIGDIR") or user_config_path("matplotlib"))),
    ]:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with TemporaryFile(dir=folder, buffering=0) as trial:
                trial.write(bytes(4096))
        except OSError:
            os.environ[variable] = str(work / "home")


def _slurm_words() -> list[str]:
    """The profile asks `squeue`, which works everywhere but forgets a job minutes after its end.

    The plugin would wait forever for a job that it missed, so `sacct` is better where it answers.
    """
    trial = ["sacct", "--noheader", "--starttime", "now"]
    accounting = shutil.which("sacct") and not subprocess.run(trial, capture_output=True).returncode
    profile = ["--profile", str(ROOT / "profiles" / "slurm")]
    return [*profile, "--slurm-status-command", "sacct"] if accounting else profile


def _snakemake(words: list[str], quiet: bool) -> int:
    with subprocess.Popen(
        [sys.executable, "-P", "-c", SNAKEMAKE.format(parent=os.getpid()), *words],
        stderr=subprocess.PIPE if quiet else None,
        text=True,
        errors="replace",
    ) as snakemake:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            account = snakemake.communicate()[1]
        except KeyboardInterrupt:
            snakemake.send_signal(signal.SIGINT)
            snakemake.communicate()
            print("Interrupted. The same command resumes.", file=sys.stderr)
            return 130
    if snakemake.returncode and quiet:
        if not (cause := _plain_cause(account)):
            found = re.search(r"^(Traceback|\w*(Error|Exception))", account, re.MULTILINE)
            print(account[found.start() if found else 0 :], file=sys.stderr)
        else:
            raise (
                SettingsError if snakemake.returncode == SettingsError.status else DendroseqError
            )(cause)
    return snakemake.returncode


def _plain_cause(account: str) -> str | None:
    """One line for what Snakemake's account says went wrong, if that is no fault of dendroseq."""
    if found := re.search(f"^{ERROR_PREFIX}(.*)", account, re.MULTILINE):
        return found[1]
    if "died with <Signals.SIGKILL" in account:
        return "a job was killed, perhaps for lack of memory; the same command resumes"
    if "No space left on device" in account:
        return "the disk of outdir is full; free some, and the same command resumes"
    return None
