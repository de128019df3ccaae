/* Panels come from the heap: they live for one call, too briefly to repay shared pages. */
#include "linalg/job/workspace.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LINE = 64, HUGE_PAGE = 2 << 20 };

static int64_t round_up(int64_t bytes, int64_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Long columns start on a cache line, an odd number of lines apart to spare the cache's sets. */
static int64_t leading_dimension(int64_t length, int64_t lines, int64_t size)
{
    if (lines <= 1 || length * size < 8 * LINE || length > INT_MAX - 2 * LINE)
        return length;
    return (round_up(length * size, LINE) | LINE) / size;
}

void plait_reserve_as(plait_workspace *space, plait_dist dist, plait_type type, bool row_major,
                      plait_array *array)
{
    array->dist = dist;
    array->type = type;
    const int64_t rows = plait_local_rows(dist), cols = plait_local_cols(dist);
    const int64_t size = plait_type_size(type);
    if (space->bytes < 0 || rows > INT_MAX || cols > INT_MAX || rows * cols > INT64_MAX >> 12) {
        space->bytes = -1;
        return;
    }
    const int64_t lines = row_major ? rows : cols;
    const int64_t ld = leading_dimension(row_major ? cols : rows, lines, size);
    space->reserved[space->count++] = (plait_reservation){array, row_major, space->bytes, ld};
    space->bytes += round_up(ld * lines * size, LINE);
}

static plait_status allocate(plait_workspace *space)
{
    if (space->bytes < 0)
        return plait_fail(PLAIT_ERR_MEMORY, "a panel would be larger than BLAS allows");
    /* The slack is for alignment. Unlike aligned_alloc, malloc reuses what the last call freed. */
    space->memory = malloc((size_t)space->bytes + LINE);
    if (!space->memory)
        return plait_fail(PLAIT_ERR_MEMORY, "there is no memory for %" PRId64 " bytes of panels",
                          space->bytes);
    return PLAIT_OK;
}

static char *aligned(void *memory, uintptr_t unit)
{
    return (char *)memory + (unit - (uintptr_t)memory % unit) % unit;
}

bool plait_workspace_open(plait_workspace *space)
{
    if (!plait_job_ok(space->job))
        return false;
    /* An agreement that is still due will hear of a failure anyway. */
    const plait_status status = allocate(space);
    if ((status != PLAIT_OK || !space->job->unconfirmed) && !plait_job_agree(space->job, status)) {
        plait_workspace_close(space);
        return false;
    }
#ifdef MADV_HUGEPAGE
    if (space->bytes >= 2 * HUGE_PAGE) /* fewer page faults; a refusal does no harm */
        madvise(aligned(space->memory, HUGE_PAGE),
                (size_t)(space->bytes / HUGE_PAGE - 1) * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    for (int i = 0; i < space->count; i++) {
        const plait_reservation *each = &space->reserved[i];
        *each->array = (each->row_major ? plait_wrap_row_major : plait_wrap)(
            each->array->dist, each->array->type, aligned(space->memory, LINE) + each->offset,
            each->ld);
    }
    return true;
}

void plait_workspace_close(plait_workspace *space)
{
    free(space->memory);
    space->memory = NULL;
}
