PLOTS = [OUT / "{linkage}" / plot for plot in ("dendrogram", "heatmap", "curve")]
PLOTS += for_each_cut("scatter")
NETWORKS = in_each_format(*(OUT / "min" / cut.name / "network" for cut in SETTINGS.network_cuts))
HISTOGRAM = in_each_format(OUT / "histogram") if WITH_TREE else []
CUT_FILES = for_each_cut(*(CUT_EXPORTS[name] for name in SETTINGS.exports if name in CUT_EXPORTS))
MATRIX_FILES = [OUT / TOP_EXPORTS[name] for name in SETTINGS.exports if name in TOP_EXPORTS]

STUDY = {"dataset": rules.read.output.dataset, "distances": [DISTANCES, NEAREST], "plan": PLAN}


rule members:
    """Give each record, query and group its place among the clusters."""
    input:
        **STUDY,
        annotation=GROUPS,
        queries=QUERIES,
        clusterings=for_each_linkage([CLUSTERING]),
    output:
        tables=for_each_linkage(for_each_cut("members.tsv", *["groups.tsv"] * bool(SETTINGS.color_by))),
        neighbours=WORK / "neighbours.npy",
    log:
        WORK / "logs/members.log",
    conda:
        ENVIRONMENT
    # Without groups or queries it has little to compute, and leaves the cores to the figures.
    threads: planned("matrix" if SETTINGS.color_by or SETTINGS.query else "export", "threads")
    resources:
        mem_mb=planned("export", "mem_mb"),
        runtime=planned("export", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} members --dataset {input.dataset:q} --annotation {input.annotation:q} \
            --distances {input.distances:q} --clustering {input.clusterings:q} \
            --queries {input.queries:q} --output-tables {output.tables:q} \
            --output-neighbours {output.neighbours:q} --threads {threads} --log {log:q}
        """


rule figures:
    """Draw one linkage's dendrogram and other figures."""
    input:
        **STUDY,
        annotation=LABELS,
        clustering=CLUSTERING,
    output:
        [report(file, category="{linkage}") for file in in_each_format(*PLOTS)],
    wildcard_constraints:
        linkage=one_of(WITH_TREE),
    log:
        WORK / "logs/figures-{linkage}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("light", "mem_mb"),
        runtime=planned("light", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} figures --dataset {input.dataset:q} \
            --annotation {input.annotation:q} --distances {input.distances:q} \
            --clustering {input.clustering:q} --output-figures {output:q} --log {log:q}
        """


use rule figures as figures_without_tree with:
    output:
        [report(file, category="{linkage}") for file in in_each_format(OUT / "{linkage}/sizes")],
    wildcard_constraints:
        linkage=one_of(WITHOUT_TREE),


if NETWORKS:

    use rule figures as networks with:
        input:
            **STUDY,
            annotation=LABELS,
            clustering=for_each_linkage([CLUSTERING], ["min"]),
        output:
            [report(file, category="min") for file in NETWORKS],
        log:
            WORK / "logs/figures-networks.log",


rule histogram:
    """Draw the distances, with the cuts of all linkages."""
    input:
        **STUDY,
        annotation=LABELS,
        clusterings=for_each_linkage([CLUSTERING]),
    output:
        [report(file, category="Overview") for file in HISTOGRAM],
    log:
        WORK / "logs/histogram.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("light", "mem_mb"),
    params:
        job=job_command,
    shell:
        """
        {params.job} histogram --dataset {input.dataset:q} \
            --annotation {input.annotation:q} --distances {input.distances:q} \
            --clustering {input.clusterings:q} --output-figures {output:q} --log {log:q}
        """


if CUT_FILES:

    rule exports:
        """Write one linkage's clusters for other tools."""
        input:
            **STUDY,
            annotation=GROUPS,
            clustering=CLUSTERING,
        output:
            [file if file.suffix else directory(file) for file in CUT_FILES],
        log:
            WORK / "logs/exports-{linkage}.log",
        conda:
            ENVIRONMENT
        threads: 2
        resources:
            mem_mb=planned("export", "mem_mb"),
            runtime=planned("export", "runtime"),
        params:
            job=job_command,
        shell:
            """
            {params.job} exports --dataset {input.dataset:q} \
                --annotation {input.annotation:q} --distances {input.distances:q} \
                --clustering {input.clustering:q} --output-exports {output:q} \
                --threads {threads} --log {log:q}
            """


rule matrix_exports:
    """Write the matrix and the alignment for other tools."""
    input:
        **STUDY,
    output:
        MATRIX_FILES,
    log:
        WORK / "logs/matrix_exports.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("export", "mem_mb"),
        runtime=planned("export", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} matrix_exports --dataset {input.dataset:q} \
            --distances {input.distances:q} --output-exports {output:q} --log {log:q}
        """


PLANS = [PLAN, PLAN_INSIDE] if any(map(looks_inside, SETTINGS.linkages)) else [PLAN]
EVERYTHING = [
    *map(str, [*rules.read.output, GROUPS, LABELS, *QUERIES, *rules.members.output]),
    *map(str, [*PLANS, *rules.distances.output, *NETWORKS, *HISTOGRAM, *MATRIX_FILES]),
    *for_each_linkage([*rules.tree.output, *rules.cuts.output, *rules.figures.output], WITH_TREE),
    *for_each_linkage(
        [*rules.cuts_without_tree.output, *rules.figures_without_tree.output], WITHOUT_TREE
    ),
    *for_each_linkage(CUT_FILES),
]


rule summary:
    """Write the report and run.json, and remove what earlier settings left."""
    input:
        **STUDY,
        annotation=LABELS,
        clusterings=for_each_linkage([CLUSTERING]),
        queries=QUERIES,
        neighbours=rules.members.output.neighbours,
        plans=PLANS,
        unplanned=rules.distances.output.unplanned,
        everything=EVERYTHING,
    output:
        page=report(OUT / "report.html", category="Overview"),
        record=report(OUT / "run.json", category="Overview"),
    log:
        WORK / "logs/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("light", "mem_mb"),
    params:
        job=job_command,
    shell:
        """
        {params.job} summary --dataset {input.dataset:q} \
            --annotation {input.annotation:q} --distances {input.distances:q} \
            --clustering {input.clusterings:q} --queries {input.queries:q} --plans {input.plans:q} \
            --neighbours {input.neighbours:q} --unplanned {input.unplanned:q} \
            --keep {input.everything:q} \
            --output-report {output.page:q} --output-record {output.record:q} --log {log:q}
        """
