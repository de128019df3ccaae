#!/bin/bash
# Which BLAS plait takes, and the linear algebra on another one than it was built with.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

if grep -q '^LINKED_BLAS_LIBS = .' Makefile; then
    echo "This build is linked to its BLAS, so it has no other to choose from."
    exit 77
fi
system=/usr/lib/$(uname -m)-linux-gnu
reference=("$system/blas/libblas.so.3" "$system/lapack/liblapack.so.3")
openmp=$system/openblas-openmp/libopenblas.so.0
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0

acts_out() {
    launch -n 1 tests/linalg/which_blas "$@"
}

# preloading LIBRARY STEP...
preloading() {
    launch -n 1 env -u OMP_NUM_THREADS LD_PRELOAD="$1 ${LD_PRELOAD-}" tests/linalg/which_blas "${@:2}"
}

# passes_on_reference PROGRAM PATTERN: with a third of its cases.
passes_on_reference() {
    SOAK=${SOAK:-0.3} LD_PRELOAD="${reference[*]} ${LD_PRELOAD-}" "tests/linalg/$1" "$2"
}

passes_over_wide_integers() {
    # shellcheck disable=SC2086 # it may hold options
    $CC -shared -fPIC -o "$scratch/wide.so" "$srcdir/tests/linalg/wide_blas.c" &&
        preloading "$scratch/wide.so" computes
}

if [[ ${BLAS_LIBS-} == *mkl_rt* ]]; then
    check "moves need no BLAS" acts_out copies lacks=libmkl sees-no-blas computes
else
    check "moves need no BLAS, and the one that plait opens stays its own" \
        acts_out copies lacks=libblas lacks=openblas computes sees-no-blas
fi
if [[ ${CFLAGS-} == *-fsanitize* ]]; then
    echo "The sanitizers forbid the binding that keeps a BLAS with 64-bit integers out of reach."
else
    check "a BLAS with 64-bit integers is passed over" passes_over_wide_integers
fi
if [ -e "${reference[0]}" ] && [ -e "${reference[1]}" ]; then
    check "a BLAS that the program has opened privately is used" \
        acts_out copies "${reference[@]}" computes lacks=openblas sees-no-blas
    check "a preloaded BLAS is used" preloading "${reference[*]}" computes lacks=openblas
    for program in products factors range; do
        check "$program pass on the reference BLAS" passes_on_reference $program '*on 4 ranks'
    done
else
    echo "Without Debian's libblas3 and liblapack3, the reference BLAS is not checked."
fi
if [ -e "$openmp" ]; then
    check "the program's OpenMP threads survive" preloading "$openmp" computes keeps-openmp-threads
else
    echo "Without Debian's libopenblas0-openmp, OpenMP's threads are not checked."
fi
