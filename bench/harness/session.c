/* The command line, and the rows that report.py and chart.py read. */
#include "session.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static struct {
    int rank, ranks, thread_level;
    regex_t cases, contestants;
    double budget;
    const char *setting;
    FILE *rows;
    bool listing, wrong;
} session = {.thread_level = MPI_THREAD_SINGLE, .budget = 0.1, .setting = "shared"};

static _Noreturn void give_up(const char *what, const char *detail)
{
    (void)fprintf(stderr, "bench: %s: %s\n", what, detail);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static _Noreturn void leave_with_usage(const bench_option *options, int count, int status)
{
    if (session.rank == 0) {
        printf("  --case=REGEX    only the cases whose table/name matches\n"
               "  --only=REGEX    only the contestants whose name matches\n"
               "  --budget=N      seconds for each contestant in each case (%g)\n"
               "  --rows=FILE     append the figures to FILE, separated by tabs\n"
               "  --setting=NAME  what the rows call this transport (%s)\n"
               "  --list          name the cases, and run nothing\n",
               session.budget, session.setting);
        for (int i = 0; i < count; i++)
            printf("  --%s=%-*s %s (%g)\n", options[i].name, 12 - (int)strlen(options[i].name), "N",
                   options[i].help, *options[i].value);
    }
    MPI_Finalize();
    exit(status);
}

static bool read_text(const char *argument, const char *name, const char **text)
{
    const size_t length = strlen(name);
    if (strncmp(argument, "--", 2) != 0 || strncmp(argument + 2, name, length) != 0 ||
        argument[2 + length] != '=')
        return false;
    *text = argument + 3 + length;
    return true;
}

static bool read_number(const char *argument, const char *name, double *value)
{
    const char *text = NULL;
    char *end = NULL;
    if (!read_text(argument, name, &text))
        return false;
    *value = strtod(text, &end);
    if (end == text || *end != '\0' || !(*value >= 0))
        give_up("a number from 0 up is needed", argument);
    return true;
}

static void compile_filter(regex_t *filter, const char *pattern)
{
    if (regcomp(filter, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        give_up("not a regular expression", pattern);
}

void bench_need_thread_level(int level)
{
    session.thread_level = level;
}

void bench_begin(int argc, char **argv, const bench_option *options, int option_count)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, session.thread_level, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &session.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &session.ranks);

    const char *cases = ".";
    const char *contestants = ".";
    const char *rows = NULL;
    for (int i = 1; i < argc; i++) {
        bool known = strcmp(argv[i], "--list") == 0;
        session.listing |= known;
        known = known || read_text(argv[i], "case", &cases) ||
                read_text(argv[i], "only", &contestants) || read_text(argv[i], "rows", &rows) ||
                read_text(argv[i], "setting", &session.setting) ||
                read_number(argv[i], "budget", &session.budget);
        for (int k = 0; k < option_count && !known; k++)
            known = read_number(argv[i], options[k].name, options[k].value);
        if (!known)
            leave_with_usage(options, option_count, strcmp(argv[i], "--help") == 0 ? 0 : 2);
    }
    compile_filter(&session.cases, cases);
    compile_filter(&session.contestants, contestants);
    if (rows && session.rank == 0) {
        session.rows = fopen(rows, "a");
        if (!session.rows)
            give_up("cannot write to", rows);
    }
}

int bench_end(void)
{
    if (session.rows && fclose(session.rows) != 0)
        give_up("cannot write", "the rows");
    regfree(&session.cases);
    regfree(&session.contestants);
    MPI_Finalize();
    return session.wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

int bench_rank(void)
{
    return session.rank;
}

int bench_ranks(void)
{
    return session.ranks;
}

bool bench_between_hosts(void)
{
    return strncmp(session.setting, "hosts", strlen("hosts")) == 0;
}

bool bench_wanted(bench_case which)
{
    char title[256];
    (void)snprintf(title, sizeof title, "%s/%s", which.table, which.name);
    if (regexec(&session.cases, title, 0, NULL, 0) != 0)
        return false;
    if (session.listing && session.rank == 0)
        puts(title);
    return !session.listing;
}

bool session_admits(const char *contestant)
{
    return regexec(&session.contestants, contestant, 0, NULL, 0) == 0;
}

double session_budget(void)
{
    return session.budget;
}

void session_mark_wrong(void)
{
    session.wrong = true;
}

void session_record(bench_case which, const char *contestant, bench_role role, const char *metric,
                    double value)
{
    static const char *const roles[] = {"plait", "peer", "limit"};
    if (!session.rows)
        return;
    (void)fprintf(session.rows, "%s\t%s\t%s\t%.0f\t%s\t%s\t%s\t%.6g\n", session.setting,
                  which.table, which.name, which.size, contestant, roles[role], metric, value);
    (void)fflush(session.rows);
}

double largest_over_ranks(double value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

void bench_note(bench_case which, const char *contestant, const char *metric, double value)
{
    const double largest = largest_over_ranks(value);
    session_record(which, contestant, BENCH_PLAIT, metric, largest);
    if (session.rank == 0)
        printf("  %-16s %s: %.6g\n", contestant, metric, largest);
}

void bench_must(plait_status status)
{
    if (status != PLAIT_OK)
        give_up("plait failed", plait_last_error());
}

void *bench_allocate(size_t bytes)
{
    void *memory = calloc(bytes ? bytes : 1, 1);
    if (!memory)
        give_up("out of memory", "choose smaller cases");
    return memory;
}

/* SplitMix64. */
uint64_t bench_random(uint64_t *state)
{
    *state += 0x9e3779b97f4a7c15U;
    uint64_t bits = *state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}
