/* Seeded calls to the stand-in and to the original, which must leave the same behind. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { GRID_SETS = 12, CALLS_PER_SET = 15 };

static char draw_letter(const char *letters, uint64_t *seed)
{
    return letters[random_between(seed, 0, (int64_t)strlen(letters) - 1)];
}

static int draw_size(uint64_t *seed)
{
    return (int)random_between(seed, 0, random_between(seed, 0, 5) ? 30 : 200);
}

static void expect_no_complaint(void)
{
    const complaint c = take_complaint();
    expect_that(c.info == 0, "%s complains: %s", c.routine, c.text);
}

/* ---- p?gemr2d and p?trmr2d ---- */

typedef struct copy_call {
    char uplo, diag; /* uplo is 'A' for all of the matrix */
    bool by_c_name;
    int m, n, context;
} copy_call;

static void call_copy(library from, copy_call c, const test_matrix *a, const test_matrix *b)
{
    if (c.uplo == 'A' && !c.by_c_name)
        redistribute(from, c.m, c.n, a, b, c.context);
    else if (c.uplo == 'A')
        find_routine(from, "Cp?gemr2d", a->letter)
            .c_gemr2d(c.m, c.n, a->data, a->rows.start, a->cols.start, a->descriptor, b->data,
                      b->rows.start, b->cols.start, b->descriptor, c.context);
    else if (c.by_c_name)
        find_routine(from, "Cp?trmr2d", a->letter)
            .c_trmr2d(&c.uplo, &c.diag, c.m, c.n, a->data, a->rows.start, a->cols.start,
                      a->descriptor, b->data, b->rows.start, b->cols.start, b->descriptor,
                      c.context);
    else
        find_routine(from, "p?trmr2d_", a->letter)
            .trmr2d(&c.uplo, &c.diag, &c.m, &c.n, a->data, &a->rows.start, &a->cols.start,
                    a->descriptor, b->data, &b->rows.start, &b->cols.start, b->descriptor,
                    &c.context);
}

static void compare_one_copy(int from, int to, int host, uint64_t *seed)
{
    const uint64_t first_seed = *seed;
    const char letter = draw_letter("sdczi", seed);
    copy_call call = {.context = host};
    call.uplo = draw_letter("AAAAULul", seed);
    call.diag = draw_letter("NUnu", seed);
    call.by_c_name = random_between(seed, 0, 1);
    call.m = draw_size(seed);
    call.n = draw_size(seed);
    describe_case("seed %llu: %c, uplo %c, diag %c, %d x %d", (unsigned long long)first_seed,
                  letter, call.uplo, call.diag, call.m, call.n);

    const test_matrix a = draw_matrix(letter, from, call.m, call.n, PLAIN, seed);
    const test_matrix b = draw_matrix(letter, to, call.m, call.n, PLAIN, seed);
    fill_matrix(&a, ANY_BITS, 1);
    fill_matrix(&b, ANY_BITS, 2);
    const test_matrix source = clone_matrix(&a);
    const test_matrix expected = clone_matrix(&b);
    call_copy(ORIGINAL, call, &source, &expected);
    call_copy(STAND_IN, call, &a, &b);
    expect_no_complaint();
    expect(same_bits(&b, &expected));
    expect(same_bits(&a, &source));
    free(a.data), free(b.data), free(source.data), free(expected.data);
}

/* The grids are equal, overlapping or disjoint, and their numbers are reused from set to set. */
static void copies_match_bit_for_bit(MPI_Comm comm)
{
    uint64_t seed = 100 + (uint64_t)size_of(comm);
    for (int set = 0; set < GRID_SETS && !any_failed(comm); set++) {
        int grids[3];
        for (int i = 0; i < 3; i++)
            grids[i] = draw_grid(comm, i == 0 ? ALL_RANKS : SOME_RANKS, &seed);
        for (int i = 0; i < CALLS_PER_SET; i++) {
            const int from = grids[random_between(&seed, 0, 2)];
            const int to = grids[random_between(&seed, 0, 2)];
            compare_one_copy(from, to, grids[0], &seed);
        }
        for (int i = 0; i < 3; i++)
            free_grid(grids[i]);
    }
}

/* The stand-in remembers its latest calls. These differ from each other in one argument at a time,
 * and always use the same memory. */
static void similar_calls_are_told_apart(MPI_Comm comm)
{
    enum { TYPE, GRID, M, N, ROW, COL, ROW_BLOCK, COL_BLOCK, SOURCE, PADDING, CHOICES };
    enum { SIZE = 7, CALLS = 120 };
    static double memory[2][SIZE * (SIZE + 1)];
    const int grids[] = {make_grid(comm, 2, 2, NULL), make_grid(comm, 2, 2, (int[]){3, 1, 0, 2})};
    int chosen[2][CHOICES] = {{0}};
    uint64_t seed = 3;
    for (int call = 0; call < CALLS; call++) {
        describe_case("call %d", call);
        chosen[random_between(&seed, 0, 1)][random_between(&seed, 0, CHOICES - 1)] ^= 1;
        test_matrix made[2];
        test_matrix moved[2];
        for (int i = 0; i < 2; i++) {
            const int *c = chosen[i];
            const extent rows = {SIZE, 1 + c[ROW_BLOCK], 1 + c[ROW_BLOCK], c[SOURCE], 1 + c[ROW]};
            const extent cols = {SIZE, 2 + c[COL_BLOCK], 2 + c[COL_BLOCK], 0, 1 + c[COL]};
            moved[i] = made[i] =
                make_matrix("sd"[chosen[0][TYPE]], grids[c[GRID]], rows, cols, c[PADDING]);
            fill_matrix(&made[i], ANY_BITS, (uint64_t)i);
            moved[i].data = memcpy(memory[i], made[i].data, made[i].bytes);
        }
        const int m = SIZE - 1 - chosen[0][M];
        const int n = SIZE - 1 - chosen[0][N];
        redistribute(ORIGINAL, m, n, &made[0], &made[1], grids[0]);
        redistribute(STAND_IN, m, n, &moved[0], &moved[1], grids[0]);
        expect_no_complaint();
        expect(same_bits(&moved[1], &made[1]));
        free(made[0].data), free(made[1].data);
    }
    free_grid(grids[0]), free_grid(grids[1]);
}

/* ---- p?geadd, p?tradd and p?tran ---- */

typedef union scalar {
    float floats[2];
    double doubles[2];
} scalar;

static scalar make_scalar(char letter, const double parts[2])
{
    if (letter == 'd' || letter == 'z')
        return (scalar){.doubles = {parts[0], parts[1]}};
    return (scalar){.floats = {(float)parts[0], (float)parts[1]}};
}

typedef struct add_call {
    enum { GEADD, TRADD, TRAN } routine;
    char uplo, trans;
    int m, n;
    scalar alpha, beta;
} add_call;

static void call_add(library from, const add_call *k, const test_matrix *a, const test_matrix *c)
{
    const bool real = a->letter == 's' || a->letter == 'd';
    const char *transpose = real ? "p?tran_" : k->trans == 'C' ? "p?tranc_" : "p?tranu_";
    if (k->routine == GEADD)
        find_routine(from, "p?geadd_", a->letter)
            .geadd(&k->trans, &k->m, &k->n, &k->alpha, a->data, &a->rows.start, &a->cols.start,
                   a->descriptor, &k->beta, c->data, &c->rows.start, &c->cols.start, c->descriptor);
    else if (k->routine == TRADD)
        find_routine(from, "p?tradd_", a->letter)
            .tradd(&k->uplo, &k->trans, &k->m, &k->n, &k->alpha, a->data, &a->rows.start,
                   &a->cols.start, a->descriptor, &k->beta, c->data, &c->rows.start, &c->cols.start,
                   c->descriptor);
    else
        find_routine(from, transpose, a->letter)
            .tran(&k->m, &k->n, &k->alpha, a->data, &a->rows.start, &a->cols.start, a->descriptor,
                  &k->beta, c->data, &c->rows.start, &c->cols.start, c->descriptor);
}

/* By a few blocks, which often leaves each entry on its rank. */
static extent moved(extent e, uint64_t *seed)
{
    static const int blocks[] = {0, 0, 6, 12, 1};
    const int distance = e.block * blocks[random_between(seed, 0, COUNT(blocks) - 1)];
    e.start += distance;
    e.length += distance;
    return e;
}

/* Draws a call and its filled operands. With these factors and entries, no sum is rounded. */
static add_call draw_add(int context, test_matrix *a, test_matrix *c, uint64_t *seed)
{
    static const double factors[][2] = {{0, 0}, {1, 0}, {1, 0}, {-1, 0}, {2.5, 0}, {-3, 0.5}};
    const uint64_t first_seed = *seed;
    const char letter = draw_letter("sdcz", seed);
    const double *alpha = factors[random_between(seed, 0, COUNT(factors) - 1)];
    const double *beta = factors[random_between(seed, 0, 1) * random_between(seed, 1, 5)];
    add_call k = {.alpha = make_scalar(letter, alpha), .beta = make_scalar(letter, beta)};
    k.routine = (unsigned)random_between(seed, GEADD, TRAN);
    k.uplo = draw_letter("ULul", seed);
    k.trans = draw_letter(k.routine == TRAN ? "TC" : "NnTtCc", seed);
    k.m = draw_size(seed);
    k.n = draw_size(seed);
    describe_case("seed %llu: %c, routine %d, uplo %c, trans %c, %d x %d, alpha %g, beta %g",
                  (unsigned long long)first_seed, letter, k.routine, k.uplo, k.trans, k.m, k.n,
                  alpha[0], beta[0]);

    const bool straight = k.trans == 'N' || k.trans == 'n';
    *a = draw_matrix(letter, context, straight ? k.m : k.n, straight ? k.n : k.m, ANY_DESCRIPTOR,
                     seed);
    *c = draw_matrix(letter, context, k.m, k.n, ANY_DESCRIPTOR, seed);
    if (straight && random_between(seed, 0, 1)) {
        free(c->data);
        *c = make_matrix(letter, context, moved(a->rows, seed), moved(a->cols, seed), 2);
    }
    fill_matrix(a, alpha[0] == 0 ? NOT_NUMBERS : SMALL_NUMBERS, 1);
    fill_matrix(c, beta[0] == 0 ? NOT_NUMBERS : SMALL_NUMBERS, 2);
    return k;
}

/* Ranks outside the grid do not call. */
static void adds_match(MPI_Comm comm)
{
    uint64_t seed = 200 + (uint64_t)size_of(comm);
    for (int set = 0; set < GRID_SETS && !any_failed(comm); set++) {
        const int context = draw_grid(comm, SOME_RANKS, &seed);
        uint64_t members_seed = random_bits(&seed);
        for (int i = 0; i < 2 * CALLS_PER_SET && context >= 0; i++) {
            test_matrix a, c;
            const add_call call = draw_add(context, &a, &c, &members_seed);
            const test_matrix expected = clone_matrix(&c);
            call_add(ORIGINAL, &call, &a, &expected);
            call_add(STAND_IN, &call, &a, &c);
            expect_no_complaint();
            expect(same_numbers(&c, &expected));
            free(a.data), free(c.data), free(expected.data);
        }
        free_grid(context);
    }
}

/* The original p?gemr2d takes neither 11 entries nor replication, so p?geadd is the reference. */
static void copies_take_any_descriptor(MPI_Comm comm)
{
    static const double one[2] = {1, 0};
    uint64_t seed = 3;
    const int context = draw_grid(comm, ALL_RANKS, &seed);
    for (int i = 0; i < 2 * CALLS_PER_SET; i++) {
        add_call call = {GEADD, .trans = 'N', .alpha = make_scalar('d', one)};
        call.m = draw_size(&seed);
        call.n = draw_size(&seed);
        describe_case("call %d", i);
        const test_matrix a = draw_matrix('d', context, call.m, call.n, ANY_DESCRIPTOR, &seed);
        const test_matrix b = draw_matrix('d', context, call.m, call.n, ANY_DESCRIPTOR, &seed);
        fill_matrix(&a, SMALL_NUMBERS, 1);
        const test_matrix expected = clone_matrix(&b);
        call_add(ORIGINAL, &call, &a, &expected);
        redistribute(STAND_IN, call.m, call.n, &a, &b, context);
        expect(same_numbers(&b, &expected));
        free(a.data), free(b.data), free(expected.data);
    }
    free_grid(context);
}

/* ---- Bad arguments ---- */

static void spoil(add_call *call, test_matrix *a, test_matrix *c, int other_grid, uint64_t *seed)
{
    test_matrix *x = random_between(seed, 0, 1) ? a : c;
    const int ld_entry = x->descriptor[0] == 2 ? 10 : 8;
    switch (random_between(seed, 0, 10)) {
    case 0:
        call->trans = call->uplo = '/';
        call->n = call->routine == TRAN ? -1 : call->n;
        break;
    case 1:
        *(random_between(seed, 0, 1) ? &call->m : &call->n) = -2;
        break;
    case 2:
        *(random_between(seed, 0, 1) ? &x->rows.start : &x->cols.start) = 0;
        break;
    case 3:
        call->m = call->n = 1;
        *(random_between(seed, 0, 1) ? &x->rows.start : &x->cols.start) = 1000;
        break;
    case 4:
        x->descriptor[ld_entry - random_between(seed, 1, 2)] = 6; /* no such grid row or column */
        break;
    case 5:
        c->descriptor[1] = other_grid;
        break;
    default:
        x->descriptor[random_between(seed, 0, ld_entry)] = -2;
    }
}

/* With up to three faults in a call, so that their precedence counts. */
static void bad_arguments_get_the_same_numbers(MPI_Comm comm)
{
    uint64_t seed = 4;
    const int context = draw_grid(comm, ALL_RANKS, &seed);
    const int other = draw_grid(comm, ALL_RANKS, &seed);
    for (int i = 0; i < 6000; i++) {
        test_matrix a, c;
        add_call call = draw_add(context, &a, &c, &seed);
        const test_matrix before = clone_matrix(&c);
        for (int faults = 0; faults <= i % 3; faults++)
            spoil(&call, &a, &c, other, &seed);
        call_add(ORIGINAL, &call, &a, &c);
        const complaint expected = take_complaint();
        call_add(STAND_IN, &call, &a, &c);
        const complaint got = take_complaint();
        expect(expected.info < 0);
        expect_that(got.info == expected.info, "%d (%s), not %d (%s)", got.info, got.text,
                    expected.info, expected.text);
        expect_text(got.routine, expected.routine);
        expect(same_bits(&c, &before));
        free(a.data), free(c.data), free(before.data);
    }
    free_grid(other);
    free_grid(context);
}

int main(int argc, char **argv)
{
    const test tests[] = {
        TEST(similar_calls_are_told_apart, RANKS(4), default_settings),
        TEST(copies_match_bit_for_bit, USUAL_RANKS, default_settings),
        TEST(copies_match_bit_for_bit, RANKS(4), without_shared_memory),
        TEST(adds_match, USUAL_RANKS, default_settings),
        TEST(adds_match, RANKS(4), without_shared_memory),
        TEST(copies_take_any_descriptor, RANKS(4) | RANKS(6), default_settings),
        TEST(bad_arguments_get_the_same_numbers, RANKS(1) | RANKS(4), default_settings),
    };
    forbid_handing_back();
    return test_main(argc, argv, tests, COUNT(tests));
}
