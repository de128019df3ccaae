/* Machines that grant little: no shared memory, small limits, and less memory than they seem to. */
#include "faults/system.h"
#include "oracle/numbered.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIDE = 384, MIB = 1 << 20 }; /* a quarter of such a matrix is worth sharing */

/* From a new communicator's first use to its end, with a pull, a push and a buffered copy. */
static plait_status live_a_life(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(parent, &comm);
    plait_mesh *mesh = NULL;
    plait_array a = {0};
    plait_array b = {0};
    plait_status status = plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh);
    if (status == PLAIT_OK)
        status = plait_array_create(in_blocks(mesh, SIDE, SIDE, SIDE / 2), PLAIT_DOUBLE, &a);
    if (status == PLAIT_OK)
        status = plait_array_create(in_blocks(mesh, SIDE, SIDE, 64), PLAIT_DOUBLE, &b);
    for (int wrapped = 0; wrapped < 3 && status == PLAIT_OK; wrapped++) {
        number_entries(a);
        expect_ok(plait_fill(b, SENTINEL));
        status = plait_copy(wrapped > 0 ? plait_wrap(a.dist, a.type, a.data, a.col_stride) : a,
                            wrapped > 1 ? plait_wrap(b.dist, b.type, b.data, b.col_stride) : b);
        expect_equal(status == PLAIT_OK ? misnumbered(b) : local_size(b) - count_of(b, SENTINEL),
                     0);
    }
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
    MPI_Comm_free(&comm);
    return status;
}

static void expect_a_silent_life(MPI_Comm comm)
{
    const holdings before = held_now();
    FILE *capture = tmpfile();
    const int streams[] = {STDOUT_FILENO, STDERR_FILENO};
    FILE *saved[2];
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        saved[i] = fdopen(dup(streams[i]), "w");
        dup2(fileno(capture), streams[i]);
    }
    const plait_status status = live_a_life(comm);
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        dup2(fileno(saved[i]), streams[i]);
        fclose(saved[i]);
    }
    expect_ok(status);
    expect_equal(lseek(fileno(capture), 0, SEEK_END), 0);
    fclose(capture);
    expect_no_leak_since(before);
}

/* Returns how many steps there were. */
static int fail_each_step(MPI_Comm comm, step_kinds kind)
{
    const int victim = size_of(comm) - 1;
    for (int step = 0;; step++) {
        describe_case("step %d", step);
        const holdings before = held_now();
        if (rank_in(comm) == victim)
            fail_steps(kind, step, 1);
        const plait_status status = live_a_life(comm);
        int failed = stop_failing() != NULL;
        MPI_Bcast(&failed, 1, MPI_INT, victim, comm);
        int worst = (int)status;
        MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, comm);
        if (kind == SHARING_STEPS || !failed || worst == PLAIT_OK)
            expect_ok(status);
        else
            expect_common_error(comm, status, PLAIT_ERR_MEMORY, "no memory left");
        expect_no_leak_since(before);
        if (!failed)
            return step;
    }
}

static void each_step_of_sharing_fails(MPI_Comm comm)
{
    expect(fail_each_step(comm, SHARING_STEPS) >= 14);
}

static void each_allocation_of_a_first_use_fails(MPI_Comm comm)
{
    expect(fail_each_step(comm, MEMORY_STEPS) >= 10);
}

static void sharing_is_refused(MPI_Comm comm)
{
    for (int refusers = 1; refusers <= size_of(comm); refusers += size_of(comm) - 1) {
        if (rank_in(comm) < refusers)
            fail_steps(SHARING_STEPS, 0, INT32_MAX);
        expect_a_silent_life(comm);
        expect((stop_failing() != NULL) == (rank_in(comm) < refusers));
    }
}

/* So the size of /dev/shm does not matter, and nothing can be left behind. */
static void shared_memory_has_no_name(MPI_Comm comm)
{
    const holdings before = held_now();
    expect_a_silent_life(comm);
    expect(held_now().shared_mappings > before.shared_mappings);
    expect_equal(held_now().named_mappings, 0);
}

/* Passing `ulimit -f` raises a signal. The limits stop the shared buffers, an array, and nothing.
 */
static void files_may_not_grow(MPI_Comm comm)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    for (rlim_t limit = 4 * MIB; limit <= 6 * MIB; limit += MIB / 2) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max});
        const plait_status status = live_a_life(comm);
        setrlimit(RLIMIT_FSIZE, &usual);
        expect_ok(status);
    }
}

/* ---- Too little memory ---- */

static void expect_room_for(plait_mesh *mesh, int64_t mebibytes, bool fits)
{
    plait_array a;
    const plait_status status =
        plait_array_create(plait_multiscalar(mesh, 0, 0, MIB, mebibytes), PLAIT_BYTE, &a);
    if (fits)
        expect_ok(status);
    else
        expect_error(status, PLAIT_ERR_MEMORY, "which has 20 MiB free");
    plait_array_free(&a);
}

static void limits_of_containers_and_jobs_count(MPI_Comm comm)
{
    static const char *const machines[][13] = {
        {"/proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable:   20480 kB\n"},
        {"/proc/self/cgroup", "0::/\n", "/sys/fs/cgroup/memory.max", "31457280\n",
         "/sys/fs/cgroup/memory.stat", "anon 5242880\nfile 99999999\nshmem 5242880\n"},
        {"/proc/self/cgroup", "0::/job/step/task\n", "/sys/fs/cgroup/job/step/task/memory.max",
         "max\n", "/sys/fs/cgroup/job/step/memory.max", "99999999\n",
         "/sys/fs/cgroup/job/memory.max", "20971520\n"},
        {"/proc/self/cgroup", "5:cpu:/\n4:memory:/job/step\n0::/\n",
         "/sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n",
         "/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "31457280\n",
         "/sys/fs/cgroup/memory/job/memory.stat", "rss 0\ntotal_rss 10485760\ntotal_shmem 0\n"}};
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    for (int i = 0; i < COUNT(machines); i++) {
        describe_case("machine %d", i);
        pretend_files(machines[i]);
        expect_room_for(mesh, 20, true);
        expect_room_for(mesh, 21, false);
    }
    pretend_files((const char *[]){NULL});
    expect_room_for(mesh, 21, true);
    pretend_files(NULL);
    plait_mesh_free(mesh);
}

/* Each call would need 64 MiB on rank 0, where 20 are free. The operands are never touched. */
static void what_would_not_fit_is_refused(MPI_Comm comm)
{
    enum { BYTES = 64 * MIB, SLOTS = BYTES / sizeof(plait_address) };
    const bool first = rank_in(comm) == 0;
    char *data = allocate(2, BYTES);
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const plait_array square =
        plait_wrap(plait_multiscalar(mesh, 0, 0, 8192, 8192), PLAIT_BYTE, data, 8192);
    plait_map *twice = NULL;
    plait_map *sparse = NULL;
    expect_ok(plait_map_create(comm, 1, 2 * first, (plait_address[]){{1, 0}, {1, 0}}, &twice));
    expect_ok(plait_map_create(comm, SLOTS, 0, NULL, &sparse));
    plait_mail mail;
    void *block = NULL;

    pretend_files((const char *[]){"/proc/meminfo", "MemAvailable: 20480 kB\n", NULL});
    const plait_status refusal = PLAIT_ERR_MEMORY;
    expect_common_error(comm, plait_copy(plait_transposed(square), square), refusal, "overlaps");
    expect_common_error(comm, plait_exchange(comm, 1, &(plait_message){0, BYTES / 2, data}, &mail),
                        refusal, "the messages");
    expect_common_error(comm,
                        plait_alltoall_allocate(comm, PLAIT_BYTE, data, (int64_t[]){BYTES / 2, 0},
                                                NULL, &block, NULL, NULL),
                        refusal, "the parts");
    expect_common_error(comm, plait_map_gather(twice, PLAIT_BYTE, BYTES, data, data), refusal,
                        "buffers");
    expect_common_error(comm, plait_map_addresses(sparse, NULL), refusal, "the map");
    pretend_files(NULL);

    plait_map_free(twice);
    plait_map_free(sparse);
    plait_mesh_free(mesh);
    free(data);
}

/* Lets the process grow by so much, as `ulimit -v` would. Returns the limit that it had. */
static struct rlimit cap_growth(rlim_t bytes)
{
    char pages[100] = "";
    FILE *figures = fopen("/proc/self/statm", "r");
    expect(figures && fgets(pages, sizeof pages, figures) && fclose(figures) == 0);
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    const rlim_t now = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    expect_equal(setrlimit(RLIMIT_AS, &(struct rlimit){now + bytes, usual.rlim_max}), 0);
    return usual;
}

/* On the real machine. A refusal that came late would meet the cap, or the time limit. */
static void absurd_sizes_are_refused(MPI_Comm comm)
{
    const int64_t sides[] = {INT64_C(1) << 22, INT64_C(1) << 32, INT64_C(1) << 60};
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    double entry = 0;
    const struct rlimit usual = cap_growth(128 * MIB);
    for (int i = 0; i < COUNT(sides); i++) {
        const int64_t n = sides[i];
        const plait_dist dists[] = {
            in_blocks(mesh, n, n, 1), plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, n, n),
            plait_tiled(mesh, 1, (int64_t[]){0, n}, 1, (int64_t[]){0, n}, (int[]){1})};
        plait_array a;
        for (int k = 0; k < COUNT(dists); k++)
            expect_common_error(comm, plait_array_create(dists[k], PLAIT_COMPLEX_DOUBLE, &a),
                                PLAIT_ERR_MEMORY, "MiB on one machine");
        a = plait_wrap(dists[0], PLAIT_DOUBLE, &entry, n);
        if (i > 0)
            expect_common_error(comm, plait_copy(a, a), PLAIT_ERR_ARGUMENT, "than any memory");

        /* Without entries, any length is quick. */
        expect_ok(plait_array_create(in_blocks(mesh, 0, n, 1), PLAIT_COMPLEX_DOUBLE, &a));
        const plait_array b = plait_wrap(in_blocks(mesh, n, 0, 3), a.type, &entry, INT64_MAX);
        expect_ok(plait_add(2, plait_cols(a, n / 2, n / 2), 1,
                            plait_transposed(plait_rows(b, n / 2, n / 2))));
        expect_ok(plait_fill(a, 1));
        plait_array_free(&a);
    }
    plait_array past_the_cap;
    expect_common_error(
        comm,
        plait_array_create(plait_multiscalar(mesh, 0, 1, MIB, 256), PLAIT_BYTE, &past_the_cap),
        PLAIT_ERR_MEMORY, "no memory left for the array (on rank 1)");
    setrlimit(RLIMIT_AS, &usual);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const sharing[] = {"PLAIT_SHARED_MEMORY=1",
                                          "PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=2", NULL};
    static const char *const one_node[] = {"PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=4", NULL};
    const test tests[] = {
        TEST(each_step_of_sharing_fails, RANKS(4), sharing),
        TEST(each_allocation_of_a_first_use_fails, RANKS(2), every_transport),
        TEST(sharing_is_refused, RANKS(4), sharing),
        TEST(shared_memory_has_no_name, RANKS(4), sharing),
        TEST(files_may_not_grow, RANKS(2), one_node),
        TEST(limits_of_containers_and_jobs_count, RANKS(2), default_settings),
        TEST(what_would_not_fit_is_refused, RANKS(2), default_settings),
        TEST(absurd_sizes_are_refused, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
