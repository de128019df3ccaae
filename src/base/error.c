/* The last error of each thread. */
#include "base/basics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[ERROR_LENGTH];
static _Thread_local char next_reason[ERROR_LENGTH];

const char *plait_last_error(void)
{
    return last_error;
}

plait_status plait_fail(plait_status status, const char *format, ...)
{
    char text[ERROR_LENGTH]; /* the arguments may include the last error */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format ? format : "no reason was given", arguments);
    va_end(arguments);
    const char *const reason = next_reason[0] ? next_reason : text;
    memcpy(last_error, reason, strlen(reason) + 1);
    next_reason[0] = '\0';
    return status;
}

void plait_explain_failure(const char *reason)
{
    if (reason)
        (void)snprintf(next_reason, sizeof next_reason, "%s", reason);
    else
        next_reason[0] = '\0';
}

plait_status plait_blame(plait_status status, const char *subject)
{
    return status == PLAIT_OK ? status : plait_fail(status, "%s: %s", subject, last_error);
}

plait_status plait_no_memory(const char *what)
{
    return plait_fail(PLAIT_ERR_MEMORY, "there is no memory left for %s", what);
}

plait_status plait_mpi_status(int code)
{
    if (code == MPI_SUCCESS)
        return PLAIT_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return plait_fail(PLAIT_ERR_MPI, "an MPI call failed: %s", text);
}
