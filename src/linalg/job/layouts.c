/* Every choice here follows from descriptors alone, so all ranks make the same. */
#include "linalg/job/layouts.h"

enum {
    EVEN_BLOCK = 32,
    /* Copying an entry into fresh memory and back takes as long as this many flops. */
    COPY_COST = 200
};

int plait_parts_along(plait_dist dist, plait_along along)
{
    switch (plait_dist_axis(dist, along).over) {
    case PLAIT_WHOLE:
        return 1;
    case PLAIT_OVER_ROWS:
        return plait_mesh_rows(dist.mesh);
    case PLAIT_OVER_COLS:
        return plait_mesh_cols(dist.mesh);
    default:
        return plait_mesh_size(dist.mesh);
    }
}

plait_dist plait_everywhere(plait_mesh *mesh, int64_t m, int64_t n)
{
    return plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, m, n);
}

plait_dist plait_beside(plait_dist dist, plait_along along, int64_t k)
{
    return plait_aligned_projected(dist, along, PLAIT_ALL, k);
}

static plait_axis even_axis(plait_over over, int parts, int64_t length)
{
    const int64_t block = plait_least(EVEN_BLOCK, (length + parts - 1) / parts);
    return plait_cyclic(over, length, plait_greatest(block, 1), 0);
}

plait_dist plait_dealt_out(plait_dist dist, plait_along along, int64_t k)
{
    const plait_axis axis = plait_dist_axis(dist, along);
    if (plait_parts_along(dist, along) > 1 && axis.block > 0)
        return plait_aligned_multivector(dist, along, k);
    return plait_layout(dist.mesh,
                        even_axis(PLAIT_OVER_ALL, plait_mesh_size(dist.mesh), axis.length),
                        plait_whole(k), PLAIT_ALL, PLAIT_ALL);
}

static bool deals_over(plait_dist dist, plait_over dimension)
{
    const plait_over overs[] = {plait_dist_axis(dist, PLAIT_ROWS).over,
                                plait_dist_axis(dist, PLAIT_COLS).over};
    for (int i = 0; i < 2; i++) {
        if (overs[i] == dimension || overs[i] == PLAIT_OVER_ALL ||
            overs[i] == PLAIT_OVER_ALL_ROW_MAJOR)
            return true;
    }
    return false;
}

plait_duplicates plait_duplicates_of(plait_dist dist)
{
    const plait_position owners = plait_dist_owners(dist), here = plait_mesh_position(dist.mesh);
    plait_duplicates all = {0, 1};
    if (owners.row == PLAIT_ALL && !deals_over(dist, PLAIT_OVER_ROWS))
        all = (plait_duplicates){here.row, plait_mesh_rows(dist.mesh)};
    if (owners.col == PLAIT_ALL && !deals_over(dist, PLAIT_OVER_COLS))
        all = (plait_duplicates){all.index + all.count * here.col,
                                 all.count * plait_mesh_cols(dist.mesh)};
    return all;
}

plait_array plait_duplicate_at(plait_array a, plait_position position)
{
    const plait_dist one =
        plait_layout(a.dist.mesh, plait_dist_axis(a.dist, PLAIT_ROWS), plait_whole(a.dist.cols),
                     deals_over(a.dist, PLAIT_OVER_ROWS) ? PLAIT_ALL : position.row,
                     deals_over(a.dist, PLAIT_OVER_COLS) ? PLAIT_ALL : position.col);
    return plait_is_row_major(a) ? plait_wrap_row_major(one, a.type, a.data, a.row_stride)
                                 : plait_wrap(one, a.type, a.data, a.col_stride);
}

int64_t plait_piece_length(plait_dist dist, plait_along along, int64_t local)
{
    const plait_axis axis = plait_dist_axis(dist, along);
    const int parts = plait_parts_along(dist, along);
    const int64_t block = parts == 1 ? 1 : axis.block;
    if (block == 0 || block > local || local >= axis.length / parts)
        return axis.length;
    return local / block * block * parts;
}

plait_dist plait_even_layout(plait_dist dist)
{
    plait_mesh *mesh = dist.mesh;
    const int size = plait_mesh_size(mesh);
    if (dist.cols / 4 / size > dist.rows)
        return plait_dist_transposed(plait_even_layout(plait_dist_transposed(dist)));
    if (dist.rows / 4 / size > dist.cols)
        return plait_layout(mesh, even_axis(PLAIT_OVER_ALL, size, dist.rows),
                            plait_whole(dist.cols), PLAIT_ALL, PLAIT_ALL);
    return plait_layout(mesh, even_axis(PLAIT_OVER_ROWS, plait_mesh_rows(mesh), dist.rows),
                        even_axis(PLAIT_OVER_COLS, plait_mesh_cols(mesh), dist.cols), PLAIT_ALL,
                        PLAIT_ALL);
}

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

static bool needs_copy(const plait_job *job, plait_dist dist, plait_usage usage)
{
    if (!plait_dist_is_grid(dist) ||
        plait_parts_along(dist, PLAIT_ROWS) * plait_parts_along(dist, PLAIT_COLS) !=
            plait_mesh_size(dist.mesh))
        return true;
    if (dist.rows == 0 || dist.cols == 0 || job->tuning.rebalance == PLAIT_NEVER ||
        (job->tuning.rebalance == PLAIT_AUTOMATIC && usage.flops_per_entry <= COPY_COST))
        return false;
    const double now = imbalance(dist, usage.shrinking);
    const double gain = now - imbalance(plait_even_layout(dist), usage.shrinking);
    return gain > 0 &&
           plait_chosen(job->tuning.rebalance, gain * usage.flops_per_entry > now * COPY_COST);
}

plait_working plait_working_open(plait_job *job, plait_array a, plait_usage usage)
{
    if (plait_job_ok(job) && needs_copy(job, a.dist, usage))
        return plait_working_copy(job, a, plait_even_layout(a.dist), usage.access);
    return (plait_working){.array = a};
}

plait_working plait_working_grid(plait_job *job, plait_array a)
{
    if (!plait_dist_is_grid(a.dist))
        return plait_working_copy(job, a, plait_even_layout(a.dist), PLAIT_READ);
    return (plait_working){.array = a};
}

plait_working plait_working_copy(plait_job *job, plait_array a, plait_dist dist,
                                 plait_access access)
{
    plait_working working = {.array = a, .original = a, .written = access != PLAIT_READ};
    if (!plait_job_ok(job))
        return working;
    const plait_status status = plait_array_create(dist, a.type, &working.copy);
    working.copied = status == PLAIT_OK;
    plait_job_record(job, status);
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
}
