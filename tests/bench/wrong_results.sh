#!/bin/bash
# A wrong result of plait's fails a benchmark, its report and its publication. A peer's is named,
# and left out of the ratio.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

command -v python3 >/dev/null || exit 77
mkdir "$scratch/bench" "$scratch/docs"
cp "$srcdir"/bench/*.py "$scratch/bench"

# outcome CONTESTANT STATUSES WORDS...: the statuses are the race's, the report's and publish.py's.
outcome() {
    local rows=$scratch/rows$1 want=$2 got words
    printf '<!-- figures: headline -->\n<!-- end -->\n' >"$scratch/README.md"
    : >"$scratch/docs/performance.md"
    {
        launch -n 2 tests/bench/race --wrong="$1" --budget=0 --rows="$rows"
        got=$?
        python3 -B "$scratch/bench/report.py" "$rows"
        got+=" $?"
        python3 -B "$scratch/bench/publish.py" "$rows"
        got+=" $?"
    } >"$scratch/output" 2>&1
    cat "$scratch/output" "$scratch/README.md" | tee "$scratch/all"
    [[ $got == "$want" ]] || return
    shift 2
    for words; do
        grep -q "$words" "$scratch/all" || return
    done
}

check "a wrong peer is left out" outcome 2 "0 0 0" 'Left out.*: fast-peer' \
    'copy/case: .* ms, slow-peer' '^| One host | Copies'
check "a wrong result of plait's fails all three" outcome 4 "1 1 2" 'WRONG RESULT: own-arrays'
