/* plait info: the kernels and transports that a job gets on these machines. */
#include "cli/command.h"
#include "cli/job.h"
#include "cli/words.h"
#include "copy/kernels/kernels.h"

#include <plait/version.h>
#include <stdlib.h>

/* Of the machine that a rank runs on. */
typedef struct machine {
    char name[64], kernels[16], widest_kernels[16];
    int ranks;
    bool crowded;
} machine;

static machine own_machine(const context *owner)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(name, &length);
    machine own;
    memset(&own, 0, sizeof own); /* the padding travels too */
    (void)snprintf(own.name, sizeof own.name, "%.63s", name);
    (void)snprintf(own.kernels, sizeof own.kernels, "%s",
                   plait_kernels_select((simd_level)owner->settings.simd)->name);
    (void)snprintf(own.widest_kernels, sizeof own.widest_kernels, "%s",
                   plait_kernels_select(SIMD_WIDEST)->name);
    own.ranks = owner->machine_ranks;
    own.crowded = owner->waiter.crowded;
    return own;
}

static void print_versions(void)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(library, &length);
    printf("plait          %s\nMPI            %.*s\n", plait_version(),
           (int)strcspn(library, ",\n"), library);
}

static void print_transports(const context *owner, int nodes)
{
    if (owner->why_unshared)
        printf("shared memory  off: %s\n", owner->why_unshared);
    else
        printf("shared memory  on, in %s\n", count_in_words(nodes, "node", "nodes").text);
    printf("transport      %s\n",
           owner->size == 1      ? "none is needed; run this under mpirun to see a job's"
           : owner->why_unshared ? "MPI"
           : nodes == 1          ? "shared memory; MPI for started plans"
                        : "shared memory within nodes; MPI between them and for started plans");
}

static void print_report(const request *asked, const context *owner, const machine *all)
{
    int machines = 0;
    int nodes = 0;
    for (int rank = 0; rank < owner->size; rank++) {
        machines += owner->localities[rank].machine == rank;
        nodes += owner->localities[rank].node == rank;
    }
    print_versions();
    printf("ranks          %d, on %s\n", owner->size,
           count_in_words(machines, "machine", "machines").text);
    print_transports(owner, nodes);
    int listed = 0;
    for (int rank = 0; rank < owner->size; rank++) {
        const machine *const each = &all[rank];
        if (owner->localities[rank].machine != rank ||
            (listed == LISTED_RANKS && !asked->all_ranks))
            continue;
        printf("%-14s %s on %s, for %s", listed++ ? "" : "kernels", each->kernels, each->name,
               count_in_words(each->ranks, "rank", "ranks").text);
        if (strcmp(each->kernels, each->widest_kernels) != 0)
            printf("; PLAIT_SIMD rules out %s", each->widest_kernels);
        printf("%s\n", each->crowded ? "; it has fewer cores" : "");
    }
    if (listed < machines)
        printf("%-14s and %d more, which --all lists\n", "", machines - listed);
}

plait_status report_machines(const request *asked)
{
    context *owner = NULL;
    TRY(plait_context_acquire("info", MPI_COMM_WORLD, &owner));
    const machine own = own_machine(owner);
    machine *const all = calloc(owner->rank == 0 ? (size_t)owner->size : 1, sizeof *all);
    const plait_status status = shared_status(all ? PLAIT_OK : plait_no_memory("the report"));
    if (status == PLAIT_OK) {
        MPI_Gather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
        if (owner->rank == 0 && all)
            print_report(asked, owner, all);
    }
    free(all);
    plait_context_release(owner);
    return status;
}
