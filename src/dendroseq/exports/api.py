"""Write one export to one path."""

from itertools import chain
from pathlib import Path

from dendroseq.cuts.clustering import Partition
from dendroseq.errors import InputError
from dendroseq.exports import abundance, members, network, square
from dendroseq.exports.measure import Measure
from dendroseq.exports.names import MATRIX_FILES
from dendroseq.exports.records import cluster_labels, clustered
from dendroseq.exports.text import as_words, create
from dendroseq.machine import require_disk
from dendroseq.pairwise.study import Study
from dendroseq.reading.dataset import Dataset
from dendroseq.settings import Settings

MAX_SQUARE_RECORDS = 100_000  # tens of gigabytes already


def check_exports(settings: Settings, dataset: Dataset) -> None:
    """Refuse a square matrix that is too large to write. Call this before any work."""
    records = len(clustered(dataset))
    for name in settings.exports:
        if name in MATRIX_FILES and records > MAX_SQUARE_RECORDS:
            raise InputError(
                f"exports: '{name}' has a line and a column for each record, and {records:,} are "
                f"past the limit of {MAX_SQUARE_RECORDS:,}; use distances.npy, which merges copies"
            )
        if name in MATRIX_FILES:
            needed = {
                Path(settings.outdir).absolute(): 2.0 * records**2
            }  # a digit and a tab at least
            require_disk(needed, f"exports: '{name}'", "use distances.npy, which merges copies")


def write_matrix_export(name: str, study: Study, path: Path) -> None:
    """`name` is a key of `MATRIX_FILES`."""
    assert study.matrix is not None
    writers = {
        "tsv": square.write_tsv,
        "phylip": square.write_phylip,
        "pickle": square.write_pickle,
    }
    writers[name](study.dataset, study.matrix, path)


def write_cut_export(
    name: str, study: Study, partition: Partition, measure: Measure, path: Path
) -> None:
    """`name` is a key of `CUT_FILES`."""
    match name:
        case "edges":
            network.write_edges(study.dataset, partition, measure, path)
        case "similarity":
            network.write_similarity(study.dataset, partition, measure, path)
        case "uc":
            members.write_uc(study, partition, measure, path)
        case "clstr":
            members.write_clstr(study, partition, measure, path)
        case "otu":
            abundance.write_otu_table(study.dataset, partition, path)
        case "biom":
            abundance.write_biom(study.dataset, partition, path)
        case _:
            raise KeyError(name)


def write_representatives(dataset: Dataset, partition: Partition, path: Path) -> None:
    """FASTA, cluster 1 first, with the letters as they were given. For sequences only.

    Where the input has `;size=`, every header has it, and it is the cluster's abundance.
    """
    summary, records = partition.summary, dataset.records
    labels = cluster_labels(dataset, partition)
    word = as_words([*records.ids, *labels])
    sized = any(";size=" in text for text in chain(records.ids, records.descriptions))
    clusters = zip(labels, summary.representative.tolist(), summary.abundance.tolist(), strict=True)
    with create(path) as file:
        for cluster, (label, row, copies) in enumerate(clusters, 1):
            letters = dataset.spellings.get(row, dataset.sequences[row]).decode()
            name = f"{word(label).removesuffix(';')};size={copies}" if sized else word(label)
            file.write(f">{name} cluster={cluster} abundance={copies}\n{letters}\n")
