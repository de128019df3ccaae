/* The search for overlaps, against a search entry by entry. */
#include "oracle/numbered.h"
#include "oracle/seeds.h"

#include <stdlib.h>
#include <string.h>

enum { N = 12, ROOM = 2 * N * N, MOST_VIEWS = 5 };

typedef struct marks {
    const double *memory;
    unsigned *views; /* for each element, the set of views that have it */
    unsigned bit;
} marks;

static void mark(int64_t row, int64_t col, void *entry, void *context)
{
    (void)row, (void)col;
    const marks *const self = context;
    self->views[(const double *)entry - self->memory] |= self->bit;
}

/* Any array over the memory: with one of a few strides, or in four tiles that lie side by side. */
static plait_array draw_array(uint64_t *random, plait_mesh *mesh, double *memory, plait_tile *tiles)
{
    static const int64_t cuts[] = {0, 5, N};
    const int64_t kind = random_between(random, 0, 5);
    const plait_dist dist = in_blocks(mesh, N, N, 2);
    if (kind < 4)
        return (kind == 3 ? plait_wrap_row_major : plait_wrap)(
            dist, PLAIT_DOUBLE, memory + (kind == 2 ? 7 : 0), N + kind / 2);
    for (int i = 0; i < 4; i++)
        tiles[i] = (plait_tile){memory + cuts[i % 2] + N * cuts[i / 2], 1, N};
    const int last = plait_mesh_size(mesh) - 1;
    return plait_wrap_tiles(plait_tiled(mesh, 2, cuts, 2, cuts, (int[]){0, last, 0, 0}),
                            PLAIT_DOUBLE, tiles);
}

static plait_array draw_view(uint64_t *random, plait_array a)
{
    int64_t first[2];
    int64_t count[2];
    for (int k = 0; k < 2; k++) {
        first[k] = random_between(random, 0, N - 1);
        count[k] = random_between(random, 1, N - first[k]);
    }
    if (random_between(random, 0, 2))
        a = plait_view(a, first[0], first[1], count[0], count[1]);
    if (random_between(random, 0, 2) == 0)
        a = plait_transposed(a);
    const int64_t offset = random_between(random, -4, 4);
    const int64_t kind = random_between(random, 0, 6);
    return kind < 2    ? plait_lower(a, offset - 3)
           : kind < 4  ? plait_upper(a, offset + 3)
           : kind == 4 ? plait_diagonal(a, 0)
                       : a;
}

static void compare_searches(MPI_Comm comm, uint64_t seed, const void *context)
{
    plait_mesh *const mesh = *(plait_mesh *const *)context;
    static double memory[ROOM];
    static const double zeros[N * N];
    unsigned views[ROOM] = {0};
    uint64_t random = seed;
    const int count = (int)random_between(&random, 2, MOST_VIEWS);
    plait_tile tiles[MOST_VIEWS][4];
    plait_move moves[MOST_VIEWS];
    for (int i = 0; i < count; i++) {
        const plait_array view = draw_view(&random, draw_array(&random, mesh, memory, tiles[i]));
        const plait_dist whole =
            plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, view.dist.rows, view.dist.cols);
        moves[i] = plait_move_copy(plait_wrap_const(whole, PLAIT_DOUBLE, zeros, N), view);
        expect_ok(plait_fill_with(view, mark, &(marks){memory, views, 1U << i}));
    }
    int any = false;
    bool first_two = false;
    for (int i = 0; i < ROOM; i++) {
        any |= (views[i] & (views[i] - 1)) != 0;
        first_two |= (views[i] & 3U) == 3U;
    }
    expect_equal(plait_overlap(moves[0].dst, moves[1].dst), first_two);
    MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, comm);
    expect_common_error(comm, plait_batch(count, moves), any ? PLAIT_ERR_ARGUMENT : PLAIT_OK,
                        any ? "overlap" : "");
}

static void targets_are_refused_just_if_they_share_an_entry(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 1);
    for_seeds(comm, 3000, compare_searches, &mesh);
    plait_mesh_free(mesh);
}

static void triangles_of_tiles(MPI_Comm comm)
{
    static const int64_t cuts[] = {0, 20, 40};
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array a = numbered(in_blocks(mesh, 40, 40, 3));
    plait_array t = blank(plait_tiled(mesh, 2, cuts, 2, cuts, (int[]){0, 1, 1, 0}));
    plait_move moves[] = {plait_move_copy(a, plait_lower(t, 0)),
                          plait_move_copy(a, plait_lower(t, 0))};
    expect_common_error(comm, plait_batch(2, moves), PLAIT_ERR_ARGUMENT, "moves 0 and 1 overlap");
    moves[1].dst = plait_upper(t, 1);
    expect_ok(plait_batch(2, moves));
    expect_equal(misnumbered(t), 0);
    FREE_ARRAYS(&a, &t);
    plait_mesh_free(mesh);
}

/* Every row lies within the span of every other, yet no two share an entry. */
static void very_many_rows(MPI_Comm comm)
{
    enum { ROWS = 100000 };
    plait_mesh *mesh = new_mesh(comm, 1, 1);
    plait_array a = numbered(in_blocks(mesh, ROWS, 3, 64));
    plait_array b = blank(a.dist);
    plait_move *const moves = allocate(ROWS, sizeof *moves);
    for (int64_t i = 0; i < ROWS; i++)
        moves[i] = plait_move_copy(plait_rows(a, i, 1), plait_rows(b, i, 1));
    expect_ok(plait_batch(ROWS, moves));
    expect_equal(misnumbered(b), 0);
    free(moves);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(targets_are_refused_just_if_they_share_an_entry, RANKS(1) | RANKS(2),
             default_settings),
        TEST(triangles_of_tiles, RANKS(2), every_transport),
        TEST(very_many_rows, RANKS(1), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
