#include "cli/fuzz_target.h"

#include "cli/survey.h"

#include <stdlib.h>

enum { SURVEYED_RANKS = 32, SURVEYED_ENTRIES = 1 << 16 };

static const char *check_refusal(const layout *read, int count)
{
    for (int i = 0; i < count; i++) {
        const layout_spec *const spec = &read[i].spec;
        if (spec->mistake)
            return spec->mistake >= spec->text && spec->mistake <= spec->text + strlen(spec->text)
                       ? NULL
                       : "the mistake is outside the text";
    }
    return "a refusal points at no place";
}

static bool same_holders(const layout *a, const layout *b)
{
    uint64_t random = 0;
    for (int i = 0; i < 16 && a->dist.rows > 0 && a->dist.cols > 0; i++) {
        const int64_t row = (int64_t)((random = hash_step(random, i)) % (uint64_t)a->dist.rows);
        const int64_t col = (int64_t)((random = hash_step(random, i)) % (uint64_t)a->dist.cols);
        const coords holders[] = {layout_holders(a, row, col), layout_holders(b, row, col)};
        if (memcmp(&holders[0], &holders[1], sizeof(coords)) != 0)
            return false;
    }
    return true;
}

static const char *check_name(const layout *read)
{
    /* Views can add up to an alignment that no constructor takes. */
    for (int k = ROW; k <= COL; k++)
        if (read->dist.axis_[k].align > LARGEST_EXTENT)
            return NULL;
    layout again = {0};
    const char *flaw = NULL;
    if (read_layouts(1, &read->name, false, &again) != PLAIT_OK)
        flaw = "its name is refused";
    else if (again.dist.rows != read->dist.rows || again.dist.cols != read->dist.cols ||
             again.entries != read->entries || again.mesh->key != read->mesh->key ||
             !same_holders(read, &again))
        flaw = "its name is that of another layout";
    free_layout(&again);
    return flaw;
}

static const char *check_layout(const layout *read)
{
    int64_t held = 0;
    for (int rank = 0; rank < read->mesh->comm_size; rank++)
        held += read->shares[rank];
    if (held != read->entries * plait_dist_duplicates(&read->dist))
        return "the shares do not add up";
    chart blocks;
    chart_of_blocks(read, (const int[]){5, 7}, &blocks);
    if (blocks.rulers[ROW].count > 5 || blocks.rulers[COL].count > 7)
        return "the chart is too large";
    return check_name(read);
}

static const char *check_survey(const request *asked)
{
    survey found;
    const char *flaw = NULL;
    if (survey_move(asked, &found) != PLAIT_OK)
        flaw = "it cannot be explained";
    else if (found.total[BYTES_SENT] != found.total[BYTES_RECEIVED] ||
             found.total[MESSAGES_SENT] != found.total[MESSAGES_RECEIVED])
        flaw = "what is sent is not what is received";
    else if (found.total[BYTES_RECEIVED] < found.total[LEAST_BYTES])
        flaw = "less than the least possible moves";
    survey_free(&found);
    return flaw;
}

static bool is_small(const layout *read)
{
    return read->mesh->comm_size <= SURVEYED_RANKS && read->entries <= SURVEYED_ENTRIES &&
           layout_cells(read) <= 256;
}

outcome try_text(char *text, const char **flaw)
{
    char *const bar = strchr(text, '|');
    char *const texts[] = {text, bar ? bar + 1 : NULL};
    const int count = bar ? 2 : 1;
    if (bar)
        *bar = '\0';
    request asked = {.type = PLAIT_DOUBLE, .op = PLAIT_REPLACE};
    outcome result = READ;
    *flaw = NULL;
    if (read_layouts(count, texts, false, asked.layouts) != PLAIT_OK) {
        result = REFUSED;
        *flaw = check_refusal(asked.layouts, count);
    }
    for (int i = 0; result == READ && i < count && !*flaw; i++)
        *flaw = check_layout(&asked.layouts[i]);
    if (result == READ && bar && !*flaw && is_small(&asked.layouts[0]) &&
        is_small(&asked.layouts[1])) {
        result = EXPLAINED;
        *flaw = check_survey(&asked);
        asked.op = PLAIT_SUM;
        *flaw = *flaw ? *flaw : check_survey(&asked);
    }
    free_layout(&asked.layouts[0]);
    free_layout(&asked.layouts[1]);
    if (bar)
        *bar = '|';
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *const text = strndup((const char *)data, size);
    const char *flaw = NULL;
    if (text)
        try_text(text, &flaw);
    if (flaw) {
        (void)fprintf(stderr, "%s: %s (%s)\n", text, flaw, plait_last_error());
        abort();
    }
    free(text);
    return 0;
}
