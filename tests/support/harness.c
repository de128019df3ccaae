/*
 * Runs each test on each of its rank counts and settings in one MPI job, since launches are slow.
 * plait reads its settings when a communicator gets its first mesh, so a new communicator is as
 * good as a new process. Only rank 0 runs CMocka; the others follow the same list of trials.
 */
#include "support/harness.h"

#include <fnmatch.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { MOST_RANKS = 31, MOST_VARIABLES = 8, TITLE_SIZE = 256 };

const char *const default_settings[] = {"", NULL};
const char *const without_shared_memory[] = {"PLAIT_SHARED_MEMORY=0", NULL};
const char *const every_transport[] = {"", "PLAIT_SHARED_MEMORY=0", "PLAIT_NODE_SIZE=2", NULL};
const char *const every_kernel_set[] = {"PLAIT_SIMD=none", "PLAIT_SIMD=avx2", "PLAIT_SIMD=avx512",
                                        NULL};

/* One test, on one rank count, with one setting. */
typedef struct trial {
    char title[TITLE_SIZE];
    void (*run)(MPI_Comm comm);
    int ranks;
    const char *setting;
} trial;

/* Returns how many trials match, and stores them unless `trials` is NULL. */
static int list_trials(const test *tests, int count, const char *pattern, trial *trials)
{
    int found = 0;
    for (const test *t = tests; t < tests + count; t++)
        for (int ranks = 1; ranks <= MOST_RANKS; ranks++)
            for (const char *const *s = t->settings; (t->ranks & RANKS(ranks)) && *s; s++) {
                trial next = {.run = t->run, .ranks = ranks, .setting = *s};
                snprintf(next.title, sizeof next.title, "%s on %d rank%s%s%s", t->name, ranks,
                         ranks > 1 ? "s" : "", **s ? ", " : "", *s);
                if (fnmatch(pattern, next.title, 0) != 0)
                    continue;
                if (trials)
                    trials[found] = next;
                found++;
            }
    return found;
}

static void run_with_setting(const trial *t, MPI_Comm comm)
{
    struct {
        const char *name;
        char *value;
    } before[MOST_VARIABLES];
    int count = 0;
    char text[TITLE_SIZE];
    snprintf(text, sizeof text, "%s", t->setting);
    for (char *rest = text; rest && *rest && count < MOST_VARIABLES; count++) {
        const char *name = strsep(&rest, "=");
        const char *old = getenv(name);
        before[count].name = name;
        before[count].value = old ? strdup(old) : NULL;
        setenv(name, strsep(&rest, " "), 1);
    }
    t->run(comm);
    while (count-- > 0) {
        if (before[count].value)
            setenv(before[count].name, before[count].value, 1);
        else
            unsetenv(before[count].name);
        free(before[count].value);
    }
}

/* Returns the findings of all ranks. Those that are not needed sleep, to leave the cores free. */
static int run_trial(const trial *t)
{
    int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank < t->ranks ? 0 : MPI_UNDEFINED, rank, &comm);
    if (comm != MPI_COMM_NULL) {
        run_with_setting(t, comm);
        MPI_Comm_free(&comm);
    }
    int findings = take_findings();
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Iallreduce(MPI_IN_PLACE, &findings, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        sleep_microseconds(500);
    return findings;
}

/* CMocka would catch a crash and go on to the next test, leaving the other ranks behind. */
static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS};
static struct sigaction crash_handlers[COUNT(crashes)];

static void judge_trial(void **state)
{
    for (int i = 0; i < COUNT(crashes); i++)
        sigaction(crashes[i], &crash_handlers[i], NULL);
    int findings = run_trial(*state);
    assert_int_equal(findings, 0);
}

static int lead_trials(const char *program, trial *trials, int count)
{
    for (int i = 0; i < COUNT(crashes); i++)
        sigaction(crashes[i], NULL, &crash_handlers[i]);
    struct CMUnitTest *units = allocate(count, sizeof *units);
    for (int i = 0; i < count; i++)
        units[i] = (struct CMUnitTest){
            .name = trials[i].title, .test_func = judge_trial, .initial_state = &trials[i]};
    int failed = _cmocka_run_group_tests(program, units, (size_t)count, NULL, NULL);
    free(units);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Replaces this process by an MPI job of the same program. */
static int launch(const char *program, const char *words, const trial *trials, int count)
{
    int most = 0;
    for (int i = 0; i < count; i++)
        most = trials[i].ranks > most ? trials[i].ranks : most;
    char ranks[16];
    snprintf(ranks, sizeof ranks, "%d", most);
    execl(LAUNCHER, LAUNCHER, "-n", ranks, program, "--launched", words, (char *)NULL);
    perror(LAUNCHER);
    return EXIT_FAILURE;
}

static int run_at_thread_level(int level, int argc, char **argv, const test *tests, int test_count)
{
    bool launched = argc > 1 && strcmp(argv[1], "--launched") == 0;
    const char *words = argc > 1 + launched ? argv[1 + launched] : "*";
    char pattern[TITLE_SIZE];
    snprintf(pattern, sizeof pattern, "%s%s", words, strpbrk(words, "* ") ? "" : "*");
    int count = list_trials(tests, test_count, pattern, NULL);
    trial *trials = allocate(count, sizeof *trials);
    list_trials(tests, test_count, pattern, trials);

    int status = EXIT_SUCCESS;
    if (count == 0) {
        fprintf(stderr, "%s: no test matches \"%s\"\n", argv[0], pattern);
        status = EXIT_FAILURE;
    } else if (!launched) {
        status = launch(argv[0], words, trials, count);
    } else {
        int provided = 0;
        MPI_Init_thread(&argc, &argv, level, &provided);
        if (rank_in(MPI_COMM_WORLD) == 0)
            status = lead_trials(argv[0], trials, count);
        else
            for (int i = 0; i < count; i++)
                run_trial(&trials[i]);
        MPI_Finalize();
    }
    free(trials);
    return status;
}

int test_main(int argc, char **argv, const test *tests, int count)
{
    return run_at_thread_level(MPI_THREAD_SINGLE, argc, argv, tests, count);
}

int threaded_test_main(int argc, char **argv, const test *tests, int count)
{
    return run_at_thread_level(MPI_THREAD_MULTIPLE, argc, argv, tests, count);
}
