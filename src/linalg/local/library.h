/*
 * Finds BLAS and LAPACK when they are first needed. plait is not linked to them, so a program that
 * only moves data needs neither, and loading plait changes nobody's BLAS. The program's own comes
 * first, wherever it was loaded. Failing that, the one that configure found is opened privately.
 *
 * Only the Fortran interface is the same in every BLAS. Declare a routine with the hidden lengths
 * of its strings, and call it through the macro:
 *
 *     void dpotrf_(const char *half, const int *n, void *a, const int *ld, int *info, size_t);
 *     PLAIT_FORTRAN(dpotrf_)("L", &n, a, &ld, &info, 1);
 *
 * Functions that return float or a complex number do so differently in different libraries, so
 * they must not be used.
 */
#ifndef PLAIT_LINALG_LIBRARY_H
#define PLAIT_LINALG_LIBRARY_H

#include "base/loaded_objects.h"

#include <plait.h>
#include <stdatomic.h>

/* Fails, with advice, if there is no BLAS or no LAPACK. Every job begins with this. */
plait_status plait_blas_open(void);
/* As the loader does for a linked program, this ends the process if the routine is missing. */
plait_function *plait_blas_routine(const char *name);
/* A function of the BLAS in use, or of a library that it needs; or NULL. */
plait_function *plait_blas_extension(const char *name);

static inline plait_function *plait_blas_bound(plait_function *_Atomic *cache, const char *name)
{
    plait_function *routine = atomic_load_explicit(cache, memory_order_acquire);
    if (!routine) {
        routine = plait_blas_routine(name);
        atomic_store_explicit(cache, routine, memory_order_release);
    }
    return routine;
}

/* The argument may be a macro that pastes the name together. */
#ifdef BLAS_IS_LINKED
#define PLAIT_FORTRAN(routine) (&(routine))
#else
#define PLAIT_FORTRAN(routine) PLAIT_FORTRAN_NAMED(routine)
#define PLAIT_FORTRAN_NAMED(routine)                                                               \
    __extension__({                                                                                \
        static plait_function *_Atomic cache_;                                                     \
        (__typeof__(&(routine)))plait_blas_bound(&cache_, #routine);                               \
    })
#endif

#endif
