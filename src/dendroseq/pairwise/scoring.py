"""What a distance is: the costs, and the options that change what counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dendroseq.pairwise.matrix import Matrix, Scale
from dendroseq.reading.letters import BASES
from dendroseq.settings import Settings


@dataclass(frozen=True)
class Scoring:
    """The settings on which a raw distance depends. See `Settings` for their meaning."""

    mismatch: int = 1
    gap: int = 1
    strand: str = "plus"
    ambiguous: str = "literal"
    end_gaps: str | int = "count"
    distance: str = "edit"
    per_site: bool = False  # whether a site distance is a fraction, and not a count
    frequencies: tuple[float, ...] = ()
    min_overlap: int = 0  # with it, an unknown site distance is NaN. Rows have none

    @classmethod
    def of(cls, settings: Settings) -> Scoring:
        if settings.by_site:
            return cls(
                distance=settings.distance,
                per_site=settings.normalize,
                frequencies=settings.frequencies,
            )
        strand = "both" if settings.strand == "both" else "plus"  # reading does the orienting
        ambiguous, end_gaps = settings.ambiguous or "literal", settings.end_gaps or "count"
        return cls(settings.mismatch, settings.gap, strand, ambiguous, end_gaps)

    @property
    def by_site(self) -> bool:
        return self.distance != "edit"

    @property
    def literal(self) -> Scoring:
        """The same for sequences that hold no ambiguity code."""
        return replace(self, ambiguous="literal")

    @property
    def is_levenshtein(self) -> bool:
        """Whether letters match only themselves and every gap counts, as in rapidfuzz."""
        return not self.by_site and self.ambiguous == "literal" and self.end_gaps == "count"

    @property
    def is_bit_parallel(self) -> bool:
        """Whether rapidfuzz serves this with a fast method, and not cell by cell."""
        return self.is_levenshtein and (self.mismatch == self.gap or self.mismatch >= 2 * self.gap)

    @property
    def strands(self) -> int:
        return 2 if self.strand == "both" else 1

    def overhangs(self, longest: int) -> tuple[int, int]:
        """How many letters at each end may overhang for free: of the shorter, of the longer."""
        if isinstance(self.end_gaps, int):
            return min(self.end_gaps, longest), min(self.end_gaps, longest)
        return 0, longest if self.end_gaps == "free" else 0

    @cached_property
    def matches(self) -> np.ndarray:
        """Whether two letters match, as a table over bytes."""
        table = np.eye(256, dtype=bool)
        if self.ambiguous == "iupac":
            for code, bases in BASES.items():
                for other, other_bases in BASES.items():
                    table[ord(code), ord(other)] = not set(bases).isdisjoint(other_bases)
        return table

    def scale(self, lengths: np.ndarray) -> Scale:
        """The largest edit distance that sequences of these lengths can have."""
        if self.by_site:  # those are divided as they are counted
            return Scale(lengths, 0, 0)
        if self.end_gaps == "free":
            return Scale(lengths, min(self.mismatch, self.gap), 0)
        return Scale(lengths, min(self.mismatch, 2 * self.gap), self.gap)

    def matrix(self, values: np.ndarray, lengths: np.ndarray, normalize: bool) -> Matrix:
        """Raw costs between sequences of these lengths, to be read as they are or normalized."""
        return Matrix(values, self.scale(lengths) if normalize and not self.by_site else None)

    def dtype(self, lengths: np.ndarray) -> np.dtype:
        """The narrowest type that holds any distance between sequences of these lengths."""
        if self.per_site or self.min_overlap:
            return np.dtype(np.float64)
        if len(lengths) < 2:
            return np.dtype(np.uint8)
        if self.by_site:
            return np.min_scalar_type(int(lengths.max()))
        scale = self.scale(np.sort(lengths))
        return np.min_scalar_type(int(scale.of(np.array([0, -2]), -1).max()))
