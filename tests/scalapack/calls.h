/* Calls to the routines that compute, made from their parameter lists, on well-conditioned data. */
#ifndef TESTS_SCALAPACK_CALLS_H
#define TESTS_SCALAPACK_CALLS_H

#include "support.h"

#include <complex.h>

/* What the entries of A must be like. */
typedef enum { GENERAL, TRIANGULAR, DEFINITE, NEEDS_PIVOTS, DISTINCT_VALUES } matrix_kind;

typedef struct routine_entry {
    const char *real_name, *complex_name; /* NULL if there is none */
    const char *parameters;
    const char *shapes; /* two letters for each matrix: see length_of */
    matrix_kind kind;
    const char *real_trans, *complex_trans;
} routine_entry;

extern const routine_entry routines[];
extern const int routine_count;

/* By its real name if it has one: "gemm". */
const routine_entry *routine_named(const char *name);
bool takes(const routine_entry *r, const char *parameter);

enum { MOST_OPERANDS = 3, LONGEST = 640, MOST_RANKS = 8 };

typedef struct test_call {
    const routine_entry *routine;
    char letter;
    char side, uplo, trans, transb, diag, range, jobz, jobvt;
    int ibtype, m, n, k, il, iu;
    double vl, vu;
    int operand_count;
    test_matrix operands[MOST_OPERANDS];
    int lwork, lrwork, liwork;

    int info, found, nz;
    int ipiv[2 * LONGEST], ifail[LONGEST], iclustr[2 * MOST_RANKS];
    double values[LONGEST], scale;
    double first_work, first_rwork;
    int first_iwork;
    bool ran_on_original;
} test_call;

/* Draws the options, and the sizes from `least` to `most`. The workspace is ample. */
test_call draw_call(const routine_entry *r, char letter, int least, int most, uint64_t *seed);
/* Draws layouts that the routine accepts, and fills the operands. */
typedef enum { AT_THE_CORNER, ANYWHERE } placement;
void draw_operands(test_call *c, int context, placement where, uint64_t seed);
void free_operands(test_call *c);

/* Collective. Also notes who did the work. */
void make_call(library from, test_call *c);

int rows_of(const test_call *c, int operand);
int cols_of(const test_call *c, int operand);
/* Collective. An operand's submatrix, by columns, for free(). */
double complex *gather_operand(MPI_Comm comm, const test_call *c, int operand);
/* Sets an entry of the submatrix wherever it lies. */
void set_entry(const test_call *c, int operand, int row, int col, double complex value);
/* Whether all that lies around the submatrix has the same bits in `before`. */
bool has_same_surroundings(const test_call *c, int operand, const test_matrix *before);

#endif
