import errno
import os
import random
import shutil
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from oracles import families, random_dna
from rapidfuzz.distance import Levenshtein
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from dendroseq import distances, stages
from dendroseq.caching import upkeep
from dendroseq.caching.forests import ForestCache
from dendroseq.caching.matrices import MatrixCache
from dendroseq.caching.plan import Block, missing
from dendroseq.cuts.neighbours import row_gaps
from dendroseq.pairwise.scoring import Scoring
from dendroseq.search.thresholds import Thresholds
from dendroseq.settings import resolve
from dendroseq.study import Study

POOL = sorted({s.encode() for s in families(random.Random(0), 150, 40, 12)})


def in_order(sequences):
    return sorted(set(sequences), key=lambda s: (len(s), s))


def complete(root, sequences, **scoring):
    """Asserts that the matrix is right, and returns how many pairs were computed for it."""
    cache = MatrixCache(root, in_order(sequences), Scoring(**scoring), "rapidfuzz")
    matrix, computed = cache.matrix(np.arange(len(cache.sequences)), cache.stored(), 2)
    assert np.array_equal(matrix, distances(cache.sequences, **scoring))
    return computed


def size(root):
    return sum(file.size for files in upkeep.entries(root).values() for file in files)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(MatrixCache, "side", 16)


@pytest.mark.parametrize("seed", range(8))
def test_no_pair_is_ever_computed_twice(tmp_path, seed):
    rng, known, inputs = random.Random(seed), set(), [POOL[:1]]
    for _ in range(12):
        base = rng.choice(inputs)
        grown, shrunk = (
            base + rng.sample(POOL, rng.randint(1, 4)),
            rng.sample(base, -(-len(base) * 3 // 4)),
        )
        chosen = rng.choice([grown, shrunk, base + rng.choice(inputs), rng.sample(POOL, 30)])
        wanted = set(combinations(in_order(chosen), 2))
        assert complete(tmp_path, chosen) == len(wanted - known)
        known |= wanted
        inputs.append(chosen)


def test_growing_keeps_one_matrix(tmp_path):
    for count in range(10, 101, 10):
        complete(tmp_path, POOL[:count])
    assert sum(len(np.load(path)) for path in tmp_path.glob("*/*/*-*.npy")) == 100 * 99 // 2


def test_other_costs_are_kept_apart(tmp_path):
    assert complete(tmp_path, POOL[:10]) == complete(tmp_path, POOL[:10], gap=2) == 45


@pytest.mark.parametrize("pattern", ["*-*.npy", "*.keys.npy"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b""]
)
def test_damage_is_noticed_and_repaired(tmp_path, pattern, damage):
    complete(tmp_path, POOL[:40])
    victim = min(tmp_path.glob(f"*/*/{pattern}"))
    victim.write_bytes(damage(victim.read_bytes()))
    assert 0 < complete(tmp_path, POOL[:40]) < 780
    assert complete(tmp_path, POOL[:40]) == 0


def test_a_full_disk_leaves_the_cache_whole(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    complete(tmp_path, POOL[:20])
    before = set(tmp_path.rglob("*"))
    with monkeypatch.context() as patch, pytest.raises(OSError, match=f"No space.*{tmp_path}"):
        patch.setattr(Path, "replace", full)
        complete(tmp_path, POOL[:21])
    assert set(tmp_path.rglob("*")) == before
    assert complete(tmp_path, POOL[:21]) == 20


def test_pruning_takes_the_least_recently_used(tmp_path):
    complete(tmp_path, POOL[:30])
    for path in tmp_path.glob("*/*/*"):
        os.utime(path, (1e9, 1e9))
    old = size(tmp_path)
    complete(tmp_path, POOL[30:60])
    assert upkeep.prune(tmp_path, None, size(tmp_path)) == 0
    assert upkeep.prune(tmp_path, 30, None) == old
    assert complete(tmp_path, POOL[30:60]) == 0
    upkeep.prune(tmp_path, None, old - 1)
    assert 0 < size(tmp_path) < old


def test_a_cache_of_format_v1_still_opens(tmp_path):
    shutil.copytree(Path(__file__).with_name("released"), tmp_path, dirs_exist_ok=True)
    assert complete(tmp_path, [b"ACGT", b"ACGGT", b"TTTT", b"GATTACA"]) == 0


@pytest.mark.parametrize("chunks", [2, 5, 16])
def test_chunks_hold_each_pair_once_and_equal_work(tmp_path, chunks, monkeypatch):
    monkeypatch.setattr(MatrixCache, "side", 4096)
    rng = random.Random(chunks)
    sequences = in_order(
        random_dna(rng, 20 + int(rng.lognormvariate(6, 0.8))).encode() for _ in range(2000)
    )
    cache = MatrixCache(tmp_path, sequences, Scoring(), "auto")
    dealt, _ = cache.plan(missing(2000, []), chunks)
    seen = np.zeros((2000, 2000), int)
    for block in (block for chunk in dealt for block in chunk):
        seen[np.ix_(block.rows, block.rows if block.columns is None else block.columns)] += 1
    assert np.triu(seen == 1, 1).sum() == len(Block(np.arange(2000)))
    work = [cache.work(chunk) for chunk in dealt]
    assert len(dealt) == chunks
    assert max(work) < 1.15 * np.mean(work)


def test_forests_extend_and_never_join_through_a_dropped_sequence(tmp_path):
    def joined(sequences):
        cache = ForestCache(
            tmp_path, in_order(sequences), Scoring(), "auto", Thresholds((1.0,), False)
        )
        labels, searched = cache.components(1)
        return len(set(labels[-1])), searched

    chain = [b"AAAA", b"AAAC", b"AACC"]
    assert Levenshtein.distance(chain[0], chain[2]) == 2
    assert joined(chain) == (1, 3)
    assert joined([*chain, b"ACCC", b"GGGG"]) == (2, 7)
    assert joined([chain[0], chain[2]])[0] == 2


def test_scraps_of_many_overlapping_runs_are_computed_together(tmp_path, monkeypatch):
    monkeypatch.setattr(MatrixCache, "side", 4096)
    for seed in range(8):
        complete(tmp_path, random.Random(seed).sample(POOL, 25))
    monkeypatch.setattr("dendroseq.caching.plan.MOST_GROUPS", 3)
    before = len(list(tmp_path.glob("*/*/*-*.npy")))
    assert complete(tmp_path, POOL) < len(POOL) * (len(POOL) - 1) // 2
    assert len(list(tmp_path.glob("*/*/*-*.npy"))) <= before + 7
    assert complete(tmp_path, POOL) == 0


@pytest.mark.parametrize(("count", "length", "pace"), [(20, 200_000, 7e10), (100_000, 100, 1e10)])
def test_the_plan_follows_the_measured_pace_and_saves_often(monkeypatch, count, length, pace):
    monkeypatch.setattr(MatrixCache, "side", 65_536)
    monkeypatch.setattr(MatrixCache, "_timed", lambda _, pairs: pairs.cells / pace)
    sequences = [b"A" * length] * count
    cache = MatrixCache(None, sequences, Scoring(), "auto")
    chunks, seconds = cache.plan(missing(count, []), "auto")
    blocks = [block.cells(cache.lengths) / pace for chunk in chunks for block in chunk]
    assert seconds == pytest.approx(sum(blocks), rel=0.1)
    assert max(blocks) < 30


def test_pairs_without_ambiguity_codes_serve_literal_and_iupac_alike(tmp_path):
    sequences = [*POOL[:20], POOL[0][:9] + b"NN" + POOL[0][11:]]
    assert complete(tmp_path, sequences) == 21 * 20 // 2
    assert complete(tmp_path, sequences, ambiguous="iupac") == 20


def test_forests_without_nearest_neighbours_still_serve(tmp_path, monkeypatch):
    """Those of 0.1.0 hold only what connects."""
    settings, dataset = stages.read(resolve({"tree": False, "cuts": 6}), POOL)

    def neighbours():
        measured, searched = stages.measure(settings, dataset, tmp_path, 1)
        study = Study(settings, dataset, None, stages.distances(settings, dataset, measured, 1))
        return row_gaps(study, 1).nearest.tolist(), searched

    def bare(self, pairs, threads):
        near = np.flatnonzero((found := distances(pairs.sequences)) <= 6)
        links = coo_array((found[near].astype(float), pairs.members(near)), (len(POOL),) * 2)
        forest = minimum_spanning_tree(-links.tocsr()).tocoo()
        return np.array([forest.row, forest.col, -forest.data], np.int32).ravel()

    with monkeypatch.context() as release:
        release.setattr(ForestCache, "compute", bare)
        stages.measure(settings, dataset, tmp_path, 1)
    found, searched = neighbours()
    shutil.rmtree(tmp_path / "v1")
    assert (found, searched) == (neighbours()[0], 0)
