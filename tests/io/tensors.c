/* Tensors with random boxes, orders of axes, ghost cells and views go to a file and back. */
#include "io/folder.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

#define must expect_ok

enum { AXES = PLAIT_MOST_AXES, RAW_OFFSET = 40 };

static int below(uint64_t *seed, int64_t limit)
{
    return (int)random_between(seed, 0, limit - 1);
}

typedef struct sample {
    plait_boxes *boxes;
    plait_tensor whole, view;
} sample;

/* Half are plain slabs, stored in either order of a file. The others are windows of bricks. */
static sample sample_tensor(uint64_t *seed, plait_mesh *mesh, plait_type type, int axes,
                            const int64_t *lengths)
{
    const bool plain = below(seed, 2);
    const bool reversed = below(seed, 2);
    int order[AXES];
    int64_t first[AXES];
    int64_t outer[AXES];
    int64_t ghosts[AXES];
    for (int k = 0; k < axes; k++) {
        const int other = plain ? (reversed ? 0 : k) : below(seed, k + 1);
        memmove(order + other + 1, order + other, (size_t)(k - other) * sizeof *order);
        order[other] = k;
        first[k] = !plain && below(seed, 3) == 0;
        outer[k] = first[k] + lengths[k];
        ghosts[k] = !plain && below(seed, 4) == 0;
    }
    sample made;
    must(plain ? plait_boxes_slabs(mesh, axes, outer, order[below(seed, 2) % axes], &made.boxes)
               : plait_boxes_bricks(mesh, axes, outer, NULL, &made.boxes));
    must(plait_tensor_create(made.boxes, type, order, ghosts, &made.whole));
    made.view = plait_tensor_view(made.whole, first, lengths);
    return made;
}

static void free_sample(sample *s)
{
    plait_tensor_free(&s->whole);
    plait_boxes_free(s->boxes);
}

static int64_t entries_of(plait_tensor t)
{
    int64_t entries = 1;
    for (int k = 0; k < t.axes; k++)
        entries *= t.lengths[k];
    return entries;
}

/* Entry number n, counted in C's order, holds n + 1. Returns its address on this rank, and its
 * place in a column-major file. */
static void *entry_number(plait_tensor t, int64_t n, int64_t *column_major_place)
{
    int64_t index[AXES];
    *column_major_place = 0;
    for (int k = t.axes - 1; k >= 0; n /= t.lengths[k--]) {
        index[k] = n % t.lengths[k];
        *column_major_place = *column_major_place * t.lengths[k] + index[k];
    }
    return plait_tensor_at(t, index);
}

static void number(plait_tensor floats)
{
    for (int64_t n = 0, place = 0; n < entries_of(floats); n++) {
        float *const entry = entry_number(floats, n, &place);
        if (entry)
            *entry = (float)(n + 1);
    }
}

static void expect_numbered(plait_tensor t, const char *path, int64_t offset, plait_order order)
{
    int64_t bytes = 0;
    int64_t wrong = 0;
    char *const file = get_bytes(path, &bytes);
    const bool whole = expect_equal(bytes, offset + 4 * entries_of(t));
    for (int64_t n = 0, place = 0; whole && n < entries_of(t); n++) {
        const void *const entry = entry_number(t, n, &place);
        float stored = 0;
        memcpy(&stored, file + offset + 4 * (order == PLAIT_COL_MAJOR ? place : n), sizeof stored);
        wrong += stored != (float)(n + 1);
        if (entry)
            wrong +=
                (t.type == PLAIT_FLOAT ? *(const float *)entry : *(const double *)entry) != stored;
    }
    expect_equal(wrong, 0);
    free(file);
}

static void one_round_trip(MPI_Comm comm, uint64_t seed, const void *context)
{
    plait_mesh *const mesh = *(plait_mesh *const *)context;
    const int axes = 1 + below(&seed, AXES);
    const int longest[AXES] = {30000, 300, 50, 20, 11, 8};
    int64_t lengths[AXES];
    for (int k = 0; k < axes; k++)
        lengths[k] = below(&seed, 6) ? 1 + below(&seed, longest[axes - 1]) : 1;
    sample source = sample_tensor(&seed, mesh, PLAIT_FLOAT, axes, lengths);
    sample target =
        sample_tensor(&seed, mesh, below(&seed, 3) ? PLAIT_FLOAT : PLAIT_DOUBLE, axes, lengths);
    const plait_tensor field = source.view;
    const plait_tensor restarted = target.view;
    number(field);

    must(plait_tensor_save(field, "field.npy"));
    must(plait_tensor_load("field.npy", restarted));
    plait_file_info info;
    must(plait_inspect(mesh, "field.npy", &info));
    expect(info.axes == axes && memcmp(info.lengths, lengths, (size_t)axes * sizeof *lengths) == 0);
    expect_numbered(restarted, "field.npy", 128, info.order);

    const plait_order order = below(&seed, 2) ? PLAIT_COL_MAJOR : PLAIT_ROW_MAJOR;
    sample again = sample_tensor(&seed, mesh, PLAIT_FLOAT, axes, lengths);
    MPI_File file = MPI_FILE_NULL;
    put_text(comm, "raw", "");
    MPI_File_open(comm, "raw", MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    must(plait_tensor_write_at(field, file, RAW_OFFSET, order));
    must(plait_tensor_read_at(file, RAW_OFFSET, order, again.view));
    MPI_File_close(&file);
    expect_numbered(again.view, "raw", RAW_OFFSET, order);
    free_sample(&source);
    free_sample(&target);
    free_sample(&again);
}

static void tensors_keep_their_entries(MPI_Comm comm)
{
    plait_mesh *const mesh = frugal_mesh(comm);
    enter_folder(comm);
    for_seeds(comm, 25, one_round_trip, &mesh);
    leave_folder(comm);
    plait_mesh_free(mesh);
}

/* The mesh leaves out the last rank, which returns at once. */
static void wrong_tensors_are_refused(MPI_Comm comm)
{
    enter_folder(comm);
    plait_mesh *mesh = NULL;
    must(plait_mesh_create_on(comm, 2, 1, PLAIT_COL_MAJOR, (int[]){1, 0}, &mesh));
    const int64_t lengths[] = {4, 4, 5};
    plait_boxes *boxes = NULL;
    plait_tensor t;
    must(plait_boxes_slabs(mesh, 3, lengths, 0, &boxes));
    must(plait_tensor_create(boxes, PLAIT_FLOAT, NULL, NULL, &t));
    must(plait_tensor_save(t, "t.npy"));
    put_text(comm, "a.mtx", "%%MatrixMarket matrix coordinate real general\n4 4 0\n");
    if (plait_mesh_rank(mesh) != PLAIT_NONE) {
        const plait_tensor swapped = plait_tensor_permuted(t, (int[]){1, 0, 2});
        expect_error(plait_tensor_save(rank_in(comm) ? swapped : t, "t.npy"), PLAIT_ERR_MISMATCH,
                     "plait_tensor_save: the ranks disagree");
        expect_error(plait_tensor_load("t.npy", plait_tensor_permuted(t, (int[]){2, 1, 0})),
                     PLAIT_ERR_ARGUMENT, "its shape is 4 x 4 x 5, but the target's is 5 x 4 x 4");
        expect_error(
            plait_tensor_load("t.npy", plait_tensor_wrap_const(boxes, t.type, t.data, t.strides)),
            PLAIT_ERR_ARGUMENT, "const");
        expect_error(plait_tensor_save(t, "t.mtx"), PLAIT_ERR_ARGUMENT, "save a tensor as .npy");
        expect_error(plait_tensor_load("a.mtx", t), PLAIT_ERR_ARGUMENT, "holds matrices");
    }
    expect_error(plait_tensor_save((plait_tensor){0}, "t.npy"), PLAIT_ERR_ARGUMENT,
                 "plait_tensor_save");
    plait_tensor_free(&t);
    plait_boxes_free(boxes);
    plait_mesh_free(mesh);
    leave_folder(comm);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(tensors_keep_their_entries, RANKS(1) | RANKS(3) | RANKS(4), default_settings),
        TEST(wrong_tensors_are_refused, RANKS(3), default_settings)};
    return test_main(argc, argv, tests, COUNT(tests));
}
