# For workflows that run with conda. Jobs use the Python that runs Snakemake, since the Snakefile
# needs dendroseq there anyway; all that they need besides is a shell.
channels:
  - conda-forge
dependencies:
  - bash
