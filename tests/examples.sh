#!/bin/bash
# Runs every example. Each checks its own result, and exits with 0 only if that is right.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

for example in $EXAMPLES; do
    check "$example on 1 rank" launch -n 1 "$example"
    check "$example on 6 ranks" launch -n 6 "$example"
done
