#include "copy/local/index_list.h"

#include <stdlib.h>

static bool starts_run(const int64_t *indices, int64_t k)
{
    return k == 0 || indices[k] - 1 != indices[k - 1];
}

static bool is_strided(int64_t count, const int64_t *indices, int64_t length)
{
    const int64_t stride = indices[length] - indices[0];
    if (count % length != 0 || stride <= length)
        return false;
    for (int64_t k = length; k < count; k++)
        if (indices[k] - indices[k - length] != stride)
            return false;
    return true;
}

static list_class irregular_form(const index_list *head)
{
    return head->run_count <= head->count / SHORTEST_RUNS || head->span > UINT32_MAX ? RUNS
                                                                                     : GENERAL;
}

static index_list classify(int64_t count, const int64_t *indices)
{
    if (count == 0)
        return (index_list){.form = CONTIGUOUS};
    int64_t lowest = indices[0];
    int64_t highest = indices[0];
    int64_t runs = 1;
    bool rises = true;
    for (int64_t k = 1; k < count; k++) {
        lowest = min64(lowest, indices[k]);
        highest = max64(highest, indices[k]);
        runs += indices[k] - 1 != indices[k - 1];
        rises &= indices[k] > indices[k - 1];
    }
    index_list made = {.form = CONTIGUOUS,
                       .order = rises ? RISING : UNORDERED,
                       .count = count,
                       .lowest = lowest,
                       .span = highest - lowest + 1,
                       .length = 1,
                       .run_count = runs};
    if (runs == 1)
        return made;
    while (!starts_run(indices, made.length))
        made.length++;
    made.stride = indices[made.length] - indices[0];
    made.form = is_strided(count, indices, made.length) ? STRIDED : irregular_form(&made);
    return made;
}

int64_t plait_index_list_bytes(const index_list *self)
{
    const int64_t items = self->form == GENERAL ? self->count * (int64_t)sizeof(uint32_t)
                          : self->form == RUNS  ? (self->run_count + 1) * (int64_t)sizeof(index_run)
                                                : 0;
    return (int64_t)sizeof *self + items;
}

static index_list *allocate(const index_list *head, size_t slack)
{
    index_list *const made = malloc((size_t)plait_index_list_bytes(head) + slack);
    if (made)
        *made = *head;
    if (made && head->form == RUNS)
        ((index_run *)(made + 1))[head->run_count] = (index_run){head->count, 0};
    return made;
}

index_list *plait_index_list_rising(int64_t count, int64_t lowest, int64_t span, int64_t runs)
{
    index_list head = {CONTIGUOUS, RISING, count, lowest, span, .run_count = runs};
    if (runs > 1)
        head.form = irregular_form(&head);
    return allocate(&head, SPARE_OFFSETS * sizeof(uint32_t));
}

index_list *plait_index_list_make(int64_t count, const int64_t *indices)
{
    const index_list head = classify(count, indices);
    index_list *const made = allocate(&head, 0);
    if (made && head.form == GENERAL) {
        uint32_t *const offsets = (uint32_t *)(made + 1);
        for (int64_t k = 0; k < count; k++)
            offsets[k] = (uint32_t)(indices[k] - head.lowest);
    } else if (made && head.form == RUNS) {
        index_run *next = (index_run *)(made + 1);
        for (int64_t k = 0; k < count; k++)
            if (starts_run(indices, k))
                *next++ = (index_run){k, indices[k] - head.lowest};
    }
    return made;
}

const index_run *plait_index_list_find(const index_list *self, int64_t position)
{
    const index_run *found = runs_of(self);
    for (int64_t left = self->run_count; left > 1; left -= left / 2)
        if (found[left / 2].position <= position)
            found += left / 2;
    return found;
}

void plait_index_list_expand(const index_list *self, int64_t *indices)
{
    const index_run *run = runs_of(self);
    for (int64_t k = 0; k < self->count; k++) {
        int64_t offset = k;
        if (self->form == GENERAL) {
            offset = offsets_of(self)[k];
        } else if (self->form == STRIDED) {
            offset = k / self->length * self->stride + k % self->length;
        } else if (self->form == RUNS) {
            run += k == run[1].position;
            offset = run->offset + (k - run->position);
        }
        indices[k] = self->lowest + offset;
    }
}
