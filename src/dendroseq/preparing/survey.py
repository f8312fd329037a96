"""What kind of input this is, judged by how every sequence lies on the reference."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from dendroseq.condensed import evenly
from dendroseq.preparing.alignment import align, gains_by_gaps, is_near_identical
from dendroseq.preparing.anchors import Chain, Index, chain, needs_gaps
from dendroseq.preparing.reference import reference_of
from dendroseq.reading.columns import GAP, is_called
from dendroseq.reading.dataset import Dataset
from dendroseq.reading.letters import ambiguous_count
from dendroseq.settings import Settings

GENOME = 2500  # letters, from which the median record is taken for a genome
MARKER = 500, 5000  # letters of a whole record; shorter ones are amplicons, with fixed ends
MOST = 0.8  # of the sequences
RAGGED = 10  # letters, more than an indel near an end accounts for
ROUGH = 0.002  # runs of gaps per column
PARTIAL = 0.08  # of a marker's length


def is_of_genomes(dataset: Dataset, settings: Settings) -> bool:
    return bool(settings.preset == "outbreak" or np.median(dataset.lengths) >= GENOME)


class Survey:
    """Finds out no more than it is asked. Most inputs are told by their lengths alone."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self._dataset, self._settings = dataset, settings
        self.of_genomes = is_of_genomes(dataset, settings)
        self._whole = np.quantile(dataset.lengths, 0.95, method="higher")

    @cached_property
    def reference(self) -> tuple[str, bytes]:
        return reference_of(self._dataset, self._settings)

    @cached_property
    def chains(self) -> list[Chain]:
        either_strand = self._settings.strand != "plus"
        return [chain(one, self._index, either_strand) for one in self._dataset.sequences]

    def aligned(self, row: int) -> np.ndarray | None:
        return align(self.chains[row], self._index.letters, self.of_genomes)

    def are_flawed_genomes(self) -> bool:
        """Near-identical, with Ns or ragged ends."""
        if not self.of_genomes or len(self._dataset) < 2:
            return False
        alike = [one for one in self.chains if is_near_identical(one, self._index.letters)]
        if len(alike) < max(2, int(MOST * len(self.chains))):
            return False
        flawed = any(map(ambiguous_count, self._dataset.sequences))
        return flawed or _raggedness(list(map(_ends, alike))).max() >= RAGGED

    def are_whole_and_partial(self) -> bool:
        """Of one marker, with lengths that differ at the ends far more than by indels."""
        if not MARKER[0] <= self._whole <= MARKER[1]:
            return False
        if len(self._dataset.alignment):
            called = is_called(self._dataset.alignment)
            before = np.column_stack([called.argmax(axis=1), called[:, ::-1].argmax(axis=1)])
            # Counted in the letters that most have, since an alignment may be mostly gaps.
            usual = np.append(0, (2 * called.sum(axis=0) >= len(called)).cumsum())
            ends = np.column_stack([usual[before[:, 0]], usual[-1 - before[:, 1]]])
            return np.ptp(ends[:, 1] - ends[:, 0]) >= PARTIAL * self._whole
        related = list(filter(self._lies_along, self.chains))
        if len(related) < max(2, MOST * len(self.chains)):
            return False
        ragged = _raggedness(list(map(_ends, related)))
        indels = sum(np.abs(np.diff(one.diagonals)).sum() for one in related)
        return ragged.max() >= PARTIAL * self._whole and ragged.sum() > 3 * indels

    def need_aligning(self, lines: np.ndarray) -> bool:
        """Whether sequences of one length differ far less with gaps than as they stand."""
        reference = self._index.letters
        return any(
            needs_gaps(line, reference)
            and (aligned := self.aligned(row)) is not None
            and gains_by_gaps(line, aligned, reference)
            for row, line in enumerate(lines)
        )

    def is_rough(self, lines: np.ndarray) -> bool:
        """Whether a quarter of the aligned records have so many gaps as to leave doubt."""
        some = (lines[row] for row in evenly(len(lines), 200))
        gaps = [(np.count_nonzero(np.diff(line == GAP)) / 2 - 2) / len(line) for line in some]
        return bool(np.quantile(gaps, 0.75) > ROUGH)

    @cached_property
    def _index(self) -> Index:
        return Index.of(self.reference[1])

    def _lies_along(self, found: Chain) -> bool:
        """Whether it matches the reference from about end to end, and not in one conserved part."""
        if found.matched < 4 * self._index.k:
            return False
        (start, _, _), (last, _, length) = found.blocks[[0, -1]].tolist()
        called = np.flatnonzero(is_called(found.letters))
        opposite = min(found.overlap(len(self._index.letters)), called[-1] - called[0])
        return last + length - start >= 0.6 * opposite


def _ends(found: Chain) -> tuple[int, int]:
    """Where its first and last called letters lie on the reference, or beyond it."""
    called = is_called(found.letters)
    first, last = found.diagonals[[0, -1]].tolist()
    return first + int(called.argmax()), last + len(called) - int(called[::-1].argmax())


def _raggedness(ends: Sequence[tuple[int, int]]) -> np.ndarray:
    """Per sequence, the letters by which its two ends miss the usual ones."""
    return np.abs(ends - np.quantile(ends, 0.5, axis=0, method="lower")).sum(axis=1)
