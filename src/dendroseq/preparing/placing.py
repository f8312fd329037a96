"""Which records build no tree: those that would be close to many, or unknown to some.

Afterwards every pair of rows has a known distance, so no later stage has to think about it.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.pairwise.sites import Sites
from dendroseq.reading.columns import is_called
from dendroseq.reading.dataset import LEFT_OUT, Dataset, Placed, with_note
from dendroseq.reading.letters import ambiguous_count
from dendroseq.settings import Settings

NEARLY_WHOLE = 0.85
MOSTLY = 0.9
OVERLAPS = 5  # a record with this many times `min_overlap` called sites is no fragment
LETTERS_AT_ONCE = 2**20

Reasons = dict[int, str]
"""The rows to be placed, and why."""


def unknown_shares(dataset: Dataset, by_site: bool) -> np.ndarray:
    """Per row, the share of its letters that `max_ambiguous` limits."""
    shares = np.zeros(len(dataset))
    for row in Pairs(dataset.sequences).ambiguous.tolist():
        sequence = dataset.sequences[row]
        inside, overall = sequence.strip(b"N"), ambiguous_count(sequence) / len(sequence)
        # Site distances pass over unknown ends. In an edit distance those match anything.
        ends_count = overall > (MOSTLY if by_site else 1 - NEARLY_WHOLE)
        shares[row] = overall if ends_count else ambiguous_count(inside) / len(inside)
    return shares


def fragments(called: np.ndarray, usual: int, settings: Settings, of_genomes: bool) -> Reasons:
    """They lack the sites at which others differ, and so would be close to them all."""
    share = min(NEARLY_WHOLE if of_genomes else 0.5, 1 - settings.most_unknown)
    least = min(share * usual, OVERLAPS * (settings.min_overlap or 0))
    return {
        row: f"a fragment with {called[row]:,} called sites, where {usual:,} are usual"
        for row in np.flatnonzero(called < least).tolist()
    }


def incomparable(
    alignment: np.ndarray, rows: np.ndarray, called: np.ndarray, settings: Settings
) -> Reasons:
    """Enough of `rows` that no unknown pair is left. Those in the fewest such pairs stay."""
    least = settings.min_overlap or 1
    scoring = replace(Scoring.of(settings), min_overlap=least)
    sure = np.zeros(len(rows), bool)  # any pair may be too far apart for a correction
    if settings.distance == "snp":
        sure = _share_enough(alignment, rows, least)
    rows, counts = rows[(~sure).argsort(kind="stable")], np.zeros(len(rows), np.int64)
    for row, partners in _unknown_pairs(alignment, rows, int(sure.sum()), scoring):
        counts[row] += len(partners)
        counts[partners] += 1
    rows, counts = rows[counts > 0], counts[counts > 0]
    rows, stays = rows[np.lexsort((rows, -called[rows], counts))], np.ones(len(rows), bool)
    for row, partners in _unknown_pairs(alignment, rows, 0, scoring):
        stays[partners] &= not stays[row]
    reason = f"it shares under {least:,} called sites with some records"
    reason += f", or is too far from them for {settings.distance}" * (settings.distance != "snp")
    return dict.fromkeys(rows[~stays].tolist(), reason)


def set_aside(dataset: Dataset, reasons: Reasons) -> Dataset:
    """The dataset without these rows, and with their records as placed ones."""
    records, leaves = dataset.records, np.isin(np.arange(len(dataset)), list(reasons))
    placed = records.kept[leaves[records.kept_rows]]
    notes, numbers = list(records.notes), np.where(leaves, LEFT_OUT, (~leaves).cumsum() - 1)
    for record, row in zip(placed.tolist(), records.rows[placed].tolist(), strict=True):
        notes[record] = with_note(notes[record], f"placed: {reasons[row]}")
    aligned = slice(len(dataset.alignment))
    return replace(
        dataset,
        records=replace(records, notes=notes, rows=np.append(numbers, LEFT_OUT)[records.rows]),
        sizes=dataset.sizes[~leaves],
        names=list(compress(dataset.names, ~leaves)),
        sequences=list(compress(dataset.sequences, ~leaves)),
        spellings={int(numbers[row]): s for row, s in dataset.spellings.items() if not leaves[row]},
        alignment=dataset.alignment[~leaves[aligned]],
        placed=Placed(
            placed,
            (leaves.cumsum() - 1)[records.rows[placed]],
            list(compress(dataset.sequences, leaves)),
            dataset.alignment[leaves[aligned]],
        ),
    )


def _share_enough(alignment: np.ndarray, rows: np.ndarray, least: int) -> np.ndarray:
    """Which rows call so much of the commonly called sites that any two must share `least`."""
    parts = np.array_split(
        rows, min(len(rows), 1 + len(rows) * alignment.shape[1] // LETTERS_AT_ONCE)
    )
    depth = sum(is_called(alignment[part]).sum(axis=0, dtype=np.int32) for part in parts)
    common = 2 * depth >= len(rows)
    calls = np.array([np.count_nonzero(is_called(alignment[row]) & common) for row in rows])
    return 2 * calls >= np.count_nonzero(common) + least


def _unknown_pairs(
    alignment: np.ndarray, rows: np.ndarray, first: int, scoring: Scoring
) -> Iterator[tuple[int, np.ndarray]]:
    """Places in `rows`: one, and later ones from `first` on. Each is done as a later one first."""
    if len(rows) <= max(first, 1):
        return
    sites = Sites(Pairs([alignment[row] for row in rows]), scoring, 1)
    for columns in sites.tiles(first):
        for start, distances in sites.against(columns):
            unknown = np.isnan(distances)
            for line in np.flatnonzero(unknown.any(axis=1)).tolist():
                partners = columns.start + np.flatnonzero(unknown[line])
                yield start + line, partners[partners > start + line]
