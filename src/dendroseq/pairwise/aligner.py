"""Packs sequences for the kernel, and gives each thread its working memory."""

import threading

import numpy as np

from dendroseq.pairwise import landmarks, scalar
from dendroseq.pairwise.kernel.band import Rules, Tile
from dendroseq.pairwise.kernel.panel import (
    NOBODY,
    Packed,
    Panels,
    align_panels,
)
from dendroseq.pairwise.kernel.search import SHORT
from dendroseq.pairwise.kernel.strip import compile_strip
from dendroseq.pairwise.kernel.vectors import COLUMNS, LANES, ROWS, WIDTH
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import reverse_complement

PADDING = b"\0"
STAGE_ROWS = 64
ROOMY = 10_000  # letters, up to which working memory is small anyway
MOST_TILES = 2**20 // LANES  # in one call: with fewer, threads wait for each other in Python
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
        self._longest = int(self.packed.lengths.max())
        shorter, longer = scoring.overhangs(self._longest)
        stage_rows = STAGE_ROWS // strip.rows * strip.rows
        self._rules = Rules(
            0,
            shorter,
            longer,
            scoring.mismatch,
            scoring.gap,
            pages,
            strip.address,
            strip.rows,
            stage_rows,
        )
        overhangs = {(shorter, longer), (longer, shorter)}
        strands = range(len(self.packed.starts))
        self._ways = np.array([(strand, *pair) for strand in strands for pair in sorted(overhangs)])
        self._local = threading.local()
        self.points = np.empty((0, 0), np.float32)  # see `landmarks.embed`; they only save time

    def align(self, panels: Panels) -> np.ndarray:
        """(tiles, LANES): each wanted pair's distance, or its panel's ceiling if that is less."""
        best = _aligned(len(panels.columns) * LANES, np.int32).reshape(-1, LANES)
        skipped = np.zeros(len(best), bool)
        align_panels(
            self._rules,
            self._ways,
            self.packed,
            self.points,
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
        """This thread's. Beside long sequences, it grows to what the panels need and no further."""
        needed = [self._longest] * 2
        if self._longest > ROOMY:
            rows, columns = (side[side != NOBODY] for side in (panels.rows, panels.columns))
            rows = rows[panels.ranks[rows] < panels.ranks[columns].max(initial=0)]
            needed = [self.packed.lengths[side].max(initial=1) for side in (rows, columns)]
        held = getattr(self._local, "size", (-1, -1))
        if needed[0] > held[0] or needed[1] > held[1]:
            self._local.size = np.maximum(needed, held).tolist()
            self._local.tile = _new_tile(self._rules, *self._local.size)
        return self._local.tile


def pairs_at(panels: Panels, lanes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and column sequences at flat positions in what `Aligner.align` returns."""
    panel = np.searchsorted(panels.tiles, lanes // LANES, side="right") - 1
    return panels.rows[panel, lanes % ROWS], panels.columns.ravel()[lanes // ROWS]


def groups(members: np.ndarray, size: int) -> np.ndarray:
    """`members` in lines of `size`. The gap is left at the start, among the shortest."""
    filler = np.full(-len(members) % size, NOBODY)
    return np.concatenate([filler, members]).astype(np.int32).reshape(-1, size)


def _pack(pairs: Pairs, scoring: Scoring) -> tuple[Packed, int]:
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
    packed = Packed(np.frombuffer(codes, np.uint8), starts, pairs.lengths, matches.view(np.uint64))
    return packed, 1 if len(alphabet) <= 16 else 2


def _new_tile(rules: Rules, height: int, width: int) -> Tile:
    rows = max(height, SHORT) + rules.strip_rows
    columns = rows + max(width, 2 * SHORT) + max(rules.row_overhang, rules.column_overhang) + 16
    return Tile(
        _aligned(rows * rules.pages * WIDTH // 8, np.uint64),
        _aligned(columns * COLUMNS, np.uint8),
        _aligned(columns * 2 * rules.gap * WIDTH // 8, np.int64),
        np.empty((2, COLUMNS), np.int64),
        np.empty(COLUMNS, np.int64),
        _aligned((landmarks.MOST_AXES + 1) * ROWS, np.float32),
        np.zeros(LANES, np.int32),
        *(_aligned(LANES, np.int32) for _ in range(9)),
    )


def _aligned(size: int, dtype: type) -> np.ndarray:
    """An empty array that starts a cache line, so that no vector straddles two."""
    nbytes = size * np.dtype(dtype).itemsize
    raw = np.empty(nbytes + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + nbytes].view(dtype)
