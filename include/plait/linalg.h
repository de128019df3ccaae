/*
 * Dense linear algebra on float, double, complex float and complex double.
 *
 * Each call is collective over the ranks in its operands' meshes, like a move, and fails alike on
 * all of them. The operands have one type, and any layouts, alignments, views and meshes. A
 * vector is an n x 1 array. Transposes, conjugates and triangles are views: see array.h. An
 * operand that is written may not share an entry with another. A rank may hold at most INT_MAX rows
 * or columns of an operand, and a stride may be no larger.
 *
 * On PLAIT_ERR_NUMERIC, *failed_at is the first column at fault; otherwise it is -1. It may be
 * NULL.
 */
#ifndef PLAIT_LINALG_H
#define PLAIT_LINALG_H

#include <plait/blas.h>
#include <plait/factor.h>
#include <plait/local.h>
#include <plait/spectral.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { PLAIT_AUTOMATIC = 0, PLAIT_NEVER = 731, PLAIT_ALWAYS } plait_choice;

enum { PLAIT_MAX_WIDTH = 512, PLAIT_PROGRAMS_THREADS = -751 };

/* How the algorithms run. It changes results by rounding only. A field of 0 is automatic. */
typedef struct plait_tuning {
    /* The columns in a panel, up to PLAIT_MAX_WIDTH. It need not match any layout's block. */
    int width;
    /* BLAS threads for each rank. Automatic: 1, unless the user has chosen a count, as with
     * OMP_NUM_THREADS. The program's own setting is restored when a call returns.
     * PLAIT_PROGRAMS_THREADS leaves that setting alone, whatever it is. */
    int threads;
    /* Prepare the next panel early, and let it travel during the update. Automatic: if the mesh
     * spans machines and has more than two cores, for panels of 1 MiB and more. */
    plait_choice look_ahead;
    /* Divide a panel of LU or QR among the ranks, rather than give each all of it. Automatic: if it
     * is tall. */
    plait_choice share_panels;
    /* Work on a copy of an operand that is dealt unevenly. Automatic: if that saves time. */
    plait_choice rebalance;
    int64_t reserved_[4];
} plait_tuning;

/* The calling thread's tuning. Ranks that work together must have the same, or their calls fail
 * with PLAIT_ERR_MISMATCH. */
PLAIT_API plait_tuning plait_get_tuning(void);
PLAIT_API plait_status plait_set_tuning(plait_tuning tuning);

#ifdef __cplusplus
}
#endif

#endif
