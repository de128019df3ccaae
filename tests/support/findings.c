/* Findings are printed at once, so that they survive a hang or crash later in the test. */
#include "support/harness.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

enum { PRINTED_FINDINGS = 4, TEXT_SIZE = 2048 };

static atomic_int findings;
static _Thread_local char current_case[TEXT_SIZE];

void describe_case(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

int take_findings(void)
{
    current_case[0] = '\0';
    return atomic_exchange(&findings, 0);
}

bool any_failed(MPI_Comm comm)
{
    int most = findings;
    PMPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, comm);
    return most > 0;
}

bool check_that(source_line at, bool holds, const char *format, ...)
{
    if (holds || findings++ >= PRINTED_FINDINGS)
        return holds;
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s:%d: rank %d: %s%s%s\n", at.file, at.line, rank_in(MPI_COMM_WORLD), text,
            current_case[0] ? "\n    in " : "", current_case);
    return false;
}

bool check_equal(source_line at, const char *what, int64_t got, int64_t want)
{
    return check_that(at, got == want, "%s is %" PRId64 ", not %" PRId64, what, got, want);
}

bool check_text(source_line at, const char *what, const char *got, const char *want)
{
    return check_that(at, got && strcmp(got, want) == 0, "%s is \"%s\", not \"%s\"", what,
                      got ? got : "(null)", want);
}

bool check_status(source_line at, const char *call, plait_status got, plait_status want,
                  const char *words)
{
    const char *message = got == PLAIT_OK ? "" : plait_last_error();
    return check_that(at, got == want && strstr(message, words),
                      "%s gave status %d \"%s\", not %d \"%s\"", call, got, message, want, words);
}

bool check_common_error(source_line at, MPI_Comm comm, const char *call, plait_status got,
                        plait_status want, const char *words)
{
    char first[TEXT_SIZE];
    snprintf(first, sizeof first, "%s", plait_last_error());
    PMPI_Bcast(first, TEXT_SIZE, MPI_CHAR, 0, comm);
    return check_status(at, call, got, want, words) &&
           check_text(at, "the message", plait_last_error(), first);
}
