"""From collected records to a dataset: filter, orient, merge copies, and put the rows in order."""

from dataclasses import replace
from itertools import compress
from operator import ne

import numpy as np

from dendroseq.errors import InputError, SettingsError
from dendroseq.reading import letters
from dendroseq.reading.annotation import selected
from dendroseq.reading.columns import GAP, no_alignment
from dendroseq.reading.dataset import LEFT_OUT, TURNED, Dataset
from dendroseq.reading.orientation import reversed_among
from dendroseq.reading.records import Collection, counting_advice
from dendroseq.settings import Settings
from dendroseq.settings.keys import SITE_DISTANCES
from dendroseq.words import counted, examples, quoted

KEPT = 0
NOTE = "left out: "
EMPTY = "without letters"


class Filters:
    """Per record, KEPT or the index of the first reason to leave it out."""

    def __init__(self, records: int) -> None:
        self.verdicts, self.reasons = np.full(records, KEPT, np.uint8), [""]

    @property
    def kept(self) -> np.ndarray:
        return self.verdicts == KEPT

    def leave_out(self, records: np.ndarray, reason: str) -> None:
        self.verdicts[records & self.kept] = len(self.reasons)
        self.reasons.append(reason)


def dereplicate(collection: Collection, source: str) -> Dataset:
    if not collection.spelled:
        raise InputError(f"{source}: holds no sequences; is it empty, or the wrong file?")
    settings, sizes = collection.settings, np.array(collection.sizes)
    spelled, given = np.array(collection.spelled, np.int64), list(collection.spellings)
    nucleotide = _is_nucleotide(collection, source)

    # Record i holds `distinct[held[i]]`.
    plain = list(collection.cleaned)
    for number in letters.with_other_letters(plain, b"ACGTN"):
        plain[number] = _plain(plain[number], nucleotide)
    distinct, places = _distinct(plain)
    held, filters = places[spelled], Filters(len(spelled))
    lengths = np.fromiter(map(len, distinct), np.int64)[held]
    _filter_records(filters, collection, sizes, lengths)
    turned = np.zeros(len(held), bool)
    if nucleotide and settings.strand == "orient":
        distinct, held, turned = _oriented(distinct, held, sizes * filters.kept)
    _filter_sequences(filters, settings, sizes, lengths, held)
    kept = filters.kept
    if not kept.all():
        _report_losses(collection, filters, source)
    collection.remarks += counting_advice(collection)
    if count := int((turned & kept).sum()):
        collection.choices.append(
            f"Turned {counted(count, 'reverse-complemented record')} to match relatives "
            "(strand: orient; plus turns none)."
        )

    notes = [reason and NOTE + reason for reason in filters.reasons]
    notes = [notes[verdict] for verdict in filters.verdicts.tolist()]
    for record in np.flatnonzero(turned & kept).tolist():
        notes[record] = TURNED
    gapped = _gapped(given, spelled[kept]) if nucleotide else {}
    keys = held
    if gapped and settings.distance != "edit":  # the same letters may lie in other columns
        ranks, lowest = np.zeros(len(given), np.int64), np.full(len(distinct), len(given))
        ranks[list(gapped)] = _distinct(list(gapped.values()))[1]
        np.minimum.at(lowest, held[kept & ~turned], ranks[spelled[kept & ~turned]])
        keys = held * (len(given) + 1) + np.where(turned, lowest[held], ranks[spelled])
    rows = np.full(len(held), LEFT_OUT)
    rows[kept] = np.unique(keys[kept], return_inverse=True)[1]
    dataset, named = collection.dataset("sequences", rows, lengths, notes)

    sequences = [distinct[number] for number in held[named].tolist()]
    as_given = zip(spelled[named].tolist(), turned[named].tolist(), strict=True)
    spellings = {
        row: spelling
        for row, (number, is_turned) in enumerate(as_given)
        if given[number] != sequences[row] and not is_turned
        if (spelling := letters.with_unknowns(letters.only_letters(given[number]), nucleotide))
        != sequences[row]
    }
    alignment = no_alignment()
    if gapped:  # a record on the other strand can't have been aligned: its line is left all gaps
        alignment = np.full((len(sequences), len(next(iter(gapped.values())))), GAP, np.uint8)
        for row, number in zip(rows[kept & ~turned], spelled[kept & ~turned], strict=True):
            alignment[row] = np.frombuffer(gapped[number], np.uint8)
    return replace(
        dataset,
        sequences=sequences,
        spellings=spellings,
        nucleotide=nucleotide,
        alignment=alignment,
    )


def _plain(cleaned: bytes, nucleotide: bool) -> bytes:
    known = letters.with_unknowns(cleaned, nucleotide)
    return letters.as_dna(known) if nucleotide else known


def _distinct(sequences: list[bytes]) -> tuple[list[bytes], np.ndarray]:
    """In the order of rows, and the place of each sequence among them."""
    order = sorted(range(len(sequences)), key=sequences.__getitem__)
    lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
    order = np.array(order)[lengths[order].argsort(kind="stable")].tolist()
    ordered, places = [sequences[k] for k in order], np.empty(len(order), np.int64)
    new = [True, *map(ne, ordered, ordered[1:], strict=False)]
    places[order] = np.cumsum(new) - 1
    return list(compress(ordered, new)), places


def _oriented(
    distinct: list[bytes], held: np.ndarray, sizes: np.ndarray
) -> tuple[list[bytes], np.ndarray, np.ndarray]:
    """With turned sequences merged into their copies; and per record, whether it was turned."""
    copies = np.bincount(held, sizes, len(distinct))
    flips, counting = np.zeros(len(distinct), bool), copies > 0
    flips[counting] = reversed_among(list(compress(distinct, counting)), copies[counting])
    if not flips.any():
        return distinct, held, flips[held]
    for number in np.flatnonzero(flips).tolist():
        distinct[number] = letters.reverse_complement(distinct[number])
    distinct, places = _distinct(distinct)
    return distinct, places[held], flips[held]


def _gapped(given: list[bytes], used: np.ndarray) -> dict[int, bytes]:
    """The spellings in use with their gaps, if they are an alignment that has any."""
    numbers = np.flatnonzero(np.bincount(used)).tolist()
    if not any(b"-" in given[k] or b"." in given[k] for k in numbers if not given[k].isalpha()):
        return {}
    gapped = {number: _plain(letters.with_gaps(given[number]), True) for number in numbers}
    return gapped if len(set(map(len, gapped.values()))) == 1 else {}


def _filter_records(
    filters: Filters, collection: Collection, sizes: np.ndarray, lengths: np.ndarray
) -> None:
    """By what each record is on its own."""
    settings = collection.settings
    if settings.select:
        chosen, wanted = selected(collection)
        filters.leave_out(~np.array(chosen), f"without {wanted}, as select asks")
    for reason, records in collection.rejected.items():
        filters.leave_out(np.isin(np.arange(len(sizes)), records), reason)
    filters.leave_out(lengths == 0, EMPTY)
    filters.leave_out(sizes == 0, "with no copies")
    if shortest := settings.min_length:
        filters.leave_out(lengths < shortest, f"shorter than min_length {shortest}")
    if longest := settings.max_length:
        filters.leave_out(lengths > longest, f"longer than max_length {longest}")


def _filter_sequences(
    filters: Filters, settings: Settings, sizes: np.ndarray, lengths: np.ndarray, held: np.ndarray
) -> None:
    """By how each record compares with the others that are left."""
    if fewest := settings.min_size:
        copies = np.bincount(held, sizes * filters.kept)
        filters.leave_out(copies[held] < fewest, f"rarer than min_size {fewest}")
    if settings.end_gaps != "count" and (kept := filters.kept).any():
        once = np.unique(held[kept], return_index=True)[1]
        bound, rule = _free_end_bound(lengths[kept][once], settings.end_gaps)
        filters.leave_out(lengths < bound, f"{rule}, too short for end_gaps: {settings.end_gaps}")


def _free_end_bound(lengths: np.ndarray, end_gaps: str | int) -> tuple[float, str]:
    """With free ends, anything shorter would be close to every other sequence."""
    if isinstance(end_gaps, int):
        return 4 * end_gaps, f"under {4 * end_gaps:,} letters"
    return float(np.median(lengths)) / 10, "under a tenth of the median length"


def _report_losses(collection: Collection, filters: Filters, source: str) -> None:
    verdicts, reasons = filters.verdicts, filters.reasons
    counts = np.bincount(verdicts, minlength=len(reasons))
    listed = "; ".join(
        f"{count:,} {reason}"
        for count, reason in zip(counts, reasons, strict=True)
        if count and reason
    )
    if not counts[KEPT]:
        remedy = "check the file" if reasons[verdicts.max()] == EMPTY else "ease that setting"
        if collection.settings.preset == "otu" and "max_ee" in listed:
            remedy += ", or for Nanopore reads use preset: nanopore"
        raise InputError(f"{source}: every record was left out ({listed}); {remedy}")
    lost = f"Left out {len(verdicts) - counts[KEPT]:,} of {len(verdicts):,} records ({listed})."
    if 2 * counts[KEPT] < len(verdicts):  # which the user must hear before all else
        collection.choices.insert(0, f"Most records are not clustered. {lost}")
    collection.remarks.insert(0, lost)


def _is_nucleotide(collection: Collection, source: str) -> bool:
    """Remarks on letters that don't fit, and refuses a mixture."""
    settings, cleaned = collection.settings, collection.cleaned

    def name(spelling: int) -> str:
        return quoted(collection.ids[collection.spelled.index(spelling)])

    odd = [
        k
        for k in letters.with_other_letters(cleaned, b"ACGTN")
        if letters.protein_letters(cleaned[k])
    ]
    if not odd:
        return True
    protein = next((number for number in odd if letters.surely_protein(cleaned[number])), None)
    dna = next((number for number, one in enumerate(cleaned) if letters.surely_dna(one)), None)
    if protein is not None and dna is not None:
        raise InputError(
            f"{source}: {name(dna)} is nucleotide but {name(protein)} is protein or text; "
            "cluster one kind at a time"
        )
    if letters.is_nucleotide(set(cleaned)):
        strays = sorted({chr(code) for n in odd for code in letters.protein_letters(cleaned[n])})
        collection.remarks.append(
            f"Letters that are no nucleotide code ({examples(strays)}) were compared as they are, "
            f"in {counted(len(odd), 'sequence')} such as {name(odd[0])}."
        )
        return True
    for key in ("strand", "ambiguous", "distance", "reference"):
        value = getattr(settings, key)
        if value in ("both", "iupac", *SITE_DISTANCES) or (key == "reference" and value):
            raise SettingsError(
                f"{key}: '{value}' needs DNA or RNA, but {source} holds protein; "
                + (f"drop preset: {settings.preset}" if settings.preset else "drop that setting")
            )
    return False
