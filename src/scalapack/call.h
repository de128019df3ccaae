/*
 * One call to a routine of ScaLAPACK's. A routine lists its parameters by their names in the
 * manual, so that one piece of code can read any call's arguments, and hand any call back to the
 * original.
 */
#ifndef PLAIT_SCALAPACK_CALL_H
#define PLAIT_SCALAPACK_CALL_H

#include "matrix.h"
#include "original.h"

#include <stdatomic.h>

// clang-format off
typedef enum {
    NO_PARAMETER,
    /* Each stands for four: the data, the submatrix's row and column, and the descriptor. */
    A, B, C, Z = C, U = B, VT = C,
    /* Letters */
    SIDE, UPLO, TRANS, TRANSB, DIAG, RANGE, JOBZ, JOBU = JOBZ, JOBVT,
    /* Integers that all ranks share */
    IBTYPE, M, N, K, NRHS = K,
    /* Other inputs */
    ICTXT, IL, IU, ALPHA, BETA, VL, VU, ABSTOL, ORFAC,
    /* Each workspace is followed by its length. Only complex routines have the last pair. */
    WORK, LWORK, IWORK, LIWORK, RWORK, LRWORK,
    /* Results. FOUND is the eigensolvers' M. */
    IPIV, W, S = W, FOUND, NZ, IFAIL, ICLUSTR, GAP, SCALE, INFO,
    PARAMETER_COUNT
} parameter;
// clang-format on

enum { MOST_PARAMETERS = 28, MOST_ARGUMENTS = 40 };

typedef struct call call;

typedef struct routine {
    parameter parameters[MOST_PARAMETERS];
    /* Returns NULL if it has dealt with the call, and otherwise why the original must. */
    const char *(*stand_in)(call *);
    /* Each rank hands back at once a call that has a size from 0 to below this. */
    int (*least_size)(const call *);
    const void *variant; /* for both, where they serve several routines */
} routine;

/* A routine for one type, under one of its names. */
typedef struct symbol {
    const char *name, *link_name; /* as in "pdgemm" and "pdgemm_" */
    const routine *routine;
    plait_type type;
    bool by_value; /* its integers are, as in the C interface */
    plait_function *originals[MOST_ORIGINALS];
    struct account *account;

    /* The first call sets these. */
    atomic_bool is_prepared;
    unsigned char positions[PARAMETER_COUNT]; /* from 1; 0 if the routine lacks the parameter */
    unsigned char first_size, size_count;     /* among the arguments, from 0 */
    unsigned least_size;
    plait_function *_Atomic shortcut; /* the original, if all callers have the same */
} symbol;

struct call {
    symbol *symbol;
    void **arguments;
    int count;
    const unsigned char *positions;
};

static inline int integer_from(const symbol *called, const void *given)
{
    return called->by_value ? (int)(intptr_t)given : *(const int *)given;
}

/* The original, if the call's sizes alone send it there. The smallest calls take it some tens of
 * nanoseconds, so nothing else may be looked at. */
static inline plait_function *plait_shortcut(symbol *called, void *const *arguments)
{
    plait_function *original_routine =
        atomic_load_explicit(&called->shortcut, memory_order_acquire);
    for (int i = 0; original_routine && i < called->size_count; i++)
        if ((unsigned)integer_from(called, arguments[called->first_size + i]) < called->least_size)
            return original_routine;
    return NULL;
}

/* What every exported name does otherwise. `caller` is its return address. */
void plait_enter(symbol *called, int count, void **arguments, const void *caller);

/* Whether there is an original to hand the call to: a static link leaves none. */
bool plait_has_original(const call *c);
/* Calls a routine with Fortran's lengths of the letters after the arguments. */
void plait_call_original(plait_function *function, int count, void *const *arguments);
plait_function *plait_original_of(symbol *called);

static inline bool has_parameter(const call *c, parameter p)
{
    return c->positions[p] > 0;
}

/* NULL if the routine lacks the parameter. */
static inline void *address_of(const call *c, parameter p)
{
    return has_parameter(c, p) ? c->arguments[c->positions[p] - 1] : NULL;
}

static inline argument argument_of(const call *c, parameter which_matrix)
{
    void *const *given = c->arguments + c->positions[which_matrix] - 1;
    return (argument){given[0], integer_from(c->symbol, given[1]),
                      integer_from(c->symbol, given[2]), given[3]};
}

static inline bool is_of_pblas(const call *c)
{
    return !has_parameter(c, INFO);
}

static inline bool is_complex(const call *c)
{
    return c->symbol->type == PLAIT_COMPLEX_FLOAT || c->symbol->type == PLAIT_COMPLEX_DOUBLE;
}

static inline bool is_single(const call *c)
{
    return c->symbol->type == PLAIT_FLOAT || c->symbol->type == PLAIT_COMPLEX_FLOAT;
}

/* These two give 0 if the routine lacks the parameter. A letter comes in upper case. */
char plait_letter(const call *c, parameter p);
static inline int plait_integer(const call *c, parameter p)
{
    return has_parameter(c, p) ? integer_from(c->symbol, address_of(c, p)) : 0;
}

/* The least of the sizes from M to `last` that the routine has. */
int plait_smallest_size(const call *c, parameter last);
/* In the routine's precision. */
double plait_real(const call *c, parameter p);
plait_scalar plait_element(const call *c, parameter p);
void plait_matrix_argument(const call *c, parameter p, matrix *a);

/* Both do nothing if the routine lacks the parameter. */
void plait_return_integer(const call *c, parameter p, int64_t index, int64_t value);
void plait_return_real(const call *c, parameter p, int64_t index, double value);

#endif
