/* A module that transposes a matrix with the real ScaLAPACK, and factors it, on one rank. */
#include "scalapack/blacs.h"

#include <stdio.h>

tran_routine pdtran_;
void pdpotrf_(const char *uplo, const int *n, double *a, const int *ia, const int *ja,
              const int *desca, int *info, size_t);
int run(void);

int run(void)
{
    int context = 0;
    Cblacs_get(0, BLACS_DEFAULT_SYSTEM, &context);
    Cblacs_gridinit(&context, "Row", 1, 1);
    const int one = 1, two = 2, descriptor[] = {1, context, 2, 2, 2, 2, 0, 0, 2};
    double a[] = {4, 0, 6, 25}, b[4] = {0};
    int info = -1;
    pdtran_(&two, &two, &(double){1}, a, &one, &one, descriptor, &(double){0}, b, &one, &one,
            descriptor);
    pdpotrf_("L", &two, b, &one, &one, descriptor, &info, 1);
    printf("factor %g %g %g, info %d\n", b[0], b[1], b[3], info);
    Cblacs_gridexit(context);
    return 0;
}
