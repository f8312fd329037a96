"""The jobs that plan, compute and assemble distances.

They run in up to two *phases*. `distances` gives the full matrix or, with `tree: false`, the
components within the cuts; then `inside` gives the true distances in those components.
"""

import logging
import math
import time
from pathlib import Path

import numpy as np

from dendroseq.caching.blocks import BlockCache
from dendroseq.caching.components import missing_inside
from dendroseq.caching.files import npy_parts
from dendroseq.caching.forests import ForestCache
from dendroseq.caching.matrices import MatrixCache
from dendroseq.caching.plan import Block, missing
from dendroseq.capacity import require_disk, size_in_words, time_in_words
from dendroseq.nearby.reach import Reach, members_by_component
from dendroseq.pairwise import needs
from dendroseq.pairwise.matrix import pair_count
from dendroseq.pairwise.points import point_distances
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pipeline import layout
from dendroseq.pipeline.job import Job
from dendroseq.reading.phrases import counted
from dendroseq.threads import in_threads

log = logging.getLogger(__name__)

BASE_BYTES = 600e6  # Python with its libraries, and a block or a figure
FOREST_BYTES = 200  # per sequence: its key and its edges, in several blocks
TREE_SECONDS_PER_PAIR = 1e-8  # a tree and its cuts
PROGRESS_SECONDS = 10


def matrix_cache(job: Job) -> MatrixCache:
    return MatrixCache(*_cache_fields(job))


def forest_cache(job: Job) -> ForestCache:
    return ForestCache(*_cache_fields(job), Reach.of(job.settings))


def plan(job: Job, phase: str) -> None:
    """Finds what the cache lacks, says what it will take, and refuses what can't fit."""
    dataset, settings, cache = job.dataset, job.settings, _cache(job, phase)
    largest = None
    if phase == "inside":
        labels = np.load(job.path(layout.COMPONENTS))[-1]
        largest = next(iter(members_by_component(labels)), np.zeros(1, int))
    has_matrices = settings.tree or phase == "inside"
    if has_matrices and job.local:
        needs.require_room(dataset, settings, largest)

    blocks: list[Block] = []
    if phase == "inside":
        blocks = missing_inside(matrix_cache(job), labels)
    elif dataset.kind == "sequences":
        blocks = missing(len(dataset), cache.stored())
    pairs, seconds = sum(map(len, blocks)), sum(map(cache.seconds, blocks))
    cached = (
        pairs * cache.scoring.dtype(cache.lengths).itemsize
        if has_matrices
        else FOREST_BYTES * len(dataset)
    )
    result = needs.matrix_bytes(dataset, settings) if settings.tree else 0
    replaced = job.path(layout.MATRIX).stat().st_size if job.path(layout.MATRIX).exists() else 0
    require_disk(
        {Path(settings.cache): cached, Path(settings.outdir): result - replaced},
        f"the distances of {len(dataset):,} rows",
        "free some (see: dendroseq cache), choose another outdir or cache, or set tree: false",
    )

    chunks = cache.deal(blocks, settings.chunks)
    light = BASE_BYTES + 12 * job.path(layout.DATASET).stat().st_size
    memory = light + (needs.tree_bytes(dataset, settings, largest) if has_matrices else 0)
    trees = (
        TREE_SECONDS_PER_PAIR
        * has_matrices
        * pair_count(len(dataset if largest is None else largest))
    )
    for old in job.path(layout.PLAN.format(phase=phase)).parent.glob("chunk-*.json"):
        old.unlink()
    job.save(layout.BLOCKS.format(phase=phase), chunks)
    job.save(
        layout.PLAN.format(phase=phase),
        {
            "ticket": job.ticket,
            "chunks": len(chunks),
            "chunk": _resources(
                light + 8 * 500 * cache.lengths.max(initial=0), seconds / max(len(chunks), 1)
            ),
            "matrix": _resources(memory, 5 * trees) | {"threads": min(8, 1 + int(trees))},
            "light": _resources(light, 0),
        },
    )
    verb = "compute" if has_matrices else "search"
    log.info(
        f"Plan: {counted(pairs, 'pair')} to {verb} in {counted(len(chunks), 'chunk')}. About "
        f"{time_in_words(seconds + trees * len(settings.linkages))} of CPU time, "
        f"{size_in_words(memory)} of memory a job, and {size_in_words(cached + result)} of disk."
    )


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
    with job.path(layout.MATRIX if job.settings.tree else layout.COMPONENTS).open("wb") as file:
        file.writelines(npy_parts(values))
    _count(job, "distances", computed)


def inside(job: Job) -> None:
    _count(job, "inside", 0)


def _count(job: Job, phase: str, repaired: int) -> None:
    done = job.path(layout.PLAN.format(phase=phase)).parent.glob("chunk-*.json")
    computed = repaired + sum(job.load(str(path), dict)["pairs"] for path in done)
    job.save(layout.COUNTS.format(phase=phase), {"ticket": job.ticket, "computed": computed})


def _cache(job: Job, phase: str) -> BlockCache:
    return matrix_cache(job) if job.settings.tree or phase == "inside" else forest_cache(job)


def _cache_fields(job: Job) -> tuple[Path, list[bytes], Scoring, str]:
    return Path(job.settings.cache), job.sequences, Scoring.of(job.settings), job.settings.engine


def _resources(memory: float, seconds: float) -> dict[str, int]:
    """With room for a CPU that is several times slower, in minutes as Snakemake wants it."""
    return {"mem_mb": math.ceil(memory / 1e6), "runtime": 10 + math.ceil(4 * seconds / 60)}
