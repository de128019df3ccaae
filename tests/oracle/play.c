/* Makes a scene's moves through one of the library's interfaces, and checks every array. */
#include "oracle/scenes.h"
#include "oracle/seeds.h"

#include <complex.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct manner {
    bool planned;
    bool rehearsed; /* on other storage, so that the plan is rebound or comes from the cache */
    plait_options options;
    bool outsiders_skip;
    int executions;
    bool started[2]; /* for each execution of a plan */
} manner;

static manner random_manner(scene *s, plait_options options)
{
    uint64_t *random = &s->random;
    options.exchange_only = one_in(random, 5);
    if (s->wanted.many_rounds) {
        /* Even the largest array then needs no more than some thousand messages. */
        int64_t shortest = 1 + s->wanted.largest * s->wanted.largest / 50;
        if (!one_in(random, 3))
            options.scratch_limit = random_between(random, 64 << 10, 100 << 10);
        if (!one_in(random, 3))
            options.message_limit = random_between(random, shortest, 20 * shortest);
    }
    manner how = {.planned = !one_in(random, 3), .options = options};
    how.rehearsed = one_in(random, 2);
    how.outsiders_skip = one_in(random, 2);
    how.executions = one_in(random, s->wanted.bulky ? 8 : 3) ? 2 : 1;
    for (int i = 0; i < COUNT(how.started); i++)
        how.started[i] = one_in(random, 2);
    return how;
}

static void describe(const scene *s, const manner *how, uint64_t seed)
{
    static const char *const operations[] = {"copy", "add", "reduce", "reduce_add"};
    static const char *const ops[] = {"replace", "sum", "product", "minimum", "maximum"};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "SEED=%" PRIu64 ": %s%s", seed, how->planned ? "planned" : "one-shot",
            how->rehearsed ? " after a rehearsal" : "");
    for (int i = 0; i < how->executions; i++)
        fputs(how->planned && how->started[i] ? ", started" : ", run", out);
    fprintf(out, ", scratch_limit %" PRId64 ", message_limit %" PRId64 "%s%s",
            how->options.scratch_limit, how->options.message_limit,
            how->options.exchange_only ? ", exchange_only" : "",
            how->outsiders_skip ? ", outsiders skip" : "");
    for (const model_move *m = s->moves; m < s->moves + s->move_count; m++) {
        char views[NAME_SIZE] = "";
        append_view(views, &m->src_view);
        append(views, " of #%d to ", m->src);
        append_view(views, &m->dst_view);
        fprintf(out, "\n      %s (%s, alpha %g%+gi, beta %g%+gi) %s of #%d",
                operations[m->operation], ops[m->op - PLAIT_REPLACE], creal(m->alpha),
                cimag(m->alpha), creal(m->beta), cimag(m->beta), views, m->dst);
    }
    for (int i = 0; i < s->store_count; i++)
        fprintf(out, "\n      #%d: %s %s, %s", i, s->stores[i].allocated ? "allocated" : "wrapped",
                plait_type_name(s->stores[i].type), s->layouts[i].name);
    fclose(out);
    describe_case("%s", text);
    /* So that a case that hangs or crashes can be seen too. */
    if (getenv("SHOW_CASES") && rank_in(MPI_COMM_WORLD) == 0)
        fprintf(stderr, "%s\n", text);
    free(text);
}

/* ---- What should happen ---------------------------------------------------------------- */

static number source_value(const model_move *move, const store *src, indices at, plait_type type)
{
    const model_mesh *mesh = src->layout->mesh;
    plait_position holder = holder_of(src->layout, at.row, at.col);
    plait_position first = {holder.row < 0 ? 0 : holder.row, holder.col < 0 ? 0 : holder.col};
    plait_position last = {holder.row < 0 ? mesh->rows - 1 : holder.row,
                           holder.col < 0 ? mesh->cols - 1 : holder.col};
    if (move->op == PLAIT_REPLACE)
        last = first;
    number terms[MOST_MESH_RANKS];
    int count = 0;
    for (plait_position p = first; p.col <= last.col; p.col++)
        for (p.row = first.row; p.row <= last.row; p.row++) {
            number x = initial_value(src, at.row, at.col, p);
            terms[count++] = converted(move->src_view.conjugated ? conjugate(x) : x, type);
        }
    return reduced(move->op, terms, count);
}

static void predict(const model_move *move, const store *src, store *dst)
{
    for (int64_t j = 0; j < dst->cols.count; j++)
        for (int64_t i = 0; i < dst->rows.count; i++) {
            indices seen =
                to_view(&move->dst_view, (indices){dst->rows.global[i], dst->cols.global[j]});
            const char *entry = store_entry(dst, i, j);
            if (!entry || !view_has(&move->dst_view, seen) || !view_has(&move->src_view, seen))
                continue;
            number x = source_value(move, src, to_array(&move->src_view, seen), dst->type);
            store_number(scaled_sum(move->alpha, x, move->beta, load_number(dst->type, entry)),
                         in_image(dst, entry));
        }
}

/* ---- What does happen ------------------------------------------------------------------ */

static void make_moves(const scene *s, const store *stores, plait_move *moves)
{
    for (int i = 0; i < s->move_count; i++) {
        const model_move *m = &s->moves[i];
        plait_array src = view_of(stores[m->src].array, &m->src_view);
        plait_array dst = view_of(stores[m->dst].array, &m->dst_view);
        if (m->operation == COPY)
            moves[i] = plait_move_copy(src, dst);
        else if (m->operation == ADD)
            moves[i] = plait_move_add(m->alpha, src, m->beta, dst);
        else if (m->operation == REDUCE)
            moves[i] = plait_move_reduce(src, m->op, dst);
        else
            moves[i] = plait_move_reduce_add(m->alpha, src, m->beta, dst);
    }
}

static plait_status move_once(const scene *s, const plait_move *m)
{
    if (s->wanted.batches)
        return plait_batch(s->move_count, m);
    switch (s->moves[0].operation) {
    case COPY:
        return plait_copy(m->src, m->dst);
    case ADD:
        return plait_add(m->alpha, m->src, m->beta, m->dst);
    case REDUCE:
        return plait_reduce(m->src, m->op, m->dst);
    default:
        return plait_reduce_add(m->alpha, m->src, m->beta, m->dst);
    }
}

static plait_status make_plan(const scene *s, const plait_move *m, plait_plan **plan)
{
    if (s->wanted.batches)
        return plait_plan_batch(s->move_count, m, plan);
    switch (s->moves[0].operation) {
    case COPY:
        return plait_plan_copy(m->src, m->dst, plan);
    case ADD:
        return plait_plan_add(m->alpha, m->src, m->beta, m->dst, plan);
    case REDUCE:
        return plait_plan_reduce(m->src, m->op, m->dst, plan);
    default:
        return plait_plan_reduce_add(m->alpha, m->src, m->beta, m->dst, plan);
    }
}

/* Uses other storage, of the other kind. Then binds *plan to `moves`, unless `plan` is NULL. */
static void rehearse(const scene *s, const plait_move *moves, uint64_t own_random,
                     plait_plan **plan)
{
    store *decoys = allocate(s->store_count, sizeof *decoys);
    for (int i = 0; i < s->store_count; i++) {
        decoys[i] = s->stores[i];
        decoys[i].allocated = !decoys[i].allocated;
        store_open(&decoys[i], random_bits(&own_random));
    }
    plait_move first[MOST_MOVES] = {0};
    make_moves(s, decoys, first);
    for (int i = 0; (s->wanted.batches || !plan) && i < s->move_count; i++)
        if (s->moves[i].operation == ADD || s->moves[i].operation == REDUCE_ADD) {
            first[i].alpha *= -1;
            first[i].beta *= -1;
        }
    if (!plan)
        expect_ok(move_once(s, first));
    else if (expect_ok(make_plan(s, first, plan)))
        expect_ok(s->wanted.batches ? plait_plan_bind_batch(*plan, s->move_count, moves)
                                    : plait_plan_bind(*plan, moves->src, moves->dst));
    for (int i = 0; i < s->store_count; i++)
        store_close(&decoys[i]);
    free(decoys);
}

static void execute(plait_plan *plan, bool started, uint64_t *own_random)
{
    if (!started) {
        expect_ok(plait_run(plan));
        return;
    }
    expect_ok(plait_start(plan));
    bool done = false;
    for (int tests = pick(own_random, 4); tests > 0 && !done; tests--)
        expect_ok(plait_test(plan, &done));
    if (!done)
        expect_ok(plait_wait(plan));
}

static bool takes_part(const scene *s)
{
    for (int i = 0; i < s->store_count; i++)
        if (s->layouts[i].mesh->me.row != PLAIT_NONE)
            return true;
    return false;
}

/* Returns the bytes that this rank's plan sends, less those that it receives. */
static int64_t check_figures(const scene *s, const manner *how, const plait_plan *plan)
{
    plait_plan_info info = {0};
    expect_ok(plait_plan_get_info(plan, &info));
    expect_equal(info.runs, takes_part(s) ? how->executions : 0);
    expect_that(s->wanted.overlapping || s->wanted.batches ||
                    info.scratch <= how->options.scratch_limit,
                "route %s takes %" PRId64 " bytes of scratch", info.route, info.scratch);
    return info.bytes_sent - info.bytes_received;
}

static int64_t perform(const scene *s, const manner *how, uint64_t own_random)
{
    store *stores = allocate(s->store_count, sizeof *stores);
    for (int i = 0; i < s->store_count; i++) {
        stores[i] = s->stores[i];
        store_open(&stores[i], random_bits(&own_random));
    }
    plait_move moves[MOST_MOVES] = {0};
    make_moves(s, stores, moves);
    plait_plan *plan = NULL;
    if (how->rehearsed)
        rehearse(s, moves, random_bits(&own_random), how->planned ? &plan : NULL);
    else if (how->planned)
        expect_ok(make_plan(s, moves, &plan));

    uint64_t values = s->random;
    for (int execution = 0; execution < how->executions; execution++) {
        bool arithmetic[MOST_STORES] = {false};
        for (int i = 0; i < s->store_count; i++)
            store_fill(&stores[i], random_bits(&values));
        for (const model_move *m = s->moves; m < s->moves + s->move_count; m++) {
            predict(m, &stores[m->src], &stores[m->dst]);
            arithmetic[m->dst] = m->operation != COPY;
        }
        if (!how->planned)
            expect_ok(move_once(s, moves));
        else if (plan)
            execute(plan, how->started[execution], &own_random);
        for (int i = 0; i < s->store_count; i++)
            expect_image(&stores[i], arithmetic[i]);
    }

    int64_t surplus = plan ? check_figures(s, how, plan) : 0;
    plait_plan_free(plan);
    for (int i = 0; i < s->store_count; i++)
        store_close(&stores[i]);
    free(stores);
    return surplus;
}

typedef struct stage {
    recipe wanted;
    plait_mesh *everyone;
    plait_options defaults;
} stage;

static void play(MPI_Comm comm, uint64_t seed, const void *context)
{
    const stage *on = context;
    scene *s = allocate(1, sizeof *s);
    invent_scene(s, comm, seed, on->wanted);
    manner how = random_manner(s, on->defaults);
    describe(s, &how, seed);
    expect_ok(plait_set_options(on->everyone, how.options));
    int64_t surplus = 0;
    if (takes_part(s) || !how.outsiders_skip)
        surplus = perform(s, &how, s->random + (uint64_t)rank_in(comm));
    if (how.planned) {
        MPI_Allreduce(MPI_IN_PLACE, &surplus, 1, MPI_INT64_T, MPI_SUM, comm);
        expect_that(surplus == 0, "the plans send %" PRId64 " bytes more than they receive",
                    surplus);
    }
    scene_free(s);
    free(s);
}

void check_scenes(MPI_Comm comm, int count, recipe wanted)
{
    stage on = {.wanted = wanted};
    if (!expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &on.everyone)))
        return;
    on.defaults = plait_get_options(on.everyone);
    for_seeds(comm, count, play, &on);
    plait_mesh_free(on.everyone);
}
