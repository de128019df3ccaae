/* level1.c includes this file for each REAL, with the BITS of one and a NAME. Counts are in reals.
 */

/* The sums of x[i] * y[i ^ flip] over the even i, and over the odd ones. */
static inline plait_scalar NAME(products)(int64_t count, const REAL *x, const REAL *y, int flip)
{
    enum { LANES = 64 / sizeof(REAL) };
    REAL lanes[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= count; i += LANES) {
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += x[i + lane] * y[i + (lane ^ flip)];
    }
    double sums[2] = {0};
    for (; i < count; i++)
        sums[i % 2] += (double)(x[i] * y[i ^ flip]);
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++)
        sums[lane % 2] += (double)lanes[lane];
    return plait_complex(sums[0], sums[1]);
}

static plait_scalar NAME(dot)(int64_t count, bool is_complex, const REAL *x, const REAL *y)
{
    const plait_scalar straight = NAME(products)(count, x, y, 0);
    const plait_scalar crossed = is_complex && x != y ? NAME(products)(count, x, y, 1) : 0;
    return plait_complex(creal(straight) + cimag(straight), creal(crossed) - cimag(crossed));
}

static void NAME(combine)(int64_t count, plait_scalar alpha, const REAL *x, plait_scalar beta,
                          const REAL *y, REAL *z)
{
    const REAL a = (REAL)creal(alpha), a_imaginary = (REAL)cimag(alpha);
    const REAL b = (REAL)creal(beta), b_imaginary = (REAL)cimag(beta);
    if (a_imaginary == 0 && b_imaginary == 0) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            z[i] = a * x[i] + b * y[i];
        return;
    }
#pragma omp simd
    for (int64_t i = 0; i < count; i += 2) {
        const REAL re = (a * x[i] + b * y[i]) - (a_imaginary * x[i + 1] + b_imaginary * y[i + 1]);
        const REAL im = (a * x[i + 1] + b * y[i + 1]) + (a_imaginary * x[i] + b_imaginary * y[i]);
        z[i] = re;
        z[i + 1] = im;
    }
}

/* Compared as integers, NaNs are largest and raise no exception. */
static double NAME(largest)(int64_t count, const REAL *x)
{
    BITS most = 0;
    for (int64_t i = 0; i < count; i++) {
        BITS bits;
        memcpy(&bits, x + i, sizeof bits);
        bits <<= 1;
        most = bits > most ? bits : most;
    }
    most >>= 1;
    REAL largest;
    memcpy(&largest, &most, sizeof largest);
    return isnan(largest) ? (double)INFINITY : (double)largest;
}

static void NAME(rotate)(int64_t count, REAL *x, REAL *y, REAL c, REAL s)
{
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        const REAL rotated = c * x[i] + s * y[i];
        y[i] = c * y[i] - s * x[i];
        x[i] = rotated;
    }
}

#undef REAL
#undef BITS
#undef NAME
