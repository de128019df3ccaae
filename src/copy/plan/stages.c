/* From the pieces that a kind of plan finds to the plan's stages. */
#include "copy/plan/pieces.h"
#include "copy/plan/range.h"

/* Between neighbours a round costs little, so even a modest load is cut into several. The receiver
 * can then unpack while the sender packs. */
static int64_t round_size(const piece_stage *self, int64_t load)
{
    if (!self->pipelined || !self->one_piece_per_peer)
        return self->round_bytes;
    return min64(self->round_bytes, max64(LEAST_NODE_ROUND, load / PIPELINE_DEPTH));
}

void plait_stage_add_phase(piece_stage *self, phase *added, int64_t load, bool even)
{
    const plait_type *const types = added->types;
    added->plan = self->plan;
    added->wire = size_of(types[TARGET]) < size_of(types[SOURCE]) ? types[TARGET] : types[SOURCE];
    self->plan->checks_range |= narrows_integers(added);

    /* Pieces that share a transfer divide its rounds less evenly, so they get more of them. */
    const int64_t bytes = max64(1, capped_product(load, size_of(added->wire)));
    const bool fits = bytes <= self->room;
    added->rounds =
        ceil_div(bytes, round_size(self, bytes)) * (even || bytes <= self->round_bytes ? 1 : 2);
    added->first_round = self->stage.rounds - fits;
    self->stage.rounds = added->first_round + added->rounds;
    self->room = (fits ? self->room : self->round_bytes) -
                 round_up(min64(bytes, self->round_bytes), LARGEST_NUMBER);
    added->next = self->phases;
    self->phases = added;
}

int64_t plait_voted_load(plait_plan *plan, const int64_t loads[2], int64_t size)
{
    const int64_t per_round = max64(1, plait_round_bytes(&plan->conditions) / size);
    int64_t *const rounds = &plan->conditions.choice.rounds;
    *rounds = max64(max64(1, *rounds), ceil_div(max64(loads[SENT], loads[RECEIVED]), per_round));
    return capped_product(*rounds, per_round);
}

bool plait_stage_add_piece(piece_stage *self, direction way, const piece *added)
{
    pool *const memory = &self->plan->memory;
    piece *const kept = plait_pool_take(memory, 1, sizeof *kept);
    piece **const place =
        kept ? plait_list_append(&self->found[way], memory, sizeof(piece *)) : NULL;
    if (!place)
        return false;
    *kept = *added;
    kept->order = self->found[way].count;
    added->phase->interleaves |= way == RECEIVED && !added->box.common[ROW]->gapless[TARGET];
    *place = kept;
    return true;
}

const run_list *plait_plan_runs(plait_plan *plan, int64_t length, int64_t in_source,
                                int64_t in_target)
{
    struct {
        run_list list;
        run only;
    } *const made = plait_pool_take(&plan->memory, 1, sizeof *made);
    if (!made)
        return NULL;
    made->list = plait_runs_plain(length, &made->only);
    made->only.at[SOURCE] = in_source;
    made->only.at[TARGET] = in_target;
    return &made->list;
}

static bool schedule_found(piece_stage *self, bool pairwise)
{
    int long_phases = 0;
    for (const phase *each = self->phases; each; each = each->next)
        long_phases += each->rounds > 1;
    self->section_count = (int)clamp64(long_phases, 1, MOST_SECTIONS);
    self->stage.rounds = round_up(self->stage.rounds, self->section_count);
    const phase *const only = self->phases && !self->phases->next ? self->phases : NULL;
    self->stage.counted = only && !only->banded;

    piece_list found[2];
    for (direction way = SENT; way <= RECEIVED; way++)
        found[way] = (piece_list){self->found[way].items, self->found[way].count};
    /* Contributions must arrive together. */
    if (pairwise && only && self->one_piece_per_peer && only->rounds > 1 && !only->combines &&
        !plait_schedule_pairwise(self, found))
        return false;
    if (!plait_schedule(self, found, NULL))
        return false;
    self->is_short = plait_stage_is_short(self);
    if (self->is_short) /* none of its transfers is long enough for that */
        self->stage.may_pull = self->stage.may_push = false;
    return true;
}

piece_stage *plait_plan_add_pieces(plait_plan *plan, piece_finder *find, const void *data,
                                   bool pairwise)
{
    piece_stage *const made = plait_piece_stage_new(plan);
    if (!plait_plan_add_stage(plan, (stage *)made))
        return NULL;
    made->pipelined = plan->conditions.one_node;
    return find(made, data) && schedule_found(made, pairwise && !plan->conditions.one_node) ? made
                                                                                            : NULL;
}

/* A second stage would need the ranks to come back, so a started plan is always one. It has a
 * buffer for everything, so its rounds are as large as suits the messages to all ranks. */
bool plait_plan_make_startable(plait_plan *plan, piece_finder *find, const void *data)
{
    if (!plan->conditions.persistent)
        return true;
    stage *const first = stage_at(plan, 0);
    if (plan->stages.count == 1 && first->rounds == 1 && !first->collective.kind) {
        plan->startable = first;
        return true;
    }
    piece_stage *const made = plait_piece_stage_new(plan);
    if (!made)
        return false;
    made->round_bytes = max64((int64_t)plan->conditions.ranks * STARTED_MESSAGE,
                              plan->conditions.one_node ? MAILBOX_ROUND : 0);
    plan->startable = &made->stage;
    return find(made, data) && schedule_found(made, false);
}
