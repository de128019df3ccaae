/* The arithmetic of pairs of NUMBER. Whatever treats both halves alike is left to real.inc. */

static void TYPED(combine_complex)(plait_op op, int64_t n, const void *left, const void *right,
                                   void *out)
{
    if (op != PLAIT_PROD) {
        TYPED(combine)(op, 2 * n, left, right, out);
        return;
    }
    const NUMBER *const a = left;
    const NUMBER *const b = right;
    NUMBER *const c = out;
    /* GCC 12 fuses a product whose shape it knows, despite -ffp-contract=off. */
    static const volatile NUMBER hidden_minus = -1;
    const NUMBER minus = hidden_minus;
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        const NUMBER re = a[2 * i] * b[2 * i] + minus * (a[2 * i + 1] * b[2 * i + 1]);
        const NUMBER im = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
        c[2 * i] = re;
        c[2 * i + 1] = im;
    }
}

/* out = factor * x, with x conjugated if sign is -1. A real factor spares infinities the NaN
 * that they would give with its imaginary 0. */
static void TYPED(multiply)(plait_scalar factor, NUMBER sign, int64_t n, const NUMBER *x,
                            NUMBER *out)
{
    const NUMBER re = (NUMBER)creal(factor);
    const NUMBER im = (NUMBER)cimag(factor);
    const NUMBER of_im[] = {-im * sign, re * sign};
    if (im == 0) {
#pragma omp simd
        for (int64_t i = 0; i < n; i++) {
            out[2 * i] = re * x[2 * i];
            out[2 * i + 1] = of_im[1] * x[2 * i + 1];
        }
        return;
    }
#pragma omp simd
    for (int64_t i = 0; i < n; i++) {
        const NUMBER x_re = x[2 * i];
        const NUMBER x_im = x[2 * i + 1];
        out[2 * i] = re * x_re + of_im[0] * x_im;
        out[2 * i + 1] = im * x_re + of_im[1] * x_im;
    }
}

static void TYPED(scale_complex)(const factors *by, int64_t n, const void *x, void *y)
{
    enum { STEP = 128 };
    const NUMBER sign = by->conjugate ? -1 : 1;
    if (by->alpha == 0 || (cimag(by->alpha) == 0 && cimag(by->beta) == 0 && !by->conjugate)) {
        TYPED(scale)(by, 2 * n, x, y);
    } else if (by->beta == 0) {
        TYPED(multiply)(by->alpha, sign, n, x, y);
    } else {
        for (int64_t done = 0; done < n; done += STEP) {
            const int64_t count = min64(STEP, n - done);
            NUMBER term[2 * STEP];
            NUMBER *const sum = (NUMBER *)y + 2 * done;
            TYPED(multiply)(by->alpha, sign, count, (const NUMBER *)x + 2 * done, term);
            if (by->beta != 1)
                TYPED(multiply)(by->beta, 1, count, sum, sum);
            TYPED(combine)(PLAIT_SUM, 2 * count, term, sum, sum);
        }
    }
}

static void TYPED(convert_complex)(plait_type from, int64_t n, const void *x, void *out)
{
    if (kind_of(from) == KIND_COMPLEX) {
        TYPED(convert)(from == PLAIT_COMPLEX_FLOAT ? PLAIT_FLOAT : PLAIT_DOUBLE, 2 * n, x, out);
        return;
    }
    memset(out, 0, 2 * (size_t)n * sizeof(NUMBER));
    TYPED(convert_every)(from, n, x, out, 2);
}
