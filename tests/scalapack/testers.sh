#!/bin/bash
# ScaLAPACK's own testers, from Debian's scalapack-mpi-test, pass on the stand-in. They get short
# inputs, unless ALL_TESTERS=1: then each type runs on the input that comes with it, for minutes.
# shellcheck source=tests/scalapack/preload.sh
. "${srcdir:?}/tests/scalapack/preload.sh"

testers=$(echo /usr/lib/*/scalapack/openmpi-tests)
inputs=/usr/share/scalapack

# ---- Short inputs ----

# Every side, diagonal and transposition, with blocks of C that differ from those of A.
short_pblas_input() {
    sed -E -e 's/^4(.*number of tests problems)/8\1/' \
        -e 's/^4(.*number of process grids)/2\1/' \
        -e "s/.*(values of DIAG)/'N' 'U' 'U' 'N' 'U' 'N' 'N' 'U' \\1/" \
        -e "s/.*(values of SIDE)/'L' 'L' 'R' 'R' 'R' 'L' 'L' 'R' \\1/" \
        -e 's/.*(values of I[MN]B_C)/1 7 2 3 9 4 2 5 \1/' \
        -e 's/.*(values of [MN]B_C)/3 2 4 5 1 2 6 3 \1/' "$1"
}

# The first two of each list, on grids of 1 x 2 and 2 x 1.
short_solver_input() {
    sed -E -e 's/^[34]([[:space:]]+[Nn]umber of )/2\1/' \
        -e 's/.*(values of P)/1 2 \1/' -e 's/.*(values of Q)/2 1 \1/' "$1"
}

# short_spectral_input FILE TEST...: the heading and those tests.
short_spectral_input() {
    awk -v wanted=" ${*:2} " '/^.TEST/ { skip = !index(wanted, " " $2 " ") }
                              /^.End of tests/ { skip = 0 }
                              !skip' "$1"
}

if [ -n "${ALL_TESTERS:-}" ]; then
    cp "$inputs"/*.dat "$inputs"/PBLAS/*.dat .
    solver_ranks=4
else
    for input in "$inputs"/PBLAS/P?BLAS3TST.dat; do
        short_pblas_input "$input" >"${input##*/}"
    done
    for input in LLT LU INV LS; do
        short_solver_input "$inputs/$input.dat" >$input.dat
    done
    short_spectral_input "$inputs/SEP.dat" 2 4 6 >SEP.dat
    short_spectral_input "$inputs/SVD.dat" 3 >SVD.dat
    solver_ranks=2
fi

# The ranks of ScaLAPACK's p?porfs often disagree on when to stop, and hang, also without plait.
sed -i -E 's/^T(.*Iter\. Ref\.)/F\1/' LLT.dat

# ---- The testers ----

# pblas_tester_passes LETTER
pblas_tester_passes() {
    local routines=(gemm symm syrk syr2k trmm trsm geadd tradd)
    [[ $1 == [cz] ]] && routines+=(hemm herk her2k)
    preloaded 4 "$testers/PBLAS/${1}pb3tst" && says log 'Error-exit tests completed' &&
        ran_on_plait "${routines[@]/#/p$1}" && ! grep -E 'ERROR|\*\*\* .*FAILED' log profile || return
    for routine in "${routines[@]}"; do
        says log "P${1^}${routine^^} +[1-9][0-9]* +[1-9][0-9]* +0 " || return
    done
}

# solver_tester_passes TESTER ROUTINE...
solver_tester_passes() {
    preloaded $solver_ranks "$testers/$1" && ran_on_plait "${@:2}" &&
        says log '[1-9][0-9]* tests completed and passed' && says log ' 0 tests completed and failed'
}

# spectral_tester_passes TESTER ROUTINE...
spectral_tester_passes() {
    preloaded 4 "$testers/$1" && ran_on_plait "${@:2}" && says log 'PASSED|Passed' &&
        ! grep -E 'FAILED|Failed' log
}

# with_types LETTERS_IN_THE_SHORT_RUN COMMAND TESTER ROUTINE...: ? stands for the type's letter, and
# sy for he in complex types.
with_types() {
    local letters=$1 words
    [ -n "${ALL_TESTERS:-}" ] && letters="s d c z"
    for letter in $letters; do
        words=("${@:3}")
        words=("${words[@]/\?/$letter}")
        [[ $letter == [cz] ]] && words=("${words[@]/sy/he}")
        check "${words[0]} passes" "$2" "${words[@]}"
    done
}

for letter in s d c z; do
    check "${letter}pb3tst passes" pblas_tester_passes $letter
done
with_types "d c" solver_tester_passes 'x?llt' 'p?potrf' 'p?potrs'
with_types "s z" solver_tester_passes 'x?lu' 'p?getrf' 'p?getrs'
with_types "d c" solver_tester_passes 'x?inv' 'p?getri' 'p?trtri' 'p?potri'
with_types "d z" solver_tester_passes 'x?ls' 'p?gels'
with_types "d c" spectral_tester_passes 'x?sep' 'p?syevx' 'p?syevd'
with_types "s z" spectral_tester_passes 'x?gsep' 'p?sygvx'
check "xdsvd passes" spectral_tester_passes xdsvd pdgesvd
check "xdhseqr passes" spectral_tester_passes xdhseqr pdgemr2d pdgemm

# x?syevr compares variables that it never sets, and so fails a case now and then if its stack
# happens to hold a NaN.
if [ -n "${ALL_TESTERS:-}" ]; then
    with_types "" spectral_tester_passes 'x?syevr' 'p?syevr'
    check "xssvd passes" spectral_tester_passes xssvd psgesvd
    check "xshseqr passes" spectral_tester_passes xshseqr psgemr2d psgemm
fi
