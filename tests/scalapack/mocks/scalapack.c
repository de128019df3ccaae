/*
 * A ScaLAPACK for one rank that behaves like MKL's: its integers may have 64 bits, its routines
 * have several spellings, and its PB_Cwarn prints nothing. It only copies and multiplies 1 x 1
 * matrices.
 */
#include "scalapack.h"

#include <mpi.h>
#include <stdlib.h>

int calls_to_mock;

void Cblacs_gridinfo(integer context, integer *rows, integer *cols, integer *row, integer *col)
{
    *rows = *cols = context == 0 ? 1 : -1;
    *row = *col = context == 0 ? 0 : -1;
}

void blacs_get_(const integer *context, const integer *what, integer *value)
{
    *value = MPI_Comm_c2f(MPI_COMM_WORLD);
}

void pdlaset_(void)
{
}

void PB_Cwarn(integer context, integer line, const char *routine, const char *format, ...)
{
}

void PB_Cabort(integer context, const char *routine, integer info)
{
    exit(3);
}

void Cpdgemr2d(integer m, integer n, const double *a, integer ia, integer ja, const integer *desca,
               double *b, integer ib, integer jb, const integer *descb, integer context)
{
    calls_to_mock++;
    if (m == 1 && n == 1 && ja == desca[3] && jb == 1 && context == descb[1])
        *b = *a;
}

void pdgemr2d_(const integer *m, const integer *n, const double *a, const integer *ia,
               const integer *ja, const integer *desca, double *b, const integer *ib,
               const integer *jb, const integer *descb, const integer *context)
{
    Cpdgemr2d(*m, *n, a, *ia, *ja, desca, b, *ib, *jb, descb, *context);
}

void pdgemm_(const char *transa, const char *transb, const integer *m, const integer *n,
             const integer *k, const double *alpha, const double *a, const integer *ia,
             const integer *ja, const integer *desca, const double *b, const integer *ib,
             const integer *jb, const integer *descb, const double *beta, double *c,
             const integer *ic, const integer *jc, const integer *descc)
{
    calls_to_mock++;
    *c = *alpha * *a * *b + *beta * *c;
}

#define ALIAS(other, name) __typeof__(name)(other) __attribute__((alias(#name)))
ALIAS(pdgemr2d, pdgemr2d_);
ALIAS(PDGEMR2D, pdgemr2d_);
ALIAS(PDGEMR2D_, pdgemr2d_);
ALIAS(PDGEMM, pdgemm_);
