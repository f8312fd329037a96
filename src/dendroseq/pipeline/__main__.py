"""Runs one job: `RULE --name VALUE...`, with the settings on standard input. Rules start this."""

import json
import logging
import os
import shutil
import sys
import traceback
from contextlib import suppress

from dendroseq.errors import in_one_line
from dendroseq.pipeline import jobs
from dendroseq.pipeline.job import Job
from dendroseq.pipeline.server import end_with

log = logging.getLogger("dendroseq")


def main(words: list[str]) -> int:
    """Returns the exit status."""
    sys.setswitchinterval(2e-4)  # threads back from compiled code should not wait for the GIL
    logging.raiseExceptions = False  # a full disk is reported once, by the job that meets it
    try:
        with in_one_line():
            _run(Job.parse(words, json.load(sys.stdin)))
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception:
        traceback.print_exc()
        return 1
    return 0


def _run(job: Job) -> None:
    logfile = logging.FileHandler(job.path("log"), "w", "utf-8", errors="replace")
    logfile.setFormatter(logging.Formatter("{asctime} {message}", style="{"))
    stdout = os.fdopen(1, "w", errors="backslashreplace")  # a file's name need not be UTF-8
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler(stdout))
    log.addHandler(logfile)

    def note(message: str) -> None:
        logfile.handle(logging.makeLogRecord({"msg": message}))

    note(f"Started {job.name}.")
    try:
        getattr(jobs, job.rule)(job)
        job.publish()
    except Exception as error:
        if isinstance(error, OSError) and not error.filename:  # as when a write fills the disk
            error.filename = job.outdir
        note(f"{type(error).__name__}: {error}")
        raise
    finally:
        with suppress(OSError):
            shutil.rmtree(job.drafts)
    note("Finished.")


if __name__ == "__main__":
    end_with(os.getppid())
    # Neither unloading the libraries nor threads that are still at work are worth waiting for.
    os._exit(main(sys.argv[1:]))
