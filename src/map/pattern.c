/* Making a pattern: each rank sends the owners its requests, and they check and keep them. */
#include "map/pattern.h"

#include "map/dedup.h"

#include <inttypes.h>
#include <stdlib.h>

pattern *plait_pattern_new(const group *participants)
{
    pattern *const self = malloc(sizeof *self);
    if (self) {
        *self = (pattern){.participants = *participants, .users = 1};
        plait_context_retain(participants->context);
    }
    return self;
}

void plait_pattern_release(pattern *self)
{
    if (!self || --self->users > 0)
        return;
    for (int i = 0; i < self->sides[LEAVES].peer_count; i++)
        free(self->sides[LEAVES].peers[i].list);
    free(self->sides[LEAVES].peers);
    free(self->sides[ROOTS].peers);
    plait_leaf_list_free(&self->leaves);
    plait_leaf_list_free(&self->moving);
    free(self->moving_roots);
    plait_mail_free(&self->requests);
    plait_context_release(self->participants.context);
    free(self);
}

plait_status plait_check_slots(const char *name, int64_t slots)
{
    if (slots >= 0 && slots <= MOST_SLOTS)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %" PRId64 ", but must be from 0 to 2^60", name,
                      slots);
}

plait_status plait_check_entries(int64_t count, const void *entries, const char *name)
{
    TRY(plait_check_slots("count", count));
    return count > 0 && !entries ? plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", name) : PLAIT_OK;
}

static plait_status accept_requests(pattern *self, const map_spec *spec)
{
    side *const v = &self->sides[ROOTS];
    v->slots = spec->owned;
    v->peers = calloc((size_t)self->requests.count + 1, sizeof *v->peers);
    if (!v->peers)
        return plait_no_memory("the map");
    for (int i = 0; i < self->requests.count; i++) {
        const plait_message request = self->requests.messages[i];
        index_list *const wanted = (index_list *)request.data;
        const int64_t end = wanted->lowest + wanted->span;
        if (spec->rule == LENGTH_GIVEN && end > v->slots)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "rank %d names index %" PRId64 " of rank %d, which owns only %" PRId64
                              " slots",
                              request.rank, end - 1, self->participants.context->rank, v->slots);
        v->slots = max64(v->slots, end);
        add_peer_list(v, request.rank, wanted->count, wanted);
    }
    return PLAIT_OK;
}

plait_status plait_pattern_create(const group *participants, const collective_call *proposed,
                                  const map_spec *spec, pattern **made)
{
    pattern *const self = proposed->verdict == PLAIT_OK ? plait_pattern_new(participants) : NULL;
    plait_message *requests = NULL;
    collective_call step = *proposed;
    if (step.verdict == PLAIT_OK)
        step.verdict =
            self ? plait_pattern_arrange(self, spec, &requests) : plait_no_memory("the map");
    const int count = self ? self->sides[LEAVES].peer_count : 0;
    plait_mail received;
    plait_status status = plait_group_exchange(participants, &step, count, requests, &received);
    for (int i = 0; requests && i < count; i++)
        free((void *)requests[i].data);
    free(requests);
    if (status == PLAIT_OK && self) {
        self->requests = received;
        const plait_status verdict = accept_requests(self, spec);
        status = plait_agree_on(participants,
                                &(collective_call){.call = step.call, .verdict = verdict}, NULL);
    }
    if (status != PLAIT_OK)
        plait_pattern_release(self);
    *made = status == PLAIT_OK ? self : NULL;
    return status;
}

/* ---- How many leaves the roots have ---- */

/* The roots in all peer lists, one list after the other. Without memory, data is NULL. */
static extent expand_roots(const side *v)
{
    const extent all = plait_extent_private(capped_product(v->listed, sizeof(int64_t)));
    for (const peer_list *each = v->peers; all.data && each < v->peers + v->peer_count; each++)
        plait_index_list_expand(each->list, (int64_t *)(void *)all.data + each->start);
    return all;
}

plait_status plait_pattern_find_repeats(pattern *self)
{
    side *const v = &self->sides[ROOTS];
    if (self->repeats_known || v->peer_count < 2)
        return PLAIT_OK;
    extent all = expand_roots(v);
    int64_t *const indices = (int64_t *)(void *)all.data;
    dedup distinct;
    self->repeats_known =
        all.data && plait_dedup_open(&distinct, indices, v->listed, v->listed, v->slots);
    if (self->repeats_known) {
        plait_dedup_group(&distinct, v->listed, 0, v->slots);
        const int64_t repeat = distinct.first_repeat;
        v->repeats = distinct.kept < v->listed;
        v->repeated = (plait_address){self->participants.context->rank,
                                      indices[deduplicated(&distinct, repeat)]};
        plait_dedup_close(&distinct);
    }
    plait_extent_release(&all);
    return self->repeats_known ? PLAIT_OK : plait_no_memory("checking the map");
}

plait_status plait_pattern_check_injective(pattern *self, bool w_is_buffer, const char *needs)
{
    TRY(plait_pattern_find_repeats(self));
    const side *const found =
        &self->sides[self->sides[LEAVES].repeats && !w_is_buffer ? LEAVES : ROOTS];
    if (!found->repeats)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is named by several entries", needs,
                      found->repeated.index, found->repeated.rank);
}

static int by_value(const void *a, const void *b)
{
    return compare64(*(const int64_t *)a, *(const int64_t *)b);
}

plait_status plait_pattern_check_bijective(pattern *self, bool w_is_buffer)
{
    static const char needs[] = "the map must be a bijection";
    const side *const v = &self->sides[ROOTS];
    TRY(plait_pattern_check_injective(self, w_is_buffer, needs));
    if (v->listed == v->slots)
        return PLAIT_OK;
    extent all = expand_roots(v);
    int64_t *const indices = (int64_t *)(void *)all.data;
    if (!indices)
        return plait_no_memory("checking the map");
    qsort(indices, (size_t)v->listed, sizeof *indices, by_value);
    int64_t missing = 0;
    while (missing < v->listed && indices[missing] == missing)
        missing++;
    plait_extent_release(&all);
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is named by no entry", needs, missing,
                      self->participants.context->rank);
}
