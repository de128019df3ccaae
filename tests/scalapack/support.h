/* What the stand-in's tests share: both libraries' routines, random grids and random matrices. */
#ifndef TESTS_SCALAPACK_SUPPORT_H
#define TESTS_SCALAPACK_SUPPORT_H

#include "scalapack/blacs.h"
#include "support/harness.h"

/* The stand-in is loaded privately, so that the originals' calls to each other stay theirs. */
typedef enum { ORIGINAL, STAND_IN } library;

typedef void word_function(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                           void *, void *, void *);

typedef union any_routine {
    void *address;
    word_function *words;
    void (*untyped)(void);
    gemr2d_routine *gemr2d;
    trmr2d_routine *trmr2d;
    c_gemr2d_routine *c_gemr2d;
    c_trmr2d_routine *c_trmr2d;
    geadd_routine *geadd;
    tradd_routine *tradd;
    tran_routine *tran;
} any_routine;

/* The '?' in the name stands for the letter: find_routine(STAND_IN, "p?gemr2d_", 'd'). */
any_routine find_routine(library from, const char *name, char letter);

/* Before the first call. The stand-in then runs on plait even where that is slower. */
void forbid_handing_back(void);

/* How often the originals have checked a matrix on this rank since the last question: in the PBLAS
 * or p?gemr2d, and in the other routines. The latter also do so to answer a workspace query. */
typedef struct original_checks {
    int in_pblas, elsewhere;
} original_checks;

original_checks take_original_checks(void);

/* What was last reported through the PBLAS' handlers on this rank; info is 0 if nothing was. */
typedef struct complaint {
    int info;
    char routine[16], text[256];
} complaint;

complaint take_complaint(void);

/* Collective over comm. `ranks` fill the grid column by column, or are NULL for the first ones.
 * Other ranks get -1. */
int make_grid(MPI_Comm comm, int rows, int cols, const int *ranks);
/* Of any shape, in any order, on all ranks or on any number of them. */
typedef enum { ALL_RANKS, SOME_RANKS } membership;
int draw_grid(MPI_Comm comm, membership members, uint64_t *seed);
void free_grid(int context);

typedef struct extent {
    int length, first_block, block, source;
    int start; /* of the submatrix, from 1 */
} extent;

typedef struct test_matrix {
    char letter;
    extent rows, cols;
    int descriptor[11];
    int local_rows, local_cols, ld;
    size_t bytes;
    char *data;
} test_matrix;

/* Outside the grid, the descriptor and the starts are garbage and the data is NULL. */
test_matrix make_matrix(char letter, int context, extent rows, extent cols, int padding);

/* A matrix around an m x n submatrix. Unless it is plain, it may have a first block of another
 * size, and be replicated. The seed advances alike on all ranks. */
typedef enum { PLAIN, ANY_DESCRIPTOR } variety;
test_matrix draw_matrix(char letter, int context, int m, int n, variety kind, uint64_t *seed);
test_matrix clone_matrix(const test_matrix *a);

/* The global indices of this rank's rows or columns, for free(). */
int *list_indices(const test_matrix *a, plait_along along);

/* Entries depend on the salt and their global place alone. Any bits include NaNs. */
typedef enum { ANY_BITS, SMALL_NUMBERS, NOT_NUMBERS } contents;
void fill_matrix(const test_matrix *a, contents kind, uint64_t salt);
/* Padding included. */
bool same_bits(const test_matrix *a, const test_matrix *b);
/* The same, except that 0 equals -0. */
bool same_numbers(const test_matrix *a, const test_matrix *b);

/* p?gemr2d by its Fortran name. */
void redistribute(library from, int m, int n, const test_matrix *a, const test_matrix *b,
                  int context);

#endif
