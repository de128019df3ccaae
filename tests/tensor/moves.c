/* Random copies, ghost exchanges and conversions to arrays, against the model. Every byte of the
 * local memory is compared, the padding too. */
#include "oracle/seeds.h"
#include "tensor/model.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_MOVES = 3, LARGEST_ELEMENT = 300 };

typedef union element {
    unsigned char bytes[LARGEST_ELEMENT];
    plait_scalar aligned;
} element;

/* Most cases are tiny. Some have enough entries for direct transfers. */
static int64_t random_size(uint64_t *state, const int64_t *fixed)
{
    const int64_t draw = random_between(state, 0, 7);
    return fixed ? *fixed : draw == 0 ? 25000 : random_between(state, 1, draw < 4 ? 60 : 1500);
}

/* A small limit makes many rounds. */
static void choose_scratch(MPI_Comm comm, uint64_t *state)
{
    plait_mesh *all = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &all));
    plait_options options = plait_get_options(all);
    options.scratch_limit = random_between(state, 0, 2) == 0 ? 64 << 10 : 32 << 20;
    expect_ok(plait_set_options(all, options));
    plait_mesh_free(all);
}

static void execute(uint64_t *state, plait_plan *plan)
{
    if (random_between(state, 0, 1)) {
        expect_ok(plait_run(plan));
        return;
    }
    expect_ok(plait_start(plan));
    expect_ok(plait_wait(plan));
}

/* ---- Copies ---- */

typedef struct move {
    model src, dst;
    model others[2]; /* the same layouts on other memory, for a plan to be made with */
    plait_scalar alpha, beta;
} move;

static int kind_of(plait_type type)
{
    return is_complex(type) ? 2 : is_floating(type);
}

static move random_move(MPI_Comm comm, uint64_t *state, const int64_t *size, bool rebinds)
{
    wish shapes[2] = {random_wish(state, random_size(state, size))};
    shapes[0].type = size ? PLAIT_COMPLEX_DOUBLE : random_type(state);
    shapes[1] = shapes[0];
    const plait_type other = (plait_type)random_between(state, PLAIT_FLOAT, PLAIT_INT64);
    const bool computes = shapes[0].type < PLAIT_BYTE && !size;
    if (computes && kind_of(other) >= kind_of(shapes[0].type) && random_between(state, 0, 1)) {
        shapes[1].type = other;
        shapes[0].small_values = other == PLAIT_INT32;
    }
    move made = {.alpha = 1};
    if (computes && random_between(state, 0, 2) == 0) {
        made.alpha = plait_complex((double)random_between(state, -1, 2),
                                   is_complex(shapes[1].type) && random_between(state, 0, 1));
        made.beta = (double)random_between(state, 0, 2);
    }
    model *const ends[] = {&made.src, &made.dst};
    for (int side = 0; side < 2; side++) {
        const uint64_t layout = random_bits(state);
        *ends[side] = model_create(comm, shapes[side], layout, random_bits(state));
        if (!rebinds)
            continue;
        made.others[side] = model_create(comm, shapes[side], layout, random_bits(state));
    }
    return made;
}

static void predict_move(const move *self)
{
    const model *const dst = &self->dst;
    const plait_type type = dst->shape.type;
    int64_t index[AXES];
    for (bool more = block_start(&dst->own, index); more; more = block_step(&dst->own, index)) {
        unsigned char *const entry = dst->expected + model_place(dst, index);
        element read;
        model_value(&self->src, index, 0, &read);
        if (type == self->src.shape.type && self->alpha == 1 && self->beta == 0) {
            memcpy(entry, &read, (size_t)plait_type_size(type));
            continue;
        }
        const number x = converted(load_number(self->src.shape.type, &read), type);
        store_number(scaled_sum(self->alpha, x, self->beta, load_number(type, entry)), entry);
    }
}

static void random_copies(MPI_Comm comm, uint64_t seed, const void *size)
{
    describe_case("seed %" PRIu64, seed);
    uint64_t *const state = &seed;
    choose_scratch(comm, state);
    const int count =
        size || random_between(state, 0, 3) > 0 ? 1 : (int)random_between(state, 2, MOST_MOVES);
    enum { ONE_SHOT, PLANNED, REBOUND } const how = random_between(state, 0, size ? 1 : 2) % 3;
    move moves[MOST_MOVES];
    plait_tensor_move given[MOST_MOVES];
    plait_tensor_move others[MOST_MOVES];
    for (int i = 0; i < count; i++) {
        const move *const each = &moves[i];
        moves[i] = random_move(comm, state, size, how == REBOUND);
        given[i] = plait_tensor_move_add(each->alpha, each->src.view, each->beta, each->dst.view);
        others[i] = plait_tensor_move_add(each->alpha, each->others[0].view, each->beta,
                                          each->others[1].view);
    }
    plait_plan *plan = NULL;
    if (how != ONE_SHOT)
        expect_ok(plait_plan_tensor_batch(count, how == REBOUND ? others : given, &plan));
    if (how == REBOUND)
        expect_ok(count == 1 ? plait_plan_bind_tensors(plan, given->src, given->dst)
                             : plait_plan_bind_tensor_batch(plan, count, given));
    for (int repeat = 0; repeat < (size ? 1 : 2); repeat++) { /* the second finds a cached plan */
        if (how == ONE_SHOT)
            expect_ok(plait_tensor_batch(count, given));
        else
            execute(state, plan);
        for (int i = 0; i < count; i++) {
            predict_move(&moves[i]);
            expect_memory(&moves[i].src);
            expect_memory(&moves[i].dst);
        }
    }
    plait_plan_free(plan);
    for (int i = 0; i < count; i++) {
        model_free(&moves[i].src);
        model_free(&moves[i].dst);
        model_free(&moves[i].others[0]);
        model_free(&moves[i].others[1]);
    }
}

static void copies(MPI_Comm comm)
{
    for_seeds(comm, 24, random_copies, NULL);
}

/* The targets are too large for the cache, and are written past it. */
static void large_copies(MPI_Comm comm)
{
    for_seeds(comm, 3, random_copies, &(int64_t){800000});
}

/* ---- Ghosts ---- */

typedef struct stencil {
    bool periodic[AXES];
    bool corners, reverse;
} stencil;

static block around(block held, const int64_t *widths)
{
    const bool empty = is_empty(&held);
    for (int k = 0; !empty && k < AXES; k++) {
        held.first[k] -= widths[k];
        held.count[k] += 2 * widths[k];
    }
    return held;
}

/* Whether an index near a box is one of its ghosts, and if so of which entry. */
static bool is_ghost(const stencil *how, const model *field, const block *held,
                     const int64_t *index, int64_t *entry)
{
    int outside = 0;
    for (int k = 0; k < AXES; k++) {
        const int64_t length = field->shape.lengths[k];
        outside += index[k] < held->first[k] || index[k] >= held->first[k] + held->count[k];
        entry[k] = (index[k] % length + length) % length;
        if (entry[k] != index[k] && !how->periodic[k])
            return false;
    }
    return outside == 1 || (outside > 1 && how->corners);
}

/* Goes through the ghosts of one rank. */
static void predict_ghosts(const stencil *how, const model *field, int rank, bool is_own)
{
    const plait_type type = field->shape.type;
    const block near = around(field->held[rank], field->shape.ghosts);
    int64_t index[AXES];
    int64_t entry[AXES];
    for (bool more = block_start(&near, index); more; more = block_step(&near, index)) {
        if (!is_ghost(how, field, &field->held[rank], index, entry))
            continue;
        element ghost;
        model_value(field, how->reverse ? index : entry, how->reverse ? 1 + rank : 0, &ghost);
        const int64_t place = model_place(field, index);
        if (is_own)
            memcpy(field->expected + place, &ghost, (size_t)plait_type_size(type));
        if (is_own && how->reverse)
            memcpy(field->memory + place, &ghost, (size_t)plait_type_size(type));
        if (!how->reverse || !block_has(&field->own, entry))
            continue;
        unsigned char *const sum = field->expected + model_place(field, entry);
        store_number(combined(PLAIT_SUM, load_number(type, sum), load_number(type, &ghost)), sum);
    }
}

/* The ghosts may be wider than the boxes and the array, as long as they stay few. */
static void random_widths(uint64_t *state, wish *shape)
{
    int64_t growth = 1;
    for (int k = 0; k < shape->axes; k++) {
        const int64_t width = random_between(state, 0, random_between(state, 0, 4) ? 2 : 7);
        const int64_t factor = 1 + 3 * width / (shape->lengths[k] + 1);
        shape->ghosts[k] = growth * factor <= 30 ? width : 0;
        growth *= shape->ghosts[k] > 0 ? factor : 1;
    }
}

static plait_plan *plan_ghosts(const stencil *how, int count, const plait_tensor *fields,
                               const int64_t *widths)
{
    plait_plan *plan = NULL;
    if (how->reverse)
        expect_ok(
            plait_plan_ghosts_reverse(count, fields, widths, how->periodic, how->corners, &plan));
    else if (count > 1)
        expect_ok(
            plait_plan_ghosts_batch(count, fields, widths, how->periodic, how->corners, &plan));
    else
        expect_ok(plait_plan_ghosts(*fields, widths, how->periodic, how->corners, &plan));
    return plan;
}

static void random_ghosts(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    describe_case("seed %" PRIu64, seed);
    uint64_t *const state = &seed;
    choose_scratch(comm, state);
    stencil how = {.corners = random_between(state, 0, 1)};
    how.reverse = random_between(state, 0, 2) == 0;
    for (int k = 0; k < AXES; k++)
        how.periodic[k] = random_between(state, 0, 1);
    wish shape = random_wish(state, random_size(state, NULL) / 2);
    shape.small_values = how.reverse;
    random_widths(state, &shape);
    const int count = random_between(state, 0, 1) ? 1 : (int)random_between(state, 2, MOST_MOVES);
    const bool rebinds = random_between(state, 0, 3) == 0;

    model fields[2][MOST_MOVES];
    plait_tensor views[2][MOST_MOVES];
    for (int i = 0; i < count; i++) {
        do
            shape.type = random_type(state);
        while (how.reverse ? shape.type >= PLAIT_BYTE : plait_type_size(shape.type) > 40);
        const uint64_t layout = random_bits(state);
        for (int set = 0; set <= rebinds; set++) {
            fields[set][i] = model_create(comm, shape, layout, random_bits(state));
            views[set][i] = fields[set][i].view;
        }
        for (int rank = 0; rank < size_of(comm); rank++)
            if (how.reverse || rank == rank_in(comm))
                predict_ghosts(&how, &fields[0][i], rank, rank == rank_in(comm));
    }
    plait_plan *const plan = plan_ghosts(&how, count, views[rebinds], shape.ghosts);
    if (rebinds)
        expect_ok(plait_plan_bind_ghosts(plan, count, views[0]));
    execute(state, plan);
    plait_plan_free(plan);
    for (int i = 0; i < count; i++)
        for (int set = 0; set <= rebinds; set++) {
            expect_memory(&fields[set][i]);
            model_free(&fields[set][i]);
        }
}

static void ghosts(MPI_Comm comm)
{
    for_seeds(comm, 24, random_ghosts, NULL);
}

/* ---- Queries, and arrays ---- */

static void expect_queries(const model *self)
{
    int64_t index[AXES];
    block all = {.first = {0}};
    memcpy(all.count, self->shape.lengths, sizeof all.count);
    for (bool more = block_start(&all, index); more; more = block_step(&all, index))
        expect(plait_tensor_at(self->view, index) ==
               (block_has(&self->own, index) ? self->memory + model_place(self, index) : NULL));
    memcpy(all.count, self->whole.lengths, sizeof all.count);
    for (bool more = block_start(&all, index); more; more = block_step(&all, index)) {
        const int owner = plait_boxes_owner(self->boxes, index);
        block held = {.count = {1, 1, 1, 1, 1, 1}};
        expect_ok(plait_boxes_of(self->boxes, owner, held.first, held.count));
        expect(block_has(&held, index));
        expect((owner == plait_mesh_rank(self->mesh)) ==
               (plait_tensor_at(self->whole, index) != NULL));
    }
}

static void random_arrays(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    describe_case("seed %" PRIu64, seed);
    uint64_t *const state = &seed;
    wish shape;
    do
        shape = random_wish(state, random_between(state, 1, 200));
    while (shape.axes > 2);
    const uint64_t layout = random_bits(state);
    model source = model_create(comm, shape, layout, random_bits(state));

    /* A move tells the ranks outside the mesh what the boxes are. */
    plait_mesh *all = NULL;
    plait_boxes *slabs = NULL;
    plait_tensor copy;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &all));
    expect_ok(plait_boxes_slabs(all, shape.axes, shape.lengths, 0, &slabs));
    expect_ok(plait_tensor_create(slabs, PLAIT_DOUBLE, NULL, NULL, &copy));
    expect_ok(plait_tensor_copy(source.view, copy));
    expect_queries(&source);

    const plait_array matrix = plait_tensor_as_array(source.view);
    const block *const own = &source.own;
    int lacks_lines = !is_empty(own) && own->count[0] > 1 && own->count[1] > 1 &&
                      source.strides[0] > 1 && source.strides[1] > 1;
    expect((plait_array_check(matrix) != PLAIT_OK) == lacks_lines);
    MPI_Allreduce(MPI_IN_PLACE, &lacks_lines, 1, MPI_INT, MPI_LOR, comm);
    plait_array everywhere;
    expect_ok(plait_array_create(
        plait_multiscalar(all, PLAIT_ALL, PLAIT_ALL, shape.lengths[0], shape.lengths[1]),
        PLAIT_DOUBLE, &everywhere));
    if (lacks_lines)
        expect_error(plait_copy(matrix, everywhere), PLAIT_ERR_ARGUMENT, "a stride of 1");
    else
        expect_ok(plait_copy(matrix, everywhere));
    for (int64_t i = 0; !lacks_lines && i < shape.lengths[0] * shape.lengths[1]; i++) {
        const int64_t index[AXES] = {i % shape.lengths[0], i / shape.lengths[0]};
        double wanted = 0;
        model_value(&source, index, 0, &wanted);
        expect(((const double *)everywhere.data)[i] == wanted);
    }
    plait_array_free(&everywhere);
    plait_tensor_free(&copy);
    plait_boxes_free(slabs);
    plait_mesh_free(all);
    model_free(&source);
}

static void queries_and_arrays(MPI_Comm comm)
{
    for_seeds(comm, 20, random_arrays, NULL);
}

int main(int argc, char **argv)
{
    static const char *const nodes[] = {"PLAIT_NODE_SIZE=2", "PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {
        TEST(copies, USUAL_RANKS, default_settings),
        TEST(copies, RANKS(2) | RANKS(5), without_shared_memory),
        TEST(copies, RANKS(7), nodes),
        TEST(copies, RANKS(2), every_kernel_set),
        TEST(large_copies, RANKS(2), default_settings),
        TEST(ghosts, USUAL_RANKS, default_settings),
        TEST(ghosts, RANKS(2) | RANKS(5), without_shared_memory),
        TEST(ghosts, RANKS(7), nodes),
        TEST(queries_and_arrays, RANKS(1) | RANKS(4) | RANKS(6), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
