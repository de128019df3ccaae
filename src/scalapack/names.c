/* ScaLAPACK's names, for each element type. Fortran callers also pass the lengths of their
 * strings, after all other arguments, where they can be ignored. */
#include "blacs.h"
#include "routines.h"

#define PASTE(a, b, c, d) a##b##c##d
#define JOIN(a, b, c, d) PASTE(a, b, c, d)
#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

#define FORTRAN_NAME(stem) JOIN(p, LETTER, stem, _)
#define C_NAME(stem) JOIN(Cp, LETTER, stem, )
#define LOCAL_NAME(stem) JOIN(stem, _, LETTER, )
#define ROUTINE(stem) ((routine){"p" TEXT(LETTER) TEXT(stem), TYPE})

#define LETTER i
#define TYPE PLAIT_INT32
#include "typed_names.c"

#define LETTER s
#define TYPE PLAIT_FLOAT
#define REAL float
#define IS_COMPLEX 0
#include "typed_names.c" /* NOLINT(readability-duplicate-include) */

#define LETTER d
#define TYPE PLAIT_DOUBLE
#define REAL double
#define IS_COMPLEX 0
#include "typed_names.c" /* NOLINT(readability-duplicate-include) */

#define LETTER c
#define TYPE PLAIT_COMPLEX_FLOAT
#define REAL float
#define IS_COMPLEX 1
#include "typed_names.c" /* NOLINT(readability-duplicate-include) */

#define LETTER z
#define TYPE PLAIT_COMPLEX_DOUBLE
#define REAL double
#define IS_COMPLEX 1
#include "typed_names.c" /* NOLINT(readability-duplicate-include) */
