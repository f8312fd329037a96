"""What a run says about itself: run.json, and the closing message."""

import platform
from importlib.metadata import version
from typing import Any

import dendroseq
from dendroseq.condensed import pair_count
from dendroseq.cuts.clustering import Clustering
from dendroseq.pairwise.study import Study
from dendroseq.pipeline import layout
from dendroseq.pipeline.job import Job
from dendroseq.report.notices import notices
from dendroseq.words import counted

LIBRARIES = ("biopython", "matplotlib", "numba", "numpy", "rapidfuzz", "scipy", "snakemake")


def run_record(job: Job) -> dict[str, Any]:
    computed = {"distances": 0, "inside": 0}
    for phase in computed.keys() & layout.stages(job.settings).keys():
        counts = job.load(layout.COUNTS.format(phase=phase), dict)
        computed[phase] = counts["computed"] if counts["ticket"] == job.ticket else 0
    cacheable = pair_count(len(job.dataset)) if job.settings.kind == "sequences" else 0
    return {
        "settings": job.settings.plain(),
        "versions": {"dendroseq": dendroseq.__version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        "inputs": job.load(layout.INPUTS, list),
        "records": len(job.dataset.records.ids),
        "rows": len(job.dataset),
        "pairs_computed": sum(computed.values()),
        "pairs_reused": max(0, cacheable - computed["distances"]),
    }


def closing_message(study: Study, clusterings: list[Clustering], record: dict[str, Any]) -> str:
    verb = "computed" if study.settings.tree else "searched or computed"
    found = [
        f"  {clustering.linkage}: "
        + ", ".join(f"{counted(len(p), 'cluster')} at {p.cut}" for p in clustering.partitions)
        for clustering in clusterings
    ]
    return "\n".join(
        [
            f"\nDone: {counted(record['records'], 'record')} in {counted(record['rows'], 'row')}; "
            f"{counted(record['pairs_computed'], 'pair')} {verb}, "
            f"{record['pairs_reused']:,} reused.",
            *found,
            *(f"Note: {notice}" for notice in notices(study)),
            f"Results are in {study.settings.outdir}; start with report.html.",
        ]
    )
