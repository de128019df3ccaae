#!/bin/bash
# `make installcheck`: the bindings installed under $ROOT serve programs outside the checkout.
# shellcheck source=tests/bindings/support.sh
. "${srcdir:?}/tests/bindings/support.sh"

libraries=$ROOT${LIBDIR:?}
cp "$srcdir"/tests/bindings/user/* "$scratch"
srcdir=$(cd "$srcdir" && pwd)
cd "$scratch" || exit
unset LD_LIBRARY_PATH
# A staged copy is not yet where it will look for its parts.
[ -z "$ROOT" ] || export LD_LIBRARY_PATH=$libraries PATH=$ROOT${BINDIR:?}:$PATH

fortran_runs() {
    local static=
    [ -e "$libraries/libplait_fortran.so" ] || static=--static
    # shellcheck disable=SC2046,SC2086 # these hold options
    $FC ${FCFLAGS?} -O0 -o transpose transpose.f90 $LDFLAGS $(PKG_CONFIG_PATH=$libraries/pkgconfig \
        pkg-config --define-variable=libdir="$libraries" $static --cflags --libs plait-fortran) &&
        launch -n 2 ./transpose
}

python_runs() {
    PYTHONPATH=$ROOT$PYTHONDIR in_python 2 transpose.py >output &&
        grep -qF "$ROOT$PYTHONDIR/plait/" output
}

[ -z "${FC:-}" ] || check "a Fortran program builds with pkg-config, and runs" fortran_runs
[ -z "${PYTHONDIR:-}" ] || check "a Python program runs with the installed package" python_runs
