/* Random layouts, views and bits go to a file and into another layout. Binary files are also
 * compared, byte by byte, with what the entries should make. */
#include "groups/samples.h"
#include "io/folder.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

typedef enum { NPY, MTX, RAW } format;

enum { LARGEST_ENTRY = 24, RAW_OFFSET = 13 };

typedef struct trial {
    uint64_t seed;
    plait_type type;
    int64_t rows, cols;
    int64_t lowest_saved; /* the least j - i */
} trial;

/* Any bits, with many zeros, denormals, infinities and NaNs, but no signalling NaN. */
static uint64_t random_word(uint64_t *state, int exponent_bits, int fraction_bits)
{
    const uint64_t fraction = (UINT64_C(1) << fraction_bits) - 1;
    const uint64_t exponent = ((UINT64_C(1) << exponent_bits) - 1) << fraction_bits;
    const uint64_t choice = random_bits(state);
    uint64_t word = random_bits(state);
    word &= choice % 4 == 0 ? ~fraction : ~UINT64_C(0);
    word = choice / 4 % 8 == 0 ? word & ~exponent : choice / 4 % 8 == 1 ? word | exponent : word;
    const bool is_nan = (word & exponent) == exponent && (word & fraction);
    return is_nan ? word | UINT64_C(1) << (fraction_bits - 1) : word;
}

static void set_entry(int64_t row, int64_t col, void *entry, void *user)
{
    const trial *const t = user;
    uint64_t state = t->seed * 1000003 + (uint64_t)(row + t->rows * col) * 7919;
    uint64_t wide[LARGEST_ENTRY / 8];
    uint32_t narrow[2];
    for (int i = 0; i < COUNT(wide); i++)
        wide[i] = random_word(&state, 11, 52);
    for (int i = 0; i < COUNT(narrow); i++)
        narrow[i] = (uint32_t)random_word(&state, 8, 23);
    const bool of_floats = t->type == PLAIT_FLOAT || t->type == PLAIT_COMPLEX_FLOAT;
    memcpy(entry, of_floats ? (void *)narrow : wide, (size_t)plait_type_size(t->type));
}

static bool is_as_saved(trial *t, int64_t row, int64_t col, const void *entry)
{
    char wanted[LARGEST_ENTRY] = {0};
    if (col - row >= t->lowest_saved)
        set_entry(row, col, wanted, t);
    return memcmp(entry, wanted, (size_t)plait_type_size(t->type)) == 0;
}

static void expect_file(trial *t, const char *path, format kind, plait_order order)
{
    int64_t bytes = 0;
    char *const file = get_bytes(path, &bytes);
    const int64_t size = plait_type_size(t->type);
    const int64_t start = kind == RAW ? RAW_OFFSET : 10 + (unsigned char)file[8];
    if (kind == NPY)
        order = strstr(file + 10, "True") ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR;
    int64_t wrong = 0;
    if (t->rows * t->cols > 0 && expect_equal(bytes, start + t->rows * t->cols * size))
        for (int64_t j = 0; j < t->cols; j++)
            for (int64_t i = 0; i < t->rows; i++) {
                const int64_t index = order == PLAIT_COL_MAJOR ? i + t->rows * j : i * t->cols + j;
                wrong += !is_as_saved(t, i, j, file + start + index * size);
            }
    expect_equal(wrong, 0);
    free(file);
}

/* Entries that the target leaves out keep their zeros. */
static void expect_loaded(trial *t, plait_array a, int64_t highest_loaded)
{
    const char zero[LARGEST_ENTRY] = {0};
    int64_t wrong = 0;
    for (int64_t j = 0; j < t->cols; j++)
        for (int64_t i = 0; i < t->rows; i++) {
            const void *const entry = plait_at(a, i, j);
            if (entry)
                wrong += j - i <= highest_loaded
                             ? !is_as_saved(t, i, j, entry)
                             : memcmp(entry, zero, (size_t)plait_type_size(t->type)) != 0;
        }
    expect_equal(wrong, 0);
}

static plait_mesh *sample_mesh(MPI_Comm comm, uint64_t *seed)
{
    const arrangement plan = sample_arrangement(seed, size_of(comm));
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create_on(comm, plan.rows, plan.cols, plan.order, plan.ranks, &mesh));
    return mesh;
}

static trial sample_trial(uint64_t *seed, format kind)
{
    const plait_type types[] = {PLAIT_FLOAT,          PLAIT_DOUBLE,    PLAIT_COMPLEX_FLOAT,
                                PLAIT_COMPLEX_DOUBLE, PLAIT_INT32,     PLAIT_INT64,
                                PLAIT_BYTE,           plait_opaque(3), plait_opaque(LARGEST_ENTRY)};
    const int64_t longest[][2] = {{3, 3}, {9000, 1}, {5000, 3}, {2, 5000}, {150, 150}};
    const int64_t *const most = longest[random_between(seed, 0, COUNT(longest) - 1)];
    trial t = {.seed = random_bits(seed)};
    t.type = types[random_between(seed, 0, kind == MTX ? 5 : COUNT(types) - 1)];
    t.rows = random_between(seed, most[0] / 4, most[0] / (kind == MTX && most[0] > 3 ? 3 : 1));
    t.cols = random_between(seed, most[1] / 4, most[1] / (kind == MTX && most[1] > 3 ? 3 : 1));
    t.lowest_saved = random_between(seed, 0, 3) ? -t.rows : random_between(seed, -5, 5);
    return t;
}

static void one_round_trip(MPI_Comm comm, uint64_t seed, const void *context)
{
    const format kind = *(const format *)context;
    trial t = sample_trial(&seed, kind);
    const int64_t highest_loaded = random_between(&seed, 0, 3) ? t.cols : 1;
    const plait_order order = random_between(&seed, 0, 1) ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR;
    plait_mesh *const from = sample_mesh(comm, &seed);
    plait_mesh *const to = sample_mesh(comm, &seed);
    sample source = sample_array(&seed, from, t.type, t.rows, t.cols);
    sample target = sample_array(&seed, to, t.type, t.rows, t.cols);
    expect_ok(plait_fill_with(source.view, set_entry, &t));
    const plait_array saved = plait_upper(source.view, t.lowest_saved);
    const plait_array loaded = plait_lower(target.view, highest_loaded);

    const char *const path = kind == NPY ? "a.npy" : kind == MTX ? "a.mtx" : "a.raw";
    MPI_File file = MPI_FILE_NULL;
    if (kind == RAW)
        MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                      MPI_INFO_NULL, &file);
    expect_ok(kind == RAW ? plait_write_at(saved, file, RAW_OFFSET, order)
                          : plait_save(saved, path));
    MPI_Barrier(comm);
    if (kind != MTX && rank_in(comm) == 0)
        expect_file(&t, path, kind, order);
    expect_ok(kind == RAW ? plait_read_at(file, RAW_OFFSET, order, loaded)
                          : plait_load(path, loaded));
    expect_loaded(&t, target.view, highest_loaded);

    if (kind == RAW)
        MPI_File_close(&file);
    plait_array_free(&source.whole);
    plait_array_free(&target.whole);
    plait_mesh_free(from);
    plait_mesh_free(to);
}

static void round_trips(MPI_Comm comm, format kind)
{
    plait_mesh *const frugal = frugal_mesh(comm);
    enter_folder(comm);
    for_seeds(comm, 10, one_round_trip, &kind);
    leave_folder(comm);
    plait_mesh_free(frugal);
}

static void npy_keeps_every_bit(MPI_Comm comm)
{
    round_trips(comm, NPY);
}

static void matrix_market_keeps_every_bit(MPI_Comm comm)
{
    round_trips(comm, MTX);
}

static void raw_entries_keep_every_bit(MPI_Comm comm)
{
    round_trips(comm, RAW);
}

int main(int argc, char **argv)
{
    const unsigned ranks = RANKS(1) | RANKS(3) | RANKS(4);
    const test tests[] = {TEST(npy_keeps_every_bit, ranks, default_settings),
                          TEST(npy_keeps_every_bit, RANKS(2), without_shared_memory),
                          TEST(matrix_market_keeps_every_bit, ranks, default_settings),
                          TEST(raw_entries_keep_every_bit, ranks, default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
