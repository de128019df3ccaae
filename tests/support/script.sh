# shellcheck shell=bash
# For tests that are scripts. They run in the build directory, and $srcdir holds the sources.
set -u
scratch=$(mktemp -d)
failures=0
trap 'status=$?; rm -rf "$scratch"; exit $((status ? status : failures > 0))' EXIT

# launch -n RANKS PROGRAM [ARGUMENT...]
launch() {
    "${srcdir:?}/tests/support/launch" "$@"
}

# check TITLE COMMAND...: one test, which passes if the command does.
check() {
    local title=$1
    shift
    echo "[ RUN      ] $title"
    if "$@"; then
        echo "[       OK ] $title"
    else
        echo "[  FAILED  ] $title"
        failures=$((failures + 1))
    fi
}
