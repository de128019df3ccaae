/* The MPI transport: point-to-point messages, straight from and to the arrays where they can be. */
#include "base/tuning.h"
#include "copy/run/transport.h"

void plait_mpi_place(stage *self, direction way, int64_t round, byte **free_space)
{
    for (int i = 0; i < self->transfer_count[way]; i++)
        if (self->transfers[way][i].transport == BY_MPI)
            plait_message_place(self, way, i, round, free_space);
}

/* A message is posted as lines, and each line as segments of equal length. */
static int64_t line_bytes(const message *self)
{
    return self->line_bytes > 0 ? self->line_bytes : self->bytes;
}

static int64_t segments_of(const stage *self, const transfer *with, int64_t line)
{
    const bool is_bulk = self->bulk_segment_bytes > 0 && with->total >= BULK_TRANSFER;
    const int64_t longest = is_bulk ? self->bulk_segment_bytes : self->segment_bytes;
    return line <= longest ? 1 : ceil_div(line, longest);
}

static plait_status post(const stage *self, const execution *at, direction way,
                         const transfer *with, const message *whole, request_set *set)
{
    const int64_t line = line_bytes(whole);
    const int64_t segments = segments_of(self, with, line);
    for (int64_t j = 0; j * line < whole->bytes; j++)
        for (int64_t i = 0, begin = 0, end = 0; i < segments; i++, begin = end) {
            posted *const next = &set->requests[set->count++];
            end = fraction(line, i + 1, segments);
            TRY(plait_post(at->comm, way == RECEIVED, with->comm_rank, at->tag,
                           whole->data + j * whole->line_step + begin, (int)(end - begin), next));
            /* Only in a blocking run does another call's message mean that something is wrong. */
            next->in_order = at->tag == at->plan_tag;
        }
    return PLAIT_OK;
}

plait_status plait_mpi_post(stage *self, const execution *at, direction way, int64_t round,
                            request_set *set)
{
    for (int i = 0; i < self->transfer_count[way]; i++) {
        transfer *const each = &self->transfers[way][i];
        if (each->transport == BY_MPI)
            TRY(post(self, at, way, each, message_of(each, round), set));
    }
    return PLAIT_OK;
}

int64_t plait_mpi_requests(stage *self, direction way, int64_t round)
{
    int64_t count = 0;
    for (int i = 0; i < self->transfer_count[way]; i++) {
        transfer *const with = &self->transfers[way][i];
        const message *const each = message_of(with, round);
        if (each->bytes > 0)
            count += each->bytes / line_bytes(each) * segments_of(self, with, line_bytes(each));
    }
    return count;
}

plait_status plait_requests_complete(const execution *at, request_set *set, int64_t end, bool block)
{
    if (block && set->completed < end) {
        TRY(plait_wait_posted(&at->context->waiter, at->tag, end - set->completed,
                              set->requests + set->completed));
        set->completed = end;
    }
    for (int done = true; done && set->completed < end; set->completed += done)
        TRY(plait_mpi_status(
            MPI_Test(&set->requests[set->completed].request, &done, MPI_STATUS_IGNORE)));
    return PLAIT_OK;
}

void plait_requests_abandon(request_set *set)
{
    if (set->count > 0)
        plait_abandon_posted(set->count, set->requests);
    set->count = set->completed = 0;
}
