/* Looks like a BLAS with 64-bit integers. Whoever computes with it ends the program. */
#include <stdint.h>
#include <stdlib.h>

int64_t idamax_(const int64_t *n);
void dgemm_(void);
void zgemv_(void);
void zpotrf_(void);

int64_t idamax_(const int64_t *n)
{
    return *n > 0;
}

void dgemm_(void)
{
    abort();
}

void zgemv_(void)
{
    abort();
}

void zpotrf_(void)
{
    abort();
}
