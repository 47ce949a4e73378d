#!/usr/bin/env bash
# Tries templates/regress.slurm on a real one-node Slurm. It is not part of CI's default run.
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
# The daemons get network and process namespaces of their own: they reach only loopback, and end with this script.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
export CLREPRO=${CLREPRO:-$root/build/bin/clrepro}
icd=${ICD:-/usr/lib/oclgrind/liboclgrind-rt-icd.so}

if [ "${1:-}" != --inside ]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  timeout 300 unshare --net --pid --kill-child --mount-proc "$0" --inside "$scratch"
  exit
fi

cd "$2"
chmod 755 .
ip link set lo up
ip address add 10.0.0.1/32 dev lo # Slurm's look-ups need an address other than 127.0.0.1
mungekey --create --keyfile="$PWD/munge.key"
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
  --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"
mkdir state spool archive
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
END
trap 'tail -n 15 ./*.log ./*.out' ERR
slurmctld
slurmd -N node

for number in $(seq 12); do
  mkdir "archive/case-$number"
  echo "kernel void k(global int *out) { out[0] = $number; }" >"archive/case-$number/kernel.cl"
  echo '{"memory": {"out": {"type": "int", "count": 1}}, "steps": [{"kernel": "k", "global": [1], "args": ["out"]}]}' \
    >"archive/case-$number/host.json"
  echo "{\"memory\": {\"out\": {\"fill\": $((number == 5 ? 0 : number))}}}" >"archive/case-$number/expected.json"
done

# Two tasks of three first, so that the merge has a shard to miss. The task with the failing case exits 1.
SHARDS=3 sbatch --wait --array=1,3 "$root/templates/regress.slurm" archive results --icd "$icd" || [ $? = 1 ]
"$CLREPRO" merge results/*.jsonl 2>refusal && exit 1
grep 'shard 2/3 is missing' refusal

job=$(sbatch --parsable --array=1-3 "$root/templates/regress.slurm" archive results --icd "$icd")
sbatch --wait --dependency="afterany:$job" --output=merge.out --wrap "'$CLREPRO' merge results/*.jsonl -o all.json"
cat merge.out
grep -q '"new": 1,' all.json
grep -q '"pass": 11' all.json
grep -q resuming "slurm-${job}_1.out"
echo "The job array ran all 12 cases, and the merge found the one that fails."
