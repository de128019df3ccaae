/* columns.c includes this file once for each REAL and TARGET, with a NAME, an INTEGER of the same
 * size, and MASKED if the target has masked loads and stores. */

#define VECTOR NAME(vector)
#define MASK NAME(mask)
#define LANES ((int64_t)(sizeof(VECTOR) / sizeof(REAL)))
#define AT(address) (*(VECTOR *)(address))
#define ENTRY(dense, row, col)                                                                     \
    ((REAL *)(dense).data)[(row) * (dense).row_stride + (col) * (dense).col_stride]

/* A portable target may have no registers to pass these in, so functions take their addresses. */
typedef REAL VECTOR
    __attribute__((vector_size(PLAIT_SIMD_BYTES), aligned(sizeof(REAL)), may_alias));
typedef INTEGER MASK
    __attribute__((vector_size(PLAIT_SIMD_BYTES), aligned(sizeof(REAL)), may_alias));

/* The lanes of the SIMD vector at `row` that lie in the run. */
TARGET INLINE void NAME(find_lanes)(plait_span run, int64_t row, MASK *lanes)
{
    static const INTEGER numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const MASK each = *(const MASK *)numbers;
    *lanes = (each >= (INTEGER)(run.first - row)) & (each < (INTEGER)(run.end - row));
}

/* The other lanes become 0. */
TARGET INLINE void NAME(load)(const REAL *from, const MASK *lanes, VECTOR *to)
{
#ifdef MASKED
    *to = MASKED(load)(from, (__m256i)*lanes);
#else
    UNROLLED (lane, LANES)
        (*to)[lane] = (*lanes)[lane] ? from[lane] : 0;
#endif
}

TARGET INLINE void NAME(store)(const VECTOR *from, const MASK *lanes, REAL *to)
{
#ifdef MASKED
    MASKED(store)(to, (__m256i)*lanes, *from);
#else
    UNROLLED (lane, LANES)
        if ((*lanes)[lane])
            to[lane] = (*from)[lane];
#endif
}

/* By halves, which gives the same bits whichever lane has the first row. */
TARGET INLINE REAL NAME(sum_of_lanes)(const VECTOR *terms)
{
    REAL sums[4];
    UNROLLED (lane, 4)
        sums[lane] = LANES == 4 ? (*terms)[lane] : (*terms)[lane] + (*terms)[lane + LANES - 4];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

INLINE int64_t NAME(skew_of)(const plait_stairs *a)
{
    return (int64_t)((uintptr_t)a->share.data / sizeof(REAL) % (uintptr_t)LANES);
}

/* Short columns end before the hardware has learnt to follow them. */
INLINE void NAME(prefetch_next_group)(const REAL *row, int64_t ld)
{
    UNROLLED (j, GROUP)
        __builtin_prefetch(row + (GROUP + j) * ld);
}

/* ---- Products ---- */

/* y += columns * factors if `forward`, and dots += columns^T x if `backward`. */
typedef struct NAME(product) {
    bool forward, backward;
    const REAL *columns, *x;
    int64_t ld;
    REAL *y;
    REAL factors[GROUP];
    VECTOR dots[GROUP];
} NAME(product);

TARGET INLINE void NAME(multiply_edge)(NAME(product) * p, const column_group *g, int64_t i)
{
    MASK touched, lanes;
    VECTOR xs = {0}, sum = {0}, entries;
    NAME(find_lanes)(g->touched, i, &touched);
    if (p->backward)
        NAME(load)(p->x + i, &touched, &xs);
    if (p->forward)
        NAME(load)(p->y + i, &touched, &sum);
    UNROLLED (j, GROUP) {
        NAME(find_lanes)(g->runs[j], i, &lanes);
        NAME(load)(p->columns + i + j * p->ld, &lanes, &entries);
        /* An infinite factor must not reach the other lanes. */
        p->dots[j] += (VECTOR)((MASK)(entries * xs) & lanes);
        sum += (VECTOR)((MASK)(entries * p->factors[j]) & lanes);
    }
    if (p->forward)
        NAME(store)(&sum, &touched, p->y + i);
}

TARGET INLINE void NAME(multiply_inside)(NAME(product) * p, int64_t i)
{
    const VECTOR xs = p->backward ? AT(p->x + i) : (VECTOR){0};
    VECTOR sum = p->forward ? AT(p->y + i) : (VECTOR){0};
    UNROLLED (j, GROUP) {
        const VECTOR entries = AT(p->columns + i + j * p->ld);
        p->dots[j] += entries * xs;
        sum += entries * p->factors[j];
    }
    if (p->forward)
        AT(p->y + i) = sum;
}

TARGET INLINE void NAME(multiply_group)(NAME(product) p, const column_group *g, int64_t first,
                                        REAL alpha, const plait_both_ways *v)
{
    p.columns += first * p.ld;
    UNROLLED (j, GROUP)
        if (p.forward && j < g->count)
            p.factors[j] = alpha * ENTRY(v->b_by_cols, first + j, 0);
    int64_t i = g->start;
    for (; i < g->common.first; i += LANES)
        NAME(multiply_edge)(&p, g, i);
    for (; i + LANES < g->common.end; i += 2 * LANES) {
        NAME(prefetch_next_group)(p.columns + i, p.ld);
        NAME(multiply_inside)(&p, i);
        NAME(multiply_inside)(&p, i + LANES);
    }
    if (i < g->common.end)
        NAME(multiply_inside)(&p, i);
    for (i = g->common.end; i < g->touched.end; i += LANES)
        NAME(multiply_edge)(&p, g, i);
    UNROLLED (j, GROUP)
        if (p.backward && j < g->count)
            ENTRY(v->c_by_cols, first + j, 0) += alpha * NAME(sum_of_lanes)(&p.dots[j]);
}

TARGET INLINE void NAME(multiply)(bool forward, bool backward, const plait_stairs *restrict a,
                                  REAL alpha, const plait_both_ways v)
{
    const NAME(product) p = {forward,
                             backward,
                             (const REAL *)a->share.data,
                             (const REAL *)v.b_by_rows.data,
                             a->share.col_stride,
                             (REAL *)v.c_by_rows.data,
                             {0},
                             {{0}}};
    const int64_t skew = NAME(skew_of)(a), alike = columns_in_full_groups(a);
    const column_group full = full_group(a->share.rows, LANES, skew);
    for (int64_t first = 0; first < alike; first += GROUP)
        NAME(multiply_group)(p, &full, first, alpha, &v);
    plait_walk walk = start_walk(a);
    for (int64_t first = alike; first < a->share.cols; first += GROUP) {
        const column_group g = next_group(a, &walk, first, LANES, skew);
        NAME(multiply_group)(p, &g, first, alpha, &v);
    }
}

TARGET static void NAME(add_products)(const plait_stairs *a, double alpha,
                                      const plait_both_ways *vectors)
{
    if (plait_dense_is_empty(vectors->c_by_cols))
        NAME(multiply)(true, false, a, (REAL)alpha, *vectors);
    else if (plait_dense_is_empty(vectors->c_by_rows))
        NAME(multiply)(false, true, a, (REAL)alpha, *vectors);
    else
        NAME(multiply)(true, true, a, (REAL)alpha, *vectors);
}

/* ---- Updates ---- */

/* columns += x * of_x^T, and if the rank is 2, + y * of_y^T. */
typedef struct NAME(outer_product) {
    int rank;
    REAL *columns;
    int64_t ld;
    const REAL *x, *y;
    REAL of_x[GROUP], of_y[GROUP];
} NAME(outer_product);

#define TERM(p, xs, ys, j)                                                                         \
    ((p)->rank == 2 ? (xs) * (p)->of_x[j] + (ys) * (p)->of_y[j] : (xs) * (p)->of_x[j])

TARGET INLINE void NAME(update_edge)(const NAME(outer_product) * p, const column_group *g,
                                     int64_t i)
{
    MASK lanes;
    VECTOR xs, ys, entries;
    NAME(find_lanes)(g->touched, i, &lanes);
    NAME(load)(p->x + i, &lanes, &xs);
    NAME(load)(p->y + i, &lanes, &ys);
    UNROLLED (j, GROUP) {
        NAME(find_lanes)(g->runs[j], i, &lanes);
        NAME(load)(p->columns + i + j * p->ld, &lanes, &entries);
        entries += TERM(p, xs, ys, j);
        NAME(store)(&entries, &lanes, p->columns + i + j * p->ld);
    }
}

TARGET INLINE void NAME(update_inside)(const NAME(outer_product) * p, int64_t i)
{
    const VECTOR xs = AT(p->x + i), ys = AT(p->y + i);
    UNROLLED (j, GROUP)
        AT(p->columns + i + j * p->ld) += TERM(p, xs, ys, j);
}

TARGET INLINE void NAME(update_group)(NAME(outer_product) p, const column_group *g, int64_t first,
                                      REAL alpha, plait_dense right)
{
    p.columns += first * p.ld;
    UNROLLED (j, GROUP)
        if (j < g->count) {
            p.of_x[j] = alpha * ENTRY(right, first + j, 0);
            p.of_y[j] = alpha * ENTRY(right, first + j, p.rank - 1);
        }
    int64_t i = g->start;
    for (; i < g->common.first; i += LANES)
        NAME(update_edge)(&p, g, i);
    for (; i + LANES < g->common.end; i += 2 * LANES) {
        NAME(prefetch_next_group)(p.columns + i, p.ld);
        NAME(update_inside)(&p, i);
        NAME(update_inside)(&p, i + LANES);
    }
    if (i < g->common.end)
        NAME(update_inside)(&p, i);
    for (i = g->common.end; i < g->touched.end; i += LANES)
        NAME(update_edge)(&p, g, i);
}

TARGET INLINE void NAME(update_of_rank)(int rank, const plait_stairs *restrict a, REAL alpha,
                                        plait_dense left, plait_dense right)
{
    const NAME(outer_product) p = {rank,
                                   (REAL *)a->share.data,
                                   a->share.col_stride,
                                   &ENTRY(left, 0, 0),
                                   &ENTRY(left, 0, rank - 1),
                                   {0},
                                   {0}};
    const int64_t skew = NAME(skew_of)(a), alike = columns_in_full_groups(a);
    const column_group full = full_group(a->share.rows, LANES, skew);
    for (int64_t first = 0; first < alike; first += GROUP)
        NAME(update_group)(p, &full, first, alpha, right);
    plait_walk walk = start_walk(a);
    for (int64_t first = alike; first < a->share.cols; first += GROUP) {
        const column_group g = next_group(a, &walk, first, LANES, skew);
        NAME(update_group)(p, &g, first, alpha, right);
    }
}

TARGET static void NAME(update)(const plait_stairs *a, double alpha, plait_dense left,
                                plait_dense right)
{
    if (left.cols == 1)
        NAME(update_of_rank)(1, a, (REAL)alpha, left, right);
    else
        NAME(update_of_rank)(2, a, (REAL)alpha, left, right);
}

static const plait_column_kernels NAME(kernels) = {NAME(add_products), NAME(update)};

#undef VECTOR
#undef MASK
#undef LANES
#undef AT
#undef ENTRY
#undef TERM
#undef REAL
#undef INTEGER
#undef NAME
#undef MASKED
