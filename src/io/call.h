/* What every collective call on a file needs: its ranks, and one outcome on all of them. */
#ifndef PLAIT_IO_CALL_H
#define PLAIT_IO_CALL_H

#include "base/basics.h"

#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <plait/io.h>
#include <plait/move.h>

enum { LONGEST_SHOWN_PATH = 160 };

typedef struct io_call {
    char label[LONGEST_SHOWN_PATH + 32]; /* the call's name and path, to start its messages */
    plait_mesh *mesh;
    MPI_Comm comm; /* the mesh's ranks, in its order */
    int rank, ranks;
    int64_t scratch_limit;
    locale_t c_locale, callers_locale; /* numbers are read and written in the first */
} io_call;

/* What the ranks must agree on before a call begins, as plait_agree takes it. */
typedef struct io_arguments {
    plait_operand operand;
    plait_status verdict;
    int value_count;
    const plait_value *values;
} io_arguments;

/* Collective over the operand's mesh. Returns whether this rank has work to do: it has none after
 * a failure, or outside the mesh. End the call either way. */
bool plait_io_begin(const char *name, io_arguments given, io_call *call, plait_status *status);
void plait_io_end(io_call *call);

/* Collective. Checks that all ranks have this path, and names it in later messages. */
plait_status plait_io_set_path(io_call *call, const char *path);

/* Collective. If any rank's verdict is a failure, all get that of the first such rank. */
plait_status plait_io_agree(const io_call *call, plait_status verdict);

/* Collective. Agrees on the verdict, and then gives all ranks the bytes that rank 0 has. */
plait_status plait_io_share(const io_call *call, plait_status verdict, void *data, size_t bytes);

/* Collective. Sums each of `count` amounts over the lower ranks, and over all. */
plait_status plait_io_sum(const io_call *call, int count, const int64_t *amounts, int64_t *before,
                          int64_t *totals);

/* Collective. Memory for free(), which must be called even if this fails. */
plait_status plait_io_allocate(const io_call *call, int64_t bytes, void **memory);

/* An array without entries, to stand for the mesh in plait_agree. */
plait_operand plait_io_mesh_operand(plait_mesh *mesh);

/* Fails with PLAIT_ERR_FILE: what could not be done, and the reason in errno. */
plait_status plait_io_system_error(const char *failure);

#endif
