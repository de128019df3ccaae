/* The column kernels: the same bits from each instruction set and at each alignment, and no entry
 * touched that the staircase does not have. */
#include "linalg/local/columns.h"

#include "support/harness.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 41, ALIGNMENTS = 8, ROOM = LONGEST * (LONGEST + 1) + ALIGNMENTS };

typedef struct outcome {
    double a[LONGEST][LONGEST], by_rows[LONGEST], by_cols[LONGEST];
} outcome;

typedef struct shape {
    plait_type type;
    plait_dist dist;
    int64_t lowest, highest;
} shape;

static void set_entry(int64_t row, int64_t col, void *entry, void *type)
{
    plait_routines_for(*(plait_type *)type)->store(entry, sin((double)(1 + row + 97 * col)));
}

static plait_dense wavy_columns(plait_type type, void *room, int64_t length, int seed)
{
    const plait_dense x = {room, length, 2, 1, LONGEST, plait_routines_for(type), false};
    for (int64_t i = 0; i < 2 * length; i++)
        plait_dense_set(x, i / 2, i % 2, cos((double)(seed * (i + 1))));
    return x;
}

/* Entries outside the trapezoid are NaNs, and must stay so without spreading. */
static outcome run_kernels(const plait_column_kernels *kernels, shape s, int alignment)
{
    double storage[ROOM], rooms[4][2 * LONGEST];
    memset(storage, 0xFF, sizeof storage);
    const plait_array whole =
        plait_wrap(s.dist, s.type, (char *)storage + alignment * plait_type_size(s.type),
                   LONGEST + alignment % 2);
    const plait_array a = plait_upper(plait_lower(whole, s.highest), s.lowest);
    expect_ok(plait_fill_with(a, set_entry, &s.type));
    const plait_stairs stairs = plait_stairs_in(&a);
    const plait_dense share = stairs.share;
    outcome made = {{{0}}, {0}, {0}};
    if (plait_dense_is_empty(share) || share.row_stride != 1)
        return made;

    const plait_dense left = wavy_columns(s.type, rooms[0], share.rows, 1);
    const plait_dense right = wavy_columns(s.type, rooms[1], share.cols, 2);
    const plait_dense by_rows = wavy_columns(s.type, rooms[2], share.rows, 3);
    const plait_dense by_cols = wavy_columns(s.type, rooms[3], share.cols, 4), none = {0};
    kernels->update(&stairs, 0.3, left, right);
    kernels->update(&stairs, 0.7, plait_dense_cols(left, 1, 1), plait_dense_cols(right, 1, 1));
    kernels->add_products(&stairs, 1.1, &(plait_both_ways){left, right, by_rows, by_cols});
    kernels->add_products(&stairs, 1.3, &(plait_both_ways){none, right, by_rows, none});
    kernels->add_products(&stairs, 1.7, &(plait_both_ways){left, none, none, by_cols});
    for (int64_t j = 0; j < share.cols; j++) {
        const plait_span run = plait_stairs_run(&stairs, j);
        made.by_cols[j] = (double)plait_dense_get(by_cols, j, 0);
        for (int64_t i = 0; i < share.rows; i++) {
            made.by_rows[i] = (double)plait_dense_get(by_rows, i, 0);
            made.a[j][i] = (double)plait_dense_get(share, i, j);
            expect(!isnan(made.a[j][i]) == (i >= run.first && i < run.end));
            expect(!isnan(made.by_rows[i] + made.by_cols[j]));
        }
    }
    return made;
}

static void bits_depend_on_neither_cpu_nor_address(MPI_Comm comm)
{
    plait_mesh *mesh;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    for (int64_t i = 0; i < 4 * LONGEST; i++) {
        const int64_t m = 1 + i % LONGEST, n = 1 + i * 7 % LONGEST, block = 1 + i % 11;
        const shape s = {i % 2 ? PLAIT_FLOAT : PLAIT_DOUBLE,
                         plait_block_cyclic(mesh, m, n, block, block + i % 3, 0, 0),
                         i % 3 == 0 ? -(i % 13) : -m, i % 5 < 3 ? i % 7 : n};
        const plait_routines *routines = plait_routines_for(s.type);
        const outcome wanted = run_kernels(plait_column_kernels_for(routines, SIMD_NONE), s, 0);
        for (int alignment = 0; alignment < ALIGNMENTS; alignment++) {
            const outcome got = run_kernels(
                plait_column_kernels_for(routines, plait_simd_usable(SIMD_AVX512)), s, alignment);
            expect_that(memcmp((const char *)&got, (const char *)&wanted, sizeof got) == 0,
                        "case %d differs at alignment %d", (int)i, alignment);
        }
    }
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(bits_depend_on_neither_cpu_nor_address, RANKS(1) | RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
