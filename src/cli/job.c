#include "cli/job.h"

#include <stdio.h>

plait_status shared_status(plait_status own)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int first = own == PLAIT_OK ? INT32_MAX : rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == INT32_MAX)
        return PLAIT_OK;
    struct {
        plait_status status;
        char text[ERROR_LENGTH];
    } failure = {own, ""};
    (void)snprintf(failure.text, sizeof failure.text, "%s", plait_last_error());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, MPI_COMM_WORLD);
    return plait_fail(failure.status, "%s", failure.text);
}
