"""Panels: one group of row sequences against many column sequences, a tile at a time."""

from typing import NamedTuple

import numpy as np

from dendroseq.compiling import compiled, helper, int64, uint64
from dendroseq.pairwise.kernel.band import FAR, Rules, Tile
from dendroseq.pairwise.kernel.lanes import set_column
from dendroseq.pairwise.kernel.search import open_lanes, search
from dendroseq.pairwise.kernel.vectors import COLUMNS, LANES, ROWS, WIDTH

NOBODY = -1  # fills up a group; as an index it reads the last sequence, which does no harm


class Sequences(NamedTuple):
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
    sequences: Sequences,
    panels: Panels,
    tile: Tile,
    least_fill: float,
    best: np.ndarray,
    skipped: np.ndarray,
) -> None:
    """Sets `best` (tiles, LANES) to each wanted pair's distance, or the ceiling if that is less.

    A tile whose pairs would fill less than `least_fill` of it is marked in `skipped` instead.
    """
    codes = int64(sequences.codes.ctypes.data)
    for panel in range(len(panels.rows)):
        if panels.tiles[panel] == panels.tiles[panel + 1]:
            continue
        rows = panels.rows[panel]
        for lane in range(LANES):
            row = rows[lane % ROWS]
            tile.row_rank[lane] = FAR if row == NOBODY else panels.ranks[row]
            tile.row_length[lane] = sequences.lengths[row]
        tabled, likely = int64(0), int64(FAR)
        for t in range(panels.tiles[panel], panels.tiles[panel + 1]):
            for c in range(COLUMNS):
                column = panels.columns[t, c]
                rank, length = panels.ranks[column], sequences.lengths[column]
                set_column(tile.column_rank.ctypes.data, c, -1 if column == NOBODY else rank)
                set_column(tile.column_length.ctypes.data, c, length)
                tile.column_lengths[c] = length
                for strand in range(len(sequences.starts)):
                    tile.column_starts[strand, c] = codes + sequences.starts[strand, column]
            height, width, spread, fill = open_lanes(tile, panels.ceilings[panel], best[t])
            skipped[t] = fill < least_fill
            if skipped[t]:
                continue
            height += -height % rules.strip_rows
            if tabled < height:
                _table_rows(sequences, rows, rules.pages, tile.table, tabled, height)
                tabled = height
            needed = search(rules, ways, tile, height, width, spread, likely, best[t])
            likely = needed + needed // 16 + 4


@helper
def _table_rows(
    sequences: Sequences, rows: np.ndarray, pages: int, table: np.ndarray, start: int, stop: int
) -> None:
    """For each position, page and letter: a bit for each row sequence that matches it there."""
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


@compiled
def scatter(panels: Panels, best: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """Puts the pair of sequences i < j at `out[offsets[i] + j]`."""
    for panel in range(len(panels.rows)):
        for t in range(panels.tiles[panel], panels.tiles[panel + 1]):
            for r in range(ROWS):
                row = panels.rows[panel, r]
                if row == NOBODY:
                    continue
                for c in range(COLUMNS):
                    column = panels.columns[t, c]
                    if column != NOBODY and panels.ranks[row] < panels.ranks[column]:
                        at = offsets[min(row, column)] + max(row, column)
                        out[uint64(at)] = best[t, uint64(c * ROWS + r)]
