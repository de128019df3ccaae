#!/bin/bash
# Moves give the same bits on several OpenMP threads. The oracle that they are compared with has one.
# shellcheck source=tests/support/script.sh
. "${srcdir:?}/tests/support/script.sh"

export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
check "threads keep to their rank's CPUs" tests/core/threads 'threads_follow*'

export PLAIT_OVERSUBSCRIBE=1
check "the program's settings are followed" tests/core/threads 'threads_follow*'
check "large moves" tests/core/moves 'large_shares on [23] ranks*'
check "streamed moves" tests/core/moves 'huge_* on 2 ranks, PLAIT_SIMD=avx2'
check "many pieces, triangles and batches" tests/core/moves 'large_batches*'
check "elements of any size" tests/core/opaque 'any_size* on 2 ranks'
