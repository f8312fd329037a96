# snakemake --profile profiles/slurm      or      dendroseq run ... --slurm
# Memory and time come from the plan, and grow with each retry.
executor: slurm
jobs: 200
local-cores: 2
# Small jobs start soonest and fit any node. A chunk makes good use of up to 8 threads.
max-threads: 2
retries: 2
latency-wait: 60
show-failed-logs: true
# `sacct`, the default, needs an accounting database.
slurm-status-command: squeue
# Most clusters want these:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
