#!/bin/bash
# plait/cxx.h, in the oldest C++ that it serves.
# shellcheck source=tests/bindings/support.sh
. "${srcdir:?}/tests/bindings/support.sh"

factors_run() {
    # shellcheck disable=SC2086 # these hold options
    $CC -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX \
        -I"$srcdir/include" -c -o "$scratch/factors.o" "$srcdir/tests/bindings/factors.cpp" &&
        ./libtool --quiet --tag=CC --mode=link $CC $CFLAGS $LDFLAGS -no-install \
            -o "$scratch/factors" "$scratch/factors.o" libplait.la -lstdc++ $LIBS &&
        launch -n 1 "$scratch/factors"
}

check "std::complex is a factor" factors_run
