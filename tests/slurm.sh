#!/usr/bin/env bash
# Follows the recipe of docs/nightly.md, night after night, under a real Slurm of two nodes.
# The daemons live in namespaces of their own: their network is a private loopback, and they end
# with this script. Needs Debian's slurm-wlm and iproute2.
#
#   slurm.sh ASSAY TRIAL-PLUGIN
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
plugin=$(realpath "${2:?tests/trial.so}")
source=$(realpath "$(dirname "$0")/..")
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

selection=(--device none --plugin "$plugin" -p 'size=4Ki,64Ki' trial hash32 histogram256)
ln -s "$assay" "$source/examples" .

# The recipe knows no GPU-less cluster, and selects everything.
sbatch() {
    timeout 300 sbatch --gres=none "$@" "${selection[@]}"
}

# night ROUNDS CODE. The threshold keeps a busy machine from deciding the outcome.
night() {
    local code=0
    TRIAL_ROUNDS=$1 eval "${recipe/compare/compare --threshold 500%}" >night.log 2>&1 || code=$?
    [ "$code" = "$2" ] || { echo "FAIL: exit code $code, not $2" >&2 && exit 1; }
}

recipe=$(sed -n '/^night=/,/^```/p' "$source/docs/nightly.md" | grep -v '^```')
night 8 0
night 8 0
night 2000 3
night 2000 3
night 8 0
[ "$(find results -name '*.json' | wc -l)" = 5 ]

# A missing shard is refused, and repeating its task alone mends the run.
shards=$(find shards -mindepth 1 -type d | sort | tail -n 1)
rm "$shards/shard-2.json"
cp "$shards/shard-0.json" shard-0.before
if ./assay merge "$shards"/shard-*.json -o merged.json 2>gap.log; then
    exit 1
fi
grep -q 'missing shard 2/8' gap.log
sbatch --wait --array=2 examples/nightly/shards.sbatch "$assay" "$shards"
cmp "$shards/shard-0.json" shard-0.before
./assay merge "$shards"/shard-*.json -o merged.json

# The shards together hold the cases of an unsplit run.
./assay list --cases "${selection[@]}" | sort >wanted
./assay report merged.json --format csv | awk -F'"' '$4 == "verified" { print $2 }' | sort >got
[ -s wanted ]
diff wanted got
echo "PASS: 5 nights of $(wc -l <got) cases in 8 shards under $(sinfo --version)"
