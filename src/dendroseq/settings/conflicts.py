"""Refuse settings that are each valid but make no sense together."""

import re
from collections.abc import Iterator
from fractions import Fraction

from dendroseq.settings.keys import EDIT_KEYS, KEYS, MATRIX_EXPORTS, Settings

SEQUENCE_KEYS = (
    *("select", "min_length", "max_length", "min_size", "max_ee", "mismatch", "gap"),
    *("strand", "ambiguous", "end_gaps", "tree"),
    *("distance", "reference", "min_overlap", "max_ambiguous", "query"),
    *("counts", "sequence_column", "count_column", "phred"),
)
HARMLESS = {"distance": "edit", "strand": "plus", "ambiguous": "literal"}  # for any kind of input
# Normalized distances that unrelated sequences of one length come close to or stay below.
UNRELATED_DNA, UNRELATED_PROTEIN = Fraction("0.6"), Fraction("0.8")


def conflicts(settings: Settings) -> Iterator[str]:
    """A message for each conflict."""
    for cut in settings.cuts if "directional" in settings.linkages else ():
        if not cut.is_threshold:
            yield f"cuts: directional has no tree to find '{cut}' in; give a distance, such as 1"
    if settings.kind == "sequences":
        yield from _sequence_conflicts(settings)
        yield from cut_conflicts(settings)
    else:
        yield from _keys_that_need_sequences(settings)
    if settings.kind != "points" and settings.metric != KEYS["metric"].default:
        yield f"metric: '{settings.metric}' applies to points only; set kind: points or drop it"
    if settings.kind != "matrix" and settings.matrix_values:
        yield "matrix_values: applies to ready distances only; set kind: matrix or drop it"
    if not settings.tree:
        yield from _keys_that_need_a_tree(settings)


def _sequence_conflicts(settings: Settings) -> Iterator[str]:
    if settings.max_length and (settings.min_length or 0) > settings.max_length:
        yield f"min_length: {settings.min_length} is above max_length: {settings.max_length}"
    if settings.engine == "rapidfuzz" and settings.end_gaps not in ("count", 0):
        yield f"engine: rapidfuzz can't serve end_gaps: {settings.end_gaps}; use engine: auto"
    for name in EDIT_KEYS if settings.by_site else ():
        if getattr(settings, name) != KEYS[name].default:
            yield f"{name}: applies to distance: edit only, not to {settings.distance}; drop one"
    if settings.reference and settings.distance == "edit":
        yield (
            "reference: applies to site distances only; drop it, or set distance: snp "
            "without mismatch, gap and end_gaps"
        )


def cut_conflicts(settings: Settings) -> Iterator[str]:
    """Asked again once the input has settled `distance` and `normalize`."""
    yield from divergences_as_identities(settings, UNRELATED_PROTEIN)
    still_open = settings.normalize is None and (
        settings.distance == "auto" or settings.preset == "barcode"
    )
    unit = "SNP" if settings.by_site else "edit"
    in_percent = any(cut.form == "identity" for cut in settings.cuts)
    for cut in settings.cuts:
        if cut.form == "identity" and settings.mismatch != settings.gap:
            yield (
                f"cuts: '{cut}' is an identity, which needs mismatch equal to gap; make them "
                f"equal, or cut at the distance {float(cut.height):g} with normalize: true"
            )
        elif cut.form == "identity" and not settings.normalize:
            yield (
                f"cuts: '{cut}' is an identity, which needs normalized distances; "
                f"drop normalize: false, or give the cut as a number of {unit}s"
            )
        elif cut.form != "distance":
            continue
        elif settings.normalize and (cut.height > 1 or (cut.height == 1 and in_percent)):
            meant = _did_you_mean(cut.height / 100, settings) if cut.height <= 100 else ""
            yield (
                f"cuts: '{cut}' would join everything, since normalized distances end at 1; "
                f"{meant}For a number of {unit}s, use {'distance: snp, ' * settings.by_site}"
                "normalize: false and no cut in %"
            )
        elif not (settings.normalize or still_open) and 0 < cut.height < 1:
            meant = _did_you_mean(cut.height, settings)
            yield f"cuts: '{cut}' is less than one {unit}; {meant.strip()}"


def divergences_as_identities(settings: Settings, unrelated: Fraction) -> Iterator[str]:
    """Cuts in % that lie beyond the distance of `unrelated` sequences."""
    for cut in settings.cuts:
        if cut.form == "identity" and cut.height > unrelated:
            yield (
                f"cuts: '{cut}' is an identity, and unrelated sequences have more; "
                f"{_did_you_mean(cut.height, settings)}"
                f"To join them all the same, cut at {float(cut.height):g} with normalize: true"
            )


def identities_as_edits(settings: Settings, longest: int) -> Iterator[str]:
    """Cuts such as 97, where so many edits would join unrelated sequences of this length."""
    for cut in settings.cuts:
        if (
            re.fullmatch(r"[89]\d|9\d\.[1-9]", cut.name)
            and cut.height >= longest * min(settings.mismatch, settings.gap) / 2
        ):
            yield (
                f"cuts: '{cut}' is a number of edits, and would join unrelated sequences of "
                f"{longest:,} letters; {_did_you_mean(cut.height / 100, settings)}"
                f"For that many edits, write '{float(cut.height):.2f}'"
            )


def _did_you_mean(share: Fraction, settings: Settings) -> str:
    """Whether the user thought of identity or divergence, the larger share is the identity."""
    identity = max(share, 1 - share)
    if settings.mismatch == settings.gap:
        return f"did you mean '{float(100 * identity):g}%'? "
    return f"did you mean '{float(1 - identity):g}' with normalize: true? "


def _keys_that_need_sequences(settings: Settings) -> Iterator[str]:
    remedy = f"applies to sequences only, not to kind: {settings.kind}"
    if settings.preset:
        yield f"preset: {remedy}; drop it"
    for name in SEQUENCE_KEYS:
        if getattr(settings, name) not in (
            KEYS[name].default,
            HARMLESS.get(name, KEYS[name].default),
        ):
            yield f"{name}: {remedy}; drop it"
    for cut in settings.cuts:
        if cut.form == "identity":
            yield f"cuts: '{cut}' {remedy}; give a distance"
    if "directional" in settings.linkages:
        yield f"linkages: 'directional' {remedy}; drop it"
    if settings.normalize:
        yield f"normalize: {remedy}; drop it"
    for export in ("uc", "clstr", "alignment", "consensus", "members"):
        if export in settings.exports:
            yield f"exports: '{export}' {remedy}; drop it"


def _keys_that_need_a_tree(settings: Settings) -> Iterator[str]:
    for cut in settings.cuts:
        if not cut.is_threshold:
            yield (
                f"cuts: '{cut}' needs the whole tree; with tree: false, "
                "give a distance (12) or an identity (97%)"
            )
    if "divisive" in settings.linkages:
        yield "linkages: 'divisive' needs the whole tree; with tree: false, use min, max or mean"
    for export in MATRIX_EXPORTS:
        if export in settings.exports:
            yield f"exports: '{export}' needs the full matrix; with tree: false, export 'edges'"
