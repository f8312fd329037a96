"""The stages of a run: what each writes under `outdir`, and which settings it depends on."""

from dataclasses import dataclass

from dendroseq.exports.names import CUT_FILES, MATRIX_FILES
from dendroseq.figures.names import linkage_figures, overview_figures
from dendroseq.settings import KEYS, Settings

WORK = ".dendroseq"
INPUTS = f"{WORK}/inputs.json"
DATASET = f"{WORK}/dataset.msgpack"
SEQUENCES = f"{WORK}/sequences.msgpack"
NUMBERS = f"{WORK}/numbers.npy"
COMPONENTS = f"{WORK}/components.npy"
CLOSING = f"{WORK}/closing.txt"
TICKETS = f"{WORK}/tickets"
TICKET = TICKETS + "/{ticket}"
MATRIX = "distances.npy"
RECORDS = "sequences.tsv"  # written with the distances, so that bad input replaces no result
PLAN = WORK + "/{phase}/plan.json"
BLOCKS = WORK + "/{phase}/blocks.msgpack"
CHUNK = WORK + "/{phase}/chunk-{chunk}.json"
COUNTS = WORK + "/{phase}-counts.json"
CLUSTERING = WORK + "/{linkage}.msgpack"
TREE = "{linkage}/linkage.npy"

_READ = (
    *("input", "preset", "kind", "select", "min_length", "max_length", "min_size", "max_ee"),
    *("strand", "ambiguous", "end_gaps"),
)


@dataclass(frozen=True)
class Stage:
    """`keys` includes those of the stages before it."""

    name: str
    files: tuple[str, ...]
    keys: frozenset[str]
    after: tuple[str, ...]


def stages(settings: Settings, linkages: tuple[str, ...] = ()) -> dict[str, Stage]:
    """In running order. A stage that runs once per linkage is named like `tree-mean`."""
    found: dict[str, Stage] = {}

    def add(name: str, files: list[str], keys: tuple[str, ...], *after: str) -> None:
        inherited = frozenset(keys).union(*(found[earlier].keys for earlier in after))
        found[name] = Stage(name, tuple(files), inherited, after)

    add("read", [DATASET, SEQUENCES, NUMBERS, INPUTS], _READ)
    costs, counts = ("mismatch", "gap", "metric", "tree"), COUNTS.format(phase="distances")
    if settings.tree:
        add("distances", [MATRIX, RECORDS, counts], costs, "read")
    else:
        add("distances", [COMPONENTS, RECORDS, counts], (*costs, "cuts", "normalize"), "read")
    for linkage in linkages or settings.linkages:
        if settings.tree:
            basis = f"tree-{linkage}"
            files = [TREE.format(linkage=linkage), f"{linkage}/tree.nwk"]
            add(basis, files, ("normalize",), "distances")
        elif linkage == "min":
            basis = "distances"
        else:
            basis = "inside"
            add(basis, [COUNTS.format(phase=basis)], (), "distances")
        cuts = f"cuts-{linkage}"
        add(cuts, _cut_files(settings, linkage), ("cuts", "metadata", "color_by"), basis)
        figures = linkage_figures(settings, linkage)
        add(f"figures-{linkage}", figures, ("label_by", "figure_formats"), cuts)
        exports = [CUT_FILES[name] for name in settings.exports if name in CUT_FILES]
        if exports:
            add(f"exports-{linkage}", _per_cut(settings, linkage, exports), ("exports",), cuts)
    if exports := [MATRIX_FILES[name] for name in settings.exports if name in MATRIX_FILES]:
        add("matrix_exports", exports, ("exports", "normalize"), "distances")
    add("report", ["report.html", "run.json", *overview_figures(settings)], (*KEYS,), *found)
    return found


def _cut_files(settings: Settings, linkage: str) -> list[str]:
    names = ["summary.tsv", *["representatives.fa"] * (settings.kind == "sequences")]
    return [
        CLUSTERING.format(linkage=linkage),
        f"{linkage}/clusters.tsv",
        *[f"{linkage}/curve.tsv"] * settings.tree,
        *_per_cut(settings, linkage, names),
    ]


def _per_cut(settings: Settings, linkage: str, names: list[str]) -> list[str]:
    return [f"{linkage}/{cut}/{name}" for cut in settings.cuts for name in names]
