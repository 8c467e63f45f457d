#!/usr/bin/env bash
# One shard of a sweep per task of a Slurm job array, which must count from 1:
#   sbatch --array=1-8 sweep.sbatch FOLDER SCENARIO --vary PATH=LIST...
# Shard K goes to FOLDER/K, which every node must be able to write. Submit it again to finish what a time
# limit cut short, and then join the shards with `ttlsim merge FOLDER/* --out DIR`.
#SBATCH --job-name=ttlsim
#SBATCH --cpus-per-task=1
set -euo pipefail

folder=$1
shift
exec ttlsim sweep "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --out "$folder/$SLURM_ARRAY_TASK_ID"
