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
# With `sacct`, the plugin's default, a run on a cluster without accounting never sees a job end.
# Where `sacct` works, prefer it (`dendroseq run` does): `squeue` forgets a job after MinJobAge.
slurm-status-command: squeue
# Most clusters want these:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
