/*
 * Maps from labels, through a distributed directory. A hash gives each label a home rank. Owners
 * register their labels there, and a rank asks there for each label that it wants and does not own,
 * once. Both steps are maps to ranks, so the directory is spread evenly however the labels lie.
 */
#include "map/dedup.h"
#include "map/map.h"

#include <inttypes.h>
#include <stdlib.h>

static const char call_name[] = "plait_map_create_from_labels";

/* Some labels that are owned, followed by some that are wanted. Once they are deduplicated, a
 * wanted label stands where its owned twin does, if it has one, and else after all the owned ones.
 */
typedef struct label_list {
    int64_t owned, wanted;
    int64_t *labels;
    dedup distinct;
} label_list;

typedef struct search {
    context *context;
    label_list own, directory;
    int *homes;                      /* of the distinct labels in `own` */
    plait_map *registering, *asking; /* take its owned labels home, and the unknown ones */
    plait_address *owners;           /* of the labels in `directory` */
    plait_address *answers;          /* for the unknown labels in `own` */
    plait_address *from;
} search;

static plait_status deduplicate(label_list *self)
{
    const int64_t count = self->owned + self->wanted;
    if (!plait_dedup_open(&self->distinct, self->labels, count, count, INT64_MAX))
        return plait_no_memory("the table of labels");
    plait_dedup_group(&self->distinct, count, 0, INT64_MAX);
    return PLAIT_OK;
}

/* Without `owners`, the owned labels are those of this rank's slots. */
static plait_status check_owned_once(const label_list *self, const plait_address *owners, int rank)
{
    const int64_t second = self->distinct.first_repeat;
    if (self->distinct.kept == self->distinct.seen || second >= self->owned)
        return PLAIT_OK;
    const int64_t first = deduplicated(&self->distinct, second);
    const plait_address a = owners ? owners[first] : (plait_address){rank, first};
    const plait_address b = owners ? owners[second] : (plait_address){rank, second};
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "label %" PRId64 " is owned twice: by slot %" PRId64
                      " of rank %d, and by slot %" PRId64 " of rank %d",
                      self->labels[first], a.index, a.rank, b.index, b.rank);
}

static plait_status list_own(search *self, const int64_t *owned, const int64_t *wanted)
{
    label_list *const own = &self->own;
    TRY(plait_check_slots("owned", own->owned));
    TRY(plait_check_entries(own->owned, owned, "owned_labels"));
    TRY(plait_check_entries(own->wanted, wanted, "wanted_labels"));
    plait_status verdict = PLAIT_OK;
    own->labels = plait_map_scratch(own->owned + own->wanted, sizeof *own->labels, &verdict);
    self->homes = plait_map_scratch(own->owned + own->wanted, sizeof *self->homes, &verdict);
    if (!own->labels || !self->homes)
        return verdict;
    for (int64_t i = 0; i < own->owned + own->wanted; i++)
        own->labels[i] = i < own->owned ? owned[i] : wanted[i - own->owned];
    TRY(deduplicate(own));
    TRY(check_owned_once(own, NULL, self->context->rank));
    /* The upper half of a hash, as a fraction of the number of ranks. */
    for (int64_t i = 0; i < own->distinct.kept; i++) {
        const uint64_t hash = hash_step(hash_step(1, own->labels[i]), 0);
        self->homes[i] = (int)((hash >> 32U) * (uint64_t)self->context->size >> 32U);
    }
    return PLAIT_OK;
}

/* Collective. Brings the labels, and the addresses of the owned ones, to their homes. */
static plait_status fill_directory(search *self, plait_status verdict)
{
    const label_list *const own = &self->own;
    TRY(plait_map_make(self->context, (collective_call){call_name, .verdict = verdict},
                       &(map_spec){LENGTH_STACKED, 0, own->owned, .ranks = self->homes},
                       &self->registering));
    const int64_t unknown = own->distinct.kept - own->owned;
    TRY(plait_map_make(self->context, (collective_call){.call = call_name},
                       &(map_spec){LENGTH_STACKED, 0, unknown, .ranks = self->homes + own->owned},
                       &self->asking));
    label_list *const home = &self->directory;
    home->owned = plait_map_owned(self->registering);
    home->wanted = plait_map_owned(self->asking);
    home->labels = plait_map_scratch(home->owned + home->wanted, sizeof *home->labels, &verdict);
    self->owners = plait_map_scratch(home->owned + home->wanted, sizeof *self->owners, &verdict);
    self->answers = plait_map_scratch(unknown, sizeof *self->answers, &verdict);
    TRY(plait_map_find_partners(call_name, self->registering, LEAVES, self->owners, verdict));
    TRY(plait_map_move(call_name, self->registering, LEAVES, sizeof(int64_t), own->labels,
                       home->labels, PLAIT_OK));
    return plait_map_move(call_name, self->asking, LEAVES, sizeof(int64_t),
                          own->labels + own->owned, home->labels + home->owned, PLAIT_OK);
}

static plait_status look_up(search *self)
{
    label_list *const home = &self->directory;
    TRY(deduplicate(home));
    TRY(check_owned_once(home, self->owners, PLAIT_NONE));
    for (int64_t i = home->owned; i < home->owned + home->wanted; i++) {
        const int64_t twin = deduplicated(&home->distinct, i);
        self->owners[i] = twin < home->owned ? self->owners[twin] : (plait_address){PLAIT_NONE, 0};
    }
    return PLAIT_OK;
}

static plait_status list_roots(search *self)
{
    const label_list *const own = &self->own;
    plait_status verdict = PLAIT_OK;
    self->from = plait_map_scratch(own->wanted, sizeof *self->from, &verdict);
    for (int64_t i = 0; self->from && i < own->wanted; i++) {
        const int64_t twin = deduplicated(&own->distinct, own->owned + i);
        self->from[i] = twin < own->owned ? (plait_address){self->context->rank, twin}
                                          : self->answers[twin - own->owned];
        if (self->from[i].rank == PLAIT_NONE)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "wanted_labels[%" PRId64 "] is %" PRId64 ", which no rank owns", i,
                              own->labels[twin]);
    }
    return verdict;
}

static plait_status make(search *self, plait_status verdict, plait_map **map)
{
    TRY(fill_directory(self, verdict));
    TRY(plait_map_move(call_name, self->asking, ROOTS, sizeof(plait_address),
                       self->owners + self->directory.owned, self->answers, look_up(self)));
    verdict = list_roots(self);
    return plait_map_make(
        self->context, (collective_call){call_name, .verdict = verdict},
        &(map_spec){LENGTH_GIVEN, self->own.owned, self->own.wanted, .from = self->from}, map);
}

plait_status plait_map_create_from_labels(MPI_Comm comm, int64_t owned, const int64_t *owned_labels,
                                          int64_t count, const int64_t *wanted_labels,
                                          plait_map **map)
{
    if (map)
        *map = NULL;
    search self = {.own = {.owned = owned, .wanted = count}};
    TRY(plait_context_acquire(call_name, comm, &self.context));
    const plait_status status = make(&self, list_own(&self, owned_labels, wanted_labels), map);
    plait_dedup_close(&self.own.distinct);
    plait_dedup_close(&self.directory.distinct);
    plait_map_free(self.registering);
    plait_map_free(self.asking);
    free(self.own.labels);
    free(self.directory.labels);
    free(self.homes);
    free(self.owners);
    free(self.answers);
    free(self.from);
    plait_context_release(self.context);
    return status;
}
