/* Counting the entries that stay on their rank, without looking at any other pair of ranks. */
#include "groups/overlap.h"
#include "mesh/mesh.h"

/* After how many indices both axes repeat, or their length. */
static int64_t horizon_of(const plait_axis *a, const plait_axis *b)
{
    const int64_t of_a = plait_axis_period(a);
    const int64_t of_b = plait_axis_period(b);
    return min64(a->length, capped_product(of_a / gcd64(of_a, of_b), of_b));
}

int64_t plait_blocks_in_period(const plait_axis *a, const plait_axis *b)
{
    if (a->cuts_ || b->cuts_ || a->parts_ == 1 || b->parts_ == 1)
        return 0;
    return horizon_of(a, b) / max64(a->block, b->block);
}

typedef struct share {
    const plait_axis *axis;
    int64_t part;
} share;

static int64_t blocks_in(share of)
{
    const plait_cuts *const cuts = of.axis->cuts_;
    if (!cuts)
        return of.axis->length / plait_axis_period(of.axis);
    return cuts->owners ? cuts->firsts[of.part + 1] - cuts->firsts[of.part] : 1;
}

static int64_t shared_between(share coarse, share fine, int64_t begin, int64_t end)
{
    int64_t count = 0;
    for (int64_t low = plait_axis_next(coarse.axis, coarse.part, begin); low < end;) {
        const int64_t high = min64(plait_axis_block_end(coarse.axis, low), end);
        count += plait_axis_before(fine.axis, fine.part, high) -
                 plait_axis_before(fine.axis, fine.part, low);
        low = plait_axis_next(coarse.axis, coarse.part, high);
    }
    return count;
}

static int64_t shared_indices(share a, share b)
{
    const bool a_is_coarse = blocks_in(a) <= blocks_in(b);
    const share coarse = a_is_coarse ? a : b;
    const share fine = a_is_coarse ? b : a;
    const int64_t length = a.axis->length;
    const int64_t lead = min64(length, max64(a.axis->lead_, b.axis->lead_));
    const int64_t period = horizon_of(a.axis, b.axis);
    const int64_t periods = (length - lead) / period;
    /* Up to there, the axis with the longer lead has one block. */
    const bool a_leads = a.axis->lead_ >= b.axis->lead_;
    return shared_between(a_leads ? a : b, a_leads ? b : a, 0, lead) +
           (periods ? periods * shared_between(coarse, fine, lead, lead + period) : 0) +
           shared_between(coarse, fine, lead + periods * period, length);
}

static int64_t shared_entries(const plait_dist *a, cell of_a, const plait_dist *b, cell of_b)
{
    int64_t entries = 1;
    for (int k = ROW; k <= COL && entries > 0; k++)
        entries *= shared_indices((share){&a->axis_[k], of_a.part[k]},
                                  (share){&b->axis_[k], of_b.part[k]});
    return entries;
}

/* What a position of `other` holds of one cell of `dist`, which is a tile if `other` is tiled. */
static int64_t held_of(const plait_dist *dist, cell whole, const plait_dist *other, coords place)
{
    cell held;
    if (dist_is_grid(other))
        return plait_cell_at(other, place, &held) ? shared_entries(dist, whole, other, held) : 0;
    cell first;
    cell last;
    for (int k = ROW; k <= COL; k++) {
        const int64_t count = plait_axis_count(&dist->axis_[k], whole.part[k]);
        if (count == 0)
            return 0;
        const int64_t begin = plait_axis_global(&dist->axis_[k], whole.part[k], 0);
        first.part[k] = plait_axis_part(&other->axis_[k], begin);
        last.part[k] = plait_axis_part(&other->axis_[k], begin + count - 1);
    }
    int64_t entries = 0;
    for (held.part[COL] = first.part[COL]; held.part[COL] <= last.part[COL]; held.part[COL]++)
        for (held.part[ROW] = first.part[ROW]; held.part[ROW] <= last.part[ROW]; held.part[ROW]++)
            if (scope_has(plait_cell_holders(other, held), place))
                entries += shared_entries(dist, whole, other, held);
    return entries;
}

int64_t plait_entries_kept(const plait_dist *src, const plait_dist *dst, const int *rank_of,
                           const int *place_of)
{
    /* Going through the tiles finds each rank's cells without an index. */
    const bool by_source = !dist_is_grid(src);
    const plait_dist *const walked = by_source ? src : dst;
    const int64_t height = walked->axis_[ROW].parts_;
    int64_t entries = 0;
    for (int64_t i = 0; i < height * walked->axis_[COL].parts_; i++) {
        const cell each = {{i % height, i / height}};
        const coords holders = plait_cell_holders(walked, each);
        for (int h = 0; h < scope_size(walked->mesh, holders); h++) {
            const coords holder = scope_member(walked->mesh, holders, h);
            if (!by_source) {
                const int rank = rank_numbered(dst->mesh, rank_of[number_at(dst->mesh, holder)]);
                entries += held_of(dst, each, src, mesh_coords_of(src->mesh, rank));
                continue;
            }
            const int rank = mesh_rank_at(src->mesh, holder);
            const int number = number_at(dst->mesh, mesh_coords_of(dst->mesh, rank));
            if (number != PLAIT_NONE)
                entries +=
                    held_of(src, each, dst, mesh_coords_in_order(dst->mesh, place_of[number]));
        }
    }
    return entries;
}
