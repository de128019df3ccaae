/* In each round, every rank parses one chunk of the file, and an assembly delivers the entries. */
#include "io/formats/mtx/mtx.h"

#include <plait/assembly.h>
#include <stdlib.h>

enum {
    SMALLEST_CHUNK = 4 * KIB,
    LARGEST_CHUNK = MIB,
    /* The bytes of pending entries that a byte of text can make. One rank may get all of a round.
     */
    EXPANSION = 16
};

enum { BELOW, ABOVE, SIDES };

typedef struct loader {
    const io_call *call;
    const io_file *file;
    const mtx_header *header;
    plait_type type;
    plait_assembly *assembly;
    int64_t chunk_bytes;
    char *text;
    int64_t done[MTX_COUNTS];
    int64_t first_line[SIDES]; /* with an entry on that side of the diagonal, or INT64_MAX */
} loader;

static plait_status add(const loader *self, const mtx_entry *entry)
{
    const bool whole = self->header->field == MTX_INTEGER || self->header->field == MTX_PATTERN;
    union {
        float floats[2];
        double doubles[2];
        int32_t int32;
        int64_t int64;
    } value = {.int64 = entry->integer};
    if (self->type == PLAIT_DOUBLE || self->type == PLAIT_COMPLEX_DOUBLE) {
        value.doubles[0] = whole ? (double)entry->integer : entry->re;
        value.doubles[1] = entry->im;
    } else if (self->type == PLAIT_FLOAT || self->type == PLAIT_COMPLEX_FLOAT) {
        value.floats[0] = whole ? (float)entry->integer : (float)entry->re;
        value.floats[1] = (float)entry->im;
    } else if (self->type == PLAIT_INT32) {
        if (entry->integer < INT32_MIN || entry->integer > INT32_MAX)
            return plait_fail(PLAIT_ERR_ARGUMENT, "int32 cannot hold %" PRId64, entry->integer);
        value.int32 = (int32_t)entry->integer;
    }
    return plait_assembly_add(self->assembly, plait_range(entry->row, 1),
                              plait_range(entry->col, 1), 1, &value, 1);
}

static plait_status add_with_mirror_image(const mtx_entry *entry, void *user)
{
    loader *const self = user;
    const mtx_symmetry symmetry = self->header->symmetry;
    TRY(add(self, entry));
    if (symmetry == MTX_GENERAL || entry->row == entry->col)
        return PLAIT_OK;
    int64_t *const first_line = &self->first_line[entry->row > entry->col ? BELOW : ABOVE];
    *first_line = min64(*first_line, entry->line);

    mtx_entry image = *entry;
    image.row = entry->col;
    image.col = entry->row;
    if (symmetry != MTX_SYMMETRIC && self->header->field == MTX_COMPLEX)
        image.im = -entry->im;
    if (symmetry == MTX_SKEW) {
        if (entry->integer == INT64_MIN)
            return plait_fail(PLAIT_ERR_FILE, "int64 cannot hold the negative of this entry");
        image.integer = -entry->integer;
        image.re = -entry->re;
    }
    return add(self, &image);
}

/* A file that claims a symmetry, but lists the whole matrix, would have its entries doubled. */
static plait_status check_one_triangle(loader *self)
{
    int64_t *const lines = self->first_line;
    TRY(plait_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, lines, SIDES, MPI_INT64_T, MPI_MIN, self->call->comm)));
    if (lines[BELOW] == INT64_MAX || lines[ABOVE] == INT64_MAX)
        return PLAIT_OK;
    return plait_fail(
        PLAIT_ERR_FILE,
        "%s: line %" PRId64 ": the entry is across the diagonal from that of line %" PRId64
        "; list one triangle, or call the matrix general",
        self->call->label, max64(lines[BELOW], lines[ABOVE]), min64(lines[BELOW], lines[ABOVE]));
}

static plait_status read_chunk(const loader *self, int64_t round_start, mtx_chunk *chunk)
{
    const int64_t size = self->file->bytes;
    const int64_t start = min64(round_start + self->call->rank * self->chunk_bytes, size);
    const int64_t bytes = min64(self->chunk_bytes + CHUNK_OVERLAP, size - start);
    char *const begin = self->text + 1;
    begin[bytes] = '\0';
    *chunk = (mtx_chunk){begin, begin + min64(self->chunk_bytes, bytes), begin + bytes};
    return plait_io_read(self->file, start - 1, begin - 1, bytes + 1);
}

static plait_status load_round(loader *self, int64_t start)
{
    mtx_chunk chunk;
    TRY(plait_io_agree(self->call, read_chunk(self, start, &chunk)));
    int64_t counts[MTX_COUNTS];
    int64_t before[MTX_COUNTS];
    int64_t totals[MTX_COUNTS];
    plait_mtx_count(chunk, counts);
    TRY(plait_io_sum(self->call, MTX_COUNTS, counts, before, totals));
    for (int i = 0; i < MTX_COUNTS; i++) {
        before[i] += self->done[i];
        self->done[i] += totals[i];
    }
    TRY(plait_io_agree(self->call,
                       plait_mtx_parse(self->header, chunk, before, add_with_mirror_image, self)));
    TRY(check_one_triangle(self));
    return plait_blame(plait_assembly_flush(self->assembly), self->call->label);
}

static plait_status load(loader *self, plait_array target)
{
    const io_call *const call = self->call;
    const mtx_header *const header = self->header;
    void *text = NULL;
    const plait_status allocated =
        plait_io_allocate(call, self->chunk_bytes + CHUNK_OVERLAP + 2, &text);
    self->text = text;
    TRY(allocated);
    TRY(plait_blame(plait_assembly_open(target, &self->assembly), call->label));

    /* Adding a number to -0 gives that number, even if it is a zero of either sign. */
    const double zero = header->format == MTX_ARRAY && header->symmetry != MTX_SKEW ? -0.0 : 0.0;
    TRY(plait_io_agree(call, plait_fill(target, plait_complex(zero, zero))));
    for (int64_t start = header->bytes; start < self->file->bytes;
         start += call->ranks * self->chunk_bytes)
        TRY(load_round(self, start));
    if (self->done[MTX_ENTRIES] == header->entries)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_FILE,
                      "%s: line %" PRId64 ": it is truncated: it ends after %" PRId64 " of %" PRId64
                      " entries",
                      call->label, self->done[MTX_LINES], self->done[MTX_ENTRIES], header->entries);
}

static plait_status check_type(const mtx_header *header, plait_type target)
{
    /* A pattern has only ones, so any type of number holds it. */
    const plait_type own = header->field == MTX_COMPLEX ? PLAIT_COMPLEX_DOUBLE
                           : header->field == MTX_REAL  ? PLAIT_DOUBLE
                                                        : PLAIT_INT64;
    plait_type unused = own;
    return plait_encoding_bridge(plait_encoding_of(own), target, &unused);
}

plait_status plait_mtx_load(const io_call *call, const io_file *file, const mtx_header *header,
                            plait_array target)
{
    TRY(plait_io_agree(call, check_type(header, target.type)));
    loader self = {.call = call,
                   .file = file,
                   .header = header,
                   .type = target.type,
                   .chunk_bytes = clamp64(call->scratch_limit / EXPANSION / call->ranks,
                                          SMALLEST_CHUNK, LARGEST_CHUNK),
                   .done = {[MTX_LINES] = header->lines},
                   .first_line = {INT64_MAX, INT64_MAX}};
    const plait_status status = load(&self, target);
    plait_assembly_discard(self.assembly);
    free(self.text);
    return status;
}
