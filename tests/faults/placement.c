/* The program's placement and limits: affinity, NUMA nodes, and a control group for each rank. */
#include "comm/machine.h"
#include "faults/system.h"
#include "mesh/mesh.h"
#include "oracle/numbered.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* ---- CPUs ---- */

static allotment on_cpus(int first, int count, uint32_t cgroup)
{
    allotment made = {.cgroups[CGROUP_CPU].names = {1, 2, cgroup}};
    for (int cpu = first; cpu < first + count; cpu++)
        made.cpus.bits[cpu / 64] |= UINT64_C(1) << (unsigned)(cpu % 64);
    return made;
}

static void expect_share(const allotment *all, int count, int outsiders, int cores, bool crowded)
{
    const cpu_share share = plait_cpu_share(all, count, 0, outsiders, 0);
    expect_equal(share.own.cores, cores);
    expect_equal(share.crowded, crowded);
}

static void ranks_divide_their_cpus(MPI_Comm comm)
{
    (void)comm;
    const allotment apart[] = {on_cpus(0, 8, 3), on_cpus(8, 8, 4)};
    const allotment unbound[] = {on_cpus(0, MOST_CPUS, 3), on_cpus(0, MOST_CPUS, 3)};
    const allotment overlapping[] = {on_cpus(0, 8, 3), on_cpus(4, 8, 3), on_cpus(4, 8, 3)};
    const allotment squeezed[] = {on_cpus(0, 2, 3), on_cpus(0, 2, 3), on_cpus(0, 2, 3)};
    const char *const launcher = "OMPI_COMM_WORLD_LOCAL_SIZE";
    pretend_files((const char *[]){NULL});
    setenv(launcher, "1", true);
    expect_share(apart, 2, 100, 8, false);
    expect_share(unbound, 2, 100, MOST_CPUS / 2, false);
    expect_share(overlapping, 3, 0, 5, false);
    expect_share(squeezed, 2, 0, 1, false);
    expect_share(squeezed, 3, 0, 1, true);

    describe_case("ranks outside the communicator");
    setenv(launcher, "16", true);
    expect_equal(plait_cpu_share(unbound, 2, 0, 100, 0).own.cores, MOST_CPUS / 16);
    setenv(launcher, "0", true);
    expect_share(unbound, 2, 30, MOST_CPUS / 32, false);

    describe_case("ranks in other containers");
    expect_equal(plait_cpu_share(unbound, 2, 0, 0, 6).own.cores, MOST_CPUS / 8);
    expect(plait_cpu_share(squeezed, 2, 0, 0, 1).crowded);

    describe_case("hardware threads");
    pretend_files((const char *[]){"/sys/devices/system/cpu/cpu0/topology/thread_siblings_list",
                                   "0,4\n", NULL});
    expect_share(apart, 2, 0, 4, false);

    describe_case("quotas of the job, and of each rank");
    pretend_files((const char *[]){"/proc/self/cgroup", "0::/job/task\n",
                                   "/sys/fs/cgroup/job/cpu.max", "600000 100000\n",
                                   "/sys/fs/cgroup/job/task/cpu.max", "max 100000\n", NULL});
    expect_share(apart, 2, 0, 3, false);
    pretend_files((const char *[]){"/proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/job/task\n",
                                   "/sys/fs/cgroup/cpu/job/task/cpu.cfs_quota_us", "200000\n",
                                   "/sys/fs/cgroup/cpu/job/task/cpu.cfs_period_us", "50000\n",
                                   NULL});
    expect_share(apart, 2, 0, 4, false);
    expect_share(unbound, 2, 0, 2, false);
    pretend_files(NULL);
}

/* Returns whether the system allowed all of them. */
static bool run_on(int first, int count)
{
    cpu_set_t wanted;
    cpu_set_t granted;
    CPU_ZERO(&wanted);
    for (int cpu = first; cpu < first + count; cpu++)
        CPU_SET((size_t)cpu, &wanted);
    return sched_setaffinity(0, sizeof wanted, &wanted) == 0 &&
           sched_getaffinity(0, sizeof granted, &granted) == 0 && CPU_COUNT(&granted) == count;
}

/* Whether CPUs 0 and 1 are this job's on all ranks. The tests below need two. */
static bool has_two_cpus(MPI_Comm comm)
{
    int allowed = run_on(0, 2);
    MPI_Allreduce(MPI_IN_PLACE, &allowed, 1, MPI_INT, MPI_MIN, comm);
    if (!allowed)
        printf("Skipped: the job may not run on CPUs 0 and 1.\n");
    return allowed;
}

static void ranks_on_one_cpu_are_crowded(MPI_Comm comm)
{
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "2", true);
    for (int apart = 0; apart < 2 && has_two_cpus(comm); apart++) {
        run_on(apart * rank_in(comm), 1);
        MPI_Comm fresh = MPI_COMM_NULL;
        MPI_Comm_dup(comm, &fresh);
        plait_mesh *mesh = new_mesh(fresh, 0, 0);
        expect_equal(mesh->context->waiter.crowded, !apart);
        expect_equal(mesh->context->processors.cpus, 1);
        plait_mesh_free(mesh);
        MPI_Comm_free(&fresh);
    }
    run_on(0, 2);
}

/* ---- Pages ---- */

static int64_t mebibytes_in_file(const plait_mesh *mesh)
{
    struct stat status;
    expect_equal(fstat((int)mesh->context->node.heap.file.address.descriptor, &status), 0);
    return status.st_blocks * 512 / MIB;
}

static void threads_on_two_nodes_place_their_pages(MPI_Comm comm)
{
    if (!has_two_cpus(comm))
        return;
    pretend_files((const char *[]){"/sys/devices/system/node/has_cpu", "0,2\n",
                                   "/sys/devices/system/node/node0/cpulist", "0,4-7\n",
                                   "/sys/devices/system/node/node2/cpulist", "1-3\n", NULL});
    expect_equal(plait_page_placement(&(cpu_mask){{0xE}}), PAGES_ON_ONE_NODE);
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    pretend_files(NULL);
    plait_array a;
    expect_ok(plait_array_create(in_blocks(mesh, 1024, 1024, 512), PLAIT_DOUBLE, &a));
    expect_equal(mebibytes_in_file(mesh), 0);
    expect_ok(plait_fill(plait_rows(plait_cols(a, 512 * rank_in(comm), 128), 0, 1024), 1));
    expect_equal(mebibytes_in_file(mesh), 1);
    /* Before a neighbour can touch the rest, the rank takes it itself. */
    expect(plait_node_find(&mesh->context->node, a.data).bytes > 0);
    expect_equal(mebibytes_in_file(mesh), 4);
    expect_equal(count_of(a, 1), 128 * 1024);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

static int64_t huge_shared_kilobytes(void)
{
    char text[200];
    int64_t kilobytes = 0;
    FILE *figures = fopen("/proc/self/smaps_rollup", "r");
    while (figures && fgets(text, sizeof text, figures))
        if (strncmp(text, "ShmemPmdMapped:", 15) == 0)
            kilobytes = strtoll(text + 15, NULL, 10);
    if (figures)
        fclose(figures);
    return kilobytes;
}

static void interleaved_pages_stay_small(MPI_Comm comm)
{
    enum { DEFAULT = 0, INTERLEAVE = 3 };
    const unsigned long all_nodes = ~0UL;
    const bool interleaves = syscall(SYS_set_mempolicy, INTERLEAVE, &all_nodes, 2UL) == 0;
    if (!interleaves)
        printf("Skipped: the system sets no memory policy.\n");
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const int64_t before = huge_shared_kilobytes();
    plait_array a = numbered(in_blocks(mesh, 1024, 1024, 512));
    if (interleaves) {
        expect_equal(mesh->context->node.heap.placement, PAGES_INTERLEAVED);
        expect_equal(huge_shared_kilobytes(), before);
        syscall(SYS_set_mempolicy, DEFAULT, NULL, 0UL);
    }
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

/* ---- Memory ---- */

static plait_status create_on_each(plait_mesh *mesh, int64_t mebibytes)
{
    plait_array a;
    const plait_status status = plait_array_create(
        plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, MIB, mebibytes), PLAIT_BYTE, &a);
    plait_array_free(&a);
    return status;
}

static void each_limit_counts_the_ranks_below_it(MPI_Comm comm)
{
    const char *files[] = {"/proc/self/cgroup",
                           rank_in(comm) ? "0::/job/task1\n" : "0::/job/task0\n",
                           "/sys/fs/cgroup/job/task0/memory.max",
                           "20971520\n",
                           "/sys/fs/cgroup/job/task1/memory.max",
                           "20971520\n",
                           "/sys/fs/cgroup/job/memory.max",
                           "max\n",
                           NULL};
    pretend_files(files);
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    expect_ok(create_on_each(mesh, 20));
    expect_common_error(comm, create_on_each(mesh, 21), PLAIT_ERR_MEMORY, "needs 21 MiB");
    files[7] = "35651584\n";
    expect_ok(create_on_each(mesh, 17));
    expect_common_error(comm, create_on_each(mesh, 18), PLAIT_ERR_MEMORY,
                        "needs 36 MiB on one machine, in a container or job which has 34 MiB");
    pretend_files(NULL);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    static const char *const sharing[] = {"PLAIT_SHARED_MEMORY=1 PLAIT_NODE_SIZE=2", NULL};
    const test tests[] = {
        TEST(ranks_divide_their_cpus, RANKS(1), default_settings),
        TEST(ranks_on_one_cpu_are_crowded, RANKS(2), default_settings),
        TEST(threads_on_two_nodes_place_their_pages, RANKS(2), sharing),
        TEST(interleaved_pages_stay_small, RANKS(2), sharing),
        TEST(each_limit_counts_the_ranks_below_it, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
