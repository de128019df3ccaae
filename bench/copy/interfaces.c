/* A problem through each of plait's interfaces. */
#include "contestants.h"

#include <stdlib.h>
#include <string.h>

enum { PANELS = 4 };

typedef struct attempt {
    const problem *problem;
    described arrays;
    plait_plan *plan;
    plait_move panels[PANELS];
} attempt;

static plait_mesh *mesh_for(const operand *o)
{
    static const int first_rank = 0;
    plait_mesh *mesh = NULL;
    if (o->side.mesh == SINGLE)
        bench_must(plait_mesh_create_on(MPI_COMM_WORLD, 1, 1, PLAIT_COL_MAJOR, &first_rank, &mesh));
    else
        bench_must(
            plait_mesh_create(MPI_COMM_WORLD, o->mesh_rows, o->mesh_cols, PLAIT_COL_MAJOR, &mesh));
    return mesh;
}

static plait_dist grid_for(const operand *o, plait_mesh *mesh)
{
    if (o->side.kind == CYCLIC)
        return plait_block_cyclic(mesh, o->rows, o->cols, o->side.row_block, o->side.col_block, 0,
                                  0);
    return plait_layout(mesh, plait_cut(mesh, PLAIT_OVER_ROWS, o->tile_rows, o->row_cuts, NULL),
                        plait_cut(mesh, PLAIT_OVER_COLS, o->tile_cols, o->col_cuts, NULL),
                        PLAIT_ALL, PLAIT_ALL);
}

static plait_array wrap_tiles(const operand *o, plait_mesh *mesh, plait_tile **tiles)
{
    *tiles = bench_allocate((size_t)(o->tile_rows * o->tile_cols) * sizeof **tiles);
    for (const patch *t = o->patches; t < o->patches + o->patch_count; t++)
        (*tiles)[t->tile_row + o->tile_rows * t->tile_col] = (plait_tile){
            o->data + t->offset, o->side.row_major ? t->ld : 1, o->side.row_major ? 1 : t->ld};
    return plait_wrap_tiles(
        plait_tiled(mesh, o->tile_rows, o->row_cuts, o->tile_cols, o->col_cuts, o->owners),
        o->side.type, *tiles);
}

static plait_array wrap(const operand *o, plait_mesh *mesh, plait_tile **tiles)
{
    if (o->side.kind == TILES)
        return wrap_tiles(o, mesh, tiles);
    const int64_t ld = o->patch_count > 0 ? o->patches->ld : 1;
    return (o->side.row_major ? plait_wrap_row_major : plait_wrap)(grid_for(o, mesh), o->side.type,
                                                                   o->data, ld);
}

static plait_array window(const operand *o, plait_array whole)
{
    return plait_view(whole, o->side.first_row, o->side.first_col, o->m, o->n);
}

static plait_move move_between(const problem *p, const plait_array whole[2])
{
    plait_array source = window(&p->source, whole[0]);
    plait_array target = window(&p->target, whole[1]);
    if (p->shape.transposed)
        source = plait_transposed(source);
    if (p->shape.part != FULL)
        target = (p->shape.part == UPPER ? plait_upper : plait_lower)(target, 0);
    return p->shape.scaled ? plait_move_add(p->alpha, source, p->beta, target)
                           : plait_move_copy(source, target);
}

described describe_in_place(const problem *p)
{
    described d = {.meshes[0] = mesh_for(&p->source)};
    d.meshes[1] = p->source.side.mesh == p->target.side.mesh ? d.meshes[0] : mesh_for(&p->target);
    d.whole[0] = wrap(&p->source, d.meshes[0], &d.tiles[0]);
    d.whole[1] = wrap(&p->target, d.meshes[1], &d.tiles[1]);
    d.move = move_between(p, d.whole);
    return d;
}

void described_free(described *d)
{
    free(d->tiles[0]);
    free(d->tiles[1]);
    if (d->meshes[1] != d->meshes[0])
        plait_mesh_free(d->meshes[1]);
    plait_mesh_free(d->meshes[0]);
}

static void run_one_shot(void *state)
{
    const attempt *a = state;
    const plait_move *move = &a->arrays.move;
    bench_must(a->problem->shape.scaled ? plait_add(move->alpha, move->src, move->beta, move->dst)
                                        : plait_copy(move->src, move->dst));
}

/* ---- On arrays that plait allocated ---- */

static char *own_column(plait_array array, int64_t col)
{
    return (char *)array.data + col * array.col_stride * plait_type_size(array.type);
}

static void load(plait_array array, const operand *o)
{
    for (const patch *t = o->patches; t < o->patches + o->patch_count; t++)
        for (int64_t j = 0; j < t->cols && t->rows > 0; j++)
            memcpy(own_column(array, j), o->data + (size_t)(j * t->ld) * o->element,
                   (size_t)t->rows * o->element);
}

static bool plait_can_allocate(side s)
{
    return s.kind != TILES && !s.row_major;
}

static bool set_up_own(void *state)
{
    attempt *a = state;
    const problem *p = a->problem;
    if (!plait_can_allocate(p->source.side) || !plait_can_allocate(p->target.side))
        return false;
    plait_array *whole = a->arrays.whole;
    for (int i = 0; i < 2; i++)
        bench_must(plait_array_create(whole[i].dist, whole[i].type, &whole[i]));
    load(whole[0], &p->source);
    a->arrays.move = move_between(p, whole);
    return true;
}

static void free_own(void *state)
{
    attempt *a = state;
    plait_array_free(&a->arrays.whole[0]);
    plait_array_free(&a->arrays.whole[1]);
}

static void reset_own(void *state)
{
    const attempt *a = state;
    problem_reset(a->problem);
    load(a->arrays.whole[1], &a->problem->target);
}

static bool check_own(void *state)
{
    const attempt *a = state;
    const operand *o = &a->problem->target;
    for (const patch *t = o->patches; t < o->patches + o->patch_count; t++)
        for (int64_t j = 0; j < t->cols && t->rows > 0; j++)
            if (memcmp(own_column(a->arrays.whole[1], j),
                       a->problem->expected + (size_t)(j * t->ld) * o->element,
                       (size_t)t->rows * o->element) != 0)
                return false;
    return true;
}

/* ---- Plans and batches ---- */

static bool set_up_plan(void *state)
{
    attempt *a = state;
    bench_must(plait_plan_batch(1, &a->arrays.move, &a->plan));
    return true;
}

static void run_plan(void *state)
{
    bench_must(plait_run(((attempt *)state)->plan));
}

static void run_started(void *state)
{
    const attempt *a = state;
    bench_must(plait_start(a->plan));
    bench_must(plait_wait(a->plan));
}

/* The same work as several moves: panels of columns, or of rows for a tall array. */
static bool set_up_batch(void *state)
{
    attempt *a = state;
    const shape *s = &a->problem->shape;
    const int64_t length = s->n >= s->m ? s->n : s->m;
    plait_array (*const panel)(plait_array, int64_t, int64_t) =
        s->n >= s->m ? plait_cols : plait_rows;
    for (int64_t i = 0; i < PANELS; i++) {
        const int64_t first = length * i / PANELS;
        const int64_t count = length * (i + 1) / PANELS - first;
        a->panels[i] = a->arrays.move;
        a->panels[i].src = panel(a->arrays.move.src, first, count);
        a->panels[i].dst = panel(a->arrays.move.dst, first, count);
    }
    return true;
}

static void run_batch(void *state)
{
    bench_must(plait_batch(PANELS, ((attempt *)state)->panels));
}

static void free_plan(void *state)
{
    plait_plan_free(((attempt *)state)->plan);
}

void add_plait(field *f, const problem *p, const described *in_place)
{
    static const bench_contestant ways[] = {
        {.name = "one-shot", .run = run_one_shot},
        {.name = "own-arrays",
         .set_up = set_up_own,
         .reset = reset_own,
         .run = run_one_shot,
         .check = check_own,
         .tear_down = free_own},
        {.name = "plan", .set_up = set_up_plan, .run = run_plan, .tear_down = free_plan},
        {.name = "started", .set_up = set_up_plan, .run = run_started, .tear_down = free_plan},
        {.name = "batch", .set_up = set_up_batch, .run = run_batch},
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        attempt *a = bench_allocate(sizeof *a);
        *a = (attempt){.problem = p, .arrays = *in_place};
        bench_contestant way = ways[i];
        way.state = a;
        field_add(f, way);
    }
}
