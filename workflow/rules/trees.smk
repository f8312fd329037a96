rule tree:
    """Build one linkage's tree."""
    input:
        dataset=rules.read.output.dataset,
        distances=DISTANCES,
        plan=PLAN,
    output:
        tree=OUT / "{linkage}/linkage.npy",
        newick=OUT / "{linkage}/tree.nwk",
    log:
        WORK / "logs/tree-{linkage}.log",
    priority: 1  # before any figure, so that those are left to run side by side
    conda:
        ENVIRONMENT
    resources:
        mem_mb=planned("matrix", "mem_mb"),
        runtime=planned("matrix", "runtime"),
    params:
        job=job_command,
    shell:
        """
        {params.job} tree --linkage {wildcards.linkage} \
            --dataset {input.dataset:q} --distances {input.distances:q} \
            --output-tree {output.tree:q} --output-newick {output.newick:q} --log {log:q}
        """


CLUSTERING = WORK / "{linkage}.msgpack"
CLUSTER_FILES = {
    "clustering": CLUSTERING,
    "clusters": OUT / "{linkage}/clusters.tsv",
    "summaries": for_each_cut("summary.tsv"),
    "changes": for_each_cut("changes.tsv") if SETTINGS.previous else [],
    "representatives": for_each_cut("representatives.fa") if SETTINGS.kind == "sequences" else [],
}


rule cuts:
    """Cut it, and describe the clusters."""
    input:
        dataset=rules.read.output.dataset,
        annotation=GROUPS,
        distances=[DISTANCES, NEAREST],
        tree=lambda wildcards: for_each_linkage([rules.tree.output.tree], {wildcards.linkage} & {*WITH_TREE}),
        plan=lambda wildcards: PLAN_INSIDE if looks_inside(wildcards.linkage) else PLAN,
        chunks=lambda wildcards: chunks_of("inside") if looks_inside(wildcards.linkage) else [],
    output:
        **CLUSTER_FILES,
        curve=OUT / "{linkage}/curve.tsv",
        newicks=for_each_cut("clusters.nwk"),
    wildcard_constraints:
        linkage=one_of(WITH_TREE),
    log:
        WORK / "logs/cuts-{linkage}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: planned("matrix", "threads")
    resources:
        mem_mb=planned("matrix", "mem_mb"),
        runtime=planned("matrix", "runtime"),
    params:
        job=job_command,
        plan=lambda wildcards, input: input.plan if looks_inside(wildcards.linkage) else [],
    shell:
        """
        {params.job} cuts --linkage {wildcards.linkage} \
            --dataset {input.dataset:q} --annotation {input.annotation:q} \
            --distances {input.distances:q} --tree {input.tree:q} --plan {params.plan:q} \
            --output-clustering {output.clustering:q} --output-clusters {output.clusters:q} \
            --output-curve {output.curve:q} --output-summaries {output.summaries:q} \
            --output-changes {output.changes:q} --output-newicks {output.newicks:q} \
            --output-representatives {output.representatives:q} --threads {threads} --log {log:q}
        """


use rule cuts as cuts_without_tree with:
    output:
        **CLUSTER_FILES,
        curve=[],
        newicks=[],
    wildcard_constraints:
        linkage=one_of(WITHOUT_TREE),
