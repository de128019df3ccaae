/*
 * Where every rank talks to every other, planning for all takes time in the square of their
 * number. So the ranks are planned in an order that spreads evenly over the mesh, until a fixed
 * amount of work is done: the same command always gives the same answer.
 */
#include "cli/survey.h"

#include "cli/progress.h"
#include "cli/words.h"
#include "copy/move_kind.h"
#include "mesh/options.h"
#include "tensor/moves/tensor_plan.h"

#include <math.h>
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Work is measured in the bytes of plans, which grow as the time to make them does. */
#define WORK_LIMIT (INT64_C(3) << 30U)
#define LARGEST_SHARE (INT64_C(1) << 40U)
enum { WORK_PER_CELL = 32 };

const figure_names names_of[FIGURES] = {
    [BYTES_SENT] = {"bytes_sent", "bytes sent", true},
    [BYTES_RECEIVED] = {"bytes_received", "bytes received", true},
    [LEAST_BYTES] = {"least_bytes_received", "  least possible", true},
    [BYTES_KEPT] = {"bytes_kept", "bytes kept", true},
    [MESSAGES_SENT] = {"messages_sent", "messages sent", false},
    [MESSAGES_RECEIVED] = {"messages_received", "messages received", false},
    [LEAST_MESSAGES] = {"least_messages_received", "  least possible", false},
    [SCRATCH] = {"scratch", "scratch", true}};

/* Sums over some of the ranks. */
typedef struct tallies {
    int ranks;
    int64_t total[FIGURES];
    int64_t bytes_at_hand; /* of the target's shares, that their ranks have in the source too */
    heat_map heat;
    int senders[MOST_GROUPS];
} tallies;

typedef struct surveyor {
    const request *asked;
    survey *made;
    plait_move move;
    plait_tensor_move tensors; /* in its place, if the layouts are tensors */
    plan_conditions conditions;
    int *participants;
    int64_t work;
    progress progress;
    /* The ranks with the largest shares stand only for themselves, the others for the rest too. */
    tallies fullest, sampled;
} surveyor;

static bool reduces(const surveyor *self)
{
    return self->move.op != PLAIT_REPLACE && plait_dist_duplicates(&self->move.src.dist) > 1;
}

static plait_status plan_matrices(const surveyor *self, plan_conditions wanted, plait_plan **plan)
{
    const plait_move copy = plait_move_copy(self->move.src, self->move.dst);
    /* As in the library, with each rank's storage column-major before the views. */
    wanted.choice.storage_order = self->move.src.row_major_ || self->move.dst.row_major_;
    const move_list given = {1, wanted.options.exchange_only ? &copy : &self->move};
    return plait_plan_make(NULL, &plait_move_kind, &given, &wanted, plan);
}

static plait_status plan_for(surveyor *self, int rank, bool direct_copy, plait_plan **plan,
                             plait_plan_info *info)
{
    const layout *const layouts = self->asked->layouts;
    plan_conditions wanted = self->conditions;
    wanted.rank = rank;
    wanted.options.exchange_only = direct_copy;
    TRY(is_tensor(layouts)
            ? plait_tensors_plan_offline((tensor_list){1, .moves = &self->tensors}, &wanted, plan)
            : plan_matrices(self, wanted, plan));
    self->work += (*plan)->memory.total +
                  WORK_PER_CELL * (layout_cells(&layouts[SOURCE]) + layout_cells(&layouts[TARGET]));
    return plait_plan_get_info(*plan, info);
}

static void note_route(survey *made, const plait_plan *any, plan_conditions conditions)
{
    made->route = made->route_on_one_node = &plait_route_exchange;
    if (any->kind != &plait_move_kind)
        return;
    const move_plan *const plan = (const move_plan *)any;
    made->route = plan->route;
    made->ends_in_collective = plan->collective != NO_COLLECTIVE;
    conditions.one_node = true;
    made->route_on_one_node =
        plait_route_of(&bound_move_at(plan, 0)->move, &conditions, &(route_scope){0});
}

static void add_transfers(const plait_plan *plan, rank_figures *own, heat_map *heat)
{
    stage *const *const stages = plan->stages.items;
    double *const sent_to = heat->bytes[own->rank / heat->group_size];
    for (int64_t s = 0; s < plan->stages.count; s++) {
        for (int i = 0; i < stages[s]->transfer_count[SENT]; i++)
            sent_to[stages[s]->transfers[SENT][i].peer / heat->group_size] +=
                (double)plait_transfer_traffic(plan, stages[s], SENT, i).bytes;
        for (int i = 0; i < stages[s]->transfer_count[RECEIVED]; i++)
            own->of[MESSAGES_RECEIVED] +=
                plait_transfer_traffic(plan, stages[s], RECEIVED, i).messages;
    }
}

static plait_status survey_rank(surveyor *self, int rank, tallies *sums)
{
    progress_report(&self->progress, "planning",
                    words("%d of %d ranks", self->made->planned, self->made->ranks).text);
    plait_plan *plan = NULL;
    plait_plan_info info;
    TRY(plan_for(self, rank, false, &plan, &info));
    rank_figures *const own = &self->made->each[self->made->planned++];
    *own = (rank_figures){rank,
                          {[BYTES_SENT] = info.bytes_sent,
                           [BYTES_RECEIVED] = info.bytes_received,
                           [BYTES_KEPT] = info.bytes_kept,
                           [MESSAGES_SENT] = info.messages,
                           [LEAST_MESSAGES] = info.receive_peers,
                           [SCRATCH] = info.scratch}};
    add_transfers(plan, own, &sums->heat);
    for (int64_t s = 0; s < plan->stages.count; s++)
        self->made->most_rounds = max64(self->made->most_rounds, stage_at(plan, s)->rounds);
    if (!self->made->route)
        note_route(self->made, plan, self->conditions);
    const bool is_direct_copy =
        !reduces(self) && self->made->route != &plait_route_exchange_allgather;
    plait_plan_free(plan);

    /* What a direct copy keeps is all that the rank has at hand. */
    if (!is_direct_copy) {
        TRY(plan_for(self, rank, true, &plan, &info));
        plait_plan_free(plan);
    }
    const int64_t share = self->asked->layouts[TARGET].shares[rank] * size_of(self->asked->type);
    own->of[LEAST_BYTES] = reduces(self) ? share : share - info.bytes_kept;

    sums->ranks++;
    sums->senders[rank / sums->heat.group_size]++;
    sums->bytes_at_hand += info.bytes_kept;
    for (figure f = 0; f < FIGURES; f++) {
        sums->total[f] = capped_sum(sums->total[f], own->of[f]);
        self->made->most[f] = max64(self->made->most[f], own->of[f]);
    }
    return PLAIT_OK;
}

static plait_status survey_ranks(surveyor *self)
{
    const int count = self->made->ranks;
    const int fullest[] = {layout_balance(&self->asked->layouts[SOURCE]).fullest_rank,
                           layout_balance(&self->asked->layouts[TARGET]).fullest_rank};
    TRY(survey_rank(self, fullest[SOURCE], &self->fullest));
    if (fullest[TARGET] != fullest[SOURCE])
        TRY(survey_rank(self, fullest[TARGET], &self->fullest));

    int64_t stride = max64(1, (int64_t)(count * 0.618034));
    while (gcd64(stride, count) != 1)
        stride++;
    for (int64_t i = 0; i < count; i++) {
        const int rank = self->participants[i * stride % count];
        if (self->work > WORK_LIMIT && self->sampled.ranks > 0 && !self->asked->all_ranks)
            break;
        if (rank != fullest[SOURCE] && rank != fullest[TARGET])
            TRY(survey_rank(self, rank, &self->sampled));
    }
    return PLAIT_OK;
}

/* ---- Totals ---- */

static int64_t scaled_up(const surveyor *self, int64_t of_fullest, int64_t of_sampled)
{
    const int sampled = self->sampled.ranks;
    if (sampled == 0)
        return of_fullest;
    const int rest = self->made->ranks - self->fullest.ranks;
    return capped_sum(of_fullest, capped_sum(capped_product(of_sampled / sampled, rest),
                                             of_sampled % sampled * rest / sampled));
}

static void total_heat(const surveyor *self)
{
    heat_map *const heat = &self->made->heat;
    int senders[MOST_GROUPS] = {0};
    for (int i = 0; i < self->made->ranks; i++)
        senders[self->participants[i] / heat->group_size]++;
    for (int i = 0; i < heat->groups; i++) {
        const double scale =
            (senders[i] - self->fullest.senders[i]) / fmax(1, self->sampled.senders[i]);
        for (int j = 0; j < heat->groups; j++)
            heat->bytes[i][j] =
                self->fullest.heat.bytes[i][j] + round(scale * self->sampled.heat.bytes[i][j]);
    }
}

/* Each entry's contributions must meet, which takes one transfer less than there are. Then all
 * holders of the result but one need it, and that one too if it is not a contributor. */
static int64_t least_for_reduction(const surveyor *self)
{
    const plait_dist *const dst = &self->move.dst.dist;
    const int64_t bytes = dst->rows * dst->cols * size_of(self->asked->type);
    const int64_t transfers =
        plait_dist_duplicates(&self->move.src.dist) + plait_dist_duplicates(dst) - 2;
    const int64_t at_hand =
        scaled_up(self, self->fullest.bytes_at_hand, self->sampled.bytes_at_hand);
    return capped_sum(capped_product(bytes, transfers), max64(0, bytes - at_hand));
}

static int by_rank(const void *left, const void *right)
{
    return compare64(((const rank_figures *)left)->rank, ((const rank_figures *)right)->rank);
}

static void total_up(const surveyor *self)
{
    survey *const made = self->made;
    for (figure f = 0; f < FIGURES; f++)
        made->total[f] = scaled_up(self, self->fullest.total[f], self->sampled.total[f]);
    if (reduces(self))
        made->total[LEAST_BYTES] = least_for_reduction(self);
    total_heat(self);
    qsort(made->each, (size_t)made->planned, sizeof *made->each, by_rank);
}

static plait_status try_relabelling(const surveyor *self)
{
    survey *const made = self->made;
    const plait_mesh *const mesh = self->asked->layouts[TARGET].mesh;
    int *const ranks = plait_pool_take(&made->memory, mesh_size(mesh), sizeof *ranks);
    if (!ranks)
        return plait_no_memory("the ranks");
    if (is_tensor(self->asked->layouts))
        made->why_not_relabelled = words("it is for matrices");
    else if (reduces(self))
        made->why_not_relabelled = words("it is for copies");
    else if (plait_relabel(self->move.src.dist, self->move.dst.dist, self->asked->type, ranks,
                           &made->relabelling) != PLAIT_OK)
        made->why_not_relabelled = words("%s", plait_last_error());
    if (made->relabelling.bytes_after == made->relabelling.bytes_before)
        return PLAIT_OK;
    for (int i = 0; i < mesh_size(mesh); i++)
        ranks[i] = plait_mesh_comm_rank(mesh, ranks[i]);
    made->better_mesh = plait_mesh_offline(mesh->comm_size, 0, mesh->extent[MESH_ROW],
                                           mesh->extent[MESH_COL], mesh->order, ranks);
    return made->better_mesh ? PLAIT_OK : plait_no_memory("the mesh");
}

static plait_array described_operand(const request *asked, numbering side)
{
    const layout *const of = &asked->layouts[side];
    return layout_view(of, plait_array_blank(of->stored, asked->type));
}

static plait_status describe_move(surveyor *self)
{
    const request *const asked = self->asked;
    if (is_tensor(asked->layouts)) {
        self->move.op = PLAIT_REPLACE; /* a tensor has no duplicates to sum */
        self->tensors =
            plait_tensor_move_copy(asked->layouts[SOURCE].tensor, asked->layouts[TARGET].tensor);
        self->tensors.src.type = self->tensors.dst.type = asked->type;
        return PLAIT_OK;
    }
    self->move = plait_move_reduce(described_operand(asked, SOURCE), asked->op,
                                   described_operand(asked, TARGET));
    return plait_moves_check(1, &self->move);
}

plait_status survey_move(const request *asked, survey *made)
{
    const layout *const layouts = asked->layouts;
    const int comm_size = layouts->mesh->comm_size;
    const int group_size = (int)ceil_div(comm_size, MOST_GROUPS);
    *made = (survey){.heat = {.ranks = comm_size,
                              .group_size = group_size,
                              .groups = (int)ceil_div(comm_size, group_size)}};
    surveyor self = {.asked = asked,
                     .made = made,
                     .participants = plait_pool_take(&made->memory, comm_size, sizeof(int)),
                     .fullest.heat = made->heat,
                     .sampled.heat = made->heat};
    TRY(describe_move(&self));
    for (numbering side = SOURCE; side <= TARGET; side++)
        if (layout_balance(&layouts[side]).largest > LARGEST_SHARE / size_of(asked->type))
            return plait_fail(PLAIT_ERR_ARGUMENT, "a rank would hold more than 1 TiB of the %s",
                              side == SOURCE ? "source" : "target");
    made->each = plait_pool_take(&made->memory, comm_size, sizeof *made->each);
    if (!self.participants || !made->each)
        return plait_no_memory("the ranks");
    for (int rank = 0; rank < comm_size; rank++)
        if (layouts[SOURCE].mesh->numbers[rank] != PLAIT_NONE ||
            layouts[TARGET].mesh->numbers[rank] != PLAIT_NONE)
            self.participants[made->ranks++] = rank;
    self.conditions = (plan_conditions){.options = plait_default_options, .ranks = made->ranks};

#ifdef __GLIBC__ /* handing each plan's pages back to the system would double the time */
    mallopt(M_TRIM_THRESHOLD, 256 * MIB);
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
#endif
    self.progress = progress_start(asked->all_ranks);
    const plait_status status = survey_ranks(&self);
    progress_clear(&self.progress);
    TRY(status);
    total_up(&self);
    return try_relabelling(&self);
}

void survey_free(survey *self)
{
    plait_mesh_free(self->better_mesh);
    plait_pool_free(&self->memory);
}
