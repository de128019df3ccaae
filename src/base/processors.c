#include "base/processors.h"

#include "base/system_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#include <sys/syscall.h>
#endif

#if defined(_OPENMP) && _OPENMP >= 201511
#include <omp.h>
#define HAS_OPENMP_PLACES
#endif

static void add_cpu(cpu_mask *mask, int64_t cpu)
{
    if (cpu >= 0 && cpu < MOST_CPUS)
        mask->bits[cpu / 64] |= UINT64_C(1) << (unsigned)(cpu % 64);
}

static int count_common(const cpu_mask *a, const cpu_mask *b)
{
    int count = 0;
    for (int i = 0; i < MOST_CPUS / 64; i++)
        count += __builtin_popcountll(a->bits[i] & b->bits[i]);
    return count;
}

static int first_of(const cpu_mask *mask)
{
    int cpu = 0;
    while (cpu < MOST_CPUS - 1 && !mask_has(mask, cpu))
        cpu++;
    return cpu;
}

/* Reads a list such as "0-3,8-11". It is empty if the file is missing. */
static cpu_mask read_list(const char *folder, const char *name)
{
    cpu_mask mask = {{0}};
    char text[SYSTEM_LINE];
    if (!plait_system_line(folder, name, "", text))
        return mask;
    for (char *next = text; *next >= '0' && *next <= '9'; next += *next == ',') {
        const int64_t first = strtol(next, &next, 10);
        const int64_t last = *next == '-' ? strtol(next + 1, &next, 10) : first;
        for (int64_t cpu = first; cpu <= last && cpu < MOST_CPUS; cpu++)
            add_cpu(&mask, cpu);
    }
    return mask;
}

/* Process 0 is the calling thread. Returns whether the system told. */
static bool add_affinity(cpu_mask *mask, pid_t process)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(process, sizeof allowed, &allowed) != 0)
        return false;
    for (int cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET((size_t)cpu, &allowed))
            add_cpu(mask, cpu);
    return true;
#else
    (void)mask, (void)process;
    return false;
#endif
}

/* Under OMP_PROC_BIND, the main thread is bound to the first of these places only. */
static void add_openmp_places(cpu_mask *mask)
{
#ifdef HAS_OPENMP_PLACES
    int cpus[MOST_CPUS];
    const int places = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places();
    for (int place = 0; place < places; place++) {
        const int count = omp_get_place_num_procs(place);
        if (count > MOST_CPUS)
            continue;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            add_cpu(mask, cpus[i]);
    }
#else
    (void)mask;
#endif
}

int plait_cpus_online(void)
{
    return (int)clamp64(sysconf(_SC_NPROCESSORS_ONLN), 1, INT32_MAX);
}

cpu_mask plait_cpus_own(void)
{
    cpu_mask mask = {{0}};
    if (add_affinity(&mask, 0))
        add_openmp_places(&mask);
    else
        for (int cpu = plait_cpus_online() - 1; cpu >= 0; cpu--)
            add_cpu(&mask, cpu);
    return mask;
}

int plait_cpus_of_job(const cpu_mask *own)
{
    cpu_mask all = *own;
    add_affinity(&all, getppid());
    return count_common(&all, &all);
}

uint64_t plait_cpus_identity(const cpu_mask *own)
{
    char boot[SYSTEM_LINE];
    if (!plait_system_line("/proc/sys/kernel/random", "boot_id", "", boot))
        return 0;
    uint64_t hash = 0;
    for (const char *next = boot; *next; next++)
        hash = hash_step(hash, *next);
    for (int i = 0; i < MOST_CPUS / 64; i++)
        hash = hash_step(hash, (int64_t)own->bits[i]);
    return hash;
}

int plait_cpus_per_core(const cpu_mask *own)
{
    char folder[SYSTEM_PATH];
    (void)snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/topology", first_of(own));
    const cpu_mask core = read_list(folder, "thread_siblings_list");
    return (int)max64(1, count_common(&core, own));
}

static bool policy_interleaves(void)
{
#ifdef __linux__
    enum { INTERLEAVE = 3, WEIGHTED_INTERLEAVE = 6, WITHOUT_FLAGS = 0xFF };
    unsigned policy = 0;
    return syscall(SYS_get_mempolicy, &policy, NULL, 0UL, NULL, 0UL) == 0 &&
           ((policy & WITHOUT_FLAGS) == INTERLEAVE ||
            (policy & WITHOUT_FLAGS) == WEIGHTED_INTERLEAVE);
#else
    return false;
#endif
}

page_placement plait_page_placement(const cpu_mask *own)
{
    if (policy_interleaves())
        return PAGES_INTERLEAVED;
    const int cpus = count_common(own, own);
    const cpu_mask nodes =
        cpus > 1 ? read_list("/sys/devices/system/node", "has_cpu") : (cpu_mask){0};
    for (int node = 0; node < MOST_CPUS; node++) {
        if (!mask_has(&nodes, node))
            continue;
        char folder[SYSTEM_PATH];
        (void)snprintf(folder, sizeof folder, "/sys/devices/system/node/node%d", node);
        const cpu_mask of_node = read_list(folder, "cpulist");
        const int here = count_common(&of_node, own);
        if (here > 0)
            return here < cpus ? PAGES_BY_FIRST_TOUCH : PAGES_ON_ONE_NODE;
    }
    return PAGES_ON_ONE_NODE;
}
