/* Storage, views, and the calls that fill, search and print an array. */
#include "oracle/numbered.h"
#include "oracle/seeds.h"
#include "oracle/stores.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* ---- Any view of any layout ------------------------------------------------------------ */

static uint64_t mark_of(int64_t row, int64_t col)
{
    uint64_t state = (uint64_t)(row * 1000 + col);
    return random_bits(&state);
}

static void set_mark(int64_t row, int64_t col, void *entry, void *type)
{
    store_number(number_from_bits(*(const plait_type *)type, mark_of(row, col)), entry);
}

static void expect_addresses_and_fills(store *s, const model_view *view)
{
    plait_array a = view_of(s->array, view);
    model_view untrimmed = plain_view(view->rows, view->cols);
    for (int by_function = 0; by_function < 2; by_function++) {
        int64_t held = 0;
        for (int64_t j = 0; j < s->cols.count; j++)
            for (int64_t i = 0; i < s->rows.count; i++) {
                indices seen = to_view(view, (indices){s->rows.global[i], s->cols.global[j]});
                const char *entry = store_entry(s, i, j);
                if (!entry || !view_has(view, seen))
                    continue;
                held++;
                expect(plait_at(a, seen.row, seen.col) == entry);
                expect(
                    is_among(s->layout->mesh->me, plait_locate(a.dist, seen.row, seen.col).owner));
                store_number(by_function ? number_from_bits(s->type, mark_of(seen.row, seen.col))
                                         : number_from_scalar(s->type, 42),
                             in_image(s, entry));
            }
        for (indices seen = {-1, 0}; seen.row <= view->rows; seen.row++)
            for (seen.col = -1; seen.col <= view->cols; seen.col++)
                if (view_has(view, seen) || !view_has(&untrimmed, seen))
                    held -= plait_at(a, seen.row, seen.col) != NULL;
        expect_equal(held, 0);
        expect_ok(by_function ? plait_fill_with(a, set_mark, &s->type) : plait_fill(a, 42));
        expect_image(s, false);
    }
}

static void expect_largest(const store *s, const model_view *view)
{
    plait_entry want = {-1, -1, 0, 0};
    for (indices seen = {0, 0}; seen.col < view->cols; seen.col++)
        for (seen.row = 0; seen.row < view->rows; seen.row++) {
            indices at = to_array(view, seen);
            number x = converted(initial_value(s, at.row, at.col, s->layout->mesh->me),
                                 PLAIT_COMPLEX_DOUBLE);
            double magnitude = hypot(x.re, x.im);
            if (view_has(view, seen) && (want.row < 0 || magnitude > want.magnitude))
                want =
                    (plait_entry){seen.row, seen.col,
                                  plait_complex(x.re, view->conjugated ? -x.im : x.im), magnitude};
        }
    plait_entry got = {0};
    expect_ok(plait_find_largest(view_of(s->array, view), &got));
    if (s->layout->mesh->me.row == PLAIT_NONE)
        return;
    expect_equal(got.row, want.row);
    expect_equal(got.col, want.col);
    expect(got.value == want.value);
    expect(fabs(got.magnitude - want.magnitude) <= 1e-6 * want.magnitude);
}

static void check_array(MPI_Comm comm, uint64_t seed, const void *context)
{
    (void)context;
    uint64_t random = seed;
    model_mesh mesh = random_mesh(&random, comm, !one_in(&random, 3));
    int64_t length = random_between(&random, 0, 20);
    model_view view = plain_view(length, pick(&random, 20));
    view.transposed = one_in(&random, 2);
    view.window_last = one_in(&random, 2);
    view.diagonal = one_in(&random, 5);
    if (view.diagonal)
        *(view.transposed ? &view.rows : &view.cols) = 1;
    view.top = pick(&random, 5);
    view.left = pick(&random, 5);
    trim_randomly(&random, &view);
    model_template t = random_template(&random);
    model_layout layout =
        random_layout(&random, (layout_kind)(seed % LAYOUT_KINDS), &mesh, t, 25, 25);
    store s = {.layout = &layout, .allocated = one_in(&random, 3), .equal_duplicates = true};
    s.type = (plait_type)random_between(&random, PLAIT_FLOAT, PLAIT_BYTE);
    char name[NAME_SIZE] = "";
    append_view(name, &view);
    describe_case("SEED=%" PRIu64 ": %s of %s %s", seed, name, plait_type_name(s.type),
                  layout.name);

    store_open(&s, seed + (uint64_t)rank_in(comm));
    if (s.allocated)
        expect_image(&s, false); /* which is all zeros */
    store_fill(&s, seed);
    view.conjugated = one_in(&random, 2);
    if (s.type != PLAIT_BYTE)
        expect_largest(&s, &view);
    view.conjugated = false;
    expect_addresses_and_fills(&s, &view);
    store_close(&s);
    layout_free(&layout);
    plait_mesh_free(mesh.handle);
}

static void views_find_their_entries(MPI_Comm comm)
{
    for_seeds(comm, 15 * LAYOUT_KINDS, check_array, NULL);
}

/* ---- Worked cases ---------------------------------------------------------------------- */

static void expect_window(plait_array a, plait_array part, indices corner, indices shape)
{
    expect_ok(plait_array_check(part));
    expect_equal(part.dist.rows, shape.row);
    expect_equal(part.dist.cols, shape.col);
    for (int64_t i = 0; i < shape.row; i++)
        for (int64_t j = 0; j < shape.col; j++)
            expect(plait_at(part, i, j) == plait_at(a, corner.row + i, corner.col + j));
}

static void splits_cover_the_array(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 11, 8, 2));
    plait_quadrants q = plait_split(a, 3, 5);
    expect_window(a, q.top_left, (indices){0, 0}, (indices){3, 5});
    expect_window(a, q.top_right, (indices){0, 5}, (indices){3, 3});
    expect_window(a, q.bottom_left, (indices){3, 0}, (indices){8, 5});
    expect_window(a, q.bottom_right, (indices){3, 5}, (indices){8, 3});
    for (int64_t k = 0; k < 8; k += 3) {
        plait_blocks p = plait_partition(a, k, 3);
        const plait_array parts[3][3] = {
            {p.a00, p.a01, p.a02}, {p.a10, p.a11, p.a12}, {p.a20, p.a21, p.a22}};
        const int64_t rows[] = {0, k, k < 6 ? k + 3 : 8, 11};
        const int64_t cols[] = {0, k, rows[2], 8};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++)
                expect_window(a, parts[i][j], (indices){rows[i], cols[j]},
                              (indices){rows[i + 1] - rows[i], cols[j + 1] - cols[j]});
    }
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

static void traits_follow_views(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 1);
    const double data[2 * 16] = {0};
    plait_array a = plait_wrap_const(in_blocks(mesh, 4, 4, 2), PLAIT_COMPLEX_DOUBLE, data, 4);
    plait_traits plain = plait_array_traits(a);
    expect(plain.read_only && !plain.conjugated && !plain.trapezoid);
    plait_traits band = plait_array_traits(plait_adjoint(plait_lower(plait_upper(a, -1), 2)));
    expect(band.conjugated && band.trapezoid);
    expect_equal(band.lowest, -2);
    expect_equal(band.highest, 1);
    expect(!plait_array_traits(plait_conjugated(plait_adjoint(a))).conjugated);
    expect(!plait_array_traits(plait_view(plait_upper(a, 0), 0, 2, 2, 2)).trapezoid);
    plait_mesh_free(mesh);
}

static void only_owners_are_freed(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 400, 400, 8));
    plait_array whole_view = plait_view(a, 0, 0, 400, 400);
    plait_array flipped = plait_transposed(a);
    plait_array wrap = plait_wrap(a.dist, a.type, a.data, a.col_stride);
    plait_array failed;
    expect_common_error(
        comm, plait_array_create(in_blocks(mesh, 1 << 22, 1 << 22, 8), PLAIT_DOUBLE, &failed),
        PLAIT_ERR_MEMORY, "");
    FREE_ARRAYS(&whole_view, &flipped, &wrap, &failed);
    expect_equal(misnumbered(a), 0);
    FREE_ARRAYS(&a, &a);
    plait_array_free(NULL);
    plait_mesh_free(mesh);
}

static void tiles_can_be_allocated(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_dist tiles = plait_tiled(mesh, 3, (int64_t[]){0, 100, 100, 500}, 2,
                                   (int64_t[]){0, 301, 400}, (int[]){2, 1, 0, 0, 1, 2});
    static const int64_t entries[] = {400 * 301 + 100 * 99, 0, 100 * 301 + 400 * 99};
    plait_array a = numbered(in_blocks(mesh, 500, 400, 7));
    plait_array b = blank(tiles);
    expect_equal(count_of(b, SENTINEL), entries[rank_in(comm)]);
    expect_ok(plait_copy(a, b));
    expect_equal(misnumbered(b), 0);
    expect_ok(plait_fill(a, SENTINEL));
    expect_ok(plait_copy(b, a));
    expect_equal(misnumbered(a), 0);
    FREE_ARRAYS(&a, &b);
    plait_mesh_free(mesh);
}

static void set(plait_array a, int64_t row, int64_t col, double value)
{
    double *entry = plait_at(a, row, col);
    if (entry)
        *entry = value;
}

static void largest_of_equals_and_nans(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = blank(in_blocks(mesh, 6, 6, 1));
    plait_entry found = {0};
    set(a, 0, 4, 9);
    set(a, 5, 1, -9);
    expect_ok(plait_find_largest(a, &found));
    expect(found.row == 5 && found.col == 1 && found.value == -9 && found.magnitude == 9);
    set(a, 0, 0, INFINITY);
    set(a, 3, 5, NAN);
    set(a, 4, 5, NAN);
    expect_ok(plait_find_largest(a, &found));
    expect(found.row == 3 && found.col == 5 && isnan(found.magnitude));

    /* As doubles, these would all be equal. */
    const int64_t wholes[] = {INT64_MAX - 1, INT64_MAX, INT64_MIN, INT64_MAX};
    plait_dist four = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 4, 1);
    expect_ok(plait_find_largest(plait_wrap_const(four, PLAIT_INT64, wholes, 4), &found));
    expect_equal(found.row, 2);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

/* Compares word by word: how the columns are padded is free. */
static void expect_printed(plait_array a, const char *want)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    expect_ok(plait_print(a, stream));
    fclose(stream);
    char *end = text;
    for (const char *c = text; *c; c++)
        if (*c != ' ' || (end > text && end[-1] != ' ' && end[-1] != '\n'))
            *end++ = *c;
    *end = '\0';
    expect_text(text, plait_mesh_rank(a.dist.mesh) == 0 ? want : "");
    free(text);
}

static void printing(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 0, 0);
    plait_array a = numbered(in_blocks(mesh, 3, 4, 1));
    expect_printed(a, "0 3 6 9\n1 4 7 10\n2 5 8 11\n");
    expect_printed(plait_upper(plait_transposed(a), 0), "0 1 2\n. 4 5\n. . 8\n. . .\n");
    expect_printed(plait_diagonal(a, 1), "3\n7\n11\n");
    expect_printed(plait_rows(a, 1, 0), "");
    set(a, 2, 3, 0.1 + 0.2);
    expect_printed(plait_view(a, 2, 3, 1, 1), "0.30000000000000004\n");

    plait_dist one = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
    expect_printed(
        plait_conjugated(plait_wrap_const(one, PLAIT_COMPLEX_FLOAT, (float[]){0.1F, 2}, 1)),
        "0.100000001-2i\n");
    expect_printed(plait_wrap_const(one, PLAIT_INT64, &(int64_t){INT64_MAX}, 1),
                   "9223372036854775807\n");
    expect_printed(plait_wrap_const(one, PLAIT_BYTE, &(uint8_t){200}, 1), "200\n");
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

static void bad_arrays_are_refused(MPI_Comm comm)
{
    plait_mesh *mesh = new_mesh(comm, 1, 1);
    plait_dist dist = in_blocks(mesh, 3, 4, 2);
    int32_t data[12] = {0};
    plait_array a = plait_wrap(dist, PLAIT_INT32, data, 3);
    const plait_status wrong = PLAIT_ERR_ARGUMENT;
    expect_error(plait_array_check(plait_wrap(dist, PLAIT_INT32, data, 2)), wrong, "ld is 2");
    expect_error(plait_array_check(plait_wrap_row_major(dist, PLAIT_INT32, data, 3)), wrong,
                 "ld is 3");
    expect_error(plait_array_check(plait_wrap(dist, PLAIT_INT32, NULL, 3)), wrong, "NULL");
    expect_error(plait_array_check(plait_wrap(dist, (plait_type)PLAIT_SUM, data, 3)), wrong,
                 "type");
    expect_error(plait_array_check(plait_transposed(plait_cols(a, 2, 3))), wrong, "3 columns");
    expect_error(plait_array_check(plait_split(a, 4, 0).bottom_right), wrong, "4");
    expect_error(plait_array_check(plait_partition(a, 5, 1).a00), wrong, "5");
    plait_dist tiled = plait_tiled(mesh, 1, (int64_t[]){0, 3}, 1, (int64_t[]){0, 4}, (int[]){0});
    expect_error(plait_array_check(plait_wrap(tiled, PLAIT_INT32, data, 3)), wrong,
                 "plait_wrap_tiles");
    expect_error(plait_array_check(plait_wrap_tiles(dist, PLAIT_INT32, &(plait_tile){data, 1, 3})),
                 wrong, "plait_tiled");
    expect_error(plait_array_check(plait_wrap_tiles(tiled, PLAIT_INT32, &(plait_tile){data, 1, 2})),
                 wrong, "tiles[0]");
    expect_error(plait_fill(a, 0.5), wrong, "whole");
    expect_error(plait_fill(a, 3e9), wrong, "int32");
    expect_error(plait_fill(a, plait_complex(1, 1)), wrong, "complex");
    expect_error(plait_fill(plait_wrap_const(dist, PLAIT_INT32, data, 3), 1), wrong, "const");
    expect_error(plait_fill_with(a, NULL, NULL), wrong, "NULL");
    for (int i = 0; i < COUNT(data); i++)
        expect_equal(data[i], 0);
    for (plait_type type = PLAIT_FLOAT; type <= PLAIT_BYTE; type++)
        expect_equal(plait_type_size(type), bytes_in(type));
    expect_equal(plait_type_size((plait_type)0), 0);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(views_find_their_entries, USUAL_RANKS, default_settings),
        TEST(splits_cover_the_array, RANKS(1) | RANKS(6), default_settings),
        TEST(traits_follow_views, RANKS(1), default_settings),
        TEST(only_owners_are_freed, RANKS(2), every_transport),
        TEST(tiles_can_be_allocated, RANKS(3), every_transport),
        TEST(largest_of_equals_and_nans, RANKS(1) | RANKS(6), every_transport),
        TEST(printing, RANKS(1) | RANKS(6), default_settings),
        TEST(bad_arrays_are_refused, RANKS(1), default_settings),
    };
    return test_main(argc, argv, tests, COUNT(tests));
}
