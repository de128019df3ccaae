/* A few small arrays of doubles, each an identity, for tests of single calls. */
#ifndef LINALG_STAGE_H
#define LINALG_STAGE_H

#include "support/harness.h"

enum { N = 12 };

typedef struct stage {
    plait_mesh *mesh;
    plait_array a, b, c, x, y;
} stage;

stage stage_open(MPI_Comm comm);
/* Expects identities again: no refused call may have written to anything. */
void stage_close(stage *s);

#define expect_refusal(call, words) expect_common_error(comm, call, PLAIT_ERR_ARGUMENT, words)
#define expect_mismatch(call, words) expect_common_error(comm, call, PLAIT_ERR_MISMATCH, words)

#endif
