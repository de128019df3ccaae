#!/bin/bash
# `make install` into a staging directory, `make installcheck` there, and `make uninstall`.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

staged() {
    "${MAKE:-make}" -s LIBTOOLFLAGS=--quiet "$1" DESTDIR="$scratch"
}

leaves_no_file() {
    staged uninstall && ! find "$scratch" ! -type d | grep .
}

check "make install" staged install
check "make installcheck" staged installcheck
check "make uninstall leaves no file" leaves_no_file
