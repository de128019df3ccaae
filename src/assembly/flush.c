/* A flush: up to four sparse exchanges, of additions, sets, requests and replies. */
#include "assembly/assembly.h"
#include "exchange/exchange.h"

#include <stdlib.h>

enum { HAS_ADDITIONS = 1, HAS_SETS = 2, HAS_REQUESTS = 4 };

typedef struct flush {
    plait_assembly *assembly;
    const char *call;
    int posted;
    sparse_exchange exchanged; /* what the latest exchange brought */
} flush;

static void post(flush *self, int rank, const byte *data, int64_t bytes)
{
    if (bytes > 0)
        self->assembly->outgoing[self->posted++] = (plait_message){rank, bytes, data};
}

/* Collective. Sends what has been posted. A rank's message to itself stays where it was written. */
static plait_status exchange_posted(flush *self, plait_status verdict)
{
    const plait_assembly *const assembly = self->assembly;
    sparse_exchange *const exchanged = &self->exchanged;
    const int count = self->posted;
    self->posted = 0;
    free(exchanged->in);
    TRY(plait_sparse_announce(&assembly->participants,
                              &(collective_call){.call = self->call, .verdict = verdict}, count,
                              assembly->outgoing, exchanged));
    plait_sparse_keep_own(exchanged);
    byte *const room =
        journal_restart(assembly->arrivals, plait_sparse_place(exchanged, CACHE_LINE, NULL));
    if (room)
        plait_sparse_place(exchanged, CACHE_LINE, room);
    return plait_sparse_deliver(exchanged,
                                room ? PLAIT_OK : plait_no_memory("the blocks that arrive"));
}

/* Steps through the additions, sets or requests of one message. */
typedef struct reader {
    const plait_assembly *assembly;
    plait_message message;
    int64_t done;
    sub_block where;
    plait_tile storage;
} reader;

static reader reader_of(const plait_assembly *assembly, plait_message message)
{
    const plait_array *const a = &assembly->array;
    return (reader){assembly, message, .storage = {a->data, a->row_stride, a->col_stride}};
}

static const byte *unread(const reader *self)
{
    return (const byte *)self->message.data + self->done;
}

static bool read_location(reader *self)
{
    if (self->done == self->message.bytes)
        return false;
    const plait_array *const a = &self->assembly->array;
    self->done += mark_bytes(self->done);
    if (!dist_is_grid(&a->dist))
        self->storage = plait_cell_tile(a, *(const cell *)unread(self));
    const byte *const end =
        plait_sub_block_read(unread(self) + cell_bytes(self->assembly), &self->where);
    self->done = end - (const byte *)self->message.data;
    return true;
}

/* ---- Additions and sets ---- */

static void apply_message(reader next, plait_op op)
{
    const handling *const how = &next.assembly->how;
    while (next.done < next.message.bytes) {
        next.done +=
            plait_entries_apply(next.assembly, op, unread(&next), next.message.bytes - next.done);
        if (!read_location(&next))
            return;
        plait_sub_block_apply(how, &next.where, op, unread(&next), next.storage);
        next.done += value_bytes(how, &next.where);
    }
}

static plait_status update_all(flush *self, plait_op op)
{
    journal *const journals = journals_for(self->assembly, op);
    plait_assembly *const assembly = self->assembly;
    const plait_mesh *const mesh = assembly->array.dist.mesh;
    for (int first = 0; first < mesh_size(mesh); first++) {
        const journal *const each = &journals[first];
        for (int i = 0; each->used > 0 && i < assembly->duplicates; i++)
            post(self, mesh->ranks[first + assembly->duplicate_steps[i]], each->room.data,
                 each->used);
    }
    TRY(exchange_posted(self, PLAIT_OK));
    for (int i = 0; i < self->exchanged.in_count; i++)
        apply_message(reader_of(assembly, self->exchanged.in[i]), op);
    for (int first = 0; first < mesh_size(mesh); first++)
        journals[first].used = 0;
    return PLAIT_OK;
}

/* ---- Gets ---- */

/* Writes and posts the replies from `room` on, or with NULL only measures them. */
static int64_t write_replies(flush *self, byte *room)
{
    const plait_assembly *const assembly = self->assembly;
    int64_t bytes = 0;
    for (int i = 0; i < self->exchanged.in_count; i++) {
        const int64_t start = bytes;
        reader next = reader_of(assembly, self->exchanged.in[i]);
        while (read_location(&next)) {
            if (room)
                plait_sub_block_take(&assembly->how, &next.where, next.storage, room + bytes);
            bytes += value_bytes(&assembly->how, &next.where);
        }
        if (room)
            post(self, next.message.rank, room + start, bytes - start);
    }
    return bytes;
}

static void complete_gets(plait_assembly *self, const sparse_exchange *replies)
{
    const plait_mesh *const mesh = self->array.dist.mesh;
    for (int i = 0; i < replies->in_count; i++)
        self->next_replies[mesh->numbers[replies->in[i].rank]] = replies->in[i].data;
    for (int64_t done = 0; done < self->pending_gets->used;) {
        const pending_get *const each = (const pending_get *)(self->pending_gets->room.data + done);
        sub_block where;
        done =
            plait_sub_block_read((const byte *)(each + 1), &where) - self->pending_gets->room.data;
        plait_sub_block_transform(&self->how, &where, &each->by, self->next_replies[each->holder],
                                  each->block);
        self->next_replies[each->holder] += value_bytes(&self->how, &where);
    }
    for (journal *each = self->requests; each <= self->pending_gets; each++)
        each->used = 0;
}

static plait_status get_all(flush *self)
{
    plait_assembly *const assembly = self->assembly;
    const plait_mesh *const mesh = assembly->array.dist.mesh;
    for (int holder = 0; holder < mesh_size(mesh); holder++)
        post(self, mesh->ranks[holder], assembly->requests[holder].room.data,
             assembly->requests[holder].used);
    TRY(exchange_posted(self, PLAIT_OK));
    byte *const room = journal_restart(assembly->replies, write_replies(self, NULL));
    if (room)
        write_replies(self, room);
    TRY(exchange_posted(self, room ? PLAIT_OK : plait_no_memory("the replies")));
    complete_gets(assembly, &self->exchanged);
    return PLAIT_OK;
}

void plait_assembly_list(signature *facts, const void *assembly)
{
    const plait_assembly *const self = assembly;
    plait_array_list(facts, "a", &self->array);
    facts->subject = "guests";
    plait_mesh_list(facts, self->guests);
}

plait_status plait_assembly_carry_out(plait_assembly *self, const char *call)
{
    TRY(plait_blame(plait_context_check(self->participants.context), call));
    if (self->participants.me == PLAIT_NONE)
        return PLAIT_OK;
    close_cursor(self);
    vote pending = {.flags = self->pending_gets->used > 0 ? HAS_REQUESTS : 0};
    for (const journal *each = self->additions; each < self->requests; each++)
        pending.flags |= each->used == 0 ? 0 : each < self->sets ? HAS_ADDITIONS : HAS_SETS;
    TRY(plait_agree_on(&self->participants,
                       &(collective_call){call, PLAIT_OK, plait_assembly_list, self, 0}, &pending));
    flush steps = {.assembly = self, .call = call};
    plait_status status = pending.flags & HAS_ADDITIONS ? update_all(&steps, PLAIT_SUM) : PLAIT_OK;
    if (status == PLAIT_OK && pending.flags & HAS_SETS)
        status = update_all(&steps, PLAIT_REPLACE);
    if (status == PLAIT_OK && pending.flags & HAS_REQUESTS)
        status = get_all(&steps);
    free(steps.exchanged.in);
    return status;
}
