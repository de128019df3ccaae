/* The operands of a benchmark of linear algebra: block-cyclic doubles in the user's own memory. */
#ifndef BENCH_LINALG_PROBLEM_H
#define BENCH_LINALG_PROBLEM_H

#include "../harness/harness.h"

/* a is m x k, b is k x n and c is m x n. */
typedef struct problem {
    plait_mesh *mesh;
    int block, m, n, k;
    bool definite; /* a is symmetric with a heavy diagonal, rather than random throughout */
    plait_array a, b, c;
} problem;

/* One contestant's copy of a problem. */
typedef struct workings {
    const struct routine *routine;
    const problem *given;
    plait_array a, b, c;
    double value; /* of a routine that returns one */
    int64_t *pivots;
    plait_scalar *tau;
    double *off_diagonal;
    int64_t messages; /* that this rank sent in the latest run */
    plait_tuning tuning;
    struct peer *peer;
} workings;

typedef enum {
    GEMM,
    CHOLESKY,
    LU,
    QR,
    GEMV,
    SYMV,
    GER,
    TRSV,
    SYMM,
    SYRK,
    TRMM,
    TRSM,
    CHOLESKY_SOLVE,
    LU_SOLVE,
    LEAST_SQUARES,
    CHOLESKY_INVERT,
    LU_INVERT,
    NORM,
    DOT,
    VECTOR_NORM,
    QR_APPLY,
    TRIDIAGONALISE,
    NOTHING
} task;

enum { CHANGES_A = 1, CHANGES_B = 2, CHANGES_C = 4 };

typedef struct routine {
    const char *name;
    task task, preparation;
    bool definite;
    unsigned changes;
    double per_mnk, per_mkk, per_kkk; /* the flops */
} routine;

problem problem_open(plait_mesh *mesh, int block, int m, int n, int k, bool definite);
void problem_close(problem *p);
plait_array duplicate(plait_array a);
void restore(plait_array from, plait_array to);

/* Collective. Whether the outcome is right, judged by products with a random vector. */
bool is_right(const workings *w);

/* The steps of an algorithm that is written once for both libraries. Each works on the rows below
 * row j: v is that part of column j of a, and w of c. A22 is the lower triangle beside v. */
typedef struct level_2_steps {
    /* Returns the norm of v, and its first entry. */
    double (*measure_v)(workings *w, int j, double *head);
    void (*scale_v)(workings *w, int j, double factor);
    /* w = A22 v - (v^T A22 v) v */
    void (*make_w)(workings *w, int j);
    /* A22 -= 2 (v w^T + w v^T) */
    void (*update)(workings *w, int j);
} level_2_steps;

void tridiagonalise(workings *w, const level_2_steps *steps);

extern int64_t messages_sent;

void run_plait(workings *w, task which);

/* NULL without ScaLAPACK. */
struct peer *peer_open(const problem *given);
void run_peer(workings *w, task which);
/* Puts the results where plait has them, for the check. */
void peer_hand_over(workings *w);
void peer_close(struct peer *p);

#endif
