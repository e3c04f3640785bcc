#!/usr/bin/env bash
# Runs examples/nightly/shards.sbatch under a real Slurm of two nodes, and merges the shards.
# The daemons live in namespaces of their own: their network is a private loopback, and they end
# with this script. Needs Debian's slurm-wlm and iproute2.
#
#   slurm.sh ASSAY
set -euo pipefail

PATH=$PATH:/usr/sbin:/sbin
if [ $$ != 1 ]; then
    for tool in munged slurmctld slurmd sbatch ip; do
        command -v "$tool" >/dev/null ||
            { echo "slurm.sh: $tool is missing: install slurm-wlm and iproute2" >&2 && exit 2; }
    done
    [ "$(id -u)" = 0 ] || { echo "slurm.sh: Slurm's daemons need root" >&2 && exit 2; }
    exec unshare --net --pid --mount-proc --kill-child "$BASH" "$0" "$@"
fi

assay=$(realpath "${1:?the program}")
job=$(realpath "$(dirname "$0")/../examples/nightly/shards.sbatch")
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"

finish() {
    local code=$?
    [ "$code" = 0 ] || tail -n 20 ./*.log >&2
    jobs -p | xargs -r kill
    wait
    rm -rf "$work"
    exit "$code"
}
trap finish EXIT

# The resolver ignores IPv4 on a host whose only address is 127.0.0.1.
ip link set lo up
ip address add 127.0.0.2/8 dev lo

export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=assay
SlurmctldHost=$(uname -n | cut -d. -f1)(127.0.0.1)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/%n.pid
SlurmdSpoolDir=$work/%n
ProctrackType=proctrack/linuxproc
MpiDefault=none
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=node0 NodeAddr=127.0.0.1 Port=6820 CPUs=1
NodeName=node1 NodeAddr=127.0.0.1 Port=6821 CPUs=1
PartitionName=all Nodes=ALL Default=YES State=UP
EOF
mkdir state node0 node1
mungekey --create --keyfile munge.key
munged --foreground --socket "$work/munge.socket" --key-file "$work/munge.key" \
    --pid-file "$work/munged.pid" --seed-file "$work/munged.seed" >munged.log 2>&1 &
timeout 10 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D -N node0 >node0.log 2>&1 &
slurmd -D -N node1 >node1.log 2>&1 &
timeout 60 sh -c 'until sinfo -h -t idle -o %D 2>/dev/null | grep -qx 2; do sleep 0.2; done'

selection=(--device none -p 'size=4Ki,64Ki' hash32 histogram256)
timeout 300 sbatch --wait --gres=none "$job" "$assay" shards "${selection[@]}"
"$assay" merge shards/shard-*.json -o merged.json

# The shards together hold the cases of an unsplit run, and one fewer is refused.
"$assay" list --cases "${selection[@]}" | sort >wanted
"$assay" report merged.json --format csv | awk -F'"' '$4 == "verified" { print $2 }' | sort >got
[ -s wanted ]
diff wanted got
if "$assay" merge shards/shard-[013].json -o gap.json 2>gap.log; then
    exit 1
fi
grep -q 'missing shard 2/4' gap.log
echo "PASS: $(wc -l <got) cases in 4 shards under $(sinfo --version)"
