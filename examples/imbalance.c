/*
 * What imbalance costs, and how much of a neighbour exchange hides behind computation. Each step
 * starts the exchange, computes on the rank's own elements, waits, computes on what arrived, and
 * ends in an allreduce. The same loop then runs with the exchange finished first. See --help.
 */
#include "must.h"

#include <math.h>
#include <string.h>

typedef struct option {
    const char *name, *help;
    double value, least, most;
} option;

enum { ELEMENTS, NEIGHBOURS, HALO, WORK, STEPS, WORK_SKEW, NEIGHBOUR_SKEW, MATRIX, OPTIONS };

static option options[OPTIONS] = {
    {"elements", "of rank 0", 20000, 1, 1e9},
    {"neighbours", "that rank 0 reads from, the nearest on a ring first", 2, 0, 1e6},
    {"halo", "elements read from each neighbour, at most all", 1000, 0, 1e9},
    {"work", "operations for each element", 20, 0, 1e6},
    {"steps", "of each loop", 20, 1, 1e6},
    {"work-skew", "the last rank has this many times the elements; 1 is even", 1, 1, 1e3},
    {"neighbour-skew", "the same for the neighbours", 1, 1, 1e6},
    {"matrix", "1 prints the connectivity matrix", 0, 0, 1},
};

static int rank, ranks;

static int64_t setting(int which)
{
    return (int64_t)options[which].value;
}

static bool read_option(const char *word)
{
    for (option *each = options; each < options + OPTIONS; each++) {
        const size_t length = strlen(each->name);
        if (strncmp(word, "--", 2) != 0 || strncmp(word + 2, each->name, length) != 0 ||
            word[2 + length] != '=')
            continue;
        char *end = NULL;
        const double value = strtod(word + 3 + length, &end);
        if (end == word + 3 + length || *end || !(value >= each->least && value <= each->most))
            return false;
        each->value = value;
        return true;
    }
    return false;
}

static void print_usage(FILE *stream)
{
    fputs("Usage: mpirun imbalance [--OPTION=NUMBER]...\n", stream);
    for (const option *each = options; each < options + OPTIONS; each++)
        fprintf(stream, "  --%-15s %s (%g; from %g to %g)\n", each->name, each->help, each->value,
                each->least, each->most);
}

/* ---- The problem, which every rank can work out for any other ---- */

/* Rises evenly from `base` on the first rank to skew times that on the last. */
static int64_t skewed(int base, int skew, int of)
{
    const double along = ranks > 1 ? (double)of / (ranks - 1) : 0;
    return (int64_t)((double)setting(base) * (1 + (options[skew].value - 1) * along) + 0.5);
}

static int64_t elements_of(int of)
{
    return skewed(ELEMENTS, WORK_SKEW, of);
}

/* The connectivity matrix: how many of the owner's elements the reader needs. A reader takes its
 * neighbours in the order +1, -1, +2, -2 ... */
static int64_t connectivity(int reader, int owner)
{
    const int64_t ahead = (owner - reader + ranks) % ranks;
    const int64_t turn = 2 * ahead <= ranks ? 2 * ahead - 1 : 2 * (ranks - ahead);
    if (owner == reader || turn > skewed(NEIGHBOURS, NEIGHBOUR_SKEW, reader))
        return 0;
    return setting(HALO) < elements_of(owner) ? setting(HALO) : elements_of(owner);
}

typedef struct domain {
    int64_t owned, ghosts;
    plait_address *from;
    double *own, *halo;
    plait_plan *exchange;
} domain;

static domain make_domain(void)
{
    domain d = {.owned = elements_of(rank)};
    for (int owner = 0; owner < ranks; owner++)
        d.ghosts += connectivity(rank, owner);
    d.from = must_allocate(d.ghosts, sizeof *d.from);
    d.own = must_allocate(d.owned, sizeof *d.own);
    d.halo = must_allocate(d.ghosts, sizeof *d.halo);
    plait_address *next = d.from;
    for (int owner = 0; owner < ranks; owner++)
        for (int64_t i = 0, count = connectivity(rank, owner); i < count; i++)
            *next++ = (plait_address){owner, i * (elements_of(owner) / count)};

    plait_map *map = NULL;
    must(plait_map_create(MPI_COMM_WORLD, d.owned, d.ghosts, d.from, &map));
    must(plait_plan_gather(map, PLAIT_DOUBLE, 1, d.own, d.halo, &d.exchange));
    plait_map_free(map);
    return d;
}

/* ---- The loop ---- */

static double value_at(plait_address element, int64_t step)
{
    return (double)((element.index + 31L * element.rank + step) % 1000);
}

static double work_on(const double *values, int64_t count)
{
    const int64_t operations = setting(WORK);
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        double x = values[i];
        for (int64_t k = 0; k < operations; k++)
            x = 0.999 * x + 0.001;
        sum += x;
    }
    return sum;
}

enum { COMPUTING, WAITING, REDUCING, RUNNING, PEERS, SENT, RECEIVED, FIGURES };

typedef struct outcome {
    double figures[FIGURES];
    double total;
    long wrong;
} outcome;

/* Books the time since *clock. */
static void lap(double *clock, double *account)
{
    const double now = MPI_Wtime();
    *account += now - *clock;
    *clock = now;
}

static outcome run_loop(const domain *d, bool overlap)
{
    outcome o = {0};
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    double clock = start;
    for (int64_t step = 0; step < setting(STEPS); step++) {
        for (int64_t i = 0; i < d->owned; i++)
            d->own[i] = value_at((plait_address){rank, i}, step);
        lap(&clock, &o.figures[COMPUTING]);

        must(overlap ? plait_start(d->exchange) : plait_run(d->exchange));
        lap(&clock, &o.figures[WAITING]);
        double sum = work_on(d->own, d->owned);
        lap(&clock, &o.figures[COMPUTING]);
        must(plait_wait(d->exchange));
        lap(&clock, &o.figures[WAITING]);
        sum += work_on(d->halo, d->ghosts);
        for (int64_t i = 0; i < d->ghosts; i++)
            o.wrong += d->halo[i] != value_at(d->from[i], step);
        lap(&clock, &o.figures[COMPUTING]);

        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        o.total += sum;
        lap(&clock, &o.figures[REDUCING]);
    }
    plait_plan_info info;
    must(plait_plan_get_info(d->exchange, &info));
    o.figures[RUNNING] = clock - start;
    o.figures[PEERS] = info.receive_peers;
    o.figures[SENT] = (double)info.bytes_sent;
    o.figures[RECEIVED] = (double)info.bytes_received;
    return o;
}

/* ---- The report ---- */

static void print_matrix(void)
{
    puts("Elements that each rank (row) reads from each other (column)");
    for (int reader = 0; reader < ranks; reader++)
        for (int owner = 0; owner < ranks; owner++)
            printf("%7ld%s", (long)connectivity(reader, owner), owner == ranks - 1 ? "\n" : " ");
    putchar('\n');
}

static void report(const char *title, const outcome *mine)
{
    double *all = must_allocate((int64_t)ranks * FIGURES, sizeof *all);
    MPI_Gather(mine->figures, FIGURES, MPI_DOUBLE, all, FIGURES, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        double mean = 0;
        double longest = 0;
        double run_time = 0;
        printf("%s (bytes for each step, times in ms for all)\n", title);
        puts("rank  elements neighbours      sent  received computing   waiting  reducing");
        for (int r = 0; r < ranks; r++) {
            const double *f = all + (int64_t)r * FIGURES;
            printf("%4d %9ld %10.0f %9.0f %9.0f %9.3f %9.3f %9.3f\n", r, (long)elements_of(r),
                   f[PEERS], f[SENT], f[RECEIVED], 1e3 * f[COMPUTING], 1e3 * f[WAITING],
                   1e3 * f[REDUCING]);
            mean += f[COMPUTING] / ranks;
            longest = fmax(longest, f[COMPUTING]);
            run_time = fmax(run_time, f[RUNNING]);
        }
        printf("run time %.3f ms, load balance %.3f, communication efficiency %.3f\n\n",
               1e3 * run_time, mean / longest, longest / run_time);
    }
    free(all);
}

int main(int argc, char **argv)
{
    int level = 0; /* at this level, a started plan advances between hosts by itself */
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 1; i < argc; i++) {
        if (read_option(argv[i]))
            continue;
        const bool asked = strcmp(argv[i], "--help") == 0;
        if (rank == 0 && !asked)
            fprintf(stderr, "imbalance: %s is not an option with a number in its range\n", argv[i]);
        if (rank == 0)
            print_usage(asked ? stdout : stderr);
        MPI_Finalize();
        return asked ? 0 : 2;
    }
    if (rank == 0 && setting(MATRIX))
        print_matrix();

    domain d = make_domain();
    /* The first execution of each kind pays for connections and for fresh pages. */
    must(plait_run(d.exchange));
    must(plait_start(d.exchange));
    must(plait_wait(d.exchange));
    const outcome overlapped = run_loop(&d, true);
    const outcome in_turn = run_loop(&d, false);
    report("With overlap", &overlapped);
    report("Without overlap", &in_turn);
    const bool right = overlapped.wrong + in_turn.wrong == 0 && overlapped.total == in_turn.total;
    if (!right)
        fprintf(stderr, "imbalance: rank %d got wrong values\n", rank);

    plait_plan_free(d.exchange);
    free(d.from);
    free(d.own);
    free(d.halo);
    MPI_Finalize();
    return !right;
}
