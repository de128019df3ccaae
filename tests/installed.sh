#!/bin/bash
# `make installcheck`: what is installed under $ROOT is enough to build and run a user's program,
# found through pkg-config or CMake alone.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

libraries=$ROOT${LIBDIR:?}
headers=$ROOT${INCLUDEDIR:?}
command=$ROOT${BINDIR:?}/plait
cp "$srcdir"/examples/{slabs.c,cholesky.c,must.h} "$srcdir"/tests/user/* "$scratch"
unset LD_LIBRARY_PATH

plait_flags() {
    PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --define-variable=libdir="$libraries" \
        --define-variable=includedir="$headers" "$@" plait
}

# builds_and_runs LINK_FLAGS...: one program that moves data, and one that computes.
builds_and_runs() {
    # Under /usr, pkg-config counts on the loader's own path, which a staged copy is not on.
    [[ $* == *rpath* ]] || set -- "$@" -Wl,-rpath,"$libraries"
    for source in slabs.c cholesky.c; do
        # shellcheck disable=SC2046,SC2086 # these hold options
        $CC $CFLAGS $(plait_flags --cflags) -o "$scratch/program" "$scratch/$source" $LDFLAGS "$@" $LIBS &&
            launch -n 2 "$scratch/program" || return
    done
}

# headers_are_clean LANGUAGE STANDARD: each of them, on its own.
headers_are_clean() {
    # shellcheck disable=SC2046,SC2086 # these hold options
    $CC -x "$1" -std="$2" -Wall -Wextra -Wpedantic -Werror -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX \
        -Wno-unused-command-line-argument $(plait_flags --cflags) -fsyntax-only "$scratch"/includes/*
}

exports_only_its_own_names() {
    nm -D --defined-only "$libraries/libplait.so" >"$scratch/symbols" &&
        grep -q ' plait_copy$' "$scratch/symbols" && ! grep -vE ' (plait_|_)' "$scratch/symbols"
}

versions_agree() {
    [ "$(plait_flags --modversion)" = "$VERSION" ] && [ "$("$command" --version)" = "plait $VERSION" ]
}

builds_with_cmake() {
    { env -u CC CXXFLAGS="$CFLAGS" cmake -S "$scratch" -B "$scratch/build" -DWANTED="${VERSION%.*}" \
        -Dplait_DIR="$libraries/cmake/plait" && env -u MAKEFLAGS cmake --build "$scratch/build"; } \
        >"$scratch/log" 2>&1 || ! cat "$scratch/log" || return
    launch -n 2 "$scratch/build/slabs" && launch -n 2 "$scratch/build/complex_sum"
}

mkdir "$scratch/includes"
for header in "$headers"/plait.h "$headers"/plait/*.h; do
    echo "#include <${header#"$headers/"}>" >"$scratch/includes/$(basename "$header").c"
done
check "the headers are clean C11" headers_are_clean c c11
check "the headers are clean C++17" headers_are_clean c++ c++17
check "the command and pkg-config have the package's version" versions_agree
check "the manual page is installed" test -s "$ROOT${MANDIR:?}/man1/plait.1"
check "a library is installed" test -e "$libraries/libplait.so" -o -e "$libraries/libplait.a"
if [ -e "$libraries/libplait.so" ]; then
    read -ra flags <<<"$(plait_flags --libs)"
    check "a program runs with the shared library" builds_and_runs "${flags[@]}"
    check "the shared library exports only its own names" exports_only_its_own_names
fi
if [ -e "$libraries/libplait.a" ]; then
    read -ra flags <<<"$(plait_flags --libs --static)"
    check "a program runs with the static library" builds_and_runs "${flags[@]/#-lplait/-l:libplait.a}"
fi
if command -v cmake >/dev/null; then
    check "programs in C and C++ build with CMake, and run" builds_with_cmake
else
    echo "Without cmake, the CMake package is not checked."
fi
