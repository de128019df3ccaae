/* Every choice here follows from descriptors alone, so all ranks make the same. */
#include "linalg/job/working.h"

#include "base/tuning_linalg.h"

#include <math.h>
#include <stdlib.h>

/* The busiest rank's work over the mean, as far as the rows decide it. */
static double row_imbalance(plait_dist dist, bool shrinking)
{
    const plait_axis axis = plait_dist_axis(dist, PLAIT_ROWS);
    const int parts = plait_parts_along(dist, PLAIT_ROWS);
    const int height = axis.over == PLAIT_OVER_COLS ? 1 : plait_mesh_rows(dist.mesh);
    int64_t most = 0;
    for (int part = 0; part < parts; part++)
        most = plait_greatest(most,
                              plait_rows_at(dist, (plait_position){part % height, part / height}));
    const double mean = (double)dist.rows / parts;
    /* As the work withdraws, one part after another is left with a block more than the rest. */
    const int64_t block = axis.block > 0 ? plait_least(axis.block, most) : most;
    const double late = shrinking ? mean + (double)block * (parts - 1) / parts : 0;
    return (late > (double)most ? late : (double)most) / mean;
}

static double imbalance(plait_dist dist, bool shrinking)
{
    return row_imbalance(dist, shrinking) * row_imbalance(plait_dist_transposed(dist), shrinking);
}

/* A thin matrix that is dealt across its short side has panels as large as all of it. */
static bool has_long_panels(plait_dist dist, plait_usage usage)
{
    const double side = plait_longer_side(dist);
    return side * fmin(USUAL_WIDTH, usage.flops_per_entry) > 2 * plait_panel_allowance(dist) &&
           side > 1.5 * plait_longer_side(plait_even_layout(dist));
}

static bool needs_copy(plait_job *job, plait_dist dist, plait_usage usage)
{
    if (!plait_dist_is_grid(dist) ||
        plait_parts_along(dist, PLAIT_ROWS) * plait_parts_along(dist, PLAIT_COLS) !=
            plait_mesh_size(dist.mesh))
        return true;
    if (dist.rows == 0 || dist.cols == 0 || job->tuning.rebalance == PLAIT_NEVER)
        return false;
    if (has_long_panels(dist, usage))
        return true;
    if (job->tuning.rebalance == PLAIT_AUTOMATIC && usage.flops_per_entry <= COPY_COST)
        return false;
    const double now = imbalance(dist, usage.shrinking);
    const double gain = now - imbalance(plait_even_layout(dist), usage.shrinking);
    const double saved = gain * usage.flops_per_entry / now;
    if (job->tuning.rebalance == PLAIT_ALWAYS || saved <= COPY_COST)
        return job->tuning.rebalance == PLAIT_ALWAYS && gain > 0;
    return saved > COPY_COST_OVER_NETWORK || !plait_job_spans_machines(job);
}

plait_working plait_working_open(plait_job *job, plait_array a, plait_usage usage)
{
    if (plait_job_ok(job) && needs_copy(job, a.dist, usage))
        return plait_working_copy(job, a, plait_even_layout(a.dist), usage.access);
    return (plait_working){.array = a};
}

plait_working plait_working_grid(plait_job *job, plait_array a, plait_access access)
{
    if (!plait_dist_is_grid(a.dist))
        return plait_working_copy(job, a, plait_even_layout(a.dist), access);
    return (plait_working){.array = a};
}

bool plait_is_small(plait_dist dist, plait_type type)
{
    const double share = (double)dist.rows * (double)dist.cols / plait_mesh_size(dist.mesh);
    return share * (double)plait_type_size(type) <= REUSED_BY_MALLOC;
}

/* The heap has pages at hand for a small copy. A large one is checked against the free memory. */
static void allocate(plait_job *job, plait_dist dist, plait_type type, plait_working *working)
{
    if (plait_is_small(dist, type)) {
        plait_workspace space = plait_workspace_for(job);
        plait_reserve_as(&space, dist, type, false, &working->copy);
        working->copied = plait_workspace_open(&space);
        working->memory = space.memory;
        return;
    }
    if (!plait_job_confirm(job))
        return;
    const plait_status status = plait_array_create(dist, type, &working->copy);
    working->copied = status == PLAIT_OK;
    plait_job_record(job, status);
}

plait_working plait_working_copy(plait_job *job, plait_array a, plait_dist dist,
                                 plait_access access)
{
    plait_working working = {.array = a, .original = a, .written = access != PLAIT_READ};
    if (plait_job_ok(job))
        allocate(job, dist, a.type, &working);
    if (!plait_job_ok(job))
        return working;
    const plait_traits traits = plait_array_traits(a);
    working.array = plait_upper(plait_lower(working.copy, traits.highest), traits.lowest);
    if (access != PLAIT_OVERWRITE)
        plait_job_copy(job, a, working.array);
    return working;
}

void plait_working_close(plait_job *job, plait_working *working)
{
    if (!working->copied)
        return;
    if (working->written)
        plait_job_copy(job, working->array, working->original);
    plait_array_free(&working->copy);
    free(working->memory);
}
