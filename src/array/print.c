/* Printing: the array is copied to one rank, a bounded window at a time. */
#include "dist/array.h"

#include <complex.h>
#include <inttypes.h>
#include <plait/move.h>

enum { WINDOW_ENTRIES = 64 * KIB };

static void print_entry(FILE *stream, plait_type type, const void *entry)
{
    const int digits = type == PLAIT_FLOAT || type == PLAIT_COMPLEX_FLOAT ? 9 : 17;
    const plait_scalar value = plait_scalar_load(type, entry);
    if (type == PLAIT_INT64)
        (void)fprintf(stream, "%" PRId64, *(const int64_t *)entry);
    else
        (void)fprintf(stream, "%.*g", digits, creal(value));
    if (kind_of(type) == KIND_COMPLEX)
        (void)fprintf(stream, "%+.*gi", digits, cimag(value));
}

/* `window` holds the entries of `a` from (top, left) on. */
static void print_window(FILE *stream, const plait_array *a, const plait_array *window, int64_t top,
                         int64_t left)
{
    for (int64_t i = 0; i < window->dist.rows; i++)
        for (int64_t j = 0; j < window->dist.cols; j++) {
            const int64_t offset = left + j - top - i;
            if (offset < a->lowest_ || offset > a->highest_)
                (void)fputc('.', stream);
            else
                print_entry(stream, a->type, plait_at(*window, i, j));
            (void)fputc(left + j == a->dist.cols - 1 ? '\n' : ' ', stream);
        }
}

static plait_status print_windows(FILE *stream, const plait_array *a, const plait_array *room)
{
    for (int64_t top = 0; top < a->dist.rows; top += room->dist.rows)
        for (int64_t left = 0; left < a->dist.cols; left += room->dist.cols) {
            const int64_t m = min64(room->dist.rows, a->dist.rows - top);
            const int64_t n = min64(room->dist.cols, a->dist.cols - left);
            const plait_array window = plait_view(*room, 0, 0, m, n);
            TRY(plait_copy(plait_view(*a, top, left, m, n), window));
            if (stream)
                print_window(stream, a, &window, top, left);
        }
    return PLAIT_OK;
}

plait_status plait_print(plait_array a, FILE *stream)
{
    const plait_operand operand = {"a", a, false};
    const bool writes = plait_mesh_rank(a.dist.mesh) == 0;
    plait_status verdict =
        writes && !stream ? plait_fail(PLAIT_ERR_ARGUMENT, "stream is NULL") : PLAIT_OK;
    if (a.type > PLAIT_BYTE)
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "opaque elements cannot be printed");
    bool taking_part = false;
    TRY(plait_agree(__func__, 1, &operand, 0, NULL, verdict, &taking_part));
    if (!taking_part || a.dist.rows == 0 || a.dist.cols == 0)
        return PLAIT_OK;

    const int64_t cols = min64(a.dist.cols, WINDOW_ENTRIES);
    const int64_t rows = min64(a.dist.rows, WINDOW_ENTRIES / cols);
    plait_array room;
    plait_status status =
        plait_array_create(plait_multiscalar(a.dist.mesh, 0, 0, rows, cols), a.type, &room);
    if (status == PLAIT_OK)
        status = print_windows(writes ? stream : NULL, &a, &room);
    plait_array_free(&room);
    TRY(plait_blame(status, __func__));
    if (writes && (fflush(stream) != 0 || ferror(stream)))
        verdict = plait_fail(PLAIT_ERR_ARGUMENT, "stream cannot be written");
    return plait_agree(__func__, 1, &operand, 0, NULL, verdict, NULL);
}
