/* Lists of leaves: where each lies in w, and where in the receive buffer. */
#include "base/free_memory.h"
#include "map/dedup.h"
#include "map/pattern.h"

#include <inttypes.h>
#include <stdlib.h>

bool plait_leaf_list_make(int64_t count, const int64_t *positions, const int64_t *places,
                          leaf_list *made)
{
    *made = (leaf_list){count, positions ? plait_index_list_make(count, positions) : NULL,
                        plait_index_list_make(count, places)};
    if (made->places && (made->positions || !positions))
        return true;
    plait_leaf_list_free(made);
    return false;
}

void plait_leaf_list_free(leaf_list *self)
{
    free(self->positions);
    free(self->places);
    *self = (leaf_list){0};
}

static plait_status check_distinct(int64_t count, const int64_t *positions, int64_t length)
{
    extent copy = plait_extent_if_free(capped_product(count, sizeof *positions));
    dedup distinct;
    if (!copy.data || !plait_dedup_open(&distinct, memcpy(copy.data, positions, (size_t)copy.bytes),
                                        count, count, length)) {
        plait_extent_release(&copy);
        return plait_no_memory("checking the positions");
    }
    plait_dedup_group(&distinct, count, 0, length);
    const int64_t second = distinct.first_repeat;
    const plait_status status =
        distinct.kept == count
            ? PLAIT_OK
            : plait_fail(PLAIT_ERR_ARGUMENT,
                         "positions[%" PRId64 "] and positions[%" PRId64 "] are both %" PRId64,
                         deduplicated(&distinct, second), second, positions[second]);
    plait_dedup_close(&distinct);
    plait_extent_release(&copy);
    return status;
}

plait_status plait_check_positions(int64_t count, const int64_t *positions, int64_t length)
{
    TRY(plait_check_slots("length", length));
    TRY(plait_check_entries(count, positions, "positions"));
    bool rises = true;
    for (int64_t i = 0; i < count; i++) {
        if (positions[i] < 0 || positions[i] >= length)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "positions[%" PRId64 "] is %" PRId64 ", but length is %" PRId64, i,
                              positions[i], length);
        rises &= i == 0 || positions[i] > positions[i - 1];
    }
    return rises ? PLAIT_OK : check_distinct(count, positions, length);
}

static void expand(const index_list *listed, int64_t count, int64_t *indices)
{
    if (listed)
        plait_index_list_expand(listed, indices);
    for (int64_t k = 0; !listed && k < count; k++)
        indices[k] = k;
}

void plait_pattern_expand_leaves(const pattern *self, int64_t *positions, int64_t *places)
{
    const side *const w = &self->sides[LEAVES];
    expand(self->leaves.places, self->leaves.count, places);
    if (!self->direct)
        expand(self->leaves.positions, self->leaves.count, positions);
    for (int i = 0; self->direct && i < w->peer_count; i++)
        plait_index_list_expand(w->peers[i].list, positions + w->peers[i].start);
}

plait_status plait_pattern_list_moving(pattern *self)
{
    if (self->moving_roots)
        return PLAIT_OK;
    const peer_list *const own = own_list(self, LEAVES);
    const int64_t count = self->leaves.count;
    const int64_t remote = self->sides[LEAVES].listed - own->count;
    extent room = plait_extent_if_free(capped_product(3 * count + own->count, sizeof(int64_t)));
    if (!room.data)
        return plait_no_memory("the list of moving leaves");
    int64_t *const positions = (int64_t *)(void *)room.data;
    int64_t *const places = positions + count;
    int64_t *const moving_roots = places + count;
    int64_t *const own_roots = moving_roots + count;
    plait_pattern_expand_leaves(self, positions, places);
    plait_index_list_expand(own_list(self, ROOTS)->list, own_roots);
    int64_t moving = 0;
    int64_t local = 0;
    for (int64_t k = 0; k < count; k++) {
        const int64_t within = places[k] - own->start;
        if (within < 0 || within >= own->count) {
            places[moving] = within < 0 ? places[k] : places[k] - own->count;
        } else if (own_roots[within] != positions[k]) {
            places[moving] = remote + local;
            moving_roots[local++] = own_roots[within];
        } else {
            continue;
        }
        positions[moving++] = positions[k];
    }
    plait_leaf_list_free(&self->moving); /* an earlier attempt may have got this far */
    if (plait_leaf_list_make(moving, positions, places, &self->moving))
        self->moving_roots = plait_index_list_make(local, moving_roots);
    plait_extent_release(&room);
    return self->moving_roots ? PLAIT_OK : plait_no_memory("the list of moving leaves");
}
