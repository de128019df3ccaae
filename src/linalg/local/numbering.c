#include "linalg/local/numbering.h"

/* By bisection, but the first looks usually find it: it ends with its block, or with the share. */
static int64_t first_run(const plait_numbering *n, plait_axis axis)
{
    const int64_t guess = axis.block > 0 ? axis.block - (axis.align + n->first) % axis.block : 0;
    int64_t length = 0;
    for (int64_t beyond = n->count, looks = 0; length < beyond; looks++) {
        const int64_t likely[] = {guess, guess - 1, n->count - 1};
        const int64_t wanted = looks < 3 ? likely[looks] : (length + beyond) / 2;
        const int64_t at = plait_least(plait_greatest(wanted, length), beyond - 1);
        if (plait_global_row(n->dist, at) == n->first + at)
            length = at + 1;
        else
            beyond = at;
    }
    return length;
}

plait_numbering plait_number_rows(plait_dist dist)
{
    plait_numbering n = {.dist = dist, .count = plait_local_rows(dist)};
    const plait_axis axis = plait_dist_axis(dist, PLAIT_ROWS);
    n.block = axis.block;
    n.first = plait_global_row(dist, 0);
    n.head = first_run(&n, axis);
    if (n.head < n.count && n.block > 0) {
        n.second = plait_global_row(dist, n.head);
        n.period = n.second - (n.first + n.head) + n.block;
    }
    return n;
}

int64_t plait_global_index(const plait_numbering *n, int64_t local)
{
    if (local < n->head)
        return n->first + local;
    if (n->period == 0)
        return plait_global_row(n->dist, local);
    return n->second + (local - n->head) / n->block * n->period + (local - n->head) % n->block;
}

int64_t plait_stretch_from(const plait_numbering *n, int64_t local)
{
    if (local < n->head)
        return n->head - local;
    return n->period == 0 ? 1
                          : plait_least(n->block - (local - n->head) % n->block, n->count - local);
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
    if (global <= n->first || global >= n->dist.rows)
        return global <= n->first ? 0 : n->count;
    if (n->head == n->count || global <= plait_greatest(n->second, n->first + n->head))
        return plait_least(global - n->first, n->head);
    if (n->period == 0)
        return plait_local_rows(plait_dist_view(n->dist, 0, 0, global, n->dist.cols));
    const int64_t past = global - n->second;
    return n->head + past / n->period * n->block + plait_least(past % n->period, n->block);
}
