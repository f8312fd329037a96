"""The stages as jobs that read and write files, and all that Snakemake needs to run them."""

WORK = ".dendroseq"
"""The folder in `outdir` for logs and working files."""
FOUND = f"{WORK}/found.json"  # what `read` found: the checksums of its files, and its findings
