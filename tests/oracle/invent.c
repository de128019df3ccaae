/* Draws a scene that is a valid call. Every rank draws the same numbers, so all get the same. */
#include "oracle/scenes.h"

typedef struct choices {
    operation operation;
    layout_kind src_kind, dst_kind;
} choices;

static choices choose(scene *s, uint64_t seed)
{
    uint64_t *random = &s->random;
    int index = s->wanted.every_pair ? (int)(seed % EVERY_PAIR) : pick(random, EVERY_PAIR);
    choices c = {(operation)(index % OPERATIONS), (layout_kind)(index / OPERATIONS % LAYOUT_KINDS),
                 (layout_kind)(index / OPERATIONS / LAYOUT_KINDS)};
    if (s->wanted.many_duplicates) {
        c.operation = one_in(random, 2) ? REDUCE : REDUCE_ADD;
        c.src_kind = one_in(random, 4) ? ONTO_EVERY_COL : SCALAR_EVERYWHERE;
        c.dst_kind = one_in(random, 2) ? SCALAR_EVERYWHERE : c.dst_kind;
    } else if (s->wanted.transposing) {
        c = (choices){COPY, BLOCK_CYCLIC, (layout_kind)random_between(random, BLOCK_CYCLIC, SLABS)};
    } else if (s->wanted.bulky && !one_in(random, 4)) {
        c.operation = one_in(random, 3) ? ADD : COPY;
        c.src_kind = (layout_kind)random_between(random, BLOCK_CYCLIC, SLABS);
        c.dst_kind = (layout_kind)random_between(random, BLOCK_CYCLIC, SLABS);
    } else if (!s->wanted.every_pair && c.operation >= REDUCE && one_in(random, 2)) {
        c.src_kind = one_in(random, 2) ? ONTO_EVERY_COL : ONTO_EVERY_ROW;
    }
    return c;
}

static indices random_shape(scene *s)
{
    uint64_t *random = &s->random;
    indices shape = {random_between(random, s->wanted.smallest, s->wanted.largest), 0};
    shape.col = random_between(random, s->wanted.smallest, s->wanted.largest);
    if (s->wanted.transposing || !one_in(random, 4))
        return shape;
    /* An overlapping transpose of a long vector would need a huge square. */
    int64_t length = s->wanted.overlapping || one_in(random, 2) ? shape.row : shape.row * shape.col;
    if (s->wanted.bulky)
        length = shape.row * shape.col;
    int64_t vectors = one_in(random, 3) ? 2 : 1;
    return (indices){length / vectors, vectors};
}

static bool converts(plait_type from, plait_type to)
{
    return (from == PLAIT_BYTE) == (to == PLAIT_BYTE) && (is_complex(to) || !is_complex(from)) &&
           (is_floating(to) || !is_floating(from));
}

static plait_type random_type(scene *s, operation op)
{
    if (s->wanted.bulky && !one_in(&s->random, 4))
        return one_in(&s->random, 3) ? PLAIT_COMPLEX_DOUBLE : PLAIT_DOUBLE;
    return (plait_type)random_between(&s->random, PLAIT_FLOAT,
                                      op == COPY ? PLAIT_BYTE : PLAIT_INT64);
}

static plait_scalar random_factor(uint64_t *random, plait_type type)
{
    static const double plain[] = {0, 1, 1, -1, 2, -3};
    if (!is_floating(type) || one_in(random, 2))
        return plain[pick(random, COUNT(plain))];
    number x = number_from_bits(PLAIT_COMPLEX_DOUBLE, random_bits(random));
    return plait_complex(x.re, is_complex(type) && !one_in(random, 3) ? x.im : 0);
}

static model_view random_view(scene *s, indices shape, bool plain)
{
    uint64_t *random = &s->random;
    model_view view = plain_view(shape.row, shape.col);
    if (plain)
        return view;
    view.transposed = one_in(random, 3);
    view.window_last = one_in(random, 2);
    view.diagonal = (view.transposed ? shape.row : shape.col) == 1 &&
                    shape.row * shape.col <= s->wanted.largest && one_in(random, 2);
    if (!s->wanted.bulky || one_in(random, 4))
        trim_randomly(random, &view);
    return view;
}

/* Moves a view to a random place in a store, if it fits. */
static bool place(scene *s, model_view *view, int index)
{
    indices span = span_of(view);
    const model_layout *layout = &s->layouts[index];
    if (span.row > layout->rows.length || span.col > layout->cols.length)
        return false;
    view->top = random_between(&s->random, 0, layout->rows.length - span.row);
    view->left = random_between(&s->random, 0, layout->cols.length - span.col);
    return true;
}

static int add_store(scene *s, layout_kind kind, const model_mesh *mesh, model_template t,
                     indices size, plait_type type)
{
    int index = s->store_count++;
    s->layouts[index] = random_layout(&s->random, kind, mesh, t, size.row, size.col);
    s->stores[index] = (store){.layout = &s->layouts[index],
                               .type = type,
                               .allocated = one_in(&s->random, s->wanted.bulky ? 2 : 4),
                               .read_only = one_in(&s->random, 2),
                               .unread = true};
    return index;
}

static indices with_margins(scene *s, indices size, bool plain)
{
    if (!plain && one_in(&s->random, 2)) {
        size.row += pick(&s->random, size.row > 1000 ? 100 : 8);
        size.col += pick(&s->random, size.row > 10000 ? 2 : 8);
    }
    return size;
}

static void add_operands(scene *s, model_move *move, choices c)
{
    uint64_t *random = &s->random;
    bool plain = s->wanted.every_pair ? !one_in(random, 3) : one_in(random, 5);
    indices shape = random_shape(s);
    move->src_view = random_view(s, shape, plain);
    move->dst_view = random_view(s, shape, plain);
    if (s->wanted.transposing)
        move->src_view.transposed = !move->dst_view.transposed;
    model_template t = random_template(random);

    /* In a batch, a source may be an earlier move's source or target. */
    move->src = s->store_count > 0 && one_in(random, 2) ? pick(random, s->store_count) : -1;
    if (move->src < 0 || s->wanted.overlapping || !place(s, &move->src_view, move->src) ||
        (s->stores[move->src].type == PLAIT_BYTE && c.operation != COPY)) {
        indices size = span_of(&move->src_view);
        indices other = span_of(&move->dst_view);
        if (s->wanted.overlapping)
            size = (indices){size.row > other.row ? size.row : other.row,
                             size.col > other.col ? size.col : other.col};
        size = with_margins(s, size, plain && !s->wanted.overlapping);
        move->src = add_store(s, c.src_kind, &s->meshes[0], t, size, random_type(s, c.operation));
        place(s, &move->src_view, move->src);
    }

    move->dst = move->src;
    if (!s->wanted.overlapping) {
        plait_type type = s->stores[move->src].type;
        plait_type other = random_type(s, c.operation);
        if (one_in(random, 2) && converts(type, other))
            type = other;
        if (one_in(random, 4))
            t = random_template(random);
        indices size = with_margins(s, span_of(&move->dst_view), plain);
        move->dst =
            add_store(s, c.dst_kind, &s->meshes[s->meshes[1].handle != NULL], t, size, type);
    }
    place(s, &move->dst_view, move->dst);
}

static void add_move(scene *s, choices c)
{
    uint64_t *random = &s->random;
    model_move *move = &s->moves[s->move_count++];
    *move = (model_move){.operation = c.operation, .op = PLAIT_REPLACE, .alpha = 1};
    add_operands(s, move, c);
    store *src = &s->stores[move->src];
    store *dst = &s->stores[move->dst];

    move->src_view.conjugated = one_in(random, 4);
    if (c.operation == ADD || c.operation == REDUCE_ADD) {
        move->alpha = random_factor(random, dst->type);
        move->beta = one_in(random, 4) ? 0 : random_factor(random, dst->type);
    }
    if (c.operation == REDUCE_ADD)
        move->op = PLAIT_SUM;
    if (c.operation == REDUCE)
        move->op = (plait_op)random_between(random, PLAIT_SUM,
                                            is_complex(dst->type) ? PLAIT_PROD : PLAIT_MAX);

    src->equal_duplicates |= move->op == PLAIT_REPLACE;
    dst->equal_duplicates |= c.operation == REDUCE_ADD && move->beta != 0;
    src->unread &= move->alpha == 0;
    dst->unread &= move->beta == 0;
    dst->read_only = false;
}

void invent_scene(scene *s, MPI_Comm comm, uint64_t seed, recipe wanted)
{
    *s = (scene){.random = seed, .wanted = wanted};
    s->random = random_bits(&s->random);
    uint64_t *random = &s->random;
    bool on_all_ranks = wanted.every_pair || wanted.many_duplicates || wanted.bulky;
    s->meshes[0] = random_mesh(random, comm, on_all_ranks || one_in(random, 2));
    if (!wanted.every_pair && one_in(random, 2))
        s->meshes[1] = random_mesh(random, comm, wanted.bulky || one_in(random, 3));
    for (int moves = wanted.batches ? 1 + pick(random, MOST_MOVES) : 1; moves > 0; moves--)
        add_move(s, choose(s, seed));
}

void scene_free(scene *s)
{
    for (int i = 0; i < s->store_count; i++)
        layout_free(&s->layouts[i]);
    plait_mesh_free(s->meshes[0].handle);
    plait_mesh_free(s->meshes[1].handle);
}
