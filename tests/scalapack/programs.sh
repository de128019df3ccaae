#!/bin/bash
# Unchanged ScaLAPACK programs reach the stand-in and still pass: a Fortran caller, and ScaLAPACK's
# own testers from Debian's scalapack-mpi-test. With ALL_TESTERS=1, every tester that redistributes
# runs on its own input, which takes minutes.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

srcdir=$(realpath "$srcdir")
build=$PWD
stand_in=$build/.libs/libplait_scalapack.so
testers=$(echo /usr/lib/*/scalapack/openmpi-tests)
inputs=/usr/share/scalapack

case $CFLAGS in *-fsanitize*)
    echo "A sanitized library cannot be loaded into programs that were built without it."
    exit 77
    ;;
esac
cd "$scratch" || exit 1

# traced PRELOAD PROGRAM: runs it on 4 ranks, and leaves its output in `log`.
traced() {
    launch -n 4 env LD_PRELOAD="$1" PLAIT_TRACE=1 "$2" >log 2>trace || ! cat log trace
}

reached() {
    grep -q "^plait: $1" trace || ! echo "No call reached $1."
}

logged() {
    grep -qE "$1" log || ! cat log
}

# ---- The Fortran caller ----

# compile_caller FLAGS...
compile_caller() {
    # shellcheck disable=SC2046 # these are options
    mpifort -o caller "$srcdir/tests/scalapack/caller.f90" "$@" $(pkg-config --libs scalapack-openmpi)
}

runs_on_the_originals() {
    compile_caller && traced "" ./caller && ! grep '^plait:' trace
}

runs_preloaded() {
    traced "$stand_in" ./caller && reached plait_copy && reached plait_add
}

runs_linked() {
    # shellcheck disable=SC2046 # these are options
    compile_caller -Wl,-rpath,"$build/.libs" $(PKG_CONFIG_PATH=$build:$build/src/scalapack \
        pkg-config --define-variable=libdir="$build/.libs" --libs plait-scalapack) &&
        traced "" ./caller && reached plait_copy && reached plait_add
}

exports_the_promised_names() {
    printf '%s\n' {p{s,d,c,z,i}{ge,tr}mr2d_,Cp{s,d,c,z,i}{ge,tr}mr2d} p{s,d,c,z}{ge,tr}add_ \
        p{s,d}tran_ p{c,z}tran{u,c}_ plait_{from_scalapack,to_scalapack,blacs_grid} | sort >promised
    nm -D --defined-only "$stand_in" | awk '$3 !~ /^_/ { print $3 }' | sort | diff promised -
}

check "the Fortran caller passes on the originals, without a trace" runs_on_the_originals
check "the Fortran caller passes with the stand-in preloaded" runs_preloaded
check "the Fortran caller passes with the stand-in linked" runs_linked
check "the stand-in can be preloaded into a program without BLACS" env LD_PRELOAD="$stand_in" true
check "the stand-in exports the promised names and no others" exports_the_promised_names

# ---- ScaLAPACK's testers ----

# Only the two routines that are replaced, but on all 8 problems, and with blocks of C that differ
# from those of A, so that entries change ranks. p?gemm stays in: without it, the real testers
# fail the other two even on the originals.
shortened() {
    sed -E -e '/^P[SDCZ](GEADD|TRADD|GEMM) /!s/^(P[SDCZ][A-Z0-9]+ +)T/\1F/' \
        -e 's/^4(.*number of tests problems)/8\1/' \
        -e 's/.*(values of I[MN]B_C)/1 7 2 3 9 4 2 5 \1/' \
        -e 's/.*(values of [MN]B_C)/3 2 4 5 1 2 6 3 \1/' "$1"
}

# pblas_tester_passes LETTER FILTER
pblas_tester_passes() {
    local input=P${1^}BLAS3TST.dat
    "$2" "$inputs/PBLAS/$input" >"$input" && traced "$stand_in" "$testers/PBLAS/${1}pb3tst" &&
        reached plait_add && logged 'Error-exit tests completed' &&
        logged "P${1^}GEADD +([1-9][0-9]*) +\\1 +0 +0" &&
        logged "P${1^}TRADD +([1-9][0-9]*) +\\1 +0 +0" && ! grep -E 'ERROR|\*\*\* .*FAILED' log trace
}

eigensolver_tester_passes() {
    cp "$inputs"/SEP*.dat . && traced "$stand_in" "$testers/$1" && reached plait_copy &&
        logged PASSED && ! grep FAILED log
}

for letter in s d c z; do
    check "${letter}pb3tst passes" pblas_tester_passes $letter shortened
done
check "xdhseqr passes" eigensolver_tester_passes xdhseqr

# These stay out of the usual run because of their time, and because x?syevr compares variables
# that it never sets, and so fails a case now and then if its stack happens to hold a NaN.
if [ -n "${ALL_TESTERS:-}" ]; then
    for letter in s d c z; do
        check "${letter}pb3tst passes on its own input" pblas_tester_passes $letter cat
    done
    for tester in x{s,d,c,z}{sep,gsep} x{s,d}syevr x{c,z}heevr xshseqr; do
        check "$tester passes" eigensolver_tester_passes "$tester"
    done
fi
