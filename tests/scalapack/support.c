/* Places entries by walking the blocks one at a time, with no arithmetic shared with plait. */
#include "support.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

any_routine find_routine(library from, const char *name, char letter)
{
    static void *stand_in;
    if (!stand_in)
        stand_in = dlopen(STAND_IN_PATH, RTLD_NOW | RTLD_LOCAL);
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%s", name);
    symbol[strcspn(name, "?")] = letter;
    void *address = stand_in ? dlsym(from == STAND_IN ? stand_in : RTLD_DEFAULT, symbol) : NULL;
    if (!address) {
        fprintf(stderr, "%s\n", dlerror());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return (any_routine){address};
}

void forbid_handing_back(void)
{
    setenv("PLAIT_HAND_BACK", "0", true);
}

/* ---- Watching the originals ---- */

static original_checks checks;

/* All three take nothing but words, so one list of them passes the arguments on. */
#define WATCH(name, counter)                                                                       \
    PLAIT_API word_function name;                                                                  \
    void name(void *a, void *b, void *c, void *d, void *e, void *f, void *g, void *h, void *i,     \
              void *j, void *k, void *l)                                                           \
    {                                                                                              \
        static any_routine next;                                                                   \
        if (!next.address)                                                                         \
            next.address = dlsym(RTLD_NEXT, #name);                                                \
        checks.counter++;                                                                          \
        next.words(a, b, c, d, e, f, g, h, i, j, k, l);                                            \
    }

WATCH(PB_CargFtoC, in_pblas)
WATCH(Cigamn2d, in_pblas)
WATCH(chk1mat_, elsewhere)

original_checks take_original_checks(void)
{
    const original_checks taken = checks;
    checks = (original_checks){0};
    return taken;
}

static complaint last_complaint;

PLAIT_API void pxerbla_(const int *context, const char *routine, const int *position,
                        size_t length);
void pxerbla_(const int *context, const char *routine, const int *position, size_t length)
{
    (void)context;
    last_complaint.info = -*position;
    snprintf(last_complaint.routine, sizeof last_complaint.routine, "%.*s", (int)length, routine);
}

PLAIT_API void PB_Cwarn(int context, int line, const char *routine, const char *format, ...)
{
    (void)context, (void)line, (void)routine;
    va_list values;
    va_start(values, format);
    vsnprintf(last_complaint.text, sizeof last_complaint.text, format, values);
    va_end(values);
}

PLAIT_API void PB_Cabort(int context, const char *routine, int info)
{
    (void)context;
    last_complaint.info = info;
    snprintf(last_complaint.routine, sizeof last_complaint.routine, "%s", routine);
}

complaint take_complaint(void)
{
    const complaint taken = last_complaint;
    last_complaint = (complaint){0};
    return taken;
}

int make_grid(MPI_Comm comm, int rows, int cols, const int *ranks)
{
    const int system = Csys2blacs_handle(comm);
    int context = system;
    if (ranks)
        Cblacs_gridmap(&context, ranks, rows, rows, cols);
    else
        Cblacs_gridinit(&context, "Column", rows, cols);
    Cfree_blacs_system_handle(system);
    return context;
}

static int draw(uint64_t *seed, int lowest, int highest)
{
    return (int)random_between(seed, lowest, highest);
}

int draw_grid(MPI_Comm comm, membership members, uint64_t *seed)
{
    const int size = size_of(comm);
    int *ranks = allocate(size, sizeof *ranks);
    for (int i = 0; i < size; i++) {
        const int other = draw(seed, 0, i);
        ranks[i] = ranks[other];
        ranks[other] = i;
    }
    const int count = members == ALL_RANKS || draw(seed, 0, 2) == 0 ? size : draw(seed, 1, size);
    int rows = draw(seed, 1, count);
    while (count % rows != 0)
        rows--;
    const int context = make_grid(comm, rows, count / rows, ranks);
    free(ranks);
    return context;
}

void free_grid(int context)
{
    if (context >= 0)
        Cblacs_gridexit(context);
}

typedef struct seat {
    int rows, cols, row, col;
} seat;

static seat seat_in(int context)
{
    seat s;
    Cblacs_gridinfo(context, &s.rows, &s.cols, &s.row, &s.col);
    return s;
}

/* Counts a part's indices, and lists them unless `globals` is NULL. */
static int walk(extent e, int part, int parts, int *globals)
{
    int count = 0;
    int owner = e.source;
    int left = e.first_block;
    for (int g = 0; g < e.length; g++) {
        if (e.source < 0 || owner == part) {
            if (globals)
                globals[count] = g;
            count++;
        }
        if (--left == 0) {
            left = e.block;
            owner = (owner + 1) % parts;
        }
    }
    return count;
}

static size_t element_size(char letter)
{
    return letter == 'z' ? 16 : letter == 'd' || letter == 'c' ? 8 : 4;
}

test_matrix make_matrix(char letter, int context, extent rows, extent cols, int padding)
{
    const int junk = -77 - padding;
    if (context < 0)
        return (test_matrix){letter, .rows.start = junk, .cols.start = junk,
                             .descriptor = {2, -1, junk, junk, 0, junk, 99, 99, junk}};

    const seat s = seat_in(context);
    const int local_rows = walk(rows, s.row, s.rows, NULL);
    const int local_cols = walk(cols, s.col, s.cols, NULL);
    const int ld = local_rows + padding > 0 ? local_rows + padding : 1;
    test_matrix a = {letter, rows, cols, {0}, local_rows, local_cols, ld, 0, NULL};
    const int nine[11] = {1,          context,     rows.length, cols.length, rows.block,
                          cols.block, rows.source, cols.source, ld};
    const int eleven[11] = {2,
                            context,
                            rows.length,
                            cols.length,
                            rows.first_block,
                            cols.first_block,
                            rows.block,
                            cols.block,
                            rows.source,
                            cols.source,
                            ld};
    const bool plain = rows.first_block == rows.block && cols.first_block == cols.block;
    memcpy(a.descriptor, plain ? nine : eleven, sizeof a.descriptor);
    a.bytes = (size_t)ld * (size_t)local_cols * element_size(letter);
    a.data = allocate((int64_t)a.bytes + 1, 1);
    return a;
}

static extent draw_extent(int size, int parts, variety kind, uint64_t *seed)
{
    extent e = {.start = draw(seed, 0, 1) ? 1 : draw(seed, 1, 12)};
    e.length = e.start - 1 + size + draw(seed, size == 0, 5);
    e.block = draw(seed, 1, draw(seed, 0, 3) ? 6 : 40);
    e.first_block = kind == ANY_DESCRIPTOR && draw(seed, 0, 1) ? draw(seed, 1, 15) : e.block;
    e.source = draw(seed, 0, 59) % parts;
    if (kind == ANY_DESCRIPTOR && draw(seed, 0, 4) == 0)
        e.source = -1;
    return e;
}

test_matrix draw_matrix(char letter, int context, int m, int n, variety kind, uint64_t *seed)
{
    const seat s = context < 0 ? (seat){1, 1, 0, 0} : seat_in(context);
    const extent rows = draw_extent(m, s.rows, kind, seed);
    const extent cols = draw_extent(n, s.cols, kind, seed);
    return make_matrix(letter, context, rows, cols, (draw(seed, 0, 2) + s.row) % 3);
}

test_matrix clone_matrix(const test_matrix *a)
{
    test_matrix clone = *a;
    if (a->data)
        clone.data = memcpy(allocate((int64_t)a->bytes + 1, 1), a->data, a->bytes);
    return clone;
}

static bool in_doubles(char letter)
{
    return letter == 'd' || letter == 'z';
}

static void fill_entry(char *entry, char letter, contents kind, uint64_t state)
{
    const size_t part = in_doubles(letter) ? sizeof(double) : sizeof(float);
    for (size_t at = 0; at < element_size(letter); at += part) {
        const uint64_t bits = kind == NOT_NUMBERS ? UINT64_MAX : random_bits(&state);
        const double number = (double)(bits % 2001) - 1000;
        if (kind != SMALL_NUMBERS)
            memcpy(entry + at, &bits, part);
        else if (in_doubles(letter))
            memcpy(entry + at, &number, part);
        else
            memcpy(entry + at, &(float){(float)number}, part);
    }
}

int *list_indices(const test_matrix *a, plait_along along)
{
    const seat s = seat_in(a->descriptor[1]);
    int *indices = allocate(a->local_rows + a->local_cols + 1, sizeof *indices);
    if (along == PLAIT_ROWS)
        walk(a->rows, s.row, s.rows, indices);
    else
        walk(a->cols, s.col, s.cols, indices);
    return indices;
}

void fill_matrix(const test_matrix *a, contents kind, uint64_t salt)
{
    if (!a->data)
        return;
    int *rows = list_indices(a, PLAIT_ROWS);
    int *cols = list_indices(a, PLAIT_COLS);
    for (size_t j = 0; j < (size_t)a->local_cols; j++)
        for (size_t i = 0; i < (size_t)a->local_rows; i++)
            fill_entry(a->data + (i + j * (size_t)a->ld) * element_size(a->letter), a->letter, kind,
                       salt << 56 ^ (uint64_t)cols[j] << 32 ^ (uint64_t)rows[i]);
    free(rows);
    free(cols);
}

bool same_bits(const test_matrix *a, const test_matrix *b)
{
    return a->bytes == b->bytes && (a->bytes == 0 || memcmp(a->data, b->data, a->bytes) == 0);
}

bool same_numbers(const test_matrix *a, const test_matrix *b)
{
    const size_t part = in_doubles(a->letter) ? sizeof(double) : sizeof(float);
    bool same = a->bytes == b->bytes;
    for (size_t at = 0; same && at < a->bytes; at += part) {
        const void *x = a->data + at;
        const void *y = b->data + at;
        same = memcmp(x, y, part) == 0 ||
               (in_doubles(a->letter) ? *(const double *)x == *(const double *)y
                                      : *(const float *)x == *(const float *)y);
    }
    return same;
}

void redistribute(library from, int m, int n, const test_matrix *a, const test_matrix *b,
                  int context)
{
    find_routine(from, "p?gemr2d_", a->letter)
        .gemr2d(&m, &n, a->data, &a->rows.start, &a->cols.start, a->descriptor, b->data,
                &b->rows.start, &b->cols.start, b->descriptor, &context);
}
