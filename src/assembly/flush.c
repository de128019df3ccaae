/* A flush: up to three sparse exchanges, of additions, of questions and of answers. */
#include "assembly/assembly.h"
#include "exchange/exchange.h"

#include <stdlib.h>

enum { HAS_ADDITIONS = 1, HAS_QUESTIONS = 2 };

typedef struct flush {
    plait_assembly *assembly;
    const char *call;
    int posted;
    sparse_exchange bag; /* what the latest exchange brought */
} flush;

static void post(flush *self, int rank, const byte *data, int64_t bytes)
{
    if (bytes > 0)
        self->assembly->outgoing[self->posted++] = (plait_message){rank, bytes, data};
}

/* Collective. Sends what has been posted. A rank's message to itself stays where it was written. */
static plait_status send_off(flush *self, plait_status verdict)
{
    const plait_assembly *const assembly = self->assembly;
    sparse_exchange *const bag = &self->bag;
    const int count = self->posted;
    self->posted = 0;
    free(bag->in);
    TRY(plait_sparse_announce(&assembly->participants,
                              &(collective_call){.call = self->call, .verdict = verdict}, count,
                              assembly->outgoing, bag));
    plait_sparse_keep_own(bag);
    byte *const room =
        journal_restart(assembly->arrivals, plait_sparse_place(bag, CACHE_LINE, NULL));
    if (room)
        plait_sparse_place(bag, CACHE_LINE, room);
    return plait_sparse_deliver(bag, room ? PLAIT_OK : plait_no_memory("the blocks that arrive"));
}

/* Steps through the additions or the questions of one message. */
typedef struct reader {
    const plait_assembly *assembly;
    plait_message message;
    int64_t done;
    piece where;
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

static bool read_address(reader *self)
{
    if (self->done == self->message.bytes)
        return false;
    const plait_array *const a = &self->assembly->array;
    self->done += mark_bytes(self->done);
    if (!dist_is_grid(&a->dist))
        self->storage = plait_cell_tile(a, *(const cell *)unread(self));
    const byte *const end =
        plait_piece_read(unread(self) + cell_bytes(self->assembly), &self->where);
    self->done = end - (const byte *)self->message.data;
    return true;
}

/* ---- Additions ---- */

static void add_message(reader next)
{
    const handling *const how = &next.assembly->how;
    while (next.done < next.message.bytes) {
        next.done +=
            plait_entries_add(next.assembly, unread(&next), next.message.bytes - next.done);
        if (!read_address(&next))
            return;
        plait_piece_add(how, &next.where, unread(&next), next.storage);
        next.done += value_bytes(how, &next.where);
    }
}

static plait_status add_all(flush *self)
{
    plait_assembly *const assembly = self->assembly;
    const plait_mesh *const mesh = assembly->array.dist.mesh;
    for (int first = 0; first < mesh_size(mesh); first++) {
        const journal *const each = &assembly->additions[first];
        for (int i = 0; each->used > 0 && i < assembly->duplicates; i++)
            post(self, mesh->ranks[first + assembly->duplicate_steps[i]], each->room.data,
                 each->used);
    }
    TRY(send_off(self, PLAIT_OK));
    for (int i = 0; i < self->bag.in_count; i++)
        add_message(reader_of(assembly, self->bag.in[i]));
    for (int first = 0; first < mesh_size(mesh); first++)
        assembly->additions[first].used = 0;
    return PLAIT_OK;
}

/* ---- Gets ---- */

/* Writes and posts the answers from `room` on, or with NULL only measures them. */
static int64_t answer(flush *self, byte *room)
{
    const plait_assembly *const assembly = self->assembly;
    int64_t bytes = 0;
    for (int i = 0; i < self->bag.in_count; i++) {
        const int64_t start = bytes;
        reader next = reader_of(assembly, self->bag.in[i]);
        while (read_address(&next)) {
            if (room)
                plait_piece_take(&assembly->how, &next.where, next.storage, room + bytes);
            bytes += value_bytes(&assembly->how, &next.where);
        }
        if (room)
            post(self, next.message.rank, room + start, bytes - start);
    }
    return bytes;
}

static void settle_claims(plait_assembly *self, const sparse_exchange *answers)
{
    const plait_mesh *const mesh = self->array.dist.mesh;
    for (int i = 0; i < answers->in_count; i++)
        self->answers[mesh->numbers[answers->in[i].rank]] = answers->in[i].data;
    for (int64_t done = 0; done < self->claims->used;) {
        const claim *const each = (const claim *)(self->claims->room.data + done);
        piece where;
        done = plait_piece_read((const byte *)(each + 1), &where) - self->claims->room.data;
        plait_piece_transform(&self->how, &where, &each->by, self->answers[each->holder],
                              each->block);
        self->answers[each->holder] += value_bytes(&self->how, &where);
    }
    for (journal *each = self->questions; each <= self->claims; each++)
        each->used = 0;
}

static plait_status get_all(flush *self)
{
    plait_assembly *const assembly = self->assembly;
    const plait_mesh *const mesh = assembly->array.dist.mesh;
    for (int holder = 0; holder < mesh_size(mesh); holder++)
        post(self, mesh->ranks[holder], assembly->questions[holder].room.data,
             assembly->questions[holder].used);
    TRY(send_off(self, PLAIT_OK));
    byte *const room = journal_restart(assembly->replies, answer(self, NULL));
    if (room)
        answer(self, room);
    TRY(send_off(self, room ? PLAIT_OK : plait_no_memory("the answers")));
    settle_claims(assembly, &self->bag);
    return PLAIT_OK;
}

plait_status plait_assembly_carry_out(plait_assembly *self, const char *call)
{
    TRY(plait_blame(plait_context_check(self->participants.context), call));
    if (self->participants.me == PLAIT_NONE)
        return PLAIT_OK;
    vote pending = {.flags = self->claims->used > 0 ? HAS_QUESTIONS : 0};
    for (const journal *each = self->additions; each < self->questions; each++)
        pending.flags |= each->used > 0 ? HAS_ADDITIONS : 0;
    TRY(plait_agree_on(&self->participants,
                       &(collective_call){call, PLAIT_OK, plait_assembly_list, self, 0}, &pending));
    flush steps = {.assembly = self, .call = call};
    plait_status status = pending.flags & HAS_ADDITIONS ? add_all(&steps) : PLAIT_OK;
    if (status == PLAIT_OK && pending.flags & HAS_QUESTIONS)
        status = get_all(&steps);
    free(steps.bag.in);
    return status;
}
