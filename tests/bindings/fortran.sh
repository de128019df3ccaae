#!/bin/bash
# The module as it is built, and the code in its page of the manual.
# shellcheck source=tests/bindings/support.sh
. "${srcdir:?}/tests/bindings/support.sh"

stops_with_the_message() {
    ! launch -n 2 tests/bindings/fortran/procedures stop >"$scratch/output" 2>&1 &&
        grep -q 'plait_copy.*the local array has 3 rows, but needs 4' "$scratch/output" &&
        ! grep 'went on' "$scratch/output"
}

# The page's blocks are the parts of one program.
page_runs() {
    blocks_of fortran fortran.md >"$scratch/page.f90"
    # shellcheck disable=SC2086 # these hold options
    ./libtool --quiet --tag=FC --mode=link ${FC:?} ${FCFLAGS?} -O0 -I. $LDFLAGS -no-install \
        -o "$scratch/page" "$scratch/page.f90" libplait_fortran.la libplait.la &&
        (srcdir=$(cd "$srcdir" && pwd) && cd "$scratch" && launch -n 4 ./page >/dev/null)
}

launch -n 4 tests/bindings/fortran/procedures "$scratch" || failures=1
check "a failure without a status stops the job, with the message" stops_with_the_message
check "the code in fortran.md runs" page_runs
if [ -n "${FORTRAN_SCALAPACK:-}" ]; then
    check "descriptors go to ScaLAPACK and back" launch -n 4 "$FORTRAN_SCALAPACK"
fi
