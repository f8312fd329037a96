"""The distances that exports ask for, computed on demand since there is no matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dendroseq.nearby.reach import Reach
from dendroseq.nearby.search import search
from dendroseq.pairwise import scalar
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.settings import Settings


@dataclass(frozen=True)
class SearchMeasure:
    """Serves as `exports.measure.Measure`."""

    sequences: Sequence[bytes]
    settings: Settings
    threads: int

    def pairs_within(self, height: float) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        pairs, scoring = Pairs(self.sequences), Scoring.of(self.settings)
        reach = Reach((height,), self.settings.normalize)
        scale = reach.scale(scoring, pairs.lengths)
        for share in search(pairs, scoring, reach, self.settings.engine, self.threads, list):
            i, j, raw = np.concatenate([np.empty((3, 0), np.int64), *share], axis=1)
            distances = raw / scale.of(i, j)
            order = np.lexsort((j, i))
            order = order[distances[order] <= reach.bounds()[0]]
            if len(order):
                yield i[order], j[order], distances[order]

    def between(self, i: np.ndarray, j: np.ndarray) -> np.ndarray:
        scoring, raw = Scoring.of(self.settings), np.zeros(len(i))
        apart = np.flatnonzero(i != j)
        apart = apart[j[apart].argsort(kind="stable")]
        first, second = ([self.sequences[row] for row in rows[apart]] for rows in (i, j))
        if scoring.is_levenshtein:
            raw[apart] = scalar.each(first, second, scoring, threads=self.threads)
        else:  # all that share their second row at once
            starts = np.unique(j[apart], return_index=True)[1]
            for start, stop in zip(starts, [*starts[1:], len(apart)], strict=False):
                pairs = Pairs([*first[start:stop], second[start]], stop - start)
                raw[apart[start:stop]] = compute(pairs, scoring, self.settings.engine, self.threads)
        scale = Reach((), self.settings.normalize).scale(scoring, Pairs(self.sequences).lengths)
        return raw / scale.of(i, j)
