#!/bin/sh
# Stands in for sbatch, squeue or scancel, by the name that it is called with. Its state is in its own folder:
#   jobs.CLUSTER  a line for each job, as squeue prints it
#   CALL.N        a fault for the Nth call of test-only, sbatch, squeue or scancel: `lost`, `done` or `refused`
#   calls         a line for each call
#   hold          if this exists, jobs stay pending; otherwise sbatch runs them before it returns
home=$(dirname "$0")
call=$(basename "$0")
cluster=${SLURM_CLUSTERS:-local}
[ "$call" != sbatch ] || cluster=${SBATCH_CLUSTERS:-$cluster}
ids=
while [ $# -gt 0 ]; do
  case $1 in
    --test-only) call=test-only ;;
    --clusters=*) cluster=${1#*=} ;;
    --comment) shift; comment=$1 ;;
    --array) [ "$call" = squeue ] || { shift; indices=$1; } ;;
    --name | --job-name) shift ;;
    job.sh) break ;;
    [0-9]*) ids="$ids $1" ;;
  esac
  shift
done
# Of several clusters, the last takes the job.
jobs=$home/jobs.${cluster##*,}
touch "$jobs"
echo "$call" >>"$home/calls"
number=$(grep -cx "$call" "$home/calls")
fault=$(cat "$home/$call.$number" 2>/dev/null)

time_out() {
  echo "$call: error: Socket timed out on send/recv operation" >&2
  exit 1
}
[ "$fault" != lost ] || time_out
[ "$fault" != refused ] || { echo "$call: error: Access/permission denied" >&2; exit 1; }

case $call in
  sbatch)
    [ -z "$SBATCH_WAIT" ] || { echo "would wait for the jobs" >&2; exit 1; }
    for index in $(echo "$indices" | tr , ' '); do
      state=PENDING
      if [ ! -e "$home/hold" ]; then
        SLURM_ARRAY_TASK_ID=$index sh "$@" && state=COMPLETED || state=FAILED
      fi
      echo "$number $index $state $comment" >>"$jobs"
    done
    ;;
  squeue) [ -n "$SQUEUE_PARTITION" ] || cat "$jobs" ;;
  scancel)
    for id in $ids; do
      [ -n "$SCANCEL_PARTITION" ] || { sed "/^$id /s/PENDING/CANCELLED/" "$jobs" >"$jobs.new" && mv "$jobs.new" "$jobs"; }
    done
    ;;
esac
[ "$fault" != done ] || time_out
