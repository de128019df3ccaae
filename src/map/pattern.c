/* Making a pattern: each rank sends the owners its requests, and they check and keep them. */
#include "map/pattern.h"

#include "map/dedup.h"

#include <inttypes.h>
#include <stdlib.h>

void plait_pattern_release(pattern *self)
{
    if (!self || --self->users > 0)
        return;
    context *const owner = self->participants.context;
    for (int i = 0; i < self->sides[SIDE_W].tie_count; i++)
        free(self->sides[SIDE_W].ties[i].list);
    free(self->places);
    plait_mail_free(&self->requests);
    plait_pool_free(&self->memory);
    plait_context_release(owner);
}

static plait_status check_slots(const char *name, int64_t slots)
{
    if (slots >= 0 && slots <= MOST_SLOTS)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %" PRId64 ", but must be from 0 to 2^60", name,
                      slots);
}

plait_status plait_check_entries(int64_t count, const void *entries, const char *name)
{
    TRY(check_slots("count", count));
    return count > 0 && !entries ? plait_fail(PLAIT_ERR_ARGUMENT, "%s is NULL", name) : PLAIT_OK;
}

static plait_status begin(const group *participants, const map_spec *spec, pattern **made,
                          plait_message **requests)
{
    TRY(check_slots("the number of owned slots", spec->owned));
    TRY(plait_check_entries(spec->count, spec->from, "the list of addresses"));
    pool memory = {0};
    pattern *const self = plait_pool_take(&memory, 1, sizeof *self);
    if (!self)
        return plait_no_memory("the map");
    *self = (pattern){.participants = *participants, .memory = memory, .users = 1};
    plait_context_retain(participants->context);
    *made = self;
    return plait_pattern_arrange(self, spec, requests);
}

static plait_status accept_requests(pattern *self, const map_spec *spec)
{
    side *const v = &self->sides[SIDE_V];
    v->slots = spec->owned;
    v->ties = plait_pool_take(&self->memory, self->requests.count, sizeof *v->ties);
    if (!v->ties)
        return plait_no_memory("the map");
    for (int i = 0; i < self->requests.count; i++) {
        const plait_message request = self->requests.messages[i];
        index_list *const wanted = (index_list *)request.data;
        if (spec->rule == LENGTH_STACKED)
            wanted->lowest += v->tied;
        const int64_t end = wanted->lowest + wanted->span;
        if (spec->rule == LENGTH_GIVEN && end > v->slots)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "rank %d names index %" PRId64 " of rank %d, which owns only %" PRId64
                              " slots",
                              request.rank, end - 1, self->participants.context->rank, v->slots);
        v->slots = max64(v->slots, end);
        v->ties[v->tie_count++] = (tie){request.rank, v->tied, wanted->count, wanted};
        v->tied += wanted->count;
    }
    return PLAIT_OK;
}

plait_status plait_pattern_create(const group *participants, const collective_call *proposed,
                                  const map_spec *spec, pattern **made)
{
    pattern *self = NULL;
    plait_message *requests = NULL;
    collective_call step = *proposed;
    if (step.verdict == PLAIT_OK)
        step.verdict = begin(participants, spec, &self, &requests);
    const int count = self ? self->sides[SIDE_W].tie_count : 0;
    plait_mail mail;
    plait_status status = plait_group_exchange(participants, &step, count, requests, &mail);
    for (int i = 0; requests && i < count; i++)
        free((void *)requests[i].data);
    free(requests);
    if (status == PLAIT_OK && self) {
        self->requests = mail;
        const plait_status verdict = accept_requests(self, spec);
        status = plait_agree_on(participants,
                                &(collective_call){.call = step.call, .verdict = verdict}, NULL);
    }
    if (status != PLAIT_OK)
        plait_pattern_release(self);
    *made = status == PLAIT_OK ? self : NULL;
    return status;
}

/* ---- How often the slots of v are tied ---- */

/* The indices of all ties of v. Without memory, data is NULL. */
static extent expand_ties(const side *v)
{
    const extent all = plait_extent_private(capped_product(v->tied, sizeof(int64_t)));
    for (const tie *each = v->ties; all.data && each < v->ties + v->tie_count; each++)
        plait_index_list_expand(each->list, (int64_t *)(void *)all.data + each->start);
    return all;
}

plait_status plait_pattern_survey(pattern *self)
{
    side *const v = &self->sides[SIDE_V];
    if (self->surveyed || v->tie_count < 2)
        return PLAIT_OK;
    extent all = expand_ties(v);
    int64_t *const indices = (int64_t *)(void *)all.data;
    dedup distinct;
    self->surveyed = all.data && plait_dedup_open(&distinct, indices, v->tied, v->tied, v->slots);
    if (self->surveyed) {
        plait_dedup_sift(&distinct, v->tied, 0, v->slots);
        const int64_t repeat = distinct.first_repeat;
        v->repeats = distinct.kept < v->tied;
        v->repeated = (plait_address){self->participants.context->rank,
                                      indices[repeat - distinct.retreats[repeat]]};
        plait_dedup_close(&distinct);
    }
    plait_extent_release(&all);
    return self->surveyed ? PLAIT_OK : plait_no_memory("surveying the map");
}

plait_status plait_pattern_check_injective(pattern *self, bool bare, const char *needs)
{
    TRY(plait_pattern_survey(self));
    const side *const found = &self->sides[self->sides[SIDE_W].repeats && !bare ? SIDE_W : SIDE_V];
    if (!found->repeats)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is tied to several entries", needs,
                      found->repeated.index, found->repeated.rank);
}

static int by_value(const void *a, const void *b)
{
    return compare64(*(const int64_t *)a, *(const int64_t *)b);
}

plait_status plait_pattern_check_bijective(pattern *self, bool bare)
{
    static const char needs[] = "the map must be a bijection";
    const side *const v = &self->sides[SIDE_V];
    TRY(plait_pattern_check_injective(self, bare, needs));
    if (v->tied == v->slots)
        return PLAIT_OK;
    extent all = expand_ties(v);
    int64_t *const indices = (int64_t *)(void *)all.data;
    if (!indices)
        return plait_no_memory("surveying the map");
    qsort(indices, (size_t)v->tied, sizeof *indices, by_value);
    int64_t missing = 0;
    while (missing < v->tied && indices[missing] == missing)
        missing++;
    plait_extent_release(&all);
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "%s, but index %" PRId64 " of rank %d is tied to no entry", needs, missing,
                      self->participants.context->rank);
}
