#include "io/call.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

plait_status plait_io_system_error(const char *failure)
{
    return plait_fail(PLAIT_ERR_FILE, "%s: %s", failure, strerror(errno));
}

plait_operand plait_io_mesh_operand(plait_mesh *mesh)
{
    const plait_dist empty = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 0, 0);
    return (plait_operand){"mesh", plait_wrap(empty, PLAIT_BYTE, NULL, 1), false};
}

plait_status plait_io_agree(const io_call *call, plait_status verdict)
{
    const plait_operand operand = plait_io_mesh_operand(call->mesh);
    return plait_agree(call->label, 1, &operand, 0, NULL, verdict, NULL);
}

plait_status plait_io_share(const io_call *call, plait_status verdict, void *data, size_t bytes)
{
    TRY(plait_io_agree(call, verdict));
    return plait_mpi_status(MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, call->comm));
}

plait_status plait_io_sum(const io_call *call, int count, const int64_t *amounts, int64_t *before,
                          int64_t *totals)
{
    TRY(plait_mpi_status(MPI_Scan(amounts, before, count, MPI_INT64_T, MPI_SUM, call->comm)));
    for (int i = 0; i < count; i++) {
        totals[i] = before[i];
        before[i] -= amounts[i];
    }
    return plait_mpi_status(MPI_Bcast(totals, count, MPI_INT64_T, call->ranks - 1, call->comm));
}

plait_status plait_io_allocate(const io_call *call, int64_t bytes, void **memory)
{
    *memory = aligned_alloc(CACHE_LINE, (size_t)round_up(bytes + 1, CACHE_LINE));
    return plait_io_agree(call, *memory ? PLAIT_OK : plait_no_memory("a buffer"));
}

static plait_status join(io_call *call)
{
    call->rank = plait_mesh_rank(call->mesh);
    call->ranks = plait_mesh_size(call->mesh);
    call->scratch_limit = plait_get_options(call->mesh).scratch_limit;
    TRY(plait_blame(plait_mesh_comm(call->mesh, PLAIT_MY_MESH, &call->comm), call->label));
    TRY(plait_mpi_status(MPI_Comm_set_errhandler(call->comm, MPI_ERRORS_RETURN)));
    call->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (call->c_locale)
        call->callers_locale = uselocale(call->c_locale);
    return plait_io_agree(call, call->c_locale ? PLAIT_OK : plait_no_memory("a locale"));
}

bool plait_io_begin(const char *name, io_arguments given, io_call *call, plait_status *status)
{
    *call = (io_call){.mesh = given.operand.array.dist.mesh, .comm = MPI_COMM_NULL};
    (void)snprintf(call->label, sizeof call->label, "%s", name);
    bool taking_part = false;
    *status = plait_agree(name, 1, &given.operand, given.value_count, given.values, given.verdict,
                          &taking_part);
    if (*status == PLAIT_OK && taking_part)
        *status = join(call);
    return *status == PLAIT_OK && taking_part;
}

void plait_io_end(io_call *call)
{
    if (call->c_locale) {
        uselocale(call->callers_locale);
        freelocale(call->c_locale);
    }
    if (call->comm != MPI_COMM_NULL)
        MPI_Comm_free(&call->comm);
}

/* A long path loses its start, so that a message has room for the cause. */
static const char *shown_part(const char *path)
{
    const size_t length = strlen(path);
    const char *part = length > LONGEST_SHOWN_PATH ? path + length - LONGEST_SHOWN_PATH : path;
    while (part > path && ((byte)*part & 0xC0U) == 0x80U) /* within a character of UTF-8 */
        part++;
    return part;
}

plait_status plait_io_set_path(io_call *call, const char *path)
{
    char first[PATH_MAX] = "";
    plait_status verdict = PLAIT_OK;
    if (!path || !*path)
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "path is %s", path ? "empty" : "NULL");
    else if (snprintf(first, sizeof first, "%s", path) >= PATH_MAX)
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "path is longer than %d bytes", PATH_MAX - 1);
    TRY(plait_io_share(call, verdict, first, sizeof first));

    const char *const shown = shown_part(first);
    if (path && strcmp(path, first) != 0)
        verdict = plait_fail(PLAIT_ERR_MISMATCH, "the ranks disagree about path: '%s' is not '%s'",
                             shown_part(path), shown);
    TRY(plait_io_agree(call, verdict));
    const size_t used = strlen(call->label);
    (void)snprintf(call->label + used, sizeof call->label - used, ": %s%.*s",
                   shown > first ? "..." : "", LONGEST_SHOWN_PATH, shown);
    return PLAIT_OK;
}
