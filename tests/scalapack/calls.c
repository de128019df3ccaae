#include "calls.h"

#include <stdlib.h>
#include <string.h>

#define WORKSPACES "work lwork rwork lrwork iwork liwork "
#define EXPERT "vl vu il iu abstol found nz w orfac "
#define CLUSTERS "ifail iclustr gap info "

// clang-format off
const routine_entry routines[] = {
    {"gemm", "gemm", "trans transb m n k alpha X X beta X ", "MKkNmn", GENERAL, "NTC", "NTC"},
    {"symm", "symm", "side uplo m n alpha X X beta X ", "ssmnmn", GENERAL, "N", "N"},
    {NULL, "hemm", "side uplo m n alpha X X beta X ", "ssmnmn", GENERAL, "N", "N"},
    {"syrk", "syrk", "uplo trans n k alpha X beta X ", "MKnn", GENERAL, "NTC", "NT"},
    {NULL, "herk", "uplo trans n k alpha X beta X ", "MKnn", GENERAL, "N", "NC"},
    {"syr2k", "syr2k", "uplo trans n k alpha X X beta X ", "MKMKnn", GENERAL, "NTC", "NT"},
    {NULL, "her2k", "uplo trans n k alpha X X beta X ", "MKMKnn", GENERAL, "N", "NC"},
    {"trmm", "trmm", "side uplo trans diag m n alpha X X ", "ssmn", TRIANGULAR, "NTC", "NTC"},
    {"trsm", "trsm", "side uplo trans diag m n alpha X X ", "ssmn", TRIANGULAR, "NTC", "NTC"},
    {"potrf", "potrf", "uplo n X info ", "nn", DEFINITE, "N", "N"},
    {"potrs", "potrs", "uplo n k X X info ", "nnnk", DEFINITE, "N", "N"},
    {"posv", "posv", "uplo n k X X info ", "nnnk", DEFINITE, "N", "N"},
    {"potri", "potri", "uplo n X info ", "nn", DEFINITE, "N", "N"},
    {"trtri", "trtri", "uplo diag n X info ", "nn", TRIANGULAR, "N", "N"},
    {"getrf", "getrf", "m n X ipiv info ", "mn", NEEDS_PIVOTS, "N", "N"},
    {"getrs", "getrs", "trans n k X ipiv X info ", "nnnk", TRIANGULAR, "NTC", "NTC"},
    {"gesv", "gesv", "n k X ipiv X info ", "nnnk", NEEDS_PIVOTS, "N", "N"},
    {"getri", "getri", "n X ipiv work lwork iwork liwork info ", "nn", TRIANGULAR, "N", "N"},
    {"gels", "gels", "trans m n k X X work lwork info ", "mngk", TRIANGULAR, "NT", "NC"},
    {"syev", "heev", "jobz uplo n X w X work lwork rwork lrwork info ", "nnnn", DISTINCT_VALUES, "N", "N"},
    {"syevd", "heevd", "jobz uplo n X w X " WORKSPACES "info ", "nnnn", DISTINCT_VALUES, "N", "N"},
    {"syevr", "heevr", "jobz range uplo n X vl vu il iu found nz w X " WORKSPACES "info ", "nnnn", DISTINCT_VALUES, "N", "N"},
    {"syevx", "heevx", "jobz range uplo n X " EXPERT "X " WORKSPACES CLUSTERS, "nnnn", DISTINCT_VALUES, "N", "N"},
    {"sygvx", "hegvx", "ibtype jobz range uplo n X X " EXPERT "X " WORKSPACES CLUSTERS, "nnnnnn", DISTINCT_VALUES, "N", "N"},
    {"sygst", "hegst", "ibtype uplo n X X scale info ", "nnnn", DISTINCT_VALUES, "N", "N"},
    {"syngst", "hengst", "ibtype uplo n X X scale work lwork info ", "nnnn", DISTINCT_VALUES, "N", "N"},
    {"gesvd", "gesvd", "jobz jobvt m n X w X X work lwork rwork info ", "mnmlln", DISTINCT_VALUES, "N", "N"},
};
// clang-format on
const int routine_count = COUNT(routines);

enum { AMPLE = 1 << 21 };

const routine_entry *routine_named(const char *name)
{
    const routine_entry *r = routines;
    while (strcmp(r->real_name ? r->real_name : r->complex_name, name) != 0)
        r++;
    return r;
}

bool takes(const routine_entry *r, const char *parameter)
{
    const size_t length = strlen(parameter);
    for (const char *word = r->parameters; *word; word = strchr(word, ' ') + 1)
        if (strncmp(word, parameter, length) == 0 && word[length] == ' ')
            return true;
    return false;
}

static bool is_complex(char letter)
{
    return letter == 'c' || letter == 'z';
}

static bool is_single(char letter)
{
    return letter == 's' || letter == 'c';
}

static int draw(uint64_t *seed, int lowest, int highest)
{
    return (int)random_between(seed, lowest, highest);
}

static char draw_letter(const char *letters, uint64_t *seed)
{
    return letters[draw(seed, 0, (int)strlen(letters) - 1)];
}

test_call draw_call(const routine_entry *r, char letter, int least, int most, uint64_t *seed)
{
    test_call c = {.routine = r, .letter = letter, .operand_count = (int)strlen(r->shapes) / 2};
    c.side = draw_letter("LR", seed);
    c.uplo = draw_letter("ULul", seed);
    c.trans = draw_letter(is_complex(letter) ? r->complex_trans : r->real_trans, seed);
    c.transb = draw_letter("NTC", seed);
    c.diag = draw_letter("NU", seed);
    c.range = draw_letter(takes(r, "range") ? "AVI" : "A", seed);
    c.jobz = draw_letter(r == routine_named("syevd") ? "V" : "NVV", seed);
    c.jobvt = draw_letter("NVV", seed);
    c.ibtype = draw(seed, 1, 3);
    c.n = draw(seed, least, most);
    c.m = takes(r, "m") ? draw(seed, least, most) : c.n;
    c.k = draw(seed, least, most);
    c.il = draw(seed, 1, c.n);
    c.iu = draw(seed, c.il, c.n);
    c.vl = c.il - 0.5; /* the eigenvalues lie near 1, 2, 3 and so on */
    c.vu = c.iu + 0.5;
    c.lwork = c.lrwork = c.liwork = AMPLE;
    return c;
}

/* ---- Operands ---- */

static int lesser_size(const test_call *c)
{
    return c->m < c->n ? c->m : c->n;
}

static int greater_size(const test_call *c)
{
    return c->m > c->n ? c->m : c->n;
}

/* m, n and k; the lesser and the greater of m and n; the order of the side's matrix; and as
 * M, K and kN, the lengths of an operand whose op() is m x k, or k x n. */
static int length_of(const test_call *c, const char *shape, int axis)
{
    const bool turned =
        (shape[0] == 'M' && c->trans != 'N') || (shape[1] == 'N' && c->transb != 'N');
    switch (shape[turned ? 1 - axis : axis]) {
    case 'm':
    case 'M':
        return c->m;
    case 'n':
    case 'N':
        return c->n;
    case 'l':
        return lesser_size(c);
    case 'g':
        return greater_size(c);
    case 's':
        return c->side == 'L' ? c->m : c->n;
    default:
        return c->k;
    }
}

int rows_of(const test_call *c, int operand)
{
    return length_of(c, &c->routine->shapes[2 * (size_t)operand], 0);
}

int cols_of(const test_call *c, int operand)
{
    return length_of(c, &c->routine->shapes[2 * (size_t)operand], 1);
}

static void store(void *list, char letter, size_t index, double complex value)
{
    if (letter == 's')
        ((float *)list)[index] = (float)creal(value);
    else if (letter == 'd')
        ((double *)list)[index] = creal(value);
    else if (letter == 'c')
        ((float complex *)list)[index] = (float complex)value;
    else
        ((double complex *)list)[index] = value;
}

static double complex load(const void *list, char letter, size_t index)
{
    return letter == 's'   ? ((const float *)list)[index]
           : letter == 'd' ? ((const double *)list)[index]
           : letter == 'c' ? ((const float complex *)list)[index]
                           : ((const double complex *)list)[index];
}

/* The two triangles differ, so a routine that reads the wrong one is found out. */
static double complex entry_of(const test_call *c, int operand, int i, int j)
{
    uint64_t state = (uint64_t)operand << 40 ^ (uint64_t)i << 20 ^ (uint64_t)j;
    const double real = draw(&state, -1000, 1000) / 1000.0;
    const double complex noise = real + I * (draw(&state, -1000, 1000) / 1000.0);
    const int order = rows_of(c, operand) + cols_of(c, operand);
    const bool is_definite_b = operand == 1 && takes(c->routine, "ibtype");
    if (is_definite_b)
        return (i == j ? 1 + real / order / order : noise / order / order / 2);
    switch (operand == 0 ? c->routine->kind : GENERAL) {
    case TRIANGULAR:
        return i == j ? 2 + noise : noise / order;
    case DEFINITE:
        return i == j ? 2 + real / 2 : noise / order;
    case NEEDS_PIVOTS:
        return noise / order + (i == (j + 3) % c->m ? 2 : 0) + (c->m < c->n && i == j ? 0.5 : 0);
    case DISTINCT_VALUES:
        return i == j ? i + 1 : noise / order;
    default:
        return noise;
    }
}

typedef struct visit {
    int row, col; /* in the submatrix */
    size_t index;
    bool inside;
} visit;

/* Every local entry, in the order of storage; for free(). */
static visit *list_entries(const test_call *c, int operand, size_t *count)
{
    const test_matrix *a = &c->operands[operand];
    int *rows = list_indices(a, PLAIT_ROWS);
    int *cols = list_indices(a, PLAIT_COLS);
    visit *all = allocate((int64_t)a->local_rows * a->local_cols + 1, sizeof *all);
    const int m = rows_of(c, operand);
    const int n = cols_of(c, operand);
    *count = 0;
    for (int j = 0; j < a->local_cols; j++)
        for (int i = 0; i < a->local_rows; i++) {
            const int row = rows[i] + 1 - a->rows.start;
            const int col = cols[j] + 1 - a->cols.start;
            all[(*count)++] = (visit){row, col, (size_t)i + (size_t)j * (size_t)a->ld,
                                      row >= 0 && row < m && col >= 0 && col < n};
        }
    free(rows), free(cols);
    return all;
}

static void fill_operand(const test_call *c, int operand)
{
    fill_matrix(&c->operands[operand], SMALL_NUMBERS, 1);
    size_t count = 0;
    visit *all = list_entries(c, operand, &count);
    for (const visit *v = all; v < all + count; v++)
        if (v->inside)
            store(c->operands[operand].data, c->letter, v->index,
                  entry_of(c, operand, v->row, v->col));
    free(all);
}

void set_entry(const test_call *c, int operand, int row, int col, double complex value)
{
    size_t count = 0;
    visit *all = list_entries(c, operand, &count);
    for (const visit *v = all; v < all + count; v++)
        if (v->row == row && v->col == col)
            store(c->operands[operand].data, c->letter, v->index, value);
    free(all);
}

double complex *gather_operand(MPI_Comm comm, const test_call *c, int operand)
{
    const int m = rows_of(c, operand);
    const int entries = m * cols_of(c, operand);
    double complex *whole = allocate(entries + 1, sizeof *whole);
    size_t count = 0;
    visit *all = list_entries(c, operand, &count);
    for (const visit *v = all; v < all + count; v++)
        if (v->inside)
            whole[v->row + v->col * m] = load(c->operands[operand].data, c->letter, v->index);
    free(all);
    MPI_Allreduce(MPI_IN_PLACE, whole, 2 * entries, MPI_DOUBLE, MPI_SUM, comm);
    return whole;
}

bool has_same_surroundings(const test_call *c, int operand, const test_matrix *before)
{
    const test_matrix patched = clone_matrix(&c->operands[operand]);
    size_t count = 0;
    visit *all = list_entries(c, operand, &count);
    for (const visit *v = all; v < all + count; v++)
        if (v->inside)
            store(patched.data, c->letter, v->index, load(before->data, c->letter, v->index));
    const bool same = same_bits(&patched, before);
    free(all), free(patched.data);
    return same;
}

/* Valid pivots for the solvers, in the layout of IPIV. */
static void draw_pivots(test_call *c)
{
    const test_matrix *a = &c->operands[0];
    int *rows = list_indices(a, PLAIT_ROWS);
    for (int i = 0; i < a->local_rows; i++) {
        uint64_t state = (uint64_t)rows[i];
        const int last = a->rows.start + c->n - 1;
        c->ipiv[i] = rows[i] < last ? draw(&state, rows[i] + 1, last) : -1;
    }
    free(rows);
}

/* Outside the PBLAS, the operands lie alike in matrices of one size, from the corner of a block. */
static void draw_aligned_operands(test_call *c, int context, placement where, uint64_t *seed)
{
    int parts[2];
    int place[2];
    Cblacs_gridinfo(context, &parts[0], &parts[1], &place[0], &place[1]);
    /* Of a single block, the original p?syevd gives the eigenvalues to one rank only. */
    const int widest = c->routine == routine_named("syevd") && c->n < 8 ? c->n - 1 : 7;
    const int block = c->n > 100 ? 32 : draw(seed, widest > 1 ? 2 : 1, widest);
    const int longest = takes(c->routine, "k") && c->k > greater_size(c) ? c->k : greater_size(c);
    extent axes[2];
    for (int i = 0; i < 2; i++) {
        const int start = where == ANYWHERE ? 1 + block * draw(seed, 0, 2) : 1;
        const int source = where == ANYWHERE ? draw(seed, 0, parts[i] - 1) : 0;
        axes[i] =
            (extent){where == ANYWHERE ? start + longest : longest, block, block, source, start};
    }
    for (int i = 0; i < c->operand_count; i++)
        c->operands[i] = make_matrix(c->letter, context, axes[0], axes[1], draw(seed, 0, 2));
}

void draw_operands(test_call *c, int context, placement where, uint64_t seed)
{
    if (takes(c->routine, "info") || where == AT_THE_CORNER)
        draw_aligned_operands(c, context, where, &seed);
    else
        for (int i = 0; i < c->operand_count; i++)
            c->operands[i] = draw_matrix(c->letter, context, rows_of(c, i), cols_of(c, i),
                                         ANY_DESCRIPTOR, &seed);
    for (int i = 0; i < c->operand_count; i++)
        fill_operand(c, i);
    draw_pivots(c);
}

void free_operands(test_call *c)
{
    for (int i = 0; i < c->operand_count; i++)
        free(c->operands[i].data);
}

/* ---- Calling ---- */

typedef struct named_address {
    const char *name;
    void *address;
} named_address;

static int list_arguments(test_call *c, const named_address *known, void **arguments)
{
    int count = 0;
    test_matrix *next = c->operands;
    for (const char *word = c->routine->parameters; *word; word = strchr(word, ' ') + 1) {
        const size_t length = strcspn(word, " ");
        const named_address *k = known;
        while (k->name && (strlen(k->name) != length || strncmp(k->name, word, length) != 0))
            k++;
        if (!k->name) {
            void *const four[] = {next->data, &next->rows.start, &next->cols.start,
                                  next->descriptor};
            memcpy(arguments + count, four, sizeof four);
            count += COUNT(four);
            next++;
        } else if (is_complex(c->letter) || !strstr(k->name, "rwork")) {
            arguments[count++] = k->address;
        }
    }
    return count;
}

#define TEN_TYPES void *, void *, void *, void *, void *, void *, void *, void *, void *, void *
#define TEN(a) (a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7], (a)[8], (a)[9]

static void call_with(library from, test_call *c, const named_address *known)
{
    void *arguments[40];
    for (int i = list_arguments(c, known, arguments); i < COUNT(arguments); i++)
        arguments[i] = (void *)1; /* the lengths of the letters */
    char name[16];
    snprintf(name, sizeof name, "p?%s_",
             is_complex(c->letter) ? c->routine->complex_name : c->routine->real_name);
    typedef void widest(TEN_TYPES, TEN_TYPES, TEN_TYPES, TEN_TYPES);
    take_original_checks();
    ((widest *)find_routine(from, name, c->letter).untyped)(
        TEN(arguments), TEN(arguments + 10), TEN(arguments + 20), TEN(arguments + 30));
    const original_checks checks = take_original_checks();
    c->ran_on_original =
        checks.in_pblas > 0 || (checks.elsewhere > 0 && !takes(c->routine, "work"));
}

void make_call(library from, test_call *c)
{
    static double complex work[AMPLE];
    static double rwork[AMPLE];
    static int iwork[AMPLE];
    const char real = is_single(c->letter) ? 's' : 'd';
    double complex alpha, beta;
    double vl, vu, scale = 0, abstol = 0, orfac, w[LONGEST] = {0}, gap[MOST_RANKS];
    store(&alpha, c->letter, 0, 0.5 - I);
    store(&beta, c->letter, 0, -2 + I);
    store(&vl, real, 0, c->vl);
    store(&vu, real, 0, c->vu);
    store(&orfac, real, 0, -1);
    work[0] = rwork[0] = iwork[0] = 0;
    memset(c->ifail, -1, sizeof c->ifail);
    memset(c->iclustr, -1, sizeof c->iclustr);
    c->info = takes(c->routine, "info") ? -99 : 0;
    c->found = c->nz = lesser_size(c);

    // clang-format off
    call_with(from, c, (const named_address[]){
        {"side", &c->side}, {"uplo", &c->uplo}, {"trans", &c->trans}, {"transb", &c->transb},
        {"diag", &c->diag}, {"range", &c->range}, {"jobz", &c->jobz}, {"jobvt", &c->jobvt},
        {"ibtype", &c->ibtype}, {"m", &c->m}, {"n", &c->n}, {"k", &c->k}, {"il", &c->il},
        {"iu", &c->iu}, {"vl", &vl}, {"vu", &vu}, {"alpha", &alpha}, {"beta", &beta},
        {"abstol", &abstol}, {"orfac", &orfac}, {"work", work}, {"lwork", &c->lwork},
        {"rwork", rwork}, {"lrwork", &c->lrwork}, {"iwork", iwork}, {"liwork", &c->liwork},
        {"ipiv", c->ipiv}, {"w", w}, {"found", &c->found}, {"nz", &c->nz}, {"ifail", c->ifail},
        {"iclustr", c->iclustr}, {"gap", gap}, {"scale", &scale}, {"info", &c->info}, {NULL, NULL}});
    // clang-format on
    for (size_t i = 0; i < LONGEST; i++)
        c->values[i] = creal(load(w, real, i));
    c->scale = creal(load(&scale, real, 0));
    c->first_work = creal(load(work, real, 0));
    c->first_rwork = creal(load(rwork, real, 0));
    c->first_iwork = iwork[0];
}
