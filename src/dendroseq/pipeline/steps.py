"""The jobs before and after the distances. Each imports only what it needs, to start quickly."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from dendroseq.exports import tables
from dendroseq.exports.names import CUT_FILES, MATRIX_FILES
from dendroseq.pipeline import layout
from dendroseq.pipeline.job import Job

log = logging.getLogger(__name__)


def read(job: Job) -> None:
    from dendroseq.cuts.groups import check_cuts
    from dendroseq.exports.api import check_exports
    from dendroseq.reading.annotation import annotate
    from dendroseq.reading.api import load
    from dendroseq.words import counted

    dataset = load(job.settings)
    # What would fail after the distances fails now.
    if Path(job.settings.metadata or ".").exists():  # a parent workflow may not have made it yet
        annotate(dataset, job.settings)
    check_cuts(job.settings, dataset)
    check_exports(job.settings, dataset)
    job.save(layout.DATASET, replace(dataset, numbers=np.empty(0)))
    job.save(layout.NUMBERS, np.ascontiguousarray(dataset.numbers))
    job.save(layout.SEQUENCES, dataset.sequences)
    log.info(f"Read {counted(len(dataset.records.ids), 'record')}, {len(dataset):,} distinct.")


def tree(job: Job, linkage: str) -> None:
    from dendroseq.exports.newick import write_newick
    from dendroseq.trees.api import build_tree

    merges = build_tree(job.matrix, linkage, job.dataset.sizes)
    job.save(layout.TREE.format(linkage=linkage), np.ascontiguousarray(merges))
    write_newick(job.dataset, merges, job.path(f"{linkage}/tree.nwk"))
    log.info(f"Built the {linkage} tree.")


def cuts(job: Job, linkage: str) -> None:
    from dendroseq.exports.api import write_representatives

    if job.settings.tree:
        from dendroseq.cuts.api import cut_tree

        merges = np.load(job.path(layout.TREE.format(linkage=linkage)))
        clustering = cut_tree(job.study, linkage, merges, job.threads)
        tables.write_table(tables.curve_table(clustering), job.path(f"{linkage}/curve.tsv"))
    else:
        from dendroseq.caching.components import matrices_inside
        from dendroseq.cuts.components import cut_components
        from dendroseq.pipeline.distance_steps import matrix_cache

        components = np.load(job.path(layout.COMPONENTS))
        matrices = matrices_inside(matrix_cache(job), components[-1], job.threads)
        clustering = cut_components(job.study, linkage, components, matrices, job.threads)

    job.save(layout.CLUSTERING.format(linkage=linkage), clustering)
    table = tables.cluster_table(job.dataset, clustering)
    tables.write_table(table, job.path(f"{linkage}/clusters.tsv"))
    for partition in clustering.partitions:
        folder = job.path(f"{linkage}/{partition.cut}")
        tables.write_table(tables.summary_table(job.dataset, partition), folder / "summary.tsv")
        if job.settings.kind == "sequences":
            write_representatives(job.dataset, partition, folder / "representatives.fa")


def figures(job: Job, linkage: str) -> None:
    from dendroseq.figures.api import draw_linkage

    draw_linkage(job.study, job.clustering(linkage), job.path(""))


def exports(job: Job, linkage: str) -> None:
    from dendroseq.exports.api import write_cut_export
    from dendroseq.exports.measure import MatrixMeasure, Measure

    if job.settings.tree:
        measure: Measure = MatrixMeasure(job.matrix)
    else:
        from dendroseq.nearby.measure import SearchMeasure

        measure = SearchMeasure(job.dataset.sequences, job.settings, job.threads)
    for partition in job.clustering(linkage).partitions:
        for name in CUT_FILES.keys() & job.settings.exports:
            path = job.path(f"{linkage}/{partition.cut}/{CUT_FILES[name]}")
            write_cut_export(name, job.study, partition, measure, path)


def matrix_exports(job: Job) -> None:
    from dendroseq.exports.api import check_exports, write_matrix_export

    check_exports(job.settings, job.dataset)
    for name in MATRIX_FILES.keys() & job.settings.exports:
        write_matrix_export(name, job.study, job.path(MATRIX_FILES[name]))


def report(job: Job) -> None:
    from dendroseq.figures.api import draw_overview
    from dendroseq.pipeline.record import closing_message, run_record
    from dendroseq.report.api import write_report

    clusterings = [job.clustering(linkage) for linkage in job.settings.linkages]
    record = run_record(job)
    job.save("run.json", record)
    draw_overview(job.study, clusterings, job.path(""))
    write_report(job.study, clusterings, record, job.path(""))
    job.path(layout.CLOSING).write_text(closing_message(job.study, clusterings, record), "utf-8")
