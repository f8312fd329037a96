"""Settle the keys that depend on the input, act on them, and say what was chosen."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dendroseq.errors import InputError
from dendroseq.preparing import placing
from dendroseq.preparing.alignment import into_columns
from dendroseq.preparing.placing import Reasons
from dendroseq.preparing.reference import typical_line
from dendroseq.preparing.survey import Survey, is_of_genomes
from dendroseq.reading.columns import GAP, count_called, stacked
from dendroseq.reading.dataset import Dataset, with_note
from dendroseq.reading.letters import ambiguous_count, with_other_letters
from dendroseq.reading.loading import load
from dendroseq.settings import Findings, Settings, resolve, settle
from dendroseq.words import counted, examples, quoted

PathLike = str | os.PathLike[str]
MARKER_OVERLAP = 100  # sites; in fewer, one SNP is more than the 1% that tells species apart


def read(input: PathLike | Iterable[PathLike], **keys: Any) -> Dataset:
    """Read a file, a folder or a list of files, merge the copies, and apply the filters.

    The result acts as a list of the distinct sequences, in the order of the rows of
    `distances.npy`. Its `ids` name them, `sizes` counts their copies, and `records` accounts for
    every input record. `keys` are config keys such as `kind`, `min_length` or `preset`.
    """
    paths = [input] if isinstance(input, str | os.PathLike) else list(input)
    settings = resolve(keys | {"input": paths})
    return prepare(load(settings), settings)


def prepare(dataset: Dataset, settings: Settings) -> Dataset:
    """With its `findings`, aligned if need be, and without the rows to be placed."""
    if not dataset.nucleotide:
        if dataset.kind == "sequences" and settings.distance == "auto":
            dataset.choices.append("Chose the edit distance, for protein (distance: edit).")
        return dataset
    if len(dataset.alignment) and settings.distance != "edit":
        _align_turned(dataset, settings)
    survey = Survey(dataset, settings)
    found = _choose_distance(dataset, settings, survey)
    reasons: Reasons = {}
    if found.distance == "edit":
        if settings.ambiguous is None and with_other_letters(dataset.sequences):
            dataset.choices.append("Ambiguity codes match if they share a base (ambiguous: iupac).")
        if found.ambiguous == "iupac":
            found, reasons = _ambiguous(dataset, settings, found, {})
    else:
        dataset, found, reasons = _aligned(dataset, settings, survey, found)
        found, reasons = _by_overlap(dataset, settings, survey, found, reasons)
    if reasons:
        dataset = placing.set_aside(dataset, reasons)
        _say_placed(dataset, settle(settings, found))
    return replace(dataset, findings=replace(found, placing=bool(reasons)))


def _align_turned(dataset: Dataset, settings: Settings) -> None:
    """Fills the lines that reading left empty in an alignment."""
    if len(rows := np.flatnonzero((dataset.alignment == GAP).all(axis=1))):
        sequences = [dataset.sequences[row] for row in rows]
        genomes = is_of_genomes(dataset, settings)
        found = into_columns(sequences, typical_line(dataset), False, genomes)
        dataset.alignment[rows] = [line for line, _ in found]


def _choose_distance(dataset: Dataset, settings: Settings, survey: Survey) -> Findings:
    found = Findings(settings.distance, settings.ambiguous or "iupac")
    if settings.distance != "auto":
        return replace(found, partial=settings.by_site and settings.preset == "barcode")
    partial = False
    if len(dataset.alignment):
        what, partial = "an alignment", survey.are_whole_and_partial()
    elif survey.are_flawed_genomes():
        what = "near-identical genomes with Ns or ragged ends"
    elif survey.are_whole_and_partial():
        what, partial = "whole and partial records of one marker", True
    elif settings.reference:
        what = "records with a reference"
    else:
        dataset.choices.append("Chose the edit distance (distance: edit).")
        return replace(found, distance="edit")
    dataset.choices.append(f"Chose SNP distances, for {what} (distance: snp).")
    return replace(found, distance="snp", partial=bool(partial))


def _ambiguous(
    dataset: Dataset, settings: Settings, found: Findings, misfits: Reasons
) -> tuple[Findings, Reasons]:
    """Those rows, and the misfits. Where Ns are the rule, the limit is raised to fit the input."""
    unknown, most = placing.unknown_shares(dataset, found.distance != "edit"), settings.most_unknown
    usable = np.delete(unknown, list(misfits))
    passing = np.count_nonzero(usable <= most)
    if not passing or (
        passing < len(usable) / 10 and settings.max_ambiguous == Settings.max_ambiguous
    ):
        most = min(1, np.ceil(200 * np.median(usable)) / 100)
        found = replace(found, max_ambiguous=f"{most:.0%}")
        dataset.choices.append(
            "Nearly all records have many unknown letters, so more are allowed "
            f"(max_ambiguous: {most:.0%})."
        )
    return found, {
        row: f"{ambiguous_count(dataset.sequences[row]):,} of its letters are unknown"
        for row in np.flatnonzero(unknown > most).tolist()
    } | misfits


def _aligned(
    dataset: Dataset, settings: Settings, survey: Survey, found: Findings
) -> tuple[Dataset, Findings, Reasons]:
    """The reasons are for the rows that don't fit the reference."""
    if len(dataset.alignment):
        unused = ", so the reference was not" * bool(settings.reference)
        dataset.choices.append(f"The alignment was used as it is{unused}.")
        return dataset, found, {}
    if not np.ptp(dataset.lengths) and not settings.reference:
        lines = stacked(dataset.sequences)
        if not survey.need_aligning(lines):
            dataset.choices.append(
                "The records have one length and were taken as aligned; a reference aligns them."
            )
            return replace(dataset, alignment=lines), found, {}

    name, reference = survey.reference
    shown = quoted(Path(name).name if name not in dataset.records.ids else name)
    if not settings.reference:
        dataset.choices.append(
            f"Aligned each record to a long and typical one (reference: {name})."
        )
    lines, misfits = np.full((len(dataset), len(reference)), GAP, np.uint8), {}
    for row in range(len(dataset)):
        if (line := survey.aligned(row)) is None:
            misfits[row] = f"it does not fit the reference {shown}"
        else:
            lines[row] = line
    if len(misfits) == len(dataset):
        strand = ", drop strand: plus" * (settings.strand == "plus")
        raise InputError(
            f"reference: no record fits {shown}; name another{strand}, or set distance: edit"
        )
    if misfits:
        dataset.remarks.append(
            f"No cluster is given to {counted(len(misfits), 'sequence')} that the reference does "
            f"not fit: {examples([dataset.names[row] for row in misfits])}. Use select to take one "
            "marker at a time, or distance: edit to compare anything."
        )
    if survey.is_rough(lines):
        dataset.remarks.append(
            "Many records are far from the reference, with many indels, so the distances between "
            "them are rough. For better ones, align the file with a tool such as MAFFT."
        )
    records = dataset.records
    for record, row in zip(records.kept.tolist(), records.kept_rows.tolist(), strict=True):
        if survey.chains[row].turned and row not in misfits:
            note = "turned for aligning: the reference is of the reverse strand"
            records.notes[record] = with_note(records.notes[record], note)
    dataset = replace(dataset, alignment=lines, reference=reference)
    return dataset, replace(found, reference=name), misfits


def _by_overlap(
    dataset: Dataset, settings: Settings, survey: Survey, found: Findings, misfits: Reasons
) -> tuple[Findings, Reasons]:
    """All rows to be placed under a site distance."""
    called = np.array([*map(count_called, dataset.alignment)])
    found, reasons = _ambiguous(dataset, settings, found, misfits)
    usual = int(np.quantile(np.delete(called, list(reasons)), 0.75, method="higher"))
    least = settings.min_overlap
    if least is None:
        least = max(1, usual // 3)
        least = least if survey.of_genomes else min(least, MARKER_OVERLAP)
        dataset.choices.append(
            f"A pair must share {counted(least, 'called site')} (min_overlap: {least})."
        )
    found = replace(found, min_overlap=least)
    if found.distance == "tn93":
        found = replace(found, frequencies=_base_frequencies(dataset))
    settings = settle(settings, found)
    too_short = {
        row: f"it has only {counted(called[row], 'called site')}"
        for row in np.flatnonzero(called < least).tolist()
    }
    reasons = placing.fragments(called, usual, settings, survey.of_genomes) | too_short | reasons
    rows = np.delete(np.arange(len(dataset)), list(reasons))
    if not len(rows):
        raise InputError(
            f"min_overlap: {least:,} called sites are more than the records have (as a rule "
            f"{usual:,}); lower it, or set distance: edit"
        )
    return found, reasons | placing.incomparable(dataset.alignment, rows, called, settings)


def _base_frequencies(dataset: Dataset) -> tuple[float, ...]:
    """Over all copies, as R's ape has them."""
    counts = [[np.count_nonzero(line == base) for base in b"ACGT"] for line in dataset.alignment]
    totals = dataset.sizes.astype(object) @ np.array(counts, object)
    if not all(totals):
        raise InputError("distance: tn93 needs all four bases in the input; use k2p")
    return tuple(total / sum(totals) for total in totals)


def _say_placed(dataset: Dataset, settings: Settings) -> None:
    records, placed = dataset.records, dataset.placed.records
    keys = f"max_ambiguous: {settings.max_ambiguous}"
    keys += f", min_overlap: {settings.min_overlap}" * settings.by_site
    flaws = "many unknown letters" + " or too little in common with others" * settings.by_site
    said = (
        f"Kept {counted(len(placed), 'record')} with {flaws} out of the tree, "
        f"to be placed afterwards ({keys})."
    )
    if len(placed) > len(records.kept):
        dataset.choices.insert(0, f"Most records build no tree; see their notes. {said}")
    else:
        dataset.choices.append(said)
