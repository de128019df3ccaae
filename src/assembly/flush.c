/* A flush: up to three sparse exchanges, of additions, of questions and of answers. */
#include "assembly/assembly.h"
#include "map/exchange.h"
#include "mesh/free_memory.h"

#include <stdlib.h>

enum { HAS_ADDITIONS = 1, HAS_QUESTIONS = 2 };

/* What one exchange brought. A rank's message to itself is read where it was written. */
typedef struct inbox {
    plait_mail mail;
    plait_message own;
} inbox;

typedef struct flush {
    plait_assembly *assembly;
    const char *call;
    int posted;
    plait_message own;
} flush;

static void post(flush *self, int rank, const byte *data, int64_t bytes)
{
    const plait_message message = {rank, bytes, data};
    if (rank == self->own.rank)
        self->own = message;
    else if (bytes > 0)
        self->assembly->outgoing[self->posted++] = message;
}

/* Collective. Sends what has been posted. */
static plait_status send_off(flush *self, plait_status verdict, inbox *arrived)
{
    const int count = self->posted;
    arrived->own = self->own;
    self->posted = 0;
    self->own.bytes = 0;
    return plait_group_exchange(&self->assembly->takers,
                                &(motion){.call = self->call, .verdict = verdict}, count,
                                self->assembly->outgoing, &arrived->mail);
}

/* The index-th of the mail.count + 1 messages, by increasing sender. */
static plait_message message_in(const inbox *self, int index)
{
    const plait_message *const others = self->mail.messages;
    if (index < self->mail.count && others[index].rank < self->own.rank)
        return others[index];
    return index > 0 && others[index - 1].rank > self->own.rank ? others[index - 1] : self->own;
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
    if (!dist_is_grid(&a->dist))
        self->storage = plait_cell_tile(a, *(const cell *)(unread(self) + sizeof(entry_head)));
    const byte *const end =
        plait_piece_read(unread(self) + lead_in_bytes(self->assembly), &self->where);
    self->done = end - (const byte *)self->message.data;
    return true;
}

/* ---- Additions ---- */

static void add_message(reader next)
{
    const handling *const how = &next.assembly->how;
    while (next.done < next.message.bytes) {
        next.done += plait_entries_add(how->type, unread(&next), next.message.bytes - next.done,
                                       next.storage);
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
    inbox additions;
    TRY(send_off(self, PLAIT_OK, &additions));
    for (int i = 0; i <= additions.mail.count; i++)
        add_message(reader_of(assembly, message_in(&additions, i)));
    plait_mail_free(&additions.mail);
    for (int first = 0; first < mesh_size(mesh); first++)
        assembly->additions[first].used = 0;
    return PLAIT_OK;
}

/* ---- Gets ---- */

/* Writes and posts the answers from `room` on, or with NULL only measures them. */
static int64_t answer(flush *self, const inbox *questions, byte *room)
{
    const plait_assembly *const assembly = self->assembly;
    int64_t bytes = 0;
    for (int i = 0; i <= questions->mail.count; i++) {
        const int64_t start = bytes;
        reader next = reader_of(assembly, message_in(questions, i));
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

static void settle_claims(plait_assembly *self, const inbox *answers)
{
    const plait_mesh *const mesh = self->array.dist.mesh;
    for (int i = 0; i <= answers->mail.count; i++) {
        const plait_message each = message_in(answers, i);
        if (each.bytes > 0)
            self->answers[mesh->numbers[each.rank]] = each.data;
    }
    for (int64_t done = 0; done < self->claims->used;) {
        const claim *const each = (const claim *)(self->claims->room.data + done);
        piece where;
        done = plait_piece_read((const byte *)(each + 1), &where) - self->claims->room.data;
        plait_piece_blend(&self->how, &where, &each->by, self->answers[each->holder], each->block);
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
    inbox questions;
    TRY(send_off(self, PLAIT_OK, &questions));
    extent room = plait_extent_if_free(answer(self, &questions, NULL));
    if (room.data)
        answer(self, &questions, room.data);
    plait_mail_free(&questions.mail);

    inbox answers;
    const plait_status status =
        send_off(self, room.data ? PLAIT_OK : plait_no_memory("the answers"), &answers);
    if (status == PLAIT_OK)
        settle_claims(assembly, &answers);
    plait_mail_free(&answers.mail);
    plait_extent_release(&room);
    return status;
}

plait_status plait_assembly_carry_out(plait_assembly *self, const char *call)
{
    TRY(plait_blame(plait_context_check(self->takers.context), call));
    if (self->takers.me == PLAIT_NONE)
        return PLAIT_OK;
    tally pending = {.flags = self->claims->used > 0 ? HAS_QUESTIONS : 0};
    for (const journal *each = self->additions; each < self->questions; each++)
        pending.flags |= each->used > 0 ? HAS_ADDITIONS : 0;
    TRY(plait_agree_on(&self->takers, &(motion){call, PLAIT_OK, plait_assembly_list, self, 0},
                       &pending));
    flush steps = {self, call, .own.rank = self->takers.context->rank};
    if (pending.flags & HAS_ADDITIONS)
        TRY(add_all(&steps));
    return pending.flags & HAS_QUESTIONS ? get_all(&steps) : PLAIT_OK;
}
