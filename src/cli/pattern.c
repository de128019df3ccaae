#include "cli/pattern.h"

#include "tensor/tensor.h"

#include <complex.h>
#include <inttypes.h>

enum { EXACT_IN_FLOAT = 1 << 24, SPOILED_BYTE = 255 };

/* An entry is `weight` times a number below `range`. The duplicates weigh 1, 2, 1, 2 ... */
typedef struct pattern {
    plait_type type;
    uint64_t range;
    int weight;
    int64_t wrong;
} pattern;

static int total_weight(const plait_dist *src, plait_op op)
{
    return op == PLAIT_SUM ? plait_dist_duplicates(src) * 3 / 2 : 1;
}

static pattern pattern_of(plait_type type, int all_weights, int weight)
{
    const int range = type == PLAIT_BYTE ? SPOILED_BYTE : EXACT_IN_FLOAT / all_weights;
    return (pattern){type, (uint64_t)range, weight, 0};
}

static plait_scalar spoiled(plait_type type)
{
    return type == PLAIT_BYTE ? SPOILED_BYTE : -1;
}

static plait_scalar value_at(const pattern *self, int64_t row, int64_t col)
{
    const uint64_t bits = hash_step(hash_step(0, row), col);
    const uint64_t re = (bits & UINT32_MAX) * self->range >> 32U;
    const uint64_t im =
        kind_of(self->type) == KIND_COMPLEX ? (bits >> 32U) * self->range >> 32U : 0;
    return plait_complex(self->weight * (double)re, self->weight * (double)im);
}

static void set_entry(int64_t row, int64_t col, void *entry, void *user)
{
    const pattern *const self = user;
    plait_scalar_store(value_at(self, row, col), self->type, entry);
}

plait_status fill_source(plait_array src, plait_op op)
{
    const plait_mesh *const mesh = src.dist.mesh;
    const bool weighs = total_weight(&src.dist, op) > 1 && mesh->members.me != PLAIT_NONE;
    const int index =
        weighs ? scope_index(mesh, plait_stored_holders(&src.dist, (cell){{0, 0}}), mesh->here) : 0;
    pattern wanted = pattern_of(src.type, total_weight(&src.dist, op), 1 + index % 2);
    return plait_fill_with(src, set_entry, &wanted);
}

plait_status spoil_target(plait_array dst)
{
    return plait_fill(dst, spoiled(dst.type));
}

static void check_entry(int64_t row, int64_t col, void *entry, void *user)
{
    pattern *const self = user;
    const plait_scalar found = plait_scalar_load(self->type, entry);
    const plait_scalar wanted = value_at(self, row, col);
    if (found != wanted && self->wrong++ == 0)
        plait_fail(PLAIT_ERR_NUMERIC, "entry (%" PRId64 ", %" PRId64 ") is %g%+gi, not %g%+gi", row,
                   col, creal(found), cimag(found), creal(wanted), cimag(wanted));
}

static plait_status verdict_on(const pattern *checked, const plait_mesh *mesh)
{
    if (checked->wrong == 0)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_NUMERIC, "wrong result on rank %d: %s (%" PRId64 " wrong in all)",
                      mesh->context->rank, plait_last_error(), checked->wrong);
}

plait_status check_target(plait_array src, plait_op op, plait_array dst)
{
    const int weight = total_weight(&src.dist, op);
    pattern wanted = pattern_of(src.type, weight, weight);
    TRY(plait_fill_with(dst, check_entry, &wanted));
    return verdict_on(&wanted, dst.dist.mesh);
}

/* ---- Tensors ---- */

static pattern visit_entries(const plait_tensor *t, plait_setter *visit)
{
    pattern wanted = pattern_of(t->type, 1, 1);
    const box own = tensor_own_box(t);
    int64_t index[MOST_AXES];
    memcpy(index, own.begin, sizeof index);
    for (bool more = !box_is_empty(&own); more; more = box_next_index(&own, index)) {
        int64_t number = 0;
        for (int k = 0; k < t->axes; k++)
            number = number * t->lengths[k] + index[k];
        visit(number, 0, (byte *)t->data + tensor_offset(t, index) * size_of(t->type), &wanted);
    }
    return wanted;
}

void fill_tensor(plait_tensor src)
{
    visit_entries(&src, set_entry);
}

static void spoil_entry(int64_t row, int64_t col, void *entry, void *user)
{
    (void)row, (void)col;
    const plait_type type = ((const pattern *)user)->type;
    plait_scalar_store(spoiled(type), type, entry);
}

void spoil_tensor(plait_tensor dst)
{
    visit_entries(&dst, spoil_entry);
}

plait_status check_tensor(plait_tensor dst)
{
    const pattern checked = visit_entries(&dst, check_entry);
    return verdict_on(&checked, dst.mesh);
}
