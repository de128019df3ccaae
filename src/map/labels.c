/*
 * Maps from labels, through a distributed directory. A hash gives each label a home rank. Owners
 * register their labels there, and a rank asks there for each label that it wants and does not own,
 * once. Both steps are maps to ranks, so the directory is spread evenly however the labels lie.
 */
#include "map/dedup.h"
#include "map/map.h"

#include <inttypes.h>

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
    scratch room;
    int *homes;                      /* of the distinct labels in `own` */
    plait_map *registering, *asking; /* take its owned labels home, and the unknown ones */
    plait_address *owners;           /* of the owned labels in `directory` */
    plait_address *answers;          /* for the unknown labels in `own` */
} search;

/* Fails if a label is owned twice. Without `owners`, the owned labels are this rank's slots. */
static plait_status deduplicate(label_list *self, scratch *room, const plait_address *owners,
                                int rank)
{
    if (!plait_dedup_all(&self->distinct, room, self->labels, self->owned + self->wanted,
                         INT64_MAX))
        return room->verdict;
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
    own->labels = scratch_take(&self->room, own->owned + own->wanted, sizeof *own->labels);
    self->homes = scratch_take(&self->room, own->owned + own->wanted, sizeof *self->homes);
    if (!own->labels || !self->homes)
        return self->room.verdict;
    for (int64_t i = 0; i < own->owned + own->wanted; i++)
        own->labels[i] = i < own->owned ? owned[i] : wanted[i - own->owned];
    TRY(deduplicate(own, &self->room, NULL, self->context->rank));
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
    home->labels = scratch_take(&self->room, home->owned + home->wanted, sizeof *home->labels);
    TRY(plait_map_find_partners(call_name, self->registering, LEAVES, &self->room, &self->owners));
    TRY(plait_map_move(call_name, self->registering, LEAVES, sizeof(int64_t), own->labels,
                       home->labels, PLAIT_OK));
    return plait_map_move(call_name, self->asking, LEAVES, sizeof(int64_t),
                          own->labels + own->owned, home->labels + home->owned, PLAIT_OK);
}

/* Collective. The homes answer with the owners of the labels that they were asked for. */
static plait_status look_up(search *self)
{
    label_list *const home = &self->directory;
    scratch room = {0};
    self->answers = scratch_take(&self->room, plait_map_count(self->asking), sizeof *self->answers);
    room.verdict =
        self->answers ? deduplicate(home, &room, self->owners, PLAIT_NONE) : self->room.verdict;
    plait_address *const found = scratch_take(&room, home->wanted, sizeof *found);
    for (int64_t i = 0; found && i < home->wanted; i++) {
        const int64_t twin = deduplicated(&home->distinct, home->owned + i);
        found[i] = twin < home->owned ? self->owners[twin] : (plait_address){PLAIT_NONE, 0};
    }
    return scratch_free(&room, plait_map_move(call_name, self->asking, ROOTS, sizeof *found, found,
                                              self->answers, room.verdict));
}

static plait_status list_roots(const search *self, plait_address *from)
{
    const label_list *const own = &self->own;
    for (int64_t i = 0; i < own->wanted; i++) {
        const int64_t twin = deduplicated(&own->distinct, own->owned + i);
        from[i] = twin < own->owned ? (plait_address){self->context->rank, twin}
                                    : self->answers[twin - own->owned];
        if (from[i].rank == PLAIT_NONE)
            return plait_fail(PLAIT_ERR_ARGUMENT,
                              "wanted_labels[%" PRId64 "] is %" PRId64 ", which no rank owns", i,
                              own->labels[twin]);
    }
    return PLAIT_OK;
}

static plait_status make(search *self, plait_status verdict, plait_map **map)
{
    TRY(fill_directory(self, verdict));
    TRY(look_up(self));
    plait_address *const from = scratch_take(&self->room, self->own.wanted, sizeof *from);
    verdict = from ? list_roots(self, from) : self->room.verdict;
    return plait_map_make(
        self->context, (collective_call){call_name, .verdict = verdict},
        &(map_spec){LENGTH_GIVEN, self->own.owned, self->own.wanted, .from = from}, map);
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
    plait_map_free(self.registering);
    plait_map_free(self.asking);
    plait_context_release(self.context);
    return scratch_free(&self.room, status);
}
