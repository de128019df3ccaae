#!/bin/bash
# Test programs and examples on separate hosts, where nothing can be shared by mistake.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

hosts=$srcdir/tests/support/hosts
if ! reason=$("$hosts" --check); then
    echo "Skipped: $reason"
    exit 77
fi

# job SIZES PROGRAM [ARGUMENT...]
job() {
    "$hosts" "$1" "$srcdir/tests/support/launch" -n $((${1//,/+})) "${@:2}"
}

# Each rank names its host, and how many ranks MPI finds there.
is_laid_out() {
    # shellcheck disable=SC2016 # for the ranks' shells
    job "$1" sh -c 'echo "$OMPI_COMM_WORLD_RANK $(hostname):$OMPI_COMM_WORLD_LOCAL_SIZE"' |
        sort -n | cut -d ' ' -f 2 | paste -s -d ' ' | grep -x "$2"
}

has_rate() {
    "$hosts" --rate=2gbit 1 "$srcdir/tests/support/launch" -n 1 tc qdisc show dev nic | grep 'rate 2Gbit'
}

# trials SIZES PROGRAM[:NAME]: those of its tests that take all the ranks, have no settings, and start
# with the name. Their output is shown only if they fail, so that the tally counts them once.
trials() {
    local program name
    IFS=: read -r program name <<<"$2"
    SOAK=$(awk "BEGIN { print ${SOAK:-1} / 20 }") "$hosts" "$1" "$program" "$name* on $((${1//,/+})) ranks" \
        >"$scratch/output" 2>&1 || ! cat "$scratch/output"
}

check "ranks are dealt to hosts in order" \
    is_laid_out 3,1,2 'host1:3 host1:3 host1:3 host2:1 host3:2 host3:2'
check "a link has the rate that is asked for" has_rate

# Plans that only send are left out: over TCP their sends complete, so no rank has cause to fail.
while read -r sizes programs; do
    for program in $programs; do
        run=trials
        [[ $program == examples/* ]] && run=job
        check "$program on hosts of $sizes ranks" "$run" "$sizes" "$program"
    done
done <<'LIST'
1,1 tests/core/moves tests/core/threads tests/map/moves:moves_match
1,1 tests/core/order:opposite_orders tests/core/order:a_plan_against tests/core/order:rebinding
1,1 tests/core/paths:a_long_started examples/conjugate_gradients
1,1 tests/map/exchange tests/tensor/moves tests/groups/assembly_random tests/linalg/products
1,1 tests/spectral/solvers:eigenproblems tests/spectral/solvers:singular_values
3,1 tests/core/moves tests/core/plans tests/io/round_trips examples/cholesky
1,3,2 tests/core/moves tests/map/moves tests/map/exchange examples/stencil_halo
LIST
