/* Maps made from maps. Products and factors share the pattern. The others are worked out by moving
 * addresses through the map itself. */
#include "base/free_memory.h"
#include "map/map.h"

#include <inttypes.h>
#include <stdlib.h>

static void list_map(signature *facts, const void *map)
{
    signature_add(facts, "the number of the map", ((const plait_map *)map)->serial);
}

static plait_status check_given(const char *call, const plait_map *map, plait_map **result)
{
    if (result)
        *result = NULL;
    return plait_map_check(call, map);
}

static plait_map *share(const plait_map *map, plait_map **result, plait_status *verdict)
{
    plait_map *const self = plait_map_new(result, verdict);
    if (self) {
        *self = *map;
        self->pattern->users++;
    }
    return self;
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
    TRY(check_given(__func__, map, product));
    const group *const participants = &map->pattern->participants;
    const side *const w = &map->pattern->sides[LEAVES];
    const int64_t mine[] = {outer, inner};
    plait_message *const messages = calloc((size_t)w->peer_count + 1, sizeof *messages);
    for (int i = 0; messages && i < w->peer_count; i++)
        messages[i] = (plait_message){w->peers[i].peer, sizeof mine, mine};
    collective_call proposed = {__func__, messages ? PLAIT_OK : plait_no_memory("the map"),
                                list_map, map, 0};
    plait_map *const self = share(map, product, &proposed.verdict);
    if (self)
        proposed.verdict = multiply(self, outer, inner);
    plait_mail received;
    plait_status status =
        plait_group_exchange(participants, &proposed, w->peer_count, messages, &received);
    if (status == PLAIT_OK) {
        proposed.verdict = compare_factors(mine, &received, participants->context->rank);
        status = plait_agree_on(participants, &proposed, NULL);
    }
    plait_mail_free(&received);
    free(messages);
    return plait_map_hand_over(self, status, product);
}

/* ---- The receive buffer ---- */

/* `room` is for two numbers for each leaf. The middle axis's places come first, and are spread from
 * the back, so none is overwritten before its last use. */
static void list_places(const plait_map *map, int64_t *room, int64_t *places)
{
    const int64_t count = middle_slots(map, LEAVES);
    const int64_t leaves = map->w_is_buffer ? 0 : map->pattern->leaves.count;
    const int64_t buffer_slots = map->pattern->sides[LEAVES].listed;
    for (int64_t i = 0; i < count; i++)
        places[i] = map->w_is_buffer ? i : PLAIT_NONE;
    if (leaves > 0)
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
    TRY(check_given(__func__, map, fetch));
    const int64_t count = all_slots(map, LEAVES);
    collective_call proposed = {__func__, plait_check_entries(count, places, "places"), list_map,
                                map, 0};
    int64_t *const room =
        plait_map_scratch(map->pattern->leaves.count, 2 * sizeof *room, &proposed.verdict);
    plait_map *const self = share(map, fetch, &proposed.verdict);
    const plait_status status = plait_agree_on(&map->pattern->participants, &proposed, NULL);
    if (self)
        self->w_is_buffer = true;
    if (status == PLAIT_OK && room && count > 0)
        list_places(map, room, places);
    free(room);
    return plait_map_hand_over(self, status, fetch);
}

/* ---- Moving addresses ---- */

void *plait_map_scratch(int64_t count, size_t size, plait_status *verdict)
{
    if (*verdict != PLAIT_OK)
        return NULL;
    const bool fits = plait_memory_allows(capped_product(count, (int64_t)size));
    void *const made = fits ? calloc((size_t)count + 1, size) : NULL;
    if (!made)
        *verdict = plait_no_memory("the addresses");
    return made;
}

/* They say "no root" until a move overwrites them. */
static plait_address *new_addresses(int64_t count, plait_status *verdict)
{
    plait_address *const made = plait_map_scratch(count, sizeof *made, verdict);
    for (int64_t i = 0; made && i < count; i++)
        made[i].rank = PLAIT_NONE;
    return made;
}

plait_status plait_map_move(const char *call, const plait_map *map, side_name source, size_t size,
                            const void *in, void *out, plait_status verdict)
{
    map_call move = {call, map, source, PLAIT_BYTE, (int64_t)size, PLAIT_REPLACE, {out, out}, true};
    move.data[source] = in;
    return plait_map_perform(&move, verdict);
}

plait_status plait_map_find_partners(const char *call, const plait_map *map, side_name source,
                                     plait_address *out, plait_status verdict)
{
    const int64_t count = all_slots(map, source);
    plait_address *const own = plait_map_scratch(count, sizeof *own, &verdict);
    for (int64_t i = 0; own && i < count; i++) {
        own[i].rank = map->pattern->participants.context->rank;
        own[i].index = i;
    }
    const plait_status status = plait_map_move(call, map, source, sizeof *own, own, out, verdict);
    free(own);
    return status;
}

plait_status plait_map_addresses(const plait_map *map, plait_address *from)
{
    TRY(plait_map_check(__func__, map));
    const int64_t count = all_slots(map, LEAVES);
    plait_status verdict = plait_check_entries(count, from, "from");
    if (map->w_is_buffer || map->pattern->leaves.count == middle_slots(map, LEAVES))
        return plait_map_find_partners(__func__, map, ROOTS, from, verdict);
    /* The slots without a root must be marked beforehand, but a failure may not write `from`. */
    plait_address *const found = new_addresses(count, &verdict);
    const plait_status status = plait_map_find_partners(__func__, map, ROOTS, found, verdict);
    if (status == PLAIT_OK && found && count > 0)
        memcpy(from, found, (size_t)count * sizeof *from);
    free(found);
    return status;
}

/* Collective. Makes a map over the ranks of another, and leaves out the entries without a root.
 * `from` stands for spec.from, and is overwritten. */
static plait_status make_from_rooted(const char *call, const plait_map *other, map_spec spec,
                                     plait_address *from, plait_map **map)
{
    collective_call proposed = {.call = call};
    int64_t rooted = 0;
    for (int64_t i = 0; from && i < spec.count; i++)
        rooted += from[i].rank != PLAIT_NONE;
    int64_t *const positions = rooted < spec.count
                                   ? plait_map_scratch(rooted, sizeof *positions, &proposed.verdict)
                                   : NULL;
    for (int64_t i = 0, kept = 0; from && positions && i < spec.count; i++)
        if (from[i].rank != PLAIT_NONE) {
            positions[kept] = spec.positions ? spec.positions[i] : i;
            from[kept++] = from[i];
        }
    spec.count = rooted;
    spec.from = from;
    spec.positions = positions ? positions : spec.positions;
    const plait_status status =
        plait_map_make(other->pattern->participants.context, proposed, &spec, map);
    free(positions);
    return status;
}

/* The inverse of a Kronecker product is the product of the inverse. */
plait_status plait_map_invert(const plait_map *map, plait_map **inverse)
{
    TRY(check_given(__func__, map, inverse));
    plait_map middle = *map;
    middle.outer = middle.inner = 1;
    plait_status verdict = plait_pattern_check_bijective(map->pattern, map->w_is_buffer);
    plait_address *const from = new_addresses(all_slots(&middle, ROOTS), &verdict);
    plait_status status = plait_map_find_partners(__func__, &middle, LEAVES, from, verdict);
    const map_spec spec = {LENGTH_GIVEN, all_slots(&middle, LEAVES), all_slots(&middle, ROOTS),
                           .from = from};
    if (status == PLAIT_OK)
        status = plait_map_make(map->pattern->participants.context,
                                (collective_call){.call = __func__}, &spec, inverse);
    free(from);
    if (status == PLAIT_OK && inverse) {
        (*inverse)->outer = map->outer;
        (*inverse)->inner = map->inner;
    }
    return status;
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
    TRY(check_given(__func__, first, composed));
    const int64_t count = plait_map_count(second);
    plait_status verdict = check_chain(first, second);
    plait_address *const halfway = new_addresses(all_slots(first, LEAVES), &verdict);
    plait_address *const from = new_addresses(count, &verdict);
    plait_status status = plait_map_find_partners(__func__, first, ROOTS, halfway, verdict);
    if (status == PLAIT_OK && second)
        status = plait_map_move(__func__, second, ROOTS, sizeof *from, halfway, from, PLAIT_OK);
    free(halfway);
    const map_spec spec = {LENGTH_GIVEN, all_slots(first, ROOTS), count, .length = count};
    if (status == PLAIT_OK)
        status = make_from_rooted(__func__, first, spec, from, composed);
    free(from);
    return status;
}

plait_status plait_map_embed(const plait_map *map, int64_t length, const int64_t *positions,
                             plait_map **embedded)
{
    TRY(check_given(__func__, map, embedded));
    const int64_t count = all_slots(map, LEAVES);
    plait_status verdict = plait_check_positions(count, positions, length);
    plait_address *const from = new_addresses(count, &verdict);
    plait_status status = plait_map_find_partners(__func__, map, ROOTS, from, verdict);
    const map_spec spec = {LENGTH_GIVEN, all_slots(map, ROOTS), count, .length = length,
                           .positions = count > 0 ? positions : &length /* any empty list */};
    if (status == PLAIT_OK)
        status = make_from_rooted(__func__, map, spec, from, embedded);
    free(from);
    return status;
}
