/* y += (L + L^H - diag(L)) x in one pass over L: each column is added to y, and multiplied with x,
 * while it is in registers. Thanks to the zeros around L, the loops have no ragged ends. set.inc
 * includes this file for each REAL, with a NAME. */

#define VECTOR NAME(vector)
#define LANES ((int)(VECTOR_BYTES / sizeof(REAL)))
#define AT(address) (*(VECTOR *)(address))
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef REAL VECTOR __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(REAL)), may_alias));

/* Exchanges the real and imaginary parts. */
static inline VECTOR NAME(swapped)(VECTOR v)
{
    VECTOR swapped = v;
    UNROLLED
        for (int i = 0; i < LANES; i++)
            swapped[i] = v[i ^ 1];
    return swapped;
}

/* The sum of every other lane. */
static inline REAL NAME(total)(VECTOR v, int first)
{
    REAL total = v[first];
    UNROLLED
        for (int i = first + 2; i < LANES; i += 2)
            total += v[i];
    return total;
}

/* A group of real columns at work. Without v and w, they are only read. */
typedef struct {
    REAL *a, *y;
    const REAL *x, *v, *w;
    int64_t ld, col;
    REAL x_at[PLAIT_COLUMN_GROUP], v_at[PLAIT_COLUMN_GROUP], w_at[PLAIT_COLUMN_GROUP];
    VECTOR dots[PLAIT_COLUMN_GROUP];
} NAME(group);

/* Ones in the lanes from `first` on, and zeros before. */
static inline VECTOR NAME(mask)(int64_t first)
{
    static const REAL steps[2 * PLAIT_PADDING] = {
        [PLAIT_PADDING] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    return AT(steps + PLAIT_PADDING - first);
}

INLINED void NAME(real_rows)(NAME(group) * g, int64_t i, bool updating, bool on_diagonal)
{
    const VECTOR x = AT(g->x + i);
    const VECTOR v = updating ? AT(g->v + i) : x, w = updating ? AT(g->w + i) : x;
    VECTOR y = AT(g->y + i);
    UNROLLED
        for (int j = 0; j < PLAIT_COLUMN_GROUP; j++) {
            VECTOR entries = AT(g->a + i + j * g->ld);
            if (updating) {
                entries = entries - v * g->w_at[j] - w * g->v_at[j];
                if (on_diagonal && g->col + j > i)
                    entries *= NAME(mask)(g->col + j - i);
                AT(g->a + i + j * g->ld) = entries;
            } else { /* only a matrix beyond the cache goes without the update */
                __builtin_prefetch(g->a + i + j * g->ld + 512 / sizeof(REAL));
            }
            y += entries * g->x_at[j];
            g->dots[j] += entries * x;
        }
    AT(g->y + i) = y;
}

INLINED void NAME(real_group)(NAME(group) * g, int64_t order, bool updating)
{
    UNROLLED
        for (int j = 0; j < PLAIT_COLUMN_GROUP; j++) {
            g->dots[j] = (VECTOR){0};
            g->x_at[j] = g->x[g->col + j];
            g->v_at[j] = updating ? g->v[g->col + j] : 0;
            g->w_at[j] = updating ? g->w[g->col + j] : 0;
        }
    int64_t i = g->col / LANES * LANES;
    for (; updating && i < g->col + PLAIT_COLUMN_GROUP; i += LANES)
        NAME(real_rows)(g, i, updating, true);
    for (; i < order; i += LANES)
        NAME(real_rows)(g, i, updating, false);
    UNROLLED
        for (int j = 0; j < PLAIT_COLUMN_GROUP; j++) {
            const REAL dot = NAME(total)(g->dots[j], 0) + NAME(total)(g->dots[j], 1);
            g->y[g->col + j] += dot - g->a[g->col + j + j * g->ld] * g->x_at[j];
        }
}

INLINED void NAME(real_groups)(plait_column_groups a, NAME(group) g, bool updating)
{
    g.ld = a.ld;
    for (int64_t turn = 0; turn < a.count; turn++) {
        const int64_t index = a.backward ? a.count - 1 - turn : turn;
        g.a = (REAL *)a.data + index * PLAIT_COLUMN_GROUP * a.ld;
        g.col = a.first + index * a.period;
        NAME(real_group)(&g, a.order, updating);
    }
}

static void NAME(real_hemv)(const plait_column_groups *a, const void *x, void *y)
{
    NAME(real_groups)(*a, (NAME(group)){.x = x, .y = y}, false);
}

static void NAME(syr2_symv)(const plait_column_groups *a, const void *v, const void *w,
                            const void *x, void *y)
{
    NAME(real_groups)(*a, (NAME(group)){.x = x, .y = y, .v = v, .w = w}, true);
}

/* Two columns fill the registers. All lengths count reals. */
static inline void NAME(complex_pair)(const REAL *a, int64_t ld, int64_t order, int64_t col,
                                      const REAL *x, REAL *y)
{
    VECTOR signs = {0}, straight[2] = {{0}}, crossed[2] = {{0}}, imaginary[2];
    REAL real[2];
    UNROLLED
        for (int i = 0; i < LANES; i++)
            signs[i] = i % 2 ? -1 : 1;
    UNROLLED
        for (int j = 0; j < 2; j++) {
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
    UNROLLED
        for (int j = 0; j < 2; j++) {
            const int64_t at = col + 2 * j;
            const REAL diagonal = a[at + j * ld];
            y[at] += NAME(total)(straight[j], 0) + NAME(total)(straight[j], 1) - diagonal * x[at];
            y[at + 1] +=
                NAME(total)(crossed[j], 0) - NAME(total)(crossed[j], 1) - diagonal * x[at + 1];
        }
}

static void NAME(complex_hemv)(const plait_column_groups *a, const void *x, void *y)
{
    for (int64_t turn = 0; turn < a->count; turn++) {
        const int64_t g = a->backward ? a->count - 1 - turn : turn;
        for (int j = 0; j < PLAIT_COLUMN_GROUP; j += 2) {
            const REAL *pair = (const REAL *)a->data + 2 * (g * PLAIT_COLUMN_GROUP + j) * a->ld;
            NAME(complex_pair)
            (pair, 2 * a->ld, 2 * a->order, 2 * (a->first + g * a->period + j), x, y);
        }
    }
}

#undef VECTOR
#undef LANES
#undef AT
#undef INLINED
#undef UNROLLED
#undef REAL
#undef NAME
