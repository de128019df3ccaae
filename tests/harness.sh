#!/bin/bash
# The harness reports a failure on one rank, and no failure makes it hang.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

# fails_with STATUS TESTS WORDS...
fails_with() {
    local want=$1 tests=$2 words
    shift 2
    tests/support/must_fail "$tests" >"$scratch/output" 2>&1
    # shellcheck disable=SC2053 # a pattern
    [[ $? == $want ]] || return
    for words; do
        grep -q "$words" "$scratch/output" || return
    done
}

check "a finding on rank 2 fails that test alone" fails_with 1 wrong \
    'rank 2: .* is 1, not 0' 'FAILED  ] wrong_on_rank_two' 'OK ] wrong_nowhere'
ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 TIME_LIMIT=60 \
    check "a crash ends the job" fails_with '@(139|11)' crashes
TIME_LIMIT=1 check "a hang meets the time limit" fails_with '@(124|137)' hangs
check "a pattern that matches nothing fails" fails_with 1 absent 'no test matches'
