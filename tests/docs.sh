#!/bin/bash
# The C code in the README and the manual really runs. A block with a main function is compiled
# and run on 6 ranks. Any other must be an excerpt, indentation aside, of an example or a test.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

runs() {
    # shellcheck disable=SC2086 # these hold options
    ./libtool --quiet --tag=CC --mode=link $CC -std=c11 -Wall -Wextra -Werror -I"$srcdir/include" \
        $BLAS_CFLAGS $CFLAGS $LDFLAGS -no-install -o "${1%.c}" "$1" libplait.la $BLAS_LIBS $LIBS &&
        launch -n 6 "${1%.c}"
}

on_one_line() {
    tr -s '[:space:]' ' '
}

is_excerpt() {
    on_one_line <"$1" | grep -qFf - "$scratch/tested"
}

find "$srcdir/examples" "$srcdir/tests" -name '*.[ch]' -exec cat {} + | on_one_line >"$scratch/tested"

shopt -s nullglob
for page in "$srcdir"/README*.md "$srcdir"/docs/*.md; do
    name=$(basename "$page" .md)
    awk -v prefix="$scratch/$name-line-" '
        /^ *```/ { block = /```c$/ ? prefix NR ".c" : ""; next }
        block { print > block }' "$page"
    for block in "$scratch/$name"-line-*.c; do
        if grep -q '^int main(' "$block"; then
            check "$(basename "$block" .c) runs" runs "$block"
        else
            check "$(basename "$block" .c) is an excerpt of an example or a test" is_excerpt "$block"
        fi
    done
done
