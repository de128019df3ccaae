/* A BLAS that can be told from any other. */
double ddot_(const int *n, const double *x, const int *x_step, const double *y, const int *y_step);

double ddot_(const int *n, const double *x, const int *x_step, const double *y, const int *y_step)
{
    return -1;
}
