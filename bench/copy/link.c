/* Between two hosts, no copy beats one MPI_Sendrecv of the bytes that must cross. */
#include "contestants.h"

#include <stdlib.h>
#include <string.h>

typedef struct crossing {
    int sent, received;
    char *out, *in;
} crossing;

static bool set_up_crossing(void *state)
{
    crossing *c = state;
    c->out = memset(bench_allocate((size_t)c->sent), 1 + bench_rank(), (size_t)c->sent);
    c->in = bench_allocate((size_t)c->received);
    return true;
}

void link_start(void *state, MPI_Request requests[2])
{
    const crossing *c = state;
    const int other = 1 - bench_rank();
    MPI_Irecv(c->in, c->received, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(c->out, c->sent, MPI_BYTE, other, 0, MPI_COMM_WORLD, &requests[1]);
}

static void reset_crossing(void *state)
{
    const crossing *c = state;
    memset(c->in, 0, (size_t)c->received);
}

static void cross(void *state)
{
    const crossing *c = state;
    const int other = 1 - bench_rank();
    MPI_Sendrecv(c->out, c->sent, MPI_BYTE, other, 0, c->in, c->received, MPI_BYTE, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool check_crossing(void *state)
{
    const crossing *c = state;
    int wrong = 0;
    for (int i = 0; i < c->received; i++)
        wrong |= c->in[i] != 2 - bench_rank();
    return !wrong;
}

static void free_crossing(void *state)
{
    const crossing *c = state;
    free(c->out);
    free(c->in);
}

bench_contestant link_contestant(const plait_plan_info *info)
{
    crossing *c = bench_allocate(sizeof *c);
    *c = (crossing){.sent = (int)info->bytes_sent, .received = (int)info->bytes_received};
    return (bench_contestant){.name = "link",
                              .role = BENCH_LIMIT,
                              .state = c,
                              .set_up = set_up_crossing,
                              .reset = reset_crossing,
                              .run = cross,
                              .check = check_crossing,
                              .tear_down = free_crossing};
}
