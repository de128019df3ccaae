/* The order of ranks that moves the least is the matching that keeps the most in place. */
#include "base/types.h"
#include "groups/overlap.h"

#include <inttypes.h>
#include <plait/groups.h>

/* The effort covers the worst case of 400 ranks, in a few tenths of a second. */
enum { SEARCH_EFFORT = 1 << 27, MOST_BLOCKS = 1 << 26 };

static int64_t entries_needed(const plait_dist *dst)
{
    const int64_t entries = capped_product(dst->rows, dst->cols);
    return entries == 0 ? 0 : capped_product(entries, plait_dist_duplicates(dst));
}

static plait_status check(const plait_dist *src, const plait_dist *dst, plait_type type)
{
    TRY(plait_blame(plait_dist_check(*src), "src"));
    TRY(plait_blame(plait_dist_check(*dst), "dst"));
    if (!is_type(type))
        return plait_fail(PLAIT_ERR_ARGUMENT, "type is %d, which is not a plait_type", type);
    if (src->mesh->context != dst->mesh->context || src->mesh->comm_size != dst->mesh->comm_size)
        return plait_fail(PLAIT_ERR_ARGUMENT, "the meshes were made on different communicators; "
                                              "bring one to the other's with plait_dist_share");
    if (src->rows != dst->rows || src->cols != dst->cols)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "the shapes differ: src is %" PRId64 " x %" PRId64 ", but dst is %" PRId64
                          " x %" PRId64,
                          src->rows, src->cols, dst->rows, dst->cols);
    if (src->diagonal_ || dst->diagonal_)
        return plait_fail(PLAIT_ERR_ARGUMENT, "a diagonal cannot be relabelled, only its matrix");
    if (capped_product(entries_needed(dst), size_of(type)) > LARGEST_EXTENT)
        return plait_fail(PLAIT_ERR_ARGUMENT, "dst takes more than 2^60 bytes");
    for (int k = ROW; k <= COL && entries_needed(dst) > 0; k++)
        if (plait_blocks_in_period(&src->axis_[k], &dst->axis_[k]) > MOST_BLOCKS)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "blocks of %" PRId64 " and %" PRId64
                              " take more than 2^26 blocks to repeat",
                              src->axis_[k].block, dst->axis_[k].block);
    return PLAIT_OK;
}

typedef struct proposal {
    int *rank_of; /* starts as the present order */
    int64_t kept_before, kept_after;
    bool exact;
} proposal;

static plait_status improve(const plait_dist *src, const plait_dist *dst, pool *memory,
                            proposal *best)
{
    const int size = mesh_size(dst->mesh);
    best->kept_after = best->kept_before =
        plait_entries_kept(src, dst, best->rank_of, best->rank_of);
    if (best->kept_before == entries_needed(dst))
        return PLAIT_OK;

    overlap *const pairs = plait_overlap_create(src, dst, memory);
    int *const rank_of = plait_pool_take(memory, size, sizeof *rank_of);
    int *const place_of = plait_pool_take(memory, size, sizeof *place_of);
    if (!pairs || !rank_of || !place_of)
        return plait_no_memory("the search");
    TRY(plait_match(&(matching_problem){size, plait_overlap_edges, pairs, SEARCH_EFFORT}, rank_of,
                    &best->exact));
    if (plait_overlap_starved(pairs))
        return plait_no_memory("the search");
    for (int place = 0; place < size; place++)
        place_of[rank_of[place]] = place;
    const int64_t kept = plait_entries_kept(src, dst, rank_of, place_of);
    best->exact = (best->exact && plait_overlap_is_complete(pairs)) || kept == entries_needed(dst);
    if (kept > best->kept_before) {
        best->rank_of = rank_of;
        best->kept_after = kept;
    }
    return PLAIT_OK;
}

static plait_status relabel(const plait_dist *src, const plait_dist *dst, plait_type type,
                            pool *memory, int *members, plait_relabelling *outcome)
{
    TRY(check(src, dst, type));
    const int size = mesh_size(dst->mesh);
    const int64_t needed = entries_needed(dst);
    proposal best = {.rank_of = plait_pool_take(memory, size, sizeof(int)), .exact = true};
    if (!best.rank_of)
        return plait_no_memory("the search");
    for (int place = 0; place < size; place++)
        best.rank_of[place] = place;
    if (needed > 0)
        TRY(improve(src, dst, memory, &best));
    if (members)
        memcpy(members, best.rank_of, (size_t)size * sizeof *members);
    if (outcome)
        *outcome = (plait_relabelling){.bytes_before = (needed - best.kept_before) * size_of(type),
                                       .bytes_after = (needed - best.kept_after) * size_of(type),
                                       .exact = best.exact};
    return PLAIT_OK;
}

plait_status plait_relabel(plait_dist src, plait_dist dst, plait_type type, int *members,
                           plait_relabelling *outcome)
{
    pool memory = {0};
    const plait_status status = relabel(&src, &dst, type, &memory, members, outcome);
    plait_pool_free(&memory);
    return plait_blame(status, __func__);
}
