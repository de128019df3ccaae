/*
 * Assembly of many small blocks, from open to close. Some cases come in three sizes, to show how
 * time and memory grow with the number of blocks.
 */
#include "problem.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    ANYWHERE,  /* ranges at random places */
    SCATTERED, /* lists of random indices */
    ELEMENTS   /* the corners of the cells of a grid; each rank has a band of the cells */
} pattern;

typedef struct recipe {
    const char *name;
    pattern where;
    int n;
    int rows, cols;
    int64_t block; /* 0 for slabs */
    int64_t blocks;
    bool sets;
} recipe;

static const recipe recipes[] = {
    {"4x4 elements, slabs, 100000", ELEMENTS, 4096, 4, 4, 0, .blocks = 100000},
    {"4x4 elements, slabs, 1000000", ELEMENTS, 4096, 4, 4, 0, .blocks = 1000000},
    {"4x4 elements, slabs, 4000000", ELEMENTS, 4096, 4, 4, 0, .blocks = 4000000},
    {"4x4 elements, block 32, 1000000", ELEMENTS, 4096, 4, 4, 32, .blocks = 1000000},
    {"4x4 ranges, slabs, 1000000", ANYWHERE, 3000, 4, 4, 0, .blocks = 1000000},
    {"4x4 ranges, block 50, 100000", ANYWHERE, 3000, 4, 4, 50, .blocks = 100000},
    {"4x4 ranges, block 50, 1000000", ANYWHERE, 3000, 4, 4, 50, .blocks = 1000000},
    {"4x4 ranges, block 50, 4000000", ANYWHERE, 3000, 4, 4, 50, .blocks = 4000000},
    {"3x3 scattered, slabs, 1000000", SCATTERED, 2000, 3, 3, 0, .blocks = 1000000},
    {"8x8 scattered, block 64, 250000", SCATTERED, 2500, 8, 8, 64, .blocks = 250000},
    {"9x9 scattered, block 64, 250000", SCATTERED, 2500, 9, 9, 64, .blocks = 250000},
    {"16x16 ranges, slabs, 100000", ANYWHERE, 3000, 16, 16, 0, .blocks = 100000},
    {"4x1 elements, slabs, 1000000", ELEMENTS, 1024 * 1024, 4, 1, 0, .blocks = 1000000},
    {"4x1 elements set, slabs, 1000000", ELEMENTS, 1024 * 1024, 4, 1, 0, 1000000, true},
    {"8x1 scattered, slabs, 1000000", SCATTERED, 1000001, 8, 1, 0, .blocks = 1000000}};

static void draw_block(const recipe *r, int rank, int64_t block, uint64_t *seed, int64_t *indices)
{
    const int64_t side = INT64_C(1) << (__builtin_ctz((unsigned)r->n) / 2);
    for (int k = 0; k < 2; k++) {
        const int count = k ? r->cols : r->rows;
        int64_t *const list = indices + k * r->rows;
        if (count == 1) {
            list[0] = 0;
        } else if (r->where == ELEMENTS) {
            const int64_t band = (side - 1) * (side - 1) / bench_ranks();
            const int64_t cell = rank * band + block % band;
            const int64_t first = cell / (side - 1) * side + cell % (side - 1);
            memcpy(list, (int64_t[]){first, first + 1, first + side + 1, first + side},
                   4 * sizeof *list);
        } else {
            for (int i = 0; i < count; i++)
                list[i] = r->where == ANYWHERE && i > 0
                              ? list[0] + i
                              : (int64_t)(bench_random(seed) % (uint64_t)(r->n - count));
        }
    }
}

/* Draws every rank's blocks, keeps the caller's, and sums what falls into its share. */
static void draw_blocks(const recipe *r, problem *p)
{
    const plait_dist dist = p->a.dist;
    int64_t *const local = bench_allocate((size_t)(dist.rows + dist.cols) * sizeof *local);
    for (int64_t i = 0; i < dist.rows + dist.cols; i++)
        local[i] = i < dist.rows ? plait_local_row(dist, i) : plait_local_col(dist, i - dist.rows);
    for (int turn = 1; turn <= bench_ranks(); turn++) {
        const int rank = (bench_rank() + turn) % bench_ranks();
        uint64_t seed = (uint64_t)rank;
        for (int64_t block = 0; block < p->blocks; block++) {
            int64_t *const indices = p->indices + block * (p->rows + p->cols);
            draw_block(r, rank, block, &seed, indices);
            for (int k = 0; k < p->rows * p->cols; k++) {
                const int64_t i = local[indices[k % p->rows]];
                const int64_t j = local[dist.rows + indices[p->rows + k / p->rows]];
                if (i >= 0 && j >= 0)
                    p->expected[i + p->a.col_stride * j] =
                        p->values[k] + (p->sets ? 0 : p->expected[i + p->a.col_stride * j]);
            }
        }
    }
    free(local);
}

static size_t share_bytes(const problem *p)
{
    return (size_t)(p->a.col_stride * plait_local_cols(p->a.dist)) * sizeof(double);
}

static problem pose(const recipe *r, plait_mesh *mesh, double scale)
{
    problem p = {.in_slabs = r->block == 0,
                 .by_ranges = r->where == ANYWHERE,
                 .sets = r->sets,
                 .blocks = (int64_t)(scale * (double)r->blocks) / bench_ranks(),
                 .rows = r->rows,
                 .cols = r->cols};
    const int64_t cols = r->cols == 1 ? 1 : r->n;
    const plait_dist dist = p.in_slabs
                                ? plait_layout(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, r->n),
                                               plait_whole(cols), PLAIT_ALL, PLAIT_ALL)
                                : plait_block_cyclic(mesh, r->n, cols, r->block, r->block, 0, 0);
    bench_must(plait_array_create(dist, PLAIT_DOUBLE, &p.a));
    for (int j = 0; j < p.cols; j++)
        for (int i = 0; i < p.rows; i++)
            p.values[i + p.rows * j] = p.sets ? 3 : 1 + i + j; /* peers set in any order */
    p.indices = bench_allocate((size_t)(p.blocks * (p.rows + p.cols)) * sizeof *p.indices);
    p.expected = bench_allocate(share_bytes(&p));
    draw_blocks(r, &p);
    return p;
}

static void clear_array(void *state)
{
    const problem *const p = state;
    memset(p->a.data, 0, share_bytes(p));
    malloc_trim(0); /* or memory that an earlier contestant freed would count as none */
}

static bool array_is_right(void *state)
{
    const problem *const p = state;
    return memcmp(p->a.data, p->expected, share_bytes(p)) == 0;
}

static void assemble(const problem *p, int64_t between_flushes)
{
    const plait_op op = p->sets ? PLAIT_REPLACE : PLAIT_SUM;
    plait_assembly *assembly = NULL;
    bench_must(plait_assembly_open(p->a, &assembly));
    for (int64_t block = 0, due = between_flushes; block < p->blocks; block++) {
        const int64_t *const rows = indices_of(p, block);
        const int64_t *const cols = rows + p->rows;
        const plait_indices down =
            p->by_ranges ? plait_range(*rows, p->rows) : plait_list(p->rows, rows);
        const plait_indices across =
            p->by_ranges ? plait_range(*cols, p->cols) : plait_list(p->cols, cols);
        bench_must(plait_assembly_update(assembly, op, &down, &across, 1, p->values, p->rows));
        if (block == due) {
            bench_must(plait_assembly_flush(assembly));
            due += between_flushes;
        }
    }
    bench_must(plait_assembly_close(assembly));
}

static void assemble_at_once(void *state)
{
    assemble(state, INT64_MAX);
}

static void assemble_in_steps(void *state)
{
    assemble(state, 10000);
}

static void race(bench_case which, problem p)
{
    const method methods[] = {{"one-flush", BENCH_PLAIT, .run = assemble_at_once},
                              {"many-flushes", BENCH_PLAIT, .run = assemble_in_steps},
                              by_triplets,
#ifdef HAVE_PETSC
                              by_petsc
#endif
    };
    enum { METHODS = sizeof methods / sizeof *methods };
    bench_contestant contestants[METHODS];
    for (int i = 0; i < METHODS; i++)
        contestants[i] = (bench_contestant){.name = methods[i].name,
                                            .role = methods[i].role,
                                            .state = &p,
                                            .set_up = methods[i].set_up,
                                            .reset = clear_array,
                                            .run = methods[i].run,
                                            .check = array_is_right,
                                            .tear_down = methods[i].tear_down};
    bench_race(which, contestants, METHODS);
    free(p.indices);
    free(p.expected);
    plait_array_free(&p.a);
}

int main(int argc, char **argv)
{
    double scale = 1;
    bench_begin(argc, argv, &(bench_option){"scale", "multiplies every case's blocks", &scale}, 1);
#ifdef HAVE_PETSC
    petsc_begin();
#endif
    plait_mesh *mesh = NULL;
    bench_must(plait_mesh_create(MPI_COMM_WORLD, 0, 0, PLAIT_COL_MAJOR, &mesh));
    for (const recipe *r = recipes; r < recipes + sizeof recipes / sizeof *recipes; r++) {
        const bench_case which = {"assembly", r->name,
                                  8 * scale * (double)(r->blocks * r->rows * r->cols)};
        if (bench_wanted(which))
            race(which, pose(r, mesh, scale));
    }
    plait_mesh_free(mesh);
#ifdef HAVE_PETSC
    petsc_end();
#endif
    return bench_end();
}
