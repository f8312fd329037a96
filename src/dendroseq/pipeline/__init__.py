"""The stages as jobs that read and write files, and all that Snakemake needs to run them."""

WORK = ".dendroseq"
"""The folder in `outdir` for logs and working files."""
