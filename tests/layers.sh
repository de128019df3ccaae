#!/bin/bash
# Dependencies go one way, between the files of src/ and between its folders.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

# Lines of a source file, a symbol's type and its name.
symbols() {
    local object source
    find src -name '*.o' | while read -r object; do
        source=$(sed -E 's,/\.libs/,/,; s,/[^/]*-,/,; s,\.o$,.c,' <<<"$object")
        [ ! -f "$srcdir/$source" ] || nm -P -g "$object" | awk -v file="$source" '{ print file, $2, $1 }'
    done
}

# Each of these prints pairs of a file and one that it needs.
calls() {
    symbols | awk '$2 == "U" { used[$1 " " $3] } $2 ~ /^[TDBRS]$/ && $3 ~ /plait_/ { home[$3] = $1 }
        END { for (use in used) { split(use, by, " "); if (by[2] in home) print by[1], home[by[2]] } }'
}

includes() {
    (cd "$srcdir" && grep -r --include='*.[ch]' --include='*.inc' '^#include "' src) |
        sed -E 's,:#include "(.*)".*, src/\1,'
}

# tsort names the members of a cycle, and some versions then succeed all the same.
has_no_cycle() {
    ! tsort "$1" 2>&1 >/dev/null | grep .
}

{ calls && includes; } >"$scratch/files"
sed -E 's,/[^/ ]*( |$),\1,g' "$scratch/files" >"$scratch/folders"
echo "src/copy/run src/copy/plan" | cat - "$scratch/folders" >"$scratch/planted"

finds_a_planted_cycle() {
    grep -qx 'src/copy/moves.c src/copy/plan/call.c' "$scratch/files" &&
        ! has_no_cycle "$scratch/planted" >/dev/null
}

check "no file needs a file that needs it" has_no_cycle "$scratch/files"
check "no folder needs a folder that needs it" has_no_cycle "$scratch/folders"
check "an executor that knew of plans would be noticed" finds_a_planted_cycle
