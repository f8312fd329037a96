"""dendroseq: exact hierarchical clustering of DNA sequences. The keys are in config.yaml."""

from dendroseq.machine import machine_memory
from dendroseq.errors import in_one_line
from dendroseq.pipeline import layout
from dendroseq.pipeline.run import SMALL_JOB, Run

HERE = Path(str(workflow.current_basedir))
ENVIRONMENT = str(HERE / "workflow" / "conda.yml")
IS_MODULE = not workflow.modifier.is_main_snakefile()

if not IS_MODULE and (HERE / "config.yaml").exists():

    configfile: HERE / "config.yaml"


with in_one_line():
    RUN = Run.of(
        config,
        main=workflow.is_main_process,
        as_module=IS_MODULE,
        local=workflow.local_exec,
    )


wildcard_constraints:
    linkage="|".join(RUN.settings.linkages),
    phase="distances|inside",
    chunk=r"\d+",
    ticket=r"[0-9a-f]+",


rule all:
    input:
        lambda wildcards: RUN.everything(),
    default_target: not IS_MODULE


include: "workflow/rules/common.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/distances.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/results.smk"


onstart:
    with in_one_line():
        RUN.lock()
    if RUN.local and "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", machine_memory() // 10**6)


onsuccess:
    RUN.close()
