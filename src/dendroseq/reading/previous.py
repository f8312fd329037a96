"""An earlier run's clusters, as its result files have them."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dendroseq.errors import InputError, SettingsError
from dendroseq.settings import Cut, Settings

_SIZE = re.compile(r";size=\d+;?")
_AS_TEXT = re.compile(r"^'(?=\s*[=+\-@])")  # what keeps a cell from being a formula


@dataclass(frozen=True, eq=False)
class Earlier:
    """The clusters of one linkage at one cut. Name 7 is written C7."""

    names: dict[str, int]  # by `record_key`
    by_header: dict[str, int]  # the same by whole headers: an id may now take in more of one
    highest: int  # of all names ever given out


def record_key(text: str) -> str:
    """A record stays itself when its number of copies changes."""
    return " ".join(_SIZE.sub(";", text).removesuffix(";").split())


def previous_files(settings: Settings) -> list[Path]:
    """What `earlier_clusters` may read. Refuses a folder that is of no use."""
    if not settings.previous:
        return []
    folder = Path(settings.previous)
    if not (folder / "run.json").is_file():
        raise SettingsError(f"previous: {folder} holds no finished run; name an earlier outdir")
    tables = {
        _table(folder, linkage, cut) for linkage in settings.linkages for cut in settings.cuts
    }
    if tables == {None}:
        had = sorted(
            str(path.parent.relative_to(folder)) for path in folder.glob("*/*/summary.tsv")
        )
        raise SettingsError(
            f"previous: {folder} has none of these linkages and cuts, but {', '.join(had)}; "
            "names carry over only under the same ones"
        )
    return [folder / "run.json", folder / "sequences.tsv", *sorted(filter(None, tables))]


def earlier_clusters(folder: Path, linkage: str, cut: Cut) -> Earlier:
    """There are none if that run had no such linkage and cut."""
    if not (path := _table(folder, linkage, cut)):
        return Earlier({}, {}, 0)
    try:
        if path.name == "members.tsv":
            cells = (line for line in _lines(path, "id", "name", "role") if line[2] != "query")
            named = {name: int(cell.removeprefix("C")) for name, cell, _ in cells if cell}
        else:
            named = {name: int(cell) for name, cell in _lines(path, "id", cut.name) if cell}
        headers = {
            record_key(f"{_as_given(name, note)} {description}"): named[name]
            for name, description, note in _lines(
                folder / "sequences.tsv", "id", "description", "note"
            )
            if name in named
        }
        given_out = json.loads((folder / "run.json").read_bytes()).get("highest_names", {})
        highest = max([given_out.get(linkage, {}).get(cut.name, 0), *named.values()])
    except (ValueError, IndexError, csv.Error):
        raise InputError(
            f"previous: the results in {folder} were edited or damaged; run that week again"
        ) from None
    return Earlier({record_key(name): named[name] for name in named}, headers, highest)


def _table(folder: Path, linkage: str, cut: Cut) -> Path | None:
    """Results without members.tsv have no names either, and their numbers serve as those."""
    if not (folder / linkage / cut.name / "summary.tsv").is_file():
        return None
    members = folder / linkage / cut.name / "members.tsv"
    return members if members.is_file() else folder / linkage / "clusters.tsv"


def _as_given(name: str, note: str) -> str:
    return re.sub(r"_\d+$", "", name) if "renamed" in note else name


def _lines(path: Path, *columns: str) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = csv.reader(file, delimiter="\t")
        places = list(map(next(lines, []).index, columns))
        for cells in lines:
            yield [_AS_TEXT.sub("", cells[place]) for place in places]
