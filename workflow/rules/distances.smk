# With `tree: false`, the first phase finds only what the pairs within the cuts connect. For max
# and mean, a second phase then computes the distances inside those components.
DISTANCES = OUT / "distances.npy" if SETTINGS.tree else WORK / "components.npy"
NEAREST = WORK / "nearest.msgpack"
PLAN, PLAN_INSIDE = WORK / "distances/plan.json", WORK / "inside/plan.json"


checkpoint plan:
    """Look up which pairs the cache lacks, and deal them out in chunks of equal work."""
    input:
        dataset=rules.read.output.dataset,
        components=lambda wildcards: DISTANCES if wildcards.phase == "inside" else [],
    output:
        plan=WORK / "{phase}/plan.json",
        blocks=WORK / "{phase}/blocks.msgpack",
    log:
        WORK / "logs/plan-{phase}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL_JOB,
    params:
        job=job_command,
    shell:
        """
        {params.job} plan --phase {wildcards.phase} \
            --dataset {input.dataset:q} --components {input.components:q} \
            --output-plan {output.plan:q} --output-blocks {output.blocks:q} --log {log:q}
        """


rule chunk:
    """Compute one chunk into the cache, which stays outside the rule graph."""
    input:
        dataset=rules.read.output.dataset,
        sequences=rules.read.output.sequences,
        plan=rules.plan.output.plan,
        blocks=rules.plan.output.blocks,
    output:
        WORK / "{phase}/chunk-{chunk}.json",
    log:
        WORK / "logs/chunk-{phase}-{chunk}.log",
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=planned("chunk", "mem_mb"),
        runtime=planned("chunk", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} chunk --phase {wildcards.phase} --number {wildcards.chunk} \
            --dataset {input.dataset:q} --sequences {input.sequences:q} \
            --plan {input.plan:q} --blocks {input.blocks:q} \
            --output-done {output:q} --threads {threads} --log {log:q}
        """


rule distances:
    """Assemble the matrix, or the components, from the cache. Find the placed records' nearest."""
    input:
        dataset=rules.read.output.dataset,
        plan=PLAN,
        chunks=lambda wildcards: chunks_of("distances"),
    output:
        distances=DISTANCES,
        nearest=NEAREST,
        records=OUT / "sequences.tsv",
        unplanned=WORK / "unplanned.json",
    log:
        WORK / "logs/distances.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=planned("matrix", "mem_mb"),
        runtime=planned("matrix", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} distances --dataset {input.dataset:q} \
            --plan {input.plan:q} --output-distances {output.distances:q} \
            --output-records {output.records:q} --output-unplanned {output.unplanned:q} \
            --output-nearest {output.nearest:q} --threads {threads} --log {log:q}
        """


QUERIES = [WORK / "queries.msgpack"] if SETTINGS.query else []

if SETTINGS.query:

    rule identify:
        """Find each query's nearest rows. Only pairs with a query are computed."""
        input:
            dataset=rules.read.output.dataset,
            plan=PLAN,
            files=watched(RUN.queries),
        output:
            QUERIES,
        log:
            WORK / "logs/identify.log",
        priority: 2  # a fault in these files should not wait for the matrix
        conda:
            ENVIRONMENT
        threads: 8
        resources:
            mem_mb=planned("export", "mem_mb"),
            runtime=planned("export", "runtime"),
        params:
            job=job_command,
        shell:
            """
            {params.job} identify --dataset {input.dataset:q} --output-queries {output:q} \
                --threads {threads} --log {log:q}
            """
