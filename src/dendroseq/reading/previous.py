"""An earlier run's clusters, as its result files have them."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dendroseq.errors import InputError, SettingsError
from dendroseq.settings import Cut, Settings

_SIZE = re.compile(r";size=\d+;?")
_AS_TEXT = re.compile(r"^'(?=\s*[=+\-@])")  # what keeps a cell from being a formula


@dataclass(frozen=True, eq=False)
class Earlier:
    """The clusters of one linkage at one cut. Name 7 is written C7."""

    by_header: dict[str, int]  # by `record_key`, where no other record has the same
    by_id: dict[str, int]
    sizes: Counter[int]  # the records of each name
    highest: int  # of all names ever given out

    def name_of(self, id_: str, header: str) -> int:
        """0 for a new record. The header goes first: an id may now take in more of it."""
        keys = id_, record_key(id_)
        return self.by_header.get(record_key(header)) or next(
            filter(None, map(self.by_id.get, keys)), 0
        )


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
        _written(folder, linkage, cut) for linkage in settings.linkages for cut in settings.cuts
    }
    if tables == {None}:
        had = sorted(
            str(path.parent.relative_to(folder)) for path in folder.glob("*/*/summary.tsv")
        )
        raise SettingsError(
            f"previous: {folder} has none of these linkages and cuts, but {', '.join(had)}; "
            "names carry over only under the same ones"
        )
    return [
        folder / "run.json",
        folder / "sequences.tsv",
        *sorted(map(_table, filter(None, tables))),
    ]


def earlier_clusters(folder: Path, linkage: str, cut: Cut) -> Earlier:
    """There are none if that run had no such linkage and cut."""
    try:
        given_out = highest_names(folder).get(linkage, {})
        highest = max([0, *(given_out[name] for name in given_out if cut.equals(Cut(name)))])
        if not (written := _written(folder, linkage, cut)):
            return Earlier({}, {}, Counter(), highest)
        if (path := _table(written)).name == "members.tsv":
            cells = (
                line for line in result_lines(path, "id", "name", "role") if line[2] != "query"
            )
            named = {name: int(cell.removeprefix("C")) for name, cell, _ in cells if cell}
        else:
            named = {
                name: int(cell) for name, cell in result_lines(path, "id", written.name) if cell
            }
        headers = [
            (record_key(f"{_as_given(name, note)} {description}"), named[name])
            for name, description, note in result_lines(
                folder / "sequences.tsv", "id", "description", "note"
            )
            if name in named
        ]
    except ValueError, IndexError, csv.Error:
        raise InputError(
            f"previous: the results in {folder} were edited or damaged; run that week again"
        ) from None
    by_id = _unique([(record_key(name), named[name]) for name in named]) | named
    return Earlier(
        _unique(headers), by_id, Counter(named.values()), max([highest, *named.values()])
    )


def highest_names(folder: Path) -> dict[str, dict[str, int]]:
    """Per linkage and cut, of that run and all before it."""
    return json.loads((folder / "run.json").read_bytes()).get("highest_names", {})


def _unique(pairs: list[tuple[str, int]]) -> dict[str, int]:
    counts = Counter(key for key, _ in pairs)
    return {key: name for key, name in pairs if counts[key] == 1}


def _written(folder: Path, linkage: str, cut: Cut) -> Path | None:
    """The folder of this cut, however it was spelled."""
    for summary in sorted((folder / linkage).glob("*/summary.tsv")):
        with suppress(ValueError):
            if cut.equals(Cut.parse(summary.parent.name)):
                return summary.parent
    return None


def _table(cut_folder: Path) -> Path:
    """Results without members.tsv have no names either, and their numbers serve as those."""
    members = cut_folder / "members.tsv"
    return members if members.is_file() else cut_folder.parent / "clusters.tsv"


def _as_given(name: str, note: str) -> str:
    return re.sub(r"_\d+$", "", name) if "renamed" in note else name


def result_lines(path: Path, *columns: str) -> Iterator[list[str]]:
    """These cells of each line of a table that dendroseq wrote."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        lines = csv.reader(file, delimiter="\t")
        places = list(map(next(lines, []).index, columns))
        for cells in lines:
            yield [_AS_TEXT.sub("", cells[place]) for place in places]
