/* Plans for every rank of a mesh in one process, and checks the plans against each other and
 * against the plain formula of ownership. Nothing is moved. */
#include "copy/move_kind.h"
#include "copy/routes/route.h"
#include "engine/dice.h"
#include "mesh/options.h"

#include <stdlib.h>

/* ---- Layouts, described apart from the library ---- */

typedef struct dealing {
    plait_over over;
    int64_t block, align;
    int64_t lead; /* lengthens the first block, which is then part 0's */
} dealing;

typedef struct layout {
    dealing axis[2];
    int owner[2];
} layout;

typedef struct scene {
    int extent[2]; /* of the mesh, which is column-major */
    int64_t length[2];
    layout sides[2];
    plait_op op;
    plan_conditions terms;
} scene;

static bool holds(const scene *self, numbering side, int rank, int64_t row, int64_t col)
{
    const int r = self->extent[0];
    const int c = self->extent[1];
    const int at[] = {rank % r, rank / r};
    const int parts[] = {1, r, c, r * c, r * c};
    const int own_part[] = {0, at[0], at[1], rank, at[0] * c + at[1]};
    const layout *const of = &self->sides[side];
    for (int k = 0; k < 2; k++) {
        const dealing *const axis = &of->axis[k];
        const int64_t block = (axis->align + max64(0, (k ? col : row) - axis->lead)) / axis->block;
        if (block % parts[axis->over - PLAIT_WHOLE] != own_part[axis->over - PLAIT_WHOLE] ||
            (of->owner[k] != PLAIT_ALL && of->owner[k] != at[k]))
            return false;
    }
    return true;
}

static layout invent_layout(uint64_t *dice, const int sizes[2], int64_t block)
{
    static const plait_over kinds[][2] = {
        {PLAIT_OVER_ROWS, PLAIT_OVER_COLS}, {PLAIT_OVER_COLS, PLAIT_OVER_ROWS},
        {PLAIT_OVER_ALL, PLAIT_WHOLE},      {PLAIT_WHOLE, PLAIT_OVER_ALL_ROW_MAJOR},
        {PLAIT_OVER_ROWS, PLAIT_WHOLE},     {PLAIT_OVER_COLS, PLAIT_WHOLE},
        {PLAIT_WHOLE, PLAIT_WHOLE}};
    const bool large = sizes[0] * sizes[1] > 100; /* where a copy on all ranks is too much work */
    const plait_over *const kind = kinds[roll(dice, 0, large ? 5 : 6)];
    const bool templated = roll(dice, 0, 1);
    const unsigned used = plait_over_uses(kind[0]) | plait_over_uses(kind[1]);
    layout made;
    for (unsigned k = 0; k < 2; k++) {
        const int64_t joined = block * (kind[k] == PLAIT_OVER_COLS ? sizes[0] : 1);
        made.axis[k] =
            templated ? (dealing){kind[k], joined, 3, 0}
                      : (dealing){kind[k], roll(dice, 1, roll(dice, 1, 40)), roll(dice, 0, 99), 0};
        if (!templated && roll(dice, 0, 3) == 0)
            made.axis[k] = (dealing){kind[k], made.axis[k].block, 0, roll(dice, 1, 50)};
        const bool free_to_pin = !(used & (1U << k)) && roll(dice, 0, 1);
        made.owner[k] = free_to_pin ? (int)roll(dice, 0, sizes[k] - 1) : PLAIT_ALL;
    }
    return made;
}

static plan_conditions terms_for(int ranks)
{
    return (plan_conditions){.options = plait_default_options, .ranks = ranks};
}

static plait_array array_of(plait_mesh *mesh, const scene *self, numbering side)
{
    const layout *const of = &self->sides[side];
    plait_axis axes[2];
    for (int k = 0; k < 2; k++) {
        const dealing *const axis = &of->axis[k];
        axes[k] = axis->lead > 0
                      ? plait_cyclic_from(axis->over, self->length[k], axis->block,
                                          axis->block + axis->lead, 0)
                      : plait_cyclic(axis->over, self->length[k], axis->block, axis->align);
    }
    return plait_array_blank(plait_layout(mesh, axes[0], axes[1], of->owner[0], of->owner[1]),
                             PLAIT_DOUBLE);
}

static plait_mesh *mesh_of(const scene *self)
{
    return plait_mesh_offline(self->terms.ranks, 0, self->extent[0], self->extent[1],
                              PLAIT_COL_MAJOR, NULL);
}

static move_plan *plan_of(plait_mesh *mesh, const scene *self, int rank)
{
    const plait_move move =
        plait_move_reduce(array_of(mesh, self, SOURCE), self->op, array_of(mesh, self, TARGET));
    assert_int_equal(plait_moves_check(1, &move), PLAIT_OK);
    move_plan *plan = NULL;
    plan_conditions given = self->terms;
    given.rank = rank;
    assert_int_equal(plait_moves_plan_offline(1, &move, &given, &plan), PLAIT_OK);
    return plan;
}

/* ---- Auditing ---- */

typedef struct audit {
    const scene *scene;
    int rank;
    bool is_exchange;
    uint64_t traffic[2]; /* sums of hashes of every entry's sender, receiver, round and place */
    int64_t written;
    int *written_by; /* for each entry, the last rank to write it, plus 1 */
} audit;

static void audit_entry(audit *self, const piece *of, direction way, int64_t row, int64_t col)
{
    const move_phase *const part = (const move_phase *)of->phase;
    if (way == SENT && part->stores[SOURCE] == IN_SOURCE)
        assert_true(holds(self->scene, SOURCE, self->rank, row, col));
    if (way == SENT || part->stores[TARGET] != IN_TARGET || of->contributions == 0)
        return;
    assert_true(holds(self->scene, TARGET, self->rank, row, col));
    if (self->is_exchange && of->transfer)
        assert_false(holds(self->scene, SOURCE, self->rank, row, col));
    int *const writer = &self->written_by[row + col * self->scene->length[ROW]];
    assert_int_not_equal(*writer, self->rank + 1);
    *writer = self->rank + 1;
    self->written++;
}

static void audit_piece(audit *self, const piece *of, direction way, int64_t stage_index)
{
    const int64_t pair =
        way == SENT ? self->rank * 100000L + of->peer : of->peer * 100000L + self->rank;
    for (int64_t round = of->first_round; round < of->first_round + piece_rounds(of); round++) {
        const patch part = plait_piece_chunk(of, round).patch;
        uint64_t hash = hash_step(hash_step(hash_step(0, pair), stage_index), round);
        for (int64_t j = part.begin[COL]; j < part.end[COL]; j++)
            for (int64_t i = part.begin[ROW]; i < part.end[ROW]; i++) {
                const int64_t row = plait_runs_number(part.common[ROW], i, GLOBAL);
                const int64_t col = plait_runs_number(part.common[COL], j, GLOBAL);
                audit_entry(self, of, way, row, col);
                hash = hash_step(hash_step(hash, row), col);
            }
        if (of->transfer) {
            assert_true(patch_area(&part) * 8 <= of->transfer->largest);
            self->traffic[way] += hash;
        }
    }
}

static void audit_plan(audit *self, const move_plan *plan)
{
    stage *const *const stages = plan->plan.stages.items;
    self->is_exchange =
        self->scene->op == PLAIT_REPLACE && plan->route != &plait_route_exchange_allgather;
    /* Each rank numbers its pairwise stages, and its steps of doubling, by itself. */
    const bool numbered_alike =
        plan->route->add_stages != plait_add_exchange && plan->route != &plait_route_doubling;
    for (int64_t s = 0; s < plan->plan.stages.count; s++) {
        if (stages[s]->ops != &plait_piece_ops)
            continue;
        const piece_stage *const of = (const piece_stage *)stages[s];
        const int64_t index = numbered_alike ? s : 0;
        for (int i = 0; i < of->stage.transfer_count[SENT]; i++)
            audit_piece(self, of->of_transfer[SENT][i].pieces[0], SENT, index);
        for (int64_t i = 0; i < of->deliveries.count; i++)
            audit_piece(self, of->deliveries.pieces[i], RECEIVED, index);
    }
}

static int64_t duplicates(const scene *self, numbering side)
{
    int64_t count = 0;
    for (int rank = 0; rank < self->terms.ranks; rank++)
        count += holds(self, side, rank, 0, 0);
    return count;
}

static const route *audit_scene(const scene *given)
{
    plait_mesh *const mesh = mesh_of(given);
    const int64_t entries = given->length[ROW] * given->length[COL];
    audit self = {.scene = given, .written_by = calloc((size_t)entries, sizeof(int))};
    const route *taken = NULL;
    for (; self.rank < given->terms.ranks; self.rank++) {
        move_plan *const plan = plan_of(mesh, given, self.rank);
        assert_true(!taken || taken == plan->route);
        taken = plan->route;
        audit_plan(&self, plan);
        plait_plan_free(&plan->plan);
    }
    assert_true(self.traffic[SENT] == self.traffic[RECEIVED]);
    assert_int_equal(self.written, entries * duplicates(given, TARGET));
    free(self.written_by);
    plait_mesh_free(mesh);
    return taken;
}

static scene invent_scene(uint64_t *dice, int rows, int cols)
{
    scene made = {.extent = {rows, cols},
                  .length = {roll(dice, 1, 300), roll(dice, 1, 1 + roll(dice, 0, 1) * 30)},
                  .op = roll(dice, 0, 2) ? PLAIT_REPLACE : PLAIT_SUM,
                  .terms = terms_for(rows * cols)};
    const int64_t block = roll(dice, 1, 4);
    made.sides[SOURCE] = invent_layout(dice, made.extent, block);
    made.sides[TARGET] = invent_layout(dice, made.extent, block);
    made.terms.options.scratch_limit = roll(dice, 0, 1) ? 64 * KIB : 32 * MIB;
    made.terms.options.exchange_only = roll(dice, 0, 5) == 0;
    return made;
}

/* ---- Tests ---- */

static void writes_each_entry_once_on_every_route(void **state)
{
    (void)state;
    uint64_t dice = 1;
    bool seen[ROUTE_COUNT] = {false};
    for (int i = 0; i < 1200; i++) {
        const int rows = (int)roll(&dice, 1, 5);
        const scene next = invent_scene(&dice, rows, (int)roll(&dice, 1, 6));
        const route *const taken = audit_scene(&next);
        for (int kind = 0; kind < ROUTE_COUNT; kind++)
            seen[kind] |= taken == plait_routes[kind];
    }
    for (int kind = 0; kind < ROUTE_COUNT; kind++)
        assert_true(seen[kind]);
}

static void writes_each_entry_once_on_large_meshes(void **state)
{
    (void)state;
    uint64_t dice = 2;
    static const int shapes[][2] = {{64, 64}, {64, 64}, {33, 64}, {64, 7}, {1, 64}, {16, 31}};
    for (int i = 0; i < 24; i++) {
        scene next = invent_scene(&dice, shapes[i % 6][0], shapes[i % 6][1]);
        next.length[ROW] = roll(&dice, 100, 5000);
        next.length[COL] = roll(&dice, 1, 4);
        audit_scene(&next);
    }
}

static plait_plan_info info_of(const scene *given, int rank)
{
    plait_mesh *const mesh = mesh_of(given);
    move_plan *const plan = plan_of(mesh, given, rank);
    plait_plan_info info;
    assert_int_equal(plait_plan_get_info(&plan->plan, &info), PLAIT_OK);
    plait_plan_free(&plan->plan);
    plait_mesh_free(mesh);
    return info;
}

static void keeps_large_arrays_within_the_scratch_limit(void **state)
{
    (void)state;
    uint64_t dice = 3;
    for (int i = 0; i < 300; i++) {
        const int rows = (int)roll(&dice, 1, 8);
        scene next = invent_scene(&dice, rows, (int)roll(&dice, 1, 8));
        next.length[ROW] = roll(&dice, 1, 2000000) >> roll(&dice, 0, 16) | 1;
        next.length[COL] = ceil_div(4000000, next.length[ROW]);
        next.terms.options.scratch_limit = (int64_t)MIB << roll(&dice, 0, 5);
        const int rank = (int)roll(&dice, 0, next.terms.ranks - 1);
        assert_true(info_of(&next, rank).scratch <= next.terms.options.scratch_limit);
    }
}

/* Pairwise stages cannot wait for each other in a circle if all ranks keep to one order. */
static void expect_pairs_in_order(const move_plan *plan, int rank)
{
    assert_true(plan->plan.stages.count > 1);
    for (int s = 1, passed = 0; s < plan->plan.stages.count; s++) {
        const stage *const pairs = stage_at(&plan->plan, s);
        int last = 0;
        for (direction way = SENT; way <= RECEIVED; way++)
            for (int i = 0; i < pairs->transfer_count[way]; i++) {
                const int order = pairs->transfers[way][i].peer ^ rank;
                assert_true(order > passed);
                assert_true(pairs->rounds == 1 || last == 0 || last == order);
                last = (int)max64(last, order);
            }
        passed = last;
    }
}

static void many_peers_get_few_messages(void **state)
{
    (void)state;
    enum { RANKS = 300 };
    const dealing whole = {PLAIT_WHOLE, 1, 0, 0};
    for (int64_t side = 10; side <= 1000; side *= 10) {
        const dealing slabs = {PLAIT_OVER_ALL, side, 0, 0};
        scene given = {.extent = {RANKS / 10, 10},
                       .length = {RANKS * side, RANKS * side},
                       .sides = {{{slabs, whole}, {PLAIT_ALL, PLAIT_ALL}},
                                 {{whole, slabs}, {PLAIT_ALL, PLAIT_ALL}}},
                       .op = PLAIT_REPLACE,
                       .terms = terms_for(RANKS)};
        given.terms.options.scratch_limit = side < 100 ? 2 * MIB : 32 * MIB;
        const int64_t needed = ceil_div(8 * side * side, plait_round_bytes(&given.terms));
        const plait_plan_info info = info_of(&given, 77);
        assert_int_equal(info.send_peers, RANKS - 1);
        assert_int_equal(info.messages, (RANKS - 1) * needed);
        assert_true(info.scratch <= given.terms.options.scratch_limit);
        plait_mesh *const mesh = mesh_of(&given);
        move_plan *const plan = plan_of(mesh, &given, 77);
        expect_pairs_in_order(plan, 77);
        plait_plan_free(&plan->plan);
        plait_mesh_free(mesh);
    }
}

static int64_t plan_bytes_for(scene given, int64_t rows)
{
    given.length[ROW] = rows;
    plait_mesh *const mesh = mesh_of(&given);
    move_plan *const plan = plan_of(mesh, &given, 1);
    const int64_t bytes = plan->plan.memory.total;
    plait_plan_free(&plan->plan);
    plait_mesh_free(mesh);
    return bytes;
}

static void plans_do_not_grow_with_the_array(void **state)
{
    (void)state;
    const dealing whole = {PLAIT_WHOLE, 1, 0, 0};
    scene given = {.extent = {4, 6},
                   .length = {0, 3},
                   .sides = {{{{PLAIT_OVER_ALL, 7, 2, 0}, whole}, {PLAIT_ALL, PLAIT_ALL}},
                             {{{PLAIT_OVER_ROWS, 64, 0, 0}, whole}, {PLAIT_ALL, 5}}},
                   .op = PLAIT_REPLACE,
                   .terms = terms_for(24)};
    assert_int_equal(plan_bytes_for(given, 1000000), plan_bytes_for(given, INT64_C(1) << 45U));

    scene led = given;
    led.sides[SOURCE].axis[ROW] = (dealing){PLAIT_OVER_ALL, 1, 0, 5000};
    assert_int_equal(plan_bytes_for(led, 1000000), plan_bytes_for(led, INT64_C(1) << 45U));

    /* Element-cyclic to slabs never repeats, but each slab is one run with a count. */
    given.sides[SOURCE].axis[ROW].block = 1;
    given.sides[TARGET].axis[ROW].block = 1000;
    const int64_t small = plan_bytes_for(given, 4000);
    given.sides[TARGET].axis[ROW].block = INT64_C(1000) << 30U;
    assert_int_equal(small, plan_bytes_for(given, INT64_C(4000) << 30U));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_each_entry_once_on_every_route),
        cmocka_unit_test(writes_each_entry_once_on_large_meshes),
        cmocka_unit_test(keeps_large_arrays_within_the_scratch_limit),
        cmocka_unit_test(many_peers_get_few_messages),
        cmocka_unit_test(plans_do_not_grow_with_the_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
