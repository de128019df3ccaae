/* Elements of any size, at any address, through random copies, views and plans. */
#include "oracle/numbered.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

enum { BACKGROUND = 0xEE };

typedef struct operand {
    uint8_t *memory;
    int64_t bytes;
    plait_array array;
    bool owned;
} operand;

static uint8_t byte_of(int64_t row, int64_t col, int64_t index)
{
    return (uint8_t)((row * 131 + col * 17 + index * 3) % 199);
}

static plait_dist draw_layout(uint64_t *random, plait_mesh *mesh, int64_t m, int64_t n)
{
    const int64_t kind = random_between(random, 0, 7);
    if (kind < 2)
        return plait_multiscalar(mesh, kind ? PLAIT_ALL : 0, kind ? PLAIT_ALL : 0, m, n);
    const int64_t row_block = random_between(random, 1, kind < 7 ? 11 : 60);
    return plait_block_cyclic(mesh, m, n, row_block, random_between(random, 1, 40), 0, 0);
}

/* An m x n view, of plait's memory or of the user's at an odd address. */
static operand draw_operand(uint64_t *random, plait_mesh *mesh, plait_type type, int64_t m,
                            int64_t n)
{
    const bool transposed = random_between(random, 0, 2) == 0;
    const int64_t skipped = random_between(random, 0, 1);
    const plait_dist dist =
        draw_layout(random, mesh, (transposed ? n : m) + skipped, transposed ? m : n);
    const int64_t storage = random_between(random, 0, 2);
    const int64_t share[] = {plait_local_rows(dist), plait_local_cols(dist)};
    const int64_t ld = share[storage == 2] + (storage > 0 ? random_between(random, 0, 1) : 0);
    operand made = {.bytes = ld * share[storage != 2] * plait_type_size(type),
                    .owned = storage == 0};
    if (made.owned) {
        expect_ok(plait_array_create(dist, type, &made.array));
        made.memory = made.array.data;
    } else {
        made.memory = (uint8_t *)allocate(made.bytes + 1, 1) + 1;
        made.array =
            (storage == 2 ? plait_wrap_row_major : plait_wrap)(dist, type, made.memory, ld);
    }
    if (made.bytes > 0)
        memset(made.memory, BACKGROUND, (size_t)made.bytes);
    return made;
}

static plait_array view_of(const operand *self, int64_t m, int64_t n)
{
    const plait_array a = self->array;
    const bool upright = a.dist.cols == n && a.dist.rows >= m && a.dist.rows <= m + 1;
    return upright ? plait_rows(a, a.dist.rows - m, m)
                   : plait_transposed(plait_rows(a, a.dist.rows - n, n));
}

static void close_operand(operand *self)
{
    if (self->owned)
        plait_array_free(&self->array);
    else
        free(self->memory - 1);
}

static void set_entry(int64_t row, int64_t col, void *entry, void *size)
{
    for (int64_t i = 0; i < *(const int64_t *)size; i++)
        ((uint8_t *)entry)[i] = byte_of(row, col, i);
}

/* Puts the background back, so that whatever else was written shows. */
static void check_entry(int64_t row, int64_t col, void *entry, void *size)
{
    int64_t wrong = 0;
    for (int64_t i = 0; i < *(const int64_t *)size; i++)
        wrong += ((uint8_t *)entry)[i] != byte_of(row, col, i);
    expect_that(wrong == 0, "entry (%d, %d) is wrong", (int)row, (int)col);
    memset(entry, BACKGROUND, (size_t) * (const int64_t *)size);
}

typedef struct limits {
    const int64_t *sizes;
    int size_count;
    int64_t bytes; /* of a matrix */
    bool tall;     /* with long columns, and so is the mesh */
} limits;

static void copy_once(MPI_Comm comm, uint64_t seed, const void *context)
{
    const limits *const within = context;
    uint64_t random = seed;
    int64_t size = within->sizes[seed % (uint64_t)within->size_count];
    const int64_t entries = within->bytes / size > 6 ? within->bytes / size : 6;
    int64_t m = 1;
    while (m * m < entries)
        m++;
    m = random_between(&random, m / 2, m) * (within->tall ? 20 : 1);
    const int64_t n = entries / m;
    plait_mesh *mesh =
        new_mesh(comm, within->tall || random_between(&random, 0, 1) ? size_of(comm) : 0, 0);
    plait_options options = plait_get_options(mesh);
    options.scratch_limit = random_between(&random, 0, 2) ? 32 << 20 : 64 << 10;
    expect_ok(plait_set_options(mesh, options));

    operand from = draw_operand(&random, mesh, plait_opaque(size), m, n);
    operand to = draw_operand(&random, mesh, plait_opaque(size), m, n);
    const plait_array src = view_of(&from, m, n);
    plait_array dst = view_of(&to, m, n);
    if (random_between(&random, 0, 3) == 0)
        dst = plait_lower(dst, random_between(&random, -1, 1));
    expect_ok(plait_fill_with(src, set_entry, &size));
    const int64_t way = random_between(&random, 0, 2);
    plait_plan *plan = NULL;
    expect_ok(way == 0 ? plait_copy(src, dst) : plait_plan_copy(src, dst, &plan));
    if (plan)
        expect_ok(way == 1 ? plait_run(plan) : plait_start(plan));
    plait_plan_free(plan);

    expect_ok(plait_fill_with(dst, check_entry, &size));
    int64_t overwritten = 0;
    for (int64_t i = 0; i < to.bytes; i++)
        overwritten += to.memory[i] != BACKGROUND;
    expect_equal(overwritten, 0);
    close_operand(&from);
    close_operand(&to);
    plait_mesh_free(mesh);
}

static const int64_t all_sizes[] = {2, 56, 1, 3, 6, 8, 12, 16, 24, 65, 256, 257, 5000};

static void any_size_is_copied(MPI_Comm comm)
{
    for_seeds(comm, 52, copy_once, &(limits){all_sizes, COUNT(all_sizes), 5000, false});
    for_seeds(comm, 26, copy_once, &(limits){all_sizes, COUNT(all_sizes), 300000, false});
}

/* Long columns in blocks of a few bytes. */
static void fine_blocks_are_shuffled(MPI_Comm comm)
{
    for_seeds(comm, 30, copy_once, &(limits){(int64_t[]){1, 2, 3, 4}, 4, 200000, true});
    for_seeds(comm, 2, copy_once, &(limits){(int64_t[]){1, 3}, 2, 13000000, true});
}

static void large_arrays_are_streamed(MPI_Comm comm)
{
    for_seeds(comm, 4, copy_once, &(limits){(int64_t[]){2, 56, 8, 300}, 4, 14000000, false});
}

/* A few such elements are more than a shared buffer holds. */
static void the_largest_elements_are_copied(MPI_Comm comm)
{
    for_seeds(comm, 4, copy_once, &(limits){(int64_t[]){1 << 20}, 1, 16 << 20, false});
}

static void arithmetic_is_refused(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 0);
    const plait_dist dist = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 2, 1);
    int64_t memory[4] = {0};
    const plait_array a = plait_wrap(dist, plait_opaque(8), memory, 2);
    const plait_array b = plait_wrap(dist, plait_opaque(8), memory + 2, 2);
    const plait_status wrong = PLAIT_ERR_ARGUMENT;
    plait_entry largest;
    expect_common_error(comm, plait_add(2, a, 0, b), wrong, "opaque elements can be copied");
    expect_common_error(comm, plait_reduce(a, PLAIT_SUM, b), wrong,
                        "opaque elements can be copied");
    expect_common_error(comm, plait_copy(a, plait_wrap(dist, PLAIT_DOUBLE, memory + 2, 2)), wrong,
                        "do not convert");
    expect_common_error(comm, plait_copy(a, plait_wrap(dist, plait_opaque(4), memory + 2, 2)),
                        wrong, "opaque of 4");
    expect_common_error(comm, plait_find_largest(a, &largest), wrong, "opaque");
    expect_common_error(comm, plait_print(a, stdout), wrong, "opaque");
    expect_error(plait_fill(a, 0), wrong, "opaque");
    const int64_t bad_sizes[] = {0, -1, (1 << 20) + 1, INT64_MAX};
    for (int i = 0; i < COUNT(bad_sizes); i++) {
        expect_equal(plait_type_size(plait_opaque(bad_sizes[i])), 0);
        expect_common_error(comm,
                            plait_copy(plait_wrap(dist, plait_opaque(bad_sizes[i]), memory, 2), b),
                            wrong, "1 to 2^20 bytes");
    }
    expect_equal(plait_type_size(plait_opaque(56)), 56);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(any_size_is_copied, RANKS(2) | RANKS(4), every_transport),
        TEST(any_size_is_copied, RANKS(1), every_kernel_set),
        TEST(fine_blocks_are_shuffled, RANKS(2) | RANKS(3), default_settings),
        TEST(large_arrays_are_streamed, RANKS(2), default_settings),
        TEST(the_largest_elements_are_copied, RANKS(4), every_transport),
        TEST(arithmetic_is_refused, RANKS(2), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
