rule figures:
    """Draw one linkage's dendrogram and other figures."""
    input:
        ticket=RUN.ticket("figures-{linkage}"),
        earlier=RUN.needs("figures-{linkage}"),
    output:
        [report(file, category="{linkage}") for file in RUN.outputs("figures-{linkage}")],
    log:
        RUN.log("figures-{linkage}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=RUN.estimate("light", "mem_mb"),
        runtime=RUN.estimate("light", "runtime"),
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} figures {wildcards.linkage} --log {log:q}"


if RUN.outputs("exports-{linkage}"):

    rule exports:
        """Write one linkage's clusters for other tools."""
        input:
            ticket=RUN.ticket("exports-{linkage}"),
            earlier=RUN.needs("exports-{linkage}"),
        output:
            RUN.outputs("exports-{linkage}"),
        log:
            RUN.log("exports-{linkage}"),
        conda:
            ENVIRONMENT
        threads: 2
        resources:
            mem_mb=RUN.estimate("export", "mem_mb"),
            runtime=RUN.estimate("export", "runtime"),
        params:
            dendroseq=RUN.command,
        shell:
            "{params.dendroseq} exports {wildcards.linkage} --threads {threads} --log {log:q}"


if RUN.outputs("matrix_exports"):

    rule matrix_exports:
        """Write the matrix for other tools."""
        input:
            ticket=RUN.ticket("matrix_exports"),
            earlier=RUN.needs("matrix_exports"),
        output:
            RUN.outputs("matrix_exports"),
        log:
            RUN.log("matrix_exports"),
        conda:
            ENVIRONMENT
        resources:
            mem_mb=RUN.estimate("export", "mem_mb"),
            runtime=RUN.estimate("export", "runtime"),
        params:
            dendroseq=RUN.command,
        shell:
            "{params.dendroseq} matrix_exports --log {log:q}"


rule summary:
    """Write the report and run.json, and remove what earlier settings left."""
    input:
        ticket=RUN.ticket("report"),
        earlier=RUN.needs("report"),
    output:
        [report(file, category="Overview") for file in RUN.outputs("report")],
    log:
        RUN.log("report"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=RUN.estimate("light", "mem_mb"),
        runtime=RUN.estimate("light", "runtime"),
    params:
        dendroseq=RUN.command,
    shell:
        "{params.dendroseq} report --log {log:q}"
