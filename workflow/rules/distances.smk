checkpoint plan:
    """Look up which pairs the cache lacks, and deal them out in chunks of equal work."""
    input:
        ticket=RUN.ticket("{phase}"),
        earlier=RUN.needs("{phase}"),
    output:
        plan=RUN.path(layout.PLAN),
        blocks=RUN.path(layout.BLOCKS),
    log:
        RUN.log("plan-{phase}"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL_JOB,
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} plan {wildcards.phase} --log {log:q}"


rule chunk:
    """Compute one chunk into the cache, which stays outside the rule graph."""
    input:
        ticket=RUN.ticket("{phase}"),
        plan=RUN.path(layout.PLAN),
        blocks=RUN.path(layout.BLOCKS),
    output:
        RUN.path(layout.CHUNK),
    log:
        RUN.log("chunk-{phase}-{chunk}"),
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=RUN.estimate("chunk", "mem_mb"),
        runtime=RUN.estimate("chunk", "runtime"),
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} chunk {wildcards.phase} {wildcards.chunk}"
        " --threads {threads} --log {log:q}"


rule distances:
    """Assemble the matrix from the cache; with `tree: false`, the components within the cuts."""
    input:
        ticket=RUN.ticket("distances"),
        earlier=RUN.needs("distances"),
        chunks=chunks_of("distances"),
    output:
        RUN.outputs("distances"),
    log:
        RUN.log("distances"),
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=RUN.estimate("matrix", "mem_mb"),
        runtime=RUN.estimate("matrix", "runtime"),
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} distances --threads {threads} --log {log:q}"


if RUN.outputs("inside"):

    rule inside:
        """With `tree: false`, wait for the true distances inside the components."""
        input:
            ticket=RUN.ticket("inside"),
            earlier=RUN.needs("inside"),
            chunks=chunks_of("inside"),
        output:
            RUN.outputs("inside"),
        log:
            RUN.log("inside"),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **SMALL_JOB,
        params:
            dendroseq=RUN.command,
        shell:
            "{params.dendroseq} inside --log {log:q}"
