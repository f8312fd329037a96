# Snakemake reads this on its own. It lets the same command resume after any crash:
# dendroseq holds `outdir` with a lock that ends with its process, in place of Snakemake's.
rerun-incomplete: true
nolock: true
# The default scheduler starts a solver for every round of jobs.
scheduler: greedy
