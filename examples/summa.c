/*
 * C += A B by SUMMA. Each step brings a panel of A to the rows of C and a panel of B to its
 * columns. There are two sets of panels, so that one travels while the other is multiplied.
 */
#include "must.h"

#include <cblas.h>

enum { M = 500, N = 400, K = 300, BLOCK = 16, WIDTH = 64, STRIP = 64 };

typedef struct panels {
    plait_array of_a, of_b; /* that of B is kept transposed, as vectors always are n x k */
    int64_t width;
    plait_plan *plan;
} panels;

static int64_t smaller(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

static void start_fetching(panels *p, plait_array a, plait_array b, int64_t k)
{
    p->width = smaller(WIDTH, a.dist.cols - k);
    const plait_move moves[] = {
        plait_move_copy(plait_cols(a, k, p->width), plait_cols(p->of_a, 0, p->width)),
        plait_move_copy(plait_transposed(plait_rows(b, k, p->width)),
                        plait_cols(p->of_b, 0, p->width)),
    };
    must(plait_plan_batch(2, moves, &p->plan));
    must(plait_start(p->plan));
}

/* Works in strips, because most MPIs move data only while they are being called. */
static void multiply_locally(const panels *p, plait_array c, plait_plan *under_way)
{
    int64_t rows = plait_local_rows(c.dist);
    int64_t cols = plait_local_cols(c.dist);
    bool done = under_way == NULL;
    for (int64_t j = 0; rows > 0 && j < cols; j += STRIP) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, (int)rows,
                    (int)smaller(STRIP, cols - j), (int)p->width, 1, p->of_a.data,
                    (int)p->of_a.col_stride, (double *)p->of_b.data + j, (int)p->of_b.col_stride, 1,
                    (double *)c.data + j * c.col_stride, (int)c.col_stride);
        if (!done)
            must(plait_test(under_way, &done));
    }
}

static void summa(plait_array a, plait_array b, plait_array c)
{
    plait_dist by_rows = plait_aligned_projected(c.dist, PLAIT_ROWS, PLAIT_ALL, WIDTH);
    plait_dist by_cols = plait_aligned_projected(c.dist, PLAIT_COLS, PLAIT_ALL, WIDTH);
    panels sets[2] = {0};
    for (int i = 0; i < 2; i++) {
        must(plait_array_create(by_rows, PLAIT_DOUBLE, &sets[i].of_a));
        must(plait_array_create(by_cols, PLAIT_DOUBLE, &sets[i].of_b));
    }
    start_fetching(&sets[0], a, b, 0);
    for (int64_t k = 0; k < a.dist.cols; k += WIDTH) {
        panels *now = &sets[k / WIDTH % 2];
        panels *next = &sets[1 - k / WIDTH % 2];
        if (k + WIDTH < a.dist.cols)
            start_fetching(next, a, b, k + WIDTH);
        must(plait_wait(now->plan));
        plait_plan_free(now->plan);
        now->plan = NULL;
        multiply_locally(now, c, next->plan);
    }
    for (int i = 0; i < 2; i++) {
        plait_array_free(&sets[i].of_a);
        plait_array_free(&sets[i].of_b);
    }
}

static void set_sum(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(double *)entry = (double)(row + 2 * col);
}

/* Minus the sum over k of (i + 2k) * (k + 2j), so that the product brings C to exactly 0. */
static void set_minus_answer(int64_t i, int64_t j, void *entry, void *unused)
{
    (void)unused;
    const int64_t sum_of_k = K * (K - 1) / 2;
    const int64_t sum_of_squares = K * (K - 1) * (2 * K - 1) / 6;
    *(double *)entry = -(double)(2 * i * j * K + (i + 4 * j) * sum_of_k + 2 * sum_of_squares);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    plait_template t = {mesh, BLOCK};

    plait_array a, b, c;
    must(plait_array_create(plait_matrix(t, M, K, 0, 0), PLAIT_DOUBLE, &a));
    must(plait_array_create(plait_matrix(t, K, N, 0, 0), PLAIT_DOUBLE, &b));
    must(plait_array_create(plait_matrix(t, M, N, 0, 0), PLAIT_DOUBLE, &c));
    must(plait_fill_with(a, set_sum, NULL));
    must(plait_fill_with(b, set_sum, NULL));
    must(plait_fill_with(c, set_minus_answer, NULL));

    summa(a, b, c);

    plait_entry worst;
    must(plait_find_largest(c, &worst));
    if (plait_mesh_rank(mesh) == 0)
        printf("C += A B for %d x %d x %d: the largest error is %g\n", M, N, K, worst.magnitude);

    plait_array_free(&a);
    plait_array_free(&b);
    plait_array_free(&c);
    plait_mesh_free(mesh);
    MPI_Finalize();
    return worst.magnitude != 0;
}
