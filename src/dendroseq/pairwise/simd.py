"""The `simd` engine: packs sequences for the kernel, and deals tiles of them to threads."""

import threading
from collections.abc import Iterator

import numpy as np

from dendroseq.machine import in_threads
from dendroseq.pairwise import scalar
from dendroseq.pairwise.kernel.band import FAR, Rules, Tile
from dendroseq.pairwise.kernel.panel import (
    NOBODY,
    Panels,
    Sequences,
    align_panels,
    scatter,
)
from dendroseq.pairwise.kernel.strip import compile_strip
from dendroseq.pairwise.kernel.vectors import COLUMNS, LANES, ROWS, WIDTH
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement

MOST_CELLS = 2e9  # of tiles in one task: about a second, so that Ctrl-C is heard
MANY, LONG = 1500, 300  # sequences and letters, from which landmarks repay their cost

PADDING = b"\0"
STAGE_ROWS = 48
MOST_TILES = 1024  # to align in one call, so that their results stay in the CPU's cache
RAPIDFUZZ_LANES = 24  # rapidfuzz keeps up with a tile in which only this many lanes are busy


class Aligner:
    """Aligns panels of these sequences, on any number of threads at once.

    With `share`, tiles that are too empty to be worth a sweep go to rapidfuzz.
    """

    def __init__(self, pairs: Pairs, scoring: Scoring, share: bool) -> None:
        self.sequences, self.scoring = pairs.sequences, scoring
        self._least_fill = RAPIDFUZZ_LANES / LANES if share and scoring.is_bit_parallel else 0.0
        self.packed, pages = _pack(pairs, scoring)
        strip = compile_strip(scoring.mismatch, scoring.gap, pages)
        shorter, longer = scoring.overhangs(int(self.packed.lengths.max()))
        stage_rows = STAGE_ROWS // strip.rows * strip.rows
        self._rules = Rules(
            0, shorter, longer, scoring.gap, pages, strip.address, strip.rows, stage_rows
        )
        overhangs = {(shorter, longer), (longer, shorter)}
        strands = range(len(self.packed.starts))
        self._ways = np.array([(strand, *pair) for strand in strands for pair in sorted(overhangs)])
        self._local = threading.local()

    def align(self, panels: Panels) -> np.ndarray:
        """(tiles, LANES): each wanted pair's distance, or its panel's ceiling if that is less."""
        best = _aligned(len(panels.columns) * LANES, np.int32).reshape(-1, LANES)
        skipped = np.zeros(len(best), bool)
        align_panels(
            self._rules,
            self._ways,
            self.packed,
            panels,
            self._working_memory(panels),
            self._least_fill,
            best,
            skipped,
        )
        if skipped.any():
            lanes = np.flatnonzero(skipped[:, None] & (best > 0))
            first, second = ([self.sequences[i] for i in side] for side in pairs_at(panels, lanes))
            found = scalar.each(first, second, self.scoring)
            best.flat[lanes] = np.minimum(best.flat[lanes], found)
        return best

    def _working_memory(self, panels: Panels) -> Tile:
        """This thread's, grown to what these panels need and no further."""
        rows, columns = (side[side != NOBODY] for side in (panels.rows, panels.columns))
        rows = rows[panels.ranks[rows] < panels.ranks[columns].max(initial=0)]
        needed = [self.packed.lengths[side].max(initial=1) for side in (rows, columns)]
        held = getattr(self._local, "size", (0, 0))
        if needed[0] > held[0] or needed[1] > held[1]:
            self._local.size = np.maximum(needed, held).tolist()
            self._local.tile = _new_tile(self._rules, *self._local.size)
        return self._local.tile


def fill(out: np.ndarray, pairs: Pairs, scoring: Scoring, share: bool, threads: int) -> None:
    """Writes the distance of each pair to `out`. See `Aligner` for `share`."""
    # With long sequences, sorting more of them together gains more than cache misses cost.
    squares = pairs.squares(widening=8 if pairs.lengths.mean() > 2 * LONG else 1)
    sequences, offsets = pairs.sequences, pairs.offsets
    aligner = Aligner(pairs, scoring, share)
    sides = {side for square in squares for side in square}
    ordered = {side: _alike_together(side, aligner, threads) for side in sides}
    ranks = np.zeros(len(sequences), np.int32)
    for side, members in ordered.items():
        ranks[members] = side

    def work(panels: Panels) -> None:
        scatter(panels, aligner.align(panels), offsets, out)

    tasks = (
        panels
        for rows, columns in squares
        for panels in _tasks(ordered[rows], ordered[columns], ranks, pairs.lengths, threads)
    )
    for _ in in_threads(work, tasks, threads):
        pass


def _alike_together(side: range, aligner: Aligner, threads: int) -> np.ndarray:
    """An order in which neighbours fill a tile evenly and share a narrow band.

    That is by length; but a tile's band is that of its farthest pair, so where there is much work
    the sequences far from the rest, as judged from a few landmarks, are first set apart.
    """
    sequences, lengths = aligner.sequences, aligner.packed.lengths
    members = np.array(sorted(side, key=lambda i: (len(sequences[i]), sequences[i])), np.int32)
    short, long = lengths[members[[len(side) // 10, -1 - len(side) // 10]]]
    if len(side) < MANY or short < LONG or long > 1.5 * short:
        return members
    landmarks = members[np.linspace(0, len(side), COLUMNS + 2).astype(int)[1:-1]]
    ranks = np.isin(np.arange(len(sequences)), landmarks).astype(np.int32)

    def remoteness(rows: np.ndarray) -> np.ndarray:
        tiles, columns = np.arange(len(rows) + 1), np.tile(landmarks, (len(rows), 1))
        best = aligner.align(Panels(rows, tiles, columns, ranks, np.full(len(rows), FAR)))
        return np.median(best.reshape(-1, COLUMNS, ROWS), axis=1).ravel()

    shares = np.array_split(groups(members, ROWS), min(2 * threads, MANY // ROWS))
    remote = np.concatenate(list(in_threads(remoteness, shares, threads)))[-len(side) :]
    return members[np.quantile(remote, [0.5, 0.9]).searchsorted(remote).argsort(kind="stable")]


def _tasks(
    rows: np.ndarray, columns: np.ndarray, ranks: np.ndarray, lengths: np.ndarray, threads: int
) -> Iterator[Panels]:
    """Runs of tiles. They shrink toward the end, so that the threads finish together."""
    row_groups, column_groups = groups(rows, ROWS)[::-1].copy(), groups(columns, COLUMNS)
    ceilings = np.full(len(row_groups), FAR)
    first_rank = np.where(row_groups >= 0, ranks[row_groups], FAR).min(axis=1)
    panel, group = np.nonzero(first_rank[:, None] < ranks[column_groups[:, -1]])
    cells = (lengths[row_groups[panel, -1]] + 16.0) * (lengths[column_groups[group, -1]] + 16.0)
    done = np.cumsum(cells)
    start = 0
    while start < len(panel):
        left = done[-1] - done[start]
        share = min(MOST_CELLS, max(left / (2 * threads), 2e5))
        stop = min(start + MOST_TILES, int(np.searchsorted(done, done[start] + share)))
        tiles = np.searchsorted(panel[start:stop], np.arange(len(row_groups) + 1))
        yield Panels(row_groups, tiles, column_groups[group[start:stop]], ranks, ceilings)
        start = stop


def pairs_at(panels: Panels, lanes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and column sequences at flat positions in what `Aligner.align` returns."""
    panel = np.searchsorted(panels.tiles, lanes // LANES, side="right") - 1
    return panels.rows[panel, lanes % ROWS], panels.columns.ravel()[lanes // ROWS]


def groups(members: np.ndarray, size: int) -> np.ndarray:
    """`members` in lines of `size`. The gap is left at the start, among the shortest."""
    filler = np.full(-len(members) % size, NOBODY)
    return np.concatenate([filler, members]).astype(np.int32).reshape(-1, size)


def _pack(pairs: Pairs, scoring: Scoring) -> tuple[Sequences, int]:
    """The packed sequences, and the pages that their alphabet needs."""
    strands = [*pairs.sequences]
    if scoring.strand == "both":
        strands += map(reverse_complement, pairs.sequences)
    text = (PADDING * 16).join([*strands, b""])
    others = text.translate(None, PADDING + b"ACGT")
    alphabet = PADDING + b"ACGT" + bytes(code for code in range(256) if code in others)
    codes = text.translate(bytes.maketrans(alphabet, bytes(range(len(alphabet)))))

    letters = list(alphabet)
    matches = np.zeros((32, 32), np.uint8)
    matches[: len(letters), : len(letters)] = scoring.matches[np.ix_(letters, letters)]
    matches[0] = matches[:, 0] = 1
    sizes = np.resize(pairs.lengths + 16, len(strands))
    starts = (np.cumsum(sizes) - sizes).reshape(-1, len(pairs.sequences))
    packed = Sequences(
        np.frombuffer(codes, np.uint8), starts, pairs.lengths, matches.view(np.uint64)
    )
    return packed, 1 if len(alphabet) <= 16 else 2


def _new_tile(rules: Rules, height: int, width: int) -> Tile:
    rows = height + rules.strip_rows
    columns = rows + width + max(rules.row_overhang, rules.column_overhang) + 16
    return Tile(
        _aligned(rows * rules.pages * WIDTH // 8, np.uint64),
        _aligned(columns * COLUMNS, np.uint8),
        _aligned(columns * 2 * rules.gap * WIDTH // 8, np.int64),
        np.empty((2, COLUMNS), np.int64),
        np.empty(COLUMNS, np.int64),
        *(_aligned(LANES, np.int32) for _ in range(8)),
    )


def _aligned(size: int, dtype: type) -> np.ndarray:
    """An empty array that starts a cache line, so that no vector straddles two."""
    nbytes = size * np.dtype(dtype).itemsize
    raw = np.empty(nbytes + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + nbytes].view(dtype)
