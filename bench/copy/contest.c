/* Gathers the contestants for a shape, among them the memcpy or the bare transfer that none can
 * beat by much. */
#include "contestants.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { THREADED_SHARE = 1 << 18 };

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

/* On as many threads as the others get. */
static void copy_share(void *state)
{
    const problem *p = problem_of(state);
#ifdef _OPENMP
    const int parts = p->share > THREADED_SHARE ? omp_get_max_threads() : 1;
#pragma omp parallel for if (parts > 1)
#else
    const int parts = 1;
#endif
    for (int i = 0; i < parts; i++) {
        const size_t begin = p->share * (size_t)i / (size_t)parts;
        const size_t end = p->share * (size_t)(i + 1) / (size_t)parts;
        memcpy((char *)p->target.data + begin, (const char *)p->source.data + begin, end - begin);
    }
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
        field_add(&f, link_contestant(&info));
    else
        add_memcpy(&f, &p);

    bench_race(which, f.contestants, f.count);
    bench_note(which, "plan", "scratch", (double)info.scratch);
    for (int i = 0; i < f.count; i++)
        free(f.contestants[i].state);
    described_free(&in_place);
    problem_free(&p);
}
