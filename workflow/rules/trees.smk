if RUN.settings.tree:

    rule tree:
        """Build one linkage's tree."""
        input:
            ticket=RUN.ticket("tree-{linkage}"),
            earlier=RUN.needs("tree-{linkage}"),
        output:
            RUN.outputs("tree-{linkage}"),
        log:
            RUN.log("tree-{linkage}"),
        conda:
            ENVIRONMENT
        resources:
            mem_mb=RUN.estimate("matrix", "mem_mb"),
            runtime=RUN.estimate("matrix", "runtime"),
        params:
            dendroseq=RUN.command,
        shell:
            "{params.dendroseq} tree {wildcards.linkage} --log {log:q}"


rule cuts:
    """Cut it, and describe the clusters."""
    input:
        ticket=RUN.ticket("cuts-{linkage}"),
        earlier=RUN.needs("cuts-{linkage}"),
        metadata=watched(filter(None, [RUN.settings.metadata])),
    output:
        RUN.outputs("cuts-{linkage}"),
    log:
        RUN.log("cuts-{linkage}"),
    conda:
        ENVIRONMENT
    threads: RUN.estimate("matrix", "threads")
    resources:
        mem_mb=RUN.estimate("matrix", "mem_mb"),
        runtime=RUN.estimate("matrix", "runtime"),
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} cuts {wildcards.linkage} --threads {threads} --log {log:q}"
