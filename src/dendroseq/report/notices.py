"""What a careful analyst would notice, each with the setting that addresses it."""

from math import inf

import numpy as np

from dendroseq.condensed import evenly, pairs_among
from dendroseq.pairwise.matrix import Matrix
from dendroseq.study import Study

LONG_READS = 600  # letters, more than a merged pair of short reads has
MOST_CORRELATED = 400


def notices(study: Study) -> list[str]:
    """Whole sentences."""
    found = [*study.dataset.remarks, *study.annotation.remarks]
    ids = study.dataset.records.ids
    if study.settings.previous and all(name == str(place) for place, name in enumerate(ids)):
        found.append("The records have no ids, so previous knows them by their order; keep that.")
    if study.dataset.kind == "sequences":
        checks = (_unfiltered_reads, _length_driven)
        found += filter(None, (check(study) for check in checks))
    return found


def _unfiltered_reads(study: Study) -> str | None:
    if study.settings.preset or study.dataset.most_errors != inf:
        return None
    if np.median(study.dataset.lengths) > LONG_READS:
        return "These look like long reads. If they are Nanopore amplicons, try preset: nanopore."
    return (
        "These reads were not filtered, so many clusters may be sequencing errors. "
        "For amplicons, try preset: otu, or set max_ee."
    )


def _length_driven(study: Study) -> str | None:
    settings, matrix, lengths = study.settings, study.distances, study.dataset.lengths
    if settings.by_site or settings.end_gaps == "free":
        return None
    if not isinstance(matrix, Matrix) or len(matrix) < 5:
        return None
    first, second = pairs_among(evenly(len(matrix), MOST_CORRELATED))
    distances = matrix.between(first, second)
    forced = settings.gap * np.abs(lengths[first] - lengths[second])
    forced = forced / matrix.scale.of(first, second) if matrix.scale else forced
    if forced.mean() < 0.5 * distances.mean() or not (forced.std() and distances.std()):
        return None
    correlation = np.corrcoef(forced, distances)[0, 1]
    if correlation < 0.8:
        return None
    remedy = "" if settings.normalize else " with normalize: true and cuts as fractions"
    remedy += " (and engine: auto)" * (settings.engine == "rapidfuzz")
    return (
        f"The distances mostly reflect length: their correlation with the difference in length is "
        f"{correlation:.2f}. To compare content, set end_gaps: free{remedy}, or narrow the range "
        "with min_length and max_length."
    )
