#include "comm/agree.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

typedef struct call_record {
    uint64_t hash;
    vote votes;
    bool failed, mismatched;
} call_record;

_Static_assert(sizeof(call_record) <= NOTE_BYTES, "a ballot travels as a note");

static void merge_records(void *record, const void *other)
{
    call_record *const a = record;
    const call_record *const b = other;
    a->failed |= b->failed;
    a->mismatched |= b->mismatched || a->hash != b->hash;
    a->votes.largest = max64(a->votes.largest, b->votes.largest);
    a->votes.flags |= b->votes.flags;
    a->votes.orders_differ |=
        b->votes.orders_differ || a->votes.storage_order != b->votes.storage_order;
}

typedef struct complaint {
    int rank; /* INT_MAX for none */
    plait_status status;
    char text[ERROR_LENGTH];
} complaint;

static void keep_first_complaint(void *record, const void *other)
{
    if (((const complaint *)other)->rank < ((complaint *)record)->rank)
        *(complaint *)record = *(const complaint *)other;
}

/* Makes the failure of the lowest failing rank everyone's. */
static plait_status share_failure(const group *participants, plait_status status)
{
    complaint first = {status == PLAIT_OK ? INT_MAX : participants->context->rank, status, ""};
    complaint spare;
    (void)snprintf(first.text, sizeof first.text, "%s", plait_last_error());
    TRY(plait_group_merge(participants, keep_first_complaint, sizeof first, &first, &spare));
    return first.rank == INT_MAX ? PLAIT_OK : plait_fail(first.status, "%s", first.text);
}

typedef struct value_text {
    char text[32];
} value_text;

static value_text show(int64_t value, bool real)
{
    value_text shown;
    double number = 0;
    memcpy(&number, &value, sizeof number);
    if (real)
        (void)snprintf(shown.text, sizeof shown.text, "%.17g", number);
    else
        (void)snprintf(shown.text, sizeof shown.text, "%" PRId64, value);
    return shown;
}

typedef struct layout_text {
    char text[sizeof(caption) + 48];
} layout_text;

static layout_text show_layout(const fact *differing, int rank)
{
    layout_text shown = {""};
    if (differing->layout.text[0])
        (void)snprintf(shown.text, sizeof shown.text, "; rank %d has the layout '%s'", rank,
                       differing->layout.text);
    return shown;
}

/* One page of the first rank's facts, for the others to compare theirs with. */
typedef struct standard {
    char call[64];
    int64_t values[SIGNATURE_PAGE];
    bool last;
} standard;

static plait_status compare(const group *participants, const char *call, const fact *mine,
                            const standard *theirs)
{
    const int me = participants->context->rank;
    const int first = group_rank(participants, 0);
    if (strncmp(call, theirs->call, sizeof theirs->call - 1) != 0)
        return plait_fail(PLAIT_ERR_MISMATCH, "%s: rank %d called %s instead, unlike rank %d",
                          theirs->call, me, call, first);
    for (int i = 0; i < SIGNATURE_PAGE && mine[i].name; i++)
        if (mine[i].value != theirs->values[i])
            return plait_fail(
                PLAIT_ERR_MISMATCH,
                "%s: the ranks disagree about %s%s%s: rank %d has %s, but rank %d has %s%s", call,
                mine[i].name, mine[i].subject ? " of " : "", mine[i].subject ? mine[i].subject : "",
                me, show(mine[i].value, mine[i].real).text, first,
                show(theirs->values[i], mine[i].real).text, show_layout(&mine[i], me).text);
    return PLAIT_OK;
}

static plait_status explain_mismatch(const group *participants, const collective_call *proposed)
{
    standard first = {.last = false};
    for (int64_t skipped = 0; !first.last; skipped += SIGNATURE_PAGE) {
        fact page[SIGNATURE_PAGE] = {{0}};
        signature facts = {.page = page, .line = -skipped};
        if (proposed->list)
            proposed->list(&facts, proposed->arguments);
        (void)snprintf(first.call, sizeof first.call, "%s", proposed->call);
        for (int i = 0; i < SIGNATURE_PAGE; i++)
            first.values[i] = page[i].value;
        first.last = facts.line <= SIGNATURE_PAGE;
        TRY(plait_group_broadcast(participants, 0, sizeof first, &first));
        TRY(share_failure(participants, compare(participants, proposed->call, page, &first)));
    }
    return plait_fail(PLAIT_ERR_MISMATCH, "%s: the ranks described different calls", first.call);
}

static uint64_t hash_of(const collective_call *proposed)
{
    signature facts = {.hash = proposed->known_hash};
    if (proposed->list && !proposed->known_hash)
        proposed->list(&facts, proposed->arguments);
    uint64_t name = 0;
    for (const char *letter = proposed->call; *letter; letter++)
        name = name * 31 + (byte)*letter;
    return hash_step(facts.hash, (int64_t)name);
}

plait_status plait_agree_on(const group *participants, const collective_call *proposed, vote *votes)
{
    const bool failed = proposed->verdict != PLAIT_OK;
    call_record mine;
    call_record spare;
    memset(&mine, 0, sizeof mine); /* the padding travels too */
    mine.failed = failed;
    mine.hash = failed ? 0 : hash_of(proposed);
    if (votes) {
        mine.votes.largest = votes->largest;
        mine.votes.storage_order = votes->storage_order;
        mine.votes.flags = votes->flags;
    }
    TRY(plait_blame(plait_group_merge(participants, merge_records, sizeof mine, &mine, &spare),
                    proposed->call));
    if (votes)
        *votes = mine.votes;
    if (failed)
        plait_fail(proposed->verdict, "%s: %s (on rank %d)", proposed->call, plait_last_error(),
                   participants->context->rank);
    if (mine.failed)
        return share_failure(participants, proposed->verdict);
    return mine.mismatched ? explain_mismatch(participants, proposed) : PLAIT_OK;
}
