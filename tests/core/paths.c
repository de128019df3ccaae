/* Which way the data really takes, so that a silent fallback fails. */
#include "core/watch.h"
#include "oracle/numbered.h"

#include <stdlib.h>
#include <string.h>

static plait_array on_the_heap(plait_dist dist)
{
    const int64_t rows = plait_local_rows(dist);
    return plait_wrap(dist, PLAIT_DOUBLE, allocate(rows * plait_local_cols(dist), sizeof(double)),
                      rows);
}

/* Copies by a plan, which must print these words of its strategy and none of the other paths. */
static void expect_strategy(plait_array src, plait_array dst, const char *words)
{
    static const char *const paths[] = {"by MPI", "buffered", "pulled", "pushed", "streamed"};
    describe_case("%s", words);
    number_entries(src);
    expect_ok(plait_fill(dst, SENTINEL));
    plait_plan *plan = NULL;
    char before[400] = "";
    char after[400] = "";
    expect_ok(plait_plan_copy(src, dst, &plan));
    plait_plan_describe(plan, before, sizeof before);
    watch = (mpi_watch){0};
    expect_ok(plait_run(plan));
    plait_plan_describe(plan, after, sizeof after);
    expect_text(before, after);
    expect_that(strstr(after, words), "%s", after);
    for (int i = 0; i < COUNT(paths); i++)
        expect_that(!strstr(after, paths[i]) == !strstr(words, paths[i]), "%s", after);
    expect_equal(watch.sends > 0, strstr(words, "by MPI") != NULL);
    expect_equal(misnumbered(dst), 0);
    plait_plan_free(plan);
}

static void neighbours_copy_once_where_they_can(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const plait_dist from = in_blocks(mesh, 300, 300, 20), to = in_blocks(mesh, 300, 300, 50);
    plait_array shared[] = {blank(from), blank(to)};
    const plait_array own[] = {on_the_heap(from), on_the_heap(to)};
    expect_strategy(own[0], own[1], "buffered");
    expect_strategy(shared[0], own[1], "pulled");
    expect_strategy(own[0], shared[1], "pushed");
    expect_strategy(shared[0], shared[1], "pulled");
    void *raw = NULL;
    expect_ok(plait_allocate(mesh, 8 * 300 * plait_local_cols(from), &raw));
    expect_strategy(plait_wrap(from, PLAIT_DOUBLE, raw, 300), own[1], "pulled");
    plait_deallocate(raw);
    free(own[0].data);
    free(own[1].data);
    FREE_ARRAYS(&shared[0], &shared[1]);
    plait_mesh_free(mesh);
}

static bool has_shuffles(void)
{
#ifdef __x86_64__
    return !getenv("PLAIT_SIMD") && __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

static void large_targets_are_streamed(MPI_Comm comm)
{
    enum { N = 1400 };
    plait_mesh *mesh = new_mesh(comm, 2, 1);
    const bool shares = !getenv("PLAIT_SHARED_MEMORY");
    const plait_array a = on_the_heap(in_blocks(mesh, N, N, 64));
    const plait_array long_runs = on_the_heap(in_blocks(mesh, N, N, 96));
    const plait_array short_runs = on_the_heap(in_blocks(mesh, N, N, 1));
    expect_strategy(a, long_runs,
                    shares ? "buffered, interleaved, streamed" : "by MPI, interleaved, streamed");
    char words[64];
    (void)snprintf(words, sizeof words, "%s, %s, streamed", shares ? "buffered" : "by MPI",
                   has_shuffles() ? "shuffled" : "through tiles");
    expect_strategy(short_runs, a, words);
    free(a.data);
    free(long_runs.data);
    free(short_runs.data);
    plait_mesh_free(mesh);
}

static void a_short_call_sends_one_message_to_each_rank(MPI_Comm comm)
{
    plait_template t = {new_mesh(comm, 0, 0), 2};
    plait_array x = numbered(plait_multivector(t, 50, 2, 0));
    const plait_dist targets[] = {in_blocks(t.mesh, 50, 2, 7),
                                  plait_multiscalar(t.mesh, PLAIT_ALL, PLAIT_ALL, 50, 2)};
    for (int i = 0; i < COUNT(targets); i++) {
        plait_array y = blank(targets[i]);
        watch = (mpi_watch){0};
        expect_ok(plait_copy(x, y));
        expect_equal(watch.sends, size_of(comm) - 1);
        expect_equal(watch.allgathers, 0);
        expect_equal(misnumbered(y), 0);
        watch = (mpi_watch){0};
        expect_ok(plait_reduce(y, PLAIT_MAX, x));
        expect_equal(watch.sends, size_of(comm) - 1);
        expect_equal(misnumbered(x), 0);
        plait_array_free(&y);
    }
    plait_array_free(&x);
    plait_mesh_free(t.mesh);
}

/* Rank 0 sends 6 MB and rank 1 under 1, so over TCP only one direction is cut into segments. */
static void a_long_started_transfer_goes_in_long_messages(MPI_Comm comm)
{
    static const int64_t from[] = {0, 800000, 1000000}, to[] = {0, 50000, 900000, 1000000};
    plait_mesh *mesh = new_mesh(comm, 2, 1);
    const plait_array a =
        on_the_heap(plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, 2, from, NULL),
                                 plait_whole(1), PLAIT_ALL, PLAIT_ALL));
    const plait_array b =
        on_the_heap(plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, 3, to, (int[]){0, 1, 0}),
                                 plait_whole(1), PLAIT_ALL, PLAIT_ALL));
    number_entries(a);
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(a, b, &plan));
    watch = (mpi_watch){0};
    expect_ok(plait_start(plan));
    expect_ok(plait_wait(plan));
    expect_that(rank_in(comm) == 1 || (watch.sends > 0 && watch.sends < 20), "%d sends",
                (int)watch.sends);
    expect_equal(misnumbered(b), 0);
    plait_plan_free(plan);
    free(a.data);
    free(b.data);
    plait_mesh_free(mesh);
}

/* The steps of an unblocked algorithm. With `shifted`, rank 0's target starts one entry into its
 * source, so that it alone must plan in full. */
static void equal_layouts_move_in_one_message(MPI_Comm comm)
{
    enum { N = 23 };
    plait_mesh *mesh = new_mesh(comm, 0, 1);
    const plait_dist dist = in_blocks(mesh, N, 2, 3);
    const int64_t rows = plait_local_rows(dist);
    double *const room = allocate(4 * rows + 1, sizeof *room);
    const plait_array a = plait_wrap(dist, PLAIT_DOUBLE, room, rows);
    for (int step = 0; step < 2 * N; step++) {
        const int64_t first = step / 2;
        const bool shifted = step % 2 && rank_in(comm) == 0;
        const plait_array b = plait_wrap(dist, PLAIT_DOUBLE, room + (shifted ? 1 : 2 * rows), rows);
        const plait_array from = plait_rows(a, first, N - first);
        const plait_array to = plait_rows(b, first, N - first);
        describe_case("from row %d, %s", (int)first, shifted ? "overlapping" : "apart");
        expect_ok(plait_fill(b, SENTINEL));
        number_entries(a);
        watch = (mpi_watch){0};
        expect_ok(plait_add(2, from, 0, to));
        expect(watch.sends < size_of(comm));
        for (int64_t i = 0; i < 2 * N; i++)
            if (i % N >= first || !shifted)
                expect_entry(b, i % N, i / N, i % N >= first ? 2.0 * (double)i : SENTINEL);
    }
    plait_array b = blank(dist);
    const int64_t first = rank_in(comm) == 0;
    expect_common_error(comm, plait_copy(plait_rows(a, first, 9), plait_rows(b, first, 9)),
                        PLAIT_ERR_MISMATCH, "src");
    expect_equal(count_of(b, SENTINEL), local_size(b));
    plait_array_free(&b);
    free(room);
    plait_mesh_free(mesh);
}

/* The copy that docs/architecture.md follows. */
static void the_worked_example(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 2, 1);
    plait_array a = numbered(in_blocks(mesh, 8, 1, 1));
    plait_array b = blank(in_blocks(mesh, 8, 1, 4));
    plait_plan *plan = NULL;
    char text[400] = "";
    expect_ok(plait_plan_copy(a, b, &plan));
    plait_plan_describe(plan, text, sizeof text);
    expect_that(strstr(text, "exchange: sends 16 bytes in 1 messages to 1 peers, receives 16 bytes "
                             "from 1, keeps 16"),
                "%s", text);
    plait_plan_free(plan);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

/* The others' data has left by the time that they hear of the fault. */
static void a_failed_call_leaves_no_data_behind(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    plait_array stale = blank(in_blocks(mesh, 9, 24, 1));
    plait_array a = numbered(stale.dist);
    plait_array b = blank(in_blocks(mesh, 9, 24, 4));
    for (int round = 0; round < 4 * size_of(comm); round++) {
        const bool odd = rank_in(comm) == round % size_of(comm);
        number_entries(b);
        if (round / size_of(comm) % 2)
            expect_common_error(comm, plait_copy(stale, odd ? plait_rows(b, 0, 8) : b),
                                PLAIT_ERR_ARGUMENT, "shapes differ");
        else
            expect_common_error(comm, plait_add(odd ? 2 : 1, stale, 0, b), PLAIT_ERR_MISMATCH,
                                "alpha");
        expect_equal(misnumbered(b), 0);
        expect_ok(plait_fill(b, 0));
        expect_ok(plait_copy(a, b));
        expect_equal(misnumbered(b), 0);
    }
    FREE_ARRAYS(&stale, &a, &b);
    plait_mesh_free(mesh);
}

static void append_digits(void *left, const void *right, void *calls)
{
    int64_t *const a = left;
    const int64_t *const b = right;
    a[0] = a[0] * b[1] + b[0];
    a[1] *= b[1];
    ++*(int *)calls;
}

/* Each rank's part is its rank as a digit, which shows the order. */
static void parts_are_combined_in_the_agreement(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    const plait_operand x = {"x", plait_wrap(in_blocks(mesh, 0, 0, 1), PLAIT_DOUBLE, NULL, 0),
                             false};
    int64_t digits[] = {rank_in(comm), 10};
    int64_t want = 0;
    int calls = 0;
    for (int rank = 0; rank < size_of(comm); rank++)
        want = 10 * want + rank;
    const plait_partial part = {digits, sizeof digits, append_digits, &calls};
    const plait_status verdict =
        rank_in(comm) == 1 ? plait_fail(PLAIT_ERR_NUMERIC, "no") : PLAIT_OK;
    expect_common_error(comm, plait_agree_and_combine("dot", 1, &x, 0, NULL, verdict, part, NULL),
                        PLAIT_ERR_NUMERIC, "dot: no");
    expect_equal(digits[0], rank_in(comm));
    watch = (mpi_watch){0};
    expect_ok(plait_agree_and_combine("dot", 1, &x, 0, NULL, PLAIT_OK, part, NULL));
    expect_equal(digits[0], want);
    expect(watch.sends < size_of(comm));
    plait_mesh_free(mesh);
}

/* Some MPIs choose an algorithm by the displacements, and hang if the ranks choose differently. */
static void allgathers_have_equal_displacements(MPI_Comm comm)
{
    plait_template t = {new_mesh(comm, 1, 0), 16};
    plait_array x = numbered(plait_multivector(t, 16 * size_of(comm) - 20, 1, 0));
    plait_array y = blank(plait_multiscalar(t.mesh, PLAIT_ALL, PLAIT_ALL, x.dist.rows, 1));
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(x, y, &plan));
    watch = (mpi_watch){0};
    expect_ok(plait_run(plan));
    expect_equal(watch.allgathers, 1);
    int64_t extremes[] = {watch.displacements, -watch.displacements};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT64_T, MPI_MAX, comm);
    expect(extremes[0] > 0 && extremes[0] == -extremes[1]);
    expect_equal(misnumbered(y), 0);
    plait_plan_free(plan);
    FREE_ARRAYS(&x, &y);
    plait_mesh_free(t.mesh);
}

/* Rank 0 owes thin pieces to two neighbours, one of whom first waits for a rank on another node. */
static void thin_transfers_between_neighbours_complete(MPI_Comm comm)
{
    static const int64_t cuts[] = {0, 10, 1510, 400000, 800000, 800010, 1200000, 1600000};
    static const int owners[] = {1, 2, 0, 1, 1, 2, 3};
    plait_mesh *mesh = new_mesh(comm, 4, 1);
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = 64 << 10;
    expect_ok(plait_set_options(mesh, options));
    const plait_array a = on_the_heap(in_blocks(mesh, 1600000, 1, 400000));
    const plait_array b =
        on_the_heap(plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, 7, cuts, owners),
                                 plait_whole(1), PLAIT_ALL, PLAIT_ALL));
    number_entries(a);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    free(a.data);
    free(b.data);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const ways[] = {"", "PLAIT_SHARED_MEMORY=0", "PLAIT_SIMD=none", NULL};
    static const char *const nodes_of_three[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(neighbours_copy_once_where_they_can, RANKS(2), default_settings),
        TEST(large_targets_are_streamed, RANKS(2), ways),
        TEST(a_short_call_sends_one_message_to_each_rank, RANKS(2) | RANKS(6),
             without_shared_memory),
        TEST(a_long_started_transfer_goes_in_long_messages, RANKS(2), default_settings),
        TEST(equal_layouts_move_in_one_message, RANKS(2) | RANKS(3), every_transport),
        TEST(the_worked_example, RANKS(2), default_settings),
        TEST(a_failed_call_leaves_no_data_behind, RANKS(2) | RANKS(4), every_transport),
        TEST(parts_are_combined_in_the_agreement, RANKS(2) | RANKS(5) | RANKS(7), every_transport),
        TEST(allgathers_have_equal_displacements, RANKS(4), without_shared_memory),
        TEST(thin_transfers_between_neighbours_complete, RANKS(4), nodes_of_three),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
