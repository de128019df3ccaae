/* Results, element types and operations. Each enum has a range of its own, so that swapped
 * arguments are caught. */
#ifndef PLAIT_BASE_H
#define PLAIT_BASE_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __GNUC__
#define PLAIT_API __attribute__((visibility("default")))
#define PLAIT_LIKE_PRINTF(text, arguments) __attribute__((format(printf, text, arguments)))
#define PLAIT_EXTENSION __extension__
#else
#define PLAIT_API
#define PLAIT_LIKE_PRINTF(text, arguments)
#define PLAIT_EXTENSION
#endif

/* The private part of a struct is a block of so many words, some of them still unused. Only the
 * library's own build sees the fields in it, which may change from one version to the next. */
#if defined(PLAIT_BUILD) && !defined(__cplusplus)
#define PLAIT_PRIVATE(words, ...)                                                                  \
    union {                                                                                        \
        int64_t private_[words];                                                                   \
        struct {                                                                                   \
            __VA_ARGS__                                                                            \
        };                                                                                         \
    }
#else
#define PLAIT_PRIVATE(words, ...) int64_t private_[words]
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A collective call that is wrong on any rank fails on all of its ranks, with the same status
 * and message, and leaves its target untouched. PLAIT_ERR_MPI is local, and so are the few mistakes
 * that leave a rank nobody to tell, such as a NULL mesh: see docs/guarantees.md. */
typedef enum {
    PLAIT_OK = 0,
    PLAIT_ERR_ARGUMENT, /* at least one rank passed a wrong value */
    PLAIT_ERR_MISMATCH, /* the ranks described different calls */
    PLAIT_ERR_MEMORY,   /* at least one rank ran out of memory, or would have */
    PLAIT_ERR_MPI,      /* an MPI call failed on this rank */
    PLAIT_ERR_NUMERIC,  /* singular, not positive definite, not finite, or no convergence */
    PLAIT_ERR_FILE      /* a file is missing or malformed, or cannot be written */
} plait_status;

/* The calling thread's last failure: the call, the argument, its value and the rank. The text
 * lasts until the thread's next failure, and is "" before the first. */
PLAIT_API const char *plait_last_error(void);

/* Sets that text, as printf would, and returns status: for routines built on plait. */
PLAIT_API plait_status plait_fail(plait_status status, const char *format, ...)
    PLAIT_LIKE_PRINTF(2, 3);

/* The calling thread's next failure gives this reason in place of its own; NULL withdraws it. A
 * layer on plait that finds an argument wrong on one rank calls this, and then makes the collective
 * call with a value that plait refuses. So all ranks fail, and learn why. */
PLAIT_API void plait_explain_failure(const char *reason);

/* Opaque types lie beyond the enumerators, which C++ allows only with a fixed underlying type. */
#if defined(__cplusplus) && __cplusplus >= 201103L
#define PLAIT_ANY_INT : int
#else
#define PLAIT_ANY_INT
#endif

typedef enum PLAIT_ANY_INT {
    PLAIT_FLOAT = 101,
    PLAIT_DOUBLE,
    PLAIT_COMPLEX_FLOAT,
    PLAIT_COMPLEX_DOUBLE,
    PLAIT_INT32,
    PLAIT_INT64,
    PLAIT_BYTE
} plait_type;

/* A type for elements of 1 to 2^20 bytes that plait knows nothing about, such as half-precision
 * numbers or structs. They need no alignment, and go through every copy, view, plan and map. They
 * are not computed with, and convert to no other type. Any other size gives a value that the call
 * which uses it refuses. */
PLAIT_API plait_type plait_opaque(int64_t bytes);

/* The bytes in one element, or 0 if type is not a type. */
PLAIT_API int64_t plait_type_size(plait_type type);
/* "double", "complex float", "opaque" and so on. */
PLAIT_API const char *plait_type_name(plait_type type);

/* Integer sums and products wrap around. The minimum or maximum with a NaN is a NaN. */
typedef enum { PLAIT_REPLACE = 201, PLAIT_SUM, PLAIT_PROD, PLAIT_MIN, PLAIT_MAX } plait_op;

/* A factor or a value of any type. A plain 2.0 is a valid argument. */
PLAIT_EXTENSION typedef double _Complex plait_scalar;

/* Makes a scalar without <complex.h>, which C++ lacks. */
static inline plait_scalar plait_complex(double re, double im)
{
    union {
        double parts[2];
        plait_scalar whole;
    } z;
    z.parts[0] = re;
    z.parts[1] = im;
    return z.whole;
}

/* Private: what a value remembers of the bad argument that it was made from. */
typedef struct plait_fault {
    const char *format;
    int64_t value, limit;
} plait_fault;

#ifdef __cplusplus
}
#endif

#endif
