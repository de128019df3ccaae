/* After a failed agreement: finding one account of the trouble for all ranks. */
#include "comm/mismatch.h"

#include "base/constants.h"
#include "base/types.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

typedef struct failure {
    int rank; /* INT_MAX for none */
    plait_status status;
    char text[ERROR_LENGTH];
} failure;

static void keep_first_failure(void *record, const void *other, void *unused)
{
    (void)unused;
    if (((const failure *)other)->rank < ((failure *)record)->rank)
        *(failure *)record = *(const failure *)other;
}

plait_status plait_share_failure(const group *participants, plait_status status)
{
    failure first = {status == PLAIT_OK ? INT_MAX : participants->context->rank, status, ""};
    failure spare;
    (void)snprintf(first.text, sizeof first.text, "%s", plait_last_error());
    TRY(plait_group_merge(participants, keep_first_failure, sizeof first, &first, &spare, NULL));
    return first.rank == INT_MAX ? PLAIT_OK : plait_fail(first.status, "%s", first.text);
}

void plait_signature_name(signature *self, int count, const field_label *labels,
                          const int64_t *values)
{
    for (int i = 0; i < count; i++, self->index++)
        if (self->index >= 0 && self->index < SIGNATURE_PAGE)
            self->page[self->index] = (named_field){self->subject, labels[i], values[i],
                                                    self->layout ? *self->layout : (caption){""}};
}

typedef struct value_text {
    char text[40];
} value_text;

static value_text show(int64_t value, value_form form)
{
    value_text shown;
    double number = 0;
    memcpy(&number, &value, sizeof number);
    if (form == AS_REAL)
        (void)snprintf(shown.text, sizeof shown.text, "%.17g", number);
    else if (form == AS_CONSTANT && value > OPAQUE_TYPES)
        (void)snprintf(shown.text, sizeof shown.text, "plait_opaque(%" PRId64 ")",
                       value - OPAQUE_TYPES);
    else if (form == AS_CONSTANT && plait_constant_name(value))
        (void)snprintf(shown.text, sizeof shown.text, "%s", plait_constant_name(value));
    else
        (void)snprintf(shown.text, sizeof shown.text, "%" PRId64, value);
    return shown;
}

typedef struct layout_text {
    char text[sizeof(caption) + 48];
} layout_text;

static layout_text show_layout(const named_field *differing, int rank)
{
    layout_text shown = {""};
    if (differing->layout.text[0])
        (void)snprintf(shown.text, sizeof shown.text, "; rank %d has the layout '%s'", rank,
                       differing->layout.text);
    return shown;
}

/* One page of the first rank's fields, for the others to compare theirs with. */
typedef struct reference_page {
    char call[64];
    int64_t values[SIGNATURE_PAGE];
    bool last;
} reference_page;

static plait_status compare(const group *participants, const char *call, const named_field *mine,
                            const reference_page *theirs)
{
    const int me = participants->context->rank;
    const int first = group_rank(participants, 0);
    if (strncmp(call, theirs->call, sizeof theirs->call - 1) != 0)
        return plait_fail(PLAIT_ERR_MISMATCH, "%s: rank %d called %s instead, unlike rank %d",
                          theirs->call, me, call, first);
    for (int i = 0; i < SIGNATURE_PAGE && mine[i].label.name; i++)
        if (mine[i].value != theirs->values[i])
            return plait_fail(
                PLAIT_ERR_MISMATCH,
                "%s: the ranks disagree about %s%s%s: rank %d has %s, but rank %d has %s%s", call,
                mine[i].label.name, mine[i].subject ? " of " : "",
                mine[i].subject ? mine[i].subject : "", me,
                show(mine[i].value, mine[i].label.form).text, first,
                show(theirs->values[i], mine[i].label.form).text, show_layout(&mine[i], me).text);
    return PLAIT_OK;
}

plait_status plait_explain_mismatch(const group *participants, const char *call, lister *list,
                                    const void *arguments)
{
    reference_page first = {.last = false};
    for (int64_t skipped = 0; !first.last; skipped += SIGNATURE_PAGE) {
        named_field page[SIGNATURE_PAGE] = {{0}};
        signature fields = {.page = page, .index = -skipped};
        if (list)
            list(&fields, arguments);
        (void)snprintf(first.call, sizeof first.call, "%s", call);
        for (int i = 0; i < SIGNATURE_PAGE; i++)
            first.values[i] = page[i].value;
        first.last = fields.index <= SIGNATURE_PAGE;
        TRY(plait_group_broadcast(participants, 0, sizeof first, &first));
        TRY(plait_share_failure(participants, compare(participants, call, page, &first)));
    }
    return plait_fail(PLAIT_ERR_MISMATCH, "%s: the ranks described different calls", first.call);
}
