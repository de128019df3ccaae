/* A module that calls the mock ScaLAPACK by each spelling. BAD_LD=1 makes its first call wrong. */
#include "scalapack.h"

#include <stdio.h>
#include <stdlib.h>

int run(void);

int run(void)
{
    const integer one = 1, context = 0;
    const integer descriptor[] = {1, context, 1, 1, 1, 1, 0, 0, getenv("BAD_LD") ? 0 : 1};
    const double a = 3;
    double b[7] = {0};
    copy_routine *const copies[] = {pdgemr2d_, pdgemr2d, PDGEMR2D, PDGEMR2D_};
    for (int i = 0; i < 4; i++)
        copies[i](&one, &one, &a, &one, &one, descriptor, &b[i], &one, &one, descriptor, &context);
    product_routine *const products[] = {pdgemm_, PDGEMM};
    for (int i = 0; i < 2; i++)
        products[i]("N", "N", &one, &one, &one, &(double){1}, &a, &one, &one, descriptor,
                    &(double){1}, &one, &one, descriptor, &(double){0}, &b[4 + i], &one, &one,
                    descriptor);

    /* With 64 bits, a column whose number does not fit in 32. */
    const integer col = (integer)1 << (8 * sizeof(integer) - 32);
    const integer wide[] = {1, context, 1, col, 1, 1, 0, 0, 1};
    Cpdgemr2d(1, 1, &a, 1, col, wide, &b[6], 1, 1, descriptor, context);

    int right = 0;
    for (int i = 0; i < 7; i++)
        right += b[i] == a;
    printf("%d right, %d by the mock\n", right, calls_to_mock);
    return 0;
}
