/* What an assembly promises, case by case. */
#include "support/harness.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct site {
    plait_mesh *mesh;
    plait_array a;
    plait_assembly *assembly;
} site;

/* 8 x 8 in blocks of 2. */
static site open_site(MPI_Comm comm, plait_type type)
{
    site made;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_ROW_MAJOR, &made.mesh));
    expect_ok(plait_array_create(plait_block_cyclic(made.mesh, 8, 8, 2, 2, 0, 0), type, &made.a));
    expect_ok(plait_assembly_open(made.a, &made.assembly));
    return made;
}

static void close_site(site *self)
{
    expect_ok(plait_assembly_close(self->assembly));
    plait_array_free(&self->a);
    plait_mesh_free(self->mesh);
}

static plait_indices at(int64_t index)
{
    return plait_range(index, 1);
}

static void expect_entry(plait_array a, int64_t row, int64_t col, double value)
{
    const double *const entry = plait_at(a, row, col);
    expect_that(!entry || *entry == value, "entry is %g, not %g", entry ? *entry : 0, value);
}

static void sums_repeat(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 2, 2, PLAIT_COL_MAJOR, &mesh));
    const double terms[] = {1e16, 1, -1e16, 1};
    uint64_t seed = (uint64_t)rank_in(comm);
    for (int round = 0; round < 100; round++) {
        double sum = 0;
        const plait_dist everywhere = plait_multiscalar(mesh, PLAIT_ALL, PLAIT_ALL, 1, 1);
        plait_assembly *assembly = NULL;
        expect_ok(plait_assembly_open(plait_wrap(everywhere, PLAIT_DOUBLE, &sum, 1), &assembly));
        sleep_microseconds(random_between(&seed, 0, 200));
        expect_ok(plait_assembly_add(assembly, at(0), at(0), 1, &terms[rank_in(comm)], 1));
        expect_ok(plait_assembly_close(assembly));
        expect(sum == 1); /* the first 1 is rounded away */
    }
    plait_mesh_free(mesh);
}

static void results_wait_for_the_flush(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_DOUBLE);
    double given = 1;
    double got[] = {NAN, NAN, 7};
    expect_ok(plait_assembly_get(s.assembly, at(2), at(3), 1, 0, &got[0], 1));
    expect_ok(plait_assembly_add(s.assembly, at(2), at(3), 2, &given, 1));
    given = NAN;
    expect_ok(plait_assembly_add(s.assembly, at(2), at(3), 0, &given, 1));
    expect_ok(plait_assembly_add(s.assembly, at(7), at(7), 1, &given, 1));
    /* Into one place from two holders, in the order of the calls. */
    expect_ok(plait_assembly_get(s.assembly, at(2), at(3), 1, 0, &got[1], 1));
    expect_ok(plait_assembly_get(s.assembly, at(0), at(0), 1, 3, &got[1], 1));
    expect_ok(plait_assembly_get(s.assembly, at(7), at(7), 0, 2, &got[2], 1));
    expect_entry(s.a, 2, 3, 0);
    expect(isnan(got[0]));

    expect_ok(plait_assembly_flush(s.assembly));
    expect(got[0] == 2 * size_of(comm) && got[1] == 3 * got[0] && got[2] == 14);
    got[0] = -1;
    expect_ok(plait_assembly_flush(s.assembly));
    expect_entry(s.a, 2, 3, 2 * size_of(comm));
    expect(got[0] == -1);

    expect_ok(plait_assembly_add(s.assembly, at(0), at(0), 1, &got[2], 1));
    plait_assembly_discard(s.assembly);
    s.assembly = NULL;
    expect_entry(s.a, 0, 0, 0);
    close_site(&s);
}

static void a_set_overrides_all_additions(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_DOUBLE);
    const double mine = 10 + rank_in(comm);
    const double terms[] = {1, NAN, 2};
    const plait_indices rows = plait_list(3, (int64_t[]){0, PLAIT_SKIP, 7});
    double got[] = {-1, -1, -1};
    expect_ok(plait_assembly_get(s.assembly, rows, at(5), 1, 0, got, 3));
    expect_ok(plait_assembly_set(s.assembly, at(0), at(5), 1, &mine, 1));
    for (int col = 5; col <= 6; col++)
        expect_ok(plait_assembly_add(s.assembly, rows, at(col), 1, terms, 3));
    if (rank_in(comm) == 0)
        expect_ok(plait_assembly_set(s.assembly, plait_range(0, 8), at(6), 0, NULL, 0));
    expect_error(plait_assembly_set(s.assembly, at(0), at(8), 1, &mine, 1), PLAIT_ERR_ARGUMENT,
                 "plait_assembly_set: the block has 1 columns from 8 on");
    expect_error(plait_assembly_update(s.assembly, PLAIT_MAX, &rows, &rows, 1, terms, 3),
                 PLAIT_ERR_ARGUMENT, "op must be");
    expect_ok(plait_assembly_flush(s.assembly));
    expect(got[0] == 9 + size_of(comm) && got[1] == -1 && got[2] == 2 * size_of(comm));
    expect_entry(s.a, 7, 6, 0);
    close_site(&s);
}

static void a_factor_must_fit_the_integers(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_INT32);
    const int32_t one = 1;
    expect_error(plait_assembly_add(s.assembly, at(0), at(0), 0x1p31, &one, 1), PLAIT_ERR_ARGUMENT,
                 "fits int32");
    expect_error(plait_assembly_set(s.assembly, at(0), at(0), 0x1p32, &one, 1), PLAIT_ERR_ARGUMENT,
                 "fits int32");
    close_site(&s);
}

static void expect_refusal(plait_assembly *assembly, plait_indices rows, plait_indices cols,
                           plait_scalar alpha, int64_t ld, const char *words)
{
    static double block[] = {100, 100, 100, 100};
    expect_error(plait_assembly_add(assembly, rows, cols, alpha, block, ld), PLAIT_ERR_ARGUMENT,
                 words);
    expect_error(plait_assembly_get(assembly, rows, cols, alpha, 0, block, ld), PLAIT_ERR_ARGUMENT,
                 words);
}

static void a_bad_block_is_refused_and_the_others_kept(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_DOUBLE);
    const double one = 1;
    expect_ok(plait_assembly_add(s.assembly, at(7), at(0), 1, &one, 1));
    if (rank_in(comm) == size_of(comm) - 1) {
        const plait_indices twice = plait_list(2, (int64_t[]){0, 0});
        expect_refusal(s.assembly, plait_range(7, 2), at(0), 1, 2, "2 rows from 7 on");
        expect_refusal(s.assembly, at(7), at(-1), 1, 1, "columns from -1 on");
        expect_refusal(s.assembly, plait_range(INT64_MAX, INT64_MAX), at(0), 1, 1, "rows from");
        expect_refusal(s.assembly, plait_range(0, -1), at(0), 1, 1, "has -1 rows");
        expect_refusal(s.assembly, at(7), plait_list(2, (int64_t[]){0, 8}), 1, 1,
                       "entry 1 of the list of columns is 8");
        expect_refusal(s.assembly, (plait_indices){INT64_MIN, 1, &(int64_t){INT64_MIN}, true},
                       at(0), 1, 1, "entry 0 of the list of rows");
        expect_refusal(s.assembly, plait_list(1, NULL), at(0), 1, 1, "the list of rows is NULL");
        expect_refusal(s.assembly, twice, at(0), 1, 1, "ld is 1");
        expect_refusal(s.assembly, at(7), twice, 1, INT64_MAX, "larger than any memory");
        expect_refusal(s.assembly, at(7), at(0), I, 1, "alpha is");
        expect_refusal(NULL, at(7), at(0), 1, 1, "assembly is NULL");
        expect_error(plait_assembly_add(s.assembly, at(7), at(0), 1, NULL, 1), PLAIT_ERR_ARGUMENT,
                     "block is NULL");
        expect_error(plait_assembly_get(s.assembly, at(7), at(0), 1, I, &(double){0}, 1),
                     PLAIT_ERR_ARGUMENT, "beta is");
        expect_ok(plait_assembly_add(s.assembly, plait_list(0, NULL), at(0), 1, NULL, 0));
    }
    expect_ok(plait_assembly_add(s.assembly, at(7), at(0), 1, &one, 1));
    expect_ok(plait_assembly_flush(s.assembly));
    expect_entry(s.a, 7, 0, 2 * size_of(comm));
    expect_entry(s.a, 0, 0, 0);
    close_site(&s);
}

static void one_wrong_rank_fails_all(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_DOUBLE);
    const bool odd = rank_in(comm) == 2;
    plait_assembly *other = s.assembly;
    expect_common_error(comm, plait_assembly_open(plait_rows(s.a, 0, 8 + odd), &other),
                        PLAIT_ERR_ARGUMENT, "a: the view has 9 rows");
    expect(other == NULL);
    expect_common_error(comm, plait_assembly_open(plait_rows(s.a, 0, 7 + odd), &other),
                        PLAIT_ERR_MISMATCH, "the number of rows");
    expect_common_error(comm, plait_assembly_open(s.a, odd ? NULL : &other), PLAIT_ERR_ARGUMENT,
                        "assembly is NULL");
    expect_common_error(comm,
                        plait_assembly_open(plait_wrap(s.a.dist, PLAIT_BYTE, s.a.data, 8), &other),
                        PLAIT_ERR_ARGUMENT, "bytes");
    expect_error(plait_assembly_open_with(s.a, NULL, &other), PLAIT_ERR_ARGUMENT, "NULL");
    expect_error(plait_assembly_flush(NULL), PLAIT_ERR_ARGUMENT, "NULL");

    const double one = 1;
    expect_ok(plait_assembly_open(plait_transposed(s.a), &other));
    expect_ok(plait_assembly_add(s.assembly, at(1), at(6), 1, &one, 1));
    expect_common_error(comm, plait_assembly_flush(odd ? other : s.assembly), PLAIT_ERR_MISMATCH,
                        "disagree");
    expect_entry(s.a, 1, 6, 0);
    expect_ok(plait_assembly_flush(s.assembly));
    expect_entry(s.a, 1, 6, 4);
    expect_ok(plait_assembly_close(other));

    /* One rank's const memory protects the whole array. */
    const plait_array partly = odd ? plait_wrap_const(s.a.dist, s.a.type, s.a.data, 4) : s.a;
    expect_ok(plait_assembly_open(partly, &other));
    expect_error(plait_assembly_add(other, at(0), at(0), 1, &one, 1), PLAIT_ERR_ARGUMENT, "const");
    expect_ok(plait_assembly_close(other));
    close_site(&s);
}

static void an_adjoint_is_read_conjugated(MPI_Comm comm)
{
    site s = open_site(comm, PLAIT_COMPLEX_DOUBLE);
    double complex value = 1 + 2 * I;
    if (rank_in(comm) == 0)
        expect_ok(plait_assembly_add(s.assembly, at(2), at(5), I, &value, 1));
    expect_ok(plait_assembly_close(s.assembly));
    expect_ok(plait_assembly_open(plait_adjoint(s.a), &s.assembly));
    expect_error(plait_assembly_add(s.assembly, at(0), at(0), 1, &value, 1), PLAIT_ERR_ARGUMENT,
                 "conjugated");
    expect_ok(plait_assembly_get(s.assembly, at(5), at(2), 2, 0, &value, 1));
    close_site(&s);
    expect(value == -4 - 2 * I);
}

static void the_users_tiles_and_outsiders(MPI_Comm comm)
{
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create_on(comm, 1, 2, PLAIT_COL_MAJOR, (int[]){2, 0}, &mesh));
    double by_rows[] = {0, 0, -1, 0, 0, -1};
    double by_cols[] = {0, 0};
    const plait_dist dist =
        plait_tiled(mesh, 1, (int64_t[]){0, 2}, 2, (int64_t[]){0, 2, 3}, (int[]){0, 1});
    const plait_tile tiles[] = {{by_rows, 3, 1}, {by_cols, 1, 2}};
    plait_assembly *assembly = NULL;
    expect_ok(plait_assembly_open(plait_wrap_tiles(dist, PLAIT_DOUBLE, tiles), &assembly));
    plait_mesh_free(mesh); /* the assembly keeps it */
    if (rank_in(comm) == 1)
        expect_refusal(assembly, at(0), at(0), 1, 1, "plait_assembly_open_with");
    else
        expect_ok(plait_assembly_add(assembly, plait_range(0, 2), plait_range(0, 3), 0.5,
                                     (double[]){1, 2, 3, 4, 5, 6}, 2));
    expect_ok(plait_assembly_close(assembly));
    if (rank_in(comm) == 2)
        expect(memcmp(by_rows, (double[]){1, 3, -1, 2, 4, -1}, sizeof by_rows) == 0);
    if (rank_in(comm) == 0)
        expect(by_cols[0] == 5 && by_cols[1] == 6);
}

/* Only the few pages that are touched take memory. */
static void *address_space(size_t bytes)
{
    void *const made = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return expect(made != MAP_FAILED) ? made : NULL;
}

static void local_indices_pass_32_bits(MPI_Comm comm)
{
    const int64_t far = INT64_C(1) << 32U;
    const size_t bytes = (size_t)(far + 8) * sizeof(int32_t);
    int32_t *const share = address_space(bytes);
    if (!share)
        return;
    plait_mesh *mesh = NULL;
    plait_assembly *assembly = NULL;
    expect_ok(plait_mesh_create(comm, 1, 1, PLAIT_COL_MAJOR, &mesh));
    expect_ok(plait_assembly_open(
        plait_wrap(plait_multiscalar(mesh, 0, 0, far + 8, 1), PLAIT_INT32, share, far + 8),
        &assembly));
    const plait_indices rows = plait_list(4, (int64_t[]){far + 1, 1, far - 1, far});
    int32_t values[] = {1, 2, 3, 4};
    expect_ok(plait_assembly_add(assembly, rows, at(0), 1, values, 4));
    expect_ok(plait_assembly_get(assembly, plait_range(far - 2, 4), at(0), 1, 0, values, 4));
    expect_ok(plait_assembly_close(assembly));
    expect(share[1] == 2 && memcmp(values, (int32_t[]){0, 3, 4, 1}, sizeof values) == 0);
    plait_mesh_free(mesh);
    munmap(share, bytes);
}

/* A small block's entries carry their places in 32 bits, if those are enough for the last. */
static void the_last_entry_of_a_vast_share(MPI_Comm comm)
{
    const int64_t side = 1 << 16;
    const size_t bytes = (size_t)(side * side) * sizeof(int32_t);
    int32_t *const share = address_space(bytes);
    plait_mesh *mesh = NULL;
    expect_ok(plait_mesh_create(comm, 1, 1, PLAIT_COL_MAJOR, &mesh));
    for (int64_t cols = side - 1; share && cols <= side; cols++) {
        plait_assembly *assembly = NULL;
        expect_ok(plait_assembly_open(
            plait_wrap(plait_multiscalar(mesh, 0, 0, side, cols), PLAIT_INT32, share, side),
            &assembly));
        expect_ok(plait_assembly_add(assembly, at(side - 1), at(cols - 1), 1, &(int32_t){7}, 1));
        expect_ok(plait_assembly_close(assembly));
        expect_equal(share[side * cols - 1], 7);
    }
    plait_mesh_free(mesh);
    munmap(share, bytes);
}

/* Blocks that stay with one holder, as most do, among others that do not or are refused. */
static void a_band_of_small_blocks(MPI_Comm comm)
{
    enum { LENGTH = 200000 };
    plait_mesh *mesh = NULL;
    plait_array a;
    plait_assembly *assembly = NULL;
    expect_ok(plait_mesh_create(comm, 0, 1, PLAIT_COL_MAJOR, &mesh));
    expect_ok(
        plait_array_create(plait_block_cyclic(mesh, LENGTH, 1, 1000, 1, 1, 0), PLAIT_DOUBLE, &a));
    /* The second assembly writes into the memory that the first has left. */
    for (int turn = 1; turn <= 2; turn++) {
        expect_ok(plait_assembly_open(a, &assembly));
        int refused = 0;
        for (int64_t i = 0; i < LENGTH; i++) {
            const int64_t ld = i == 500 ? 1 : i == 600 ? INT64_MAX : 2;
            const plait_indices rows = plait_list(2, (int64_t[]){i, i + 1});
            const double block[] = {(double)i, 0.5};
            if (ld != 2 || i == 700)
                expect_equal(plait_assembly_add(assembly, rows, at(i == 700), 1, block, ld),
                             PLAIT_ERR_ARGUMENT);
            refused += plait_assembly_add(assembly, rows, at(0), 1, block, 2) != PLAIT_OK;
        }
        expect_equal(refused, 1);
        expect_ok(plait_assembly_close(assembly));
        for (int64_t i = 0; i < LENGTH; i += i < 3000 || i > LENGTH - 100 ? 1 : 97)
            expect_entry(a, i, 0,
                         turn * size_of(comm) * ((i < LENGTH - 1) * (double)i + (i > 0) * 0.5));
    }
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

static void a_whole_matrix_from_one_rank_to_another(MPI_Comm comm)
{
    enum { ROWS = 1100, COLS = 1030 };
    plait_mesh *mesh = NULL;
    plait_array a;
    plait_assembly *assembly = NULL;
    expect_ok(plait_mesh_create(comm, 0, 0, PLAIT_COL_MAJOR, &mesh));
    expect_ok(
        plait_array_create(plait_block_cyclic(mesh, ROWS, COLS, 33, 70, 1, 0), PLAIT_DOUBLE, &a));
    double *const whole = allocate(ROWS * COLS, sizeof *whole);
    const plait_indices rows = plait_range(0, ROWS);
    const plait_indices cols = plait_range(0, COLS);
    expect_ok(plait_assembly_open(a, &assembly));
    for (int i = 0; rank_in(comm) == 1 && i < ROWS * COLS; i++)
        whole[i] = i;
    if (rank_in(comm) == 1)
        expect_ok(plait_assembly_add(assembly, rows, cols, 1, whole, ROWS));
    if (rank_in(comm) == 2)
        expect_ok(plait_assembly_get(assembly, rows, cols, 1, 0, whole, ROWS));
    expect_ok(plait_assembly_close(assembly));
    int wrong = 0;
    for (int i = 0; rank_in(comm) == 2 && i < ROWS * COLS; i++)
        wrong += whole[i] != i;
    expect_equal(wrong, 0);
    expect_entry(a, 1099, 1029, ROWS * COLS - 1);
    free(whole);
    plait_array_free(&a);
    plait_mesh_free(mesh);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(sums_repeat, RANKS(4), every_transport),
        TEST(results_wait_for_the_flush, RANKS(1) | RANKS(6), every_transport),
        TEST(a_set_overrides_all_additions, RANKS(4), every_transport),
        TEST(a_factor_must_fit_the_integers, RANKS(1), default_settings),
        TEST(a_bad_block_is_refused_and_the_others_kept, RANKS(3), default_settings),
        TEST(one_wrong_rank_fails_all, RANKS(4), every_transport),
        TEST(an_adjoint_is_read_conjugated, RANKS(2), default_settings),
        TEST(the_users_tiles_and_outsiders, RANKS(3), default_settings),
        TEST(local_indices_pass_32_bits, RANKS(1), default_settings),
        TEST(the_last_entry_of_a_vast_share, RANKS(1), default_settings),
        TEST(a_band_of_small_blocks, RANKS(2), default_settings),
        TEST(a_whole_matrix_from_one_rank_to_another, RANKS(4), every_transport)};
    return test_main(argc, argv, tests, COUNT(tests));
}
