# shellcheck shell=bash
# For the scripts that run unchanged programs on the stand-in. They work in an empty directory.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

srcdir=$(realpath "$srcdir")
build=$PWD
stand_in=$build/.libs/libplait_scalapack.so

case $CFLAGS in *-fsanitize*)
    echo "A sanitized library cannot be loaded into programs that were built without it."
    exit 77
    ;;
esac
cd "$scratch" || exit 1

# profiled RANKS [SETTING...] PROGRAM...: leaves its output in `log`, and plait's in `profile`.
profiled() {
    launch -n "$1" env PLAIT_PROFILE=1 "${@:2}" >log 2>profile || ! cat log profile
}

# The same with the stand-in preloaded, and no call handed back for speed.
preloaded() {
    profiled "$1" LD_PRELOAD="$stand_in" PLAIT_HAND_BACK=0 "${@:2}"
}

# says FILE PATTERN
says() {
    grep -qE "$2" "$1" || ! cat "$1" || ! echo "It does not say: $2"
}

ran_on_plait() {
    for routine; do
        says profile "^plait: $routine +[1-9]" || return
    done
}

# handed_back ROUTINE REASON: every time.
handed_back() {
    says profile "^plait: $1 +0 +[0-9.]+ +[1-9][0-9]* +[0-9.]+ +$2"
}
