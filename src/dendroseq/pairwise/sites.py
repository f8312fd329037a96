"""Distances over the sites that two aligned sequences both call: SNPs, K2P and TN93.

A sequence is three bit planes, eight sites to a byte. Related sequences differ from their consensus
in few bytes. So a pair's count starts as that of the consensus and the column sequence, and is put
right in just the bytes where the row sequence deviates, for many columns at once.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from dendroseq.compiling import compiled, intrinsic, uint64
from dendroseq.condensed import evenly
from dendroseq.machine import in_threads
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.columns import is_called, stacked

COLUMNS, ROWS = 1024, 64  # of one step: its counts and its planes stay in the CPU's cache
VECTOR = 128  # columns come in multiples of this, so that no loop has a scalar remainder
STEPS_PER_BYTE = 15  # each changes a count by at most 8, and a signed byte holds their sum
PACKED_LETTERS = 2**18
VOTERS = 31  # for the consensus; any would give the same counts


class Deviations(NamedTuple):
    """Row i deviates in the bytes `places[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    places: np.ndarray
    planes: np.ndarray  # (3, deviations)


class Counter:
    """Counts the sites that two sequences have in their first plane, and that differ in another."""

    def __init__(self, rows: np.ndarray, columns: np.ndarray) -> None:
        """Both are (3, sequences, bytes)."""
        voters = rows[:, evenly(rows.shape[1], VOTERS)]
        self._consensus = np.sort(voters, axis=1)[:, voters.shape[1] // 2]
        deviates = np.zeros(rows.shape[1:], bool)
        for plane, usual in zip(rows, self._consensus, strict=True):
            deviates |= plane != usual
        row, place = np.divmod(np.flatnonzero(deviates), rows.shape[2])
        starts = row.searchsorted(np.arange(rows.shape[1] + 1))
        self._deviations = Deviations(starts, place, np.ascontiguousarray(rows[:, row, place]))
        self._columns = columns

    def against(self, columns: range, rows: int) -> Iterator[np.ndarray]:
        """(ROWS, columns) counts at a time, for the first so many rows. Each replaces the last."""
        size, width = self._columns.shape[2], -(-len(columns) // VECTOR) * VECTOR
        tile = np.zeros((size, 4, width), np.uint8)
        _lay_out(self._columns, columns.start, len(columns), self._consensus.copy(), tile)
        totals = tile[:, 3].sum(axis=0, dtype=np.int32)
        counts, recent = np.empty((ROWS, width), np.int32), np.zeros(width, np.int8)
        for start in range(0, rows, ROWS):
            _count(self._deviations, start, tile, totals, recent, counts[: rows - start])
            yield counts[: rows - start, : len(columns)]


class Sites:
    """The distances of some pairs of aligned sequences."""

    def __init__(self, pairs: Pairs, scoring: Scoring, threads: int) -> None:
        self._pairs, self._scoring = pairs, scoring
        planes = _planes(pairs.sequences, threads)
        called, pyrimidine, keto = planes
        none = np.zeros_like(called)
        views = [(planes, planes)]  # all differences
        if scoring.per_site or scoring.min_overlap:  # shared sites, made to differ all
            views.append((np.array([called, called, none]), np.array([called, none, none])))
        if scoring.distance != "snp":  # transversions
            views.append((np.array([called, pyrimidine, none]),) * 2)
        if scoring.distance == "tn93":  # A against G
            views.append((np.array([called & ~pyrimidine, keto & ~pyrimidine, none]),) * 2)
        self._counters = list(
            in_threads(lambda view: Counter(view[0][:, : pairs.split], view[1]), views, threads)
        )

    def tiles(self, first: int = 0) -> list[range]:
        """The column sequences from `first` on, in the portions that `against` takes."""
        n, first = len(self._pairs.sequences), max(first, self._pairs.split or 0)
        return [range(start, min(start + COLUMNS, n)) for start in range(first, n, COLUMNS)]

    def against(self, columns: range) -> Iterator[tuple[int, np.ndarray]]:
        """For all rows before the last column, a few at a time: the first, and their distances."""
        rows = self._pairs.split or columns.stop - 1
        counts = (counter.against(columns, rows) for counter in self._counters)
        for start, found in zip(range(0, rows, ROWS), zip(*counts, strict=True), strict=True):
            with np.errstate(all="ignore"):
                distances = _distances(self._scoring, *found)
            if least := self._scoring.min_overlap:
                known = (found[1] >= least) & np.isfinite(distances)
                distances = np.where(known, distances, np.nan)
            yield start, distances


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, threads: int) -> None:
    """Writes the distance of each pair to `out`."""
    sites = Sites(pairs, scoring, threads)

    def work(columns: range) -> None:
        for start, distances in sites.against(columns):
            _scatter(distances, start, columns.start, pairs.offsets, out)

    for _ in in_threads(work, reversed(sites.tiles()), threads):
        pass


def seconds(pairs: float, width: int) -> float:
    """Roughly, on one core. No result depends on it."""
    return pairs * (1e-8 + 1e-12 * width)


def _distances(scoring: Scoring, differences: np.ndarray, *more: np.ndarray) -> np.ndarray:
    """From counts, in the order in which `Sites` makes them."""
    if not scoring.per_site:
        return differences
    shared = more[0]
    if scoring.distance == "snp":
        return differences / shared
    transitions, q = differences - more[1], more[1] / shared
    if scoring.distance == "k2p":  # Kimura 1980
        return np.abs(np.log(1 - 2 * transitions / shared - q) / 2 + np.log(1 - 2 * q) / 4)
    a, c, g, t = scoring.frequencies  # Tamura and Nei 1993
    r, y = a + g, c + t
    k1, k2 = 2 * a * g / r, 2 * c * t / y
    return np.abs(
        k1 * np.log(1 - more[2] / shared / k1 - q / (2 * r))
        + k2 * np.log(1 - (transitions - more[2]) / shared / k2 - q / (2 * y))
        + (2 * r * y - k1 * y - k2 * r) * np.log(1 - q / (2 * r * y))
    )


def _planes(aligned: Sequence[Any], threads: int) -> np.ndarray:
    """(3, sequences, bytes): a bit for each site that is called, is C or T, and is G or T."""
    width = len(aligned[0])
    planes = np.empty((3, len(aligned), -(-width // 8)), np.uint8)
    step = PACKED_LETTERS // width + 1

    def pack(start: int) -> None:
        letters = stacked(aligned[start : start + step])
        # In ASCII, the bit of value 2 is set in C and G, and that of value 4 in G and T.
        called, strong, keto = (
            np.packbits(bits, axis=1) for bits in (is_called(letters), letters & 2, letters & 4)
        )
        planes[:, start : start + step] = called, (strong ^ keto) & called, keto & called

    for _ in in_threads(pack, range(0, len(aligned), step), threads):
        pass
    return planes


@intrinsic("uint8(uint8, uint8, uint8, uint8, uint8, uint8)")
def _differing(
    builder: ir.IRBuilder,
    a0: ir.Value,
    a1: ir.Value,
    a2: ir.Value,
    b0: ir.Value,
    b1: ir.Value,
    b2: ir.Value,
) -> ir.Value:
    """Among eight sites. Numba would widen each byte to 64 bits, and fill vectors with those."""
    unlike = builder.or_(builder.xor(a1, b1), builder.xor(a2, b2))
    return builder.ctpop(builder.and_(builder.and_(a0, b0), unlike))


@compiled
def _lay_out(
    planes: np.ndarray, first: int, count: int, consensus: np.ndarray, tile: np.ndarray
) -> None:
    """Per byte of the alignment: the columns' three planes, and their counts with the consensus."""
    for start in range(0, len(tile), 16):  # so that what is written to stays in the cache
        for column in range(uint64(count)):
            for plane in range(3):
                given = planes[plane, first + int(column)]
                for place in range(uint64(start), uint64(min(start + 16, len(tile)))):
                    tile[place, plane, column] = given[place]
    for place in range(len(tile)):
        a0, a1, a2, b = consensus[0, place], consensus[1, place], consensus[2, place], tile[place]
        for column in range(tile.shape[2]):
            b[3, column] = _differing(a0, a1, a2, b[0, column], b[1, column], b[2, column])


@compiled
def _count(
    deviations: Deviations,
    first: int,
    tile: np.ndarray,
    totals: np.ndarray,
    recent: np.ndarray,
    counts: np.ndarray,
) -> None:
    starts, places, planes = deviations
    for row in range(len(counts)):
        line, last = counts[row], starts[first + row + 1]
        for column in range(len(line)):
            line[column] = totals[column]
        for start in range(starts[first + row], last, STEPS_PER_BYTE):
            for step in range(start, min(start + STEPS_PER_BYTE, last)):
                a0, a1, a2, b = (
                    planes[0, step],
                    planes[1, step],
                    planes[2, step],
                    tile[places[step]],
                )
                for column in range(len(line)):
                    own = _differing(a0, a1, a2, b[0, column], b[1, column], b[2, column])
                    recent[column] += own - b[3, column]
            for column in range(len(line)):
                line[column] += recent[column]
                recent[column] = 0


@compiled
def _scatter(
    distances: np.ndarray, first_row: int, first_column: int, offsets: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(distances)):
        start, line = offsets[first_row + row] + first_column, distances[row]
        for column in range(max(0, first_row + row + 1 - first_column), len(line)):
            out[uint64(start + column)] = line[uint64(column)]
