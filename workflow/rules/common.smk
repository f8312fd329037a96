from dendroseq.machine import machine_memory
from dendroseq.pipeline import FOUND
from dendroseq.pipeline.receipts import read_json
from dendroseq.pipeline.run import SMALL_JOB, planned
from dendroseq.settings.keys import CUT_EXPORTS, TOP_EXPORTS

ENVIRONMENT = str(HERE / "workflow" / "conda.yml")
OUTDATED = set()  # the files that no receipt vouches for; see docs/architecture.md
WITH_TREE = SETTINGS.tree_linkages
WITHOUT_TREE = [name for name in SETTINGS.linkages if name not in WITH_TREE]


wildcard_constraints:
    linkage="|".join(SETTINGS.linkages),
    phase="distances|inside",
    part="groups|labels",
    chunk=r"\d+",


def watched(files):
    """Contents decide what reruns, not times; but a parent workflow may be about to remake a file."""
    files = [file for file in files if file.isprintable() and "{" not in file]
    return files if IS_MODULE else ancient(files)


def the_input(wildcards):
    """Every job descends from this. By now Snakemake has its graph and its executor."""
    workflow.dag.forcefiles.update(OUTDATED)
    if workflow.local_exec and not IS_MODULE:
        # Only a cluster needs jobs rationed, and rationing keeps Snakemake a second at its end.
        workflow.scheduling_settings.max_jobs_per_timespan = None
        if "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", machine_memory() // 10**6)
    return watched(RUN.inputs)


def chunks_of(phase):
    count = read_json(Path(checkpoints.plan.get(phase=phase).output.plan))["chunks"]
    return [WORK / phase / f"chunk-{number + 1}.json" for number in range(count)]


def looks_inside(linkage):
    """Without a tree, min clusters are the components; max and mean need distances inside them."""
    return not SETTINGS.tree and linkage in ("max", "mean")


def one_of(linkages):
    """A constraint on the wildcard, which without any linkage nothing meets."""
    return "|".join(linkages) or "none"


def for_each_cut(*names):
    return [OUT / "{linkage}" / cut.name / name for cut in SETTINGS.cuts for name in names]


def in_each_format(*stems):
    """PNG is always among them, since the report embeds it."""
    formats = dict.fromkeys(["png", *SETTINGS.figure_formats])
    return [f"{stem}.{suffix}" for stem in stems for suffix in formats]


def for_each_linkage(patterns, linkages=SETTINGS.linkages):
    return [str(p).format(linkage=linkage) for linkage in linkages for p in patterns]


def job_command(wildcards, input):
    """Starts a job, with the settings. Snakemake reruns nothing for a param that takes `input`."""
    return RUN.command(local=workflow.local_exec)
