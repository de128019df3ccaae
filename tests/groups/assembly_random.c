/* Random assemblies, against one process that does every rank's calls in turn. */
#include "groups/samples.h"

#include <complex.h>
#include <stdlib.h>

/* An array of BAND_ROWS gets many calls with a few rows each, as from finite elements. */
enum { FEW_CALLS = 6, MANY_CALLS = 300, LONG_SIDE = 2500, BAND_ROWS = 60 };

typedef double complex number;

static number load(plait_type type, const void *data, int64_t i)
{
    switch (type) {
    case PLAIT_FLOAT:
        return ((const float *)data)[i];
    case PLAIT_DOUBLE:
        return ((const double *)data)[i];
    case PLAIT_COMPLEX_FLOAT:
        return ((const float complex *)data)[i];
    case PLAIT_COMPLEX_DOUBLE:
        return ((const number *)data)[i];
    case PLAIT_INT32:
        return ((const int32_t *)data)[i];
    default:
        return (double)((const int64_t *)data)[i];
    }
}

static void store(plait_type type, void *data, int64_t i, number value)
{
    switch (type) {
    case PLAIT_FLOAT:
        ((float *)data)[i] = (float)creal(value);
        break;
    case PLAIT_DOUBLE:
        ((double *)data)[i] = creal(value);
        break;
    case PLAIT_COMPLEX_FLOAT:
        ((float complex *)data)[i] = (float complex)value;
        break;
    case PLAIT_COMPLEX_DOUBLE:
        ((number *)data)[i] = value;
        break;
    case PLAIT_INT32:
        ((int32_t *)data)[i] = (int32_t)creal(value);
        break;
    default:
        ((int64_t *)data)[i] = (int64_t)creal(value);
    }
}

static number small_number(uint64_t *seed, plait_type type)
{
    const double re = (double)random_between(seed, -2, 2);
    const double im = (double)random_between(seed, -1, 1);
    return type == PLAIT_COMPLEX_FLOAT || type == PLAIT_COMPLEX_DOUBLE ? re + im * I : re;
}

/* In the order in which a flush carries them out. */
typedef enum { ADD, SET, GET } action;

typedef struct call {
    action what;
    plait_indices along[2];
    int64_t *lists[2], ld;
    number alpha, beta;
    void *block;
} call;

static int64_t index_at(plait_indices indices, int64_t i)
{
    if (indices.listed && indices.list[i] == PLAIT_SKIP)
        return -1;
    return indices.first + (indices.listed ? indices.list[i] : i);
}

static int calls_for(const plait_array *a)
{
    return a->dist.rows == BAND_ROWS ? MANY_CALLS : FEW_CALLS;
}

/* Most elements are plain additions to the first rows of the last column. */
static void make_element(uint64_t *seed, const plait_array *a, call *made)
{
    const bool plain = random_between(seed, 0, 9) > 0;
    const int64_t count = random_between(seed, 1, 5);
    made->lists[0] = allocate(count, sizeof(int64_t));
    made->lists[1] = allocate(1, sizeof(int64_t));
    for (int64_t i = 0; i < count; i++)
        made->lists[0][i] = random_between(seed, 0, 199) == 0
                                ? PLAIT_SKIP
                                : random_between(seed, 0, plain ? 1 : BAND_ROWS - 2);
    *made->lists[1] = random_between(seed, 0, 19) ? a->dist.cols - 1 : 0;
    made->along[0] = plait_list(count, made->lists[0]);
    made->along[0].first = random_between(seed, 0, 49) == 0;
    if (random_between(seed, 0, 3) == 0)
        made->along[0] = plait_range(plain ? 0 : BAND_ROWS - count, plain ? 1 + count % 2 : count);
    made->along[1] = random_between(seed, 0, 1) ? plait_list(1, made->lists[1])
                                                : plait_range(*made->lists[1], 1);
    made->what = plain ? ADD : made->what;
    made->alpha = random_between(seed, 0, 9) ? 1 : made->alpha;
}

static call draw_call(uint64_t seed, const plait_array *a)
{
    static const action actions[] = {ADD, ADD, ADD, ADD, SET, GET, GET};
    call made = {.what = actions[random_between(&seed, 0, COUNT(actions) - 1)]};
    const bool skips = random_between(&seed, 0, 2) == 0;
    made.alpha = random_between(&seed, 0, 1) ? 1 : small_number(&seed, a->type);
    made.beta = random_between(&seed, 0, 1) ? 0 : small_number(&seed, a->type);
    if (a->dist.rows == BAND_ROWS)
        make_element(&seed, a, &made);
    for (int k = 0; k < 2 && a->dist.rows != BAND_ROWS; k++) {
        const int64_t length = k ? a->dist.cols : a->dist.rows;
        const int64_t first = random_between(&seed, 0, length / 2);
        const int64_t count = random_between(&seed, length > 0, length - first);
        made.along[k] = plait_range(first, count);
        if (random_between(&seed, 0, 1))
            continue;
        made.lists[k] = allocate(count, sizeof(int64_t));
        made.along[k] = (plait_indices){first, count, made.lists[k], true};
        for (int64_t i = 0; i < count; i++)
            made.lists[k][i] = skips && random_between(&seed, 0, 3) == 0
                                   ? PLAIT_SKIP
                                   : random_between(&seed, -first, length - first - 1);
    }
    made.ld = made.along[0].count + random_between(&seed, 0, 2);
    made.block = allocate(made.ld * made.along[1].count, sizeof(number));
    /* With doubles of very different sizes, any other order of summation changes the bits. */
    for (int64_t i = 0; i < made.ld * made.along[1].count; i++) {
        const bool huge = a->type == PLAIT_DOUBLE && random_between(&seed, 0, 3) == 0;
        store(a->type, made.block, i, small_number(&seed, a->type) * (huge ? 1e16 : 1));
    }
    return made;
}

static void free_call(const call *self)
{
    free(self->lists[0]);
    free(self->lists[1]);
    free(self->block);
}

/* Makes the call on `model`, a plain copy of the array. */
static void imitate(const call *self, const plait_array *a, number *model)
{
    const plait_traits traits = plait_array_traits(*a);
    for (int64_t j = 0; j < self->along[1].count; j++)
        for (int64_t i = 0; i < self->along[0].count; i++) {
            const int64_t row = index_at(self->along[0], i);
            const int64_t col = index_at(self->along[1], j);
            if (row < 0 || col < 0 || col - row < traits.lowest || col - row > traits.highest)
                continue;
            number *const entry = &model[row + a->dist.rows * col];
            const number given = load(a->type, self->block, i + self->ld * j);
            if (self->what == GET)
                store(a->type, self->block, i + self->ld * j,
                      self->alpha * *entry + self->beta * given);
            else if (self->what == SET)
                *entry = self->alpha * given;
            else
                *entry += self->alpha * given;
        }
}

static uint64_t seed_of(uint64_t seed, int rank, int index)
{
    return seed + (uint64_t)(rank * MANY_CALLS + index) * 7919;
}

static void expect_gets(const call *calls, uint64_t seed, int rank, const plait_array *a,
                        number *model)
{
    for (int i = 0; i < calls_for(a); i++) {
        const call wanted = draw_call(seed_of(seed, rank, i), a);
        if (wanted.what == GET)
            imitate(&wanted, a, model);
        int wrong = 0;
        for (int64_t k = 0; k < wanted.ld * wanted.along[1].count; k++)
            wrong += load(a->type, calls[i].block, k) != load(a->type, wanted.block, k);
        expect_equal(wrong, 0);
        free_call(&wanted);
    }
}

static void one_flush(MPI_Comm comm, plait_assembly *assembly, uint64_t seed, const plait_array *a,
                      number *model)
{
    call calls[MANY_CALLS];
    const int count = calls_for(a);
    for (int i = 0; i < count; i++) {
        const call c = calls[i] = draw_call(seed_of(seed, rank_in(comm), i), a);
        expect_ok(c.what == GET ? plait_assembly_get(assembly, c.along[0], c.along[1], c.alpha,
                                                     c.beta, c.block, c.ld)
                                : (c.what == SET ? plait_assembly_set : plait_assembly_add)(
                                      assembly, c.along[0], c.along[1], c.alpha, c.block, c.ld));
    }
    expect_ok(plait_assembly_flush(assembly));
    for (action what = ADD; what <= SET; what++)
        for (int i = 0; i < size_of(comm) * count; i++) {
            const call theirs = draw_call(seed_of(seed, i / count, i % count), a);
            if (theirs.what == what)
                imitate(&theirs, a, model);
            free_call(&theirs);
        }
    expect_gets(calls, seed, rank_in(comm), a, model);
    for (int i = 0; i < count; i++)
        free_call(&calls[i]);
}

/* Checks the view's entries and clears them, after which the whole array must be zero. */
static void expect_model(const sample *arrays, const number *model)
{
    const plait_array a = arrays->view;
    int wrong = 0;
    for (int64_t i = 0; i < a.dist.rows * a.dist.cols; i++) {
        void *const entry = plait_at(a, i % a.dist.rows, i / a.dist.rows);
        if (entry) {
            wrong += load(a.type, entry, 0) != model[i];
            store(a.type, entry, 0, 0);
        }
    }
    expect_equal(wrong, 0);
    plait_entry largest = {0};
    expect_ok(plait_find_largest(arrays->whole, &largest));
    expect(largest.magnitude == 0);
}

static void one_case(MPI_Comm comm, plait_mesh *everyone, uint64_t seed)
{
    static const int64_t shapes[][2] = {
        {13, 9}, {45, 22},       {7, 31},        {40, 1},        {1, 17},       {20, 20},
        {0, 4},  {LONG_SIDE, 2}, {1, LONG_SIDE}, {BAND_ROWS, 1}, {BAND_ROWS, 2}};
    static const plait_type types[] = {PLAIT_DOUBLE,        PLAIT_DOUBLE,         PLAIT_FLOAT,
                                       PLAIT_COMPLEX_FLOAT, PLAIT_COMPLEX_DOUBLE, PLAIT_INT32,
                                       PLAIT_INT64};
    const int64_t *const shape = shapes[random_between(&seed, 0, COUNT(shapes) - 1)];
    /* A long block is added in parts, which the model does not follow. */
    const int first_type = shape[0] == LONG_SIDE ? 2 : 0;
    const plait_type type = types[random_between(&seed, first_type, COUNT(types) - 1)];
    const arrangement where = sample_arrangement(&seed, size_of(comm));
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create_on(comm, where.rows, where.cols, where.order, where.ranks, &mesh));
    sample arrays = sample_array(&seed, mesh, type, shape[0], shape[1]);
    plait_array a = arrays.view;
    if (random_between(&seed, 0, 3) == 0)
        a = plait_lower(a, random_between(&seed, -2, 8));
    if (random_between(&seed, 0, 3) == 0)
        a = plait_upper(a, random_between(&seed, -8, 2));

    number *const model = allocate(shape[0] * shape[1], sizeof *model);
    plait_assembly *assembly = NULL;
    expect_ok(plait_assembly_open_with(a, everyone, &assembly));
    for (int flush = 0; flush < 2; flush++)
        one_flush(comm, assembly, random_bits(&seed), &a, model);
    expect_ok(plait_assembly_close(assembly));
    expect_model(&arrays, model);
    free(model);
    plait_array_free(&arrays.whole);
    plait_mesh_free(mesh);
}

static void assemblies_match_the_model(MPI_Comm comm)
{
    static uint64_t runs; /* so that each setting gets cases of its own */
    MPI_Bcast(&runs, 1, MPI_UINT64_T, 0, comm);
    runs++;
    plait_mesh *everyone = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &everyone));
    for (uint64_t seed = 1000 * runs; seed < 1000 * runs + 50 && !any_failed(comm); seed++) {
        describe_case("seed %d", (int)seed);
        one_case(comm, everyone, seed);
    }
    plait_mesh_free(everyone);
}

int main(int argc, char **argv)
{
    static const char *const nodes_of_three[] = {"PLAIT_NODE_SIZE=3", NULL};
    const test tests[] = {TEST(assemblies_match_the_model, RANKS(5), nodes_of_three),
                          TEST(assemblies_match_the_model, USUAL_RANKS, every_transport),
                          TEST(assemblies_match_the_model, RANKS(2), every_kernel_set)};
    return test_main(argc, argv, tests, COUNT(tests));
}
