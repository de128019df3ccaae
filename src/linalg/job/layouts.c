/* Every choice here follows from descriptors alone, so all ranks make the same. */
#include "linalg/job/layouts.h"

#include "base/tuning_linalg.h"

#include <math.h>

static double mean_length(plait_dist dist, plait_along along)
{
    return (double)(along == PLAIT_ROWS ? dist.rows : dist.cols) / plait_parts_along(dist, along);
}

double plait_mean_share(plait_dist dist)
{
    return mean_length(dist, PLAIT_ROWS) * mean_length(dist, PLAIT_COLS);
}

double plait_longer_side(plait_dist dist)
{
    return fmax(mean_length(dist, PLAIT_ROWS), mean_length(dist, PLAIT_COLS));
}

double plait_panel_allowance(plait_dist dist)
{
    return fmax(PANEL_ALWAYS_ALLOWED,
                (double)dist.rows * (double)dist.cols / plait_mesh_size(dist.mesh));
}

int64_t plait_panel_width(const plait_job *job, plait_dist dist, int64_t preferred, int64_t most)
{
    if (plait_least(preferred, most) > NARROWEST_PANEL) {
        const double allowed = plait_panel_allowance(dist) / fmax(plait_longer_side(dist), 1);
        if (allowed < (double)plait_least(preferred, most))
            preferred = plait_greatest((int64_t)allowed / NARROWEST_PANEL, 1) * NARROWEST_PANEL;
    }
    return plait_job_width(job, preferred, most);
}

plait_dist plait_everywhere(plait_mesh *mesh, int64_t m, int64_t n)
{
    return plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, m, n);
}

plait_dist plait_beside(plait_dist dist, plait_along along, int64_t k)
{
    return plait_aligned_projected(dist, along, PLAIT_ALL, k);
}

static plait_axis even_axis(plait_over over, int parts, int64_t length, int64_t block)
{
    block = plait_least(block, (length + parts - 1) / parts);
    return plait_cyclic(over, length, plait_greatest(block, 1), 0);
}

static plait_dist whole_rows(plait_mesh *mesh, int64_t m, int64_t n, int64_t block)
{
    return plait_layout(mesh, even_axis(PLAIT_OVER_ALL, plait_mesh_size(mesh), m, block),
                        plait_whole(n), PLAIT_ALL, PLAIT_ALL);
}

plait_dist plait_whole_columns(plait_mesh *mesh, int64_t m, int64_t n)
{
    return plait_dist_transposed(whole_rows(mesh, n, m, EVEN_COLUMN_BLOCK));
}

plait_dist plait_dealt_out(plait_dist dist, plait_along along, int64_t k)
{
    const plait_axis axis = plait_dist_axis(dist, along);
    if (plait_parts_along(dist, along) > 1 && axis.block > 0)
        return plait_aligned_multivector(dist, along, k);
    return whole_rows(dist.mesh, axis.length, k, EVEN_ROW_BLOCK);
}

static bool covers_along(const plait_dist *src, const plait_dist *dst, plait_along along)
{
    return plait_lines_cover((plait_lines){src, along}, (plait_lines){dst, along});
}

bool plait_covers(plait_dist src, plait_dist dst)
{
    if (src.mesh != dst.mesh || !plait_is_grid(&src) || !plait_is_grid(&dst))
        return false;
    return (covers_along(&src, &dst, PLAIT_ROWS) && covers_along(&src, &dst, PLAIT_COLS)) ||
           plait_same_places(&src, &dst);
}

plait_array plait_duplicate_at(plait_array a, plait_position position)
{
    const plait_dist one =
        plait_layout(a.dist.mesh, plait_dist_axis(a.dist, PLAIT_ROWS), plait_whole(a.dist.cols),
                     plait_deals_over(&a.dist, PLAIT_OVER_ROWS) ? PLAIT_ALL : position.row,
                     plait_deals_over(&a.dist, PLAIT_OVER_COLS) ? PLAIT_ALL : position.col);
    return plait_is_row_major(a) ? plait_wrap_row_major(one, a.type, a.data, a.row_stride)
                                 : plait_wrap(one, a.type, a.data, a.col_stride);
}

int64_t plait_piece_length(plait_dist dist, plait_along along, int64_t local)
{
    if (!plait_dist_is_grid(dist)) /* each piece will be copied into an even layout */
        return local * plait_mesh_size(dist.mesh);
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
        return plait_whole_columns(mesh, dist.rows, dist.cols);
    if (dist.rows / 4 / size > dist.cols)
        return whole_rows(mesh, dist.rows, dist.cols, EVEN_ROW_BLOCK);
    return plait_layout(
        mesh, even_axis(PLAIT_OVER_ROWS, plait_mesh_rows(mesh), dist.rows, EVEN_ROW_BLOCK),
        even_axis(PLAIT_OVER_COLS, plait_mesh_cols(mesh), dist.cols, EVEN_COLUMN_BLOCK), PLAIT_ALL,
        PLAIT_ALL);
}
