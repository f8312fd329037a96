"""Writes config.yaml and docs/settings.md from the keys' one declaration. Run by `make docs`."""

import textwrap
from pathlib import Path

import yaml

from dendroseq.bundle import PRESETS, ROOT
from dendroseq.settings import KEYS, load_yaml
from dendroseq.settings.keys import EDIT_KEYS, plain_value

PRESET_KEYS = {path.stem: load_yaml(path) for path in sorted(PRESETS.glob("*.yaml"))}

CONFIG_HEAD = """\
# Settings for `make run` and `snakemake`. Change them and run again: only what a change affects
# is redone. `--config key=value` and `--configfile` override this file.
# An empty key is not set. Commented out, at their defaults, are the keys that presets choose and
# those that ask for the edit distance.
"""

SETTINGS_HEAD = """\
# Settings

<!-- Written by `make docs` from src/dendroseq/settings/keys.py. -->

Each key can be set in four ways:

| Where | How |
|---|---|
| `config.yaml`, or a file given to `--configfile` | `end_gaps: free` |
| Snakemake | `--config end_gaps=free` |
| `dendroseq run` | `--end-gaps free` |
| Python | `end_gaps="free"` |

A list may be written with commas: `--cuts 97%,99%`. `none` switches off a filter that a preset
sets. Relative paths start from the working directory. An unknown key or a bad value stops the
run before any work, with status 2; bad data gives status 1.

## Keys

| Key | Default | Meaning |
|---|---|---|
"""


def default_of(name: str) -> str:
    value = None if name == "input" else plain_value(KEYS[name].default)
    return "" if value is None else yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]


def config() -> str:
    parts = [CONFIG_HEAD]
    for name, key in KEYS.items():
        comment = textwrap.fill(
            key.metadata["help"], 98, initial_indent="# ", subsequent_indent="# "
        )
        chosen = default_of(name) and any(name in k for k in (*PRESET_KEYS.values(), EDIT_KEYS))
        parts.append(f"{comment}\n{'# ' * bool(chosen)}{name}: {default_of(name)}".rstrip() + "\n")
    return "\n".join(parts)


def settings_page() -> str:
    lines = []
    for name, key in KEYS.items():
        default = f"`{default_of(name)}`" if default_of(name) else ""
        lines.append(f"| `{name}` | {default} | {key.metadata['help']} |")
    lines += ["", "## Presets"]
    for name in PRESET_KEYS:
        lines += ["", f"`{name}`:", "", f"```yaml\n{(PRESETS / f'{name}.yaml').read_text()}```"]
    return SETTINGS_HEAD + "\n".join(lines) + "\n"


def pages() -> dict[Path, str]:
    return {ROOT / "config.yaml": config(), ROOT / "docs" / "settings.md": settings_page()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
