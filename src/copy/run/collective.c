/* Stages whose transfers are those of an MPI collective make that one call in each round. */
#include "copy/run/transport.h"

/* Counts and displacements, by rank in the collective's communicator. */
typedef struct parts {
    int *counts, *offsets;
} parts;

/* The one message of a direction that has one at most, or whose messages have the same data. */
static message only_message(stage *self, direction way, int64_t round, void *buffer)
{
    const message none = {.data = buffer};
    const message only =
        self->transfer_count[way] > 0 ? *message_of(self->transfers[way], round) : none;
    return only.bytes > 0 ? only : none;
}

/* Lays the messages of one direction out in the order of the ranks. In an allgather the rank's own
 * takes its place among them, since some MPIs need the same displacements on all ranks. */
static parts lay_out(stage *self, direction way, int64_t round, byte *buffer)
{
    const collective *const which = &self->collective;
    int *const counts = which->counts + round % 2 * 2 * which->size;
    const parts made = {counts, counts + which->size};
    transfer *const all = self->transfers[way];
    for (int i = 0; i < self->transfer_count[way]; i++)
        counts[all[i].comm_rank] = (int)message_of(&all[i], round)->bytes;
    if (which->kind == ALLGATHER)
        counts[which->me] = (int)only_message(self, SENT, round, buffer).bytes;
    for (int rank = 1; rank < which->size; rank++)
        made.offsets[rank] = made.offsets[rank - 1] + (int)round_up(counts[rank - 1], CACHE_LINE);
    for (int i = 0; i < self->transfer_count[way]; i++) {
        message *const each = message_of(&all[i], round);
        each->data = each->bytes > 0 ? buffer + made.offsets[all[i].comm_rank] : NULL;
        each->to_pack = way == SENT && each->bytes > 0;
    }
    return made;
}

static void measure(stage *self, execution *at, direction way, int64_t round, bool in_place)
{
    at->moved[way] += plait_messages_measure(self, at, way, round, in_place);
    for (int i = 0; i < self->transfer_count[way]; i++) {
        message *const each = message_of(&self->transfers[way][i], round);
        if (each->line_step != each->line_bytes)
            *each = (message){.bytes = each->bytes};
    }
}

static int call_collective(stage *self, execution *at, int64_t round, byte *buffer, bool in_place,
                           MPI_Request *request)
{
    const collective *const which = &self->collective;
    const MPI_Comm comm = which->comm->comm;
    const bool is_root = which->me == which->root;
    const bool gathers = which->kind == ALLGATHER || (which->kind == GATHER && is_root);
    const bool scatters = which->kind == SCATTER && is_root;
    measure(self, at, RECEIVED, round, in_place && !gathers);
    measure(self, at, SENT, round, in_place && !gathers && !scatters);

    parts each = {0};
    byte *free_space = buffer;
    if (gathers || scatters)
        each = lay_out(self, gathers ? RECEIVED : SENT, round, buffer);
    else
        plait_mpi_place(self, RECEIVED, round, &free_space);
    if (gathers && which->kind == ALLGATHER)
        free_space = buffer + each.offsets[which->me];
    if (!scatters)
        plait_mpi_place(self, SENT, round, &free_space);
    plait_round_pack(self, at, round);

    const message out = only_message(self, SENT, round, buffer);
    const message in = only_message(self, RECEIVED, round, buffer);
    switch (which->kind) {
    case GATHER:
        return MPI_Igatherv(is_root ? MPI_IN_PLACE : out.data, (int)out.bytes, MPI_BYTE, buffer,
                            each.counts, each.offsets, MPI_BYTE, which->root, comm, request);
    case SCATTER:
        return MPI_Iscatterv(buffer, each.counts, each.offsets, MPI_BYTE,
                             is_root ? MPI_IN_PLACE : in.data, (int)in.bytes, MPI_BYTE, which->root,
                             comm, request);
    case ALLGATHER:
        return MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer, each.counts, each.offsets,
                               MPI_BYTE, comm, request);
    case BROADCAST:
        return MPI_Ibcast(is_root ? out.data : in.data, (int)(out.bytes + in.bytes), MPI_BYTE,
                          which->root, comm, request);
    case NO_COLLECTIVE:
        break;
    }
    return MPI_ERR_INTERN;
}

/* A collective has no tag to tell plans apart. So the ranks compare their plans' tags while the
 * first round travels, and that round touches none of the user's memory. */
plait_status plait_collective_launch(stage *self, execution *at, int64_t round, byte *buffer)
{
    collective *const which = &self->collective;
    const bool checks = round == 0 && at->plan_tag != TAG_RUN;
    MPI_Request check = MPI_REQUEST_NULL;
    if (checks) {
        which->plans[0] = at->plan_tag;
        which->plans[1] = -(int64_t)at->plan_tag;
        TRY(plait_mpi_status(MPI_Iallreduce(MPI_IN_PLACE, which->plans, 2, MPI_INT64_T, MPI_MAX,
                                            which->comm->comm, &check)));
    }
    request_set *const set = &self->pending[round % 2][RECEIVED];
    set->count = 1;
    *set->requests = (posted){MPI_REQUEST_NULL, .peer = MPI_PROC_NULL};
    TRY(plait_mpi_status(
        call_collective(self, at, round, buffer, !checks, &set->requests->request)));
    if (!checks)
        return PLAIT_OK;
    TRY(plait_wait_allreduce(&at->context->waiter, which->comm->comm, at->plan_tag, &check));
    return which->plans[0] == -which->plans[1] ? PLAIT_OK : plait_abort(&at->context->waiter);
}
