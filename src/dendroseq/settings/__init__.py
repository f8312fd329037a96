"""From what the user typed to checked settings, before any work is done."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from dendroseq.bundle import PRESETS
from dendroseq.errors import SettingsError, nearest
from dendroseq.settings.conflicts import conflicts
from dendroseq.settings.keys import KEYS, Settings
from dendroseq.settings.values import Cut

__all__ = ["KEYS", "Cut", "Settings", "load_yaml", "parse_value", "resolve"]


def resolve(given: Mapping[str, Any]) -> Settings:
    """The defaults, overridden by the preset, overridden by the given keys.

    An empty value is not given. `none` is, where a key can be without a value.
    """
    chosen = _parse(given)
    if chosen.get("preset"):
        chosen = _parse(load_yaml(PRESETS / f"{chosen['preset']}.yaml")) | chosen
    settings = Settings(**chosen)
    if chosen.get("normalize") is None:
        settings = replace(settings, normalize=any(c.form == "identity" for c in settings.cuts))
    for message in conflicts(settings):
        raise SettingsError(message)
    return settings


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
