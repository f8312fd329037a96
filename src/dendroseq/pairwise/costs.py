"""Rough seconds on one core. They choose engines and size jobs; no result depends on them."""

from dendroseq.pairwise.scoring import Scoring

LOADING = 0.5  # Numba and the compiled kernel
COMPILING = 6.0


def kernel_seconds(cells: float, pairs: float, scoring: Scoring) -> float:
    gates = 2 + 4 * scoring.gap * min(scoring.mismatch, scoring.gap)
    ways = _strands(scoring) * (1 if scoring.end_gaps == "count" else 2)
    return ways * (cells * gates / 6 / 1200e9 + pairs * 10e-9)


def search_seconds(cells: float, pairs: float, limit: float, scoring: Scoring) -> float:
    """For the pairs within `limit`, if the filter lets a tenth through."""
    length = (cells / max(pairs, 1)) ** 0.5
    band = limit / scoring.gap + 2 * scoring.overhangs(int(length))[1] + 8
    return kernel_seconds(min(cells, pairs * length * band) / 10, pairs / 200, scoring)


def rapidfuzz_seconds(cells: float, pairs: float, scoring: Scoring) -> float:
    speed = 70e9 if scoring.is_bit_parallel else 1.5e9
    return _strands(scoring) * (cells / speed + pairs * 40e-9)


def plain_seconds(cells: float, pairs: float, scoring: Scoring) -> float:
    return _strands(scoring) * (cells * 1.5e-9 + pairs * 1e-5)


def _strands(scoring: Scoring) -> int:
    return 2 if scoring.strand == "both" else 1
