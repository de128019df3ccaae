/*
 * The program's own ScaLAPACK and BLACS. The stand-in is linked to neither, and finds them at the
 * first call, wherever they were loaded. Plug-ins may each have their own.
 */
#ifndef PLAIT_SCALAPACK_ORIGINAL_H
#define PLAIT_SCALAPACK_ORIGINAL_H

#include "base/loaded_objects.h"
#include "blacs.h"

#include <stdbool.h>

enum { MOST_ORIGINALS = 4 };

typedef struct original {
    int number; /* less than MOST_ORIGINALS */
    bool has_64_bit_integers, is_mkl;
    void *scope;      /* the loader's handle of an object that sees the BLACS; NULL if all do */
    const char *file; /* the loader's name for ScaLAPACK's object: "" for the program, or NULL */
    __typeof__(Cblacs_gridinfo) *gridinfo;
    __typeof__(blacs_get_) *get;
} original;

/* Makes the ScaLAPACK of the code at `caller` this thread's. Returns false if there is none. */
bool plait_find_original(const void *caller);
const original *plait_original(void);

/* What the program would have called without the stand-in, or NULL. */
plait_function *plait_original_routine(const char *name);

/* A function that the stand-in does not replace, or NULL. `linked` is the linker's choice. */
plait_function *plait_original_function(const char *name, plait_function *linked);
#define ORIGINAL_FUNCTION(name)                                                                    \
    ((__typeof__(name) *)plait_original_function(#name, (plait_function *)(name)))

/* Whether the function is known to be ScaLAPACK's own, or known to be the program's. */
typedef enum { IN_SCALAPACK, IN_PROGRAM, IN_EITHER } provenance;
provenance plait_provenance_of(plait_function *function);

/* Weak references load without a definition, yet make a program export a static BLACS. */
#pragma weak Cblacs_gridinfo
#pragma weak Cblacs_gridinit
#pragma weak Cfree_blacs_system_handle
#pragma weak Csys2blacs_handle
#pragma weak blacs_get_
#pragma weak PB_Cabort
#pragma weak PB_Cwarn

#endif
