"""The cuts as thresholds, and as limits on raw distances."""

from dataclasses import dataclass

import numpy as np

from dendroseq.pairwise.matrix import TIE, Scale
from dendroseq.pairwise.scoring import Scoring
from dendroseq.settings import Settings


@dataclass(frozen=True)
class Thresholds:
    heights: tuple[float, ...]  # rising
    normalized: bool

    @classmethod
    def of(cls, settings: Settings) -> Thresholds:
        return cls(tuple(sorted({float(cut.height) for cut in settings.cuts})), settings.normalize)

    def scale(self, scoring: Scoring, lengths: np.ndarray) -> Scale:
        """What raw distances are divided by before they are compared with the heights."""
        return scoring.scale(lengths) if self.normalized else Scale(lengths, 0, 0)

    def ranks(self) -> Thresholds:
        """For distances that were each replaced by the number of the lowest cut that has them."""
        return Thresholds(tuple(map(float, range(len(self.heights)))), False)

    def limits(self, scoring: Scoring, lengths: np.ndarray) -> np.ndarray:
        """Per sequence: no partner within the highest cut has a larger raw distance than this."""
        scale, height = scoring.scale(lengths), self.heights[-1] * (1 + TIE)
        if scoring.by_site:
            return np.full(len(lengths), height)
        per_letter, longest = max(scale.shared, scale.extra), int(lengths.max())
        if not self.normalized:
            return np.full(len(lengths), int(min(height, per_letter * longest)))
        if scoring.end_gaps == "free":  # the shorter one sets the scale
            return (height * per_letter * lengths).astype(np.int64)
        # A longer partner raises the scale, but pays a gap for each letter beyond the free ones.
        slack = max(1 - height * per_letter / scoring.gap, 1e-9)
        partners = np.minimum((lengths + 2 * scoring.overhangs(longest)[1]) / slack, longest)
        return (height * per_letter * partners).astype(np.int64)
