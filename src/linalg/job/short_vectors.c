#include "linalg/job/short_vectors.h"

#include "linalg/job/short_messages.h"

#include <assert.h>

_Static_assert(PLAIT_MOST_FETCHES *PLAIT_SHORT_BYTES <= LARGEST_ATTACHMENT, "one message a round");

static bool is_short(const plait_array *vector, const plait_mesh *mesh)
{
    return vector->dist.mesh == mesh && dist_is_grid(&vector->dist) && !is_trapezoid(vector) &&
           vector->dist.cols == 1 && vector->dist.rows > 0 &&
           vector->dist.rows <= PLAIT_SHORT_BYTES &&
           vector->dist.rows * size_of(vector->type) <= PLAIT_SHORT_BYTES;
}

bool plait_vectors_are_short(const plait_job *job, const plait_array *a, const plait_array *x,
                             const plait_array *y)
{
    const plait_mesh *mesh = a->dist.mesh;
    return !job->several_meshes && job->tuning.rebalance != PLAIT_ALWAYS &&
           mesh == job->operands[0].array.dist.mesh && mesh_size(mesh) <= FEW_PARTICIPANTS &&
           dist_is_grid(&a->dist) &&
           a->dist.axis_[ROW].parts_ * a->dist.axis_[COL].parts_ == mesh_size(mesh) &&
           is_short(x, mesh) && is_short(y, mesh);
}

/* The entries of a vector that the member of its mesh with this index holds. */
static plait_numbering held_by(const plait_array *vector, int member, bool first_duplicate_only)
{
    const plait_dist *dist = &vector->dist;
    const coords place = mesh_coords_of(dist->mesh, group_rank(&dist->mesh->members, member));
    plait_position position = {place.at[MESH_ROW], place.at[MESH_COL]};
    cell held;
    if (!plait_cell_at(dist, place, &held) ||
        held.part[COL] != plait_axis_part(&dist->axis_[COL], 0) ||
        (first_duplicate_only && plait_duplicates_at(dist, position).index > 0))
        position = (plait_position){PLAIT_NONE, PLAIT_NONE};
    return plait_number_at((plait_lines){dist, PLAIT_ROWS}, position);
}

/* ---- Fetching ---- */

static bool must_travel(const plait_fetch *fetch, const plait_dist *matrix)
{
    const plait_lines entries = {&fetch->vector->dist, PLAIT_ROWS};
    return plait_parts_of((plait_lines){entries.dist, PLAIT_COLS}) > 1 ||
           (fetch->by_rows && !plait_lines_cover(entries, (plait_lines){matrix, PLAIT_ROWS})) ||
           (fetch->by_cols && !plait_lines_cover(entries, (plait_lines){matrix, PLAIT_COLS}));
}

/* Gives every rank the whole of each vector, as it is stored. */
static void gather(plait_job *job, int count, const plait_array *const *vectors,
                   const plait_dense *wholes)
{
    const group *members = &vectors[0]->dist.mesh->members;
    assert(members->me >= 0 && members->me < members->size);
    plait_numbering parts[FEW_PARTICIPANTS][PLAIT_MOST_FETCHES];
    const int size = members->size;
    plait_short_messages messages = {.members = members, .receivers = ~0U};
    for (int member = 0; member < size; member++) {
        for (int v = 0; v < count; v++) {
            parts[member][v] = held_by(vectors[v], member, true);
            messages.bytes[member] += parts[member][v].count * wholes->routines->size;
        }
    }

    plait_short_room rooms[PLAIT_MOST_FETCHES];
    plait_dense packed = plait_short_columns(wholes->routines, rooms, 0, 1);
    for (int v = 0; v < count; v++) {
        const int64_t length = parts[members->me][v].count;
        if (length > 0)
            plait_dense_copy(plait_share_of(vectors[v]),
                             plait_dense_rows(packed, packed.rows, length));
        packed.rows += length;
    }
    if (!plait_short_deliver(job, &messages, packed.data))
        return;
    for (int member = 0; member < size; member++) {
        packed.data = messages.from[member];
        for (int64_t v = 0, first = 0; v < count; first += parts[member][v++].count)
            plait_column_spread(plait_dense_rows(packed, first, parts[member][v].count),
                                &parts[member][v], wholes[v]);
    }
    plait_short_close(&messages);
}

/* `source` is either the whole vector, or just what is wanted of it. */
static void hand_over_along(plait_dense source, plait_lines lines, const plait_dense *wanted)
{
    if (!wanted || wanted->rows == 0)
        return;
    if (source.rows == wanted->rows) {
        plait_dense_copy(source, *wanted);
    } else {
        const plait_numbering numbering = plait_number(lines);
        plait_column_pick(source, &numbering, *wanted);
    }
    if (source.conjugated)
        plait_dense_conjugate(*wanted);
}

static void hand_over(plait_dense source, const plait_dist *matrix, const plait_fetch *fetch)
{
    hand_over_along(source, (plait_lines){matrix, PLAIT_ROWS}, fetch->by_rows);
    hand_over_along(source, (plait_lines){matrix, PLAIT_COLS}, fetch->by_cols);
}

void plait_short_fetch(plait_job *job, const plait_dist *matrix, int count,
                       const plait_fetch *fetches)
{
    plait_short_room rooms[PLAIT_MOST_FETCHES];
    const plait_array *travelling[PLAIT_MOST_FETCHES];
    plait_dense wholes[PLAIT_MOST_FETCHES], sources[PLAIT_MOST_FETCHES];
    int travellers = 0;
    for (int i = 0; i < count; i++) {
        const plait_array *vector = fetches[i].vector;
        if (!must_travel(&fetches[i], matrix)) {
            sources[i] = plait_share_of(vector);
            continue;
        }
        sources[i] = wholes[travellers] =
            plait_short_columns(plait_routines_for(job->type), &rooms[i], vector->dist.rows, 1);
        sources[i].conjugated = vector->conjugated_;
        travelling[travellers++] = vector;
    }
    if (travellers > 0)
        gather(job, travellers, travelling, wholes);
    for (int i = 0; i < count && plait_job_ok(job); i++)
        hand_over(sources[i], matrix, &fetches[i]);
}

/* ---- Summing ---- */

static void add_column(plait_dense src, plait_dense dst)
{
    dst.routines->add((int)dst.rows, plait_dense_column(src, 0, 0), plait_dense_column(dst, 0, 0));
}

/* early[member] is that member's term, if this rank has sent or received it with the agreement. */
static void sum_terms(plait_job *job, const plait_short_product *product, plait_dense term,
                      char *const *early)
{
    const plait_array *y = product->y;
    const group *members = &y->dist.mesh->members;
    const plait_numbering own = held_by(y, members->me, false);
    plait_short_messages messages = {.members = members};
    for (int member = 0; member < members->size; member++) {
        const int64_t count = member == members->me ? own.count : held_by(y, member, false).count;
        messages.receivers |= (unsigned)(count > 0) << member;
        messages.bytes[member] = early[member] ? 0 : term.rows * term.routines->size;
    }
    if (!plait_short_deliver(job, &messages, term.data))
        return;

    plait_short_room rooms[2];
    const plait_dense sum = plait_short_columns(term.routines, &rooms[0], own.count, 1);
    const plait_dense next = plait_short_columns(term.routines, &rooms[1], own.count, 1);
    for (int member = 0; member < members->size && own.count > 0; member++) {
        term.data = early[member] ? early[member] : messages.from[member];
        plait_column_pick(term, &own, member == 0 ? sum : next);
        if (member > 0)
            add_column(next, sum);
    }
    plait_short_close(&messages);
    if (own.count == 0)
        return;
    const plait_dense share = plait_share_of(y);
    plait_dense_scale(product->alpha, sum);
    if (product->beta == 0) {
        plait_dense_copy(sum, share);
    } else {
        plait_dense_scale(product->beta, share);
        add_column(sum, share);
    }
}

/* ---- Products ---- */

/* The member that holds all of a vector, while no other holds any; or PLAIT_NONE. */
static int sole_holder(const plait_array *vector)
{
    int found = PLAIT_NONE;
    if (plait_parts_of((plait_lines){&vector->dist, PLAIT_ROWS}) > 1)
        return PLAIT_NONE;
    for (int member = 0; member < vector->dist.mesh->members.size; member++) {
        if (held_by(vector, member, false).count == 0)
            continue;
        if (found != PLAIT_NONE)
            return PLAIT_NONE;
        found = member;
    }
    return found;
}

/* A product whose vectors lie on one rank, the leader. */
typedef struct led_product {
    const plait_short_product *product;
    const plait_dist *matrix;
    int leader;
    plait_dense whole_x, term; /* the term has no data until it is made */
    plait_short_messages messages;
} led_product;

static void make_term(led_product *self, char *x)
{
    self->whole_x.data = x;
    hand_over(self->whole_x, self->matrix, &self->product->x);
    self->term = self->product->make_term(self->product->operands);
}

static void make_term_early(void *user, byte *from_leader)
{
    led_product *self = user;
    make_term(self, from_leader ? (char *)from_leader : self->whole_x.data);
    if (from_leader)
        plait_short_answer(&self->messages, self->leader, self->term.data,
                           self->term.rows * self->term.routines->size);
}

static void multiply_with_leader(plait_job *job, const plait_dist *matrix,
                                 const plait_short_product *product, int leader)
{
    const plait_array *x = product->x.vector;
    const group *members = &x->dist.mesh->members;
    plait_short_room room;
    led_product state = {product, matrix, leader,
                         plait_short_columns(plait_routines_for(job->type), &room, x->dist.rows, 1),
                         .messages = {.members = members, .receivers = ~0U}};
    plait_short_messages *messages = &state.messages;
    messages->bytes[leader] = x->dist.rows * size_of(job->type);
    messages->data.early = &(early_work){leader, make_term_early, &state};
    if (members->me == leader)
        plait_dense_copy(plait_share_of(x), state.whole_x);
    state.whole_x.conjugated = x->conjugated_;
    if (!plait_short_deliver(job, messages, state.whole_x.data))
        return;
    char *early[FEW_PARTICIPANTS] = {NULL};
    for (int member = 0; members->me == leader && member < members->size; member++)
        early[member] = member == leader ? NULL : messages->from[member];
    if (!state.term.data)
        make_term(&state, messages->from[leader]);
    else if (members->me != leader)
        early[members->me] = state.term.data;
    plait_short_close(messages);
    sum_terms(job, product, state.term, early);
}

void plait_short_multiply(plait_job *job, const plait_dist *matrix,
                          const plait_short_product *product)
{
    const int leader = job->unconfirmed ? sole_holder(product->x.vector) : PLAIT_NONE;
    if (leader != PLAIT_NONE && leader == sole_holder(product->y)) {
        multiply_with_leader(job, matrix, product, leader);
        return;
    }
    plait_short_fetch(job, matrix, 1, &product->x);
    if (plait_job_ok(job))
        sum_terms(job, product, product->make_term(product->operands),
                  (char *[FEW_PARTICIPANTS]){NULL});
}
