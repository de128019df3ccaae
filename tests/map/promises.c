/* Worked cases: what travels, what is refused, and what maps promise about bits and lifetimes. */
#include "core/watch.h"
#include "oracle/numbered.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

static plait_map *new_map(MPI_Comm comm, int64_t owned, int64_t count, const plait_address *from)
{
    plait_map *map = NULL;
    expect_ok(plait_map_create(comm, owned, count, from, &map));
    return map;
}

static int next_rank(MPI_Comm comm)
{
    return (rank_in(comm) + 1) % size_of(comm);
}

/* Each rank owns one slot, and wants that of the next rank. */
static plait_map *new_ring(MPI_Comm comm)
{
    return new_map(comm, 1, 1, &(plait_address){next_rank(comm), 0});
}

static void a_rank_may_have_no_neighbours(MPI_Comm comm)
{
    const int me = rank_in(comm);
    plait_map *const map = new_map(comm, me < 2, me < 2, &(plait_address){1 - me, 0});
    int32_t value = 10 + me;
    int32_t *const data = me < 2 ? &value : NULL;
    expect_ok(plait_map_gather(map, PLAIT_INT32, 1, data, data));
    expect_equal(value, me < 2 ? 11 - me : 12);
    plait_map_free(map);
}

static void repeats_travel_once(MPI_Comm comm)
{
    enum { ENTRIES = 1000 };
    plait_address from[ENTRIES];
    double w[ENTRIES];
    double v[4] = {0};
    for (int i = 0; i < ENTRIES; i++) {
        from[i] = (plait_address){next_rank(comm), i % 3};
        w[i] = 1;
    }
    plait_map *const map = new_map(comm, 4, ENTRIES, from);
    plait_plan *plans[2] = {NULL};
    expect_ok(plait_plan_scatter(map, PLAIT_DOUBLE, 1, PLAIT_SUM, w, v, &plans[0]));
    expect_ok(plait_plan_gather(map, PLAIT_DOUBLE, 1, v, w, &plans[1]));
    plait_map_free(map);
    for (int i = 0; i < 2; i++) {
        plait_plan_info info = {0};
        watch = (mpi_watch){0};
        expect_ok(plait_run(plans[i]));
        expect_equal(watch.bytes_sent, 3 * sizeof(double));
        expect_ok(plait_plan_get_info(plans[i], &info));
        expect(info.bytes_sent == 24 && info.send_peers == 1 && info.total_bytes_received == 24);
        plait_plan_free(plans[i]);
    }
    expect(v[0] == 334 && v[2] == 333 && v[3] == 0 && w[998] == 333 && w[999] == 334);
}

/* Three agreements and the envelopes take log2(8) messages each, and the request takes one. */
static void few_neighbours_take_few_messages(MPI_Comm comm)
{
    plait_map_free(new_ring(comm));
    watch = (mpi_watch){.synchronous = true};
    plait_map_free(new_ring(comm));
    expect_equal(watch.sends, 4 * 3 + 1);
    watch = (mpi_watch){0};
}

/* The counts travel with one agreement, and the particles with the other. */
static void a_few_particles_take_two_messages(MPI_Comm comm)
{
    plait_map_free(new_ring(comm));
    watch = (mpi_watch){0};
    const int me = rank_in(comm);
    int32_t arrived[2] = {0};
    plait_map *map = NULL;
    expect_ok(plait_map_create_to_ranks(comm, 2, (int[]){1, 0}, &map));
    expect_ok(plait_map_scatter(map, PLAIT_INT32, 1, PLAIT_REPLACE, (int32_t[]){10 + me, 20 + me},
                                arrived));
    plait_map_free(map);
    expect_equal(watch.sends, 2);
    expect(arrived[0] == 20 - 10 * me && arrived[1] == 21 - 10 * me);
}

/* The middle of the vector can be neither read nor written, so any cost there would end the test.
 */
static void entries_that_stay_are_not_touched(MPI_Comm comm)
{
    enum { PAGE = 1 << 16, SLOTS = 3 * PAGE / (int)sizeof(double) };
    double *const x =
        mmap(NULL, 3L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expect_equal(mprotect(x + SLOTS / 3, PAGE, PROT_NONE), 0);
    plait_address *const from = allocate(SLOTS, sizeof *from);
    for (int i = 0; i < SLOTS; i++)
        from[i] = (plait_address){rank_in(comm), i};
    from[0] = (plait_address){next_rank(comm), SLOTS - 2};
    from[SLOTS - 1].index = 1;
    plait_map *const map = new_map(comm, SLOTS, SLOTS, from);
    x[1] = -1;
    x[SLOTS - 2] = 10 + rank_in(comm);
    expect_ok(plait_map_gather(map, PLAIT_DOUBLE, 1, x, x));
    expect(x[0] == 10 + next_rank(comm) && x[SLOTS - 1] == -1);
    plait_map_free(map);
    free(from);
    munmap(x, 3L * PAGE);
}

static void wrong_labels_and_positions_are_named(MPI_Comm comm)
{
    const int me = rank_in(comm);
    const bool wrong = me == 1;
    const int64_t far = 1000000000;
    int64_t owned[] = {far + 20 * far * me, 7 + me};
    const int64_t wanted[] = {41 * far, wrong ? 60 * far : far};
    plait_map *map = NULL;
    const plait_status argument = PLAIT_ERR_ARGUMENT;
    expect_common_error(comm, plait_map_create_from_labels(comm, 2, owned, 2, wanted, &map),
                        argument,
                        "wanted_labels[1] is 60000000000, which no rank owns (on rank 1)");
    owned[1] = me == 2 ? far : owned[1];
    expect_common_error(
        comm, plait_map_create_from_labels(comm, 2, owned, 0, NULL, &map), argument,
        "label 1000000000 is owned twice: by slot 0 of rank 0, and by slot 1 of rank 2");
    owned[1] = wrong ? owned[0] : owned[1];
    expect_common_error(
        comm, plait_map_create_from_labels(comm, 2, owned, 0, NULL, &map), argument,
        "label 21000000000 is owned twice: by slot 0 of rank 1, and by slot 1 of rank 1");
    expect(!map);

    expect_ok(plait_map_create_from_labels(comm, 1, owned, 2, (int64_t[]){far, far}, &map));
    plait_map *made = NULL;
    expect_common_error(comm, plait_map_embed(map, 5, (int64_t[]){4, 4 + wrong - !wrong}, &made),
                        argument, "positions[1] is 5, but length is 5 (on rank 1)");
    expect_common_error(comm, plait_map_embed(map, 5, (int64_t[]){4, 3 + wrong}, &made), argument,
                        "positions[0] and positions[1] are both 4 (on rank 1)");
    expect(!made);
    plait_map_free(map);
}

static void a_failed_rebinding_keeps_the_arrays(MPI_Comm comm)
{
    plait_map *const map = new_ring(comm);
    const double v = rank_in(comm);
    double w[2] = {-1, -1};
    plait_plan *plan = NULL;
    expect_ok(plait_plan_gather(map, PLAIT_DOUBLE, 1, &v, &w[0], &plan));
    plait_map_free(map);
    expect_common_error(comm, plait_plan_bind_map(plan, &v, rank_in(comm) == 1 ? NULL : &w[1]),
                        PLAIT_ERR_ARGUMENT, "target is NULL (on rank 1)");
    expect_ok(plait_run(plan));
    expect(w[0] == next_rank(comm) && w[1] == -1);
    plait_plan_free(plan);
}

static void a_permutation_narrows_only_what_fits(MPI_Comm comm)
{
    plait_mesh *const mesh = new_mesh(comm, 0, 0);
    const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 2, 1);
    int64_t wide[] = {INT32_MIN, INT64_C(1) << 31};
    int32_t narrow[] = {1, 2};
    const plait_array src = plait_wrap(everywhere, PLAIT_INT64, wide, 2);
    const plait_array dst = plait_wrap(everywhere, PLAIT_INT32, narrow, 2);
    expect_common_error(comm, plait_permute(PLAIT_ROWS, (int64_t[]){1, 0}, src, dst),
                        PLAIT_ERR_ARGUMENT, "2147483648");
    expect(narrow[0] == 1 && narrow[1] == 2);
    expect_ok(plait_permute(PLAIT_ROWS, (int64_t[]){0, 0}, src, dst));
    expect(narrow[0] == INT32_MIN && narrow[1] == INT32_MIN);
    plait_mesh_free(mesh);
}

static void sums_repeat_despite_delays(MPI_Comm comm)
{
    const double terms[] = {1e16, 1, -1e16, 1};
    const double w = terms[rank_in(comm)];
    double v = 0;
    plait_map *const map = new_map(comm, 1, 1, &(plait_address){2, 0});
    plait_plan *plan = NULL;
    expect_ok(plait_plan_scatter(map, PLAIT_DOUBLE, 1, PLAIT_SUM, &w, &v, &plan));
    uint64_t random = (uint64_t)rank_in(comm);
    for (int i = 0; i < 100; i++) {
        v = 0;
        sleep_microseconds(random_between(&random, 0, 200));
        expect_ok(i % 2 ? plait_start(plan) : plait_run(plan));
        expect_ok(plait_wait(plan));
        expect(v == (rank_in(comm) == 2 ? 1 : 0));
    }
    plait_plan_free(plan);
    plait_map_free(map);
}

static void special_values_survive_combining(MPI_Comm comm)
{
    const plait_address from[] = {{0, 0}, {0, 0}, {0, 1}, {0, 1}};
    plait_map *const map = new_map(comm, 2, 4, from);
    double v[] = {-0.0, 1};
    expect_ok(
        plait_map_scatter(map, PLAIT_DOUBLE, 1, PLAIT_SUM, (double[]){-0.0, -0.0, INFINITY, 1}, v));
    expect(v[0] == 0 && signbit(v[0]) && isinf(v[1]));
    expect_ok(plait_map_scatter(map, PLAIT_DOUBLE, 1, PLAIT_MIN, (double[]){NAN, -5, 7, 9}, v));
    expect(isnan(v[0]) && v[1] == 7);
    plait_map_free(map);
}

/* Neither the map nor its product needs memory for slots that it does not name. */
static void sizes_are_64_bit(MPI_Comm comm)
{
    const int64_t far = INT64_C(1) << 40;
    const int peer = next_rank(comm);
    const plait_address from[] = {{peer, far - 1}, {peer, 3}, {peer, far / 2}, {peer, 3}};
    plait_map *const map = new_map(comm, far, 4, from);
    plait_map *made = NULL;
    int64_t places[4] = {0};
    expect_ok(plait_map_factor(map, places, &made));
    expect(plait_map_count(made) == 3 && places[2] == 2 && places[3] == 1);
    plait_map_free(made);
    expect_ok(plait_map_kronecker(map, 1 << 10, 1 << 9, &made));
    expect(plait_map_owned(made) == far << 19 && plait_map_count(made) == 4 << 19);
    expect_common_error(comm, plait_map_gather(made, PLAIT_DOUBLE, 1, places, places),
                        PLAIT_ERR_ARGUMENT, "more than 2^60 bytes");
    plait_map_free(made);
    expect_common_error(comm, plait_map_kronecker(map, far, 1, &made), PLAIT_ERR_ARGUMENT,
                        "over 2^60 slots");
    plait_map_free(map);
}

static void started_plans_end_in_any_order(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(parent, &comm);
    plait_map *const map = new_ring(comm);
    MPI_Comm_free(&comm);
    const int me = rank_in(parent);
    const int32_t v[2] = {me, 100 + me};
    int32_t w[2] = {-1, -1};
    plait_plan *plans[2] = {NULL};
    for (int i = 0; i < 2; i++)
        expect_ok(plait_plan_gather(map, PLAIT_INT32, 1, &v[i], &w[i], &plans[i]));
    plait_map_free(map);
    for (int i = 0; i < 2; i++)
        expect_ok(plait_start(plans[(me + i) % 2]));
    if (me == 0)
        expect_ok(plait_wait(plans[1]));
    MPI_Barrier(parent);
    for (int i = 0; i < 2; i++)
        plait_plan_free(plans[i]);
    expect(w[0] == next_rank(parent) && w[1] == 100 + w[0]);
}

static void wrong_addresses_are_named(MPI_Comm comm)
{
    const struct {
        plait_address address;
        const char *words;
    } cases[] = {
        {{2, 5}, "rank 1 names index 5 of rank 2, which owns only 5 slots"},
        {{3, 0}, "entry 1 names index 0 of rank 3"},
        {{-1, 0}, "entry 1 names index 0 of rank -1"},
        {{0, -2}, "entry 1 names index -2 of rank 0"},
        {{0, INT64_MAX}, "index 9223372036854775807 of rank 0"},
    };
    const bool wrong = rank_in(comm) == 1;
    plait_map *map = NULL;
    for (int i = 0; i < COUNT(cases); i++) {
        const plait_address from[] = {{0, 4}, cases[i].address};
        expect_common_error(comm, plait_map_create(comm, 5, 1 + wrong, from, &map),
                            PLAIT_ERR_ARGUMENT, cases[i].words);
        expect(!map);
    }
    expect_common_error(comm, plait_map_create(comm, -wrong, 0, NULL, &map), PLAIT_ERR_ARGUMENT,
                        "owned is -1");
    expect_common_error(comm, plait_map_create(comm, 1, wrong, NULL, &map), PLAIT_ERR_ARGUMENT,
                        "from is NULL (on rank 1)");
    expect_common_error(comm, plait_map_create(comm, 1, 0, NULL, wrong ? NULL : &map),
                        PLAIT_ERR_ARGUMENT, "new map is NULL");
    expect_common_error(comm, plait_map_create_to_ranks(comm, wrong, &(int){7}, &map),
                        PLAIT_ERR_ARGUMENT, "ranks[0] is 7, but must be from 0 to 2");
    int ranks[100] = {[70] = -wrong};
    expect_common_error(comm, plait_map_create_to_ranks(comm, 100, ranks, &map), PLAIT_ERR_ARGUMENT,
                        "ranks[70] is -1");
    expect_common_error(comm, plait_map_create_to(comm, 0, NULL, -wrong, &map), PLAIT_ERR_ARGUMENT,
                        "length is -1");

    plait_mesh *const mesh = new_mesh(comm, 0, 0);
    expect_common_error(
        comm, plait_map_create_global(in_blocks(mesh, 6, 1, 2), wrong, &(int64_t){6}, NULL, &map),
        PLAIT_ERR_ARGUMENT, "entry 0 names (6, 0), but dist is 6 x 1 (on rank 1)");
    expect_common_error(
        comm, plait_map_create_global(in_blocks(mesh, 6, 1, 2 + wrong), 0, NULL, NULL, &map),
        PLAIT_ERR_MISMATCH, "the row block");
    plait_mesh_free(mesh);
}

static void only_injections_replace_and_only_bijections_invert(MPI_Comm comm)
{
    const struct {
        plait_address from[3][2];
        bool injective;
        const char *words;
    } cases[] = {
        {{{{0, 0}, {0, 1}}, {{2, 1}, {2, 1}}, {{1, 0}, {1, 1}}},
         false,
         "index 1 of rank 2 is named by several"},
        {{{{0, 0}, {1, 1}}, {{2, 0}, {2, 1}}, {{1, 0}, {1, 1}}},
         false,
         "index 1 of rank 1 is named by several"},
        {{{{0, 0}, {0, 1}}, {{2, 0}, {2, 2}}, {{1, 0}, {1, 1}}},
         true,
         "index 1 of rank 2 is named by no entry"},
    };
    const int me = rank_in(comm);
    for (int i = 0; i < COUNT(cases); i++) {
        plait_map *const map = new_map(comm, me == 2 ? 3 : 2, 2, cases[i].from[me]);
        plait_map *inverse = NULL;
        const int32_t w[2] = {1, 2};
        int32_t v[3] = {0};
        if (!cases[i].injective)
            expect_common_error(comm, plait_map_scatter(map, PLAIT_INT32, 1, PLAIT_REPLACE, w, v),
                                PLAIT_ERR_ARGUMENT, cases[i].words);
        expect(v[0] == 0 && v[1] == 0);
        expect_common_error(comm, plait_map_invert(map, &inverse), PLAIT_ERR_ARGUMENT,
                            i == 1 ? "index 1 of rank 0 is named by no entry" : cases[i].words);
        expect(!inverse);
        plait_map_free(map);
    }
}

static void wrong_moves_fail_everywhere(MPI_Comm comm)
{
    const bool wrong = rank_in(comm) == 2;
    plait_map *const map = new_ring(comm);
    plait_map *const twin = new_ring(comm);
    plait_map *const empty = new_map(comm, 2, 0, NULL);
    const double v[2] = {rank_in(comm), 0};
    double w[2] = {-1, -1};
    const plait_status argument = PLAIT_ERR_ARGUMENT;
    const plait_status mismatch = PLAIT_ERR_MISMATCH;
    expect_common_error(comm, plait_map_gather(map, PLAIT_DOUBLE, 1, wrong ? NULL : v, w), argument,
                        "v is NULL (on rank 2)");
    expect_common_error(comm, plait_map_gather(map, PLAIT_DOUBLE, 1 - 2 * wrong, v, w), argument,
                        "width is -1");
    expect_common_error(comm, plait_map_gather(map, PLAIT_DOUBLE, 1 + wrong, v, w), mismatch,
                        "the width");
    expect_common_error(comm,
                        plait_map_gather(map, wrong ? plait_opaque(8) : PLAIT_DOUBLE, 1, v, w),
                        mismatch, "rank 2 has plait_opaque(8), but rank 0 has PLAIT_DOUBLE");
    expect_common_error(
        comm, plait_map_scatter(map, PLAIT_DOUBLE, 1, wrong ? PLAIT_MIN : PLAIT_MAX, v, w),
        mismatch, "rank 2 has PLAIT_MIN, but rank 0 has PLAIT_MAX");
    expect_common_error(comm, plait_map_gather(map, (plait_type)PLAIT_SUM, 1, v, w), argument,
                        "not a plait_type");
    expect_common_error(comm, plait_map_gather(wrong ? twin : map, PLAIT_DOUBLE, 1, v, w), mismatch,
                        "the number of the map");
    expect_common_error(comm, plait_map_scatter(map, PLAIT_BYTE, 1, PLAIT_SUM, v, w), argument,
                        "bytes");
    expect_common_error(comm, plait_map_scatter(map, PLAIT_COMPLEX_DOUBLE, 1, PLAIT_MAX, v, w),
                        argument, "complex");
    expect_common_error(
        comm, plait_map_scatter(map, PLAIT_DOUBLE, 1, wrong ? PLAIT_MIN : PLAIT_MAX, v, w),
        mismatch, "the op");
    plait_plan *plan = NULL;
    expect_common_error(comm, plait_plan_gather(map, PLAIT_DOUBLE, 1, v, w, wrong ? NULL : &plan),
                        argument, "plan is NULL");
    plait_map *made = NULL;
    expect_common_error(comm, plait_map_kronecker(map, 2, 1 + wrong, &made), mismatch,
                        "rank 2 has outer 2 and inner 2, but has leaves whose roots are on rank 0");
    expect_common_error(comm, plait_map_kronecker(map, -wrong, 1, &made), argument, "outer is -1");
    expect_common_error(comm, plait_map_compose(map, empty, &made), argument, "second owns 2");
    expect_common_error(comm, plait_map_compose(map, wrong ? NULL : twin, &made), argument,
                        "second is NULL");
    expect_common_error(comm, plait_map_factor(map, NULL, &made), argument, "places is NULL");
    expect_common_error(comm, plait_map_addresses(map, NULL), argument, "from is NULL");
    expect_error(plait_map_gather(NULL, PLAIT_DOUBLE, 1, v, w), argument, "the map is NULL");
    expect(!plan && !made && w[0] == -1);

    expect_ok(plait_map_gather(map, PLAIT_DOUBLE, 1, v, w));
    expect(w[0] == next_rank(comm) && w[1] == -1);
    plait_map_free(map);
    plait_map_free(twin);
    plait_map_free(empty);
}

static void wrong_permutations_fail_everywhere(MPI_Comm comm)
{
    const int64_t wrong = rank_in(comm) == 1;
    plait_mesh *const mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 3, 4, 1));
    const int64_t same[] = {2, 1, 0, 0};
    expect_common_error(comm, plait_permute(PLAIT_ROWS, (int64_t[]){0, 1, 2 + wrong}, a, a),
                        PLAIT_ERR_ARGUMENT, "indices[2] is 3, but src has 3 rows (on rank 1)");
    expect_common_error(comm, plait_permute(PLAIT_COLS, (int64_t[]){1, 0, 2 + wrong, 3}, a, a),
                        PLAIT_ERR_MISMATCH, "the indices");
    expect_common_error(comm, plait_permute(PLAIT_ROWS, same, a, plait_cols(a, 0, 2)),
                        PLAIT_ERR_ARGUMENT, "src has 4 columns, but dst has 2");
    expect_common_error(comm, plait_permute(PLAIT_ROWS, same, plait_upper(a, 0), a),
                        PLAIT_ERR_ARGUMENT, "trapezoid");
    expect_common_error(comm, plait_permute(PLAIT_ROWS, NULL, a, a), PLAIT_ERR_ARGUMENT,
                        "indices is NULL");
    expect_common_error(comm, plait_permute((plait_along)0, same, a, a), PLAIT_ERR_ARGUMENT,
                        "along is 0");
    expect_equal(misnumbered(a), 0);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_rank_may_have_no_neighbours, RANKS(3), every_transport),
        TEST(repeats_travel_once, RANKS(3), without_shared_memory),
        TEST(few_neighbours_take_few_messages, RANKS(8), without_shared_memory),
        TEST(a_few_particles_take_two_messages, RANKS(2), without_shared_memory),
        TEST(entries_that_stay_are_not_touched, RANKS(1) | RANKS(3), every_transport),
        TEST(wrong_labels_and_positions_are_named, RANKS(3), default_settings),
        TEST(a_failed_rebinding_keeps_the_arrays, RANKS(2), default_settings),
        TEST(a_permutation_narrows_only_what_fits, RANKS(2), default_settings),
        TEST(sums_repeat_despite_delays, RANKS(4), every_transport),
        TEST(special_values_survive_combining, RANKS(1), every_kernel_set),
        TEST(sizes_are_64_bit, RANKS(2), default_settings),
        TEST(started_plans_end_in_any_order, RANKS(3), default_settings),
        TEST(wrong_addresses_are_named, RANKS(3), default_settings),
        TEST(only_injections_replace_and_only_bijections_invert, RANKS(3), default_settings),
        TEST(wrong_moves_fail_everywhere, RANKS(3), every_transport),
        TEST(wrong_permutations_fail_everywhere, RANKS(3), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
