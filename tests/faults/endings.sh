#!/bin/bash
# A job ends cleanly with plait's objects still alive, and also when a rank is killed in mid-copy.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

is_running() {
    grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

# plait's shared files have no name (see containers.c), so they are gone once the processes are.
a_kill_ends_the_job() {
    local processes process
    TIME_LIMIT=60 launch -n 4 tests/faults/lifetimes kill >"$scratch/output" 2>&1
    # 124 would be the time limit. Open MPI gives 128 + SIGKILL, and MPICH the signal itself.
    [[ $? == @(137|9) ]] && ! grep -q '^timeout:' "$scratch/output" || return
    mapfile -t processes < <(sed -n 's/^process //p' "$scratch/output")
    [ ${#processes[@]} = 4 ] || return
    for process in "${processes[@]}"; do
        for _ in {1..50}; do
            is_running "$process" || continue 2
            sleep 0.1
        done
        return 1
    done
}

check "objects outlive MPI" launch -n 3 tests/faults/lifetimes
PLAIT_SHARED_MEMORY=0 check "objects outlive MPI, without shared memory" \
    launch -n 3 tests/faults/lifetimes
check "a rank that is killed in mid-copy ends the job" a_kill_ends_the_job

sessions_work_and_are_profiled() {
    PLAIT_PROFILE=1 launch -n 2 tests/faults/sessions >"$scratch/output" 2>&1 &&
        { grep -m 1 '^Skipped' "$scratch/output" ||
            [ "$(grep -c '^plait: set-up  *1 ' "$scratch/output")" = 2 ]; } ||
        ! cat "$scratch/output"
}

check "communicators from MPI's sessions work" sessions_work_and_are_profiled
