/* What a call does besides computing: its reads, messages, BLAS kernels and threads. */
#include "linalg/stage.h"

#include <cblas.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* An m x n array of ones whose last entry is the last before `end`, with gaps between columns. */
static plait_array ending_at(char *end, plait_mesh *mesh, plait_type type, int64_t m, int64_t n)
{
    const int64_t ld = m + 3, bytes = (ld * (n - 1) + m) * plait_type_size(type);
    const plait_array a = plait_wrap(plait_multiscalar(mesh, 0, 0, m, n), type, end - bytes, ld);
    expect_ok(plait_fill(a, 1));
    return a;
}

/* Some complex kernels of OpenBLAS read one step past a vector. Here that would be a crash. */
static void nothing_is_read_past_an_operand(MPI_Comm comm)
{
    enum { ROOM = 1 << 18 };
    char *pages = mmap(NULL, 6 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *const ends[] = {pages + ROOM, pages + 3 * ROOM, pages + 5 * ROOM};
    for (int i = 0; i < COUNT(ends); i++)
        expect_equal(mprotect(ends[i] - ROOM, ROOM, PROT_READ | PROT_WRITE), 0);
    plait_mesh *mesh;
    expect_ok(plait_mesh_create(comm, 1, 1, PLAIT_COL_MAJOR, &mesh));
    for (int i = 0; i < 4 * 2 * 2 * 70; i++) {
        const plait_type type = (plait_type)(PLAIT_FLOAT + i % 4);
        const int64_t n = 1 + i / 16;
        const plait_array square = ending_at(ends[0], mesh, type, n, n);
        const plait_array a = i & 4 ? plait_transposed(square) : square;
        const plait_array x = i & 8 ? plait_transposed(ending_at(ends[1], mesh, type, 1, n))
                                    : ending_at(ends[1], mesh, type, n, 1);
        const plait_array y = ending_at(ends[2], mesh, type, n, 1);
        plait_scalar dot = 0;
        expect_ok(plait_gemv(1, a, x, 0, y));
        expect_ok(plait_local_gemm(1, plait_conjugated(a), x, 0, y));
        expect_ok(plait_local_gemm(1, a, x, 0, y));
        expect_ok(plait_dot(x, y, &dot));
        expect(dot == n * n);
        expect_ok(plait_local_trsm(PLAIT_LEFT, PLAIT_NON_UNIT, 1, plait_upper(a, 0), x, NULL));
        expect_ok(plait_dot(x, y, &dot));
        expect(dot == n);
    }
    plait_mesh_free(mesh);
    munmap(pages, 6 * ROOM);
}

static int messages_started;

PLAIT_API int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag,
                        MPI_Comm comm, MPI_Request *request)
{
    messages_started++;
    return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

/* A started plan agrees first, and then sends its data in messages of their own. */
static void look_ahead_starts_its_moves(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const plait_choice choices[] = {PLAIT_NEVER, PLAIT_AUTOMATIC, PLAIT_ALWAYS};
    int counts[COUNT(choices)];
    for (int i = 0; i < COUNT(choices); i++) {
        expect_ok(plait_set_tuning((plait_tuning){.width = 2, .look_ahead = choices[i]}));
        messages_started = 0;
        expect_ok(plait_cholesky(s.a, NULL));
        MPI_Allreduce(&messages_started, &counts[i], 1, MPI_INT, MPI_SUM, comm);
    }
    expect(counts[1] == counts[0] && counts[2] > counts[0]);
    expect_ok(plait_set_tuning((plait_tuning){0}));
    stage_close(&s);
}

static int messages_of_agreement(plait_array a)
{
    messages_started = 0;
    expect_ok(
        plait_agree("a routine", 1, &(plait_operand){"a", a, false}, 0, NULL, PLAIT_OK, NULL));
    return messages_started;
}

#define expect_rounds(call, rounds)                                                                \
    (messages_started = 0, expect_ok(call), expect_equal(messages_started, (rounds)*one_round))

static void short_calls_take_few_rounds(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const plait_array lower = plait_lower(s.a, 0);
    const int one_round = messages_of_agreement(s.a);
    expect(one_round > 0);
    expect_rounds(plait_dot(s.x, s.y, &(plait_scalar){0}), 1);
    for (int kind = PLAIT_NORM_MAX; kind <= PLAIT_NORM_FROBENIUS; kind++)
        expect_rounds(plait_norm((plait_norm_kind)kind, s.x, &(double){0}), 1);
    expect_rounds(plait_ger(2, s.x, s.y, s.a), 1);
    expect_rounds(plait_syr2(-1, s.x, s.y, lower), 1);
    stage_close(&s);
}

/* The fewest messages that this rank starts for a product in a few tries, if it comes late or not.
 */
static int messages_of_product(const stage *s, bool symmetric, bool late)
{
    int fewest = INT_MAX;
    for (int i = 0; i < 10; i++) {
        plait_scalar sum = 0;
        expect_ok(plait_fill(s->y, 0));
        sleep_microseconds(late ? 5000 : 0);
        messages_started = 0;
        expect_ok(symmetric ? plait_symv(1, plait_lower(s->a, 0), s->x, 0, s->y)
                            : plait_gemv(1, s->a, s->x, 0, s->y));
        fewest = messages_started < fewest ? messages_started : fewest;
        expect_ok(plait_dot(s->x, s->y, &sum));
        expect(sum == N);
    }
    return fewest;
}

/* A rank's term travels with its part of the agreement, unless it would have to wait long for x. */
static void products_take_one_message_each_way(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const int one_round = messages_of_agreement(s.a);
    const bool holds_vectors = plait_local_cols(s.x.dist) > 0;
    expect_ok(plait_fill(s.x, 1));
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        expect_equal(messages_of_product(&s, symmetric, !holds_vectors), one_round);
        expect(messages_of_product(&s, symmetric, holds_vectors) <= one_round + !holds_vectors);
    }
    expect_ok(plait_set_identity(s.x));
    expect_ok(plait_set_identity(s.y));
    stage_close(&s);
}

static int receives_posted, receives_cancelled;

PLAIT_API int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag,
                        MPI_Comm comm, MPI_Request *request)
{
    receives_posted++;
    return PMPI_Irecv(buffer, count, type, from, tag, comm, request);
}

PLAIT_API int MPI_Cancel(MPI_Request *request)
{
    receives_cancelled++;
    return PMPI_Cancel(request);
}

/* Two ranks run different plans. The third hears of that while it waits for rank 1's vector, with a
 * receive from rank 0 posted too. */
static void an_aborted_product_leaves_no_receive(MPI_Comm comm)
{
    plait_mesh *mesh;
    expect_ok(plait_mesh_create(comm, 3, 1, PLAIT_COL_MAJOR, &mesh));
    double entries[2][N * N] = {{0}}, xs[N] = {0}, ys[N] = {0};
    const plait_array a =
        plait_wrap(plait_block_cyclic(mesh, N, N, 1, 1, 0, 0), PLAIT_DOUBLE, entries[0], N);
    const plait_array b =
        plait_wrap(plait_block_cyclic(mesh, N, N, 4, 4, 0, 0), PLAIT_DOUBLE, entries[1], N);
    const plait_dist vector = plait_multiscalar(mesh, 1, 0, N, 1);
    const plait_array x = plait_wrap(vector, PLAIT_DOUBLE, xs, N);
    const plait_array y = plait_wrap(vector, PLAIT_DOUBLE, ys, N);
    plait_plan *plans[2];
    expect_ok(plait_plan_copy(a, b, &plans[0]));
    expect_ok(plait_plan_copy(b, a, &plans[1]));
    MPI_Barrier(comm);
    if (rank_in(comm) < 2)
        expect_error(plait_run(plans[rank_in(comm)]), PLAIT_ERR_MISMATCH, "different orders");
    MPI_Barrier(comm);
    if (rank_in(comm) == 2) {
        receives_posted = receives_cancelled = 0;
        expect_error(plait_gemv(1, a, x, 0, y), PLAIT_ERR_MISMATCH, "different orders");
        expect(receives_posted > 0);
        expect_equal(receives_cancelled, receives_posted);
    }
    plait_plan_free(plans[0]);
    plait_plan_free(plans[1]);
    plait_mesh_free(mesh);
}

/* Each rank takes another for the holder of the vectors, and so waits for it first. */
static void products_with_different_holders_fail(MPI_Comm comm)
{
    plait_mesh *mesh;
    expect_ok(plait_mesh_create(comm, 1, 0, PLAIT_COL_MAJOR, &mesh));
    const int next = (rank_in(comm) + 1) % size_of(comm);
    double entries[N * N] = {0}, xs[N] = {0}, ys[N] = {7};
    const plait_array a =
        plait_wrap(plait_block_cyclic(mesh, N, N, 2, 2, 0, 0), PLAIT_DOUBLE, entries, N);
    for (int holder = 0; holder < 2; holder++) {
        const plait_dist vector = plait_block_cyclic(mesh, N, 1, 2, 2, 0, holder ? next : 0);
        const plait_array x = plait_wrap(vector, PLAIT_DOUBLE, xs, N);
        const plait_array y = plait_wrap(vector, PLAIT_DOUBLE, ys, N);
        expect_mismatch(plait_gemv(holder ? 1 : next, a, x, 0, y), "the ranks disagree about");
        expect(ys[0] == 7);
    }
    plait_mesh_free(mesh);
}

/* A routine's own arguments are compared, and named, when its moves carry the agreement. */
static void moves_carry_an_agreement(MPI_Comm comm)
{
    stage s = stage_open(comm);
    const bool last = rank_in(comm) == size_of(comm) - 1;
    const plait_operand a = {"a", s.a, false};
    const plait_move move = plait_move_add(2, s.a, 0, s.b), nowhere = {.op = PLAIT_REPLACE};
    expect_mismatch(
        plait_agree_and_batch("twice", 1, &a, 1, &(plait_value){"order", last}, PLAIT_OK, 1, &move),
        "twice: the ranks disagree about order");
    expect_refusal(plait_agree_and_batch(
                       "twice", 1, &a, 0, NULL,
                       last ? plait_fail(PLAIT_ERR_ARGUMENT, "no good") : PLAIT_OK, 1, &move),
                   "twice: no good");
    expect_refusal(plait_agree_and_batch("twice", 1, &a, 0, NULL, PLAIT_OK, !last, &move),
                   "at least one move");
    expect_refusal(
        plait_agree_and_batch("twice", 1, &a, 0, NULL, PLAIT_OK, 1, last ? &nowhere : &move),
        "a mesh that no operand is on");
    plait_scalar trace = 0;
    expect_ok(plait_trace(s.b, &trace));
    expect(trace == N);
    expect_ok(plait_agree_and_batch("twice", 1, &a, 0, NULL, PLAIT_OK, 1, &move));
    expect_ok(plait_scale(0.5, s.b));
    stage_close(&s);
}

static bool rounds_differently;

void dscal_(const int *n, const double *alpha, double *x, const int *step);
void dpotrf_(const char *half, const int *n, double *a, const int *ld, int *info, size_t length);

/* These two act like the kernels of another CPU on one rank, but so coarsely that it shows. */
PLAIT_API void dscal_(const int *n, const double *alpha, double *x, const int *step)
{
    for (int64_t i = 0; i < *n; i++)
        x[i * *step] *= rounds_differently ? -*alpha : *alpha;
}

PLAIT_API void dpotrf_(const char *half, const int *n, double *a, const int *ld, int *info,
                       size_t length)
{
    __typeof__(&dpotrf_) real = NULL;
    memcpy(&real, &(void *){dlsym(RTLD_NEXT, "dpotrf_")}, sizeof real);
    real(half, n, a, ld, info, length);
    if (rounds_differently)
        *info = 1;
}

static void set_definite(int64_t row, int64_t col, void *entry, void *user)
{
    (void)user;
    *(double *)entry = 1 / (double)(1 + row + col) + (row == col);
}

static void factor_by(int method, plait_array a)
{
    expect_ok(plait_fill_with(a, set_definite, NULL));
    expect_ok(method == 0   ? plait_cholesky(a, NULL)
              : method == 1 ? plait_lu(a, (int64_t[N]){0}, NULL)
                            : plait_qr(a, (plait_scalar[N]){0}));
}

/* Blocks that every rank computes for itself must not end up as a mixture. */
static void ranks_with_other_kernels_follow_the_first(MPI_Comm comm)
{
    stage s = stage_open(comm);
    expect_ok(plait_set_tuning((plait_tuning){.width = 4}));
    for (int method = 0; method < 3; method++) {
        factor_by(method, s.a);
        rounds_differently = rank_in(comm) == 1;
        factor_by(method, s.b);
        rounds_differently = false;
        double difference = 1;
        expect_ok(plait_add(-1, s.a, 1, s.b));
        expect_ok(plait_norm(PLAIT_NORM_MAX, s.b, &difference));
        expect_that(difference == 0, "method %d differs by %g", method, difference);
    }
    expect_ok(plait_set_tuning((plait_tuning){0}));
    expect_ok(plait_set_identity(s.a));
    expect_ok(plait_set_identity(s.b));
    stage_close(&s);
}

#ifdef OPENBLAS_VERSION
/* The header may be OpenBLAS's while the library is another. */
#pragma weak openblas_get_num_threads
#pragma weak openblas_set_num_threads

static int threads_seen;

void dswap_(const int *n, double *x, const int *x_step, double *y, const int *y_step);

PLAIT_API void dswap_(const int *n, double *x, const int *x_step, double *y, const int *y_step)
{
    const int64_t incx = *x_step, incy = *y_step;
    threads_seen = openblas_get_num_threads ? openblas_get_num_threads() : 0;
    for (int64_t i = 0; i < *n; i++) {
        const double kept = x[i * incx];
        x[i * incx] = y[i * incy];
        y[i * incy] = kept;
    }
}

static int threads_during_call(const stage *s, int wanted)
{
    threads_seen = 0;
    expect_ok(plait_set_tuning((plait_tuning){.threads = wanted}));
    expect_ok(plait_swap(s->a, s->b));
    return threads_seen;
}

static void blas_has_one_thread_unless_asked(MPI_Comm comm)
{
    stage s = stage_open(comm);
    unsetenv("OPENBLAS_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    openblas_set_num_threads(3);
    expect_equal(threads_during_call(&s, 2), 2);
    expect_equal(threads_during_call(&s, 0), 1);
    expect_equal(openblas_get_num_threads(), 3);
    setenv("OPENBLAS_NUM_THREADS", "3", 1);
    expect_equal(threads_during_call(&s, 0), 3);
    openblas_set_num_threads(1);
    stage_close(&s);
}

#define LACKS_OPENBLAS (!openblas_set_num_threads)
#else
#define LACKS_OPENBLAS 0
#endif

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(nothing_is_read_past_an_operand, RANKS(1), default_settings),
        TEST(look_ahead_starts_its_moves, RANKS(4), without_shared_memory),
        TEST(short_calls_take_few_rounds, RANKS(2), without_shared_memory),
        TEST(products_take_one_message_each_way, RANKS(2) | RANKS(3), without_shared_memory),
        TEST(products_with_different_holders_fail, RANKS(2) | RANKS(3), every_transport),
        TEST(an_aborted_product_leaves_no_receive, RANKS(3), without_shared_memory),
        TEST(moves_carry_an_agreement, RANKS(2) | RANKS(4), every_transport),
        TEST(ranks_with_other_kernels_follow_the_first, RANKS(2), default_settings),
#ifdef OPENBLAS_VERSION
        TEST(blas_has_one_thread_unless_asked, RANKS(2), default_settings),
#endif
    };
    return test_main(argc, argv, tests, COUNT(tests) - LACKS_OPENBLAS);
}
