/*
 * Triangular products and solves. As in product.c, the larger operand stays in place: the triangle
 * if there are few right-hand sides, and otherwise those.
 */
#include "base/tuning_linalg.h"
#include "linalg/blas/algorithms.h"

/* One step down a lower triangle, or up an upper one: w rows at `first`, and those still to come.
 */
typedef struct step {
    bool lower;
    int64_t first, w;
    int64_t rest_first, rest;
    plait_array diagonal, off_diagonal;
} step;

static step step_after(plait_array t, int64_t done, int64_t width)
{
    const int64_t w = plait_least(width, t.dist.rows - done), rest = t.dist.rows - done - w;
    const int64_t first = plait_is_lower(t) ? done : rest;
    const int64_t rest_first = plait_is_lower(t) ? done + w : 0;
    return (step){plait_is_lower(t),
                  first,
                  w,
                  rest_first,
                  rest,
                  plait_view(t, first, first, w, w),
                  plait_view(t, rest_first, first, rest, w)};
}

/* Each rank keeps a running sum of what its part of t takes from b. A block of the sums is added
 * up only when its turn has come, so the products between the blocks need no moves. */
typedef struct substitution {
    plait_job *job;
    plait_array t;
    plait_triangle share;
    plait_numbering rows, cols;
    plait_array sums, solution; /* beside the rows and the columns of t */
    plait_array square, block;  /* room for one step, on every rank */
} substitution;

static void solve_with(const substitution *s, plait_dense square, plait_array x)
{
    plait_dense_solve((plait_triangle){square, s->share.lower, s->share.unit}, plait_dense_of(x));
}

/* One rank solves. If several did, rounding could give each another x, and the sums would mix them.
 */
static void substitute_block(const substitution *s, plait_span span)
{
    const int64_t first = span.first, w = plait_span_length(span);
    const plait_array sums = plait_rows(s->sums, first, w);
    const plait_array solution = plait_rows(s->solution, first, w);
    const plait_dense mine = plait_dense_window(s->share.square, plait_local_span(&s->rows, span),
                                                plait_local_span(&s->cols, span));
    const plait_location start = plait_locate(s->t.dist, first, first);
    const plait_location end = plait_locate(s->t.dist, span.end - 1, span.end - 1);
    const plait_position owner = start.owner;
    const bool in_place = end.owner.row == owner.row && end.owner.col == owner.col &&
                          end.row - start.row == w - 1 && end.col - start.col == w - 1;
    /* If only one axis is dealt, the block's owner is the one holder of the sums or the solution.
     */
    if (in_place && plait_parts_along(s->t.dist, PLAIT_COLS) == 1) {
        solve_with(s, mine, sums);
        plait_job_copy(s->job, sums, solution);
        return;
    }
    if (in_place && plait_parts_along(s->t.dist, PLAIT_ROWS) == 1) {
        plait_job_sum(s->job, 1, sums, 0, solution);
        solve_with(s, mine, solution);
        return;
    }
    const plait_array x = plait_duplicate_at(plait_rows(s->block, 0, w), owner);
    const plait_array diagonal = plait_duplicate_at(plait_view(s->square, 0, 0, w, w), owner);
    plait_small_batch batch = {1, {plait_move_reduce(sums, PLAIT_SUM, x)}};
    if (!in_place)
        plait_small_batch_add(&batch, plait_view(s->t, first, first, w, w), diagonal);
    plait_job_deliver(s->job, &batch);
    solve_with(s, in_place ? mine : plait_dense_of(diagonal), x);
    plait_job_copy(s->job, x, solution);
}

/* A square product keeps more ranks busy than a narrow one. But if all ranks have a part of every
 * column, those are best read from end to end. */
static int64_t early_blocks(const substitution *s, int64_t blocks)
{
    const bool by_columns =
        plait_parts_along(s->t.dist, PLAIT_COLS) == 1 && s->share.square.row_stride == 1;
    return by_columns && s->sums.dist.cols < VERY_FEW_RIGHT_SIDES ? 1 : blocks / 2;
}

static void substitute_range(const substitution *s, plait_span span)
{
    const int64_t width = s->square.dist.rows;
    while (plait_span_length(span) > width) {
        const int64_t blocks = (plait_span_length(span) - 1) / width + 1;
        const int64_t count = early_blocks(s, blocks);
        const int64_t middle = span.first + (s->share.lower ? count : blocks - count) * width;
        const plait_span halves[] = {{span.first, middle}, {middle, span.end}};
        const plait_span early = halves[!s->share.lower], late = halves[s->share.lower];
        substitute_range(s, early);
        /* B2 -= T21 X1 */
        const plait_span rows = plait_local_span(&s->rows, late);
        const plait_span cols = plait_local_span(&s->cols, early), all = {0, s->sums.dist.cols};
        plait_dense_multiply(-1, plait_dense_window(s->share.square, rows, cols),
                             plait_dense_window(plait_dense_of(s->solution), cols, all), 1,
                             plait_dense_window(plait_dense_of(s->sums), rows, all));
        span = late;
    }
    substitute_block(s, span);
}

/* With very few columns, moving the diagonal blocks would cost more than solving with them. Steps
 * as wide as the layout's blocks often leave them in place. */
static int64_t width_for(plait_dist dist, int64_t count)
{
    const bool by_rows = plait_parts_along(dist, PLAIT_ROWS) > 1;
    const int64_t block = plait_dist_axis(dist, by_rows ? PLAIT_ROWS : PLAIT_COLS).block;
    if (count >= VERY_FEW_RIGHT_SIDES)
        return SOLVE_WIDTH;
    return block >= SOLVE_WIDTH / 4 && block <= 2 * SOLVE_WIDTH ? block : SOLVE_WIDTH / 2;
}

static void substitute_at_triangle(plait_job *job, plait_unit unit, plait_array t, plait_array b)
{
    const int64_t n = b.dist.rows, count = b.dist.cols;
    const int64_t width = plait_job_width(job, width_for(t.dist, count), n);
    plait_workspace space = plait_workspace_for(job);
    substitution s = {.job = job,
                      .t = t,
                      .share = plait_triangle_of(t, unit),
                      .rows = plait_number_rows(t.dist),
                      .cols = plait_number_cols(t.dist)};
    plait_reserve(&space, plait_beside(t.dist, PLAIT_ROWS, count), &s.sums);
    plait_reserve(&space, plait_beside(t.dist, PLAIT_COLS, count), &s.solution);
    plait_reserve_as(&space, plait_everywhere(t.dist.mesh, width, width), job->type,
                     plait_is_row_major(t), &s.square);
    plait_reserve_as(&space, plait_everywhere(t.dist.mesh, width, count), job->type, true,
                     &s.block);
    if (!plait_workspace_open(&space))
        return;
    plait_dense_scale(0, plait_dense_of(s.sums));
    plait_job_copy(job, b, plait_first_duplicate(s.sums));
    substitute_range(&s, (plait_span){0, n});
    plait_job_copy(job, s.solution, b);
    plait_workspace_close(&space);
}

typedef struct sweep_room {
    plait_pipeline pipe;
    plait_array diagonals;
} sweep_room;

/* One step of B = inv(T) B, or of B = T B. It works on the transpose of B, so that a block of rows
 * is a panel of columns. That is dealt out, so that every rank works on it. */
static void sweep_block(sweep_room *room, bool solving, plait_unit unit, step s, plait_array bt)
{
    plait_pipeline *pipe = &room->pipe;
    const int64_t count = bt.dist.rows, width = room->diagonals.dist.rows;
    const plait_array diagonal = plait_view(room->diagonals, 0, 0, s.w, s.w);
    const plait_array panel = plait_pipeline_dealt(pipe, 0, count, s.w);
    const plait_array b1 = plait_cols(bt, s.first, s.w), b2 = plait_cols(bt, s.rest_first, s.rest);
    const plait_triangle t11 = {plait_dense_of(diagonal), s.lower, unit == PLAIT_UNIT};
    plait_array x1 = plait_pipeline_rows(pipe, 0, count, s.w);
    plait_small_batch batch = plait_small_batch_empty();
    plait_small_batch_fill(&batch, s.diagonal, diagonal);
    plait_small_batch_fill(&batch, b1, panel);
    const plait_array t21 = plait_small_batch_fetch(
        &batch, s.off_diagonal, plait_pipeline_cols(pipe, s.rest_first, s.rest, s.w));
    (plait_dist_same(panel.dist, x1.dist) ? plait_pipeline_send
                                          : plait_pipeline_send_first)(pipe, &batch);
    if (!plait_job_ok(pipe->job))
        return;

    /* Either B1 = inv(T11) B1 and then B2 -= T21 B1, or B2 += T21 B1 and then B1 = T11 B1 */
    if (solving) {
        plait_dense_solve(t11, plait_dense_of(plait_transposed(panel)));
        x1 = plait_small_batch_fetch(&batch, panel, x1);
    } else {
        plait_small_batch_fill(&batch, panel, x1);
    }
    plait_pipeline_send(pipe, &batch);
    if (!solving)
        plait_dense_apply(t11, plait_dense_of(plait_transposed(panel)));
    plait_job_copy(pipe->job, solving ? x1 : panel, b1);
    plait_pipeline_update(pipe, (plait_update){solving ? -1 : 1, x1, plait_transposed(t21), 1, b2},
                          solving * (s.lower ? width : -width));
}

static void sweep(plait_job *job, bool solving, plait_unit unit, plait_array t, plait_array bt)
{
    const int64_t n = bt.dist.cols, width = plait_panel_width(job, bt.dist, SOLVE_WIDTH, n);
    plait_workspace space = plait_workspace_for(job);
    sweep_room room;
    /* A solve is fastest on contiguous rows of B. A product may as well spare the transposes. */
    const bool by_rows = !solving && plait_is_row_major(bt);
    plait_pipeline_reserve(&room.pipe, &space, bt.dist,
                           (plait_panel_shape){width, n, by_rows, plait_is_row_major(t)});
    plait_reserve(&space, plait_everywhere(bt.dist.mesh, width, width), &room.diagonals);
    plait_pipeline_deal(&room.pipe, &space, plait_dealt_out(bt.dist, PLAIT_ROWS, width));
    if (!plait_workspace_open(&space))
        return;
    const int64_t last = (n - 1) / width * width;
    for (int64_t done = 0; done < n && plait_job_ok(job); done += width)
        sweep_block(&room, solving, unit, step_after(t, solving ? done : last - done, width), bt);
    plait_pipeline_finish(&room.pipe);
    plait_workspace_close(&space);
}

static void keep_sides(plait_job *job, bool solving, plait_unit unit, plait_array t, plait_array b)
{
    const int64_t n = b.dist.rows, count = b.dist.cols;
    const int64_t piece = plait_product_piece(b.dist, PLAIT_COLS, n, n);
    for (int64_t j = 0; j < count && plait_job_ok(job); j += piece) {
        const plait_array some = plait_cols_in(b, (plait_span){j, plait_least(j + piece, count)});
        plait_working kept =
            plait_working_open(job, some, (plait_usage){PLAIT_UPDATE, (double)n, true});
        if (plait_job_ok(job))
            sweep(job, solving, unit, t, plait_transposed(kept.array));
        plait_working_close(job, &kept);
    }
}

static bool has_few_columns(plait_array b)
{
    return b.dist.cols <= b.dist.rows / 8;
}

void plait_substitute(plait_job *job, plait_unit unit, plait_array t, plait_array b)
{
    const int64_t count = b.dist.cols;
    if (b.dist.rows == 0 || count == 0)
        return;
    if (!has_few_columns(b)) {
        keep_sides(job, true, unit, t, b);
        return;
    }
    plait_working kept =
        plait_working_open(job, t, (plait_usage){PLAIT_READ, 2 * (double)count, true});
    const int64_t most =
        plait_job_ok(job) ? plait_panel_width(job, kept.array.dist, FEW_RIGHT_SIDES, count) : 1;
    for (int64_t j = 0; j < count && plait_job_ok(job); j += most)
        substitute_at_triangle(job, unit, kept.array,
                               plait_cols(b, j, plait_least(most, count - j)));
    plait_working_close(job, &kept);
}

void plait_apply_triangle(plait_job *job, plait_unit unit, plait_scalar alpha, plait_array t,
                          plait_array b)
{
    if (alpha != 0 && b.dist.rows > 0 && !has_few_columns(b)) {
        plait_job_scale(job, alpha, b);
        keep_sides(job, false, unit, t, b);
    } else if (unit == PLAIT_UNIT) {
        plait_multiply_in_place(job, alpha, plait_without_diagonal(t), alpha, b);
    } else {
        plait_multiply_in_place(job, alpha, t, 0, b);
    }
}

static int64_t find_unusable(const void *context, plait_stretch stretch)
{
    (void)context;
    return plait_dense_first_unusable(stretch.entries);
}

int64_t plait_first_unusable(plait_job *job, plait_array t)
{
    return plait_job_first(job, t.dist.mesh, plait_visit_diagonal(t, find_unusable, NULL));
}

bool plait_check_diagonal(plait_job *job, plait_array t)
{
    if (plait_job_ok(job))
        plait_job_fail_at(job, plait_first_unusable(job, t), PLAIT_SINGULAR_TRIANGLE);
    return plait_job_ok(job);
}

void plait_triangular_arguments(plait_job *job, plait_side side, plait_unit unit,
                                plait_scalar alpha, plait_array *t, plait_array *b)
{
    plait_job_reads(job, "t", *t);
    plait_job_writes(job, "b", *b);
    plait_job_side(job, side);
    plait_job_unit(job, unit);
    plait_job_alpha(job, alpha);
    plait_job_require_triangle(job, "t", *t);
    plait_job_require_whole(job, "b", *b);
    if (side == PLAIT_RIGHT) {
        plait_job_require_shape(job, "b", *b, b->dist.rows, t->dist.rows);
        *t = plait_transposed(*t);
        *b = plait_transposed(*b);
    } else {
        plait_job_require_shape(job, "b", *b, t->dist.rows, b->dist.cols);
    }
}

plait_status plait_trmm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                        plait_array b)
{
    plait_job job = plait_job_for(__func__);
    plait_triangular_arguments(&job, side, unit, alpha, &t, &b);
    if (plait_job_begin_ahead(&job))
        plait_apply_triangle(&job, unit, alpha, t, b);
    return plait_job_end(&job);
}

static plait_status solve(plait_job *job, plait_unit unit, plait_scalar alpha, plait_array t,
                          plait_array b, int64_t *failed_at)
{
    if (plait_job_begin_ahead(job) &&
        (alpha == 0 || unit == PLAIT_UNIT || plait_check_diagonal(job, t))) {
        plait_job_scale(job, alpha, b);
        if (alpha != 0)
            plait_substitute(job, unit, t, b);
    }
    return plait_job_end_at(job, failed_at);
}

plait_status plait_trsm(plait_side side, plait_unit unit, plait_scalar alpha, plait_array t,
                        plait_array b, int64_t *failed_at)
{
    plait_job job = plait_job_for(__func__);
    plait_triangular_arguments(&job, side, unit, alpha, &t, &b);
    return solve(&job, unit, alpha, t, b, failed_at);
}

static plait_job job_on_vector(const char *call, plait_unit unit, plait_array t, plait_array x)
{
    plait_job job = plait_job_for(call);
    plait_job_reads(&job, "t", t);
    plait_job_writes(&job, "x", x);
    plait_job_unit(&job, unit);
    plait_job_require_triangle(&job, "t", t);
    plait_job_require_whole(&job, "x", x);
    plait_job_require_shape(&job, "x", x, t.dist.rows, 1);
    return job;
}

plait_status plait_trmv(plait_unit unit, plait_array t, plait_array x)
{
    plait_job job = job_on_vector(__func__, unit, t, x);
    if (plait_job_begin_ahead(&job))
        plait_apply_triangle(&job, unit, 1, t, x);
    return plait_job_end(&job);
}

plait_status plait_trsv(plait_unit unit, plait_array t, plait_array x, int64_t *failed_at)
{
    plait_job job = job_on_vector(__func__, unit, t, x);
    return solve(&job, unit, 1, t, x, failed_at);
}
