/* Maps into distributions, and permutations of arrays, for every kind of layout. */
#include "oracle/seeds.h"
#include "oracle/stores.h"

#include <stdlib.h>

static int64_t number_of(int64_t row, int64_t col)
{
    return 1 + row + 1000 * col;
}

static void set_number(int64_t row, int64_t col, void *entry, void *unused)
{
    (void)unused;
    *(int64_t *)entry = number_of(row, col);
}

/* The lowest address of the rank's entries. */
static const int64_t *share_of(plait_array a)
{
    const int64_t *first = NULL;
    for (int64_t col = 0; col < a.dist.cols; col++)
        for (int64_t row = 0; row < a.dist.rows; row++) {
            const int64_t *const entry = plait_at(a, row, col);
            first = entry && (!first || entry < first) ? entry : first;
        }
    return first;
}

static void global_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    enum { WANTED = 40 };
    uint64_t random = seed;
    model_mesh mesh = random_mesh(&random, comm, one_in(&random, 2));
    const int64_t m = random_between(&random, 1, 30);
    const int64_t n = random_between(&random, 1, 12);
    const model_template t = random_template(&random);
    model_layout layout =
        random_layout(&random, (layout_kind)(seed % LAYOUT_KINDS), &mesh, t, m, n);
    describe_case("seed %llu: %s", (unsigned long long)seed, layout.name);
    plait_array a;
    expect_ok(plait_array_create(layout.dist, PLAIT_INT64, &a));
    expect_ok(plait_fill_with(a, set_number, NULL));

    const bool first_column = one_in(&random, 4);
    random += (uint64_t)rank_in(comm);
    int64_t rows[WANTED];
    int64_t cols[WANTED];
    int64_t w[WANTED] = {0};
    plait_address from[WANTED] = {{0}};
    for (int i = 0; i < WANTED; i++) {
        rows[i] = random_between(&random, 0, m - 1);
        cols[i] = first_column ? 0 : random_between(&random, 0, n - 1);
    }
    plait_map *map = NULL;
    expect_ok(plait_map_create_global(layout.dist, WANTED, rows, first_column ? NULL : cols, &map));
    expect_ok(plait_map_gather(map, PLAIT_INT64, 1, share_of(a), w));
    expect_ok(plait_map_addresses(map, from));
    for (int i = 0; i < WANTED; i++) {
        expect_equal(w[i], number_of(rows[i], cols[i]));
        expect_equal(from[i].rank == rank_in(comm), plait_at(a, rows[i], cols[i]) != NULL);
    }
    plait_map_free(map);
    plait_array_free(&a);
    layout_free(&layout);
    plait_mesh_free(mesh.handle);
}

static void global_indices_find_their_entries(MPI_Comm comm)
{
    for_seeds(comm, 2 * LAYOUT_KINDS, global_case, NULL);
}

static void model_permutation(const store *src, const store *dst, bool by_cols, const int64_t *list)
{
    for (int64_t j = 0; j < dst->cols.count; j++)
        for (int64_t i = 0; i < dst->rows.count; i++) {
            const char *const entry = store_entry(dst, i, j);
            const int64_t row = dst->rows.global[i];
            const int64_t col = dst->cols.global[j];
            if (!entry)
                continue;
            const number x = initial_value(src, by_cols ? row : list[row],
                                           by_cols ? list[col] : col, (plait_position){0, 0});
            store_number(converted(x, dst->type), in_image(dst, entry));
        }
}

static void open_store(store *made, uint64_t *random, const model_layout *layout, plait_type type,
                       int rank)
{
    *made = (store){layout, type, .allocated = one_in(random, 2), .equal_duplicates = true};
    /* Often all ranks store alike, so that whole rows can travel. */
    const uint64_t own = one_in(random, 2) ? (uint64_t)rank : 0;
    store_open(made, random_bits(random) + own);
    store_fill(made, random_bits(random));
}

static void permutation_case(MPI_Comm comm, uint64_t seed, const void *unused)
{
    (void)unused;
    enum { IN_PLACE, SAME_LAYOUT, SAME_MESH, ANY, RELATIONS, LONGEST = 40 };
    uint64_t random = seed;
    const int relation = pick(&random, RELATIONS);
    const bool by_cols = one_in(&random, 2);
    model_mesh meshes[2];
    for (int k = 0; k < 2; k++)
        meshes[k] = random_mesh(&random, comm, one_in(&random, 2));
    const int64_t length = random_between(&random, 1, LONGEST);
    const int64_t across = random_between(&random, 0, 20);
    const int64_t picked = relation <= SAME_LAYOUT ? length : random_between(&random, 0, LONGEST);
    const model_template t = random_template(&random);
    const layout_kind kind = (layout_kind)(seed % LAYOUT_KINDS);
    model_layout from = random_layout(&random, kind, meshes, t, by_cols ? across : length,
                                      by_cols ? length : across);
    const layout_kind other = relation == ANY ? (layout_kind)pick(&random, LAYOUT_KINDS) : kind;
    model_layout to = random_layout(&random, other, &meshes[relation == ANY], t,
                                    by_cols ? across : picked, by_cols ? picked : across);
    int64_t list[LONGEST];
    for (int i = 0; i < LONGEST; i++)
        list[i] = random_between(&random, 0, length - 1);
    describe_case("seed %llu: relation %d, by_cols %d, %s to %s", (unsigned long long)seed,
                  relation, by_cols, from.name, to.name);

    const plait_type type = (plait_type)random_between(&random, PLAIT_FLOAT, PLAIT_BYTE);
    const bool widens = type != PLAIT_BYTE && one_in(&random, 5);
    store src;
    store separate;
    open_store(&src, &random, &from, type, rank_in(comm));
    open_store(&separate, &random, relation <= SAME_LAYOUT ? &from : &to,
               widens ? PLAIT_COMPLEX_DOUBLE : type, rank_in(comm));
    store *const dst = relation == IN_PLACE ? &src : &separate;
    model_permutation(&src, dst, by_cols, list);
    expect_ok(plait_permute(by_cols ? PLAIT_COLS : PLAIT_ROWS, list, src.array, dst->array));
    expect_image(&src, false);
    expect_image(&separate, false);
    store_close(&src);
    store_close(&separate);
    layout_free(&from);
    layout_free(&to);
    for (int k = 0; k < 2; k++)
        plait_mesh_free(meshes[k].handle);
}

static void permutations_match_the_model(MPI_Comm comm)
{
    for_seeds(comm, 3 * LAYOUT_KINDS, permutation_case, NULL);
}

static void views_are_permuted_and_mapped(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    plait_array a;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_ROW_MAJOR, &mesh));
    expect_ok(plait_array_create(plait_block_cyclic(mesh, 9, 9, 2, 2, 0, 0), PLAIT_INT64, &a));
    expect_ok(plait_fill_with(a, set_number, NULL));

    /* A rank's slots of a diagonal are its entries in order. */
    int64_t diagonal[9];
    for (int64_t i = 0, held = 0; i < 8; i++)
        if (plait_at(a, i, i + 1))
            diagonal[held++] = number_of(i, i + 1);
    plait_map *map = NULL;
    int64_t w[3] = {0};
    const int64_t wanted[] = {7, 0, 4};
    expect_ok(plait_map_create_global(plait_diagonal(a, 1).dist, 3, wanted, NULL, &map));
    expect_ok(plait_map_gather(map, PLAIT_INT64, 1, diagonal, w));
    for (int i = 0; i < 3; i++)
        expect_equal(w[i], number_of(wanted[i], wanted[i] + 1));
    plait_map_free(map);

    /* Columns 8, 1 and 5 of the last four rows become rows 5 to 7, from column 2 on. */
    expect_ok(plait_permute(PLAIT_ROWS, wanted, plait_transposed(plait_view(a, 5, 1, 4, 8)),
                            plait_view(a, 5, 2, 3, 4)));
    for (int64_t col = 0; col < 9; col++)
        for (int64_t row = 0; row < 9; row++) {
            const int64_t *const entry = plait_at(a, row, col);
            const bool inside = row >= 5 && row < 8 && col >= 2 && col < 6;
            if (entry)
                expect_equal(*entry, inside ? number_of(col + 3, 1 + wanted[row - 5])
                                            : number_of(row, col));
        }
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(global_indices_find_their_entries, USUAL_RANKS, default_settings),
        TEST(permutations_match_the_model, USUAL_RANKS, every_transport),
        TEST(views_are_permuted_and_mapped, USUAL_RANKS, default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
