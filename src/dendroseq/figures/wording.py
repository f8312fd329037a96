"""What figures and the report call things."""

from dendroseq.pairwise.study import Study
from dendroseq.settings import Settings
from dendroseq.words import counted

LINKAGES = {
    "min": "Single linkage (min)",
    "max": "Complete linkage (max)",
    "mean": "Average linkage (mean, UPGMA)",
    "divisive": "Divisive clustering (DIANA)",
}
NOUNS = {"sequences": "sequence", "points": "point", "matrix": "item"}
LONGEST_LABEL = 100


def row_noun(study: Study) -> str:
    """A row is a `distinct sequence` only where that differs from a record."""
    noun = NOUNS[study.dataset.kind]
    return f"distinct {noun}" if clustered_records(study) > len(study.dataset) else noun


def clustered_records(study: Study) -> int:
    return int((study.dataset.records.rows >= 0).sum())


def census(study: Study) -> str:
    """Such as `418 sequences, 390 distinct`."""
    records, rows = clustered_records(study), len(study.dataset)
    total = counted(records, NOUNS[study.dataset.kind])
    return f"{total}, {rows:,} distinct" if rows < records else total


def distance_title(settings: Settings) -> str:
    """The title of a distance axis, with its unit."""
    if settings.kind == "points":
        return f"{settings.metric.capitalize()} distance"
    if settings.kind == "matrix":
        return "Distance"
    costs = f"mismatch {settings.mismatch}, gap {settings.gap}"
    if settings.normalize:
        unit = "edits per letter" if settings.mismatch == settings.gap else f"0 to 1; {costs}"
        return f"Normalized edit distance ({unit})"
    unit = "edits" if settings.mismatch == settings.gap == 1 else f"cost: {costs}"
    return f"Edit distance ({unit})"


def group_title(settings: Settings) -> str:
    key = settings.color_by or ""
    return f"Field {key}" if key.isdecimal() else one_line(key)


def one_line(text: str) -> str:
    """Users' text, fit to draw. Ids often differ at their ends, so the middle gives way."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 3]}...{text[-half:]}"


def lower_first(text: str) -> str:
    return text[:1].lower() + text[1:]
