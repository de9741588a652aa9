# shellcheck shell=bash disable=SC2154 # The lines above set the variables.
task="${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
report="$stem.shard-$SLURM_ARRAY_TASK_ID-of-$shards.json"
cpus=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}
megabytes=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * cpus))}
if [[ -z $memory ]] && ((megabytes > 0)); then
    memory=$((megabytes * 1048576 * 9 / 10))
fi

# These come from the user's shell. They would hide this task from squeue, or ask another cluster about it.
unset "${!SQUEUE_@}" "${!SCONTROL_@}" SLURM_CLUSTERS

# The ends of the spans that the report covers.
progress() {
    grep -s -E '^ *"(from|to)": ' "$report"
}

# Fails if there is no limit, or Slurm does not answer.
seconds_left() {
    [[ $(squeue --noheader --jobs="$task" --format=%L) =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return
    local part=("${BASH_REMATCH[@]}")
    echo $((((10#0${part[2]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
}

# Slurm does not requeue a job that times out, and its SIGTERM then looks like that of scancel.
# So this watches the clock instead, and scancel ends it along with upto.
requeue_before_the_limit() {
    local before=$1 left margin due
    # Unlike kill -0, this fails once the task has ended, even before it is reaped.
    while [[ -e /proc/$$/exe ]]; do
        if ((SECONDS >= ${due:-0})); then
            # Asked afresh each time, since a limit can be changed.
            if left=$(seconds_left); then
                : "${margin:=$((left / 4 < 120 ? left / 4 : 120))}"
                due=$((SECONDS + left - margin))
            else
                due=$((SECONDS + 30))
            fi
            if ((SECONDS >= due)); then
                if [[ $(progress) == "$before" ]]; then
                    echo "upto: task $task has made no progress, so it is not requeued; give it more time" >&2
                else
                    echo "upto: task $task is near its time limit, and requeues itself" >&2
                    scontrol requeue "$task"
                fi
                return
            fi
        fi
        sleep 1
    done
}

# Slurm kills what is left of a job once its script ends, so upto must first have saved its report.
# shellcheck disable=SC2317,SC2329 # The trap calls it.
stop() {
    trap '' HUP INT TERM
    kill -TERM "$checker" 2>/dev/null
    wait "$checker"
    exit $?
}

echo "upto: task $task starts: restarts ${SLURM_RESTART_COUNT:-0}, CPUs $cpus" >&2
before=$(progress)
requeue_before_the_limit "$before" &

# In the background, since Bash runs no trap until a command in the foreground has ended.
"$upto" check "${options[@]}" --resume --shard="$SLURM_ARRAY_TASK_ID/$shards" \
    --jobs="$cpus" ${memory:+"--memory=$memory"} -- "$spec" &
checker=$!
trap stop HUP INT TERM
wait "$checker"
status=$?
if [[ -d $receipts ]]; then
    echo "$status" >"$receipts/$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
