/* A module that says whether it got the BLAS that it was linked to. */
#include <stdio.h>

double ddot_(const int *n, const double *x, const int *x_step, const double *y, const int *y_step);
int run(void);

int run(void)
{
    const int one = 1;
    const double x = 1;
    puts(ddot_(&one, &x, &one, &x, &one) < 0 ? "its own BLAS" : "another BLAS");
    return 0;
}
