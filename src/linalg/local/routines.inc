/* The table for one type. routines.c includes this file once for each, having defined ELEMENT,
 * REAL, LETTER (BLAS's prefix) and IS_COMPLEX. */

#define NAME(name) JOIN(name, JOIN(_, LETTER))
#define SYMBOL(name) JOIN(LETTER, JOIN(name, _))
#define BLAS(name) PLAIT_FORTRAN(SYMBOL(name))
#define IAMAX JOIN(i, SYMBOL(amax))
#define FACTOR(value) (&(ELEMENT){(ELEMENT)(value)})

vector_scaling SYMBOL(scal);
vector_pair SYMBOL(swap);
vector_search IAMAX;
matrix_vector_product SYMBOL(gemv);
triangular_vector_solve SYMBOL(trsv);
matrix_product SYMBOL(gemm);
triangular_product SYMBOL(trmm);
triangle_in_place SYMBOL(potrf), SYMBOL(lauum);
#if IS_COMPLEX
rank_one_update SYMBOL(gerc), SYMBOL(geru);
#else
rank_one_update SYMBOL(ger);
#endif

static plait_scalar NAME(load)(const void *entry)
{
    return *(const ELEMENT *)entry;
}

static void NAME(store)(void *entry, plait_scalar value)
{
    *(ELEMENT *)entry = (ELEMENT)value;
}

static double NAME(modulus)(ELEMENT value)
{
#if IS_COMPLEX
    return complex_modulus(value);
#else
    return fabs((double)value);
#endif
}

static void NAME(add_moduli)(int n, plait_strided x, double *sums, int sum_step)
{
    const ELEMENT *entries = x.data;
    int64_t i = 0;
    if (sum_step == 0) {
        /* Separate sums, so that no addition waits for the one before. */
        double lanes[4] = {0};
        for (; i + 4 <= n; i += 4) {
            for (int lane = 0; lane < 4; lane++)
                lanes[lane] += NAME(modulus)(entries[(i + lane) * x.step]);
        }
        *sums += (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
    }
    for (; i < n; i++)
        sums[i * sum_step] += NAME(modulus)(entries[i * x.step]);
}

static void NAME(add_squares)(int n, plait_strided x, plait_squares *sum)
{
    enum { PARTS = 1 + IS_COMPLEX, LANES = 8 };
    const REAL *parts = x.data;
    const int64_t count = (int64_t)n * PARTS, step = (int64_t)x.step * PARTS;
    double lanes[LANES] = {0}, total = 0;
    int64_t i = 0;
    for (; x.step == 1 && i + LANES <= count; i += LANES) {
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += cut_square(parts[i + lane]);
    }
    for (; i < count; i++)
        total += cut_square(parts[i / PARTS * step + i % PARTS]);
    for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    if (total > SMALL * SMALL && total < LARGE * LARGE) {
        sum->ordinary += total;
        return;
    }
    for (i = 0; i < count; i++)
        add_square(sum, fabs((double)parts[i / PARTS * step + i % PARTS]));
}

static double NAME(largest_modulus)(int64_t n, plait_strided x, double known)
{
    for (int64_t i = 0; i < n && !isnan(known); i++) {
        const double size = NAME(modulus)(((const ELEMENT *)x.data)[i * x.step]);
        if (!islessequal(size, known))
            known = size;
    }
    return known;
}

/* Rows of dst are neighbours, or it has one column. A transposed source goes in strips, so that its
 * cache lines are used up. */
static void NAME(copy)(int64_t rows, int64_t cols, plait_tile src, plait_tile dst)
{
    enum { STRIP = 16 };
    const bool contiguous = src.row_stride == 1 && dst.row_stride == 1 && rows >= STRIP;
    const int64_t height = contiguous || cols == 1 ? rows : STRIP;
    for (int64_t first = 0; first < rows; first += height) {
        const int64_t count = rows - first < height ? rows - first : height;
        for (int64_t j = 0; j < cols; j++) {
            const ELEMENT *from =
                (const ELEMENT *)src.data + first * src.row_stride + j * src.col_stride;
            ELEMENT *to = (ELEMENT *)dst.data + first * dst.row_stride + j * dst.col_stride;
            if (contiguous)
                memmove(to, from, (size_t)count * sizeof *to);
            for (int64_t i = 0; !contiguous && i < count; i++)
                to[i * dst.row_stride] = from[i * src.row_stride];
        }
    }
}

/* A real factor leaves the parts apart, so that an infinite one does not spoil the other. */
static inline ELEMENT NAME(times)(ELEMENT factor, ELEMENT value)
{
    return IS_COMPLEX && cimag(factor) == 0 ? (REAL)creal(factor) * value : factor * value;
}

static void NAME(multiply_entries)(int64_t n, bool conjugate_factors, plait_strided factors,
                                   plait_strided x)
{
    for (int64_t i = 0; i < n; i++) {
        const ELEMENT factor = ((const ELEMENT *)factors.data)[i * factors.step];
        ELEMENT *entry = (ELEMENT *)x.data + i * x.step;
        *entry =
            NAME(times)(IS_COMPLEX && conjugate_factors ? (ELEMENT)conj(factor) : factor, *entry);
    }
}

static void NAME(conjugate)(int64_t n, plait_strided x)
{
    REAL *parts = x.data;
    for (int64_t i = 0; IS_COMPLEX && i < n; i++)
        parts[2 * i * x.step + 1] = -parts[2 * i * x.step + 1];
}

static void NAME(add_weighted)(int64_t n, plait_weighting how, const void *weights, int64_t step,
                               plait_strided x, plait_strided y)
{
    for (int64_t i = 0; i < n; i++) {
        ELEMENT weight = ((const ELEMENT *)weights)[i * step];
        ELEMENT entry = ((const ELEMENT *)x.data)[i * x.step];
        if (IS_COMPLEX && how.imaginary_sign != 1)
            weight = (ELEMENT)(how.imaginary_sign == 0 ? creal(weight) : conj(weight));
        if (IS_COMPLEX && how.conjugate_x)
            entry = (ELEMENT)conj(entry);
        ((ELEMENT *)y.data)[i * y.step] += weight * NAME(times)((ELEMENT)how.alpha, entry);
    }
}

static int64_t NAME(first_unusable)(int64_t n, const void *x, int64_t step)
{
    for (int64_t i = 0; i < n; i++) {
        const plait_scalar value = ((const ELEMENT *)x)[i * step];
        if (value == 0 || isnan(creal(value)) || isnan(cimag(value)))
            return i;
    }
    return -1;
}

/* The rows are far apart, so fetch those of the next group of columns, `ahead` elements on. */
static inline void NAME(swap_group)(plait_swaps swaps, int64_t cols, plait_tile x, plait_tile y,
                                    int64_t ahead)
{
    for (int64_t turn = swaps.first; turn < swaps.end; turn++) {
        const int64_t i = swaps.backward ? swaps.first + swaps.end - 1 - turn : turn;
        const int64_t with = swaps.with[i];
        ELEMENT *mine = (ELEMENT *)x.data + i * x.row_stride;
        if (with >= 0) {
            ELEMENT *other = (ELEMENT *)y.data + with * y.row_stride;
            for (int64_t j = 0; j < cols; j++) {
                __builtin_prefetch(other + j * y.col_stride + ahead, 1, 2);
                const ELEMENT kept = mine[j * x.col_stride];
                mine[j * x.col_stride] = other[j * y.col_stride];
                other[j * y.col_stride] = kept;
            }
        } else if (with == PLAIT_SWAP_CLEAR) {
            for (int64_t j = 0; j < cols; j++)
                mine[j * x.col_stride] = 0;
        }
    }
}

static void NAME(swap_rows)(plait_swaps swaps, int64_t cols, plait_tile x, plait_tile y)
{
    enum { GROUP = 4 };
    for (; y.row_stride == 1 && cols >= 2 * GROUP; cols -= GROUP) {
        NAME(swap_group)(swaps, GROUP, x, y, GROUP * y.col_stride);
        x.data = (ELEMENT *)x.data + GROUP * x.col_stride;
        y.data = (ELEMENT *)y.data + GROUP * y.col_stride;
    }
    NAME(swap_group)(swaps, cols, x, y, 0);
}

static inline void NAME(solve_columns)(const ELEMENT *restrict t, int64_t cols, int64_t step,
                                       ELEMENT *restrict b0, ELEMENT *restrict b1,
                                       ELEMENT *restrict b2, ELEMENT *restrict b3)
{
    for (int64_t j = 0; j < cols; j++) {
        const int64_t at = j * step;
        b0[at] = b0[at] * t[0];
        b1[at] = (b1[at] - t[1] * b0[at]) * t[2];
        b2[at] = (b2[at] - t[3] * b0[at] - t[4] * b1[at]) * t[5];
        b3[at] = (b3[at] - t[6] * b0[at] - t[7] * b1[at] - t[8] * b2[at]) * t[9];
    }
}

static void NAME(solve_four)(const plait_four_rows *t, int64_t cols, plait_tile b)
{
    ELEMENT packed[10];
    for (int i = 0, count = 0; i < 4; i++) {
        for (int j = 0; j <= i; j++)
            packed[count++] = (ELEMENT)t->entries[i][j];
    }
    /* Compilers use vectors for a contiguous loop that they know to leave no remainder. */
    const int64_t even = b.col_stride == 1 ? cols & ~INT64_C(3) : 0, down = b.row_stride;
    ELEMENT *x = b.data;
    NAME(solve_columns)(packed, even, 1, x, x + down, x + 2 * down, x + 3 * down);
    x += even;
    NAME(solve_columns)(packed, cols - even, b.col_stride, x, x + down, x + 2 * down, x + 3 * down);
}

static void NAME(scal)(int n, plait_scalar alpha, plait_strided x)
{
    /* BLAS rounds a complex product in a way that depends on the storage, and duplicates must stay
     * equal. */
    if (IS_COMPLEX)
        NAME(multiply_entries)(n, false, (plait_strided){FACTOR(alpha), 0}, x);
    else
        BLAS(scal)(&n, FACTOR(alpha), x.data, &x.step);
}

static void NAME(add)(int n, plait_strided x, plait_strided y)
{
    enum { LANES = 32 / sizeof(ELEMENT) };
    int64_t i = 0;
    for (; x.step == 1 && y.step == 1 && i + LANES <= n; i += LANES) {
        ELEMENT terms[LANES];
        memcpy(terms, (const ELEMENT *)x.data + i, sizeof terms);
#pragma GCC unroll 8
        for (int lane = 0; lane < LANES; lane++)
            ((ELEMENT *)y.data)[i + lane] += terms[lane];
    }
    for (; i < n; i++)
        ((ELEMENT *)y.data)[i * y.step] += ((const ELEMENT *)x.data)[i * x.step];
}

static void NAME(ger)(int m, int n, plait_scalar alpha, plait_strided x, bool conjugate_y,
                      plait_strided y, plait_stored a)
{
#if IS_COMPLEX
    rank_one_update *update = conjugate_y ? BLAS(gerc) : BLAS(geru);
#else
    (void)conjugate_y;
    rank_one_update *update = BLAS(ger);
#endif
    update(&m, &n, FACTOR(alpha), x.data, &x.step, y.data, &y.step, a.data, &a.ld);
}

static void NAME(gemv)(int m, int n, plait_scalar alpha, plait_stored a, plait_strided x,
                       plait_scalar beta, plait_strided y)
{
    matrix_vector_product *gemv = BLAS(gemv);
    /* The complex gemv of OpenBLAS 0.3.21 reads one step past the end of x, which may be past the
     * user's memory. So it is given the last entry apart. */
    if (IS_COMPLEX && a.form == 'N') {
        n--;
        const ELEMENT *column = (const ELEMENT *)a.data + (int64_t)n * a.ld;
        const ELEMENT last[2] = {((const ELEMENT *)x.data)[(int64_t)n * x.step], 0};
        const int one = 1;
        gemv("N", &m, &one, FACTOR(alpha), column, &a.ld, last, &one, FACTOR(beta), y.data, &y.step,
             1);
        beta = 1;
    }
    gemv(&a.form, &m, &n, FACTOR(alpha), a.data, &a.ld, x.data, &x.step, FACTOR(beta), y.data,
         &y.step, 1);
}

/* By gemv, because libraries differ in how their dot functions return a value. */
static plait_scalar NAME(dot)(int n, bool conjugate_x, plait_strided x, plait_strided y)
{
    ELEMENT sum = 0;
    if (x.step == 1 && y.step == 1) {
        const plait_stored column = {x.data, n, conjugate_x ? 'C' : 'T'};
        NAME(gemv)(n, 1, 1, column, y, 1, (plait_strided){&sum, 1});
        return sum;
    }
    for (int64_t i = 0; i < n; i++) {
        const ELEMENT entry = ((const ELEMENT *)x.data)[i * x.step];
        sum += (IS_COMPLEX && conjugate_x ? (ELEMENT)conj(entry) : entry) *
               ((const ELEMENT *)y.data)[i * y.step];
    }
    return sum;
}

static int64_t NAME(iamax)(int n, plait_strided x)
{
    return (int64_t)PLAIT_FORTRAN(IAMAX)(&n, x.data, &x.step) - 1;
}

static void NAME(swap)(int n, plait_strided x, plait_strided y)
{
    BLAS(swap)(&n, x.data, &x.step, y.data, &y.step);
}

static void NAME(trsv)(plait_triangle_kind kind, int n, plait_stored t, plait_strided x)
{
    triangular_vector_solve *trsv = BLAS(trsv);
    trsv(&kind.half, &t.form, &kind.unit, &n, t.data, &t.ld, x.data, &x.step, 1, 1, 1);
}

static void NAME(gemm)(int m, int n, int k, plait_scalar alpha, plait_stored a, plait_stored b,
                       plait_scalar beta, plait_stored c)
{
    matrix_product *gemm = BLAS(gemm);
    gemm(&a.form, &b.form, &m, &n, &k, FACTOR(alpha), a.data, &a.ld, b.data, &b.ld, FACTOR(beta),
         c.data, &c.ld, 1, 1);
}

static void NAME(trmm)(plait_triangle_kind kind, int m, int n, plait_stored t, plait_stored b)
{
    triangular_product *trmm = BLAS(trmm);
    trmm(&kind.side, &kind.half, &t.form, &kind.unit, &m, &n, FACTOR(1), t.data, &t.ld, b.data,
         &b.ld, 1, 1, 1, 1);
}

static int NAME(potrf)(char half, int n, plait_stored a)
{
    int info = 0;
    BLAS(potrf)(&half, &n, a.data, &a.ld, &info, 1);
    return info;
}

static void NAME(lauum)(char half, int n, plait_stored a)
{
    int info = 0;
    BLAS(lauum)(&half, &n, a.data, &a.ld, &info, 1);
}

static const plait_routines NAME(routines) = {
    .size = sizeof(ELEMENT),
    .is_complex = IS_COMPLEX,
    .tiny = FOR_REAL(FLT_MIN, DBL_MIN),
    .huge = FOR_REAL(FLT_MAX, DBL_MAX),
    .epsilon = FOR_REAL(FLT_EPSILON, DBL_EPSILON),
    .load = NAME(load),
    .store = NAME(store),
    .add_moduli = NAME(add_moduli),
    .add_squares = NAME(add_squares),
    .largest_modulus = NAME(largest_modulus),
    .multiply_entries = NAME(multiply_entries),
    .conjugate = NAME(conjugate),
    .add_weighted = NAME(add_weighted),
    .first_unusable = NAME(first_unusable),
    .swap_rows = NAME(swap_rows),
    .solve_four = NAME(solve_four),
    .scal = NAME(scal),
    .add = NAME(add),
    .dot = NAME(dot),
    .copy = NAME(copy),
    .swap = NAME(swap),
    .iamax = NAME(iamax),
    .gemv = NAME(gemv),
    .ger = NAME(ger),
    .trsv = NAME(trsv),
    .gemm = NAME(gemm),
    .trmm = NAME(trmm),
    .potrf = NAME(potrf),
    .lauum = NAME(lauum),
};

#undef NAME
#undef BLAS
#undef SYMBOL
#undef IAMAX
#undef FACTOR
#undef ELEMENT
#undef REAL
#undef LETTER
#undef IS_COMPLEX
