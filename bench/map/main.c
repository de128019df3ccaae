/* Gathering, scatter-adding and creating index maps, beside PetscSF. Counts are for each rank. */
#include "contest.h"

#include <stdio.h>

/* ---- plait's interfaces ---- */

static void create_map(entrant *self)
{
    const problem *const p = self->problem;
    plait_map *map = NULL;
    bench_must(plait_map_create(MPI_COMM_WORLD, p->owned, p->count, p->from, &map));
    self->map = map;
}

static void create_plan(entrant *self)
{
    const problem *const p = self->problem;
    plait_plan *plan = NULL;
    create_map(self);
    bench_must(
        p->scatters
            ? plait_plan_scatter(self->map, PLAIT_DOUBLE, p->width, PLAIT_SUM, p->w, p->v, &plan)
            : plait_plan_gather(self->map, PLAIT_DOUBLE, p->width, p->v, p->w, &plan));
    self->plan = plan;
}

static void move_once(void *state)
{
    const entrant *const self = state;
    const problem *const p = self->problem;
    bench_must(p->scatters
                   ? plait_map_scatter(self->map, PLAIT_DOUBLE, p->width, PLAIT_SUM, p->w, p->v)
                   : plait_map_gather(self->map, PLAIT_DOUBLE, p->width, p->v, p->w));
}

static void run_plan(void *state)
{
    bench_must(plait_run(((entrant *)state)->plan));
}

static void start_plan(void *state)
{
    bench_must(plait_start(((entrant *)state)->plan));
    bench_must(plait_wait(((entrant *)state)->plan));
}

static void destroy(void *state)
{
    entrant *const self = state;
    plait_plan_free(self->plan);
    plait_map_free(self->map);
    self->map = self->plan = NULL;
}

/* One-shot calls on a copy of the problem whose arrays are from plait_allocate. */
static plait_mesh *mesh;
static problem on_own_arrays;

static double *own_array(int64_t count)
{
    void *memory = NULL;
    bench_must(plait_allocate(mesh, count * (int64_t)sizeof(double), &memory));
    return memory;
}

static void create_with_arrays(entrant *self)
{
    problem *const p = &on_own_arrays;
    *p = *self->problem;
    p->v = own_array(p->owned * p->width);
    p->w = own_array(p->count * p->width);
    self->problem = p;
    create_map(self);
}

static void destroy_with_arrays(void *state)
{
    destroy(state);
    plait_deallocate(on_own_arrays.v);
    plait_deallocate(on_own_arrays.w);
}

static const library one_shot = {"one-shot", create_map, move_once, destroy};
static const library own_arrays = {"own-arrays", create_with_arrays, move_once,
                                   destroy_with_arrays};
static const library planned = {"plan", create_plan, run_plan, destroy};
static const library started = {"started", create_plan, start_plan, destroy};

enum { PLAIT_INTERFACES = 4 };
static const library *const libraries[] = {&one_shot, &own_arrays, &planned, &started,
#ifdef HAVE_PETSC
                                           &petsc_library
#endif
};
enum { LIBRARIES = sizeof libraries / sizeof(const library *) };

/* ---- Right results ---- */

typedef struct runner {
    entrant entrant;
    const library *library;
} runner;

static double label_of(const problem *p, plait_address slot, int64_t element)
{
    return (double)(1 + (slot.rank * p->owned + slot.index) * p->width + element);
}

/* v holds labels. So does w before a scatter, which thus adds a slot's label once for each use. */
static void reset(void *state)
{
    const problem *const p = ((entrant *)state)->problem;
    for (int64_t k = 0; k < p->width; k++) {
        for (int64_t i = 0; i < p->owned; i++)
            p->v[i * p->width + k] = label_of(p, (plait_address){bench_rank(), i}, k);
        for (int64_t i = 0; i < p->count; i++)
            p->w[i * p->width + k] = p->scatters ? label_of(p, p->from[i], k) : 0;
    }
}

static bool check(void *state)
{
    const problem *const p = ((entrant *)state)->problem;
    bool right = true;
    for (int64_t k = 0; k < p->width; k++) {
        for (int64_t i = 0; i < p->owned; i++)
            right &= p->v[i * p->width + k] == (double)(1 + p->scatters * p->uses[i]) *
                                                   label_of(p, (plait_address){bench_rank(), i}, k);
        for (int64_t i = 0; i < p->count; i++)
            right &= p->w[i * p->width + k] == label_of(p, p->from[i], k);
    }
    return right;
}

/* ---- The races ---- */

static bool set_up(void *state)
{
    runner *const self = state;
    self->library->create(&self->entrant);
    return true;
}

static void create_anew(void *state)
{
    runner *const self = state;
    self->library->destroy(state);
    self->library->create(&self->entrant);
}

static bool check_created(void *state)
{
    ((runner *)state)->library->move(state);
    return check(state);
}

typedef enum { GATHER, SCATTER, CREATE, RACES } race_kind;

static void race(bench_case which, race_kind kind, problem *p)
{
    runner runners[LIBRARIES];
    bench_contestant contestants[LIBRARIES];
    int count = 0;
    p->scatters = kind == SCATTER;
    for (int i = 0; i < LIBRARIES; i++) {
        const library *const each = libraries[i];
        if (kind == CREATE && i < PLAIT_INTERFACES && each != &one_shot)
            continue;
        runners[i] = (runner){{.problem = p}, each};
        contestants[count++] =
            (bench_contestant){.name = each->name,
                               .role = i < PLAIT_INTERFACES ? BENCH_PLAIT : BENCH_PEER,
                               .state = &runners[i],
                               .set_up = set_up,
                               .reset = reset,
                               .run = kind == CREATE ? create_anew : each->move,
                               .check = kind == CREATE ? check_created : check,
                               .tear_down = each->destroy};
    }
    bench_race(which, contestants, count);
}

static void race_all(map_case given, double scale, uint64_t seed)
{
    static const char *const verbs[RACES] = {"gather", "scatter-add", "create"};
    given.count = (int64_t)((double)given.count * scale);
    problem p = {0};
    for (race_kind kind = GATHER; kind < RACES; kind++) {
        char name[96];
        (void)snprintf(name, sizeof name, "%s %lld %s", verbs[kind], (long long)given.count,
                       given.name);
        const bench_case which = {kind == CREATE ? "map-create" : "map", name,
                                  (double)(bench_ranks() * given.count * given.width) *
                                      sizeof(double)};
        if (!bench_wanted(which))
            continue;
        if (!p.from)
            p = problem_create(&given, seed);
        race(which, kind, &p);
    }
    problem_free(&p);
}

int main(int argc, char **argv)
{
    static const map_case cases[] = {
        {"permuted", PERMUTATION, 4000000, 1, 1},
        {"permuted", PERMUTATION, 500000, 1, 1},
        {"permuted", PERMUTATION, 20000, 1, 1},
        {"permuted, 3 wide", PERMUTATION, 1000000, 1, 3},
        {"in runs of 50", PERMUTATION, 4000000, 50, 1},
        {"in runs of 10", PERMUTATION, 200000, 10, 1},
        {"drawn from 100000", DRAWN, 4000000, 100000, 1},
        {"drawn from 2000000", DRAWN, 2000000, 2000000, 1},
        {"halo, contiguous", FACE, 64, 1, 1},
        {"halo, scattered", SCATTERED, 64, 16, 1},
        {"halo, strided", FACE, 1024, 32, 1},
        {"halo, contiguous", FACE, 16384, 1, 1},
        {"halo, scattered", SCATTERED, 16384, 16, 1},
        {"halo, strided", FACE, 262144, 4, 1},
    };
    double scale = 1;
    double seed = 1;
    const bench_option options[] = {{"scale", "multiplies every case's count", &scale},
                                    {"seed", "of the random lists", &seed}};
    bench_begin(argc, argv, options, 2);
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
#ifdef HAVE_PETSC
    petsc_begin();
#else
    if (bench_rank() == 0)
        puts("PetscSF is left out: configure did not find PETSc.");
#endif
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        race_all(cases[i], scale, (uint64_t)seed);
#ifdef HAVE_PETSC
    petsc_end();
#endif
    plait_mesh_free(mesh);
    return bench_end();
}
