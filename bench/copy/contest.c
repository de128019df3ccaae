/* Gathers the contestants for a shape, among them the memcpy or the bare transfer that none can
 * beat by much. */
#include "contestants.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const problem *problem_of(const void *state)
{
    return *(const problem *const *)state;
}

static void reset_target(void *state)
{
    problem_reset(problem_of(state));
}

static bool check_target(void *state)
{
    return problem_is_solved(problem_of(state));
}

void field_add(field *f, bench_contestant contestant)
{
    if (!contestant.check) {
        contestant.reset = reset_target;
        contestant.check = check_target;
    }
    f->contestants[f->count++] = contestant;
}

plait_type type_for_peers(const problem *p)
{
    const plait_type type = p->source.side.type;
    const bool plain = !p->shape.transposed && p->source.side.row_major == p->target.side.row_major;
    if (type != p->target.side.type || type == PLAIT_BYTE)
        return 0;
    if (type == PLAIT_INT32)
        return plain ? PLAIT_FLOAT : 0;
    if (type == PLAIT_INT64)
        return plain ? PLAIT_DOUBLE : 0;
    return type;
}

static void copy_share(void *state)
{
    const problem *p = problem_of(state);
    memcpy(p->target.data, p->source.data, p->share);
}

static bool check_share(void *state)
{
    const problem *p = problem_of(state);
    return memcmp(p->target.data, p->source.data, p->share) == 0;
}

static void add_memcpy(field *f, const problem *p)
{
    const problem **state = bench_allocate(sizeof(const problem *));
    *state = p;
    field_add(f, (bench_contestant){.name = "memcpy",
                                    .role = BENCH_LIMIT,
                                    .state = (void *)state,
                                    .reset = reset_target,
                                    .run = copy_share,
                                    .check = check_share});
}

/* Between two hosts, no copy beats one MPI_Sendrecv of the bytes that must cross. */
typedef struct crossing {
    const problem *problem;
    int sent, received;
    char *out, *in;
} crossing;

static bool set_up_crossing(void *state)
{
    crossing *c = state;
    c->out = memset(bench_allocate((size_t)c->sent), 1 + bench_rank(), (size_t)c->sent);
    c->in = bench_allocate((size_t)c->received);
    return true;
}

static void reset_crossing(void *state)
{
    const crossing *c = state;
    memset(c->in, 0, (size_t)c->received);
}

static void cross(void *state)
{
    const crossing *c = state;
    const int other = 1 - bench_rank();
    MPI_Sendrecv(c->out, c->sent, MPI_BYTE, other, 0, c->in, c->received, MPI_BYTE, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool check_crossing(void *state)
{
    const crossing *c = state;
    int wrong = 0;
    for (int i = 0; i < c->received; i++)
        wrong |= c->in[i] != 2 - bench_rank();
    return !wrong;
}

static void free_crossing(void *state)
{
    const crossing *c = state;
    free(c->out);
    free(c->in);
}

static void add_link(field *f, const problem *p, const plait_plan_info *info)
{
    crossing *c = bench_allocate(sizeof *c);
    *c = (crossing){p, .sent = (int)info->bytes_sent, .received = (int)info->bytes_received};
    field_add(f, (bench_contestant){.name = "link",
                                    .role = BENCH_LIMIT,
                                    .state = c,
                                    .set_up = set_up_crossing,
                                    .reset = reset_crossing,
                                    .run = cross,
                                    .check = check_crossing,
                                    .tear_down = free_crossing});
}

static plait_plan_info info_of(const plait_move *move)
{
    plait_plan *plan = NULL;
    plait_plan_info info;
    bench_must(plait_plan_batch(1, move, &plan));
    bench_must(plait_plan_get_info(plan, &info));
    plait_plan_free(plan);
    return info;
}

void race_shape(const char *table, const shape *s, peers company)
{
    const bench_case which = {table, s->name, shape_bytes(s)};
    if (!bench_wanted(which))
        return;
    problem p = problem_create(s);
    field f = {.count = 0};
    described in_place = describe_in_place(&p);
    if (!s->new_grid)
        add_plait(&f, &p, &in_place);
    if (company == WITH_PEERS)
        add_scalapack(&f, &p);
    if (company == WITH_PEERS && !s->new_grid)
        add_costa(&f, &p);
    const plait_plan_info info = info_of(&in_place.move);
    if (bench_between_hosts() && bench_ranks() == 2 && shape_bytes(s) <= INT_MAX)
        add_link(&f, &p, &info);
    else
        add_memcpy(&f, &p);

    bench_race(which, f.contestants, f.count);
    bench_note(which, "plan", "scratch", (double)info.scratch);
    for (int i = 0; i < f.count; i++)
        free(f.contestants[i].state);
    described_free(&in_place);
    problem_free(&p);
}
