/* The arithmetic of one type, NUMBER, as plain loops for the compiler to vectorise. */

static void TYPED(combine)(plait_op op, int64_t n, const void *left, const void *right, void *out)
{
    const NUMBER *const a = left;
    const NUMBER *const b = right;
    NUMBER *const c = out;
    switch (op) {
    case PLAIT_SUM:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            c[i] = (NUMBER)((COMPUTED)a[i] + (COMPUTED)b[i]);
        break;
    case PLAIT_PROD:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            c[i] = (NUMBER)((COMPUTED)a[i] * (COMPUTED)b[i]);
        break;
    /* A NaN is not equal to itself, and wins from either side. */
    case PLAIT_MIN:
#pragma omp simd
        for (int64_t i = 0; i < n; i++) {
            const NUMBER other = b[i];
            c[i] = ((other < a[i]) | (other != b[i])) ? other : a[i];
        }
        break;
    case PLAIT_MAX:
#pragma omp simd
        for (int64_t i = 0; i < n; i++) {
            const NUMBER other = b[i];
            c[i] = ((other > a[i]) | (other != b[i])) ? other : a[i];
        }
        break;
    case PLAIT_REPLACE:
        memmove(c, b, (size_t)n * sizeof *c);
    }
}

static void TYPED(scale)(const factors *by, int64_t n, const void *x, void *y)
{
    const COMPUTED alpha = (COMPUTED)(NUMBER)creal(by->alpha);
    const COMPUTED beta = (COMPUTED)(NUMBER)creal(by->beta);
    const COMPUTED *const a = x;
    COMPUTED *const b = y;
    if (creal(by->alpha) == 0) {
        memset(b, 0, (size_t)n * sizeof *b);
    } else if (creal(by->beta) != 0) {
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            b[i] = alpha * a[i] + beta * b[i];
    } else {
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            b[i] = alpha * a[i];
    }
}

/* Converts into every `step`-th number of `out`. */
ALWAYS_INLINE void TYPED(convert_every)(plait_type from, int64_t n, const void *x, NUMBER *out,
                                        const int64_t step)
{
    switch (from) {
    case PLAIT_INT32:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i * step] = (NUMBER)((const int32_t *)x)[i];
        break;
    case PLAIT_INT64:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i * step] = (NUMBER)((const int64_t *)x)[i];
        break;
    case PLAIT_FLOAT:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i * step] = (NUMBER)((const float *)x)[i];
        break;
    default:
#pragma omp simd
        for (int64_t i = 0; i < n; i++)
            out[i * step] = (NUMBER)((const double *)x)[i];
    }
}

static void TYPED(convert)(plait_type from, int64_t n, const void *x, void *out)
{
    TYPED(convert_every)(from, n, x, out, 1);
}

#ifdef WITH_COMPLEX
#include "copy/kernels/complex.inc"
#endif

#undef NUMBER
#undef COMPUTED
#undef TYPED
#undef WITH_COMPLEX
