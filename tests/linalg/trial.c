#include "linalg/trial.h"

#include "oracle/seeds.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static plait_choice any_choice(trial *t)
{
    const plait_choice choices[] = {PLAIT_AUTOMATIC, PLAIT_NEVER, PLAIT_ALWAYS};
    return choices[pick(&t->random, 3)];
}

static void choose_tuning(trial *t)
{
    /* Mostly small matrices of many narrow panels; now and then the widths that users get. */
    const bool large = one_in(&t->random, 12);
    t->largest = large ? 150 : 24;
    plait_tuning tuning = {.width = large ? 0 : 1 + pick(&t->random, 9)};
    tuning.look_ahead = any_choice(t);
    tuning.share_panels = any_choice(t);
    tuning.rebalance = any_choice(t);
    expect_ok(plait_set_tuning(tuning));
    append(t->name, "%s, width %d, choices %d %d %d", plait_type_name(t->type), tuning.width,
           tuning.look_ahead, tuning.share_panels, tuning.rebalance);
}

static void run_trial(MPI_Comm comm, uint64_t seed, const void *body)
{
    trial *t = allocate(1, sizeof *t);
    t->comm = comm;
    t->random = seed;
    t->type = (plait_type)(PLAIT_FLOAT + pick(&t->random, 4));
    t->epsilon =
        t->type == PLAIT_FLOAT || t->type == PLAIT_COMPLEX_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    append(t->name, "SEED=%llu: ", (unsigned long long)seed);
    choose_tuning(t);
    for (int i = 0; i < 2; i++)
        t->meshes[i] = random_mesh(&t->random, comm, !one_in(&t->random, 4));
    t->inside = t->meshes[0].me.row != PLAIT_NONE;

    (*(trial_body *const *)body)(t);

    for (operand *o = t->operands; o < t->operands + t->count; o++) {
        expect_image(&o->store, false);
        store_close(&o->store);
        layout_free(&o->layout);
    }
    for (int i = 0; i < 2; i++)
        plait_mesh_free(t->meshes[i].handle);
    plait_set_tuning((plait_tuning){0});
    matrices_free();
    free(t);
}

void run_trials(MPI_Comm comm, int count, trial_body *body)
{
    for_seeds(comm, count, run_trial, &body);
}

int64_t any_length(trial *t)
{
    return one_in(&t->random, 6) ? pick(&t->random, 2) : random_between(&t->random, 2, t->largest);
}

plait_scalar any_factor(trial *t)
{
    return one_in(&t->random, 3) ? pick(&t->random, 2) : *at(any_matrix(t, 1, 1), 0, 0);
}

band any_band(trial *t, int64_t rows, int64_t cols)
{
    band kept = WHOLE;
    if (one_in(&t->random, 5))
        kept.lowest = random_between(&t->random, -rows, cols / 2);
    if (one_in(&t->random, 5))
        kept.highest = random_between(&t->random, -rows / 2, cols);
    return kept;
}

band any_triangle(trial *t)
{
    return one_in(&t->random, 2) ? LOWER : UPPER;
}

plait_side any_side(trial *t)
{
    return one_in(&t->random, 2) ? PLAIT_LEFT : PLAIT_RIGHT;
}

plait_unit any_unit(trial *t)
{
    return one_in(&t->random, 2) ? PLAIT_UNIT : PLAIT_NON_UNIT;
}

plait_form any_form(trial *t)
{
    return (plait_form)(PLAIT_PLAIN + pick(&t->random, 3));
}

matrix any_matrix(trial *t, int64_t rows, int64_t cols)
{
    return random_matrix(&t->random, t->type, rows, cols);
}

matrix any_regular(trial *t, int64_t rows, int64_t cols, bool definite)
{
    const double conditions[] = {2, 1 / sqrt(t->epsilon), 0.002 / t->epsilon};
    const double condition = conditions[pick(&t->random, 3)];
    return conditioned_matrix(&t->random, t->type, rows, cols, condition, definite);
}

/* The entry at local indices if the view has it, and where it is in the view. */
static char *seen_entry(const operand *o, int64_t i, int64_t j, indices *seen)
{
    *seen = to_view(&o->view, (indices){o->store.rows.global[i], o->store.cols.global[j]});
    return view_has(&o->view, *seen) ? store_entry(&o->store, i, j) : NULL;
}

static void put(operand *o, matrix values)
{
    store *s = &o->store;
    if (s->bytes == 0)
        return;
    memset(s->memory, 0xFF, (size_t)s->bytes);
    for (int64_t j = 0; j < s->cols.count; j++) {
        for (int64_t i = 0; i < s->rows.count; i++) {
            indices seen;
            char *entry = seen_entry(o, i, j, &seen);
            if (!entry)
                continue;
            const plait_scalar value = *at(values, seen.row, seen.col);
            store_number(number_from_scalar(s->type, o->view.conjugated ? conj(value) : value),
                         entry);
        }
    }
    memcpy(s->image, s->memory, (size_t)s->bytes);
}

static operand *place(trial *t, matrix values, band kept, bool written)
{
    uint64_t *random = &t->random;
    const model_mesh *mesh = &t->meshes[t->count > 0 && !t->one_mesh && one_in(random, 5)];
    operand *o = &t->operands[t->count++];
    o->view = plain_view(values.rows, values.cols);
    o->view.lowest = kept.lowest;
    o->view.highest = kept.highest;
    o->view.transposed = one_in(random, 3);
    o->view.conjugated = !written && one_in(random, 3);
    o->view.diagonal = values.cols == 1 && values.rows < 200 && one_in(random, 8);
    o->view.transposed &= !o->view.diagonal;
    o->view.top = pick(random, 4);
    o->view.left = pick(random, 4);

    /* Half are in layouts that the algorithms can work in directly. */
    const layout_kind direct[] = {MATRIX, BLOCK_CYCLIC, MULTIVECTOR};
    const layout_kind kind =
        one_in(random, 2) ? direct[pick(random, 3)] : (layout_kind)pick(random, LAYOUT_KINDS);
    const indices span = span_of(&o->view);
    const model_template dealing = random_template(random);
    o->layout = random_layout(random, kind, mesh, dealing, o->view.top + span.row + 1,
                              o->view.left + span.col + 1);
    o->store = (store){.layout = &o->layout, .type = t->type, .allocated = one_in(random, 4)};
    o->store.read_only = !written && one_in(random, 3);
    store_open(&o->store, random_bits(random) + (uint64_t)rank_in(t->comm));
    put(o, values);
    o->array = view_of(o->store.array, &o->view);
    append(t->name, "; %lldx%lld kind %d", (long long)values.rows, (long long)values.cols, kind);
    describe_case("%s", t->name);
    return o;
}

plait_array source(trial *t, matrix values, band kept)
{
    return place(t, values, kept, false)->array;
}

operand *target(trial *t, matrix values, band kept)
{
    return place(t, values, kept, true);
}

/* Every rank gets the bits that some ranks have; the others pass zeros. */
static void pool(const trial *t, void *bits, int64_t bytes)
{
    MPI_Allreduce(MPI_IN_PLACE, bits, (int)bytes, MPI_BYTE, MPI_BOR, t->comm);
}

matrix contents(trial *t, operand *o)
{
    const matrix mine = zeros(o->view.rows, o->view.cols), held = zeros(mine.rows, mine.cols);
    for (int64_t j = 0; j < o->store.cols.count; j++) {
        for (int64_t i = 0; i < o->store.rows.count; i++) {
            indices seen;
            const char *entry = seen_entry(o, i, j, &seen);
            if (!entry)
                continue;
            const number x = load_number(t->type, entry);
            *at(mine, seen.row, seen.col) = plait_complex(x.re, x.im);
            *at(held, seen.row, seen.col) = 1;
            memcpy(in_image(&o->store, entry), entry, (size_t)bytes_in(t->type));
        }
    }
    const matrix all = within(mine, WHOLE);
    pool(t, all.entries, all.rows * all.cols * (int64_t)sizeof(plait_scalar));
    int64_t unequal_duplicates = 0;
    for (int64_t i = 0; i < all.rows * all.cols; i++)
        unequal_duplicates += held.entries[i] != 0 &&
                              memcmp(all.entries + i, mine.entries + i, sizeof(plait_scalar)) != 0;
    expect_equal(unequal_duplicates, 0);
    return all;
}

void spread(trial *t, void *values, int64_t bytes)
{
    char *mine = allocate(bytes, 1);
    memcpy(t->inside ? mine : values, t->inside ? values : mine, (size_t)bytes);
    pool(t, values, bytes);
    expect(!t->inside || memcmp(mine, values, (size_t)bytes) == 0);
    free(mine);
}

void check_small(source_line line, const char *what, const trial *t, matrix difference,
                 int64_t length, double scale)
{
    const double norm = one_norm(difference);
    const double ratio = norm == 0 ? 0 : norm / scale / t->epsilon / (double)(length + 1);
    check_that(line, ratio < 30, "the scaled residual of %s is %g", what, ratio);
}
