"""Refuse settings that are each valid but make no sense together."""

from collections.abc import Iterator

from dendroseq.settings.keys import KEYS, MATRIX_EXPORTS, Settings

SEQUENCE_KEYS = (
    *("select", "min_length", "max_length", "min_size", "max_ee", "mismatch", "gap"),
    *("strand", "ambiguous", "end_gaps", "tree"),
)


def conflicts(settings: Settings) -> Iterator[str]:
    """A message for each conflict."""
    if settings.kind == "sequences":
        yield from _sequence_conflicts(settings)
        yield from _cut_conflicts(settings)
    else:
        yield from _keys_that_need_sequences(settings)
    if settings.kind != "points" and settings.metric != KEYS["metric"].default:
        yield f"metric: '{settings.metric}' applies to points only; set kind: points or drop it"
    if not settings.tree:
        yield from _keys_that_need_a_tree(settings)


def _sequence_conflicts(settings: Settings) -> Iterator[str]:
    if settings.max_length and (settings.min_length or 0) > settings.max_length:
        yield f"min_length: {settings.min_length} is above max_length: {settings.max_length}"
    if settings.engine == "rapidfuzz":
        if settings.ambiguous == "iupac":
            yield "engine: rapidfuzz can't serve ambiguous: iupac; use engine: auto"
        if settings.end_gaps not in ("count", 0):
            yield f"engine: rapidfuzz can't serve end_gaps: {settings.end_gaps}; use engine: auto"


def _cut_conflicts(settings: Settings) -> Iterator[str]:
    for cut in settings.cuts:
        if cut.kind == "identity" and settings.mismatch != settings.gap:
            yield (
                f"cuts: '{cut}' is an identity, which needs mismatch equal to gap; make them "
                f"equal, or cut at the distance {float(cut.height):g} with normalize: true"
            )
        elif cut.kind == "identity" and not settings.normalize:
            yield (
                f"cuts: '{cut}' is an identity, which needs normalized distances; "
                "drop normalize: false, or give the cut as a number of edits"
            )
        elif cut.kind == "distance" and settings.normalize and cut.height > 1:
            identity = f"did you mean '{cut}%'? " if cut.height <= 100 else ""
            yield (
                f"cuts: '{cut}' is above 1, the largest normalized distance; {identity}"
                "For a number of edits, use normalize: false and no cut in %"
            )
        elif cut.kind == "distance" and not settings.normalize and 0 < cut.height < 1:
            percent = float(100 * max(cut.height, 1 - cut.height))
            yield (
                f"cuts: '{cut}' is less than one edit; did you mean '{percent:g}%'? "
                "For a fraction of the length, set normalize: true"
            )


def _keys_that_need_sequences(settings: Settings) -> Iterator[str]:
    remedy = f"applies to sequences only, not to kind: {settings.kind}"
    for name in SEQUENCE_KEYS:
        if getattr(settings, name) != KEYS[name].default:
            yield f"{name}: {remedy}; drop it"
    for cut in settings.cuts:
        if cut.kind == "identity":
            yield f"cuts: '{cut}' {remedy}; give a distance"
    if settings.normalize:
        yield f"normalize: {remedy}; drop it"
    for export in ("uc", "clstr"):
        if export in settings.exports:
            yield f"exports: '{export}' {remedy}; drop it"


def _keys_that_need_a_tree(settings: Settings) -> Iterator[str]:
    for cut in settings.cuts:
        if cut.kind in ("auto", "count"):
            yield (
                f"cuts: '{cut}' needs the whole tree; with tree: false, "
                "give a distance (12) or an identity (97%)"
            )
    if "divisive" in settings.linkages:
        yield "linkages: 'divisive' needs the whole tree; with tree: false, use min, max or mean"
    for export in MATRIX_EXPORTS:
        if export in settings.exports:
            yield f"exports: '{export}' needs the full matrix; with tree: false, export 'edges'"
