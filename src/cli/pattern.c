#include "cli/pattern.h"

#include "dist/array.h"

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

static pattern pattern_of(const plait_array *src, plait_op op, int weight)
{
    const int range =
        src->type == PLAIT_BYTE ? SPOILED_BYTE : EXACT_IN_FLOAT / total_weight(&src->dist, op);
    return (pattern){src->type, (uint64_t)range, weight, 0};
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
    pattern wanted = pattern_of(&src, op, 1 + index % 2);
    return plait_fill_with(src, set_entry, &wanted);
}

plait_status spoil_target(plait_array dst)
{
    return plait_fill(dst, dst.type == PLAIT_BYTE ? SPOILED_BYTE : -1);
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

plait_status check_target(plait_array src, plait_op op, plait_array dst)
{
    pattern wanted = pattern_of(&src, op, total_weight(&src.dist, op));
    TRY(plait_fill_with(dst, check_entry, &wanted));
    if (wanted.wrong == 0)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_NUMERIC, "wrong result on rank %d: %s (%" PRId64 " wrong in all)",
                      dst.dist.mesh->context->rank, plait_last_error(), wanted.wrong);
}
