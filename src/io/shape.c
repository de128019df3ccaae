#include "io/shape.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int64_t plait_shape_entries(const shape *of)
{
    int64_t entries = 1;
    for (int k = 0; k < of->axes; k++)
        entries = capped_product(entries, of->lengths[k]);
    return entries;
}

int64_t plait_shape_position(const shape *of, plait_order order, const int64_t *indices)
{
    int64_t position = 0;
    for (int n = of->axes - 1; n >= 0; n--) {
        const int k = nth_fastest(of, order, n);
        position = position * of->lengths[k] + indices[k];
    }
    return position;
}

shape plait_shape_without_unit_axes(const shape *of)
{
    shape rest = {0};
    for (int k = 0; k < of->axes; k++)
        if (of->lengths[k] != 1)
            rest.lengths[rest.axes++] = of->lengths[k];
    return rest;
}

typedef struct shown_shape {
    char text[MOST_FILE_AXES * 24];
} shown_shape;

static shown_shape show(const shape *of)
{
    shown_shape shown = {"a single entry"};
    char *end = shown.text;
    for (int k = 0; k < of->axes; k++)
        end += sprintf(end, "%s%" PRId64, k > 0 ? " x " : "", of->lengths[k]);
    return shown;
}

plait_status plait_shape_check(const shape *found, const shape *wanted)
{
    const shape a = found->axes == wanted->axes ? *found : plait_shape_without_unit_axes(found);
    const shape b = found->axes == wanted->axes ? *wanted : plait_shape_without_unit_axes(wanted);
    if (a.axes == b.axes && memcmp(a.lengths, b.lengths, (size_t)a.axes * sizeof *a.lengths) == 0)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "its shape is %s, but the target's is %s",
                      show(found).text, show(wanted).text);
}
