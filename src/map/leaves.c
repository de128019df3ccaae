/* Lists of leaves: where each lies in w, and where in the receive buffer. */
#include "map/pattern.h"

#include <stdlib.h>

bool plait_leaf_list_make(int64_t count, const int64_t *positions, const int64_t *places,
                          leaf_list *made)
{
    free(made->positions); /* an earlier attempt may have left them */
    free(made->places);
    *made = (leaf_list){count, positions ? plait_index_list_make(count, positions) : NULL,
                        plait_index_list_make(count, places)};
    return made->places && (made->positions || !positions);
}

static void expand(const index_list *listed, int64_t first, int64_t count, int64_t *indices)
{
    if (listed)
        plait_index_list_expand(listed, indices);
    for (int64_t k = 0; !listed && k < count; k++)
        indices[k] = first + k;
}

void plait_pattern_expand_leaves(const pattern *self, int64_t *positions, int64_t *places)
{
    const side *const w = &self->sides[LEAVES];
    expand(self->leaves.places, 0, self->leaves.count, places);
    if (!self->skips_buffer)
        expand(self->leaves.positions, 0, self->leaves.count, positions);
    for (const peer_list *each = w->peers; self->skips_buffer && each < w->peers + w->peer_count;
         each++)
        expand(each->list, each->start, each->count, positions + each->start);
}

plait_status plait_pattern_list_moving(pattern *self)
{
    if (self->moving_roots)
        return PLAIT_OK;
    const peer_list *const own = own_list(self, LEAVES);
    const int64_t count = self->leaves.count;
    const int64_t remote = self->sides[LEAVES].listed - own->count;
    scratch room = {0};
    int64_t *const positions = scratch_take(&room, 3 * count + own->count, sizeof *positions);
    if (!positions)
        return room.verdict;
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
    if (plait_leaf_list_make(moving, positions, places, &self->moving))
        self->moving_roots = plait_index_list_make(local, moving_roots);
    return scratch_free(&room, self->moving_roots ? PLAIT_OK : plait_no_memory("the map"));
}
