#!/bin/bash
# What `make install` leaves is enough to build a program, found through pkg-config alone.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

root=$scratch/root
libraries=$root${LIBDIR:?}

plait_flags() {
    PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --define-variable=libdir="$libraries" \
        --define-variable=includedir="$root${INCLUDEDIR:?}" "$@" plait
}

# builds_and_runs LINK_FLAGS...
builds_and_runs() {
    # shellcheck disable=SC2046,SC2086 # these hold options
    $CC $CFLAGS $(plait_flags --cflags) -o "$scratch/program" "$srcdir/examples/slabs.c" \
        $LDFLAGS "$@" && LD_LIBRARY_PATH=$libraries launch -n 2 "$scratch/program"
}

# header_is_clean LANGUAGE STANDARD
header_is_clean() {
    # shellcheck disable=SC2046,SC2086 # these hold options
    echo '#include <plait.h>' | $CC -x "$1" -std="$2" -Wall -Wextra -Wpedantic -Werror \
        -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX $(plait_flags --cflags) -fsyntax-only -
}

exports_only_its_own_names() {
    nm -D --defined-only "$libraries/libplait.so" >"$scratch/symbols" &&
        grep -q ' plait_copy$' "$scratch/symbols" && ! grep -vE ' (plait_|_)' "$scratch/symbols"
}

check "make install" "${MAKE:-make}" -s install DESTDIR="$root"
check "plait.h is clean C11" header_is_clean c c11
check "plait.h is clean C++17" header_is_clean c++ c++17
if ./libtool --features | grep -q 'enable shared'; then
    read -ra flags <<<"$(plait_flags --libs)"
    check "a program runs with the shared library" builds_and_runs "${flags[@]}"
    check "the shared library exports only its own names" exports_only_its_own_names
fi
if ./libtool --features | grep -q 'enable static'; then
    read -ra flags <<<"$(plait_flags --libs --static)"
    check "a program runs with the static library" builds_and_runs "${flags[@]/#-lplait/-l:libplait.a}"
fi
