/* What the steps of the two reductions have in common. Both leave the matrix as it is for a panel
 * of steps, and keep the change as a product: the current matrix is A - LEFT RIGHT^H. */
#ifndef PLAIT_SPECTRAL_STEPS_H
#define PLAIT_SPECTRAL_STEPS_H

#include "linalg/spectral/kernels/kernels.h"
#include "linalg/spectral/kernels/level1.h"
#include "linalg/spectral/reduce/condensed.h"

typedef struct plait_reduction {
    plait_job *job;
    const plait_spectral_kernels *kernels;
    int64_t rows, cols; /* without the padding */
    int64_t width;      /* the steps in a panel; each adds two columns to LEFT and RIGHT */
    int part, parts;    /* the caller's place among the ranks that hold columns, and their number */

    /* The caller's shares. */
    plait_dense a;      /* with the padding */
    plait_dense left;   /* whole */
    plait_dense right;  /* a row for each of the caller's columns */
    plait_dense column; /* the next column of the current matrix, whole */
    plait_dense terms, sums;
    plait_dense beside_cols, beside_panel; /* scratch: a vector of each length */

    struct {
        plait_array a, left, right, column, terms, sums, beside_cols, beside_panel;
    } arrays;
    plait_workspace space;
    plait_plan *sum;
    int64_t sum_from;
} plait_reduction;

/* Collective. Each step will sum `vectors` vectors. `column` starts as the matrix's first. False,
 * with nothing to close, if the job has failed. */
bool plait_reduction_open(plait_job *job, const plait_condensed *condensed, int vectors,
                          plait_reduction *r);
void plait_reduction_close(plait_reduction *r);

/* Collective. `sums` becomes the sum of all ranks' `terms`, at least from row `first` on. */
void plait_sum_terms(plait_reduction *r, int64_t first);

/* (I - tau v v^H)^H x = beta e1, with v = (1, scale * the rest of x). */
typedef struct plait_householder {
    double beta;
    plait_scalar tau, scale;
} plait_householder;

/* x is part of a normalised matrix. v may be x itself. */
plait_householder plait_make_reflector(plait_dense x, plait_dense v);

/* Rows [first, end) of a column. */
static inline plait_dense plait_segment(plait_dense a, int64_t col, int64_t first, int64_t end)
{
    return plait_dense_view(a, first, col, end - first, 1);
}

/* Collective. The first `count` steps of plait_tridiagonalise, which leave the rest of the matrix
 * up to date. From `cached_order` down, they do without panels. */
void plait_reduce_columns(plait_job *job, plait_condensed *t, int64_t count, int64_t cached_order);

/* ---- The caller's columns -------------------------------------------------------------- */

static inline bool plait_holds_column(const plait_reduction *r, int64_t col)
{
    return col / PLAIT_COLUMN_GROUP % r->parts == r->part;
}

/* How many of them precede a column. */
static inline int64_t plait_columns_before(const plait_reduction *r, int64_t col)
{
    const int64_t period = (int64_t)r->parts * PLAIT_COLUMN_GROUP;
    const int64_t in_last = col % period - (int64_t)r->part * PLAIT_COLUMN_GROUP;
    return col / period * PLAIT_COLUMN_GROUP +
           plait_greatest(0, plait_least(in_last, PLAIT_COLUMN_GROUP));
}

/* Makes a column of `terms` the caller's term of column k of A, from row k down. Returns that. */
plait_dense plait_offer_column(const plait_reduction *r, int64_t k, int64_t vector);

/* The groups of them that reach column `first` or beyond. */
plait_column_groups plait_groups_from(const plait_reduction *r, int64_t first);

typedef enum { PLAIT_PICK, PLAIT_PLACE } plait_direction;

/* Picks the entries for those groups from a whole vector, or places them in it. */
void plait_copy_groups(const plait_reduction *r, plait_direction direction, int64_t first,
                       plait_dense whole, plait_dense beside_cols);

#endif
