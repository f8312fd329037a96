"""Every key with its type, default and help text. Flags, config.yaml and docs come from here."""

from dataclasses import dataclass, field, fields
from typing import Any

from dendroseq.bundle import EXAMPLE
from dendroseq.settings.values import (
    Cut,
    Parser,
    boolean,
    choice,
    names,
    number,
    path,
    paths,
    several,
    share,
    text,
    whole,
)

MAX_CHUNKS = 1000  # Snakemake's checkpoints crawl beyond a few thousand targets
METRICS = (
    *("braycurtis", "canberra", "chebyshev", "cityblock", "correlation", "cosine", "dice"),
    *("euclidean", "hamming", "jaccard", "jensenshannon", "mahalanobis", "minkowski"),
    *("rogerstanimoto", "russellrao", "seuclidean", "sokalsneath", "sqeuclidean", "yule"),
)
# Each export's file: directly under `outdir`, or under `<linkage>/<cut>/`.
MATRIX_EXPORTS = {"tsv": "distances.tsv", "phylip": "distances.phy", "pickle": "distances.pkl"}
TOP_EXPORTS = MATRIX_EXPORTS | {"alignment": "alignment.fa"}
CUT_EXPORTS = {
    "edges": "edges.tsv",
    "similarity": "similarity.mtx",
    "uc": "clusters.uc",
    "clstr": "clusters.clstr",
    "otu": "otu_table.tsv",
    "biom": "otu_table.biom",
    "consensus": "consensus.fa",
    "members": "members",  # a folder
}
EXPORTS = TOP_EXPORTS | CUT_EXPORTS

CORRECTED = ("k2p", "tn93")  # estimates of the substitutions per site
SITE_DISTANCES = ("snp", *CORRECTED)
EDIT_KEYS = ("mismatch", "gap", "end_gaps")  # giving one of these asks for the edit distance

TREE_LINKAGES = ("min", "max", "mean", "divisive")
SYNONYMS = {"single": "min", "complete": "max", "average": "mean"}
linkage_name = choice(*TREE_LINKAGES, aliases=SYNONYMS)


def key(default: Any, parse: Parser[Any], help_text: str) -> Any:
    return field(default=default, metadata={"parse": parse, "help": help_text})


@dataclass(frozen=True)
class Settings:
    """Checked settings. Make them with `dendroseq.settings.resolve`."""

    input: tuple[str, ...] = key(
        (str(EXAMPLE),),
        paths,
        "A file, a list of files or a folder. Each file is a sample. Unless set, the example.",
    )
    preset: str | None = key(
        None,
        choice("otu", "barcode", "outbreak", "umi", "nanopore"),
        "Settings for a common job: otu, barcode, outbreak, umi or nanopore. "
        "Other keys override them.",
    )
    kind: str = key(
        "sequences",
        choice("sequences", "points", "matrix"),
        "What the input holds: sequences, points (coordinates) or matrix (ready distances).",
    )
    outdir: str = key("results", path, "The folder for the results.")
    cache: str = key(
        ".dendroseq-cache", path, "The folder for computed distances. Projects may share one."
    )
    counts: str | None = key(
        None, path, "A table of copies by id (or sequence) and sample, as from QIIME or mothur."
    )
    id_column: str | None = key(
        None, text, "The column of ids in an input or metadata table: its name, or its number."
    )
    sequence_column: str | None = key(None, text, "The column of sequences, likewise.")
    count_column: tuple[str, ...] = key(
        (),
        several(text, at_least_one=False),
        "The column of copies, likewise; several are samples, and 0 says that there is none.",
    )
    sample_by: str | None = key(
        None,
        choice("prefix", "folder"),
        "Name samples by the prefix of each id (gut.1, gut_0), or by the folder of each file.",
    )
    size_by: str | None = key(
        None, choice("suffix"), "suffix: each id ends in its number of copies (u1_9000, 1-9000)."
    )
    phred: str = key("33", choice("33", "64"), "The offset of FASTQ scores: 64 for old Illumina.")
    matrix_values: str | None = key(
        None,
        choice("distances", "identities"),
        "What a ready matrix holds, if that is in doubt: distances, or identities (of 1 or 100).",
    )
    select: str | None = key(
        None,
        text,
        "Keep only records with this text in their header or row, or with field=value for a "
        "column, a header field or the number of a bar-separated field.",
    )
    min_length: int | None = key(None, whole(0), "Leave out shorter sequences.")
    max_length: int | None = key(None, whole(1), "Leave out longer sequences.")
    min_size: int | None = key(
        None, whole(0), "Leave out sequences with fewer copies, counted over all samples."
    )
    max_ee: float | None = key(None, number, "Leave out FASTQ reads with more expected errors.")
    distance: str = key(
        "auto",
        choice("auto", "edit", *SITE_DISTANCES),
        "edit; or over the sites that both records call: snp, k2p or tn93. auto is edit, but snp "
        "for alignments, near-identical genomes with Ns or ragged ends, and partial barcodes.",
    )
    reference: str | None = key(
        None,
        path,
        "For site distances: the sequence to align to, as a record's id or a file. "
        "Unless set, a long and typical record.",
    )
    min_overlap: int | None = key(
        None,
        whole(1),
        "The called sites that a pair must share for its site distance to be known. "
        "Unless set, a third of a whole record's, and at most 100 except in genomes.",
    )
    mismatch: int = key(1, whole(1, 8), "For edit: the cost of a substitution, 1 to 8.")
    gap: int = key(1, whole(1, 8), "For edit: the cost of an inserted or deleted letter, 1 to 8.")
    normalize: bool = key(
        None,
        boolean,
        "Divide an edit distance by the largest that its two lengths allow, and SNPs by the sites "
        "compared. Unless set, true if a cut is in %, and for partial barcodes.",
    )
    strand: str = key(
        "orient",
        choice("orient", "plus", "both"),
        "orient: turn records that are reverse complements of their relatives; plus: turn none; "
        "both: try both strands for every pair.",
    )
    ambiguous: str | None = key(
        None,
        choice("literal", "iupac"),
        "iupac: two codes match when they share a base; or literal. "
        "Unless set, iupac for nucleotides.",
    )
    max_ambiguous: str = key(
        "5%",
        share,
        "A record with more unknown letters, its ends aside, builds no tree and is placed "
        "afterwards.",
    )
    end_gaps: str | int = key(
        "count",
        whole(0, words=("count", "free")),
        "For edit: count; free: the longer sequence's overhangs cost nothing; "
        "or a number: that many overhanging letters at each end cost nothing.",
    )
    metric: str = key(
        "euclidean", choice(*METRICS), "For points: a metric of scipy.spatial.distance.pdist."
    )
    linkages: tuple[str, ...] = key(
        ("min", "max", "mean"),
        several(choice(*TREE_LINKAGES, "directional", aliases=SYNONYMS)),
        "The trees to build: min (single), max (complete), mean (average), divisive. "
        "Or directional, which has none: abundant sequences absorb their errors.",
    )
    cuts: tuple[Cut, ...] = key(
        (Cut("auto"),),
        several(Cut.parse),
        "Where to cut: 12 (distance), 97% (identity), k=5 (count), auto (best separated).",
    )
    tree: bool = key(
        True, boolean, "false: only the clusters at the cuts, with no full matrix and no tree."
    )
    exports: tuple[str, ...] = key(
        (),
        several(choice(*EXPORTS), at_least_one=False),
        f"Further files: {', '.join(EXPORTS)}.",
    )
    relabel: bool = key(
        False, boolean, "Label clusters by their names in FASTA files, OTU tables and clusters.nwk."
    )
    query: tuple[str, ...] = key(
        (), paths, "Files of sequences to identify. They change no tree, cluster or count."
    )
    previous: str | None = key(
        None, path, "The outdir of an earlier run, whose cluster names carry over."
    )
    metadata: str | None = key(None, path, "A table about the records, keyed by id.")
    color_by: str | None = key(
        None,
        names,
        "The records' groups, to colour and to check: a metadata column, a key=value field of the "
        "headers, the number of a bar-separated field (Host=3 gives it a title), species, or a "
        "rank. May be a list.",
    )
    label_by: str | None = key(None, text, "Name the leaves by such a column or field.")
    one_page: bool = key(
        False, boolean, "Fit each dendrogram on a page: beyond 80 leaves, a line per cluster."
    )
    figure_formats: tuple[str, ...] = key(
        ("png",), several(choice("png", "svg", "pdf")), "Any of png, svg, pdf."
    )
    engine: str = key(
        "auto",
        choice("auto", "rapidfuzz", "simd"),
        "rapidfuzz, simd, or auto: the faster for each piece of work. All give the same distances.",
    )
    chunks: str | int = key(
        "auto",
        whole(1, MAX_CHUNKS, words=("auto",)),
        "How many jobs of about equal work compute the distances.",
    )

    frequencies: tuple[float, ...] = ()  # no key: those of A, C, G and T in the input, for tn93

    @property
    def by_site(self) -> bool:
        return self.distance in SITE_DISTANCES

    @property
    def tree_linkages(self) -> tuple[str, ...]:
        """Those that get a tree."""
        return tuple(name for name in self.linkages if self.tree and name in TREE_LINKAGES)

    @property
    def network_cuts(self) -> tuple[Cut, ...]:
        """Those at which the links of min are drawn."""
        return tuple(cut for cut in self.cuts if cut.is_threshold and "min" in self.tree_linkages)

    @property
    def most_unknown(self) -> float:
        return float(self.max_ambiguous.removesuffix("%")) / 100

    @property
    def wants_otu_table(self) -> bool:
        return "otu" in self.exports or "biom" in self.exports

    def plain(self) -> dict[str, Any]:
        """The settings as JSON or YAML holds them."""
        return {name: plain_value(getattr(self, name)) for name in KEYS}

    def in_full(self) -> dict[str, Any]:
        """What `resolve` turns into these very settings, whatever a preset or config.yaml says."""
        full = {name: "none" if value is None else value for name, value in self.plain().items()}
        return full | dict.fromkeys(EDIT_KEYS if self.distance != "edit" else (), "")


TABLE_KEYS = ("counts", "metadata")  # the files that are read beside `input`
KEYS = {declared.name: declared for declared in fields(Settings) if declared.metadata}


def plain_value(value: Any) -> Any:
    return [str(item) for item in value] if isinstance(value, tuple) else value
