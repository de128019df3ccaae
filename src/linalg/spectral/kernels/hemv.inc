/* y += (L + L^H - diag(L)) x in one pass over L: each column is added to y, and multiplied with x,
 * while it is in registers. Thanks to the zeros around L, the loops have no ragged ends. set.inc
 * includes this file for each REAL, with a NAME. */

#define VECTOR NAME(vector)
#define LANES ((int)(VECTOR_BYTES / sizeof(REAL)))
#define AT(address) (*(VECTOR *)(address))
#define UNROLLED _Pragma("GCC unroll 16")

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

/* Exchanges the real and imaginary parts. */
static inline VECTOR NAME(swapped)(VECTOR v)
{
    VECTOR swapped = v;
    UNROLLED for (int i = 0; i < LANES; i++) swapped[i] = v[i ^ 1];
    return swapped;
}

/* The sum of every other lane. */
static inline REAL NAME(total)(VECTOR v, int first)
{
    REAL total = v[first];
    UNROLLED for (int i = first + 2; i < LANES; i += 2) total += v[i];
    return total;
}

static inline void NAME(real_group)(const REAL *a, int64_t ld, int64_t order, int64_t col,
                                    const REAL *x, REAL *y)
{
    VECTOR dots[PLAIT_COLUMN_GROUP] = {{0}};
    REAL factors[PLAIT_COLUMN_GROUP];
    UNROLLED for (int j = 0; j < PLAIT_COLUMN_GROUP; j++) factors[j] = x[col + j];

    for (int64_t i = col / LANES * LANES; i < order; i += LANES) {
        const VECTOR beside = AT(x + i);
        VECTOR sum = AT(y + i);
        UNROLLED for (int j = 0; j < PLAIT_COLUMN_GROUP; j++)
        {
            const VECTOR entries = AT(a + i + j * ld);
            sum += entries * factors[j];
            dots[j] += entries * beside;
        }
        AT(y + i) = sum;
    }
    UNROLLED for (int j = 0; j < PLAIT_COLUMN_GROUP; j++)
    {
        const REAL dot = NAME(total)(dots[j], 0) + NAME(total)(dots[j], 1);
        y[col + j] += dot - a[col + j + j * ld] * factors[j];
    }
}

/* Two columns fill the registers. All lengths count reals. */
static inline void NAME(complex_pair)(const REAL *a, int64_t ld, int64_t order, int64_t col,
                                      const REAL *x, REAL *y)
{
    VECTOR signs = {0}, straight[2] = {{0}}, crossed[2] = {{0}}, imaginary[2];
    REAL real[2];
    UNROLLED for (int i = 0; i < LANES; i++) signs[i] = i % 2 ? -1 : 1;
    UNROLLED for (int j = 0; j < 2; j++)
    {
        real[j] = x[col + 2 * j];
        imaginary[j] = signs * x[col + 2 * j + 1];
    }

    for (int64_t i = col / LANES * LANES; i < order; i += LANES) {
        const VECTOR beside = AT(x + i), swapped = NAME(swapped)(beside);
        const VECTOR left = AT(a + i), right = AT(a + i + ld);
        AT(y + i) = AT(y + i) + NAME(swapped)(left * imaginary[0] + right * imaginary[1]) +
                    left * real[0] + right * real[1];
        straight[0] += left * beside;
        straight[1] += right * beside;
        crossed[0] += left * swapped;
        crossed[1] += right * swapped;
    }
    UNROLLED for (int j = 0; j < 2; j++)
    {
        const int64_t at = col + 2 * j;
        const REAL diagonal = a[at + j * ld];
        y[at] += NAME(total)(straight[j], 0) + NAME(total)(straight[j], 1) - diagonal * x[at];
        y[at + 1] += NAME(total)(crossed[j], 0) - NAME(total)(crossed[j], 1) - diagonal * x[at + 1];
    }
}

static void NAME(real_hemv)(const plait_column_groups *a, const void *x, void *y)
{
    for (int64_t turn = 0; turn < a->count; turn++) {
        const int64_t g = a->backward ? a->count - 1 - turn : turn;
        const REAL *group = (const REAL *)a->data + g * PLAIT_COLUMN_GROUP * a->ld;
        NAME(real_group)(group, a->ld, a->order, a->first + g * a->period, x, y);
    }
}

static void NAME(complex_hemv)(const plait_column_groups *a, const void *x, void *y)
{
    for (int64_t turn = 0; turn < a->count; turn++) {
        const int64_t g = a->backward ? a->count - 1 - turn : turn;
        for (int j = 0; j < PLAIT_COLUMN_GROUP; j += 2) {
            const REAL *pair = (const REAL *)a->data + 2 * (g * PLAIT_COLUMN_GROUP + j) * a->ld;
            NAME(complex_pair)(pair, 2 * a->ld, 2 * a->order, 2 * (a->first + g * a->period + j), x, y);
        }
    }
}

#undef VECTOR
#undef LANES
#undef AT
#undef UNROLLED
#undef REAL
#undef NAME
