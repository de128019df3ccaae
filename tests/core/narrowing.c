/* A 64-bit integer that a 32-bit target cannot hold fails the move on all ranks, however it is
 * made. */
#include "oracle/numbered.h"

enum { N = 50, UNTOUCHED = 77 };
typedef enum { COPY, ADD, REDUCE, BATCH, RUN, WAIT, TEST_UNTIL_DONE, WAYS } way;

static plait_array filled(plait_dist dist, plait_type type, double value)
{
    plait_array a;
    expect_ok(plait_array_create(dist, type, &a));
    expect_ok(plait_fill(a, value));
    return a;
}

static plait_status move(way how, plait_array src, plait_array dst, plait_plan *plan)
{
    const plait_move halves[] = {
        plait_move_copy(plait_rows(src, 0, 9), plait_rows(dst, 0, 9)),
        plait_move_copy(plait_rows(src, 9, N - 9), plait_rows(dst, 9, N - 9))};
    if (how <= BATCH)
        return how == COPY     ? plait_copy(src, dst)
               : how == ADD    ? plait_add(1, src, 0, dst)
               : how == REDUCE ? plait_reduce(src, PLAIT_MAX, dst)
                               : plait_batch(2, halves);
    if (how == RUN)
        return plait_run(plan);
    plait_status status = plait_start(plan);
    for (bool done = how == WAIT; !done && status == PLAIT_OK;)
        status = plait_test(plan, &done);
    return status == PLAIT_OK ? plait_wait(plan) : status;
}

static void set(plait_array a, int64_t row, int64_t col, int64_t value)
{
    int64_t *const entry = plait_at(a, row, col);
    if (entry)
        *entry = value;
}

static int64_t changed_entries(plait_array a)
{
    int64_t count = 0;
    for (int64_t i = 0; i < N * N; i++) {
        const int32_t *const entry = plait_at(a, i % N, i / N);
        count += entry && *entry != UNTOUCHED;
    }
    return count;
}

static void check_ways(MPI_Comm comm, plait_array src, plait_array dst)
{
    static const int64_t misfits[] = {3000000000, INT32_MAX + INT64_C(1), INT32_MIN - INT64_C(1),
                                      INT64_MIN};
    static const char *const words[] = {"value 3000000000,", "value 2147483648,",
                                        "value -2147483649,", "value -9223372036854775808,"};
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(src, dst, &plan));
    for (way how = COPY; how < WAYS; how++) {
        describe_case("way %d", how);
        expect_ok(plait_fill(dst, UNTOUCHED));
        set(src, 41, 7 + how, misfits[how % 4]);
        expect_common_error(comm, move(how, src, dst, plan), PLAIT_ERR_ARGUMENT, words[how % 4]);
        expect_equal(changed_entries(dst), 0);

        const int32_t fitting = how % 2 ? INT32_MAX : INT32_MIN;
        set(src, 41, 7 + how, fitting);
        expect_ok(move(how, src, dst, plan));
        const int32_t *const got = plait_at(dst, 41, 7 + how);
        expect(!got || *got == fitting);
    }
    plait_plan_free(plan);
}

static void values_that_do_not_fit_are_refused(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array dealt = filled(in_blocks(mesh, N, N, 3), PLAIT_INT64, 5);
    plait_array whole = filled(plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, N, N), PLAIT_INT64, 5);
    plait_array narrow = filled(in_blocks(mesh, N, N, 8), PLAIT_INT32, 0);
    check_ways(comm, dealt, narrow);
    check_ways(comm, plait_transposed(dealt), narrow);
    check_ways(comm, whole, narrow);

    /* Only what is moved has to fit. */
    set(dealt, 7, 8, INT64_MAX);
    check_ways(comm, plait_lower(dealt, 0), narrow);
    expect_ok(plait_add(0, dealt, 1, narrow));
    FREE_ARRAYS(&dealt, &whole, &narrow);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(values_that_do_not_fit_are_refused, RANKS(1) | RANKS(2) | RANKS(6), every_transport)};
    return test_main(argc, argv, tests, COUNT(tests));
}
