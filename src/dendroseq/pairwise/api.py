"""`dendroseq.distances`."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.machine import require_memory, thread_count
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.reading.letters import cleaned
from dendroseq.settings import resolve


def distances(
    seqs: Iterable[Any],
    mismatch: int = Scoring.mismatch,
    gap: int = Scoring.gap,
    strand: str = Scoring.strand,
    ambiguous: str = Scoring.ambiguous,
    end_gaps: str | int = Scoring.end_gaps,
    engine: str = "auto",
    threads: int | None = None,
    normalize: bool = False,
) -> np.ndarray:
    """The exact edit distance of every pair of `seqs` (str, bytes, Seq or SeqRecord).

    The result has SciPy's condensed layout, in the order given: nothing is merged or left out.
    Its type is the narrowest unsigned one that is safe, or float64 with `normalize`. The options
    are the config keys of the same names. `threads` defaults to all available cores.
    """
    settings = resolve(
        {"mismatch": mismatch, "gap": gap, "strand": strand, "ambiguous": ambiguous}
        | {"end_gaps": end_gaps, "engine": engine, "normalize": normalize}
    )
    sequences, nucleotide = cleaned(seqs)
    scoring = Scoring.of(settings)
    if not nucleotide and (scoring.strand == "both" or scoring.ambiguous == "iupac"):
        raise InputError("strand: both and ambiguous: iupac need DNA or RNA, but this is protein")

    pairs = Pairs(sequences)
    width = scoring.dtype(pairs.lengths).itemsize + 8 * settings.normalize
    require_memory(
        len(pairs) * width,
        f"the distances of {len(sequences):,} sequences",
        "dendroseq.cluster with tree=False needs no matrix",
    )
    raw = compute(pairs, scoring, settings.engine, thread_count(threads))
    if not settings.normalize:
        return raw
    scale, n = scoring.scale(pairs.lengths), len(sequences)
    normalized = raw.astype(np.float64)
    for i, offset in enumerate(pairs.offsets):
        normalized[offset + i + 1 : offset + n] /= scale.of(i, np.arange(i + 1, n))
    return normalized
