/* Values that are copied freely: they outlive what they point to, and none is taken for another. */
#include "dist/dist.h"
#include "faults/system.h"
#include "oracle/numbered.h"

#include <stdlib.h>

/* Enough for every struct that has been freed to be in use again. */
enum { MANY = 200 };

static plait_dist over_all(plait_mesh *mesh, plait_axis rows)
{
    return plait_layout(mesh, rows, plait_whole(3), PLAIT_ALL, PLAIT_ALL);
}

/* 1000 rows in three pieces, the first of this length. */
static plait_axis cut_at(plait_mesh *mesh, int64_t first)
{
    return plait_cut(mesh, PLAIT_OVER_ALL, 3, (int64_t[]){0, first, 900, 1000}, (int[]){1, 0, 1});
}

static plait_dist tiled_at(plait_mesh *mesh, int64_t first)
{
    return plait_tiled(mesh, 2, (int64_t[]){0, first, 1000}, 2, (int64_t[]){0, 1, 3},
                       (int[]){0, 1, 1, 0});
}

static int owner_of(plait_dist dist, int64_t row, int64_t col)
{
    const plait_position owner = plait_locate(dist, row, col).owner;
    return plait_mesh_rank_at(dist.mesh, owner.row, owner.col);
}

/* ---- Telling tables apart ---- */

static void tilings_with_swapped_lists_differ(MPI_Comm comm)
{
    const int64_t two[] = {0, 2, 4};
    const int64_t three[] = {0, 2, 4, 6};
    const int owners[] = {0, 1, 0, 1, 0, 1};
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const plait_dist wide = plait_tiled(mesh, 2, two, 3, three, owners);
    const plait_dist tall = plait_tiled(mesh, 3, three, 2, two, owners);
    for (int tile = 0; tile < 6; tile++) {
        expect_equal(owner_of(wide, tile % 2 * 2, tile / 2 * 2), owners[tile]);
        expect_equal(owner_of(tall, tile % 3 * 2, tile / 3 * 2), owners[tile]);
    }
    plait_array a = numbered(in_blocks(mesh, 6, 4, 1));
    plait_array b = blank(tall);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

/* The sum that hash_step would mix, for a list of three slabs, on reaching its second cut. */
static uint64_t state_at_second_cut(const int64_t *cuts)
{
    const uint64_t hash = hash_step(hash_step(hash_step(hash_step(0, 3), 3), cuts[1]), 0);
    return (hash << 27U | hash >> 37U) + (uint64_t)cuts[2];
}

static bool record_alike(const plait_dist *a, const plait_dist *b)
{
    int64_t words[2][64] = {{0}};
    signature fields[] = {{.words = words[0], .room = 64}, {.words = words[1], .room = 64}};
    plait_dist_list(&fields[0], a);
    plait_dist_list(&fields[1], b);
    expect_equal(fields[0].hash, fields[1].hash);
    return memcmp(words[0], words[1], sizeof words[0]) == 0;
}

static void lists_with_one_hash_differ(MPI_Comm comm)
{
    const int64_t first[] = {0, 1, 2, LARGEST_EXTENT};
    int64_t second[] = {0, 1, 0, LARGEST_EXTENT};
    while (second[2] <= second[1] || second[2] >= LARGEST_EXTENT) {
        second[1]++;
        second[2] = 0;
        second[2] = (int64_t)(state_at_second_cut(first) - state_at_second_cut(second));
    }
    plait_mesh *mesh = new_mesh(comm, 1, 3);
    const int64_t *const lists[] = {first, second, first};
    plait_dist slabs[3];
    plait_dist tiles[3];
    for (int i = 0; i < 3; i++) {
        slabs[i] = over_all(mesh, plait_cut(mesh, PLAIT_OVER_ALL, 3, lists[i], NULL));
        tiles[i] = plait_tiled(mesh, 3, lists[i], 1, (int64_t[]){0, 1}, (int[]){0, 1, 2});
        expect_equal(plait_rows_at(slabs[i], (plait_position){0, 0}), lists[i][1]);
        expect_equal(owner_of(tiles[i], 1, 0), i == 1 ? 0 : 1);
    }
    expect(!plait_dist_same(slabs[0], slabs[1]) && plait_dist_same(slabs[0], slabs[2]));
    expect(!record_alike(&slabs[0], &slabs[1]) && record_alike(&slabs[0], &slabs[2]));
    expect(!record_alike(&tiles[0], &tiles[1]) && record_alike(&tiles[0], &tiles[2]));
    plait_mesh_free(mesh);
}

static const plait_mesh *mesh_listed(const void *meshes, int index)
{
    return ((plait_mesh *const *)meshes)[index];
}

static void meshes_with_one_hash_differ(MPI_Comm comm)
{
    plait_mesh *meshes[3];
    uint64_t keys[3];
    for (int i = 0; i < 3; i++)
        meshes[i] = mesh_from(comm, i, 1, 1);
    for (int i = 0; i < 3; i++) {
        keys[i] = meshes[i]->key;
        meshes[i]->key = 7;
    }
    expect(!plait_mesh_same(meshes[0], meshes[1]));
    for (int i = 0; i < 2; i++) {
        group united;
        expect_ok(plait_mesh_union(2, mesh_listed, meshes + i, &united));
        expect(united.size == 2 && united.ranks[0] == i && united.ranks[1] == i + 1);
    }
    for (int i = 0; i < 3; i++)
        meshes[i]->key = keys[i];
    for (int i = 0; i < 3; i++)
        plait_mesh_free(meshes[i]);
}

/* ---- Stale values ---- */

static void expect_freed(MPI_Comm comm, plait_array stale, plait_array sound, const char *words)
{
    const plait_status refusal = PLAIT_ERR_ARGUMENT;
    const plait_array views[] = {stale, plait_rows(stale, 0, 1000),
                                 plait_transposed(plait_transposed(stale))};
    plait_entry largest;
    for (int i = 0; i < COUNT(views); i++) {
        expect_error(plait_array_check(views[i]), refusal, words);
        expect_error(plait_fill(views[i], 1), refusal, words);
        expect_error(plait_copy(views[i], sound), refusal, words);
        expect_error(plait_copy(sound, views[i]), refusal, words);
        expect_error(plait_find_largest(views[i], &largest), refusal, words);
        expect_error(plait_print(views[i], stdout), refusal, words);
        expect_error(plait_scale(2, views[i]), refusal, words);
        for (int64_t row = 0; row < 1000; row += 111)
            expect(!plait_at(views[i], row, 0));
    }
    MPI_Barrier(comm);
}

static void a_copy_of_a_freed_array_is_refused(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    const plait_dist dists[] = {in_blocks(mesh, 1000, 3, 1), tiled_at(mesh, 500)};
    for (int k = 0; k < COUNT(dists); k++) {
        plait_array a = numbered(dists[k]);
        plait_array copy = a;
        plait_array_free(&a);
        plait_array later[MANY];
        for (int i = 0; i < MANY; i++) /* so that the next ones reuse what was freed */
            later[i] = blank(dists[k]);
        for (int i = 0; i < MANY; i++)
            plait_array_free(&later[i]);
        for (int i = 0; i < MANY; i++)
            later[i] = numbered(dists[k]);
        expect_freed(comm, copy, later[0], "it has been freed");
        expect_common_error(comm, plait_copy(rank_in(comm) == 1 ? copy : later[1], later[0]),
                            PLAIT_ERR_ARGUMENT, "it has been freed (on rank 1)");
        plait_array_free(&copy);
        for (int i = 0; i < MANY; i++) {
            expect_ok(plait_array_check(later[i]));
            expect_equal(misnumbered(later[i]), 0);
            plait_array_free(&later[i]);
        }
    }
    plait_mesh_free(mesh);
}

static void expect_no_layout(plait_dist stale, plait_mesh *living, const char *words)
{
    char text[16];
    plait_array a;
    const plait_dist derived[] = {stale,
                                  plait_dist_view(stale, 0, 0, 1, 1),
                                  plait_dist_on(stale, living),
                                  plait_aligned_projected(stale, PLAIT_ROWS, PLAIT_ALL, 1),
                                  plait_aligned_multivector(stale, PLAIT_ROWS, 1),
                                  over_all(living, plait_dist_axis(stale, PLAIT_ROWS))};
    for (int i = 0; i < COUNT(derived); i++)
        expect_error(plait_dist_check(derived[i]), PLAIT_ERR_ARGUMENT, words);
    expect_error(plait_array_create(stale, PLAIT_DOUBLE, &a), PLAIT_ERR_ARGUMENT, words);
    expect_error(plait_relabel(stale, stale, PLAIT_DOUBLE, NULL, NULL), PLAIT_ERR_ARGUMENT, words);
    expect_equal(plait_local_rows(stale), 0);
    expect_equal(plait_global_row(stale, 0), -1);
    expect_equal(plait_locate(stale, 0, 0).owner.row, PLAIT_NONE);
    expect(!plait_dist_same(stale, stale));
    plait_dist_describe(stale, text, sizeof text);
    expect_text(text, "faulty");
}

static void values_outlive_their_mesh(MPI_Comm comm)
{
    static double data[3000];
    plait_mesh *living = new_mesh(comm, 1, 2);
    plait_array sound = numbered(in_blocks(living, 1000, 3, 1));
    plait_mesh *mesh = new_mesh(comm, 2, 1);
    plait_axis axis = cut_at(mesh, 5);
    const plait_array wrap = plait_wrap(over_all(mesh, axis), PLAIT_DOUBLE, data, 1000);
    plait_mesh_free(mesh);
    plait_mesh_free(mesh);
    expect_equal(plait_mesh_size(mesh), 0);
    expect_equal(plait_mesh_rank(mesh), PLAIT_NONE);
    expect_error(plait_dist_check(in_blocks(mesh, 4, 4, 1)), PLAIT_ERR_ARGUMENT, "been freed");
    expect_error(plait_dist_check(tiled_at(mesh, 4)), PLAIT_ERR_ARGUMENT, "been freed");
    expect_error(plait_set_options(mesh, plait_get_options(mesh)), PLAIT_ERR_ARGUMENT,
                 "been freed");
    expect_freed(comm, wrap, sound, "has been freed");

    /* Now its address is that of another mesh, which has only one of the ranks. */
    plait_mesh *other = NULL;
    for (int i = 0; i < MANY && other != mesh; i++) {
        plait_mesh_free(other);
        expect_ok(plait_mesh_intern(living->context, 1, 1, PLAIT_COL_MAJOR, NULL, &other));
    }
    expect(other == mesh);
    expect_freed(comm, wrap, sound, "has been freed");
    expect_no_layout(wrap.dist, living, "has been freed");
    plait_axis_free(&axis);
    plait_mesh_free(other);

    plait_mesh_free(living);
    plait_mesh_free(living);
    expect_ok(plait_scale(1, sound));
    expect_equal(misnumbered(sound), 0);
    plait_array_free(&sound);
}

/* ---- Giving lists up ---- */

static void values_outlive_their_lists(MPI_Comm comm)
{
    static double data[3000];
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_array sound = numbered(in_blocks(mesh, 1000, 3, 1));
    plait_axis first = cut_at(mesh, 5);
    plait_axis second = cut_at(mesh, 5);
    plait_axis copy = first;
    const plait_array wrap = plait_wrap(over_all(mesh, first), PLAIT_DOUBLE, data, 1000);
    plait_axis_free(&first);
    plait_axis_free(&first);
    expect_ok(plait_copy(sound, wrap));
    plait_axis_free(&second);
    for (int i = 0; i < MANY; i++) {
        plait_axis passing = cut_at(mesh, 6);
        plait_axis_free(&passing);
    }
    plait_dist later[MANY];
    for (int i = 0; i < MANY; i++)
        later[i] = over_all(mesh, cut_at(mesh, 5 + i));
    expect_freed(comm, wrap, sound, "list of cuts or tiles has been freed");
    expect_no_layout(wrap.dist, mesh, "list of cuts or tiles has been freed");
    expect_error(plait_dist_check(over_all(mesh, copy)), PLAIT_ERR_ARGUMENT, "has been freed");
    plait_axis_free(&copy);
    for (int i = 0; i < MANY; i++)
        expect_ok(plait_dist_check(later[i]));

    plait_dist tiles = tiled_at(mesh, 7);
    const plait_dist stale = tiles;
    plait_dist_free(&tiles);
    expect_no_layout(stale, mesh, "list of cuts or tiles has been freed");
    plait_array_free(&sound);
    plait_mesh_free(mesh);
}

static void lists_that_are_given_up_take_no_memory(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_mesh *other = NULL;
    expect_ok(plait_mesh_sub(mesh, 1, 2, (int[]){1, 0}, &other));
    const holdings before = held_now();
    for (int64_t i = 0; i < MANY; i++) {
        plait_axis slabs;
        expect_ok(plait_slabs_from_counts(mesh, PLAIT_OVER_ALL, 5 + i * rank_in(comm), &slabs));
        plait_dist made[7] = {over_all(mesh, cut_at(mesh, i)), tiled_at(mesh, i),
                              over_all(mesh, slabs)};
        for (int k = 0; k < 2; k++) {
            made[3 + k] = plait_dist_on(plait_dist_transposed(made[k]), other);
            expect_ok(plait_dist_share(rank_in(comm) ? NULL : &made[k], mesh, &made[5 + k]));
            plait_mesh_free(made[5 + k].mesh);
        }
        for (int k = 0; k < COUNT(made); k++) {
            expect_ok(plait_dist_check(made[k]));
            plait_dist_free(&made[k]);
        }
        expect_ok(plait_dist_check(over_all(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, i))));
    }
    expect_no_leak_since(before);
    plait_mesh_free(other);
    plait_mesh_free(mesh);
}

static void arrays_and_plans_keep_what_they_need(MPI_Comm comm)
{
    static double data[3000];
    plait_mesh *mesh = new_mesh(comm, 1, 2);
    plait_dist dists[] = {tiled_at(mesh, 300), over_all(mesh, cut_at(mesh, 5)),
                          over_all(mesh, cut_at(mesh, 6))};
    plait_array a = numbered(dists[0]);
    plait_array b = blank(dists[1]);
    const plait_array wrap = plait_wrap(dists[2], PLAIT_DOUBLE, data, 1000);
    plait_plan *plan = NULL;
    expect_ok(plait_plan_copy(a, wrap, &plan));
    for (int i = 0; i < COUNT(dists); i++)
        plait_dist_free(&dists[i]);
    plait_mesh_free(mesh);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);

    plait_array_free(&a);
    a = blank(b.dist);
    memset(data, 0, sizeof data);
    expect_ok(plait_run(plan));
    expect_equal(misnumbered(wrap), 0);
    expect_equal(count_of(a, SENTINEL), local_size(a));
    FREE_ARRAYS(&a, &b);
    plait_plan_free(plan);
    expect_error(plait_array_check(wrap), PLAIT_ERR_ARGUMENT, "has been freed");
}

/* Against the header's words, for every window. */
static void even_slabs_follow_from_their_length(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 4);
    for (int64_t n = 1; n <= 14; n++) {
        int64_t cuts[5] = {0};
        for (int part = 0; part < 4; part++)
            cuts[part + 1] = cuts[part] + n / 4 + (part < n % 4);
        const plait_dist slabs = over_all(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, n));
        const plait_dist listed = over_all(mesh, plait_cut(mesh, PLAIT_OVER_ALL, 4, cuts, NULL));
        expect(n % 4 == 0 || plait_dist_same(slabs, listed));
        for (int64_t first = 0; first <= n; first++)
            for (int64_t end = first; end <= n; end++) {
                describe_case("rows %d to %d of %d", (int)first, (int)end, (int)n);
                const plait_dist view = plait_dist_view(slabs, first, 0, end - first, 3);
                const int64_t low = clamp64(cuts[rank_in(comm)], first, end);
                const int64_t high = clamp64(cuts[rank_in(comm) + 1], first, end);
                expect_equal(plait_local_rows(view), high - low);
                expect_equal(plait_global_row(view, high - low), -1);
                for (int64_t row = low; row < high; row++) {
                    expect_equal(owner_of(view, row - first, 0), rank_in(comm));
                    expect_equal(plait_global_row(view, row - low), row - first);
                }
            }
    }
    const plait_dist longer = over_all(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, 14));
    plait_array a = numbered(plait_dist_view(longer, 0, 0, 9, 3));
    plait_array b = blank(over_all(mesh, plait_slabs(mesh, PLAIT_OVER_ALL, 9)));
    expect(!plait_dist_same(a.dist, b.dist));
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(tilings_with_swapped_lists_differ, RANKS(2), default_settings),
        TEST(lists_with_one_hash_differ, RANKS(3), default_settings),
        TEST(meshes_with_one_hash_differ, RANKS(3), default_settings),
        TEST(a_copy_of_a_freed_array_is_refused, RANKS(2), default_settings),
        TEST(values_outlive_their_mesh, RANKS(2), default_settings),
        TEST(values_outlive_their_lists, RANKS(2), default_settings),
        TEST(lists_that_are_given_up_take_no_memory, RANKS(2), default_settings),
        TEST(arrays_and_plans_keep_what_they_need, RANKS(2), default_settings),
        TEST(even_slabs_follow_from_their_length, RANKS(4), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
