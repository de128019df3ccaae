#include "tensor/model.h"

#include <stdlib.h>
#include <string.h>

static bool one_in(uint64_t *state, int64_t chances)
{
    return random_between(state, 1, chances) == 1;
}

static void shuffle(uint64_t *state, int count, int *items)
{
    for (int i = 0; i < count; i++) {
        const int64_t other = random_between(state, 0, i);
        items[i] = items[other];
        items[other] = i;
    }
}

wish random_wish(uint64_t *state, int64_t entries)
{
    wish made = {(int)random_between(state, 1, AXES), {1, 1, 1, 1, 1, 1}, .type = PLAIT_DOUBLE};
    for (int64_t product = 1; product < entries;) {
        int64_t *const length = &made.lengths[random_between(state, 0, made.axes - 1)];
        product /= *length;
        *length += random_between(state, 1, 1 + *length / 2);
        product *= *length;
    }
    if (one_in(state, 30))
        made.lengths[random_between(state, 0, made.axes - 1)] = 0;
    return made;
}

plait_type random_type(uint64_t *state)
{
    static const int64_t sizes[] = {2, 3, 12, 24, 40, 300};
    return one_in(state, 5) ? plait_opaque(sizes[random_between(state, 0, COUNT(sizes) - 1)])
                            : (plait_type)random_between(state, PLAIT_FLOAT, PLAIT_BYTE);
}

/* ---- Blocks ---- */

bool is_empty(const block *self)
{
    return !block_has(self, self->first);
}

bool block_has(const block *self, const int64_t *index)
{
    for (int k = 0; k < AXES; k++)
        if (index[k] < self->first[k] || index[k] >= self->first[k] + self->count[k])
            return false;
    return true;
}

bool block_start(const block *self, int64_t *index)
{
    memcpy(index, self->first, sizeof self->first);
    return !is_empty(self);
}

bool block_step(const block *self, int64_t *index)
{
    for (int k = 0; k < AXES; k++) {
        if (++index[k] < self->first[k] + self->count[k])
            return true;
        index[k] = self->first[k];
    }
    return false;
}

/* ---- Layouts ---- */

typedef struct layout {
    int axes, rows, cols;
    bool by_rows;
    int ranks[MOST_RANKS];
    block whole;
    block boxes[MOST_RANKS]; /* by number in the mesh */
} layout;

static void take_part(block *of, int axis, int parts, int part)
{
    const int64_t length = of->count[axis];
    for (int i = 0; i <= part; i++) {
        of->first[axis] += i > 0 ? of->count[axis] : 0;
        of->count[axis] = length / parts + (i < length % parts);
    }
}

/* Any box is cut in two, anywhere, until there are enough. */
static void cut_at_random(uint64_t *state, layout *self)
{
    const int size = self->rows * self->cols;
    int numbers[MOST_RANKS] = {0};
    shuffle(state, size, numbers);
    for (int i = 1; i < size; i++) {
        block *const lower = &self->boxes[numbers[random_between(state, 0, i - 1)]];
        block *const upper = &self->boxes[numbers[i]];
        const int64_t axis = random_between(state, 0, self->axes - 1);
        *upper = *lower;
        lower->count[axis] = random_between(state, 0, lower->count[axis]);
        upper->first[axis] += lower->count[axis];
        upper->count[axis] -= lower->count[axis];
    }
}

static void make_bricks(uint64_t *state, layout *self, model *made)
{
    const int size = self->rows * self->cols;
    int parts[AXES] = {1, 1, 1, 1, 1, 1};
    for (int left = size, factor = 2; left > 1; factor++)
        for (; left % factor == 0; left /= factor)
            parts[random_between(state, 0, self->axes - 1)] *= factor;
    for (int member = 0; member < size; member++)
        for (int k = AXES - 1, rest = member; k >= 0; rest /= parts[k], k--)
            take_part(&self->boxes[member], k, parts[k], rest % parts[k]);
    expect_ok(plait_boxes_bricks(made->mesh, self->axes, self->whole.count, parts, &made->boxes));
}

static void make_boxes(uint64_t *state, layout *self, model *made)
{
    const int size = self->rows * self->cols;
    const int64_t *const lengths = self->whole.count;
    int axes[AXES] = {0};
    shuffle(state, self->axes, axes);
    for (int member = 0; member < size; member++)
        self->boxes[member] = self->whole;
    const int64_t kind = random_between(state, 0, 5);
    if (kind == 0) {
        for (int member = 0; member < size; member++)
            take_part(&self->boxes[member], axes[0], size, member);
        expect_ok(plait_boxes_slabs(made->mesh, self->axes, lengths, axes[0], &made->boxes));
    } else if (kind == 1 && self->axes > 1) {
        for (int member = 0; member < size; member++) {
            take_part(&self->boxes[member], axes[0], self->rows,
                      self->by_rows ? member / self->cols : member % self->rows);
            take_part(&self->boxes[member], axes[1], self->cols,
                      self->by_rows ? member % self->cols : member / self->rows);
        }
        expect_ok(
            plait_boxes_pencils(made->mesh, self->axes, lengths, axes[0], axes[1], &made->boxes));
    } else if (kind <= 2) {
        make_bricks(state, self, made);
    } else {
        cut_at_random(state, self);
        const int member = plait_mesh_rank(made->mesh);
        const block *const own = &self->boxes[member < 0 ? 0 : member];
        expect_ok(plait_boxes_create(made->mesh, self->axes, lengths,
                                     member < 0 ? NULL : own->first, own->count, &made->boxes));
    }
}

static void make_mesh(MPI_Comm comm, uint64_t *state, layout *self, model *made)
{
    const int size =
        one_in(state, 3) ? (int)random_between(state, 1, size_of(comm)) : size_of(comm);
    do
        self->rows = (int)random_between(state, 1, size);
    while (size % self->rows != 0);
    self->cols = size / self->rows;
    self->by_rows = one_in(state, 2);
    shuffle(state, size_of(comm), self->ranks);
    expect_ok(plait_mesh_create_on(comm, self->rows, self->cols,
                                   self->by_rows ? PLAIT_ROW_MAJOR : PLAIT_COL_MAJOR, self->ranks,
                                   &made->mesh));
}

/* ---- Memory ---- */

/* Sets the strides and the start for a box, in the axes of the boxes. */
static void make_memory(MPI_Comm comm, uint64_t state, const block *own, const int64_t *ghosts,
                        model *made)
{
    const int axes = made->shape.axes;
    const plait_type type = made->shape.type;
    const bool created = one_in(&state, 4);
    made->from_malloc = !created && one_in(&state, 2);
    if (!created && one_in(&state, 6)) /* each rank has an order of its own */
        state += (uint64_t)rank_in(comm);
    int order[AXES] = {0};
    shuffle(&state, axes, order);
    const bool padded = !created && one_in(&state, 2);
    int64_t elements = padded && one_in(&state, 4) ? 3 : 1;
    for (int i = axes - 1; i >= 0; i--) {
        const int k = order[i];
        made->strides[k] = elements;
        made->start += ghosts[k] * elements;
        elements *= own->count[k] + 2 * ghosts[k];
        elements += padded ? random_between(&state, 0, 3) : 0;
    }
    made->bytes = is_empty(own) ? 0 : elements * plait_type_size(type);
    made->start = is_empty(own) ? 0 : made->start;
    const int64_t skipped = made->start * plait_type_size(type);
    void *memory = made->from_malloc ? allocate(made->bytes + 1, 1) : NULL;
    if (created) {
        expect_ok(plait_tensor_create(made->boxes, type, order, ghosts, &made->whole));
        made->memory = (unsigned char *)made->whole.data - skipped;
        return;
    }
    if (!memory)
        expect_ok(plait_allocate(made->mesh, made->bytes, &memory));
    made->memory = memory;
    made->whole = plait_tensor_wrap(made->boxes, type, made->memory + skipped,
                                    is_empty(own) ? NULL : made->strides);
}

static block in_view(const block *of_boxes, const block *window, const int *order)
{
    block made;
    for (int k = 0; k < AXES; k++) {
        const int a = order[k];
        const int64_t begin = of_boxes->first[a] - window->first[a];
        const int64_t end = begin + of_boxes->count[a];
        made.first[k] = begin > 0 ? begin : 0;
        made.count[k] = (end < window->count[a] ? end : window->count[a]) - made.first[k];
    }
    return made;
}

static void fill(model *self)
{
    uint64_t noise = self->salt;
    for (int64_t i = 0; i < self->bytes; i++)
        self->memory[i] = (unsigned char)((noise += 0x9E3779B97F4A7C15U) >> 56U);
    int64_t index[AXES];
    for (bool more = block_start(&self->own, index); more; more = block_step(&self->own, index))
        model_value(self, index, 0, self->memory + model_place(self, index));
    self->expected = memcpy(allocate(self->bytes + 1, 1), self->memory, (size_t)self->bytes);
}

model model_create(MPI_Comm comm, wish shape, uint64_t layout_seed, uint64_t storage)
{
    model made = {shape, .salt = storage};
    uint64_t *const state = &layout_seed;
    int order[AXES] = {0, 1, 2, 3, 4, 5};
    if (one_in(state, 3))
        shuffle(state, shape.axes, order);
    const bool windowed = one_in(state, 3);
    layout plan = {shape.axes, .rows = 1};
    block window = {.first = {0}};
    int64_t ghosts[AXES] = {0};
    for (int k = 0; k < AXES; k++) {
        const int a = order[k];
        const int margin = windowed && k < shape.axes && (k < 3 || shape.lengths[k] > 4);
        window.first[a] = random_between(state, 0, 2L * margin);
        window.count[a] = shape.lengths[k];
        plan.whole.count[a] = window.first[a] + window.count[a] + random_between(state, 0, margin);
        ghosts[a] = shape.ghosts[k];
    }
    make_mesh(comm, state, &plan, &made);
    make_boxes(state, &plan, &made);
    block own = {.first = {0}};
    for (int member = 0; member < plan.rows * plan.cols; member++) {
        made.held[plan.ranks[member]] = in_view(&plan.boxes[member], &window, order);
        own = plan.ranks[member] == rank_in(comm) ? plan.boxes[member] : own;
    }
    made.own = made.held[rank_in(comm)];

    make_memory(comm, storage, &own, ghosts, &made);
    const model stored = made;
    for (int k = 0; k < AXES; k++) {
        const int a = order[k];
        made.strides[k] = stored.strides[a];
        made.start += (window.first[a] + made.own.first[k] - own.first[a]) * made.strides[k];
    }
    made.view =
        plait_tensor_permuted(plait_tensor_view(made.whole, window.first, window.count), order);
    expect_ok(plait_tensor_check(made.view));
    fill(&made);
    return made;
}

void model_free(model *self)
{
    plait_tensor_free(&self->whole);
    if (self->from_malloc)
        free(self->memory);
    else
        plait_deallocate(self->memory); /* which ignores what plait_allocate did not give */
    free(self->expected);
    plait_boxes_free(self->boxes);
    plait_mesh_free(self->mesh);
}

int64_t model_place(const model *self, const int64_t *index)
{
    int64_t element = self->start;
    for (int k = 0; k < AXES; k++)
        element += (index[k] - self->own.first[k]) * self->strides[k];
    return element * plait_type_size(self->shape.type);
}

void model_value(const model *self, const int64_t *index, int variant, void *entry)
{
    const plait_type type = self->shape.type;
    uint64_t state = self->salt + (uint64_t)variant;
    for (int k = 0; k < AXES; k++)
        state = state * 1000003 + (uint64_t)index[k];
    if (type >= PLAIT_BYTE) {
        for (int64_t i = 0; i < plait_type_size(type); i++)
            ((unsigned char *)entry)[i] = (unsigned char)random_bits(&state);
    } else if (self->shape.small_values) {
        const double re = (double)random_between(&state, 1, 99);
        const double im = is_complex(type) ? (double)random_between(&state, 1, 99) : 0;
        store_number(number_from_scalar(type, plait_complex(re, im)), entry);
    } else {
        store_number(number_from_bits(type, random_bits(&state)), entry);
    }
}

void expect_memory(const model *self)
{
    if (memcmp(self->memory, self->expected, (size_t)self->bytes) == 0)
        return;
    int64_t at = 0;
    while (self->memory[at] == self->expected[at])
        at++;
    char text[200];
    plait_tensor_describe(self->view, text, sizeof text);
    expect_that(false, "element %ld of '%s', of type %s, is wrong",
                (long)(at / plait_type_size(self->shape.type)), text,
                plait_type_name(self->shape.type));
}
