"""dendroseq: exact hierarchical clustering of DNA sequences. The keys are in config.yaml."""

from dendroseq.errors import in_one_line
from dendroseq.pipeline.run import Run

HERE = Path(str(workflow.current_basedir))
IS_MODULE = not workflow.modifier.is_main_snakefile()

if not IS_MODULE and (HERE / "config.yaml").exists():

    configfile: HERE / "config.yaml"


with in_one_line():
    RUN = Run.of(config, as_module=IS_MODULE)

SETTINGS = RUN.settings
OUT = RUN.outdir
WORK = OUT / ".dendroseq"


rule all:
    input:
        OUT / "report.html",
    default_target: not IS_MODULE


include: "workflow/rules/common.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/distances.smk"
include: "workflow/rules/trees.smk"
include: "workflow/rules/results.smk"


if workflow.is_main_process:
    with in_one_line():
        OUTDATED.update(RUN.outdated([*EVERYTHING, *map(str, rules.summary.output)]))


onstart:
    with in_one_line():
        RUN.start(local=workflow.local_exec)
