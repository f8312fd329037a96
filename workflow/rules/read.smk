rule read:
    """Parse, filter, orient and merge copies; choose the distance, and align if it needs that."""
    input:
        the_input,
    output:
        dataset=[
            *(WORK / name for name in ("dataset.msgpack", "numbers.npy", "alignment.npy")),
            OUT / FOUND,
        ],
        sequences=WORK / "sequences.msgpack",
    log:
        WORK / "logs/read.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL_JOB,
    params:
        job=job_command,
    shell:
        """
        {params.job} read --output-dataset {output.dataset:q} \
            --output-sequences {output.sequences:q} --log {log:q}
        """


rule annotate:
    """Look up each record's group and, apart from that, its label: labels change no cluster."""
    input:
        dataset=rules.read.output.dataset,
        metadata=watched(RUN.metadata),
    output:
        WORK / "{part}.annotation.msgpack",
    log:
        WORK / "logs/annotate-{part}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **SMALL_JOB,
    params:
        job=job_command,
    shell:
        """
        {params.job} annotate --part {wildcards.part} --dataset {input.dataset:q} \
            --output-annotation {output:q} --log {log:q}
        """


GROUPS = WORK / "groups.annotation.msgpack"
LABELS = WORK / "labels.annotation.msgpack" if SETTINGS.label_by else GROUPS
