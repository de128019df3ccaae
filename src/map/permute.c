/*
 * Permuting rows; columns are the rows of the transpose. If source and target deal their columns
 * alike, that is one map of the local rows, applied to every local column. Copies before and after
 * it see to all other cases.
 */
#include "copy/plan/call.h"
#include "dist/array.h"
#include "map/map_plan.h"
#include "mesh/options.h"

#include <inttypes.h>

static const char call_name[] = "plait_permute";

typedef struct permutation {
    plait_along along;
    const int64_t *indices;
    plait_array arrays[2]; /* src as ROOTS and dst as LEAVES, transposed if columns are permuted */
} permutation;

static const plait_mesh *mesh_of_side(const void *arrays, int which)
{
    return dist_mesh(&((const plait_array *)arrays)[which].dist);
}

static plait_status check(const permutation *self)
{
    const plait_array *const src = &self->arrays[ROOTS];
    const plait_array *const dst = &self->arrays[LEAVES];
    if (self->along != PLAIT_ROWS && self->along != PLAIT_COLS)
        return plait_fail(PLAIT_ERR_ARGUMENT, "along is %d, not PLAIT_ROWS or PLAIT_COLS",
                          self->along);
    const char *const names[] = {"rows", "columns"};
    TRY(plait_operand_check("src", src, false));
    TRY(plait_operand_check("dst", dst, true));
    if (plait_array_traits(*src).trapezoid)
        return plait_fail(PLAIT_ERR_ARGUMENT, "src is a trapezoid");
    if (src->dist.cols != dst->dist.cols)
        return plait_fail(PLAIT_ERR_ARGUMENT, "src has %" PRId64 " %s, but dst has %" PRId64,
                          src->dist.cols, names[self->along == PLAIT_ROWS], dst->dist.cols);
    TRY(plait_check_entries(dst->dist.rows, self->indices, "indices"));
    for (int64_t i = 0; i < dst->dist.rows; i++)
        if (self->indices[i] < 0 || self->indices[i] >= src->dist.rows)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "indices[%" PRId64 "] is %" PRId64 ", but src has %" PRId64 " %s", i,
                              self->indices[i], src->dist.rows, names[self->along == PLAIT_COLS]);
    return PLAIT_OK;
}

static void list_call(signature *facts, const void *arguments)
{
    const permutation *const self = arguments;
    const char *const names[] = {"src", "dst"};
    uint64_t hash = 0;
    for (int64_t i = 0; i < self->arrays[LEAVES].dist.rows; i++)
        hash = hash_step(hash, self->indices[i]);
    signature_add_constant(facts, "along", self->along);
    signature_add(facts, "the checksum of the indices", (int64_t)hash);
    for (side_name which = ROOTS; which <= LEAVES; which++) {
        const plait_array given =
            self->along == PLAIT_COLS ? plait_transposed(self->arrays[which]) : self->arrays[which];
        plait_array_list(facts, names[which], &given);
    }
}

/* ---- The map ---- */

static map_spec list_rows(const plait_dist *src, const plait_dist *dst, const int64_t *indices,
                          scratch *room)
{
    const plait_mesh *const mesh = src->mesh;
    const int64_t col = plait_global_col(*dst, 0);
    const int64_t count = col < 0 ? 0 : plait_local_rows(*dst);
    plait_address *const from = scratch_take(room, count, sizeof *from);
    for (int64_t i = 0; from && i < count; i++) {
        const plait_location found = plait_locate(*src, indices[plait_global_row(*dst, i)], col);
        coords holder = {{found.owner.row, found.owner.col}};
        for (int d = MESH_ROW; d <= MESH_COL; d++)
            holder.at[d] = holder.at[d] == PLAIT_ALL ? mesh->here.at[d] : holder.at[d];
        from[i] = (plait_address){mesh_rank_at(mesh, holder), found.row};
    }
    return (map_spec){LENGTH_GIVEN, plait_local_rows(*src), count, .from = from};
}

/* Rows travel whole if they are contiguous on all ranks. Otherwise each column is a plane. */
static plait_status move_rows(pattern *rows, const plait_array *src, const plait_array *dst)
{
    const group *const participants = &rows->participants;
    const int64_t size = size_of(src->type);
    map_arguments task = {rows, .source = ROOTS, .type = src->type, .op = PLAIT_REPLACE};
    int64_t cols = 0;
    vote apart = {0};
    for (side_name which = ROOTS; which <= LEAVES; which++) {
        const plait_array *const a = which == ROOTS ? src : dst;
        const int64_t held = plait_local_cols(a->dist);
        task.arrays[which] = (slot_array){a->data, a->row_stride * size, a->col_stride * size};
        cols = max64(cols, held);
        apart.flags |= rows->sides[which].slots > 0 && held > 1 && a->col_stride != 1;
    }
    TRY(plait_agree_on(participants, &(collective_call){.call = call_name}, &apart));
    task.planes = apart.flags ? cols : 1;
    task.slot_elements = apart.flags ? 1 : cols;
    return plait_call_perform(
        &(plan_call){call_name, &plait_map_kind, &task, participants, .once = true});
}

static plait_status gather_rows(const permutation *self, const plait_array *src,
                                const plait_array *dst, plait_status verdict)
{
    group participants;
    TRY(plait_blame(plait_mesh_union(2, mesh_of_side, self->arrays, &participants), call_name));
    scratch room = {.verdict = verdict};
    const map_spec spec = verdict == PLAIT_OK
                              ? list_rows(&src->dist, &dst->dist, self->indices, &room)
                              : (map_spec){0};
    pattern *rows = NULL;
    plait_status status = plait_pattern_create(
        &participants, &(collective_call){.call = call_name, .verdict = room.verdict}, &spec,
        &rows);
    if (scratch_free(&room, status) == PLAIT_OK)
        status = move_rows(rows, src, dst);
    plait_pattern_release(rows);
    return status;
}

/* ---- The copies around it ---- */

static bool is_plain(const plait_array *a)
{
    const plait_traits traits = plait_array_traits(*a);
    return dist_is_grid(&a->dist) && !traits.conjugated && !traits.trapezoid;
}

/* Whether one map of the local rows can do all the work. */
static bool suits(const plait_array *src, const plait_array *dst)
{
    const plait_axis *const a = &src->dist.axis_[COL];
    const plait_axis *const b = &dst->dist.axis_[COL];
    const bool dealt_alike = (a->parts_ == 1 && b->parts_ == 1) ||
                             (a->over == b->over && a->block == b->block && a->align == b->align &&
                              a->lead_ == b->lead_ && plait_axes_cut_alike(a, b));
    return is_plain(dst) && src->type == dst->type && src->dist.mesh == dst->dist.mesh &&
           dealt_alike;
}

static plait_status make_plain(plait_array *src, plait_array *copy)
{
    TRY(plait_array_create(plait_block_cyclic(src->dist.mesh, src->dist.rows, src->dist.cols,
                                              PERMUTED_BLOCK, PERMUTED_BLOCK, 0, 0),
                           src->type, copy));
    TRY(plait_copy(*src, *copy));
    *src = *copy;
    return PLAIT_OK;
}

/* Like src, but with so many rows. */
static plait_dist temporary_layout(const plait_dist *src, int64_t rows)
{
    return plait_layout(src->mesh, plait_cyclic(src->axis_[ROW].over, rows, PERMUTED_BLOCK, 0),
                        src->axis_[COL], src->owner_[MESH_ROW], src->owner_[MESH_COL]);
}

static plait_status permute(const permutation *self)
{
    plait_array src = self->arrays[ROOTS];
    const plait_array *const dst = &self->arrays[LEAVES];
    plait_array plain = {0};
    plait_array gathered = {0};
    plait_status verdict = is_plain(&src) ? PLAIT_OK : make_plain(&src, &plain);
    const bool direct = suits(&src, dst);
    if (verdict == PLAIT_OK && !direct)
        verdict =
            plait_array_create(temporary_layout(&src.dist, dst->dist.rows), src.type, &gathered);
    plait_status status = gather_rows(self, &src, direct ? dst : &gathered, verdict);
    plait_array_free(&plain);
    if (status == PLAIT_OK && !direct)
        status = plait_blame(plait_copy(gathered, *dst), call_name);
    plait_array_free(&gathered);
    return status;
}

plait_status plait_permute(plait_along along, const int64_t *indices, plait_array src,
                           plait_array dst)
{
    permutation self = {along, indices, {src, dst}};
    if (!dist_mesh(&src.dist) || !dist_mesh(&dst.dist))
        return plait_blame(check(&self), call_name);
    for (side_name which = ROOTS; along == PLAIT_COLS && which <= LEAVES; which++)
        self.arrays[which] = plait_transposed(self.arrays[which]);
    group participants;
    TRY(plait_blame(plait_mesh_union(2, mesh_of_side, self.arrays, &participants), call_name));
    if (participants.me == PLAIT_NONE)
        return PLAIT_OK;
    TRY(plait_agree_on(&participants,
                       &(collective_call){call_name, check(&self), list_call, &self, 0}, NULL));
    return permute(&self);
}
