"""A methods paragraph that can go into a paper."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dendroseq.cuts.clustering import Clustering
from dendroseq.settings import Cut, Settings
from dendroseq.study import Study
from dendroseq.words import counted, listed

LINKAGES = {
    "min": "single linkage",
    "max": "complete linkage",
    "mean": "average linkage (UPGMA)",
    "divisive": "divisive analysis (DIANA)",
}
MODELS = {"k2p": "Kimura two-parameter distances", "tn93": "Tamura-Nei distances"}
SOFTWARE = {
    **{"python": "Python", "snakemake": "Snakemake", "biopython": "Biopython"},
    **{"rapidfuzz": "RapidFuzz", "numba": "Numba", "numpy": "NumPy", "scipy": "SciPy"},
    "matplotlib": "Matplotlib",
}


def methods(study: Study, clusterings: Sequence[Clustering], versions: Mapping[str, str]) -> str:
    software = [f"{name} {versions[key]}" for key, name in SOFTWARE.items() if key in versions]
    return " ".join(
        [
            f"We clustered {counted(len(study.dataset.listed), study.noun)} "
            f"with dendroseq {versions['dendroseq']}.",
            *_selection(study),
            *_alignment(study),
            *_distances(study.settings),
            *_clusters(study, clusterings),
            *_placing(study),
            f"The analysis used {listed(software)}.",
            *["It settled these points from the input:"] * bool(study.choices),
            *study.choices,
        ]
    )


def _selection(study: Study) -> Iterator[str]:
    settings, dataset = study.settings, study.dataset
    filters = [
        wanted.format(value)
        for value, wanted in [
            (settings.min_length, "a length of at least {:,}"),
            (settings.max_length, "a length of at most {:,}"),
            (settings.max_ee, "a number of expected errors of at most {:g} (FASTQ reads only)"),
            (settings.select, "“{}” in their record"),
            (settings.min_size, "an abundance of at least {:,}"),
        ]
        if value is not None
    ]
    if filters:
        yield f"Sequences were required to have {listed(filters)}."
    total, kept = len(dataset.records.ids), len(dataset.listed)
    if kept < total:
        yield f"Of {total:,} input records, {total - kept:,} {_were(total - kept)} left out."
    if (distinct := len(dataset) + len(dataset.placed.sequences)) < kept:
        yield f"Identical sequences were merged, which left {distinct:,} distinct."
    if dataset.sizes.sum() > len(dataset):
        yield f"Every copy counted toward abundance ({dataset.copies:,} in total)."


def _alignment(study: Study) -> Iterator[str]:
    if name := study.dataset.findings.reference:
        shown = name if name in study.dataset.records.ids else Path(name).name
        yield (
            f"Each sequence was aligned to {shown} with affine gaps and free ends "
            "(chained exact matches, and Biopython between them); insertions were dropped."
        )


def _placing(study: Study) -> Iterator[str]:
    dataset, settings = study.dataset, study.settings
    if dataset.kind != "sequences":
        return
    if settings.most_unknown < 1:
        vague = sum(
            "letters are unknown" in dataset.records.notes[k] for k in dataset.placed.records
        )
        yield (
            f"Sequences with more than {settings.max_ambiguous} ambiguous letters, their ends "
            f"aside, were kept out of the tree ({counted(vague, 'record')})."
        )
        if others := len(dataset.placed.records) - vague:
            yield f"So were fragments and others that share too little with the rest ({others:,})."
    if len(dataset.placed.records):
        yield (
            "A record outside the tree joined the cluster of its nearest record in the tree if "
            "that was within the cut and no other cluster tied."
        )
    if settings.query:
        yield "Each query got the cluster of its nearest record, if that was within the cut."


def _distances(settings: Settings) -> Iterator[str]:
    if settings.kind == "points":
        yield f"Distances between points were computed with SciPy's {settings.metric} metric."
    elif settings.kind == "matrix":
        yield "Distances were taken from a precomputed matrix."
    elif settings.by_site:
        yield from _site_distances(settings)
    else:
        yield from _edit_distances(settings)


def _site_distances(settings: Settings) -> Iterator[str]:
    name = MODELS.get(settings.distance) or ("p-distances" if settings.normalize else "SNP counts")
    yield (
        f"{name} were computed for all pairs, over the sites where both had A, C, G or T "
        "(pairwise deletion)."
    )


def _edit_distances(settings: Settings) -> Iterator[str]:
    pairs = "all pairs" if settings.tree else "all pairs that could affect the clusters"
    yield (
        f"Exact edit distances were computed for {pairs}, at a cost of {settings.mismatch} per "
        f"substitution and {settings.gap} per inserted or deleted letter."
    )
    if settings.end_gaps == "free":
        yield "The shorter sequence was aligned whole, and overhangs of the longer were free."
    elif settings.end_gaps not in ("count", 0):
        yield f"Up to {settings.end_gaps:,} overhanging letters at each end were free."
    if settings.ambiguous == "iupac":
        yield "IUPAC codes matched if they shared a base."
    if settings.strand == "both":
        yield "Both strands were compared, and the smaller distance was kept."
    if settings.normalize:
        yield f"Each distance was divided by {_divisor(settings)}."


def _divisor(settings: Settings) -> str:
    cost = min(settings.mismatch, settings.gap)
    if settings.end_gaps == "free":
        return f"{f'{cost} times ' if cost > 1 else ''}the length of the shorter sequence"
    if settings.mismatch == settings.gap == 1:
        return "the length of the longer sequence"
    return "the largest distance possible for the two lengths"


def _clusters(study: Study, clusterings: Sequence[Clustering]) -> Iterator[str]:
    names = [LINKAGES[each.linkage] for each in clusterings if each.linkage != "directional"]
    if names and study.settings.tree:
        yield f"{'Trees were' if len(names) > 1 else 'A tree was'} built by {listed(names)}."
    elif names:
        yield f"Clusters were formed by {listed(names)}, as a cut through the full tree would."
    if len(names) < len(clusterings):
        yield (
            "Under the directional rule, a sequence of count a absorbed one of count b "
            "within the cut if a >= 2b - 1."
        )
    for index, cut in enumerate(study.settings.cuts):
        counts = [len(clustering.partitions[index]) for clustering in clusterings]
        found = listed([*(f"{count:,}" for count in counts[:-1]), counted(counts[-1], "cluster")])
        alone = listed([f"{each.partitions[index].singletons:,}" for each in clusterings])
        yield (
            f"Cutting {_place(cut)} gave {found}{', respectively' * (len(counts) > 1)} "
            f"(singletons: {alone})."
        )
    if flat := [LINKAGES[c.linkage] for c in clusterings if c.ranking and not c.ranking.clusters]:
        yield f"Under {listed(flat)} there was no cluster structure."


def _place(cut: Cut) -> str:
    return {
        "auto": "at the mean silhouette that was best beside chance",
        "count": f"by the number of clusters ({cut})",
        "identity": f"at {cut} identity (inclusive)",
        "distance": f"at a distance of {cut} (inclusive)",
    }[cut.form]


def _were(number: int) -> str:
    return "was" if number == 1 else "were"
