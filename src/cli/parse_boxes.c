/* The grammar of the layouts that give each rank one box. */
#include "cli/parse.h"

static int64_t axis_number(scanner *in)
{
    return take_number(in, "an axis", 0, MOST_AXES - 1);
}

void read_slabs(scanner *in, layout_spec *spec)
{
    spec->cut_axes[0] = at_number(in, "an axis") ? axis_number(in) : 0;
}

void read_pencils(scanner *in, layout_spec *spec)
{
    spec->cut_axes[1] = 1;
    if (!at_number(in, "an axis"))
        return;
    spec->cut_axes[0] = axis_number(in);
    require(in, ",");
    spec->cut_axes[1] = axis_number(in);
}

void read_bricks(scanner *in, layout_spec *spec)
{
    if (at_number(in, "a number of parts"))
        spec->part_count = take_numbers(in, "a number of parts", "x", MOST_RANKS, spec->parts);
}

static void read_box(scanner *in, layout_spec *spec)
{
    box_spec made = {.place = in->at};
    for (bool more = at_number(in, "an index"); more;
         more = made.axis_count < MOST_AXES && take(in, ",")) {
        const int64_t first = take_number(in, "an index", 0, LARGEST_EXTENT);
        require(in, ":");
        made.first[made.axis_count] = first;
        made.count[made.axis_count++] = take_number(in, "an end", first, LARGEST_EXTENT) - first;
    }
    require(in, ")");
    keep_item(in, &spec->boxes, &made, sizeof made);
}

/* Errors and traces leave out boxes that are too many to list. Bricks then stand in for them. */
void read_boxes(scanner *in, layout_spec *spec)
{
    if (take(in, "unlisted")) {
        spec->kind = BRICKS;
        spec->abridged = true;
        return;
    }
    require(in, "(");
    do
        read_box(in, spec);
    while (take(in, "("));
}
