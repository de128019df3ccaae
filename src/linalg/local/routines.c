/* Makes the four tables from one text. */
#include "linalg/local/routines.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

/* hypot is slow, needed only near the ends of the range, and lets an infinity hide a NaN. */
static double complex_modulus(plait_scalar value)
{
    const double square = creal(value) * creal(value) + cimag(value) * cimag(value);
    return square < DBL_MIN || square > DBL_MAX ? cabs(value) : sqrt(square);
}

#define ELEMENT float
#define REAL float
#define LETTER s
#define IS_COMPLEX 0
#include "linalg/local/routines.inc"

#define ELEMENT double
#define REAL double
#define LETTER d
#define IS_COMPLEX 0
#include "linalg/local/routines.inc"

#define ELEMENT float _Complex
#define REAL float
#define LETTER c
#define IS_COMPLEX 1
#include "linalg/local/routines.inc"

#define ELEMENT double _Complex
#define REAL double
#define LETTER z
#define IS_COMPLEX 1
#include "linalg/local/routines.inc"

const plait_routines *plait_routines_for(plait_type type)
{
    switch (type) {
    case PLAIT_FLOAT:
        return &routines_s;
    case PLAIT_DOUBLE:
        return &routines_d;
    case PLAIT_COMPLEX_FLOAT:
        return &routines_c;
    case PLAIT_COMPLEX_DOUBLE:
        return &routines_z;
    default:
        return NULL;
    }
}
