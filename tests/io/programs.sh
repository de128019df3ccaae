#!/bin/bash
# Files in whole programs: with NumPy and SciPy, in another locale, and when the job is killed.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

convert=$PWD/tests/io/convert
text=$'%%MatrixMarket matrix array real general\n2 1\n0.5\n-1.25'
echo "${text^^}" >"$scratch/small.mtx"

for python in python3 /usr/bin/python3 ''; do
    "$python" -c 'import numpy, scipy' 2>/dev/null && break
done
if [ "$python" ]; then
    check "files pass to and from NumPy and SciPy" "$python" -B "$srcdir/tests/io/peers.py" \
        "$scratch" "$(realpath "$srcdir")/tests/support/launch" -n 2 "$convert"
else
    echo "Skipped the exchange with NumPy and SciPy: no python3 has them."
fi

# Few machines have a locale with a decimal comma installed, so this makes one.
make_locale() {
    {
        printf '%s\n' '<code_set_name> ANSI_X3.4-1968' CHARMAP
        for code in {0..127}; do printf '<U%04X> \\x%02x\n' "$code" "$code"; done
        echo 'END CHARMAP'
    } >"$scratch/characters"
    printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' |
        localedef --force --charmap="$scratch/characters" "$scratch/comma" 2>/dev/null
    [ -f "$scratch/comma/LC_NUMERIC" ]
}

ignores_the_locale() {
    launch -n 2 env -u LC_ALL LANG=C LOCPATH="$scratch" LC_NUMERIC=comma \
        "$convert" own "$scratch/small.mtx" "$scratch/copy.mtx" | grep -x '0 failed, and a half is 0,5' &&
        [ "$(cat "$scratch/copy.mtx")" = "$text" ]
}

if make_locale; then
    check "text has decimal points in any locale" ignores_the_locale
else
    echo "Skipped the test of locales: localedef cannot make one."
fi

# The system kills the program when the new file reaches 1 MiB, of 2.
survives_a_kill() {
    local path=$scratch/kept.mtx
    echo "$text" >"$path"
    printf '%s\n' '%%MatrixMarket matrix coordinate real general' '1024 1024 0' >"$scratch/large.mtx"
    # shellcheck disable=SC2016 # for the inner shell
    ! KILLED_AT_A_MEBIBYTE=1 launch -n 1 bash -c 'ulimit -c 0 && exec "$@"' - \
        "$convert" float "$scratch/large.mtx" "$path" >/dev/null 2>&1 &&
        compgen -G "$path.*.part" && [ "$(cat "$path")" = "$text" ]
}
check "a killed save leaves the earlier file" survives_a_kill
