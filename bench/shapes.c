/* Moves drawn from a seed, so that tuning cannot fit them, and moves at ten times their size. */
#include "copy/contestants.h"

#include <math.h>
#include <string.h>
#include <time.h>

static double seed;
static double count = 40;
static double smallest = 1e3;
static double largest = 1e9;

static int64_t below(uint64_t *state, int64_t limit)
{
    return (int64_t)(bench_random(state) % (uint64_t)limit);
}

static bool one_in(uint64_t *state, int64_t odds)
{
    return below(state, odds) == 0;
}

/* Every order of magnitude is as likely as any other. */
static double between(uint64_t *state, double low, double high)
{
    return low * pow(high / low, (double)below(state, 1 << 20) / (1 << 20));
}

/* Half are powers of two, and two of the others are most often coprime. */
static int64_t draw_block(uint64_t *state)
{
    return one_in(state, 2) ? (int64_t)1 << below(state, 9) : (int64_t)between(state, 1, 400);
}

static side draw_side(uint64_t *state, plait_type type)
{
    side s = {.type = type};
    s.mesh = one_in(state, 2) ? TALL : WIDE;
    s.row_block = draw_block(state);
    s.col_block = one_in(state, 4) ? draw_block(state) : s.row_block;
    s.ld = (leading_dimension)below(state, 3);
    s.row_major = one_in(state, 8);
    if (one_in(state, 4)) {
        s.first_row = below(state, 20);
        s.first_col = below(state, 4);
    }
    return s;
}

static plait_type draw_conversion(uint64_t *state, plait_type from)
{
    switch (from) {
    case PLAIT_FLOAT:
        return PLAIT_DOUBLE;
    case PLAIT_DOUBLE:
        return one_in(state, 3) ? PLAIT_COMPLEX_DOUBLE : PLAIT_FLOAT;
    case PLAIT_COMPLEX_FLOAT:
        return PLAIT_COMPLEX_DOUBLE;
    case PLAIT_COMPLEX_DOUBLE:
        return PLAIT_COMPLEX_FLOAT;
    case PLAIT_INT32:
        return one_in(state, 2) ? PLAIT_INT64 : PLAIT_DOUBLE;
    case PLAIT_INT64:
        return PLAIT_INT32;
    default:
        return from;
    }
}

/* Whether nothing would change ranks. Such copies have a table of their own. */
static bool stays_put(const shape *s)
{
    const side a = s->source;
    const side b = s->target;
    return !s->transposed && a.mesh == b.mesh &&
           (a.mesh == TALL ? a.row_block == b.row_block : a.col_block == b.col_block);
}

static shape draw_shape(uint64_t *state)
{
    static const plait_type types[] = {
        PLAIT_DOUBLE,         PLAIT_DOUBLE, PLAIT_DOUBLE,        PLAIT_FLOAT, PLAIT_FLOAT,
        PLAIT_COMPLEX_DOUBLE, PLAIT_INT32,  PLAIT_COMPLEX_FLOAT, PLAIT_INT64, PLAIT_BYTE};
    const plait_type from = types[below(state, sizeof types / sizeof *types)];
    const plait_type to = one_in(state, 8) ? draw_conversion(state, from) : from;
    shape s = {.source = draw_side(state, from)};
    s.transposed = one_in(state, 4);
    do
        s.target = draw_side(state, to);
    while (stays_put(&s));
    s.scaled = to < PLAIT_INT32 && one_in(state, 6);
    s.part = one_in(state, 8) ? (matrix_part)(UPPER + below(state, 2)) : FULL;

    const double entries = between(state, smallest, largest) / (double)plait_type_size(to);
    const double aspect = s.part == FULL && one_in(state, 2) ? between(state, 1e-2, 1e4) : 1;
    s.n = (int64_t)ceil(sqrt(entries / aspect));
    s.m = s.part == FULL ? (int64_t)ceil(entries / (double)s.n) : s.n;
    return s;
}

static void describe_side(FILE *text, side s)
{
    static const char *const strides[] = {"", " odd-ld", " 2^k-ld"};
    (void)fprintf(text, " %s %s b%lldx%lld%s%s%s", plait_type_name(s.type),
                  s.mesh == TALL ? "px1" : "1xp", (long long)s.row_block, (long long)s.col_block,
                  strides[s.ld], s.row_major ? " row-major" : "",
                  s.first_row + s.first_col > 0 ? " view" : "");
}

static void race_drawn(int number, uint64_t *state)
{
    static const char *const parts[] = {"", " upper", " lower"};
    shape s = draw_shape(state);
    char name[200] = "";
    FILE *text = fmemopen(name, sizeof name, "w");
    if (text) {
        (void)fprintf(text, "%.0f.%d: %lldx%lld%s%s%s", seed, number, (long long)s.m,
                      (long long)s.n, s.transposed ? " transposed" : "", s.scaled ? " scaled" : "",
                      parts[s.part]);
        describe_side(text, s.source);
        (void)fputs(" to", text);
        describe_side(text, s.target);
        (void)fclose(text);
    }
    s.name = name;
    race_shape("drawn", &s, WITH_PEERS);
}

/* The larger has `largest` bytes. Time per byte, scratch and planning should not grow. */
static void race_growth(const char *title, shape s)
{
    for (int times = 1; times <= 10; times += 9) {
        char name[100];
        (void)snprintf(name, sizeof name, "%s @%d", title, times);
        s.name = name;
        s.m = s.n = (int64_t)ceil(sqrt(largest * times / 10 / sizeof(double)));
        race_shape("growth", &s, WITHOUT_PEERS);
    }
}

int main(int argc, char **argv)
{
    const bench_option options[] = {
        {"seed", "chooses the shapes; 0 takes a new one, which their names show", &seed},
        {"count", "how many to draw", &count},
        {"smallest", "bytes in a matrix", &smallest},
        {"largest", "bytes in a matrix", &largest},
    };
    load_costa();
    bench_begin(argc, argv, options, sizeof options / sizeof *options);
    smallest = fmax(smallest, 1);
    largest = fmax(largest, smallest);

    if (seed == 0)
        seed = (double)(1 + time(NULL) % 1000000);
    MPI_Bcast(&seed, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    uint64_t state = (uint64_t)seed;
    for (int i = 0; i < (int)count; i++)
        race_drawn(i, &state);

    const side rows = {.mesh = TALL, .row_block = 37, .col_block = 37};
    const side cols = {.mesh = WIDE, .row_block = 64, .col_block = 64};
    race_growth("px1 b37 to 1xp b64", (shape){.source = rows, .target = cols});
    race_growth("transpose 1xp b64", (shape){.source = cols, .target = cols, .transposed = true});
    return bench_end();
}
