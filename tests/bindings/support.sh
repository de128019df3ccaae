# shellcheck shell=bash
# What the scripts that test the bindings share.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

# in_python RANKS ARGUMENT...: under AddressSanitizer, Python needs it preloaded, and itself leaks.
in_python() {
    local sanitizer=()
    [[ $CFLAGS != *-fsanitize=*address* ]] || sanitizer=(
        "LD_PRELOAD=$($CC -print-file-name=libasan.so) $($CC -print-file-name=libstdc++.so)"
        "ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0")
    launch -n "$1" env "${sanitizer[@]}" "${PYTHON:?}" -B -m mpi4py "${@:2}"
}

# blocks_of LANGUAGE PAGE: the code that a page of the manual shows.
blocks_of() {
    awk -v language="$1" '/^```/ { inside = $0 == "```" language; next } inside' "$srcdir/docs/$2"
}
