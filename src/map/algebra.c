/* Maps made from maps. Products and factors share its lists. The others are worked out by moving
 * addresses through the map itself. */
#include "map/map.h"

#include <inttypes.h>

static void list_map(signature *facts, const void *map)
{
    signature_add_map(facts, ((const plait_map *)map)->serial);
}

/* ---- Kronecker products ---- */

static plait_status multiply(plait_map *self, int64_t outer, int64_t inner)
{
    if (outer < 0 || inner < 0)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "outer is %" PRId64 " and inner is %" PRId64
                          ", but neither may be negative",
                          outer, inner);
    self->outer = capped_product(self->outer, outer);
    self->inner = capped_product(self->inner, inner);
    if (max64(max64(self->outer, self->inner),
              max64(all_slots(self, ROOTS), all_slots(self, LEAVES))) > MOST_SLOTS)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "outer is %" PRId64 " and inner is %" PRId64
                          ", which make over 2^60 slots",
                          outer, inner);
    return PLAIT_OK;
}

static plait_status compare_factors(const int64_t *mine, const plait_mail *received, int rank)
{
    for (const plait_message *each = received->messages;
         each < received->messages + received->count; each++) {
        const int64_t *const theirs = each->data;
        if (theirs[0] != mine[0] || theirs[1] != mine[1])
            return plait_fail(PLAIT_ERR_MISMATCH,
                              "rank %d has outer %" PRId64 " and inner %" PRId64
                              ", but has leaves whose roots are on rank %d, which has %" PRId64
                              " and %" PRId64,
                              each->rank, theirs[0], theirs[1], rank, mine[0], mine[1]);
    }
    return PLAIT_OK;
}

plait_status plait_map_kronecker(const plait_map *map, int64_t outer, int64_t inner,
                                 plait_map **product)
{
    TRY(plait_map_check(__func__, map, product));
    const group *const participants = &map->pattern->participants;
    const side *const w = &map->pattern->sides[LEAVES];
    const int64_t mine[] = {outer, inner};
    scratch room = {0};
    plait_message *const messages = scratch_take(&room, w->peer_count, sizeof *messages);
    for (int i = 0; messages && i < w->peer_count; i++)
        messages[i] = (plait_message){w->peers[i].peer, sizeof mine, mine};
    collective_call proposed = {__func__, room.verdict, list_map, map, 0};
    plait_map *const self = plait_map_new(product, &proposed.verdict);
    if (self) {
        *self = *map;
        self->pattern->users++;
        proposed.verdict = multiply(self, outer, inner);
    }
    plait_mail received;
    plait_status status =
        plait_group_exchange(participants, &proposed, w->peer_count, messages, &received);
    if (status == PLAIT_OK) {
        proposed.verdict = compare_factors(mine, &received, participants->context->rank);
        status = plait_agree_on(participants, &proposed, NULL);
    }
    plait_mail_free(&received);
    return plait_map_hand_over(self, scratch_free(&room, status), product);
}

/* ---- The receive buffer ---- */

/* `room` is for two numbers for each leaf. The middle axis's places come first, and are spread from
 * the back, so none is overwritten before its last use. */
static void list_places(const plait_map *map, int64_t *room, int64_t *places)
{
    const int64_t count = map->pattern->sides[LEAVES].slots;
    const int64_t leaves = map->pattern->leaves.count;
    const int64_t buffer_slots = map->pattern->sides[LEAVES].listed;
    for (int64_t i = 0; i < count; i++)
        places[i] = PLAIT_NONE;
    plait_pattern_expand_leaves(map->pattern, room, room + leaves);
    for (int64_t k = 0; k < leaves; k++)
        places[room[k]] = room[leaves + k];
    int64_t *next = places + all_slots(map, LEAVES);
    for (int64_t plane = map->outer - 1; plane >= 0; plane--)
        for (int64_t i = count - 1; i >= 0; i--) {
            const int64_t place = places[i];
            for (int64_t j = map->inner - 1; j >= 0; j--)
                *--next = place < 0 ? place : (plane * buffer_slots + place) * map->inner + j;
        }
}

plait_status plait_map_factor(const plait_map *map, int64_t *places, plait_map **fetch)
{
    TRY(plait_map_check(__func__, map, fetch));
    const int64_t count = all_slots(map, LEAVES);
    scratch room = {.verdict = plait_check_entries(count, places, "places")};
    int64_t *const numbers = scratch_take(&room, map->pattern->leaves.count, 2 * sizeof *numbers);
    collective_call proposed = {__func__, room.verdict, list_map, map, 0};
    plait_map *const self = plait_map_new(fetch, &proposed.verdict);
    if (self) {
        *self = (plait_map){plait_pattern_of_buffer(map->pattern), map->outer, map->inner, 0};
        proposed.verdict = self->pattern ? PLAIT_OK : plait_no_memory("the map");
    }
    const plait_status status = plait_agree_on(&map->pattern->participants, &proposed, NULL);
    if (status == PLAIT_OK && numbers && count > 0)
        list_places(map, numbers, places);
    return plait_map_hand_over(self, scratch_free(&room, status), fetch);
}

/* ---- Moving addresses ---- */

/* They say "no root" until a move overwrites them. */
static plait_address *new_addresses(scratch *room, int64_t count)
{
    plait_address *const made = scratch_take(room, count, sizeof *made);
    for (int64_t i = 0; made && i < count; i++)
        made[i].rank = PLAIT_NONE;
    return made;
}

plait_status plait_map_find_partners(const char *call, const plait_map *map, side_name source,
                                     scratch *room, plait_address **out)
{
    *out = new_addresses(room, all_slots(map, !source));
    const int64_t count = all_slots(map, source);
    scratch own_room = {.verdict = room->verdict};
    plait_address *const own = scratch_take(&own_room, count, sizeof *own);
    for (int64_t i = 0; own && i < count; i++) {
        own[i].rank = map->pattern->participants.context->rank;
        own[i].index = i;
    }
    return scratch_free(
        &own_room, plait_map_move(call, map, source, sizeof *own, own, *out, own_room.verdict));
}

plait_status plait_map_addresses(const plait_map *map, plait_address *from)
{
    TRY(plait_map_check(__func__, map, NULL));
    const int64_t count = all_slots(map, LEAVES);
    scratch room = {.verdict = plait_check_entries(count, from, "from")};
    plait_address *found = NULL; /* since a failure may not write `from` */
    const plait_status status = plait_map_find_partners(__func__, map, ROOTS, &room, &found);
    if (status == PLAIT_OK && found && count > 0)
        memcpy(from, found, (size_t)count * sizeof *from);
    return scratch_free(&room, status);
}

/* Collective. Makes a map over the ranks of another, and leaves out the entries without a root.
 * `from` stands for spec.from, and is overwritten. */
static plait_status make_from_rooted(const char *call, const plait_map *other, scratch *room,
                                     map_spec spec, plait_address *from, plait_map **map)
{
    int64_t *const positions = scratch_take(room, spec.count, sizeof *positions);
    int64_t rooted = 0;
    for (int64_t i = 0; from && positions && i < spec.count; i++)
        if (from[i].rank != PLAIT_NONE) {
            positions[rooted] = spec.positions ? spec.positions[i] : i;
            from[rooted++] = from[i];
        }
    spec = (map_spec){LENGTH_GIVEN, spec.owned, rooted, from, NULL, positions, spec.length};
    return plait_map_make(other->pattern->participants.context,
                          (collective_call){call, .verdict = room->verdict}, &spec, map);
}

/* The inverse of a Kronecker product is the product of the inverse. */
plait_status plait_map_invert(const plait_map *map, plait_map **inverse)
{
    TRY(plait_map_check(__func__, map, inverse));
    const plait_map middle = {map->pattern, 1, 1, map->serial};
    scratch room = {.verdict = plait_pattern_check_bijective(map->pattern)};
    plait_address *from = NULL;
    plait_status status = plait_map_find_partners(__func__, &middle, LEAVES, &room, &from);
    const map_spec spec = {LENGTH_GIVEN, all_slots(&middle, LEAVES), all_slots(&middle, ROOTS),
                           .from = from};
    if (status == PLAIT_OK)
        status = plait_map_make(map->pattern->participants.context,
                                (collective_call){.call = __func__}, &spec, inverse);
    if (status == PLAIT_OK && inverse)
        **inverse = (plait_map){(*inverse)->pattern, map->outer, map->inner, (*inverse)->serial};
    return scratch_free(&room, status);
}

static plait_status check_chain(const plait_map *first, const plait_map *second)
{
    if (!second || second->pattern->participants.context != first->pattern->participants.context)
        return plait_fail(PLAIT_ERR_ARGUMENT, "second is %s",
                          second ? "a map of another communicator" : "NULL");
    if (all_slots(first, LEAVES) == all_slots(second, ROOTS))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "first gathers %" PRId64 " slots, but second owns %" PRId64,
                      all_slots(first, LEAVES), all_slots(second, ROOTS));
}

plait_status plait_map_compose(const plait_map *first, const plait_map *second,
                               plait_map **composed)
{
    TRY(plait_map_check(__func__, first, composed));
    const int64_t count = plait_map_count(second);
    scratch room = {.verdict = check_chain(first, second)};
    plait_address *const from = new_addresses(&room, count);
    plait_address *halfway = NULL;
    plait_status status = plait_map_find_partners(__func__, first, ROOTS, &room, &halfway);
    if (status == PLAIT_OK)
        status = plait_map_move(__func__, second, ROOTS, sizeof *from, halfway, from, PLAIT_OK);
    const map_spec spec = {LENGTH_GIVEN, all_slots(first, ROOTS), count, .length = count};
    if (status == PLAIT_OK)
        status = make_from_rooted(__func__, first, &room, spec, from, composed);
    return scratch_free(&room, status);
}

plait_status plait_map_embed(const plait_map *map, int64_t length, const int64_t *positions,
                             plait_map **embedded)
{
    TRY(plait_map_check(__func__, map, embedded));
    const int64_t count = all_slots(map, LEAVES);
    scratch room = {.verdict = plait_check_positions(count, positions, length)};
    plait_address *from = NULL;
    plait_status status = plait_map_find_partners(__func__, map, ROOTS, &room, &from);
    const map_spec spec = {LENGTH_GIVEN, all_slots(map, ROOTS), count, NULL, NULL, positions,
                           length};
    if (status == PLAIT_OK)
        status = make_from_rooted(__func__, map, &room, spec, from, embedded);
    return scratch_free(&room, status);
}
