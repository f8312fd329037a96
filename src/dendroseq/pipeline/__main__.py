"""Runs one job of the workflow. The rules start this; users start `dendroseq run` or Snakemake."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module

from dendroseq.errors import in_one_line
from dendroseq.pipeline import layout
from dendroseq.pipeline.child import become_child
from dendroseq.pipeline.job import Job
from dendroseq.pipeline.receipts import Receipts, input_checksums
from dendroseq.settings import resolve

DISTANCE_STEPS = ("plan", "chunk", "distances", "inside")

log = logging.getLogger("dendroseq")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step")
    parser.add_argument("wildcards", nargs="*")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", required=True)
    args = parser.parse_args()
    order = json.load(sys.stdin)
    job = Job(resolve(order["settings"]), order["ticket"], order["local"], args.threads)

    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler(sys.stdout))
    logfile = logging.FileHandler(args.log, "w", "utf-8", errors="replace")
    logfile.setFormatter(logging.Formatter("{asctime} {message}", style="{"))
    log.addHandler(logfile)
    name = "-".join([args.step, *args.wildcards])
    note = partial(_note, logfile)
    note(f"Started {name}.")
    try:
        module = "distance_steps" if args.step in DISTANCE_STEPS else "steps"
        step = getattr(import_module(f"dendroseq.pipeline.{module}"), args.step)
        _with_receipt(job, name, partial(step, job, *args.wildcards))
    except Exception as error:
        if isinstance(error, OSError) and not error.filename:  # as when a write fills the disk
            error.filename = job.settings.outdir
        note(f"{type(error).__name__}: {error}")
        raise
    note("Finished.")


def _with_receipt(job: Job, name: str, work: Callable[[], None]) -> None:
    stage = layout.stages(job.settings).get(name)
    if stage is None:  # plans and chunks lead up to a stage
        return work()
    if name == "read":
        job.save(layout.INPUTS, input_checksums(job.settings))
    receipts = Receipts(job.settings)
    with receipts.issuing(stage, job.ticket, job.load(layout.INPUTS, list)):
        work()
        if name == "report":
            receipts.tidy()


def _note(logfile: logging.Handler, message: str) -> None:
    logfile.handle(logging.makeLogRecord({"msg": message}))


if __name__ == "__main__":
    become_child(os.getppid())
    sys.setswitchinterval(2e-4)  # threads back from compiled code should not wait for the GIL
    logging.raiseExceptions = False  # a full disk is reported once, by the step that meets it
    try:
        with in_one_line():
            main()
    except SystemExit as stop:
        os._exit(int(stop.code or 0))  # without waiting for threads that are still at work
    os._exit(0)  # unloading the libraries would show in so short a job
