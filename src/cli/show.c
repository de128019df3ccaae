/* plait show: who holds what. */
#include "cli/command.h"
#include "cli/svg.h"
#include "cli/words.h"

#include <inttypes.h>
#include <math.h>

enum { ENTRY_LINES = 24, BLOCK_LINES = 12, LISTED_RANGES = 3, LONGEST_BAR = 120 };

static int listed_ranks(const request *asked)
{
    const int size = mesh_size(asked->layouts->mesh);
    return asked->all_ranks ? size : (int)min64(size, LISTED_RANKS);
}

static caption describe_duplicates(const layout *shown)
{
    const int duplicates = plait_dist_duplicates(&shown->dist);
    const char *const meaning = duplicates == mesh_size(shown->mesh) ? "all of them"
                                : layout_holders(shown, 0, 0).at[MESH_ROW] == PLAIT_ALL
                                    ? "c0 stands for mesh column 0"
                                    : "r0 stands for mesh row 0";
    return duplicates > 1 ? words("Each entry is on %d ranks: %s.", duplicates, meaning)
                          : words("%s", "");
}

static caption describe_shares(const balance *shares)
{
    if (shares->largest == 0)
        return words("There are no entries.");
    if (shares->largest == shares->smallest)
        return words("Each rank holds %s.",
                     count_in_words(shares->largest, "entry", "entries").text);
    return words("Ranks hold %" PRId64 " to %" PRId64 " entries, the most on rank %d.",
                 shares->smallest, shares->largest, shares->fullest_rank);
}

static caption describe_imbalance(const balance *shares)
{
    if (shares->largest == 0)
        return words("%s", "");
    const caption empty = count_in_words(shares->empty_ranks, "rank holds", "ranks hold");
    return words("Imbalance %.2f (largest share over the mean)%s.",
                 (double)shares->largest / shares->mean,
                 shares->empty_ranks ? words("; %s nothing", empty.text).text : "");
}

static caption describe_plane(const layout *shown)
{
    if (!is_tensor(shown) || shown->entries == 0)
        return words("%s", "");
    return words("The picture has axis %d down and axis %d across, at index 0 of the others.",
                 shown->drawn_axes[ROW], shown->drawn_axes[COL]);
}

enum { SUMMARY_LINES = 3 };

/* Some lines may be empty. */
static void summarise(const layout *shown, caption lines[SUMMARY_LINES])
{
    const balance shares = layout_balance(shown);
    lines[0] = shares.largest > 0 && !is_tensor(shown) ? describe_duplicates(shown)
                                                       : describe_plane(shown);
    lines[1] = describe_shares(&shares);
    lines[2] = describe_imbalance(&shares);
}

/* ---- As text ---- */

/* The first ranges of indices that a part has, such as "0-1 12-13". */
static caption ranges_of(const plait_axis *axis, int64_t part)
{
    caption made = {""};
    int64_t first = plait_axis_next(axis, part, 0);
    for (int count = 0; first < axis->length; count++) {
        if (count == LISTED_RANGES || strlen(made.text) > 10)
            return words("%s ..", made.text);
        int64_t end = plait_axis_block_end(axis, first);
        while (end < axis->length && plait_axis_part(axis, end) == part)
            end = plait_axis_block_end(axis, end);
        made = words("%s%s%" PRId64 "%s", made.text, count ? " " : "", first,
                     end > first + 1 ? words("-%" PRId64, end - 1).text : "");
        first = plait_axis_next(axis, part, end);
    }
    return made;
}

enum { POSITION, ENTRIES, PERCENTAGE, LOCAL_SHAPE, ROW_RANGES, COL_RANGES, TABLE_COLUMNS };

static int describe_box(const layout *shown, int rank, caption row[TABLE_COLUMNS])
{
    const box held = plait_tensor_box_of(&shown->tensor, rank);
    const box local = box_relative_to(held, held.begin);
    row[LOCAL_SHAPE] = plait_numbers_caption(shown->tensor.axes, local.end, "x");
    row[ROW_RANGES] = plait_numbers_caption(shown->tensor.axes, held.begin, ",");
    return COL_RANGES;
}

/* Returns how many columns it filled. */
static int describe_rank(const layout *shown, int rank, caption row[TABLE_COLUMNS])
{
    const plait_dist *const dist = &shown->dist;
    const coords here = mesh_coords_of(shown->mesh, rank);
    const int64_t share = shown->shares[rank];
    row[POSITION] = words("%d,%d", here.at[MESH_ROW], here.at[MESH_COL]);
    row[ENTRIES] = words("%" PRId64, share);
    row[PERCENTAGE] = words("%.3g%%", 100 * (double)share / (double)shown->entries);
    if (share > 0 && is_tensor(shown))
        return describe_box(shown, rank, row);
    cell held;
    if (share == 0 || !dist_is_grid(dist) || !plait_cell_at(dist, here, &held))
        return LOCAL_SHAPE;
    row[LOCAL_SHAPE] =
        words("%" PRId64 "x%" PRId64, plait_axis_count(&dist->axis_[ROW], held.part[ROW]),
              plait_axis_count(&dist->axis_[COL], held.part[COL]));
    row[ROW_RANGES] = ranges_of(&dist->axis_[ROW], held.part[ROW]);
    row[COL_RANGES] = ranges_of(&dist->axis_[COL], held.part[COL]);
    return dist->cols == 1 ? COL_RANGES : TABLE_COLUMNS;
}

static void print_table_row(const caption *row, const int *widths, int count)
{
    for (int k = 0; k < count; k++)
        printf("  %*s", k < ROW_RANGES ? widths[k] : k < count - 1 ? -widths[k] : 0, row[k].text);
    printf("\n");
}

static void print_ranks(const request *asked)
{
    const layout *const shown = asked->layouts;
    const caption headings[] = {
        {"at"},     {"entries"}, {"share"}, {"local"}, words(is_tensor(shown) ? "first" : "rows"),
        {"columns"}};
    const group *const members = &shown->mesh->members;
    caption row[TABLE_COLUMNS];
    int widths[TABLE_COLUMNS] = {0};
    int columns = 0;
    for (int i = 0; i < listed_ranks(asked); i++) {
        const int count = describe_rank(shown, group_rank(members, i), row);
        columns = (int)max64(columns, count);
        for (int k = 0; k < count; k++)
            widths[k] = (int)max64(max64(widths[k], (int64_t)strlen(headings[k].text)),
                                   (int64_t)strlen(row[k].text));
    }
    const int rank_width = shown->mesh->comm_size > 10000 ? 8 : 6;
    printf("\n%*s", rank_width, asked->colour ? "rank " : "rank");
    print_table_row(headings, widths, columns);
    for (int i = 0; i < listed_ranks(asked); i++) {
        swatch chip = rank_swatch(shown, group_rank(members, i));
        (void)snprintf(chip.label, sizeof chip.label, "%d", group_rank(members, i));
        print_swatch(chip, rank_width, asked->colour);
        print_table_row(row, widths, describe_rank(shown, group_rank(members, i), row));
    }
    if (listed_ranks(asked) < members->size)
        printf("  and %d more, which --all lists\n", members->size - listed_ranks(asked));
}

static void print_grid(const request *asked)
{
    const layout *const shown = asked->layouts;
    const int64_t longest = max64(shown->dist.rows, shown->dist.cols);
    const int index_width = snprintf(NULL, 0, "%" PRId64, longest - 1);
    const int label_width = snprintf(NULL, 0, "%d", shown->mesh->comm_size - 1);
    const int across = (asked->columns - (int)max64(index_width, 5) - 4) /
                       (1 + (int)max64(index_width, label_width + asked->colour));
    chart grid;
    if (!chart_of_entries(shown, (const int[]){ENTRY_LINES, across}, &grid)) {
        chart_of_blocks(shown, (const int[]){BLOCK_LINES, across}, &grid);
        printf("Each cell is a block, under its first index.\n");
    }
    printf("\n");
    print_chart(&grid, asked->columns, asked->colour);
}

static void print_text(const request *asked)
{
    const layout *const shown = asked->layouts;
    printf("%s\n", shown->name);
    if (shown->entries > 0) {
        print_grid(asked);
        print_ranks(asked);
    }
    printf("\n");
    caption lines[SUMMARY_LINES];
    summarise(shown, lines);
    for (int i = 0; i < SUMMARY_LINES; i++)
        if (lines[i].text[0])
            printf("%s\n", lines[i].text);
}

/* ---- As SVG ---- */

static void draw_shares(drawing *page, point at, const request *asked)
{
    const layout *const shown = asked->layouts;
    const double largest = (double)layout_balance(shown).largest;
    if (largest == 0)
        return;
    const double left = at.x + 64;
    draw_text(page, (point){left - 6, at.y + 8}, ENDS_AT, INDEX, "rank");
    draw_text(page, (point){left, at.y + 8}, STARTS_AT, INDEX, "entries");
    for (int i = 0; i < listed_ranks(asked); i++) {
        const int rank = group_rank(&shown->mesh->members, i);
        const double y = at.y + 24 + 17 * i;
        const double length = round(LONGEST_BAR * (double)shown->shares[rank] / largest);
        draw_text(page, (point){left - 6, y}, ENDS_AT, PLAIN, words("%d", rank).text);
        if (length > 0)
            draw_box(page, (point){left, y - 7}, (point){length, 13},
                     rank_swatch(shown, rank).colour);
        draw_text(page, (point){left + length + 5, y}, STARTS_AT, INDEX,
                  words("%" PRId64, shown->shares[rank]).text);
    }
    if (listed_ranks(asked) < mesh_size(shown->mesh))
        draw_text(page, (point){left - 6, at.y + 24 + 17 * listed_ranks(asked)}, ENDS_AT, INDEX,
                  "..");
}

static plait_status print_svg(const request *asked)
{
    const layout *const shown = asked->layouts;
    drawing page;
    TRY(drawing_open(&page));
    const point end = draw_layout(&page, (point){0, 0}, shown);
    draw_shares(&page, (point){end.x + 8, LINE_HEIGHT}, asked);
    caption lines[SUMMARY_LINES];
    summarise(shown, lines);
    page.corner.y += 8;
    for (int i = 0; i < SUMMARY_LINES; i++)
        if (lines[i].text[0])
            draw_text(&page, (point){0, page.corner.y + 10}, STARTS_AT, PLAIN, lines[i].text);
    return drawing_print(&page, shown->name);
}

plait_status show(const request *asked)
{
    if (asked->format == AS_SVG)
        return print_svg(asked);
    print_text(asked);
    return PLAIT_OK;
}
