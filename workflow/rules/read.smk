def watched(files):
    """Contents decide what reruns, not times; but a parent workflow may be about to remake a file."""
    return lambda wildcards: files if IS_MODULE else ancient(files)


def newest_folder(wildcards):
    """Makes a new ticket count as news even where Snakemake's records were just deleted."""
    folder = str(Path(".snakemake").absolute())
    return folder if wildcards.ticket == RUN.new_ticket else ancient(folder)


rule ticket:
    """Starts the stages that are out of date."""
    input:
        newest_folder,
    output:
        touch(RUN.path(layout.TICKETS + "/{ticket}")),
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
