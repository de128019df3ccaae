#include "cli/svg.h"

#include "cli/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { PADDING = 16, GAP = 22, LARGEST_ENTRY = 22, SMALLEST_RULED_ENTRY = 7, CHART_SIDE = 360 };
enum { DRAWN_BLOCKS = 16, LONGEST_HEADING = 72 };

static const int font_sizes[] = {[PLAIN] = 13, [HEADING] = 13, [INDEX] = 11};

/* The font is monospaced, so that text can be measured without it. */
static double text_width(const char *text, text_style style)
{
    return 0.61 * font_sizes[style] * (double)strlen(text);
}

static void cover(drawing *self, double x, double y)
{
    self->corner = (point){fmax(self->corner.x, x), fmax(self->corner.y, y)};
}

static void put_escaped(FILE *stream, const char *text)
{
    for (; *text; text++)
        if (strchr("<>&", *text))
            (void)fprintf(stream, "&#%d;", *text);
        else
            (void)fputc(*text, stream);
}

plait_status drawing_open(drawing *self)
{
    *self = (drawing){0};
    self->body = open_memstream(&self->text, &self->length);
    return self->body ? PLAIT_OK : plait_no_memory("the drawing");
}

plait_status drawing_print(drawing *self, const char *title)
{
    const bool damaged = ferror(self->body);
    if (fclose(self->body) != 0 || damaged) {
        free(self->text);
        return plait_no_memory("the drawing");
    }
    const double width = ceil(self->corner.x) + 2 * PADDING;
    const double height = ceil(self->corner.y) + 2 * PADDING;
    printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
           "viewBox=\"0 0 %g %g\"\n"
           "  font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\" font-size=\"%d\">\n"
           "<title>",
           width, height, width, height, font_sizes[PLAIN]);
    put_escaped(stdout, title);
    printf("</title>\n<rect width=\"%g\" height=\"%g\" rx=\"6\" fill=\"#fff\"/>\n"
           "<g transform=\"translate(%d %d)\">\n%s</g>\n</svg>\n",
           width, height, PADDING, PADDING, self->text);
    free(self->text);
    return PLAIT_OK;
}

void draw_text(drawing *self, point at, anchor side, text_style style, const char *text)
{
    static const char *const anchors[] = {"", " text-anchor=\"middle\"", " text-anchor=\"end\""};
    (void)fprintf(self->body, "<text x=\"%.0f\" y=\"%.0f\"%s", at.x, at.y + 4, anchors[side]);
    if (style == HEADING)
        (void)fputs(" font-weight=\"bold\"", self->body);
    if (style == INDEX)
        (void)fprintf(self->body, " font-size=\"%d\" fill=\"#666\"", font_sizes[INDEX]);
    (void)fputc('>', self->body);
    put_escaped(self->body, text);
    (void)fputs("</text>\n", self->body);
    cover(self, at.x + text_width(text, style) * (ENDS_AT - side) / 2, at.y + 8);
}

static unsigned rgb_of(int colour)
{
    static const unsigned levels[] = {0x00, 0x5f, 0x87, 0xaf, 0xd7, 0xff};
    const int cube = colour - 16;
    return levels[cube / 36] << 16U | levels[cube / 6 % 6] << 8U | levels[cube % 6];
}

void draw_box(drawing *self, point at, point size, int colour)
{
    (void)fprintf(self->body,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#%06x\" "
                  "stroke=\"#888\"/>\n",
                  at.x, at.y, size.x, size.y, rgb_of(colour));
    cover(self, at.x + size.x, at.y + size.y);
}

void draw_arrow(drawing *self, point from, double length, bool down)
{
    (void)fprintf(self->body,
                  "<path d=\"M%.0f %.0f%c%.0f%s\" fill=\"none\" stroke=\"#444\" "
                  "stroke-width=\"1.5\"/>\n",
                  from.x, from.y, down ? 'v' : 'h', length,
                  down ? "m-5 -8l5 8l5 -8" : "m-8 -5l8 5l-8 5");
    cover(self, from.x + (down ? 5 : length), from.y + (down ? length : 5));
}

/* ---- Charts ---- */

/* Where the bands of a ruler lie on the page. */
typedef struct placed {
    double at[MOST_BANDS], size[MOST_BANDS], end;
    bool ruled; /* to scale, and large enough to show single entries */
} placed;

static int64_t band_length(const ruler *side, int which)
{
    return side->end[which] - side->start[which];
}

static double indices_shown(const ruler *side)
{
    double sum = 0;
    for (int i = 0; i < side->count; i++)
        sum += (double)band_length(side, i);
    return sum;
}

/* To scale, except that each band has room for its label. */
static placed place(const ruler *side, double from, double least)
{
    const double entry = fmin(fmax(LARGEST_ENTRY, least), CHART_SIDE / indices_shown(side));
    placed made = {.end = from, .ruled = entry >= SMALLEST_RULED_ENTRY};
    for (int i = 0; i < side->count; i++) {
        made.at[i] = made.end + (i == side->gap ? GAP : 0);
        made.size[i] = fmax(least, entry * (double)band_length(side, i));
        made.end = made.at[i] + made.size[i];
    }
    return made;
}

static void draw_entry_lines(drawing *self, point at, point size, int64_t rows, int64_t cols)
{
    if (rows == 1 && cols == 1)
        return;
    (void)fputs("<path stroke=\"#fff\" stroke-opacity=\"0.55\" d=\"", self->body);
    for (int64_t i = 1; i < rows; i++)
        (void)fprintf(self->body, "M%.1f %.1fh%.1f", at.x + 1,
                      at.y + size.y * (double)i / (double)rows, size.x - 2);
    for (int64_t j = 1; j < cols; j++)
        (void)fprintf(self->body, "M%.1f %.1fv%.1f", at.x + size.x * (double)j / (double)cols,
                      at.y + 1, size.y - 2);
    (void)fputs("\"/>\n", self->body);
}

static void draw_indices(drawing *self, const chart *shown, const placed sides[2], point origin)
{
    const ruler *const side = &shown->rulers[ROW];
    const ruler *const top = &shown->rulers[COL];
    double free_from = 0;
    for (int j = 0; j < top->count; j++) {
        const caption index = words("%" PRId64, top->start[j]);
        const double x = sides[COL].at[j];
        if (j == top->gap)
            draw_text(self, (point){x - GAP / 2.0, origin.y + 8}, CENTRED_ON, INDEX, "..");
        if (x < free_from)
            continue;
        draw_text(self, (point){x + 2, origin.y - 8}, STARTS_AT, INDEX, index.text);
        free_from = x + text_width(index.text, INDEX) + 5;
    }
    for (int i = 0; shown->numbered_rows && i < side->count; i++) {
        const point at = {origin.x - 5, sides[ROW].at[i] + 8};
        if (i == side->gap)
            draw_text(self, (point){at.x, at.y - GAP}, ENDS_AT, INDEX, "..");
        draw_text(self, at, ENDS_AT, INDEX, words("%" PRId64, side->start[i]).text);
    }
}

point draw_chart(drawing *self, point at, const chart *shown)
{
    const ruler *const side = &shown->rulers[ROW];
    const ruler *const top = &shown->rulers[COL];
    if (side->count == 0 || top->count == 0)
        return at;
    double widest = 0;
    for (int i = 0; i < side->count; i++)
        for (int j = 0; j < top->count; j++)
            widest = fmax(widest, text_width(shown->swatches[i][j].label, PLAIN));
    const caption last = words("%" PRId64, side->start[side->count - 1]);
    const double margin = shown->numbered_rows ? text_width(last.text, INDEX) + 6 : 0;
    const point origin = {round(at.x + margin), at.y + 16};
    const placed sides[] = {place(side, origin.y, 16), place(top, origin.x, ceil(widest) + 6)};

    for (int i = 0; i < side->count; i++)
        for (int j = 0; j < top->count; j++) {
            const point corner = {sides[COL].at[j], sides[ROW].at[i]};
            const point size = {sides[COL].size[j], sides[ROW].size[i]};
            draw_box(self, corner, size, shown->swatches[i][j].colour);
            if (shown->of_entries && sides[ROW].ruled && sides[COL].ruled)
                draw_entry_lines(self, corner, size, band_length(side, i), band_length(top, j));
            draw_text(self, (point){corner.x + size.x / 2, corner.y + size.y / 2}, CENTRED_ON,
                      PLAIN, shown->swatches[i][j].label);
        }
    draw_indices(self, shown, sides, origin);
    return (point){sides[COL].end, sides[ROW].end};
}

point draw_layout(drawing *self, point at, const layout *shown)
{
    const caption heading = words("%.*s%s", LONGEST_HEADING, shown->name,
                                  strlen(shown->name) > LONGEST_HEADING ? "..." : "");
    draw_text(self, (point){at.x, at.y + 6}, STARTS_AT, HEADING, heading.text);
    chart blocks;
    chart_of_blocks(shown, (const int[]){DRAWN_BLOCKS, DRAWN_BLOCKS}, &blocks);
    const point end = draw_chart(self, (point){at.x, at.y + LINE_HEIGHT}, &blocks);
    return (point){fmax(end.x, at.x + text_width(heading.text, HEADING)), end.y};
}
