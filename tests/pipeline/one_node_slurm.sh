#!/usr/bin/env bash
# Runs a command beside a private one-node Slurm: one_node_slurm.sh COMMAND...
# Needs root, slurm-wlm, munge and iproute2. Slurm sees loopback only, and /etc stays untouched.
set -euo pipefail

if [ -z "${IN_SLURM_NAMESPACE:-}" ]; then
    IN_SLURM_NAMESPACE=1 exec unshare --net --mount bash "$0" "$@"
fi

home=$(mktemp -d)
chmod 755 "$home"
mkdir "$home"/{etc,state,spool,munge}
host=$(hostname -s)
stop() {
    cat "$home"/{node,controller,munge/daemon}.pid 2>/dev/null | xargs -r kill || true
    sleep 1
    rm -rf "$home"
}
trap stop EXIT

cat >"$home/etc/slurm.conf" <<CONF
ClusterName=dendroseq
SlurmUser=root
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$home/munge/socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/controller.pid
SlurmctldLogFile=$home/controller.log
SlurmdPidFile=$home/node.pid
SlurmdLogFile=$home/node.log
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

# Snakemake's plugin drops SLURM_CONF, so the file has to be in its usual place.
mount --bind "$home/etc" /etc/slurm
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mungekey --create --keyfile "$home/munge/key"
munged --key-file="$home/munge/key" --socket="$home/munge/socket" --seed-file="$home/munge/seed" \
    --pid-file="$home/munge/daemon.pid" --log-file="$home/munge/log"
slurmctld
slurmd
for _ in {1..50}; do
    [ "$(sinfo --noheader --format %T)" = idle ] && break
    sleep 0.2
done

"$@"
