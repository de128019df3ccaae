#include "cli/scanner.h"

#include "dist/axis.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

static const char *past_spaces(const char *text)
{
    while (isspace((byte)*text))
        text++;
    return text;
}

scanner start_scanning(const char *text, pool *memory)
{
    return (scanner){.at = past_spaces(text), .memory = memory};
}

static void advance_to(scanner *in, const char *place)
{
    in->at = past_spaces(place);
    in->expected_count = 0;
}

static void note(scanner *in, const char *text, bool literal)
{
    if (in->expected_count < MOST_EXPECTED)
        in->expected[in->expected_count++] = (expectation){text, literal};
}

void mistake_at(scanner *in, const char *place, plait_status status)
{
    in->status = status;
    in->mistake = place;
}

void unexpected(scanner *in)
{
    if (in->status != PLAIT_OK)
        return;
    plait_fail(PLAIT_ERR_ARGUMENT, "expected");
    for (int i = 0; i < in->expected_count; i++) {
        const char *const quote = in->expected[i].literal ? "\"" : "";
        const char *const joint = i == 0 ? "" : i == in->expected_count - 1 ? " or" : ",";
        plait_fail(PLAIT_ERR_ARGUMENT, "%s%s %s%s%s", plait_last_error(), joint, quote,
                   in->expected[i].text, quote);
    }
    mistake_at(in, in->at, PLAIT_ERR_ARGUMENT);
}

bool take(scanner *in, const char *words)
{
    if (in->status != PLAIT_OK)
        return false;
    const char *place = in->at;
    for (const char *letter = words; *letter; letter++)
        if (*letter == ' ') {
            place = past_spaces(place);
        } else if (tolower((byte)*place++) != *letter) {
            note(in, words, true);
            return false;
        }
    advance_to(in, place);
    return true;
}

void require(scanner *in, const char *words)
{
    if (!take(in, words))
        unexpected(in);
}

void require_end(scanner *in)
{
    note(in, "the end", false);
    if (*in->at)
        unexpected(in);
}

bool at_number(scanner *in, const char *what)
{
    const bool found = in->status == PLAIT_OK && isdigit((byte)*in->at);
    if (!found)
        note(in, what, false);
    return found;
}

int64_t take_number(scanner *in, const char *what, int64_t lowest, int64_t highest)
{
    if (!at_number(in, what)) {
        unexpected(in);
        return lowest;
    }
    int64_t value = 0;
    const char *end = in->at;
    for (; isdigit((byte)*end); end++)
        value = capped_sum(capped_product(value, 10), *end - '0');
    if (value < lowest || value > highest) {
        char limit[24] = "2^60";
        if (highest != LARGEST_EXTENT)
            (void)snprintf(limit, sizeof limit, "%" PRId64, highest);
        mistake_at(in, in->at,
                   plait_fail(PLAIT_ERR_ARGUMENT, "%s must be from %" PRId64 " to %s", what, lowest,
                              limit));
        return lowest;
    }
    advance_to(in, end);
    return value;
}

int take_numbers(scanner *in, const char *what, const char *separator, int64_t highest,
                 int64_t *numbers)
{
    int count = 0;
    do
        numbers[count++] = take_number(in, what, 0, highest);
    while (count < MOST_AXES && take(in, separator));
    return count;
}

char after_number(const scanner *in)
{
    const size_t digits = strspn(in->at, "0123456789");
    return *(digits > 0 ? past_spaces(in->at + digits) : "");
}

void keep_item(scanner *in, list *items, const void *item, size_t size)
{
    if (in->status != PLAIT_OK)
        return;
    void *const added = plait_list_append(items, in->memory, size);
    if (added)
        memcpy(added, item, size);
    else
        mistake_at(in, in->at, plait_no_memory("the list"));
}
