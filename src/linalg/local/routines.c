/* Makes the four tables from one text. */
#include "linalg/local/routines.h"

#include "linalg/local/library.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define FOR_REAL(if_float, if_double) _Generic((REAL)0, float : (if_float), double : (if_double))

/* The Fortran interface. Each character argument has a hidden length, which comes last. */
typedef const int *integer;
typedef const char *letter;
typedef void vector_scaling(integer n, const void *alpha, void *x, integer step);
typedef void vector_pair(integer n, void *x, integer x_step, void *y, integer y_step);
typedef int vector_search(integer n, const void *x, integer step);
typedef void matrix_vector_product(letter form, integer m, integer n, const void *alpha,
                                   const void *a, integer ld, const void *x, integer x_step,
                                   const void *beta, void *y, integer y_step, size_t);
typedef void rank_one_update(integer m, integer n, const void *alpha, const void *x, integer x_step,
                             const void *y, integer y_step, void *a, integer ld);
typedef void triangular_vector_solve(letter half, letter form, letter unit, integer n,
                                     const void *t, integer ld, void *x, integer step, size_t,
                                     size_t, size_t);
typedef void matrix_product(letter a_form, letter b_form, integer m, integer n, integer k,
                            const void *alpha, const void *a, integer a_ld, const void *b,
                            integer b_ld, const void *beta, void *c, integer c_ld, size_t, size_t);
typedef void triangular_product(letter side, letter half, letter form, letter unit, integer m,
                                integer n, const void *alpha, const void *t, integer t_ld, void *b,
                                integer b_ld, size_t, size_t, size_t, size_t);
typedef void triangle_in_place(letter half, integer n, void *a, integer ld, int *info, size_t);

/* Terms between these have squares that can be summed as they are. */
static const double SMALL = 0x1p-480, LARGE = 0x1p480, RESCALE = 0x1p600;

/* hypot is slow, needed only near the ends of the range, and lets an infinity hide a NaN. */
static double complex_modulus(plait_scalar value)
{
    const double re = fabs(creal(value)), im = fabs(cimag(value));
    if (isunordered(re, im))
        return NAN;
    const double larger = re > im ? re : im;
    return larger > LARGE || (larger < SMALL && larger > 0) ? hypot(re, im)
                                                            : sqrt(re * re + im * im);
}

static void add_square(plait_squares *sum, double term)
{
    if (isgreater(term, LARGE))
        sum->huge += (term / RESCALE) * (term / RESCALE);
    else if (isless(term, SMALL))
        sum->tiny += (term * RESCALE) * (term * RESCALE);
    else
        sum->ordinary += term * term; /* or a NaN */
}

/* Cannot overflow. A sum that reaches LARGE squared shows that a term was cut, or NaN. */
static double cut_square(double term)
{
    const double size = fabs(term), cut = size < LARGE ? size : LARGE;
    return cut * cut;
}

double plait_squares_scaled_root(plait_squares sum, int exponent)
{
    if (isnan(sum.ordinary))
        return NAN;
    const double ordinary = ldexp(sqrt(sum.ordinary), exponent);
    if (sum.tiny == 0 && sum.huge == 0)
        return ordinary;
    const int shift = ilogb(RESCALE);
    return hypot(hypot(ldexp(sqrt(sum.tiny), exponent - shift), ordinary),
                 ldexp(sqrt(sum.huge), exponent + shift));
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
