#include "faults/world.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MESHES = 3, ARRAYS = 6, PLANS = 6, WISHES = 24, MOST_RANKS = 32 };

/* The entries are integers that wrap around, so the model is exact. */
typedef struct thing {
    plait_array array;
    uint64_t *model; /* column-major; NULL without an array */
    int duplicates;
    plait_map *map;
    uint64_t map_seed;
} thing;

typedef struct window {
    thing *of;
    int64_t top, left;
    bool transposed, wrapped;
} window;

/* A move, or if there is no target, a gather into w. */
typedef struct task {
    window src, dst;
    int64_t rows, cols, alpha, beta;
    bool reduces;
    uint64_t map_seed;
    plait_plan *plan;
    bool in_flight;
    uint64_t w[WISHES];
} task;

typedef struct world {
    MPI_Comm comm;
    int rank, size, large_one_in;
    uint64_t common, own; /* random numbers: those of all ranks, and this rank's */
    plait_mesh *meshes[MESHES];
    thing things[ARRAYS];
    task tasks[PLANS];
    /* Given up, but not yet freed on this rank. */
    plait_mesh *old_mesh;
    plait_array old_array;
    plait_map *old_map;
    plait_plan *old_plan;
} world;

static int below(uint64_t *random, int64_t count)
{
    return (int)random_between(random, 0, count - 1);
}

/* ---- The model ---- */

static uint64_t *modelled(window in, int64_t i, int64_t j)
{
    const int64_t row = in.top + (in.transposed ? j : i);
    return &in.of->model[row + in.of->array.dist.rows * (in.left + (in.transposed ? i : j))];
}

static void load_entry(int64_t row, int64_t col, void *entry, void *in)
{
    *(uint64_t *)entry = *modelled(*(window *)in, row, col);
}

static void check_entry(int64_t row, int64_t col, void *entry, void *in)
{
    if (*(uint64_t *)entry != *modelled(*(window *)in, row, col))
        expect_that(false, "(%d,%d) differs from the model", (int)row, (int)col);
}

static void check_thing(thing *t)
{
    expect_ok(plait_fill_with(t->array, check_entry, &(window){.of = t}));
}

static void model_move(const task *t)
{
    uint64_t *read = allocate(t->rows * t->cols, sizeof *read);
    const uint64_t times = (uint64_t)(t->alpha * (t->reduces ? t->src.of->duplicates : 1));
    for (int64_t k = 0; k < t->rows * t->cols; k++)
        read[k] = *modelled(t->src, k % t->rows, k / t->rows);
    for (int64_t k = 0; k < t->rows * t->cols; k++) {
        uint64_t *entry = modelled(t->dst, k % t->rows, k / t->rows);
        *entry = times * read[k] + (uint64_t)t->beta * *entry;
    }
    free(read);
}

/* The entry that a rank's i-th slot of w is tied to, counted down the columns. */
static int64_t wish(const thing *t, uint64_t seed, int rank, int i)
{
    seed += (uint64_t)(rank * WISHES + i);
    return below(&seed, t->array.dist.rows * t->array.dist.cols);
}

static void check_task(const world *self, const task *t)
{
    if (t->dst.of)
        check_thing(t->dst.of);
    for (int i = 0; !t->dst.of && i < WISHES; i++)
        expect(t->w[i] == t->src.of->model[wish(t->src.of, t->map_seed, self->rank, i)]);
}

/* ---- What each rank does when it likes, or must ---- */

static void finish(world *self, task *t, bool blocking)
{
    bool done = true;
    if (!t->in_flight)
        return;
    expect_ok(blocking ? plait_wait(t->plan) : plait_test(t->plan, &done));
    t->in_flight = !done;
    if (done)
        check_task(self, t);
}

static void make_ready(world *self, const thing *wanted, bool written)
{
    for (task *t = self->tasks; t < self->tasks + PLANS; t++)
        if (t->dst.of == wanted || (written && t->src.of == wanted))
            finish(self, t, true);
}

static void tidy(world *self, bool all)
{
    if (all || below(&self->own, 8) == 0) {
        plait_mesh_free(self->old_mesh);
        self->old_mesh = NULL;
    }
    if (all || below(&self->own, 8) == 0)
        plait_array_free(&self->old_array);
    if (all || below(&self->own, 8) == 0) {
        plait_map_free(self->old_map);
        self->old_map = NULL;
    }
    if (all || below(&self->own, 8) == 0) {
        plait_plan_free(self->old_plan);
        self->old_plan = NULL;
    }
    if (below(&self->own, 4) == 0)
        finish(self, &self->tasks[below(&self->own, PLANS)], below(&self->own, 2));
}

static void drop_task(world *self, task *t)
{
    if (t->in_flight) { /* freeing waits */
        plait_plan_free(t->plan);
        check_task(self, t);
    } else {
        plait_plan_free(self->old_plan);
        self->old_plan = t->plan;
    }
    *t = (task){0};
}

static void drop_map(world *self, thing *t)
{
    plait_map_free(self->old_map);
    self->old_map = t->map;
    t->map = NULL;
}

static void drop_thing(world *self, thing *t)
{
    if (!t->model)
        return;
    for (task *each = self->tasks; each < self->tasks + PLANS; each++)
        if (each->src.of == t || each->dst.of == t)
            drop_task(self, each);
    check_thing(t);
    drop_map(self, t);
    plait_array_free(&self->old_array);
    self->old_array = t->array;
    free(t->model);
    *t = (thing){0};
}

/* ---- What all ranks do together ---- */

static void renew_mesh(world *self, plait_mesh **mesh)
{
    uint64_t *random = &self->common;
    const int count = below(random, 3) ? self->size : 1 + below(random, self->size);
    int rows = 1 + below(random, count);
    while (count % rows != 0)
        rows--;
    int ranks[MOST_RANKS];
    const int shift = below(random, 2) * below(random, self->size);
    for (int i = 0; i < count; i++)
        ranks[i] = (i + shift) % self->size;
    plait_mesh_free(self->old_mesh);
    self->old_mesh = *mesh;
    tidy(self, false);
    const plait_order order = below(random, 2) ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR;
    expect_ok(plait_mesh_create_on(self->comm, rows, count / rows, order, ranks, mesh));
}

static plait_dist random_dist(uint64_t *random, plait_mesh *mesh, int64_t m, int64_t n)
{
    const plait_template t = {mesh, 1 + m / 50 + below(random, 2)};
    const int owner = below(random, 2) ? PLAIT_ALL : 0;
    switch (below(random, 6)) {
    case 0:
        return plait_multivector(t, m, n, 0);
    case 1:
        return plait_projected(t, below(random, 2) ? PLAIT_ONTO_COL : PLAIT_ONTO_ROW, owner, m, n,
                               0);
    case 2:
        return plait_multiscalar(mesh, owner, below(random, 2) ? PLAIT_ALL : 0, m, n);
    case 3:
        return plait_layout(mesh, plait_whole(m), plait_slabs(mesh, PLAIT_OVER_ALL, n), PLAIT_ALL,
                            PLAIT_ALL);
    default:
        return plait_block_cyclic(mesh, m, n, t.block, 1 + below(random, n), 0, 0);
    }
}

static void renew_thing(world *self, thing *t)
{
    drop_thing(self, t);
    uint64_t *random = &self->common;
    int64_t side = below(random, 2) ? 12 : 1 + below(random, 24);
    if (below(random, self->large_one_in) == 0)
        while (side * side < 40000L * self->size)
            side += 32;
    plait_mesh *mesh = self->meshes[below(random, MESHES)];
    expect_ok(plait_array_create(random_dist(random, mesh, side, side), PLAIT_INT64, &t->array));
    const plait_position owner = plait_locate(t->array.dist, 0, 0).owner;
    t->duplicates = (owner.row == PLAIT_ALL ? plait_mesh_rows(mesh) : 1) *
                    (owner.col == PLAIT_ALL ? plait_mesh_cols(mesh) : 1);
    t->model = allocate(side * side, sizeof *t->model);
    for (int64_t k = 0; k < side * side; k++)
        t->model[k] = random_bits(random);
    expect_ok(plait_fill_with(t->array, load_entry, &(window){.of = t}));
}

static void renew_map(world *self, thing *t)
{
    drop_map(self, t);
    t->map_seed = random_bits(&self->common);
    int64_t rows[WISHES];
    int64_t cols[WISHES];
    for (int i = 0; i < WISHES; i++) {
        rows[i] = wish(t, t->map_seed, self->rank, i) % t->array.dist.rows;
        cols[i] = wish(t, t->map_seed, self->rank, i) / t->array.dist.rows;
    }
    expect_ok(plait_map_create_global(t->array.dist, WISHES, rows, cols, &t->map));
}

static thing *any_thing(world *self)
{
    return &self->things[below(&self->common, ARRAYS)];
}

static window any_window(world *self, thing *of, int64_t side)
{
    const int64_t room = of->array.dist.rows - side + 1;
    window made = {.of = of, .wrapped = below(&self->own, 2)};
    made.top = below(&self->common, room);
    made.left = below(&self->common, room);
    made.transposed = below(&self->common, 4) == 0;
    return made;
}

static plait_array array_of(window in, const task *t)
{
    plait_array a = in.of->array;
    if (in.wrapped)
        a = plait_wrap(a.dist, a.type, a.data, a.col_stride);
    return in.transposed ? plait_transposed(plait_view(a, in.top, in.left, t->cols, t->rows))
                         : plait_view(a, in.top, in.left, t->rows, t->cols);
}

static plait_move invent_move(world *self, task *t)
{
    uint64_t *random = &self->common;
    thing *src = any_thing(self);
    thing *dst = any_thing(self);
    const int64_t side =
        src->array.dist.rows < dst->array.dist.rows ? src->array.dist.rows : dst->array.dist.rows;
    const bool whole = below(random, 2);
    *t = (task){.src = any_window(self, src, side), .alpha = 1};
    t->dst = any_window(self, dst, side);
    t->rows = whole ? side : below(random, side + 1);
    t->cols = whole ? side : below(random, side + 1);
    t->reduces = below(random, 3) == 0;
    if (below(random, 2)) {
        t->alpha = 2 * below(random, 3) - 1;
        t->beta = 2 * below(random, 2);
    }
    return (t->reduces ? plait_move_reduce_add : plait_move_add)(
        (double)t->alpha, array_of(t->src, t), (double)t->beta, array_of(t->dst, t));
}

static void prepare(world *self, const task *t)
{
    make_ready(self, t->src.of, false);
    if (t->dst.of) {
        make_ready(self, t->dst.of, true);
        model_move(t);
    }
}

static void move_once(world *self)
{
    task t;
    const plait_move move = invent_move(self, &t);
    prepare(self, &t);
    expect_ok(plait_batch(1, &move));
    check_task(self, &t);
}

static void scatter_once(world *self, thing *t)
{
    if (!t->map)
        renew_map(self, t);
    uint64_t w[WISHES];
    for (int i = 0; i < WISHES; i++) /* duplicates must stay equal */
        w[i] = t->duplicates == 1 ? (uint64_t)(self->rank + i) : 0;
    make_ready(self, t, true);
    expect_ok(plait_map_scatter(t->map, PLAIT_INT64, 1, PLAIT_SUM, w, t->array.data));
    for (int k = 0; t->duplicates == 1 && k < self->size * WISHES; k++)
        t->model[wish(t, t->map_seed, k / WISHES, k % WISHES)] +=
            (uint64_t)(k / WISHES + k % WISHES);
    check_thing(t);
}

static void renew_task(world *self, task *t)
{
    drop_task(self, t);
    if (below(&self->common, 4)) {
        const plait_move move = invent_move(self, t);
        expect_ok(plait_plan_batch(1, &move, &t->plan));
        return;
    }
    thing *from = any_thing(self);
    if (!from->map)
        renew_map(self, from);
    *t = (task){.src.of = from, .map_seed = from->map_seed};
    expect_ok(plait_plan_gather(from->map, PLAIT_INT64, 1, from->array.data, t->w, &t->plan));
}

static void execute(world *self, task *t)
{
    if (!t->plan)
        renew_task(self, t);
    finish(self, t, true);
    prepare(self, t);
    memset(t->w, 0, sizeof t->w);
    t->in_flight = below(&self->common, 3);
    expect_ok(t->in_flight ? plait_start(t->plan) : plait_run(t->plan));
    if (!t->in_flight)
        check_task(self, t);
}

static void change_options(world *self)
{
    plait_mesh *all = NULL;
    expect_ok(plait_mesh_create(self->comm, 0, 0, PLAIT_COL_MAJOR, &all));
    plait_options options = plait_get_options(all);
    options.scratch_limit = 65536L << below(&self->common, 10);
    options.exchange_only = below(&self->common, 4) == 0;
    expect_ok(plait_set_options(all, options));
    plait_mesh_free(all);
}

static void take_a_step(world *self)
{
    const int choice = below(&self->common, 100);
    if (choice < 1)
        change_options(self);
    else if (choice < 5)
        renew_mesh(self, &self->meshes[below(&self->common, MESHES)]);
    else if (choice < 13)
        renew_thing(self, any_thing(self));
    else if (choice < 16)
        renew_map(self, any_thing(self));
    else if (choice < 22)
        renew_task(self, &self->tasks[below(&self->common, PLANS)]);
    else if (choice < 28)
        scatter_once(self, any_thing(self));
    else if (choice < 58)
        move_once(self);
    else
        execute(self, &self->tasks[below(&self->common, PLANS)]);
}

void live_randomly(MPI_Comm comm, uint64_t seed, int64_t operations, int large_one_in)
{
    world self = {.comm = comm,
                  .rank = rank_in(comm),
                  .size = size_of(comm),
                  .large_one_in = large_one_in,
                  .common = seed,
                  .own = ~seed * (uint64_t)(rank_in(comm) + 2)};
    for (int i = 0; i < MESHES; i++)
        renew_mesh(&self, &self.meshes[i]);
    for (int i = 0; i < ARRAYS; i++)
        renew_thing(&self, &self.things[i]);
    for (int64_t i = 0; i < operations; i++) {
        describe_case("operation %" PRId64 " of SEED=%" PRIu64, i, seed);
        take_a_step(&self);
        tidy(&self, false);
    }
    for (int i = 0; i < MESHES; i++)
        plait_mesh_free(self.meshes[i]);
    for (int i = 0; i < ARRAYS; i++)
        drop_thing(&self, &self.things[i]);
    tidy(&self, true);
}
