"""From collected records to a dataset: filter, merge the copies, and put the rows in order."""

from dataclasses import replace

import numpy as np

from dendroseq.errors import InputError, SettingsError
from dendroseq.reading import letters
from dendroseq.reading.annotation import selected
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.letters import ambiguous_count
from dendroseq.reading.records import Collection, counting_advice
from dendroseq.words import counted, examples, quoted

KEPT = 0
NOTE = "left out: "
EMPTY = "without letters"


def dereplicate(collection: Collection, source: str) -> Dataset:
    if not collection.spelled:
        raise InputError(f"{source}: holds no sequences; is it empty, or the wrong file?")
    spelled = np.array(collection.spelled, np.int64)
    nucleotide = _is_nucleotide(collection, source)

    def plain(given: bytes) -> bytes:
        known = letters.with_unknowns(given, nucleotide)
        return letters.as_dna(known) if nucleotide else known

    cleaned = list(map(plain, collection.cleaned))
    distinct = sorted(set(cleaned))
    distinct.sort(key=len)
    place = {sequence: number for number, sequence in enumerate(distinct)}
    held = np.fromiter(map(place.__getitem__, cleaned), np.int64)[spelled]
    lengths = np.fromiter(map(len, distinct), np.int64)

    verdicts, reasons = _filtered(collection, distinct, lengths, held)
    kept = verdicts == KEPT
    if not kept.all():
        _report_losses(collection, verdicts, reasons, source)
    collection.remarks += counting_advice(collection)
    survives = np.bincount(held[kept], minlength=len(distinct)) > 0
    sequences = [distinct[number] for number in np.flatnonzero(survives).tolist()]
    rows = np.where(kept, (np.cumsum(survives) - 1)[held], LEFT_OUT)
    notes = [reason and NOTE + reason for reason in reasons]
    notes = [notes[verdict] for verdict in verdicts.tolist()]
    dataset, named = collection.dataset("sequences", rows, lengths[held], notes)

    given = list(collection.spellings)
    as_given = [given[number] for number in spelled[named].tolist()]
    spellings = {
        row: spelling
        for row, raw in enumerate(as_given)
        if raw != sequences[row]
        if (spelling := letters.with_unknowns(letters.only_letters(raw), nucleotide))
        != sequences[row]
    }
    alignment = []
    if any(b"-" in raw or b"." in raw for raw in given):
        columns = [plain(b"".join(raw.upper().split()).replace(b".", b"-")) for raw in given]
        if len({len(columns[number]) for number in np.unique(spelled[kept]).tolist()}) == 1:
            alignment = [columns[number] for number in spelled[named].tolist()]
    return replace(
        dataset,
        sequences=sequences,
        spellings=spellings,
        nucleotide=nucleotide,
        alignment=alignment,
    )


def _filtered(
    collection: Collection, sequences: list[bytes], lengths: np.ndarray, held: np.ndarray
) -> tuple[np.ndarray, list[str]]:
    """Per record, KEPT or the index of the first reason to leave it out; and the reasons.

    Record i holds `sequences[held[i]]`.
    """
    settings, sizes = collection.settings, np.array(collection.sizes)
    verdicts, reasons = np.full(len(held), KEPT, np.uint8), [""]

    def leave_out(records: np.ndarray, reason: str) -> None:
        verdicts[records & (verdicts == KEPT)] = len(reasons)
        reasons.append(reason)

    if settings.select:
        chosen, wanted = selected(collection)
        leave_out(~np.array(chosen), f"without {wanted}, as select asks")
    for reason, records in collection.rejected.items():
        leave_out(np.isin(np.arange(len(held)), records), reason)
    leave_out(lengths[held] == 0, EMPTY)
    leave_out(sizes == 0, "with no copies")
    if shortest := settings.min_length:
        leave_out(lengths[held] < shortest, f"shorter than min_length {shortest}")
    if longest := settings.max_length:
        leave_out(lengths[held] > longest, f"longer than max_length {longest}")
    if fewest := settings.min_size:
        copies = np.bincount(held, sizes * (verdicts == KEPT))
        leave_out(copies[held] < fewest, f"rarer than min_size {fewest}")
    if settings.ambiguous == "iupac":
        vague = 2 * np.fromiter(map(ambiguous_count, sequences), np.int64) > lengths
        leave_out(vague[held], "over half ambiguous, too vague for ambiguous: iupac")
    if settings.end_gaps != "count" and (verdicts == KEPT).any():
        bound, rule = _free_end_bound(lengths[np.unique(held[verdicts == KEPT])], settings.end_gaps)
        leave_out(lengths[held] < bound, f"{rule}, too short for end_gaps: {settings.end_gaps}")
    return verdicts, reasons


def _free_end_bound(lengths: np.ndarray, end_gaps: str | int) -> tuple[float, str]:
    """With free ends, anything shorter would be close to every other sequence."""
    if isinstance(end_gaps, int):
        return 4 * end_gaps, f"under {4 * end_gaps:,} letters"
    return float(np.median(lengths)) / 10, "under a tenth of the median length"


def _report_losses(
    collection: Collection, verdicts: np.ndarray, reasons: list[str], source: str
) -> None:
    counts = np.bincount(verdicts, minlength=len(reasons))
    listed = "; ".join(
        f"{count:,} {reason}"
        for count, reason in zip(counts, reasons, strict=True)
        if count and reason
    )
    if not counts[KEPT]:
        remedy = "check the file" if reasons[verdicts.max()] == EMPTY else "ease that setting"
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

    odd = [number for number, one in enumerate(cleaned) if letters.protein_letters(one)]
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
    for key, value in (("strand", "both"), ("ambiguous", "iupac")):
        if getattr(settings, key) == value:
            raise SettingsError(
                f"{key}: '{value}' needs DNA or RNA, but {source} holds protein; "
                + (f"drop preset: {settings.preset}" if settings.preset else "drop that setting")
            )
    return False
