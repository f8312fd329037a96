rule ticket:
    """Starts the stages that are out of date."""
    input:
        newest_folder,
    output:
        touch(RUN.path(layout.TICKET)),
    localrule: True


rule read:
    """Parse the input, apply the filters, and merge identical sequences."""
    input:
        ticket=RUN.ticket("read"),
        files=watched(RUN.inputs),
    output:
        RUN.outputs("read"),
    log:
        RUN.log("read"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL_JOB,
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} read --log {log:q}"
