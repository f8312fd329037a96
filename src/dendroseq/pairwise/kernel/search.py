"""Which bands to sweep a tile in. These choices cost or save time and never change a result.

A sweep's *margin* is how many gaps above the guess at its distance each lane is searched. A lane
is proven once a sweep has covered every score below its best.
"""

import numpy as np

from dendroseq.compiling import helper, int32, int64
from dendroseq.pairwise.kernel.band import FAR, IDLE, Rules, Tile, least_score, sweep
from dendroseq.pairwise.kernel.vectors import LANES

# A *scout* is a sweep in a thin band. It finds most best alignments, and their scores then narrow
# the sweep that proves them. It costs its width, so it pays only before a band several times wider.
SCOUT_WIDTH = 1.25  # times the root of the length: gaps fall like a random walk, and stray as far
WORTH_A_SCOUT = 5  # times wider, where nothing is known of the tile
WORTH_A_SCOUT_IF_KNOWN = 12  # the margin of the tile before is nearly as good as a scout's
WORTH_ANOTHER = 16  # times wider than the last scout: then one 4 times as wide adds only a quarter
SPREAD_COST = 4  # a scout spans the lanes' end diagonals too, and never narrows
SHORT = 40  # letters, up to which opening a second sweep costs more than any band saves
UNRELATED = 2 / 3  # edits per letter: unrelated DNA needs about 0.53


@helper
def open_lanes(tile: Tile, ceiling: int, best: np.ndarray) -> tuple[int, int, int, float]:
    """Starts `best` at the ceiling for wanted pairs, and at 0 for the other lanes.

    Over the wanted pairs, returns the longest row and column sequence, the span of the diagonals
    that they start and end on, and the share of the tile's cells that they fill.
    """
    height = width = int32(1)
    lowest = highest = int32(0)
    cells = 0
    for lane in range(LANES):
        wanted = int32(-1 if tile.row_rank[lane] < tile.column_rank[lane] else 0)  # a bit mask
        rows = int32(tile.row_length[lane] & wanted)
        columns = int32(tile.column_length[lane] & wanted)
        best[lane], tile.end[lane] = ceiling & wanted, columns - rows
        lowest, highest = min(lowest, int32(columns - rows)), max(highest, int32(columns - rows))
        height, width, cells = max(height, rows), max(width, columns), cells + rows * columns
    return int64(height), int64(width), highest - lowest, cells / LANES / height / width


@helper
def search(
    rules: Rules,
    ways: np.ndarray,
    tile: Tile,
    height: int,
    width: int,
    spread: int,
    likely: int,
    guessed: bool,
    best: np.ndarray,
) -> int:
    """Lowers `best` to the distances, and returns the margin that it took to prove them.

    Each line of `ways` is a way to align a pair: its strand, and the free overhangs of row and
    column. `likely` is a margin that will probably do. Unless `tile.guess` is `guessed` already,
    it becomes the least possible score.
    """
    shorter, everything = min(height, width), FAR // rules.gap
    worth = WORTH_A_SCOUT if likely == FAR else WORTH_A_SCOUT_IF_KNOWN
    likely = min(likely, int(UNRELATED * shorter))
    scout = int(SCOUT_WIDTH * np.sqrt(shorter)) + 1
    for lane in range(LANES):
        guess = min(tile.guess[lane], int32(best[lane] - 1)) if guessed else int32(0)
        tile.guess[lane] = max(guess, least_score(rules, tile.end[lane]))
    tried, needed = int64(-1), _margin_needed(rules, tile, best)
    while tried < min(needed, everything):
        expected = min(needed, likely)
        if shorter <= SHORT:
            margin, narrowing = everything, True
        elif guessed and tried < 0:
            margin, narrowing = min(likely, 2 * scout), True
        elif guessed:  # a lane may have found no score at all, and must not open the whole matrix
            margin, narrowing = 4 * tried + scout, True
        elif tried < 0 and ways[0, 1] > scout:
            # A scout would carry the long free ends all the way; near twins shed them at once.
            margin, narrowing = scout // 2, True
        elif tried < scout and expected > worth * scout + SPREAD_COST * spread:
            margin, narrowing = scout, False
        elif tried >= scout and expected > WORTH_ANOTHER * (tried + spread):
            margin, narrowing = 4 * tried, False
        elif tried < likely < 0.9 * needed:  # a guess that may fail must save a tenth at least
            margin, narrowing = likely, True
        else:
            margin, narrowing = everything, True
        for way in range(len(ways)):
            turned = Rules(ways[way, 0], ways[way, 1], ways[way, 2], *rules[3:])
            if _set_bounds(turned, tile, tried, margin, best):
                sweep(turned, tile, height, narrowing, best)
        tried, needed = margin, _margin_needed(rules, tile, best)
    return needed


@helper
def _set_bounds(rules: Rules, tile: Tile, tried: int, margin: int, best: np.ndarray) -> bool:
    """Returns whether any lane could still beat its best in this way."""
    # Where only one sequence may overhang, it has to be the longer one.
    first_end = int32(0 if rules.column_overhang > rules.row_overhang else -FAR)
    last_end = int32(0 if rules.column_overhang < rules.row_overhang else FAR)
    searched, wanted = int32(rules.gap * tried), int32(rules.gap * margin)
    widest = int32(IDLE)
    for lane in range(LANES):
        end, guess, better = tile.end[lane], tile.guess[lane], int32(best[lane] - 1)
        covered = int32(least_score(rules, end) - 1) if tried < 0 else int32(guess + searched)
        busy = (better > covered) & (end >= first_end) & (end <= last_end)
        tile.bound[lane] = min(better, int32(guess + wanted)) if busy else int32(IDLE)
        widest = max(widest, tile.bound[lane])
    return widest >= 0


@helper
def _margin_needed(rules: Rules, tile: Tile, best: np.ndarray) -> int:
    """The margin that covers every score below each lane's best; negative if there is none."""
    most = int32(0)
    for lane in range(LANES):
        most = max(most, int32(best[lane] - tile.guess[lane]))
    return (most - 2) // rules.gap + 1 if most else -1
