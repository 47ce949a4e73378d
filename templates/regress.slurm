#!/usr/bin/env bash
# Replays an archive as a Slurm job array, one shard for each task. Number the tasks from 1, with no gaps.
#
#   job=$(sbatch --parsable --array=1-8 regress.slurm ARCHIVE RESULTS [regress options])
#   sbatch --dependency="afterany:$job" --wrap "clrepro merge RESULTS/*.jsonl -o all.json --html all.html"
#
# ARCHIVE and RESULTS must be on a file system that the nodes share. Take a new RESULTS folder for each driver build.
# Shards join into one column only when their nodes have the same device and driver, so add a constraint if nodes differ.
#
#SBATCH --job-name=clrepro-regress
#SBATCH --time=02:00:00
#SBATCH --requeue
##SBATCH --cpus-per-task=8
##SBATCH --gpus=1
##SBATCH --constraint=a100
set -euo pipefail

archive=${1:?name the archive}
results=${2:?name a folder for the results}
shift 2
index=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
# To run one shard again: SHARDS=8 sbatch --array=3 regress.slurm ...
count=${SHARDS:-$SLURM_ARRAY_TASK_COUNT}

mkdir -p "$results"
# With --resume, a task that was requeued or ran out of time goes on where it stopped.
exec "${CLREPRO:-clrepro}" regress "$archive" --shard "$index/$count" --resume \
  --output "$results/shard-$index-of-$count.jsonl" "$@"
