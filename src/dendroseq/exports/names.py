"""The file that each export is written to. The Snakefile reads this, so it imports nothing."""

MATRIX_FILES = {"tsv": "distances.tsv", "phylip": "distances.phy", "pickle": "distances.pkl"}
"""Directly under `outdir`."""

CUT_FILES = {
    "edges": "edges.tsv",
    "similarity": "similarity.mtx",
    "uc": "clusters.uc",
    "clstr": "clusters.clstr",
    "otu": "otu_table.tsv",
    "biom": "otu_table.biom",
}
"""Under `<linkage>/<cut>/`."""
