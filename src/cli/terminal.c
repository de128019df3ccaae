/* Charts as lines of text. */
#include "cli/chart.h"
#include "cli/words.h"

#include <inttypes.h>

static const char gap_mark[] = "..";

void print_swatch(swatch shown, int width, bool colour)
{
    if (colour)
        printf("\033[38;5;16;48;5;%dm%*s \033[0m", shown.colour, width - 1, shown.label);
    else
        printf("%*s", width, shown.label);
}

static int digits(const ruler *side)
{
    return snprintf(NULL, 0, "%" PRId64, side->start[side->count - 1]);
}

/* Wide enough for every label, and if the terminal allows, for every index. */
static int patch_width(const chart *self, int room, bool colour)
{
    const ruler *const top = &self->rulers[COL];
    int64_t width = min64(digits(top) + 1, room / (top->count + (top->gap != NO_GAP)));
    for (int i = 0; i < self->rulers[ROW].count; i++)
        for (int j = 0; j < top->count; j++)
            width = max64(width, (int64_t)strlen(self->swatches[i][j].label) + 1 + colour);
    return (int)width;
}

/* Each index ends above its patch's label, and is left out if it would touch the one before. */
static void print_indices(const ruler *top, int width, bool colour)
{
    int blank = colour ? -1 : 0;
    for (int j = 0; j < top->count; j++) {
        const caption index = words("%" PRId64, top->start[j]);
        blank += width + (j == top->gap ? (int)sizeof gap_mark : 0);
        if (blank >= (int)strlen(index.text) + (j > 0)) {
            printf("%*s", blank, index.text);
            blank = 0;
        }
    }
    printf("\n");
}

static void print_row(const chart *self, int row, int width, bool colour)
{
    for (int j = 0; j < self->rulers[COL].count; j++) {
        if (j == self->rulers[COL].gap)
            printf(colour ? "%s " : " %s", gap_mark);
        print_swatch(self->swatches[row][j], width, colour);
    }
    printf("\n");
}

void print_chart(const chart *self, int columns, bool colour)
{
    const ruler *const side = &self->rulers[ROW];
    const ruler *const top = &self->rulers[COL];
    if (side->count == 0 || top->count == 0)
        return;
    const int margin = 2 + (int)max64(max64(digits(side), (int64_t)strlen(side->name)),
                                      (int64_t)strlen(top->name));
    const int width = patch_width(self, columns - margin - 2, colour);
    printf("%*s  ", margin, top->name);
    print_indices(top, width, colour);
    printf("%*s +", margin, self->numbered_rows ? side->name : "");
    for (int i = top->count * width + (top->gap == NO_GAP ? 0 : (int)sizeof gap_mark); i > 0; i--)
        putchar('-');
    printf("\n");
    for (int i = 0; i < side->count; i++) {
        if (i == side->gap)
            printf("%*s |\n", margin, gap_mark);
        printf("%*s |", margin,
               self->numbered_rows ? words("%" PRId64, side->start[i]).text : side->name);
        print_row(self, i, width, colour);
    }
}
