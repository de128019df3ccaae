/* The PBLAS' rules for arguments. Programs and testers depend on the numbers, not on the words. */
#include "checks.h"

#include "original.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { PER_ARGUMENT = 100, NO_LINE = -1 };
/* The entries for rows. Each is followed by the one for columns. */
enum { LENGTH_ENTRY = 3, FIRST_BLOCK_ENTRY = 5, BLOCK_ENTRY = 7, SOURCE_ENTRY = 9, LD_ENTRY = 11 };

void plait_object(verdict *v, int position, int entry, const char *format, ...)
{
    const int rank_of_fault = PER_ARGUMENT * position + entry;
    if (v->rank_of_fault != 0 && v->rank_of_fault <= rank_of_fault)
        return;
    v->rank_of_fault = rank_of_fault;
    va_list values;
    va_start(values, format);
    vsnprintf(v->reason, sizeof v->reason, format, values);
    va_end(values);
}

char plait_check_option(verdict *v, int position, const char *name, const char *option,
                        const char *allowed)
{
    const char letter = (char)toupper((unsigned char)*option);
    if (letter == '\0' || !strchr(allowed, letter))
        plait_object(v, position, 0, "%s is '%c', but must be one of %s", name,
                     isprint((unsigned char)*option) ? *option : '?', allowed);
    return letter;
}

void plait_check_sizes(verdict *v, int position, int m, int n)
{
    if (m < 0)
        plait_object(v, position, 0, "M is %d, but must be at least 0", m);
    if (n < 0)
        plait_object(v, position + 1, 0, "N is %d, but must be at least 0", n);
}

/* `which` is 0 for rows and 1 for columns. */
static void check_dimension(verdict *v, int position, char name, const matrix *a, int which,
                            int extent, bool empty)
{
    const dimension d = which ? a->cols : a->rows;
    const int parts = which ? a->grid.cols : a->grid.rows;
    const int start_position = position - 2 + which;
    const char index = "IJ"[which];
    const char size = "MN"[which];

    if (d.start < 1)
        plait_object(v, start_position, 0, "%c%c is %d, but must be at least 1", index, name,
                     d.start);
    if (a->descriptor_type != PLAIN_BLOCKS && a->descriptor_type != WITH_FIRST_BLOCK)
        return;
    if (!empty && a->rows.length > 0 && a->cols.length > 0 &&
        (int64_t)d.start - 1 + extent > d.length)
        plait_object(v, start_position, 0, "%d %s from %c%c = %d do not fit in DESC%c(%c_) = %d",
                     extent, which ? "columns" : "rows", index, name, d.start, name, size,
                     d.length);
    if (d.length < !empty)
        plait_object(v, position, LENGTH_ENTRY + which,
                     "DESC%c(%c_) is %d, but must be at least %d", name, size, d.length, !empty);
    if (d.first_block < 1)
        plait_object(v, position, FIRST_BLOCK_ENTRY + which,
                     "DESC%c(%s%cB_) is %d, but must be at least 1", name,
                     a->descriptor_type == WITH_FIRST_BLOCK ? "I" : "", size, d.first_block);
    if (d.block < 1)
        plait_object(v, position, BLOCK_ENTRY + which, "DESC%c(%cB_) is %d, but must be at least 1",
                     name, size, d.block);
    if (d.source < REPLICATED || d.source >= parts)
        plait_object(v, position, SOURCE_ENTRY + which,
                     "DESC%c(%cSRC_) is %d, but must be from -1 to %d", name, "RC"[which], d.source,
                     parts - 1);
}

void plait_check_matrix(verdict *v, int position, char name, const matrix *a, int m, int n,
                        int least_ld)
{
    const bool empty = m == 0 || n == 0;
    if (a->descriptor_type != PLAIN_BLOCKS && a->descriptor_type != WITH_FIRST_BLOCK)
        plait_object(v, position, TYPE_ENTRY, "DESC%c(DTYPE_) is %d, but must be 1 or 2", name,
                     a->descriptor_type);
    check_dimension(v, position, name, a, 0, m, empty);
    check_dimension(v, position, name, a, 1, n, empty);
    if (v->rank_of_fault != 0 || (a->ld >= a->rows.length && a->ld >= least_ld))
        return;

    int64_t needed = empty ? 0 : plait_dimension_share(a->rows, a->grid.my_row, a->grid.rows);
    if (needed == 0 ||
        (a->ld < needed && plait_dimension_share(a->cols, a->grid.my_col, a->grid.cols) == 0))
        needed = least_ld;
    if (a->ld < needed)
        plait_object(v, position, LD_ENTRY, "DESC%c(LLD_) is %d, but must be at least %d", name,
                     a->ld, (int)needed);
}

static void report(const char *routine_name, int context, int info, const char *reason)
{
    char name[16] = "";
    for (size_t i = 0; routine_name[i] && i + 1 < sizeof name; i++)
        name[i] = (char)toupper((unsigned char)routine_name[i]);
    __typeof__(PB_Cwarn) *warn = ORIGINAL_FUNCTION(PB_Cwarn);
    __typeof__(PB_Cabort) *give_up = ORIGINAL_FUNCTION(PB_Cabort);

    /* MKL's own PB_Cwarn prints nothing, so only the program's is trusted with the message. */
    const provenance handler = warn ? plait_provenance_of((plait_function *)warn) : IN_SCALAPACK;
    if (handler != IN_PROGRAM)
        (void)fprintf(stderr, "plait: %s: %s\n", name, reason);
    const bool can_pass_integers = plait_original() && !plait_original()->has_64_bit_integers;
    if (!give_up || !can_pass_integers)
        abort();
    if (handler != IN_SCALAPACK)
        warn(context, NO_LINE, name, "%.240s", reason);
    give_up(context, name, info);
}

bool plait_accept_arguments(const char *routine_name, int context, const verdict *v)
{
    const int fault = v->rank_of_fault;
    if (fault != 0)
        report(routine_name, context, fault % PER_ARGUMENT ? -fault : -fault / PER_ARGUMENT,
               v->reason);
    return fault == 0;
}

bool plait_accept_status(const char *routine_name, int context, plait_status status)
{
    if (status != PLAIT_OK)
        report(routine_name, context, (int)status, plait_last_error());
    return status == PLAIT_OK;
}
