#include "cli/chart.h"

#include <math.h>

/* ---- Layouts ---- */

static swatch numbered(const char *prefix, int number)
{
    /* A prime number of them, so that few meshes repeat them in step. */
    static const int palette[] = {153, 216, 151, 218, 229, 183, 116, 180, 111, 149, 210, 188, 221};
    swatch made = {.colour = palette[number % (int)(sizeof palette / sizeof *palette)]};
    (void)snprintf(made.label, sizeof made.label, "%s%d", prefix, number % MOST_RANKS);
    return made;
}

swatch holders_swatch(const plait_mesh *mesh, coords holders)
{
    const int row = holders.at[MESH_ROW];
    const int col = holders.at[MESH_COL];
    if (scope_size(mesh, holders) == 1)
        return numbered("", mesh_rank_at(mesh, holders));
    if (scope_size(mesh, holders) == mesh_size(mesh))
        return (swatch){"all", numbered("", 0).colour};
    return row == PLAIT_ALL ? numbered("c", col) : numbered("r", row);
}

swatch rank_swatch(const layout *of, int rank)
{
    coords holders = mesh_coords_of(of->mesh, rank);
    if (of->shares[rank] == 0)
        return (swatch){"", 231};
    for (int d = MESH_ROW; d <= MESH_COL; d++)
        if (layout_holders(of, 0, 0).at[d] == PLAIT_ALL)
            holders.at[d] = PLAIT_ALL;
    return holders_swatch(of->mesh, holders);
}

static int64_t last_block_start(const plait_axis *axis)
{
    int64_t low = 0;
    for (int64_t high = axis->length - 1; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (plait_axis_block_end(axis, middle) == axis->length)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static ruler ruler_of(const plait_axis *axis, int most, bool by_entry)
{
    ruler made = {.gap = NO_GAP};
    for (int64_t next = 0; next < axis->length; made.count++) {
        if (made.count == most) { /* the gap takes the room of one band */
            made.count = made.gap = most - 2;
            next = last_block_start(axis);
        }
        made.start[made.count] = next;
        next = made.end[made.count] = by_entry ? next + 1 : plait_axis_block_end(axis, next);
    }
    return made;
}

static bool lies_down(const layout *of)
{
    return of->dist.cols == 1 && of->dist.rows > 1;
}

static void chart_of_layout(const layout *of, const int most[2], bool by_entry, chart *made)
{
    const bool lying = lies_down(of);
    for (int k = ROW; k <= COL; k++) {
        const plait_axis axis = plait_cell_axis(&of->dist, k != lying);
        made->rulers[k] = ruler_of(&axis, (int)clamp64(most[k], 3, MOST_BANDS), by_entry);
    }
    made->numbered_rows = !lying;
    made->of_entries = true;
    made->rulers[ROW].name = lying ? "rank" : "";
    made->rulers[COL].name = lying ? "entry" : "";
    for (int i = 0; i < made->rulers[ROW].count; i++)
        for (int j = 0; j < made->rulers[COL].count; j++) {
            const int64_t at[] = {made->rulers[ROW].start[i], made->rulers[COL].start[j]};
            made->swatches[i][j] =
                holders_swatch(of->mesh, layout_holders(of, at[lying], at[!lying]));
        }
}

void chart_of_blocks(const layout *of, const int most[2], chart *made)
{
    chart_of_layout(of, most, false, made);
}

bool chart_of_entries(const layout *of, const int most[2], chart *made)
{
    const int64_t shape[] = {of->dist.rows, of->dist.cols};
    for (int k = ROW; k <= COL; k++)
        if (shape[k != lies_down(of)] > min64(most[k], MOST_BANDS))
            return false;
    chart_of_layout(of, most, true, made);
    return true;
}

/* ---- Traffic ---- */

double chart_of_heat(const heat_map *of, chart *made)
{
    static const int ramp[] = {231, 230, 229, 228, 222, 221, 215, 214, 209, 203};
    ruler side = {.name = "from", .count = of->groups, .gap = NO_GAP};
    double most = 0;
    for (int i = 0; i < of->groups; i++) {
        side.start[i] = (int64_t)i * of->group_size;
        side.end[i] = min64(side.start[i] + of->group_size, of->ranks);
        for (int j = 0; j < of->groups; j++)
            most = fmax(most, of->bytes[i][j]);
    }
    made->rulers[ROW] = made->rulers[COL] = side;
    made->rulers[COL].name = "to";
    made->numbered_rows = true;
    made->of_entries = false;
    for (int i = 0; i < of->groups; i++)
        for (int j = 0; j < of->groups; j++) {
            const double share = of->bytes[i][j] > 0 ? of->bytes[i][j] / most : 0;
            made->swatches[i][j] =
                (swatch){{".-+*#"[(int)ceil(share * 4)]}, ramp[(int)ceil(share * 9)]};
        }
    return most;
}
