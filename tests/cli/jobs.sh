#!/bin/bash
# What needs mpirun: plait time, plait info, traces and the profile.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

out=$scratch/out

# job RANKS [SETTING...] PROGRAM [ARGUMENT...]
job() {
    launch -n "$1" env "${@:2}" >"$out" 2>&1
}

# printed COUNT PATTERN
printed() {
    [ "$(grep -cE -- "$2" "$out")" = "$1" ] || ! cat "$out"
}

# verifies ROWS ROUTE ARGUMENT...
verifies() {
    job 4 ./plait time --seconds 0 "${@:3}"
    printed "$1" '[0-9] [num]?s .*B/s' && printed 1 "route is $2. Every entry"
}

# refuses PATTERN ARGUMENT...
refuses() {
    ! job 2 ./plait time "${@:2}" && printed 1 "^plait: .*$1"
}

# Each line takes a little more than the second for which it keeps quiet.
shows_progress() {
    job 1 ./plait time --seconds 1.1 '2x2 tiles 2 x 2 owners 0' 'cyclic 3' &&
        grep -qE '^plait: \[[0-9]+ s\] .*: ' "$out"
}

reports_nodes() {
    job 3 PLAIT_NODE_SIZE=2 PLAIT_SIMD=none ./plait info
    printed 1 '^shared memory +on, in 2 nodes' && printed 1 '^kernels +portable on .*, for 3 ranks'
}

reports_why_unshared() {
    job 2 PLAIT_SHARED_MEMORY=0 ./plait info
    printed 1 '^shared memory +off: PLAIT_SHARED_MEMORY' && printed 1 '^transport +MPI$'
}

traces_in_the_notation() {
    job 2 PLAIT_TRACE=1 examples/slabs
    printed 1 "; '1001x703 \(all slabs, whole\) on 2x1' to '1001x703 \(whole, all slabs\) on 2x1'" &&
        printed 0 profile
}

# The rows of tests/cli/profiled.c. Its late rank makes the other wait.
profiles() {
    job 3 PLAIT_PROFILE=1 tests/cli/profiled
    printed 1 '^plait: profile of 2 ranks' && printed 1 '^plait: gather +3 +1200 .* 1$' &&
        printed 1 '^plait: scatter +2 +800 ' && printed 1 '^plait: local +1 +0 ' &&
        awk '$2 == "gather" { exit !($6 < $7 && $7 < $8 && $8 <= $5) }' "$out"
}

profiles_the_stand_in() {
    job 4 PLAIT_PROFILE=1 examples/eigenvalues
    printed 1 '^plait: profile of 4 ranks' && grep -qE '^plait: [a-z]+ +[1-9][0-9]* +[1-9]' "$out"
}

check "time: a copy" verifies 5 exchange '300x200 cyclic 7' 'cyclic 32 on 4x1 transposed'
check "time: a sum, to ranks 3 and 1" verifies 5 reduce --reduce --type complex-float \
    '100x3 multiscalar on 1x3 ranks 1-3' 'multiscalar at 0,0 on 1x2 ranks 3,1'
check "time: tiles of bytes" verifies 4 exchange --type byte '5x5 tiles 2+3 x 3+2 owners 0,1,3,0' 'cyclic 1'
check "time: a tensor" verifies 5 exchange '20x9x14 pencils' 'bricks on 3 permuted 2,0,1'
check "time: progress" shows_progress
check "time: too few ranks" refuses 'mpirun -n 6' '8x8 cyclic 2 on 2x3' 'cyclic 1'
check "time: too little memory" refuses 'MiB free' '2147483648x2147483648 cyclic 2' 'cyclic 1'
check "info: nodes and kernels" reports_nodes
check "info: why shared memory is off" reports_why_unshared
check "the trace names the layouts" traces_in_the_notation
check "the profile" profiles
if [[ $EXAMPLES == *eigenvalues* ]]; then
    check "the profile of a ScaLAPACK program" profiles_the_stand_in
fi
