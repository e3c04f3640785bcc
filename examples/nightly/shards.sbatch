#!/bin/sh
# One run, split over a Slurm job array. Each task writes FOLDER/shard-I.json.
#
#   sbatch --wait shards.sbatch ASSAY FOLDER [FILTER or option of run...]
#   assay merge FOLDER/shard-*.json -o merged.json
#
# Give sbatch --array=0-15 for 16 shards, and --constraint to keep them on one model of GPU. To
# repeat a task that failed, give the same arguments and --array=I. Give each run a new FOLDER.
#SBATCH --job-name=assay
#SBATCH --array=0-3
#SBATCH --gres=gpu:1
#SBATCH --time=30
#SBATCH --output=assay-%A-%a.log
set -eu

assay=${1:?the program}
folder=${2:?a folder that every node can write}
shift 2
mkdir -p -- "$folder"

# FOLDER/array describes the array that split the run: its job, its first task and their count.
job=$SLURM_ARRAY_JOB_ID first=$SLURM_ARRAY_TASK_MIN count=$SLURM_ARRAY_TASK_COUNT

# A smaller array repeats tasks of that one, unless it is a range from the same first task: that is
# a new run in fewer shards.
is_repeat() {
    [ -e "$folder/array" ] && read -r old_job old_first old_count <"$folder/array" &&
        [ "$count" -lt "$old_count" ] &&
        { [ "$count" = 1 ] || [ "$first" != "$old_first" ] ||
            [ "$SLURM_ARRAY_TASK_MAX" -ge $((first + count)) ]; }
}

if is_repeat; then
    job=$old_job first=$old_first count=$old_count
else
    echo "$job $first $count" >"$folder/array.$SLURM_ARRAY_TASK_ID"
    mv -- "$folder/array.$SLURM_ARRAY_TASK_ID" "$folder/array"
fi
index=$((SLURM_ARRAY_TASK_ID - first))

# Slurm shows each task only the GPU that it was given, so that one is always device 0.
ASSAY_JOB=$job exec "$assay" run --device 0 --shard "$index/$count" \
    -o "$folder/shard-$index.json" "$@"
