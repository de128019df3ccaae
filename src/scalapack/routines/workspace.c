#include "workspace.h"

#include <string.h>

enum { QUERY = -1 };

bool plait_is_query(const call *c)
{
    return plait_integer(c, LWORK) == QUERY || plait_integer(c, LIWORK) == QUERY ||
           plait_integer(c, LRWORK) == QUERY;
}

static void substitute(const call *c, parameter p, void *value)
{
    if (has_parameter(c, p))
        c->arguments[c->positions[p] - 1] = value;
}

bool plait_ask_for_workspace(const call *c, workspace_sizes *sizes)
{
    /* Even in a query, the originals keep a few values in the workspace. */
    enum { ROOM = 16 };
    union {
        float singles[2 * ROOM];
        double doubles[2 * ROOM];
    } work = {0}, rwork = {0};
    int iwork[ROOM] = {0};
    int length = QUERY;

    void *arguments[MOST_ARGUMENTS];
    call query = *c;
    query.arguments = memcpy(arguments, c->arguments, (size_t)c->count * sizeof *arguments);
    substitute(&query, WORK, &work);
    substitute(&query, RWORK, &rwork);
    substitute(&query, IWORK, iwork);
    substitute(&query, LWORK, &length);
    substitute(&query, LRWORK, &length);
    substitute(&query, LIWORK, &length);
    plait_call_original(plait_original_of(c->symbol), query.count, query.arguments);
    *sizes = is_single(c) ? (workspace_sizes){work.singles[0], iwork[0], rwork.singles[0]}
                          : (workspace_sizes){work.doubles[0], iwork[0], rwork.doubles[0]};
    return plait_integer(c, INFO) == 0;
}

/* A size that came in single precision may have been rounded up. */
static bool is_enough(const call *c, parameter length, double size, double least)
{
    const int given = plait_integer(c, length);
    return !has_parameter(c, length) || given >= size || (is_single(c) && (float)given >= size) ||
           (least > 0 && given >= least);
}

bool plait_has_workspace(const call *c, const workspace_sizes *sizes, const workspace_sizes *least)
{
    return is_enough(c, LWORK, sizes->work, least->work) &&
           is_enough(c, LIWORK, sizes->iwork, least->iwork) &&
           is_enough(c, LRWORK, sizes->rwork, least->rwork);
}

void plait_return_workspace(const call *c, const workspace_sizes *sizes)
{
    /* A rank without rows needs no WORK in p?getri, and may have none. */
    if (plait_integer(c, LWORK) > 0) {
        plait_return_real(c, WORK, 0, sizes->work);
        if (is_complex(c))
            plait_return_real(c, WORK, 1, 0);
    }
    plait_return_integer(c, IWORK, 0, (int64_t)sizes->iwork);
    plait_return_real(c, RWORK, 0, sizes->rwork);
}
