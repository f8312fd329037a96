"""One tile, swept strip by strip inside a band of diagonals (Ukkonen 1985).

Diagonal k holds the cells where `column - row == k`. Past its end a sequence is padded with a
letter that matches all, so a lane's score runs on unchanged along its diagonals, and every lane
is read off the tile's last row.

Each lane comes with a bound. A cell matters only if its score, plus the gaps still needed to reach
a diagonal where the lane may end, is within that bound; the band shrinks as diagonals stop
mattering. Scores outside it count as rising by a gap a step. So a lane's result is always the cost
of a real alignment, and it is the distance whenever the distance is within the bound.
"""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import helper, inlined, int32, int64, uint64
from dendroseq.pairwise.kernel.lanes import count_planes, transpose
from dendroseq.pairwise.kernel.strip import run_strip
from dendroseq.pairwise.kernel.vectors import COLUMNS, LANES, WIDTH

FAR = 1 << 29  # beyond any score and any diagonal
IDLE = -FAR  # the bound of a lane that has nothing to find


class Rules(NamedTuple):
    strand: int  # of the column sequences: 1 for their reverse complements
    row_overhang: int  # letters at each end of a row sequence that may overhang for free
    column_overhang: int
    mismatch: int
    gap: int
    pages: int
    strip: int  # the address of the compiled strip
    strip_rows: int
    stage_rows: int  # rows between two looks at the band: a multiple of `strip_rows`


class Tile(NamedTuple):
    """One thread's working memory."""

    table: np.ndarray  # per row of cells: which letters match each row sequence
    letters: np.ndarray  # per column of cells: the letter of each column sequence
    edge: np.ndarray  # per column of cells: the planes of the difference along its bottom
    column_starts: np.ndarray  # per strand and column sequence: an address
    column_lengths: np.ndarray
    row_points: np.ndarray  # per axis and row sequence; see `landmarks.embed`
    zeros: np.ndarray  # this and all below are per lane
    row_rank: np.ndarray
    column_rank: np.ndarray
    row_length: np.ndarray
    column_length: np.ndarray
    end: np.ndarray  # the diagonal of its last cell
    guess: np.ndarray  # at its distance; without landmarks, the least that it can be
    bound: np.ndarray
    left_saving: np.ndarray  # how far its score at the band's side is below all gaps
    right_saving: np.ndarray


@helper
def sweep(rules: Rules, tile: Tile, rows: int, narrowing: bool, best: np.ndarray) -> None:
    """Lowers `best` to what each lane finds. `rows` is a whole number of strips.

    Without `narrowing` the band keeps its width, so that lanes past their bound get a score too.
    """
    gap, planes = rules.gap, 2 * rules.gap
    edge, step = int64(tile.edge.ctypes.data), planes * WIDTH
    left_saving = int64(tile.left_saving.ctypes.data)
    right_saving = int64(tile.right_saving.ctypes.data)
    low, high, first_end, last_end = _opening_band(rules, tile)
    columns = rows + min(high, last_end)
    for lane in range(LANES):
        tile.left_saving[lane] = 0

    row = left = right = transposed = side_score = int64(0)
    while row < rows:
        stop = min(rows, row + rules.stage_rows)
        reach = max(0, min(columns, stop + high))
        level = min(rules.column_overhang, high) if row == 0 else 0
        _open_columns(rules, tile, right, reach, level)
        right, transposed = reach, _read_columns(rules, tile, transposed, reach)
        side_score += _run_strips(rules, tile, row, stop, low, high, columns)
        row = stop

        # Until no alignment can still begin on the left side, a row says nothing of later ones.
        if narrowing and row < rows and row >= min(rules.row_overhang, -low):
            first = max(0, row + low)
            count_planes(edge + left * step, (first - left) * planes, left_saving, left_saving)
            left = first
            count_planes(edge + left * step, (right - left) * planes, left_saving, right_saving)
            dead = _dead(rules, tile, tile.left_saving, side_score + gap * left, left - row)
            low = left - row + dead if dead else low
            right -= _dead(rules, tile, tile.right_saving, side_score + gap * right, right - row)
            high = right - row
            if max(low, -row) > high or low > last_end:
                return

    high = right - rows
    diagonal = min(high, max(low, first_end, -rows))
    while True:
        first = rows + diagonal
        count_planes(edge + left * step, (first - left) * planes, left_saving, left_saving)
        left = first
        following = _read_off(rules, tile, side_score + gap * left, diagonal, best)
        if diagonal == high or following == FAR:
            return
        diagonal = min(following, high)


@inlined
def sweep_even(
    rules: Rules, tile: Tile, height: int, width: int, ceiling: int, best: np.ndarray
) -> None:
    """As `sweep`, where all pairs have these two lengths and no end is free.

    The band then holds for every lane, so nothing is done lane by lane but the last subtraction.
    For short sequences that saves more than narrowing would.
    """
    gap, end, rows = rules.gap, width - height, height + -height % rules.strip_rows
    spare = min(ceiling - 1 - gap * abs(end), min(rules.mismatch, 2 * gap) * min(height, width))
    if spare < 0:
        return
    low, high = min(end, 0) - spare // (2 * gap), max(end, 0) + spare // (2 * gap)
    columns, start = rows + end, int64(0)
    _open_columns(rules, tile, start, columns, start)
    _read_columns(rules, tile, start, columns)
    all_gaps = int32(_run_strips(rules, tile, start, rows, low, high, columns) + gap * columns)
    saving = int64(tile.left_saving.ctypes.data)
    count_planes(
        int64(tile.edge.ctypes.data), 2 * gap * columns, int64(tile.zeros.ctypes.data), saving
    )
    for lane in range(LANES):
        best[lane] = min(best[lane], int32(all_gaps - tile.left_saving[lane]))


@inlined
def _run_strips(
    rules: Rules, tile: Tile, row: int, stop: int, low: int, high: int, columns: int
) -> int:
    """Between two diagonals. Returns by how much the score rises down the band's left side."""
    table, letters = int64(tile.table.ctypes.data), int64(tile.letters.ctypes.data)
    edge, step, rise = int64(tile.edge.ctypes.data), 2 * rules.gap * WIDTH, 0
    while row < stop:
        first, last = max(0, row + low), min(columns, row + rules.strip_rows + high)
        free = min(rules.strip_rows, max(0, rules.row_overhang - row)) if first == 0 else 0
        matches = table + row * rules.pages * WIDTH
        run_strip(
            rules.strip, matches, letters + first * COLUMNS, edge + first * step, last - first, free
        )
        rise += rules.gap * (rules.strip_rows - free)
        row += rules.strip_rows
    return rise


@inlined
def _read_columns(rules: Rules, tile: Tile, done: int, wanted: int) -> int:
    """Extends `tile.letters` from the columns that are done. Returns how many are done then."""
    starts, lengths = tile.column_starts[rules.strand].ctypes.data, tile.column_lengths.ctypes.data
    while done < wanted:
        transpose(starts, lengths, done, tile.letters.ctypes.data)
        done += 16
    return done


@inlined
def least_score(rules: Rules, end: int) -> int:
    """The gaps that any alignment needs to end on this diagonal."""
    free = int32(2 * max(rules.row_overhang, rules.column_overhang))
    return int32(int32(rules.gap) * max(int32(max(end, int32(-end)) - free), int32(0)))


@helper
def _opening_band(rules: Rules, tile: Tile) -> tuple[int, int, int, int]:
    """The diagonals that some lane can visit within its bound, and those where some lane ends.

    The way to a diagonal and the way from it cost a gap a step, each alone and both together.
    """
    gap = int32(rules.gap)
    lowest, highest, widest = int32(FAR), int32(-FAR), int32(0)
    first_end, last_end = int32(FAR), int32(-FAR)
    for lane in range(LANES):
        end, bound = tile.end[lane], tile.bound[lane]
        lowest = min(lowest, int32(gap * end - bound))
        highest = max(highest, int32(gap * end + bound))
        widest = max(widest, bound)
        first_end = min(first_end, end if bound >= 0 else int32(FAR))
        last_end = max(last_end, end if bound >= 0 else int32(-FAR))
    overhangs = rules.row_overhang + rules.column_overhang
    down, up, either = -lowest // gap, highest // gap, widest // gap
    low = min((down + overhangs) // 2, down + rules.column_overhang, either + rules.row_overhang)
    high = min((up + overhangs) // 2, up + rules.row_overhang, either + rules.column_overhang)
    return -low, high, first_end - rules.column_overhang, last_end + rules.row_overhang


@inlined
def _open_columns(rules: Rules, tile: Tile, start: int, stop: int, level: int) -> None:
    """Along columns that enter the band the score rises by gaps, but not over the first `level`."""
    edge, words = tile.edge, rules.gap * WIDTH // 8  # in half of a column's planes
    for word in range(uint64(2 * words * start), uint64(2 * words * stop)):
        edge[word] = 0
    for column in range(min(level, stop)):
        for word in range(words):
            edge[uint64((2 * column + 1) * words + word)] = -1


@helper
def _score_at_end(rules: Rules, end: int, score: int, diagonal: int) -> int:
    """A score on some diagonal, plus the gaps from there to where the lane may end."""
    below = int32(end - int32(rules.column_overhang + diagonal))
    above = int32(int32(diagonal - rules.row_overhang) - end)
    return int32(score + int32(rules.gap) * max(below, above, int32(0)))


@helper
def _dead(rules: Rules, tile: Tile, saving: np.ndarray, all_gaps: int, diagonal: int) -> int:
    """How many diagonals, from this one inward, can matter to no lane any more.

    A step inward lowers the score by at most a gap, and so the gaps still needed.
    """
    excess = int32(FAR)
    for lane in range(LANES):
        total = _score_at_end(rules, tile.end[lane], all_gaps - saving[lane], diagonal)
        excess = min(excess, int32(total - tile.bound[lane]))
    return max(0, (excess - 1) // (2 * rules.gap) + 1)


@helper
def _read_off(rules: Rules, tile: Tile, all_gaps: int, diagonal: int, best: np.ndarray) -> int:
    """Takes the scores on one diagonal of the last row. Returns the next one where a lane ends."""
    following, after = int32(FAR), int32(diagonal + 1)
    for lane in range(LANES):
        end, busy = tile.end[lane], tile.bound[lane] >= 0
        total = _score_at_end(rules, end, all_gaps - tile.left_saving[lane], diagonal)
        best[lane] = min(best[lane], total if busy else int32(FAR))
        waiting = busy & (int32(end + rules.row_overhang) >= after)
        next_end = max(after, int32(end - rules.column_overhang))
        following = min(following, next_end if waiting else int32(FAR))
    return following
