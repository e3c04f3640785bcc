#!/bin/sh
# One run, split over a Slurm job array. Each task writes FOLDER/shard-I.json.
#
#   sbatch --wait shards.sbatch ASSAY FOLDER [FILTER or option of run...]
#   assay merge FOLDER/shard-*.json -o tonight.json
#
# Give sbatch --array=0-15 for 16 shards, and --constraint to keep them on one model of GPU.
#SBATCH --job-name=assay
#SBATCH --array=0-3
#SBATCH --gres=gpu:1
#SBATCH --time=30
#SBATCH --output=assay-%A-%a.log
set -eu

assay=${1:?the program}
folder=${2:?a folder that every node can write}
shift 2
index=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
mkdir -p -- "$folder"

# Slurm shows each task only the GPU that it was given, so that one is always device 0.
exec "$assay" run --device 0 --shard "$index/$SLURM_ARRAY_TASK_COUNT" \
    -o "$folder/shard-$index.json" "$@"
