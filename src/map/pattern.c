/* Making a pattern: each rank sends the owners its requests, and they check and keep them. */
#include "map/pattern.h"

#include "map/dedup.h"

#include <inttypes.h>
#include <stdlib.h>

/* Each side has room for so many peers. Returns NULL without memory. */
static pattern *new_pattern(const group *participants, int peers)
{
    pattern *const self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (pattern){.participants = *participants, .users = 1};
    plait_context_retain(participants->context);
    for (side_name which = ROOTS; which <= LEAVES; which++)
        self->sides[which].peers = malloc(((size_t)peers + 1) * sizeof(peer_list));
    if (self->sides[ROOTS].peers && self->sides[LEAVES].peers)
        return self;
    plait_pattern_release(self);
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): a lender has none of its own */
void plait_pattern_release(pattern *self)
{
    if (!self || --self->users > 0)
        return;
    for (int i = 0; i < self->sides[LEAVES].peer_count; i++)
        free(self->sides[LEAVES].peers[i].list);
    free(self->sides[LEAVES].peers);
    free(self->sides[ROOTS].peers);
    free(self->leaves.positions);
    free(self->leaves.places);
    free(self->moving.positions);
    free(self->moving.places);
    free(self->moving_roots);
    plait_pattern_release(self->lender);
    plait_mail_free(&self->requests);
    plait_context_release(self->participants.context);
    free(self);
}

/* Collective. The roots check and keep the lists that they are sent. */
static plait_status exchange_lists(pattern *self, const collective_call *step, const map_spec *spec,
                                   const plait_message *requests)
{
    const group *const participants = &self->participants;
    TRY(plait_group_exchange(participants, step, self->sides[LEAVES].peer_count, requests,
                             &self->requests));
    collective_call checked = {.call = step->call};
    side *const v = &self->sides[ROOTS];
    v->slots = spec->owned;
    for (int i = 0; checked.verdict == PLAIT_OK && i < self->requests.count; i++) {
        const plait_message request = self->requests.messages[i];
        index_list *const wanted = (index_list *)request.data;
        const int64_t end = wanted->lowest + wanted->span;
        if (spec->rule == LENGTH_GIVEN && end > v->slots)
            checked.verdict = plait_fail(
                PLAIT_ERR_ARGUMENT,
                "rank %d names index %" PRId64 " of rank %d, which owns only %" PRId64 " slots",
                request.rank, end - 1, participants->context->rank, v->slots);
        v->slots = max64(v->slots, end);
        add_peer_list(v, request.rank, wanted->count, wanted);
    }
    return plait_agree_on(participants, &checked, NULL);
}

/* Collective. Roots that stack what arrives need only counts, so nothing can fail once those have
 * been announced. */
static plait_status exchange_counts(pattern *self, const collective_call *step,
                                    const plait_message *requests)
{
    side *const v = &self->sides[ROOTS];
    sparse_exchange announced;
    const plait_status status = plait_sparse_announce(
        &self->participants, step, self->sides[LEAVES].peer_count, requests, &announced);
    for (int i = 0; i < announced.in_count; i++)
        add_peer_list(v, announced.in[i].rank, announced.in[i].bytes, NULL);
    v->slots = v->listed;
    free(announced.in);
    return status;
}

/* Gives back the room for peers that there turned out not to be. */
static void fit_peers(side *self)
{
    peer_list *const fitted = realloc(self->peers, ((size_t)self->peer_count + 1) * sizeof *fitted);
    self->peers = fitted ? fitted : self->peers;
}

plait_status plait_pattern_create(const group *participants, const collective_call *proposed,
                                  const map_spec *spec, pattern **made)
{
    *made = NULL;
    const bool stacks = spec->rule == LENGTH_STACKED;
    scratch room = {.verdict = proposed->verdict};
    plait_message *const requests =
        scratch_take(&room, participants->context->size, sizeof *requests);
    pattern *const self = requests ? new_pattern(participants, participants->context->size) : NULL;
    collective_call step = *proposed;
    step.verdict = !requests ? room.verdict
                   : !self   ? plait_no_memory("the map")
                   : stacks  ? plait_pattern_arrange_to_ranks(self, spec, requests)
                             : plait_pattern_arrange(self, spec, requests);
    if (!self)
        return scratch_free(&room, plait_agree_on(participants, &step, NULL));
    const plait_status status = stacks ? exchange_counts(self, &step, requests)
                                       : exchange_lists(self, &step, spec, requests);
    for (int i = 0; !stacks && i < self->sides[LEAVES].peer_count; i++)
        free((void *)requests[i].data);
    fit_peers(&self->sides[ROOTS]);
    fit_peers(&self->sides[LEAVES]);
    if (status == PLAIT_OK)
        *made = self;
    else
        plait_pattern_release(self);
    return scratch_free(&room, status);
}

pattern *plait_pattern_of_buffer(pattern *whole)
{
    const side *const sides = whole->sides;
    pattern *const self = new_pattern(
        &whole->participants, (int)max64(sides[ROOTS].peer_count, sides[LEAVES].peer_count));
    if (!self)
        return NULL;
    for (side_name which = ROOTS; which <= LEAVES; which++)
        for (const peer_list *each = sides[which].peers;
             each < sides[which].peers + sides[which].peer_count; each++)
            add_peer_list(&self->sides[which], each->peer, each->count,
                          which == ROOTS ? each->list : NULL);
    self->sides[ROOTS].slots = sides[ROOTS].slots;
    self->sides[LEAVES].slots = self->leaves.count = sides[LEAVES].listed;
    self->skips_buffer = true;
    self->lender = whole->lender ? whole->lender : whole;
    self->lender->users++;
    return self;
}

/* ---- How many leaves the roots have ---- */

/* The roots in all peer lists, one list after the other. */
static int64_t *expand_roots(const side *v, scratch *room)
{
    int64_t *const all = scratch_take(room, v->listed, sizeof *all);
    for (const peer_list *each = v->peers; all && each < v->peers + v->peer_count; each++)
        plait_index_list_expand(each->list, all + each->start);
    return all;
}

plait_status plait_pattern_find_repeats(pattern *self)
{
    side *const v = &self->sides[ROOTS];
    if (self->repeats_known || v->peer_count < 2 || !v->peers->list)
        return PLAIT_OK;
    scratch room = {0};
    dedup distinct;
    self->repeats_known =
        plait_dedup_all(&distinct, &room, expand_roots(v, &room), v->listed, v->slots);
    if (self->repeats_known) {
        v->repeats = distinct.kept < v->listed;
        v->repeated =
            (plait_address){self->participants.context->rank,
                            distinct.indices[deduplicated(&distinct, distinct.first_repeat)]};
    }
    return scratch_free(&room, room.verdict);
}

plait_status plait_pattern_check_injective(pattern *self, const char *needs)
{
    TRY(plait_pattern_find_repeats(self));
    const side *const found = &self->sides[self->sides[LEAVES].repeats ? LEAVES : ROOTS];
    if (!found->repeats)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is named by several entries", needs,
                      found->repeated.index, found->repeated.rank);
}

plait_status plait_pattern_check_bijective(pattern *self)
{
    static const char needs[] = "the map must be a bijection";
    const side *const v = &self->sides[ROOTS];
    TRY(plait_pattern_check_injective(self, needs));
    if (v->listed == v->slots)
        return PLAIT_OK;
    scratch room = {0};
    const int64_t *const indices = expand_roots(v, &room);
    bool *const named = scratch_take(&room, v->listed + 1, sizeof *named);
    int64_t missing = 0;
    for (int64_t i = 0; indices && named && i < v->listed; i++)
        named[min64(indices[i], v->listed)] = true;
    while (named && missing < v->listed && named[missing])
        missing++;
    TRY(scratch_free(&room, room.verdict));
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is named by no entry", needs, missing,
                      self->participants.context->rank);
}
