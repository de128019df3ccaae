#!/bin/bash
# python.sh [PATTERN]: the package as it is built, and the code in its page of the manual.
# shellcheck source=tests/bindings/support.sh
. "${srcdir:?}/tests/bindings/support.sh"

tests=$(cd "$srcdir/tests/bindings/python" && pwd)
export PYTHONPATH=$PWD/python:$tests PATH=$PWD:$PATH

page_runs() {
    blocks_of python python.md >"$scratch/page.py" && grep -q plait.copy "$scratch/page.py" &&
        (srcdir=$(cd "$srcdir" && pwd) && cd "$scratch" && in_python 2 page.py >/dev/null)
}

in_python 4 "$tests/run.py" "$@" || failures=1
[ $# != 0 ] || check "the code in python.md runs" page_runs
