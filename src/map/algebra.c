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

/* Another handle on the same pattern, without its plans. It is not counted as a user. */
static plait_map alias_of(const plait_map *map)
{
    return (plait_map){map->pattern, map->bare, map->outer, map->inner, map->serial};
}

static plait_map *share(const plait_map *map, plait_map **result, plait_status *verdict)
{
    plait_map *const self = plait_map_new(result, verdict);
    if (self) {
        *self = alias_of(map);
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
              max64(all_slots(self, SIDE_V), all_slots(self, SIDE_W))) > MOST_SLOTS)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "outer is %" PRId64 " and inner is %" PRId64
                          ", which make over 2^60 slots",
                          outer, inner);
    return PLAIT_OK;
}

static plait_status compare_factors(const int64_t *mine, const plait_mail *mail, int rank)
{
    for (const plait_message *each = mail->messages; each < mail->messages + mail->count; each++) {
        const int64_t *const theirs = each->data;
        if (theirs[0] != mine[0] || theirs[1] != mine[1])
            return plait_fail(PLAIT_ERR_MISMATCH,
                              "rank %d has outer %" PRId64 " and inner %" PRId64
                              ", but is tied to rank %d, which has %" PRId64 " and %" PRId64,
                              each->rank, theirs[0], theirs[1], rank, mine[0], mine[1]);
    }
    return PLAIT_OK;
}

plait_status plait_map_kronecker(const plait_map *map, int64_t outer, int64_t inner,
                                 plait_map **product)
{
    TRY(check_given(__func__, map, product));
    const group *const participants = &map->pattern->participants;
    const side *const w = &map->pattern->sides[SIDE_W];
    const int64_t mine[] = {outer, inner};
    plait_message *const messages = calloc((size_t)w->tie_count + 1, sizeof *messages);
    for (int i = 0; messages && i < w->tie_count; i++)
        messages[i] = (plait_message){w->ties[i].peer, sizeof mine, mine};
    collective_call proposed = {__func__, messages ? PLAIT_OK : plait_no_memory("the map"),
                                list_map, map, 0};
    plait_map *const self = share(map, product, &proposed.verdict);
    if (self)
        proposed.verdict = multiply(self, outer, inner);
    plait_mail mail;
    plait_status status =
        plait_group_exchange(participants, &proposed, w->tie_count, messages, &mail);
    if (status == PLAIT_OK) {
        proposed.verdict = compare_factors(mine, &mail, participants->context->rank);
        status = plait_agree_on(participants, &proposed, NULL);
    }
    plait_mail_free(&mail);
    free(messages);
    return plait_map_hand_over(self, status, product);
}

/* ---- The receive buffer ---- */

/* The middle axis's places come first, and are spread from the back, so none is overwritten
 * before its last use. */
static void list_places(const plait_map *map, int64_t *places)
{
    const int64_t count = middle_slots(map, SIDE_W);
    const int64_t tied = map->pattern->sides[SIDE_W].tied;
    if (!map->bare)
        plait_index_list_expand(map->pattern->places, places);
    int64_t *next = places + all_slots(map, SIDE_W);
    for (int64_t line = map->outer - 1; line >= 0; line--)
        for (int64_t i = count - 1; i >= 0; i--) {
            const int64_t first = (line * tied + (map->bare ? i : places[i])) * map->inner;
            for (int64_t j = map->inner - 1; j >= 0; j--)
                *--next = first + j;
        }
}

plait_status plait_map_factor(const plait_map *map, int64_t *places, plait_map **fetch)
{
    TRY(check_given(__func__, map, fetch));
    const int64_t count = all_slots(map, SIDE_W);
    collective_call proposed = {__func__, plait_check_entries(count, places, "places"), list_map,
                                map, 0};
    plait_map *const self = share(map, fetch, &proposed.verdict);
    const plait_status status = plait_agree_on(&map->pattern->participants, &proposed, NULL);
    if (self)
        self->bare = true;
    if (status == PLAIT_OK && count > 0)
        list_places(map, places);
    return plait_map_hand_over(self, status, fetch);
}

/* ---- Moving addresses ---- */

/* Returns NULL if the verdict is or becomes a failure. */
static plait_address *new_addresses(int64_t count, plait_status *verdict)
{
    if (*verdict != PLAIT_OK)
        return NULL;
    const bool fits = plait_memory_allows(capped_product(count, sizeof(plait_address)));
    plait_address *const made = fits ? calloc((size_t)count + 1, sizeof *made) : NULL;
    if (!made)
        *verdict = plait_no_memory("the addresses");
    return made;
}

static plait_status move_addresses(const char *call, const plait_map *map, side_name source,
                                   const plait_address *in, plait_address *out,
                                   plait_status verdict)
{
    plait_map passing = alias_of(map);
    map_call move = {call,       &passing,      source,     PLAIT_BYTE,
                     sizeof *in, PLAIT_REPLACE, {out, out}, true};
    move.data[source] = in;
    return plait_map_perform(&move, verdict);
}

/* Tells each slot of one side the address of the slot of `source` that it is tied to. */
static plait_status find_partners(const char *call, const plait_map *map, side_name source,
                                  plait_address *out, plait_status verdict)
{
    const int64_t count = all_slots(map, source);
    plait_address *const own = new_addresses(count, &verdict);
    for (int64_t i = 0; own && i < count; i++) {
        own[i].rank = map->pattern->participants.context->rank;
        own[i].index = i;
    }
    const plait_status status = move_addresses(call, map, source, own, out, verdict);
    free(own);
    return status;
}

plait_status plait_map_addresses(const plait_map *map, plait_address *from)
{
    TRY(plait_map_check(__func__, map));
    return find_partners(__func__, map, SIDE_V, from,
                         plait_check_entries(all_slots(map, SIDE_W), from, "from"));
}

/* The inverse of a Kronecker product is the product of the inverse. */
plait_status plait_map_invert(const plait_map *map, plait_map **inverse)
{
    TRY(check_given(__func__, map, inverse));
    plait_map middle = alias_of(map);
    middle.outer = middle.inner = 1;
    plait_status verdict = plait_pattern_check_bijective(map->pattern, map->bare);
    plait_address *const from = new_addresses(all_slots(&middle, SIDE_V), &verdict);
    plait_status status = find_partners(__func__, &middle, SIDE_W, from, verdict);
    const map_spec spec = {LENGTH_GIVEN, all_slots(&middle, SIDE_W), all_slots(&middle, SIDE_V),
                           from};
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
    if (all_slots(first, SIDE_W) == all_slots(second, SIDE_V))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "first gathers %" PRId64 " slots, but second owns %" PRId64,
                      all_slots(first, SIDE_W), all_slots(second, SIDE_V));
}

plait_status plait_map_compose(const plait_map *first, const plait_map *second,
                               plait_map **composed)
{
    TRY(check_given(__func__, first, composed));
    plait_status verdict = check_chain(first, second);
    plait_address *const halfway = new_addresses(all_slots(first, SIDE_W), &verdict);
    plait_address *const from = new_addresses(plait_map_count(second), &verdict);
    plait_status status = find_partners(__func__, first, SIDE_V, halfway, verdict);
    if (status == PLAIT_OK && second)
        status = move_addresses(__func__, second, SIDE_V, halfway, from, PLAIT_OK);
    free(halfway);
    const map_spec spec = {LENGTH_GIVEN, all_slots(first, SIDE_V), plait_map_count(second), from};
    if (status == PLAIT_OK)
        status = plait_map_make(first->pattern->participants.context,
                                (collective_call){.call = __func__}, &spec, composed);
    free(from);
    return status;
}
