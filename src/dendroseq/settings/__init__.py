"""From what the user typed to checked settings, before any work is done."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dendroseq.bundle import PRESETS
from dendroseq.errors import SettingsError, nearest
from dendroseq.settings.conflicts import conflicts
from dendroseq.settings.keys import CORRECTED, EDIT_KEYS, KEYS, MATRIX_EXPORTS, Settings
from dendroseq.settings.values import Cut

__all__ = [
    "KEYS",
    "Cut",
    "Findings",
    "Settings",
    "load_yaml",
    "parse_value",
    "resolve",
    "settle",
    "with_cut",
]


@dataclass(frozen=True)
class Findings:
    """What reading the input decided about the keys that were left open."""

    distance: str = "edit"
    ambiguous: str = "literal"
    max_ambiguous: str | None = None  # if it had to be raised
    reference: str | None = None  # if records were aligned to one
    min_overlap: int | None = None
    partial: bool = False  # whether records cover unequal parts, so that counts of SNPs mislead
    frequencies: tuple[float, ...] = ()
    placing: bool = False  # whether any record builds no tree


def resolve(given: Mapping[str, Any]) -> Settings:
    """The defaults, overridden by the preset, overridden by the given keys.

    An empty value is not given. `none` is, where a key can be without a value.
    """
    chosen = _parse(given)
    if chosen.get("distance", "auto") == "auto" and chosen.keys() & EDIT_KEYS:
        chosen["distance"] = "edit"
    if chosen.get("preset"):
        preset = _parse(load_yaml(PRESETS / f"{chosen['preset']}.yaml"))
        if (preset | chosen).get("distance") != "edit":
            preset.pop("end_gaps", None)
        chosen = preset | chosen
    settings = Settings(**chosen)
    in_percent = any(cut.form == "identity" for cut in settings.cuts)
    if settings.distance in CORRECTED or (settings.normalize is None and in_percent):
        settings = replace(settings, normalize=True)
    if settings.linkages == ("directional",) and not MATRIX_EXPORTS.keys() & settings.exports:
        settings = replace(settings, tree=settings.kind != "sequences")
    for message in conflicts(settings):
        raise SettingsError(message)
    return settings


def settle(settings: Settings, found: Findings) -> Settings:
    """With no key left open. The cuts may change without the input being read again."""
    if settings.normalize is None:
        heights = [cut.height for cut in settings.cuts if cut.form == "distance"]
        counting = bool(heights) and not any(0 < height < 1 for height in heights)
        settings = replace(settings, normalize=found.partial and not counting)
    if settings.kind != "sequences":
        return settings
    return replace(
        settings,
        distance=found.distance,
        ambiguous=found.ambiguous,
        max_ambiguous=found.max_ambiguous or settings.max_ambiguous,
        reference=settings.reference or found.reference,
        min_overlap=found.min_overlap,
        frequencies=found.frequencies,
    )


def with_cut(settings: Settings, linkage: str, cut: Cut) -> Settings:
    """Settled settings for one other linkage and cut, normalized as that cut is written."""
    normalize = settings.normalize or cut.form == "identity"
    if cut.form == "distance" and settings.kind == "sequences" and cut.height:
        normalize = settings.distance in CORRECTED or (cut.height < 1 and settings.normalize)
    changed = replace(settings, linkages=(linkage,), cuts=(cut,), normalize=normalize, exports=())
    for message in conflicts(changed):
        raise SettingsError(message)
    return changed


def parse_value(name: str, value: Any) -> Any:
    """One key's value in its declared type."""
    try:
        return KEYS[name].metadata["parse"](value)
    except ValueError as error:
        shown = ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        raise SettingsError(f"{name}: '{shown}' {error}") from None


def load_yaml(path: Path) -> dict[str, Any]:
    """A config file with its values as typed: `007` and `0.10` stay text until they are parsed."""
    import yaml

    try:
        given = yaml.load(path.read_bytes(), Loader=yaml.BaseLoader) or {}
    except OSError as error:
        raise SettingsError(f"{path}: can't read this config file: {error.strerror}") from None
    except yaml.YAMLError as error:
        raise SettingsError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(given, dict):
        raise SettingsError(f"{path}: expected lines of the form 'key: value'")
    return given


def _parse(given: Mapping[str, Any]) -> dict[str, Any]:
    for name in given:
        if name not in KEYS:
            raise SettingsError(f"unknown key '{name}'; did you mean '{nearest(str(name), KEYS)}'?")
    return {
        name: None if _is_none(name, value) else parse_value(name, value)
        for name, value in given.items()
        if value is not None and not (isinstance(value, str) and value in ("", "~", "null"))
    }


def _is_none(name: str, value: Any) -> bool:
    return KEYS[name].default is None and str(value).lower() == "none"
