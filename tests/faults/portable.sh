#!/bin/bash
# The headers need no compiler's extensions, and the layers that call the system need no Linux.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

read -ra compiler <<<"${CC:?}"
strict=(-std=c11 -pedantic-errors -Wall -Wextra -Werror -I"$srcdir/include")

# The system's headers come first, since they need to know their compiler.
headers_are_standard_c() {
    cat >"$scratch/plain.c" <<'END'
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#undef __GNUC__
#pragma GCC poison __attribute__ __extension__ __real__ __imag__
#include <plait.h>
END
    "${compiler[@]}" "${strict[@]}" -fsyntax-only "$scratch/plain.c"
}

private_fields_are_hidden() {
    echo '#include <plait.h>
          void *peek(plait_array a); void *peek(plait_array a) { return a.FIELD; }' >"$scratch/peek.c"
    "${compiler[@]}" "${strict[@]}" -fsyntax-only -DFIELD=data "$scratch/peek.c" &&
        ! "${compiler[@]}" "${strict[@]}" -fsyntax-only -DFIELD=storage_ "$scratch/peek.c" 2>/dev/null
}

# Without _GNU_SOURCE, the C library hides most of what only Linux has.
system_layers_build_elsewhere() {
    "${compiler[@]}" "${strict[@]}" -I"$srcdir/src" -U__linux__ -D_DEFAULT_SOURCE -DPLAIT_BUILD \
        -DPACKAGE_VERSION='""' -fsyntax-only "$srcdir"/src/base/*.c "$srcdir"/src/comm/node/*.c \
        "$srcdir"/src/comm/{context,machine,neighbours}.c
}

check "the headers are standard C" headers_are_standard_c
check "programs cannot see private fields" private_fields_are_hidden
check "the layers that call the system build without Linux" system_layers_build_elsewhere
