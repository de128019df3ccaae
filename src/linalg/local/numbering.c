#include "linalg/local/numbering.h"

#include "dist/dist.h"

plait_numbering plait_number_at(plait_lines lines, plait_position position)
{
    const plait_axis *axis = plait_axis_of(lines);
    plait_numbering n = {axis->length, 0, 0, 0, 0, 0, 0, 0, *axis};
    cell held;
    if (!plait_cell_at(lines.dist, (coords){{position.row, position.col}}, &held))
        return n;
    n.part = held.part[lines.along == PLAIT_COLS];
    n.count = n.head = axis->parts_ == 1 ? n.length : plait_axis_count(axis, n.part);
    if (n.count == 0 || n.count == n.length)
        return n;
    n.first = plait_axis_global(axis, n.part, 0);
    n.head = plait_axis_block_end(axis, n.first) - n.first;
    if (n.head < n.count && axis->block > 0) {
        n.block = axis->block;
        n.period = plait_axis_period(axis);
        n.second = n.first + n.head + n.period - n.block;
    }
    return n;
}

plait_numbering plait_number(plait_lines lines)
{
    return plait_number_at(lines, plait_mesh_position(lines.dist->mesh));
}

int64_t plait_global_index(const plait_numbering *n, int64_t local)
{
    if (local < n->head)
        return n->first + local;
    if (n->period == 0)
        return plait_axis_global(&n->axis, n->part, local);
    return n->second + (local - n->head) / n->block * n->period + (local - n->head) % n->block;
}

int64_t plait_stretch_from(const plait_numbering *n, int64_t local)
{
    if (local < n->head)
        return n->head - local;
    if (n->period > 0)
        return plait_least(n->block - (local - n->head) % n->block, n->count - local);
    const int64_t global = plait_global_index(n, local);
    return plait_axis_block_end(&n->axis, global) - global;
}

void plait_list_indices(const plait_numbering *n, plait_span local, int64_t *list)
{
    for (int64_t i = local.first; i < local.end;) {
        const int64_t end = plait_least(i + plait_stretch_from(n, i), local.end);
        for (int64_t global = plait_global_index(n, i); i < end; i++)
            *list++ = global++;
    }
}

int64_t plait_count_before(const plait_numbering *n, int64_t global)
{
    if (global <= n->first || global >= n->length)
        return global <= n->first ? 0 : n->count;
    if (n->head == n->count || global <= plait_greatest(n->second, n->first + n->head))
        return plait_least(global - n->first, n->head);
    if (n->period == 0)
        return plait_axis_before(&n->axis, n->part, global);
    const int64_t past = global - n->second;
    return n->head + past / n->period * n->block + plait_least(past % n->period, n->block);
}
