"""Read the sequences to identify, and bring them onto the rows' strand and into their columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dendroseq.errors import InputError
from dendroseq.pairwise.engines import compute
from dendroseq.pairwise.pairs import Pairs
from dendroseq.pairwise.scoring import Scoring
from dendroseq.preparing.alignment import gains_by_gaps, into_columns
from dendroseq.preparing.reference import typical_line
from dendroseq.preparing.survey import is_of_genomes
from dendroseq.reading.columns import GAP, no_alignment
from dendroseq.reading.dataset import TURNED, Dataset, Placed, Records, with_note
from dendroseq.reading.letters import reverse_complement
from dendroseq.reading.loading import from_memory, load
from dendroseq.reading.orientation import reversed_among
from dendroseq.settings import Settings

AT_ONCE = 256


def read_queries(
    dataset: Dataset, settings: Settings, data: object = None
) -> tuple[Records, Placed]:
    """From `data` in memory, or else from `query`. No filter applies to them."""
    plain = Settings(input=settings.query, phred=settings.phred, strand="plus", normalize=False)
    queries = load(plain) if data is None else from_memory(data, plain)
    if queries.nucleotide != dataset.nucleotide:
        kinds = ("DNA or RNA", "protein") if queries.nucleotide else ("protein", "DNA or RNA")
        raise InputError("query: holds {}, but the input is {}; give one kind".format(*kinds))
    records, sequences, alignment = queries.records, queries.sequences, no_alignment()
    turned = np.zeros(len(queries), bool)
    if settings.by_site:
        alignment, turned = _aligned(queries, dataset, settings)
    elif dataset.nucleotide and settings.strand == "orient":
        turned = _reversed(sequences, dataset.sequences)
        sequences = [
            reverse_complement(s) if t else s for s, t in zip(sequences, turned, strict=True)
        ]
    notes = list(records.notes)
    for record in records.kept[turned[records.kept_rows]].tolist():
        notes[record] = with_note(notes[record], TURNED)
    return replace(records, notes=notes), Placed(
        records.kept, records.kept_rows, sequences, alignment
    )


def _reversed(queries: list[bytes], rows: list[bytes]) -> np.ndarray:
    """Only the rows have a say in which way a family faces."""
    together = rows + queries
    order = np.array(sorted(range(len(together)), key=lambda k: (len(together[k]), together[k])))
    turned = np.empty(len(together), bool)
    turned[order] = reversed_among([together[k] for k in order], order < len(rows))
    return turned[len(rows) :]


def _aligned(
    queries: Dataset, dataset: Dataset, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """A line of gaps for a query that does not fit; and which were turned."""
    template = np.frombuffer(dataset.reference, np.uint8)
    template = template if len(template) else typical_line(dataset)
    options = settings.strand != "plus", is_of_genomes(dataset, settings)
    found = into_columns(queries.sequences, template, *options)
    lines, turned = map(np.array, zip(*found, strict=True))
    if dataset.reference:
        return lines, turned
    # The input came aligned, and its gaps are where each query's nearest row has them.
    for row, nearest in enumerate(_nearest_lines(lines, dataset.alignment)):
        inside = np.flatnonzero(nearest != GAP)
        guide = template.copy()
        guide[inside[0] : inside[-1] + 1] = nearest[inside[0] : inside[-1] + 1]
        sequence = queries.sequences[row]
        if not np.array_equal(guide == GAP, template == GAP):
            ((lines[row], turned[row]),) = into_columns([sequence], guide, *options)
        given = (
            queries.alignment[row] if len(queries.alignment) else np.frombuffer(sequence, np.uint8)
        )
        if len(given) == len(guide) and not (
            turned[row] or gains_by_gaps(given, lines[row], guide)
        ):
            lines[row] = given
    return lines, turned


def _nearest_lines(lines: np.ndarray, alignment: np.ndarray) -> Iterator[np.ndarray]:
    scoring = Scoring(distance="snp", per_site=True, min_overlap=1)
    for start in range(0, len(lines), AT_ONCE):
        some = lines[start : start + AT_ONCE]
        distances = compute(Pairs([*some, *alignment], len(some)), scoring, "auto", 1)
        yield from alignment[np.nan_to_num(distances, nan=1).reshape(len(some), -1).argmin(axis=1)]
