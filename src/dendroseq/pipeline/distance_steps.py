"""The jobs that plan, compute and assemble distances.

They run in up to two *phases*. `distances` gives the full matrix or, with `tree: false`, the
components within the cuts; then `inside` gives the true distances in those components.
"""

import logging
import time
from pathlib import Path

import numpy as np

from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.components import missing_inside
from dendroseq.caching.forests import ForestCache
from dendroseq.caching.matrices import MatrixCache
from dendroseq.caching.plan import Block, missing
from dendroseq.exports.tables import sequence_table, write_table
from dendroseq.machine import in_threads
from dendroseq.nearby.reach import Reach, members_by_component
from dendroseq.pairwise.points import point_distances
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pipeline import layout
from dendroseq.pipeline.estimate import Estimate
from dendroseq.pipeline.job import Job
from dendroseq.words import time_in_words

log = logging.getLogger(__name__)

PROGRESS_SECONDS = 10


def matrix_cache(job: Job) -> MatrixCache:
    return MatrixCache(*_cache_fields(job))


def forest_cache(job: Job) -> ForestCache:
    return ForestCache(*_cache_fields(job), Reach.of(job.settings))


def plan(job: Job, phase: str) -> None:
    """Finds what the cache lacks, says what it will take, and refuses what can't fit."""
    cache, rows = _cache(job, phase), np.arange(len(job.dataset))
    if phase == "inside":
        labels = job.mapped(layout.COMPONENTS)[-1]
        estimate = Estimate(job, cache, next(iter(members_by_component(labels)), rows[:1]))
    else:
        estimate = Estimate(job, cache, rows if job.settings.tree else None)
    estimate.require_memory()

    blocks: list[Block] = []
    if phase == "inside":
        blocks = missing_inside(matrix_cache(job), labels)
    elif job.settings.kind == "sequences":
        blocks = missing(len(rows), cache.stored())
    estimate.require_disk(blocks)

    chunks = cache.deal(blocks, job.settings.chunks)
    for old in _chunk_records(job, phase):
        old.unlink()
    job.save(layout.BLOCKS.format(phase=phase), chunks)
    summary = {"ticket": job.ticket, "chunks": len(chunks)}
    job.save(layout.PLAN.format(phase=phase), summary | estimate.resources(chunks))
    log.info(estimate.in_words(chunks))


def chunk(job: Job, phase: str, number: str) -> None:
    """Each block is kept as it is finished, so a retry goes on from there."""
    cache, started = _cache(job, phase), time.monotonic()
    chunks = job.load(layout.BLOCKS.format(phase=phase), list[list[Block]])
    blocks = chunks[int(number) - 1]
    total, done, said = sum(map(cache.seconds, blocks)), 0.0, started

    def secure(block: Block) -> Block:
        if not cache.has(block):
            cache.add(block, job.threads)
        return block

    # Two at a time, so that one keeps the cores busy while the other is set up or saved.
    for block in in_threads(secure, blocks, min(2, job.threads)):
        done += cache.seconds(block)
        if (now := time.monotonic()) > said + PROGRESS_SECONDS and block is not blocks[-1]:
            said, left = now, time_in_words((now - started) * (total - done) / done)
            log.info(
                f"Chunk {number} of {len(chunks)}: {done / total:.0%} done, about {left} left."
            )
    seconds = time.monotonic() - started
    record = {"ticket": job.ticket, "pairs": sum(map(len, blocks)), "seconds": seconds}
    job.save(layout.CHUNK.format(phase=phase, chunk=number), record)
    log.info(f"Chunk {number} of {len(chunks)} took {time_in_words(seconds)}.")


def distances(job: Job) -> None:
    if not job.settings.tree:
        values, computed = forest_cache(job).components(job.threads)
    elif job.settings.kind == "sequences":
        cache = matrix_cache(job)
        values, computed = cache.matrix(np.arange(len(job.sequences)), cache.stored(), job.threads)
    elif job.settings.kind == "points":
        values = point_distances(job.dataset, job.settings.metric)
        computed = len(values)
    else:
        values, computed = job.dataset.numbers, 0
    job.save(layout.MATRIX if job.settings.tree else layout.COMPONENTS, values)
    write_table(sequence_table(job.dataset), job.path(layout.RECORDS))
    _count(job, "distances", computed)


def inside(job: Job) -> None:
    _count(job, "inside", 0)


def _count(job: Job, phase: str, repaired: int) -> None:
    computed = repaired + sum(
        job.load(str(path), dict)["pairs"] for path in _chunk_records(job, phase)
    )
    job.save(layout.COUNTS.format(phase=phase), {"ticket": job.ticket, "computed": computed})


def _chunk_records(job: Job, phase: str) -> list[Path]:
    return list(job.path("").glob(layout.CHUNK.format(phase=phase, chunk="*")))


def _cache(job: Job, phase: str) -> BlockCache:
    return matrix_cache(job) if job.settings.tree or phase == "inside" else forest_cache(job)


def _cache_fields(job: Job) -> tuple[Path, list[bytes], Scoring, str]:
    return Path(job.settings.cache), job.sequences, Scoring.of(job.settings), job.settings.engine
