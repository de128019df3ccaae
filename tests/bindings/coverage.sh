#!/bin/bash
# Each public call of the library is in each binding, or in left-out.txt with the reason.
# shellcheck source=tests/bindings/support.sh
. "${srcdir:?}/tests/bindings/support.sh"

export LC_ALL=C
bindings=$srcdir/bindings

# names PATTERN FILE...: the calls that the pattern finds, without their prefix.
names() {
    grep -ohE "$1" "${@:2}" | sed -E 's/^.*(_core\.|\bplait_)//; s/\($//' | sort -u
}

cat "$srcdir"/include/plait/*.h | tr '\n' ' ' | grep -oE 'PLAIT_API [a-z][^(;]*\([^;]*' >"$scratch/calls"

# covers LANGUAGE WANTED BOUND: each wanted call is either bound or left out, and not both.
covers() {
    awk -v language="$1" '!/^#/ && $1 ~ language { sub(/^plait_/, "", $2); print $2 }' \
        "$srcdir/tests/bindings/left-out.txt" | sort >"$scratch/left-out"
    grep -qx gemm "$2" && comm -23 "$2" <(sort -u "$3") | diff "$scratch/left-out" - ||
        ! echo "'>' marks a call that $1 lacks, and '<' one that is no longer left out."
}

names '^PLAIT_API [^(]*' "$scratch/calls" >"$scratch/public"
grep -E '[(,] *plait_scalar [a-z]' "$scratch/calls" | names '^PLAIT_API [^(]*' - >"$scratch/with-factors"
names '\bplait_[a-z0-9_]+\(' "$bindings"/common/*.c >"$scratch/adapted"

check "C++ takes a std::complex for every factor" covers c.. "$scratch/with-factors" \
    <(names '^PLAIT_TAKES_COMPLEX\([a-z0-9_]+' "$srcdir/include/plait/cxx.h")
check "Python has every call" covers python "$scratch/public" \
    <(names '_core\.[a-z0-9_]+' "$bindings"/python/plait/*.py | cat - "$scratch/adapted")
if [ -n "$FC" ]; then
    check "Fortran has every call" covers fortran "$scratch/public" \
        <(names 'public :: plait_[a-z0-9_]+' bindings/fortran/made_interfaces.f90)
fi
