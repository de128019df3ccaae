#include "local_sums.h"

#include <string.h>

/* The entries of a descriptor of plain blocks. */
enum { TYPE, CONTEXT, ROWS, COLS, ROW_BLOCK, COL_BLOCK, ROW_SOURCE, COL_SOURCE, LD };
/* No original overflows on so few entries of storage. */
enum { MOST_STORED = 1 << 24 };

static bool is_short_and_plain(argument x)
{
    const int *d = x.descriptor;
    return d[TYPE] == PLAIN_BLOCKS && d[ROW_SOURCE] >= 0 && d[COL_SOURCE] >= 0 &&
           d[ROWS] <= MOST_STORED && (int64_t)d[LD] * d[COLS] <= MOST_STORED;
}

static bool is_in_first_block(argument x, int64_t m, int64_t n)
{
    return x.row + m - 1 <= x.descriptor[ROW_BLOCK] && x.col + n - 1 <= x.descriptor[COL_BLOCK];
}

static bool agree_from(int first_entry, argument a, argument b)
{
    return memcmp(a.descriptor + first_entry, b.descriptor + first_entry,
                  (size_t)(LD - first_entry) * sizeof(int)) == 0;
}

/* As if the rank had every column up to the submatrix's last. */
static uintptr_t end_of(argument x, int64_t n, int64_t size)
{
    return (uintptr_t)x.data + (uintptr_t)(x.col + n - 1) * (uintptr_t)(x.descriptor[LD] * size);
}

bool plait_is_plainly_local(const call *c)
{
    const argument from = argument_of(c, A), to = argument_of(c, C);
    const int64_t m = plait_integer(c, M), n = plait_integer(c, N);
    if (plait_original()->is_mkl || !is_short_and_plain(from) || !is_short_and_plain(to) ||
        !agree_from(ROW_SOURCE, from, to))
        return false;

    const bool plain = plait_letter(c, TRANS) == 'N';
    const int64_t from_rows = plain ? m : n, from_cols = plain ? n : m;
    const bool coincide = plain && !has_parameter(c, UPLO) && from.row == to.row &&
                          from.col == to.col && agree_from(ROW_BLOCK, from, to);
    const int64_t size = plait_type_size(c->symbol->type);
    return !plait_gains_alone(!plain, m, n) &&
           (coincide ||
            (is_in_first_block(from, from_rows, from_cols) && is_in_first_block(to, m, n))) &&
           (end_of(from, from_cols, size) <= (uintptr_t)to.data ||
            end_of(to, n, size) <= (uintptr_t)from.data);
}
