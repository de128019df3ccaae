/* Cases that need about 5 GB or many rounds: `make check-large`. */
#include "oracle/numbered.h"

#include <stdlib.h>
#include <string.h>

/* A figure of this process in bytes, such as "RssAnon:". */
static int64_t memory_figure(const char *name)
{
    FILE *status = fopen("/proc/self/status", "r");
    int64_t kilobytes = -1;
    for (char line[200]; status && fgets(line, sizeof line, status);)
        if (strncmp(line, name, strlen(name)) == 0)
            kilobytes = strtoll(line + strlen(name), NULL, 10);
    if (status)
        fclose(status);
    expect(kilobytes >= 0);
    return 1024 * kilobytes;
}

/* The user's own memory, numbered or full of SENTINEL. */
static plait_array own(plait_dist dist, bool with_numbers)
{
    int64_t rows = plait_local_rows(dist);
    void *data = allocate(rows * plait_local_cols(dist), sizeof(double));
    plait_array a = plait_wrap(dist, PLAIT_DOUBLE, data, rows);
    expect_ok(plait_fill(a, SENTINEL));
    if (with_numbers)
        number_entries(a);
    return a;
}

static void a_share_of_more_than_2_gib(MPI_Comm comm)
{
    enum { N = 16400 };
    plait_mesh *mesh = new_mesh(comm, 2, 2);
    plait_array a = own(in_blocks(mesh, N, N, 64), true);
    plait_array b = own(plait_multiscalar(mesh, 0, 0, N, N), false);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    if (rank_in(comm) == 0)
        expect_equal(((const double *)b.data)[(int64_t)N * N - 1], 268959999);
    free(a.data);
    free(b.data);
    plait_mesh_free(mesh);
}

/* A started plan posts all of it at once. */
static void a_message_of_more_than_2_gib(MPI_Comm comm)
{
    enum { N = 270000000 };
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = own(plait_multiscalar(mesh, 0, 0, N, 1), true);
    plait_array b = own(plait_multiscalar(mesh, 0, 1, N, 1), false);
    plait_plan *plan = NULL;
    plait_plan_info info = {0};
    expect_ok(plait_plan_copy(a, b, &plan));
    expect_ok(plait_start(plan));
    expect_ok(plait_wait(plan));
    expect_ok(plait_plan_get_info(plan, &info));
    expect_equal(info.total_bytes_sent + info.total_bytes_received, 8L * N);
    expect_equal(misnumbered(b), 0);
    plait_plan_free(plan);
    free(a.data);
    free(b.data);
    plait_mesh_free(mesh);
}

static void scratch_stays_within_its_limit(MPI_Comm comm)
{
    enum { N = 8192, LIMIT = 8 << 20, OTHER_GROWTH = 4 << 20, SLOTS_ON_ONE_NODE = 9 << 19 };
    plait_mesh *tall = new_mesh(comm, 4, 1);
    plait_mesh *wide = new_mesh(comm, 1, 4);
    plait_options options = plait_get_options(tall);
    options.scratch_limit = LIMIT;
    expect_ok(plait_set_options(tall, options));
    plait_array a = own(in_blocks(tall, N, N, 64), true);
    plait_array b = own(in_blocks(wide, N, N, 64), false);

    /* Starts the peak of resident memory afresh. */
    FILE *reset = fopen("/proc/self/clear_refs", "w");
    expect(reset && fputs("5", reset) >= 0 && fclose(reset) == 0);
    int64_t before = memory_figure("VmHWM:");
    int64_t shared_before = memory_figure("RssShmem:");
    plait_plan *plan = NULL;
    plait_plan_info info = {0};
    expect_ok(plait_plan_copy(a, b, &plan));
    expect_ok(plait_plan_get_info(plan, &info));
    expect_ok(plait_run(plan));
    /* The slots are there already, but count as resident in each rank that touches their pages. */
    int64_t mapped = memory_figure("RssShmem:") - shared_before;
    int64_t growth = memory_figure("VmHWM:") - before - mapped;
    expect_that(mapped <= 4 * SLOTS_ON_ONE_NODE, "mapped %lld bytes", (long long)mapped);
    expect(info.scratch <= LIMIT);
    expect_that(growth <= info.scratch + OTHER_GROWTH, "grew by %lld bytes", (long long)growth);
    expect_equal(misnumbered(b), 0);
    plait_plan_free(plan);
    free(a.data);
    free(b.data);
    plait_mesh_free(tall);
    plait_mesh_free(wide);
}

/* More rounds than MPI has communicators. */
static void seventy_thousand_meshes(MPI_Comm comm)
{
    int64_t settled = 0;
    for (int round = 0; round < 70000; round++) {
        plait_template t = {new_mesh(comm, 1, 2), 3};
        plait_array x = numbered(plait_multivector(t, 20, 1, 0));
        plait_array y = blank(plait_projected(t, PLAIT_ONTO_COL, PLAIT_ALL, 20, 1, 0));
        plait_plan *plan = NULL;
        expect_ok(plait_plan_copy(x, y, &plan));
        expect_ok(plait_run(plan));
        expect_equal(misnumbered(y), 0);
        plait_plan_free(plan);
        FREE_ARRAYS(&x, &y);
        plait_mesh_free(t.mesh);
        if (round == 5000)
            settled = memory_figure("RssAnon:");
    }
    expect(memory_figure("RssAnon:") - settled < 1 << 20);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(a_share_of_more_than_2_gib, RANKS(4), every_transport),
        TEST(a_message_of_more_than_2_gib, RANKS(2), without_shared_memory),
        TEST(scratch_stays_within_its_limit, RANKS(4), every_transport),
        TEST(seventy_thousand_meshes, RANKS(2), every_transport),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
