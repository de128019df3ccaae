/* The MPI transport: messages, straight from and to the arrays where they are contiguous, or one
 * collective a round. */
#include "copy/run/stage.h"

/* A neighbour's MPI reads a message of this size from the sender's buffer, as if from a slot. */
enum { READ_IN_PLACE_FROM = 16 * KIB };

static plait_status post(stage *self, execution *at, direction way, flow *with, int64_t round)
{
    const message *const next = message_of(with, round);
    request_set *const set = &self->pending[(uint64_t)round % 2][way];
    const int peer = round == ALL_ROUNDS ? with->started_peer : with->peer;
    const int64_t line =
        round == ALL_ROUNDS && with->line_bytes > 0 ? with->line_bytes : next->bytes;
    const int64_t gap = next->line_step > 0 ? next->line_step - line : 0;
    for (int64_t done = 0; done < next->bytes;) {
        const int count = (int)min64(self->message_limit, line - done % line);
        byte *const data = next->data + done + done / line * gap;
        done += count;
        MPI_Request *const request = &set->requests[set->count++];
        TRY(plait_mpi_status(
            way == SENT ? MPI_Isend(data, count, MPI_BYTE, peer, at->tag, at->comm, request)
                        : MPI_Irecv(data, count, MPI_BYTE, peer, at->tag, at->comm, request)));
    }
    return PLAIT_OK;
}

/* Finds a place for each message of one direction, packs it if it is sent, and maybe posts it. */
static plait_status prepare(stage *self, execution *at, direction way, int64_t round, bool in_place,
                            bool posting, byte **free_space)
{
    const bool far =
        way == SENT && round == ALL_ROUNDS && self->slot_bytes >= READ_IN_PLACE_FROM &&
        plait_readers_are_far(&at->context->node.channels, *free_space, self->slot_bytes);
    for (int i = 0; i < self->flow_count[way]; i++) {
        flow *const each = &self->flows[way][i];
        if (each->path != BY_MPI)
            continue;
        message *const next = plait_flow_measure(self, at, way, i, round, in_place);
        if (way == SENT) {
            next->goes_far =
                far && each->neighbour != NOT_A_NEIGHBOUR && next->bytes >= READ_IN_PLACE_FROM;
            plait_flow_pack(self, at, i, round, free_space);
        } else if (!next->in_place && next->bytes > 0) {
            next->data = *free_space;
            *free_space += round_up(next->bytes, CACHE_LINE);
        }
        if (posting)
            TRY(post(self, at, way, each, round));
    }
    return PLAIT_OK;
}

/* The arguments of a collective for this rank's line. */
typedef struct call {
    const plait_mesh *mesh;
    coords line;
    byte *buffer;
    int *counts, *offsets;
} call;

static void list_message(const call *made, coords member, const message *of_member)
{
    const int index = scope_index(made->mesh, made->line, member);
    made->counts[index] = (int)of_member->bytes;
    made->offsets[index] = of_member->bytes > 0 ? (int)(of_member->data - made->buffer) : 0;
}

static void list_messages(stage *self, const call *made, direction way, int64_t round)
{
    for (int i = 0; i < self->flow_count[way]; i++) {
        flow *const each = &self->flows[way][i];
        list_message(made, mesh_coords_of(made->mesh, each->peer), message_of(each, round));
    }
}

/* The one message of a direction that has one at most, or whose messages are all twins. */
static message only_message(stage *self, direction way, int64_t round, void *buffer)
{
    const message none = {.data = buffer};
    const message only = self->flow_count[way] > 0 ? *message_of(self->flows[way], round) : none;
    return only.bytes > 0 ? only : none;
}

static int call_collective(stage *self, int64_t round, byte *buffer, MPI_Request *request)
{
    const collective *const which = &self->collective;
    const plait_mesh *const mesh = *which->mesh;
    const MPI_Comm comm = mesh->scope_comms[which->varying].comm;
    const coords line = scope_through(mesh->here, which->varying);
    const int64_t length = scope_size(mesh, line);
    int *const counts = which->counts + round % 2 * 2 * length;
    const call made = {mesh, line, buffer, counts, counts + length};
    const bool is_root = scope_index(mesh, line, mesh->here) == which->root;
    const message out = only_message(self, SENT, round, buffer);
    const message in = only_message(self, RECEIVED, round, buffer);

    switch (which->kind) {
    case GATHER:
        if (is_root)
            list_messages(self, &made, RECEIVED, round);
        return MPI_Igatherv(is_root ? MPI_IN_PLACE : out.data, (int)out.bytes, MPI_BYTE, buffer,
                            made.counts, made.offsets, MPI_BYTE, which->root, comm, request);
    case SCATTER:
        if (is_root)
            list_messages(self, &made, SENT, round);
        return MPI_Iscatterv(buffer, made.counts, made.offsets, MPI_BYTE,
                             is_root ? MPI_IN_PLACE : in.data, (int)in.bytes, MPI_BYTE, which->root,
                             comm, request);
    case ALLGATHER:
        list_messages(self, &made, RECEIVED, round);
        list_message(&made, mesh->here, &out);
        return MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer, made.counts, made.offsets,
                               MPI_BYTE, comm, request);
    default:
        return MPI_Ibcast(is_root ? out.data : in.data, (int)(out.bytes + in.bytes), MPI_BYTE,
                          which->root, comm, request);
    }
}

/* Posting a receive may copy the whole message there and then, so the sends go first. Otherwise a
 * late rank would keep its peers waiting for as long again. */
plait_status plait_mpi_start(stage *self, execution *at)
{
    byte *free_space = at->buffer;
    TRY(prepare(self, at, SENT, ALL_ROUNDS, true, true, &free_space));
    return prepare(self, at, RECEIVED, ALL_ROUNDS, true, true, &free_space);
}

plait_status plait_mpi_launch(stage *self, execution *at, int64_t round)
{
    const collective_kind kind = self->collective.kind;
    byte *const buffer =
        at->buffer + round % 2 * (self->buffer_bytes[SENT] + self->buffer_bytes[RECEIVED]);
    byte *free_space = buffer;
    /* A collective finds several messages by their offsets, so those must be in the buffer. */
    TRY(prepare(self, at, RECEIVED, round, kind != GATHER && kind != ALLGATHER, !kind,
                &free_space));
    TRY(prepare(self, at, SENT, round, kind != SCATTER && kind != ALLGATHER, !kind, &free_space));
    if (!kind)
        return PLAIT_OK;
    request_set *const set = &self->pending[round % 2][RECEIVED];
    set->count = 1;
    return plait_mpi_status(call_collective(self, round, buffer, set->requests));
}
