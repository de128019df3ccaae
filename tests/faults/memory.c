/* Shared memory is the program's own: it comes back when freed, and survives the program's forks.
 */
#include "faults/system.h"
#include "mesh/mesh.h"
#include "oracle/numbered.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Forks ---- */

/* What a child might do, up to its destructors. Returns whether all went as it should. */
static bool act_as_child(plait_mesh *mesh, plait_array *a, plait_array *b, plait_plan *plan,
                         char *raw)
{
    const bool inherited = misnumbered(*a) == 0 && raw[0] == 7;
    raw[0] = 1;
    const bool written = plait_fill(*a, 1) == PLAIT_OK && count_of(*a, 1) == local_size(*a);
    const bool refused = plait_copy(*a, *b) == PLAIT_ERR_MPI && strstr(plait_last_error(), "fork");
    plait_plan_free(plan);
    FREE_ARRAYS(a, b);
    plait_deallocate(raw);
    plait_mesh_free(mesh);
    return inherited && written && refused;
}

static void a_child_changes_nothing(MPI_Comm comm)
{
    for (int64_t side = 200; side <= 1000; side += 800) {
        plait_mesh *mesh = new_mesh(comm, 1, 2);
        plait_array a = numbered(in_blocks(mesh, side, side, 10));
        plait_array b = blank(in_blocks(mesh, side, side, 100));
        void *raw = NULL;
        plait_plan *plan = NULL;
        expect_ok(plait_allocate(mesh, MIB, &raw));
        *(char *)raw = 7;
        expect_ok(plait_plan_copy(a, b, &plan));
        expect_ok(plait_start(plan));
        const pid_t child = fork();
        if (child == 0)
            _exit(act_as_child(mesh, &a, &b, plan, raw) ? EXIT_SUCCESS : EXIT_FAILURE);
        int outcome = -1;
        expect_equal(waitpid(child, &outcome, 0), child);
        expect_equal(outcome, 0);
        expect_ok(plait_wait(plan));
        expect_equal(misnumbered(a) + misnumbered(b), 0);
        expect_equal(*(char *)raw, 7);
        expect_ok(plait_fill(b, SENTINEL));
        expect_ok(plait_copy(a, b));
        expect_equal(misnumbered(b), 0);
        plait_plan_free(plan);
        FREE_ARRAYS(&a, &b);
        plait_deallocate(raw);
        plait_mesh_free(mesh);
    }
}

/* ---- Mappings ---- */

static void copy_between_new_arrays(plait_mesh *from, plait_mesh *to)
{
    plait_array a = numbered(in_blocks(from, 512, 1024, 256));
    plait_array b = blank(in_blocks(to, 512, 1024, 512));
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    FREE_ARRAYS(&a, &b);
}

/* Without a limit, only the arrays that a neighbour frees later than the caller may linger. */
static void freed_arrays_do_not_stay_mapped(MPI_Comm comm)
{
    plait_mesh *both = new_mesh(comm, 1, 2);
    plait_mesh *first = mesh_from(comm, 0, 1, 1);
    plait_mesh *second = mesh_from(comm, 1, 1, 1);
    const node *const here = &both->context->node;
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    for (int limited = 0; limited < 2; limited++) {
        const rlim_t far = (rlim_t)1 << 50U;
        if (limited && usual.rlim_cur > far)
            setrlimit(RLIMIT_AS, &(struct rlimit){far, usual.rlim_max});
        const int64_t before = held_now().shared_mappings;
        for (int i = 0; i < 4; i++) {
            copy_between_new_arrays(i % 2 ? both : first, i % 2 ? both : second);
            expect(here->mapped_bytes <= (limited ? 0 : 4 * MIB));
        }
        int64_t made = held_now().shared_mappings - before;
        MPI_Allreduce(MPI_IN_PLACE, &made, 1, MPI_INT64_T, MPI_SUM, comm);
        expect(made > 12); /* so many are the ranks' own */
    }
    setrlimit(RLIMIT_AS, &usual);
    plait_mesh_free(both);
    plait_mesh_free(first);
    plait_mesh_free(second);
}

/* Rank 1 reaches into more of rank 0's arenas than it may keep, or than the log of releases has
 * room for. */
static void what_is_reached_lasts_for_the_stage(MPI_Comm comm)
{
    enum { ARENAS = KEPT_MAPPINGS + 1, KEPT = 2 * LOGGED_RELEASES };
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    node *const here = &mesh->context->node;
    const bool owning = rank_in(comm) == 0;
    memory_block *memory = allocate(ARENAS, sizeof *memory);
    shared_address *addresses = allocate(ARENAS, sizeof *addresses);
    byte **reached = allocate(ARENAS, sizeof *reached);
    here->heap.placement = PAGES_BY_FIRST_TOUCH; /* so that untouched pages cost nothing */
    for (int i = 0; owning && i < ARENAS; i++) {
        memory[i] = plait_node_allocate(here, 2 * MIB);
        memory[i].data[5] = (byte)i;
        addresses[i] = (shared_address){memory[i].offset, memory[i].bytes, 5};
    }
    MPI_Bcast(addresses, ARENAS * sizeof *addresses, MPI_BYTE, 0, comm);
    for (int count = ARENAS; !owning && count >= KEPT; count = count > KEPT ? KEPT : 0) {
        for (int i = 0; i < count; i++)
            reached[i] = plait_node_reach(here, 0, addresses[i]);
        for (int i = 0; i < count; i++)
            expect(reached[i] && *reached[i] == (byte)i);
        plait_node_release_reached(here);
        expect_equal(here->mappings, count == KEPT ? KEPT : 0);
    }
    MPI_Barrier(comm);
    for (int i = 0; owning && i < ARENAS; i++)
        plait_node_free(here, &memory[i]);
    MPI_Barrier(comm);
    for (int i = 0; i < 2; i++)
        plait_node_release_reached(here);
    expect_equal(here->mappings, 0);
    free(memory);
    free(addresses);
    free(reached);
    plait_mesh_free(mesh);
}

static void small_arrays_share_their_mappings(MPI_Comm comm)
{
    enum { ARRAYS = 640 };
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array *all = allocate(ARRAYS, sizeof *all);
    const int64_t before = held_now().shared_mappings;
    for (int i = 0; i < ARRAYS; i++)
        all[i] = (i == 0 ? numbered : blank)(in_blocks(mesh, 64, 128, i % 2 ? 32 : 64));
    for (int i = 1; i < ARRAYS; i++)
        expect_ok(plait_copy(all[i - 1], all[i]));
    const int64_t made = held_now().shared_mappings - before;
    expect(made >= 1 && made <= ARRAYS / 30);

    for (int i = 0; i < ARRAYS; i += 3) {
        const plait_dist dist = all[i].dist;
        plait_array_free(&all[i]);
        expect_ok(plait_array_create(dist, PLAIT_DOUBLE, &all[i]));
    }
    expect_equal(held_now().shared_mappings - before, made);
    for (int i = 0; i < ARRAYS; i++) {
        expect_equal(i % 3 ? misnumbered(all[i]) : local_size(all[i]) - count_of(all[i], 0), 0);
        plait_array_free(&all[i]);
    }
    expect_equal(mesh->context->node.heap.count, 0);
    free(all);
    plait_mesh_free(mesh);
}

static void buffers_take_memory_as_they_are_used(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = numbered(in_blocks(mesh, 16, 16, 2));
    plait_array b = blank(in_blocks(mesh, 16, 16, 8));
    expect_ok(plait_copy(a, b));
    const shared_file *const file = &mesh->context->node.heap.file;
    struct stat status;
    expect_equal(fstat((int)file->address.descriptor, &status), 0);
    expect(file->must_reserve || status.st_blocks * 512 <= 16 * sysconf(_SC_PAGESIZE));
    FREE_ARRAYS(&a, &b);

    /* Busy ones are put on huge pages, with the data that is passing through them. */
    const node *const here = &mesh->context->node;
    expect(file->must_reserve || here->next_review < INT64_MAX);
    double *data = allocate(512 * 512, sizeof *data);
    a = plait_wrap(in_blocks(mesh, 512, 512, 2), PLAIT_DOUBLE, data, 512);
    b = plait_wrap(in_blocks(mesh, 512, 512, 8), PLAIT_DOUBLE, data + 512 * 256, 512);
    number_entries(a);
    for (int i = 0; i < 8; i++) {
        expect_ok(plait_fill(b, SENTINEL));
        expect_ok(plait_copy(a, b));
        expect_equal(misnumbered(b), 0);
    }
    expect_equal(here->next_review, INT64_MAX);
    free(data);
    plait_mesh_free(mesh);
}

/* ---- Raw memory ---- */

static void wraps_of_raw_memory_are_reached(MPI_Comm comm)
{
    enum { SIDE = 512, BYTES = SIDE * SIDE * sizeof(double) };
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const node *const here = &mesh->context->node;
    void *memory = NULL;
    expect_ok(plait_allocate(mesh, BYTES, &memory));
    double *const data = memory;
    expect_equal((uintptr_t)data % 64, 0);
    const plait_array a = plait_wrap(in_blocks(mesh, SIDE, SIDE, 128), PLAIT_DOUBLE, data, SIDE);
    const plait_array b =
        plait_wrap(in_blocks(mesh, SIDE, SIDE, 256), PLAIT_DOUBLE, data + SIDE * SIDE / 2, SIDE);
    expect_equal(count_of(a, 0) + count_of(b, 0), SIDE * SIDE);
    number_entries(a);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    expect_equal(here->mappings, here->size > 1);
    expect_equal(plait_node_find(here, data + 3).start, here->size > 1 ? 3 * sizeof *data : 0);
    expect_equal(plait_node_find(here, &memory).bytes, 0);

    MPI_Barrier(comm); /* or the neighbour may have unmapped it before counting */
    plait_deallocate(data + 1);
    plait_mesh_free(mesh);
    expect_equal(data[1], rank_in(comm) * 128 * SIDE + 1);
    plait_deallocate(memory);
    plait_deallocate(memory);
    plait_deallocate(NULL);
    expect_equal(plait_node_find(here, data).bytes, 0);
}

static void raw_memory_is_refused_with_a_reason(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    void *memory = &mesh;
    const holdings before = held_now();
    expect_error(plait_allocate(NULL, 1, &memory), PLAIT_ERR_ARGUMENT, "the mesh is NULL");
    expect_error(plait_allocate(mesh, -1, &memory), PLAIT_ERR_ARGUMENT, "bytes is -1");
    expect_error(plait_allocate(mesh, 1, NULL), PLAIT_ERR_ARGUMENT, "memory is NULL");
    expect_error(plait_allocate(mesh, INT64_C(1) << 59U, &memory), PLAIT_ERR_MEMORY, "no memory");
    for (int step = 0; step < 2; step++) {
        fail_steps(MEMORY_STEPS, step, 1);
        expect_error(plait_allocate(mesh, 8, &memory), PLAIT_ERR_MEMORY, "left for 8 bytes");
        expect(stop_failing() && !memory);
    }
    expect_ok(plait_allocate(mesh, 0, &memory));
    plait_deallocate(memory);
    expect_no_leak_since(before);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const sharing[] = {"PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=2", NULL};
    const test tests[] = {
        TEST(a_child_changes_nothing, RANKS(2), sharing),
        TEST(freed_arrays_do_not_stay_mapped, RANKS(2), sharing),
        TEST(what_is_reached_lasts_for_the_stage, RANKS(2), sharing),
        TEST(small_arrays_share_their_mappings, RANKS(2), sharing),
        TEST(buffers_take_memory_as_they_are_used, RANKS(2), sharing),
        TEST(wraps_of_raw_memory_are_reached, RANKS(2), every_transport),
        TEST(raw_memory_is_refused_with_a_reason, RANKS(1), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
