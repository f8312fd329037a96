"""Panels: one group of row sequences against many column sequences, a tile at a time."""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64, uint64
from dendroseq.pairwise.kernel.band import FAR, Rules, Tile, sweep_even
from dendroseq.pairwise.kernel.lanes import guess_column, set_column
from dendroseq.pairwise.kernel.search import SHORT, open_lanes, search
from dendroseq.pairwise.kernel.vectors import COLUMNS, LANES, ROWS, WIDTH

NOBODY = -1  # fills up a group; as an index it reads the last sequence, which does no harm
FADING = 0.97  # of a margin, with each tile that did not need it


class Packed(NamedTuple):
    codes: np.ndarray  # all letters as small numbers, with 16 of padding after each sequence
    starts: np.ndarray  # (strands, sequences)
    lengths: np.ndarray
    matches: np.ndarray  # per code: a byte for each code, 1 if they match, read as uint64


class Panels(NamedTuple):
    """Panel p is `rows[p]` against `columns[t]` for each t in `range(tiles[p], tiles[p + 1])`."""

    rows: np.ndarray  # (panels, ROWS) indexes of sequences
    tiles: np.ndarray
    columns: np.ndarray  # (tiles, COLUMNS)
    ranks: np.ndarray  # per sequence: a pair is wanted if its row ranks before its column
    ceilings: np.ndarray  # per panel: distances from here on are reported as this


@compiled
def align_panels(
    rules: Rules,
    ways: np.ndarray,
    sequences: Packed,
    points: np.ndarray,
    panels: Panels,
    tile: Tile,
    least_fill: float,
    best: np.ndarray,
    skipped: np.ndarray,
) -> None:
    """Sets `best` (tiles, LANES) to each wanted pair's distance, or the ceiling if that is less.

    A tile whose pairs would fill less than `least_fill` of it is marked in `skipped` instead.
    `points` are those of `landmarks.embed`, or empty.
    """
    codes, axes = int64(sequences.codes.ctypes.data), points.shape[1]
    whole = rules.row_overhang == rules.column_overhang == 0
    for panel in range(len(panels.rows)):
        if panels.tiles[panel] == panels.tiles[panel + 1]:
            continue
        rows, ceiling = panels.rows[panel], panels.ceilings[panel]
        shortest, tallest = int64(FAR), int64(0)
        for r in range(ROWS):
            row, length = rows[r], sequences.lengths[rows[r]]
            shortest, tallest = min(shortest, length), max(tallest, length)
            for c in range(COLUMNS):
                tile.row_rank[c * ROWS + r] = FAR if row == NOBODY else panels.ranks[row]
                tile.row_length[c * ROWS + r] = length
            for axis in range(axes):
                tile.row_points[axis * ROWS + r] = points[row, axis]
        is_even = whole and 0 < shortest == tallest <= SHORT
        tabled, likely = int64(0), float(FAR)
        for t in range(panels.tiles[panel], panels.tiles[panel + 1]):
            columns, narrowest, widest = panels.columns[t], FAR, int64(0)
            for c in range(COLUMNS):
                tile.column_lengths[c] = length = sequences.lengths[columns[c]]
                narrowest, widest = min(narrowest, length), max(widest, length)
            for strand in range(len(sequences.starts)):
                for c in range(COLUMNS):
                    tile.column_starts[strand, c] = codes + sequences.starts[strand, columns[c]]
            if is_even and 0 < narrowest == widest <= 2 * SHORT:
                if tabled < tallest:
                    tabled = _table_rows(rules, sequences, rows, tile.table, tabled, tallest)
                for lane in range(LANES):
                    best[t, lane] = ceiling
                for strand in range(len(sequences.starts)):
                    sweep_even(Rules(strand, *rules[1:]), tile, tallest, widest, ceiling, best[t])
                continue

            for c in range(COLUMNS):
                rank = -1 if columns[c] == NOBODY else panels.ranks[columns[c]]
                set_column(tile.column_rank.ctypes.data, c, rank)
                set_column(tile.column_length.ctypes.data, c, tile.column_lengths[c])
                if axes:
                    point = points[columns[c]].ctypes.data
                    guess_column(
                        tile.guess.ctypes.data, c, tile.row_points.ctypes.data, point, axes
                    )
            height, width, spread, fill = open_lanes(tile, ceiling, best[t])
            skipped[t] = fill < least_fill
            if skipped[t]:
                continue
            if tabled < height:
                tabled = _table_rows(rules, sequences, rows, tile.table, tabled, height)
            height += -height % rules.strip_rows
            needed = search(
                rules, ways, tile, height, width, spread, int(likely), axes > 0, best[t]
            )
            if axes:  # the guesses' errors are noise, so the worst of the recent ones counts
                likely = max(1.25 * needed + 2, FADING * likely if likely < FAR else 0.0)
            else:
                likely = 1.06 * needed + 4


@helper
def _table_rows(
    rules: Rules, sequences: Packed, rows: np.ndarray, table: np.ndarray, start: int, height: int
) -> int:
    """For each position, page and letter: a bit for each row sequence that matches it there.

    Extends the table from `start` to whole strips of this height, and returns where it ends.
    """
    pages, stop = rules.pages, height + -height % rules.strip_rows
    for part in range(ROWS // 8):
        for page in range(pages):
            for position in range(start, stop):
                low = high = uint64(0)
                for bit in range(8):
                    row = rows[8 * part + bit]
                    at = sequences.starts[0, row] + min(position, sequences.lengths[row])
                    code = sequences.codes[uint64(at)]
                    low |= sequences.matches[code, 2 * page] << uint64(bit)
                    high |= sequences.matches[code, 2 * page + 1] << uint64(bit)
                word = uint64((position * pages + page) * (WIDTH // 8) + 2 * part)
                table[word], table[word + uint64(1)] = low, high
    return stop


@compiled
def scatter(panels: Panels, best: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """Puts the pair of sequences i < j at `out[offsets[i] + j]`."""
    ranks = panels.ranks
    for panel in range(len(panels.rows)):
        rows, last_row = panels.rows[panel], NOBODY
        for r in range(ROWS):
            last_row = max(last_row, rows[r])
        for t in range(panels.tiles[panel], panels.tiles[panel + 1]):
            columns, lanes = panels.columns[t], best[t]
            # Groups are in order of rank, with any filler first. Most tiles need no further test.
            is_full = min(rows[0], columns[0]) > NOBODY and ranks[rows[-1]] < ranks[columns[0]]
            for c in range(COLUMNS):
                column = columns[c]
                if is_full and column >= last_row:
                    for r in range(ROWS):
                        out[uint64(offsets[uint64(rows[r])] + column)] = lanes[c * ROWS + r]
                    continue
                for r in range(ROWS):
                    row = rows[r]
                    if is_full or (min(row, column) > NOBODY and ranks[row] < ranks[column]):
                        at = offsets[uint64(min(row, column))] + max(row, column)
                        out[uint64(at)] = lanes[c * ROWS + r]
