/*
 * The frame of the routines that compute. plait takes a call only if the original would accept it
 * on every rank, and plait would be faster. All else goes to the original: bad arguments, workspace
 * queries and empty problems. So INFO and the error messages are the original's own.
 */
#ifndef PLAIT_SCALAPACK_PROBLEM_H
#define PLAIT_SCALAPACK_PROBLEM_H

#include "break_even.h"
#include "routines.h"
#include "workspace.h"

#include <plait/linalg.h>

typedef struct problem {
    const call *call;
    int m, n, k; /* a routine without M has m = n */
    char uplo, trans;

    /* From `describe`. The lists are indexed by A, B and C. */
    matrix matrices[C + 1];
    int rows[C + 1], cols[C + 1]; /* 0 for a matrix that is not used */
    double flops;                 /* of the real routine */
    workspace_sizes least;        /* by the manual, where a query may give more; else 0 */
    bool has_nothing_to_compute;

    /* For `solve` */
    plait_array a, b, c;
    void *list; /* room for min(m, n) scalars, unless the routine is of the PBLAS */
    int info;
    bool has_written; /* an input is lost, so the original cannot take over */
} problem;

typedef struct method {
    /* Local. Names the operands, and returns whether the original accepts them. */
    bool (*describe)(problem *);
    /* A failure hands the call back, unless has_written is set. */
    plait_status (*solve)(problem *);
    work_kind kind;
    bool returns_at_once_if_empty; /* the original does, before it checks anything */
} method;

/* The stand_in and least_size of a routine whose variant is a method. */
const char *plait_solve_problem(call *c);
int plait_least_problem(const call *c);
#define METHOD(describer, solver, ...)                                                             \
    plait_solve_problem, plait_least_problem, &(const method)                                      \
    {                                                                                              \
        .describe = (describer), .solve = (solver), __VA_ARGS__                                    \
    }

/* ---- For `describe` ---- */

/* Names a rows x cols operand, A first. Returns whether it is valid, and on the grid of A. */
bool plait_use(problem *p, parameter which, int rows, int cols);
/* Whether a letter is one of those allowed, or the routine lacks it. */
bool plait_is_one_of(const problem *p, parameter letter, const char *allowed);

/* Whether the blocks are square, and the submatrix starts at the corner of one. */
bool plait_has_square_blocks(const matrix *a);
/* Whether two submatrices have the same blocks on the same grid rows, or columns, of `parts`. */
bool plait_are_aligned(dimension a, dimension b, int parts);

static inline bool rows_are_aligned(const problem *p, parameter other)
{
    const matrix *a = &p->matrices[A];
    return plait_are_aligned(a->rows, p->matrices[other].rows, a->grid.rows);
}

static inline bool cols_are_aligned(const problem *p, parameter other)
{
    const matrix *a = &p->matrices[A];
    return plait_are_aligned(a->cols, p->matrices[other].cols, a->grid.cols);
}

/* ---- For `solve` ---- */

/* Takes the status of a step that overwrites an input, and sets has_written unless it refused. */
plait_status plait_in_place(problem *p, plait_status status);

static inline plait_unit unit_of(const problem *p)
{
    return plait_letter(p->call, DIAG) == 'U' ? PLAIT_UNIT : PLAIT_NON_UNIT;
}

#endif
