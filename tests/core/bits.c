/* Results have the same bits whatever the timing, transport and kernels, for awkward values too. */
#include "oracle/layouts.h"
#include "oracle/numbered.h"
#include "oracle/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Added one by one they make 1, and in pairs 0. */
static void sums_do_not_depend_on_arrival(MPI_Comm comm)
{
    static const double terms[] = {1e16, 1, -1e16, 1};
    plait_mesh *mesh = new_mesh(comm, 1, 4);
    plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
    plait_array src = plait_wrap_const(everywhere, PLAIT_DOUBLE, &terms[rank_in(comm)], 1);
    uint64_t random = (uint64_t)rank_in(comm) << 32;
    for (int round = 0; round < 100; round++) {
        int owner = round % 5 == 4 ? PLAIT_ALL : round % 5;
        double sum = SENTINEL;
        plait_plan *plan = NULL;
        plait_array dst =
            plait_wrap(plait_multiscalar(mesh, 0, owner, 1, 1), PLAIT_DOUBLE, &sum, 1);
        expect_ok(plait_plan_reduce(src, PLAIT_SUM, dst, &plan));
        sleep_microseconds(pick(&random, 300));
        expect_ok(round % 2 ? plait_run(plan) : plait_start(plan));
        plait_plan_free(plan);
        expect(sum == (owner == PLAIT_ALL || owner == rank_in(comm) ? 0 : SENTINEL));
    }
    plait_mesh_free(mesh);
}

enum { N = 67 };

typedef struct awkward {
    plait_type type;
    uint64_t seed;
} awkward;

static number awkward_number(awkward a, int64_t row, int64_t col)
{
    static const double reals[] = {0.0,          -0.0,    INFINITY, -INFINITY, NAN,  DBL_TRUE_MIN,
                                   FLT_TRUE_MIN, FLT_MAX, DBL_MAX,  1.0 / 3,   -7.1, 1};
    static const int64_t wholes[] = {
        INT64_MAX, INT64_MIN, INT32_MAX, INT32_MIN,
        -1,        0,         3,         (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1};
    uint64_t random = a.seed * N * N + (uint64_t)(row + N * col);
    if (!is_floating(a.type))
        return converted(
            (number){.type = PLAIT_INT64, .whole = wholes[pick(&random, COUNT(wholes))]}, a.type);
    double re = reals[pick(&random, COUNT(reals))];
    return number_from_scalar(a.type, plait_complex(re, reals[pick(&random, COUNT(reals))]));
}

static void set_awkward(int64_t row, int64_t col, void *entry, void *context)
{
    store_number(awkward_number(*(const awkward *)context, row, col), entry);
}

static plait_array awkward_array(plait_dist dist, awkward values)
{
    plait_array a;
    expect_ok(plait_array_create(dist, values.type, &a));
    expect_ok(plait_fill_with(a, set_awkward, &values));
    return a;
}

static bool same_real(double x, double y)
{
    return x == y || (isnan(x) && isnan(y));
}

/* NaNs win a minimum or maximum, integers wrap around, and each conversion rounds once. */
static void expect_reduction(plait_mesh *mesh, plait_type from, plait_op op, plait_type to)
{
    describe_case("op %d from %s to %s", op, plait_type_name(from), plait_type_name(to));
    plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, N, N);
    plait_array src = awkward_array(everywhere, (awkward){from, (uint64_t)plait_mesh_rank(mesh)});
    plait_array dst = awkward_array(everywhere, (awkward){to, 9});
    expect_ok(plait_reduce(src, op, dst));
    for (int64_t i = 0; i < N * N; i++) {
        number terms[MOST_MESH_RANKS];
        for (int rank = 0; rank < plait_mesh_size(mesh); rank++)
            terms[rank] =
                converted(awkward_number((awkward){from, (uint64_t)rank}, i % N, i / N), to);
        number want = reduced(op, terms, plait_mesh_size(mesh));
        number got = load_number(to, plait_at(dst, i % N, i / N));
        expect_that(same_real(got.re, want.re) && same_real(got.im, want.im) &&
                        got.whole == want.whole,
                    "got %a%+ai, not %a%+ai", got.re + (double)got.whole, got.im,
                    want.re + (double)want.whole, want.im);
    }
    FREE_ARRAYS(&src, &dst);
}

static void reductions_of_awkward_values(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    for (plait_type type = PLAIT_FLOAT; type < PLAIT_BYTE; type++) {
        for (plait_op op = PLAIT_SUM; op <= (is_complex(type) ? PLAIT_PROD : PLAIT_MAX); op++)
            expect_reduction(mesh, type, op, type);
        if (type != PLAIT_INT32) /* which refuses these values: see narrowing.c */
            expect_reduction(mesh, PLAIT_INT64, PLAIT_SUM, type);
    }
    expect_reduction(mesh, PLAIT_DOUBLE, PLAIT_SUM, PLAIT_FLOAT);
    plait_mesh_free(mesh);
}

/* The sign of a zero counts. Which NaN an operation yields is the hardware's choice. */
static void digest_entry(int64_t row, int64_t col, void *entry, void *context)
{
    awkward *digest = context;
    number x = load_number(digest->type, entry);
    union {
        double real;
        uint64_t bits;
    } parts[] = {{isnan(x.re) ? NAN : x.re}, {isnan(x.im) ? NAN : x.im}};
    uint64_t state = parts[0].bits + (uint64_t)(row + N * col);
    state = random_bits(&state) + parts[1].bits;
    digest->seed += random_bits(&state);
}

static uint64_t digest_of_adds(MPI_Comm comm, const char *variable, const char *value)
{
    static const double factors[][2] = {{0, 0}, {1, 0}, {-2.5, 0}, {0.3, -1.7}};
    setenv(variable, value, 1);
    MPI_Comm fresh = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &fresh);
    plait_mesh *mesh = new_mesh(fresh, 0, 1);
    uint64_t total = 0;
    for (plait_type type = PLAIT_FLOAT; type <= PLAIT_COMPLEX_DOUBLE; type++)
        for (int i = 0; i < 16 * 3; i++) {
            const double *alpha = factors[i % 4];
            const double *beta = factors[i / 4 % 4];
            plait_array a =
                awkward_array(in_blocks(mesh, N, N, i / 16 == 0 ? 1 : 19), (awkward){type, 1});
            plait_array b = awkward_array(in_blocks(mesh, N, N, 37), (awkward){type, 2});
            expect_ok(plait_add(plait_complex(alpha[0], is_complex(type) ? alpha[1] : 0),
                                i / 16 == 2 ? plait_adjoint(a) : a,
                                plait_complex(beta[0], is_complex(type) ? beta[1] : 0), b));
            awkward digest = {type, 0};
            expect_ok(plait_fill_with(b, digest_entry, &digest));
            total = 3 * total + digest.seed;
            FREE_ARRAYS(&a, &b);
        }
    plait_mesh_free(mesh);
    MPI_Comm_free(&fresh);
    return total;
}

static void kernels_and_transports_agree(MPI_Comm comm)
{
    uint64_t portable = digest_of_adds(comm, "PLAIT_SIMD", "none");
    expect(digest_of_adds(comm, "PLAIT_SIMD", "avx2") == portable);
    expect(digest_of_adds(comm, "PLAIT_SIMD", "avx512") == portable);
    expect(digest_of_adds(comm, "PLAIT_SHARED_MEMORY", "0") == portable);
}

int main(int argc, char **argv)
{
    /* The harness puts back the variables that it has set. */
    static const char *const to_be_changed[] = {"PLAIT_SIMD=none PLAIT_SHARED_MEMORY=1", NULL};
    const test tests[] = {
        TEST(sums_do_not_depend_on_arrival, RANKS(4), every_transport),
        TEST(reductions_of_awkward_values, RANKS(1) | RANKS(3), every_kernel_set),
        TEST(kernels_and_transports_agree, RANKS(1) | RANKS(2), to_be_changed),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
