/*
 * CMocka under MPI. An assertion that jumped out on one rank would leave the others waiting, so a
 * test only notes what it finds. When it returns, the ranks pool their findings and CMocka judges.
 *
 *     static void sums_repeat(MPI_Comm comm) { ... expect_equal(sum, 6); ... }
 *
 *     int main(int argc, char **argv)
 *     {
 *         const test tests[] = {TEST(sums_repeat, RANKS(4) | RANKS(6), every_transport)};
 *         return test_main(argc, argv, tests, COUNT(tests));
 *     }
 *
 * A program launches itself, once, on as many ranks as its largest test needs. An argument runs
 * only the tests whose title matches it: tests/moves 'sums*on 4 ranks'.
 */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <plait.h>
#include <stddef.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* ---- Listing tests --------------------------------------------------------------------- */

/* A test runs once for each rank count and each setting, on a new communicator each time. */
typedef struct test {
    const char *name;
    void (*run)(MPI_Comm comm);
    unsigned ranks;
    const char *const *settings; /* each "NAME=value NAME=value ..." or ""; ends with NULL */
} test;

#define TEST(function, ranks, settings) ((test){#function, function, ranks, settings})
#define RANKS(count) (1U << (count))
#define USUAL_RANKS (RANKS(1) | RANKS(2) | RANKS(3) | RANKS(4) | RANKS(6))

extern const char *const default_settings[];
extern const char *const without_shared_memory[];
extern const char *const every_transport[];  /* shared memory, MPI, and nodes of two ranks */
extern const char *const every_kernel_set[]; /* a set that the CPU lacks falls back */

/* Both start and end MPI, and return the program's exit status. */
int test_main(int argc, char **argv, const test *tests, int count);
int threaded_test_main(int argc, char **argv, const test *tests, int count);

/* ---- Inside a test --------------------------------------------------------------------- */

/* Each is local, notes a finding unless it holds, and returns whether it held. */
#define expect(condition) expect_that(condition, "%s", #condition)
#define expect_that(condition, ...) check_that(HERE, condition, __VA_ARGS__)
#define expect_equal(got, want) check_equal(HERE, #got, (int64_t)(got), (int64_t)(want))
#define expect_text(got, want) check_text(HERE, #got, got, want)
#define expect_ok(call) check_status(HERE, #call, call, PLAIT_OK, "")
/* The call fails with this status, and plait_last_error() contains these words. */
#define expect_error(call, status, words) check_status(HERE, #call, call, status, words)
/* The same, but collective: the message must also be the same on all ranks of comm. */
#define expect_common_error(comm, call, status, words)                                             \
    check_common_error(HERE, comm, #call, call, status, words)

/* Names the case at hand, for the findings that follow. */
void describe_case(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Collective. Whether any rank has a finding: for leaving a test early, all together. */
bool any_failed(MPI_Comm comm);

int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
/* Zeroed memory, for free(). Aborts the job if there is none. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull, malloc));
void sleep_microseconds(int64_t duration);

/* Seeded numbers, the same on every machine. Any value of the state is a valid seed. */
uint64_t random_bits(uint64_t *state);
int64_t random_between(uint64_t *state, int64_t lowest, int64_t highest);

/* ---- Behind the macros ----------------------------------------------------------------- */

typedef struct source_line {
    const char *file;
    int line;
} source_line;

#define HERE ((source_line){__FILE__, __LINE__})

bool check_that(source_line at, bool holds, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool check_equal(source_line at, const char *what, int64_t got, int64_t want);
bool check_text(source_line at, const char *what, const char *got, const char *want);
bool check_status(source_line at, const char *call, plait_status got, plait_status want,
                  const char *words);
bool check_common_error(source_line at, MPI_Comm comm, const char *call, plait_status got,
                        plait_status want, const char *words);
/* The calling rank's findings since the last call. */
int take_findings(void);

#endif
