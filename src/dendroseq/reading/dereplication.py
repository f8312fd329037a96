"""From a pool of records to a dataset: merge the copies, filter, and put the rows in order."""

import numpy as np

from dendroseq.errors import InputError, SettingsError
from dendroseq.reading import letters, roster
from dendroseq.reading.dataset import LEFT_OUT, Dataset
from dendroseq.reading.filters import EMPTY, KEPT, NOTE, sift
from dendroseq.reading.pool import Pool
from dendroseq.settings import Settings
from dendroseq.words import counted, examples, quoted


def dereplicate(pool: Pool, source: str, settings: Settings) -> Dataset:
    if not pool.spelled:
        raise InputError(f"{source}: holds no sequences; is it empty, or the wrong file?")
    spelled = np.array(pool.spelled, np.int64)
    nucleotide, remarks = _molecule(pool, source, settings)
    cleaned = list(map(letters.as_dna, pool.cleaned)) if nucleotide else pool.cleaned
    distinct = sorted(set(cleaned))
    distinct.sort(key=len)
    place = {sequence: number for number, sequence in enumerate(distinct)}
    held = np.fromiter(map(place.__getitem__, cleaned), np.int64)[spelled]

    verdicts, reasons = sift(distinct, held, pool, settings)
    kept = verdicts == KEPT
    if not kept.all():
        remarks.append(_losses(verdicts, reasons, source))
    survives = np.bincount(held[kept], minlength=len(distinct)) > 0
    sequences = [distinct[number] for number in np.flatnonzero(survives).tolist()]

    notes = [reason and NOTE + reason for reason in reasons]
    records = pool.roster.records(
        rows=np.where(kept, (np.cumsum(survives) - 1)[held], LEFT_OUT),
        lengths=np.fromiter(map(len, distinct), np.int64)[held],
        notes=[notes[verdict] for verdict in verdicts.tolist()],
    )
    named = roster.named_records(records)
    return Dataset(
        kind="sequences",
        records=records,
        sizes=roster.row_sizes(records),
        names=[records.ids[record] for record in named],
        sequences=sequences,
        spellings=_spellings(list(pool.spellings), spelled[named], sequences),
        nucleotide=nucleotide,
        numbers=np.empty(0),
        columns=pool.roster.full_columns(),
        remarks=remarks + roster.renaming_remarks(records),
    )


def _spellings(given: list[bytes], chosen: np.ndarray, sequences: list[bytes]) -> dict[int, bytes]:
    return {
        row: spelling
        for row, number in enumerate(chosen.tolist())
        if given[number] is not sequences[row]
        if (spelling := letters.only_letters(given[number])) != sequences[row]
    }


def _losses(verdicts: np.ndarray, reasons: list[str], source: str) -> str:
    counts = np.bincount(verdicts, minlength=len(reasons))
    listed = "; ".join(
        f"{count:,} {reason}"
        for count, reason in zip(counts, reasons, strict=True)
        if count and reason
    )
    if not counts[KEPT]:
        remedy = "check the file" if reasons[verdicts.max()] == EMPTY else "ease that setting"
        raise InputError(f"{source}: every record was left out ({listed}); {remedy}")
    return f"Left out {len(verdicts) - counts[KEPT]:,} of {len(verdicts):,} records ({listed})."


def _molecule(pool: Pool, source: str, settings: Settings) -> tuple[bool, list[str]]:
    """Whether the pool is nucleotide, and remarks on letters that don't fit."""

    def name(spelling: int) -> str:
        return quoted(pool.roster.ids[pool.spelled.index(spelling)])

    odd = [number for number, one in enumerate(pool.cleaned) if letters.protein_letters(one)]
    if not odd:
        return True, []
    protein = next((number for number in odd if letters.surely_protein(pool.cleaned[number])), None)
    dna = next((number for number, one in enumerate(pool.cleaned) if letters.surely_dna(one)), None)
    if protein is not None and dna is not None:
        raise InputError(
            f"{source}: {name(dna)} is nucleotide but {name(protein)} is protein or text; "
            "cluster one kind at a time"
        )
    if letters.is_nucleotide(set(pool.cleaned)):
        strays = sorted(
            {chr(code) for n in odd for code in letters.protein_letters(pool.cleaned[n])}
        )
        return True, [
            f"Letters that are no nucleotide code ({examples(strays)}) were compared as they are, "
            f"in {counted(len(odd), 'sequence')} such as {name(odd[0])}."
        ]
    for key, value in (("strand", "both"), ("ambiguous", "iupac")):
        if getattr(settings, key) == value:
            raise SettingsError(
                f"{key}: '{value}' needs DNA or RNA, but {source} holds protein; "
                + (f"drop preset: {settings.preset}" if settings.preset else "drop that setting")
            )
    return False, []
