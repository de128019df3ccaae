/* columns.c includes this file once for each REAL and TARGET, with a NAME. */

#define VECTOR NAME(vector)
#define LANES ((int64_t)(sizeof(VECTOR) / sizeof(REAL)))
#define AT(address) (*(VECTOR *)(address))

typedef REAL VECTOR __attribute__((vector_size(32), aligned(sizeof(REAL)), may_alias));

TARGET static void NAME(add_both_ways)(const plait_stairs *a, double alpha,
                                       const plait_both_ways *vectors)
{
    const int64_t ld = a->share.col_stride;
    const REAL *x = (const REAL *)vectors->b_by_rows.data;
    REAL *y = (REAL *)vectors->c_by_rows.data;
    plait_walk walk = {{0}, {0}, {0}};
    for (int64_t first = 0; first < a->share.cols; first += GROUP) {
        const column_group g = next_group(a, &walk, first, LANES);
        const REAL *columns = (const REAL *)a->share.data + first * ld;
        REAL factors[GROUP] = {0};
        VECTOR dots[GROUP] = {{0}};
        for (int j = 0; j < g.count; j++)
            factors[j] = (REAL)alpha *
                         ((const REAL *)
                              vectors->b_by_cols.data)[(first + j) * vectors->b_by_cols.row_stride];

        for (int64_t i = g.common.first; i < g.common.end; i += LANES) {
            VECTOR sum = AT(y + i);
#pragma GCC unroll 4
            for (int j = 0; j < GROUP; j++) {
                const VECTOR entries = AT(columns + i + j * ld);
                dots[j] += entries * AT(x + i);
                sum += entries * factors[j];
            }
            AT(y + i) = sum;
        }
#pragma GCC unroll 4
        for (int j = 0; j < GROUP; j++) {
            REAL dot = 0;
#pragma GCC unroll 8
            for (int lane = 0; lane < LANES; lane++)
                dot += dots[j][lane];
            for (int64_t i = outside(&g, g.runs[j].first); i < g.runs[j].end;
                 i = outside(&g, i + 1)) {
                dot += columns[i + j * ld] * x[i];
                y[i] += columns[i + j * ld] * factors[j];
            }
            if (j < g.count)
                ((REAL *)vectors->c_by_cols.data)[(first + j) * vectors->c_by_cols.row_stride] +=
                    (REAL)alpha * dot;
        }
    }
}

TARGET __attribute__((always_inline)) static inline void
NAME(update_of_rank)(int rank, const plait_stairs *a, REAL alpha, plait_dense left,
                     plait_dense right)
{
    const int64_t ld = a->share.col_stride;
    const REAL *x = (const REAL *)left.data, *y = x + (rank - 1) * left.col_stride;
    plait_walk walk = {{0}, {0}, {0}};
    for (int64_t first = 0; first < a->share.cols; first += GROUP) {
        const column_group g = next_group(a, &walk, first, LANES);
        REAL *columns = (REAL *)a->share.data + first * ld;
        REAL of_x[GROUP] = {0}, of_y[GROUP] = {0};
        for (int j = 0; j < g.count; j++) {
            const REAL *row = (const REAL *)right.data + (first + j) * right.row_stride;
            of_x[j] = alpha * row[0];
            of_y[j] = alpha * row[(rank - 1) * right.col_stride];
        }

        for (int64_t i = g.common.first; i < g.common.end; i += LANES) {
            const VECTOR xs = AT(x + i), ys = AT(y + i);
#pragma GCC unroll 4
            for (int j = 0; j < GROUP; j++)
                AT(columns + i + j * ld) += rank == 2 ? xs * of_x[j] + ys * of_y[j] : xs * of_x[j];
        }
        for (int j = 0; j < g.count; j++) {
            for (int64_t i = outside(&g, g.runs[j].first); i < g.runs[j].end;
                 i = outside(&g, i + 1))
                columns[i + j * ld] += rank == 2 ? x[i] * of_x[j] + y[i] * of_y[j] : x[i] * of_x[j];
        }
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

static const plait_column_kernels NAME(kernels) = {NAME(add_both_ways), NAME(update)};

#undef VECTOR
#undef LANES
#undef AT
#undef REAL
#undef NAME
