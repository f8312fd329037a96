"""A function for each rule of the workflow, in running order: load, call a stage, and save.

The libraries that only some jobs need are imported by those jobs.
"""

import logging
import platform
import shutil
import time
from dataclasses import asdict, replace
from functools import partial
from importlib import import_module
from importlib.metadata import version
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from dendroseq import __version__, stages
from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.matrices import MatrixCache
from dendroseq.caching.plan import GRAINS, Block, missing
from dendroseq.condensed import pair_count
from dendroseq.exports import abundance, cluster_lists, fasta, network, square, tables
from dendroseq.exports.members import Members
from dendroseq.exports.newick import write_cluster_newick, write_newick
from dendroseq.machine import in_threads
from dendroseq.pairwise.engines import compute, scalar_seconds
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pipeline import WORK
from dendroseq.pipeline.estimate import Estimate
from dendroseq.pipeline.job import Job, load, mapped, save
from dendroseq.pipeline.receipts import Receipts, input_checksums
from dendroseq.reading import annotation
from dendroseq.reading.columns import no_alignment
from dendroseq.reading.previous import highest_names
from dendroseq.report.outcome import outcomes
from dendroseq.search.nearest import nearest_rows
from dendroseq.settings import resolve
from dendroseq.study import Study, choices, needs_tree
from dendroseq.words import counted, time_in_words

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 10
WORTH_THE_KERNEL = 1.5  # seconds; a first run with less work should not wait for its compiling
LIBRARIES = ("biopython", "matplotlib", "numba", "numpy", "rapidfuzz", "scipy", "snakemake")
WRITERS: dict[str, Any] = {
    "distances.tsv": square.write_tsv,
    "distances.phy": square.write_phylip,
    "distances.pkl": square.write_pickle,
    "edges.tsv": network.write_edges,
    "similarity.mtx": network.write_similarity,
    "clusters.uc": cluster_lists.write_uc,
    "clusters.clstr": cluster_lists.write_clstr,
    "otu_table.tsv": abundance.write_otu_table,
    "otu_table.biom": abundance.write_biom,
    "consensus.fa": fasta.write_consensus,
    "members": fasta.write_members,
}


def preload() -> None:
    """For the server: does once what every job would have to do first."""
    for module in ("reading.sequence_files", "pairwise.simd", "figures.files"):
        import_module(f"dendroseq.{module}")
    import_module("dendroseq.figures.canvas").preload()
    import_module("dendroseq.report.page").template("report.html")


def compile_kernel() -> None:
    """For the server, on first use: compiles for later jobs while the first ones are at work."""
    compute(Pairs([b"ACGT" * 99, b"ACG" * 99]), Scoring(), "simd", 1)


def compile_trees() -> None:
    """Likewise."""
    settings, dataset = stages.read(resolve({}), ["A", "AC", "CCCC"])
    matrix = stages.distances(settings, dataset, np.array([1, 4, 3]), 1)
    study = Study(settings, dataset, annotation.annotate(dataset, settings), matrix)
    stages.cut(study, "mean", stages.build(dataset, matrix, "mean"), None, 1)


def read(job: Job) -> None:
    stored, numbers, alignment, found = job.outputs("dataset")
    checksums = input_checksums(job.given)
    settings, dataset = stages.read(job.given)
    annotated = None
    if Path(settings.metadata or ".").exists():  # a parent workflow may not have made it yet
        annotated = annotation.annotate(dataset, settings)  # or it fails now
    save(found, {"inputs": checksums, "findings": asdict(dataset.findings)})
    save(stored, replace(dataset, numbers=np.empty(0), alignment=no_alignment()))
    save(numbers, dataset.numbers)
    save(alignment, dataset.alignment)
    save(job.output("sequences"), dataset.sequences)
    records, copies = len(dataset.records.ids), int(dataset.records.sizes.sum())
    total = f" with {copies:,} copies" if copies != records else ""
    distinct = len(dataset) + len(dataset.placed.sequences)
    log.info(f"Read {counted(records, 'record')}{total}, {distinct:,} distinct.")
    for choice in choices(settings, dataset, annotated):
        log.info(choice)


def annotate(job: Job) -> None:
    settings = (
        job.settings if job.value("part") == "labels" else replace(job.settings, label_by=None)
    )
    save(job.output("annotation"), annotation.annotate(job.dataset, settings))


def plan(job: Job) -> None:
    settings, dataset = job.settings, job.dataset
    cache, rows = _cache(job, dataset.sequences), np.arange(len(dataset))
    labels = next(map(mapped, job.paths("components")), None)
    if labels is not None:
        rows = stages.largest_component(labels)
    elif not settings.tree:
        rows = rows[:0]
    if job.local:  # what a cluster's nodes hold, its scheduler will say
        stages.require_room(settings, dataset, rows)

    blocks: list[Block] = []
    if labels is not None and isinstance(cache, MatrixCache):
        blocks = cache.missing_inside(labels[-1])
    elif dataset.kind == "sequences":
        blocks = missing(len(dataset), cache.stored())
    estimate = Estimate(
        settings, dataset, rows, sum(map(len, blocks)), job.path("dataset").stat().st_size
    )
    estimate.require_disk()

    cache = _with_quick_start(cache, blocks)
    chunks, seconds = cache.plan(blocks, settings.chunks)
    slowest = max((seconds * cache.work(c) / cache.work(blocks) for c in chunks), default=0)
    for old in job.path("output-plan").parent.glob("chunk-*.json"):
        old.unlink()
    save(job.output("blocks"), chunks)
    found = {"made": time.time(), "pairs": estimate.pairs, "chunks": len(chunks)}
    save(job.output("plan"), found | {"engine": cache.engine} | estimate.resources(slowest))
    log.info(estimate.in_words(len(chunks), seconds))


def chunk(job: Job) -> None:
    """Each block is kept as it is finished, so a retry goes on from there."""
    started = said = time.monotonic()
    cache = _cache(job, load(job.path("sequences"), list[bytes]))
    cache = replace(cache, engine=load(job.path("plan"), dict)["engine"])
    chunks, number = load(job.path("blocks"), list[list[Block]]), int(job.value("number"))
    blocks, title = chunks[number - 1], f"Chunk {number} of {len(chunks)}"

    def secure(block: Block) -> float:
        if not cache.has(block):
            cache.add(block, job.threads)
        return cache.work([block])

    # A second block keeps the cores busy while one is set up or saved. A lone tile takes only one.
    at_once = job.threads if len(blocks[0]) <= max(GRAINS) ** 2 else min(2, job.threads)
    total = cache.work(blocks)
    for count, done in enumerate(accumulate(in_threads(secure, blocks, at_once)), 1):
        if (now := time.monotonic()) > said + PROGRESS_SECONDS and count < len(blocks):
            said, left = now, time_in_words((now - started) * (total - done) / done)
            log.info(f"{title}: {done / total:.0%} done, about {left} left.")
    seconds = time.monotonic() - started
    save(job.output("done"), {"seconds": seconds})
    log.info(f"{title} took {time_in_words(seconds)}.")


def distances(job: Job) -> None:
    measured, computed = stages.measure(job.settings, job.dataset, job.cache, job.threads)
    save(job.output("distances"), measured)
    save(job.output("unplanned"), {"pairs": computed})
    nearest = nearest_rows(job.dataset, job.dataset.placed, job.settings, job.threads)
    save(job.output("nearest"), nearest)
    records = tables.sequence_table(job.dataset, job.settings, nearest)
    tables.write_table(records, job.output("records"))


def identify(job: Job) -> None:
    queries = stages.identify(job.settings, job.dataset, job.threads)
    save(job.output("queries"), queries)
    log.info(f"Found the nearest records of {len(queries.records.ids):,} queries.")


def tree(job: Job) -> None:
    stages.check_cuts(job.settings, job.dataset)  # they may have changed since the input was read
    merges = needs_tree(stages.build(job.dataset, job.distances, job.value("linkage")))
    save(job.output("tree"), merges)
    write_newick(job.dataset, merges, job.output("newick"))
    log.info(f"Built the {job.value('linkage')} tree.")


def cuts(job: Job) -> None:
    dataset, merges = job.dataset, next(map(np.load, job.paths("tree")), None)
    clustering = stages.cut(job.study, job.value("linkage"), merges, job.cache, job.threads)
    save(job.output("clustering"), clustering)
    tables.write_table(tables.cluster_table(dataset, clustering), job.output("clusters"))
    for path in job.outputs("curve"):
        tables.write_table(tables.curve_table(clustering), path)
    for path in job.outputs("summaries"):
        tables.write_table(tables.summary_table(job.study, clustering.at(path.parent.name)), path)
    for path in job.outputs("changes"):
        tables.write_table(tables.change_table(clustering.at(path.parent.name)), path)
    for path in job.outputs("representatives"):
        fasta.write_representatives(job.study, clustering.at(path.parent.name), path)
    for path in job.outputs("newicks"):
        write_cluster_newick(job.study, needs_tree(merges), clustering.at(path.parent.name), path)


def members(job: Job) -> None:
    found = Members(job.study, job.queries, job.threads)
    by_linkage = {clustering.linkage: clustering for clustering in job.clusterings}
    for path in job.outputs("tables"):
        partition = by_linkage[path.parents[1].name].at(path.parent.name)
        make = found.table if path.name == "members.tsv" else found.group_table
        tables.write_table(make(partition), path)
    save(job.output("neighbours"), np.array(found.neighbours))


def figures(job: Job) -> None:
    from dendroseq.figures.files import write_figures

    write_figures(job.study, job.clusterings, job.outputs("figures"))


histogram = figures


def exports(job: Job) -> None:
    for path in job.outputs("exports"):
        write = WRITERS[path.name]
        if write is fasta.write_consensus:
            write = partial(write, threads=job.threads)
        write(job.study, job.clusterings[0].at(path.parent.name), path)


def matrix_exports(job: Job) -> None:
    stages.check_exports(job.settings, job.dataset)
    for path in job.outputs("exports"):
        if path.name == "alignment.fa":
            fasta.write_alignment(job.dataset, path)
        else:
            WRITERS[path.name](job.dataset, job.distances, path)


def summary(job: Job) -> None:
    from dendroseq.report.explorer import Contents
    from dendroseq.report.notices import notices
    from dendroseq.report.page import write_report

    record, noticed = _run_record(job), notices(job.study)
    found = outcomes(job.study, job.clusterings, job.queries)
    record["findings"] = list(map(str, found))
    save(job.output("record"), record)
    kept = [name for name in map(job.in_outdir, job.paths("keep")) if not name.startswith(WORK)]
    neighbours = mapped(job.path("neighbours"))
    contents = Contents(job.study, job.clusterings, job.queries, neighbours, kept)
    write_report(contents, record, noticed, job.outdir, job.output("report"))

    wanted = [*job.paths("keep"), *job.paths("output-record"), *job.paths("output-report")]
    current = job.fingerprints.values()
    Receipts(job.outdir).tidy(current, set(map(job.in_outdir, wanted)))
    settings = job.settings
    files = *settings.input, *settings.query, settings.metadata or "", settings.counts or ""
    in_use = {Path(name).parent for name in files}
    for copy in set(Path(job.settings.outdir, WORK).glob("piped/*/")) - in_use:
        shutil.rmtree(copy)

    verb = "computed" if job.settings.tree else "searched or computed"
    lines = [
        f"\nDone: {counted(record['records'], 'record')} in {counted(record['rows'], 'row')}; "
        f"{counted(record['pairs_computed'], 'pair')} {verb}, {record['pairs_reused']:,} reused."
    ]
    for headline, details in found:
        lines += [f"  {headline}", *(f"    {detail}" for detail in details)]
    lines += [f"Note: {notice}" for notice in noticed]
    log.info("\n".join([*lines, f"Results are in {job.settings.outdir}; start with report.html."]))


def _run_record(job: Job) -> dict[str, Any]:
    """The content of run.json. Pairs count as computed only if this very run planned them."""
    plans = [load(path, dict) for path in job.paths("plans")]
    plans[0]["pairs"] += load(job.path("unplanned"), dict)["pairs"]
    computed = [plan["pairs"] * (plan["made"] >= job.started) for plan in plans]
    cacheable = pair_count(len(job.dataset)) if job.settings.kind == "sequences" else 0
    return {
        "settings": job.settings.plain(),
        "versions": {"dendroseq": __version__, "python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
        "inputs": job.found.inputs,
        "records": len(job.dataset.records.ids),
        "choices": job.study.choices,
        "rows": len(job.dataset),
        "pairs_computed": sum(computed),
        "pairs_reused": max(0, cacheable - computed[0]),
        "highest_names": _highest_names(job),
    }


def _highest_names(job: Job) -> dict[str, dict[str, int]]:
    """With those of the runs before, whose linkages and cuts may come back."""
    found = highest_names(Path(job.settings.previous)) if job.settings.previous else {}
    for clustering in job.clusterings:
        for each in clustering.partitions:
            highest = each.history.highest if each.history else len(each)
            found.setdefault(clustering.linkage, {})[str(each.cut)] = highest
    return found


def _cache(job: Job, sequences: list[bytes]) -> BlockCache:
    searching = not job.settings.tree and job.value("phase") == "distances"
    return (stages.forest_cache if searching else stages.matrix_cache)(
        job.settings, sequences, job.alignment, job.cache
    )


def _with_quick_start(cache: BlockCache, blocks: list[Block]) -> BlockCache:
    seconds = scalar_seconds(cache.work(blocks), sum(map(len, blocks)), cache.plainest)
    small = cache.engine == "auto" and cache.plainest.is_levenshtein and seconds < WORTH_THE_KERNEL
    return replace(cache, engine="rapidfuzz") if small else cache
