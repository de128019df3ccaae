/* plait explain: how a move would go, and what it would cost. */
#include "cli/survey.h"
#include "cli/svg.h"
#include "cli/words.h"
#include "dist/notation.h"

#include <math.h>

static caption figure_in_words(figure which, double value)
{
    if (names_of[which].in_bytes)
        return bytes_in_words(value);
    return words(value == floor(value) || value >= 100 ? "%.0f" : "%.1f", value);
}

static caption describe_heat(const heat_map *heat, double most)
{
    return words("# is up to %s%s", bytes_in_words(most).text,
                 heat->group_size > 1 ? words(", in groups of %d ranks", heat->group_size).text
                                      : "");
}

/* ---- As text ---- */

static void print_route(const request *asked, const survey *found)
{
    printf("%s %s\n    to %s\n\n", asked->op == PLAIT_REPLACE ? "  Copy" : "Reduce",
           asked->layouts[SOURCE].name, asked->layouts[TARGET].name);
    printf("Route: %s, because %s.\n", found->route->name, found->route->reason);
    if (found->ends_in_collective)
        printf("Between nodes, an MPI collective carries the messages of its last stage.\n");
    if (found->route_on_one_node != found->route)
        printf("Within one node the route is %s, which has one stage.\n",
               found->route_on_one_node->name);
}

static void print_why_more_messages(const survey *found)
{
    if (found->total[MESSAGES_RECEIVED] <= found->total[LEAST_MESSAGES])
        return;
    printf("\nThere are more messages than the least, because ");
    if (found->most_rounds == 1)
        printf("some ranks meet in several stages of the route.\n");
    else
        printf(
            "a blocking call works in rounds: here up to %lld.\nThat bounds its scratch, and lets "
            "it pack one round while another travels.\n",
            (long long)found->most_rounds);
}

static void print_totals(const request *asked, const survey *found)
{
    printf("\nBetween nodes, with %s entries:\n\n", plait_type_name(asked->type));
    printf("  %-18s %12s %12s %12s\n", "", "total", "mean", "most");
    for (figure f = 0; f < FIGURES; f++)
        printf("  %-18s %12s %12s %12s\n", names_of[f].title,
               figure_in_words(f, (double)found->total[f]).text,
               figure_in_words(f, (double)found->total[f] / found->ranks).text,
               figure_in_words(f, (double)found->most[f]).text);
    if (found->planned < found->ranks)
        printf("\nThese are estimates from the plans of %d of the %d ranks; --all plans each.\n",
               found->planned, found->ranks);
}

static void print_ranks(const survey *found)
{
    static const char *const headings[FIGURES] = {"sent",    "received", "least", "kept",
                                                  "msg out", "msg in",   "least", "scratch"};
    printf("\n%6s", "rank");
    for (figure f = 0; f < FIGURES; f++)
        printf(" %8s", headings[f]);
    for (const rank_figures *own = found->each; own < found->each + found->planned; own++) {
        printf("\n%6d", own->rank);
        for (figure f = 0; f < FIGURES; f++)
            printf(" %8s", figure_in_words(f, (double)own->of[f]).text);
    }
    printf("\n");
}

static void print_relabelling(const request *asked, const survey *found)
{
    const plait_relabelling *const outcome = &found->relabelling;
    if (found->why_not_relabelled.text[0]) {
        printf("\nRelabelling does not apply: %s.\n", found->why_not_relabelled.text);
    } else if (!found->better_mesh) {
        printf("\nRelabelling the target's ranks would save nothing%s.\n",
               outcome->exact ? "" : ", as far as a quick search can tell");
    } else {
        const plait_dist better = plait_dist_on(asked->layouts[TARGET].dist, found->better_mesh);
        printf("\nRelabelling the target's ranks would save %s%s of %s.\n",
               outcome->exact ? "" : "at least ",
               bytes_in_words((double)(outcome->bytes_before - outcome->bytes_after)).text,
               bytes_in_words((double)outcome->bytes_before).text);
        char name[160];
        if (plait_dist_describe(better, name, sizeof name) < (int)sizeof name)
            printf("The target would be %s\n", name);
        else
            printf("--json lists the ranks in their new order.\n");
    }
}

static void print_text(const request *asked, const survey *found)
{
    print_route(asked, found);
    print_totals(asked, found);
    print_why_more_messages(found);
    if (asked->all_ranks || found->ranks <= LISTED_RANKS)
        print_ranks(found);
    if (found->total[BYTES_SENT] == 0)
        return;
    print_relabelling(asked, found);
    chart heat;
    const double most = chart_of_heat(&found->heat, &heat);
    printf("\nTraffic from rank to rank (%s; - + * are 1, 2 and 3 quarters of that):\n\n",
           describe_heat(&found->heat, most).text);
    print_chart(&heat, asked->columns, asked->colour);
}

/* ---- As SVG ---- */

/* Matrices stand side by side, and vectors lie one above the other. Returns the far corner. */
static point draw_move(drawing *page, const layout layouts[2], const char *name)
{
    const point source = draw_layout(page, (point){0, 0}, &layouts[SOURCE]);
    point next = {0, source.y + 52};
    if (layouts->dist.rows == 1 || layouts->dist.cols == 1) {
        draw_arrow(page, (point){12, source.y + 10}, 30, true);
        draw_text(page, (point){26, source.y + 24}, STARTS_AT, PLAIN, name);
    } else {
        const double length = fmax(72, 8.0 * (double)strlen(name));
        const point arrow = {source.x + 16, source.y / 2 + 26};
        draw_arrow(page, arrow, length, false);
        draw_text(page, (point){arrow.x + length / 2, arrow.y - 14}, CENTRED_ON, PLAIN, name);
        next = (point){arrow.x + length + 16, 0};
    }
    draw_layout(page, next, &layouts[TARGET]);
    return page->corner;
}

static plait_status print_svg(const request *asked, const survey *found)
{
    drawing page;
    TRY(drawing_open(&page));
    const point corner = draw_move(&page, asked->layouts, found->route->name);
    draw_text(&page, (point){0, corner.y + 24}, STARTS_AT, PLAIN,
              words("Sent: %s%s. Least possible: %s.",
                    found->planned < found->ranks ? "about " : "",
                    bytes_in_words((double)found->total[BYTES_RECEIVED]).text,
                    bytes_in_words((double)found->total[LEAST_BYTES]).text)
                  .text);

    chart heat;
    const double most = chart_of_heat(&found->heat, &heat);
    if (most > 0) {
        const double left = page.corner.x + 36;
        draw_text(&page, (point){left, 6}, STARTS_AT, HEADING, "traffic");
        const point end = draw_chart(&page, (point){left, LINE_HEIGHT}, &heat);
        draw_text(&page, (point){left, end.y + 14}, STARTS_AT, INDEX, "from row to column");
        draw_text(&page, (point){left, end.y + 28}, STARTS_AT, INDEX,
                  describe_heat(&found->heat, most).text);
    }
    return drawing_print(&page, found->route->name);
}

plait_status explain(const request *asked)
{
    survey found;
    plait_status status = survey_move(asked, &found);
    if (status == PLAIT_OK && asked->format == AS_SVG)
        status = print_svg(asked, &found);
    else if (status == PLAIT_OK && asked->format == AS_JSON)
        print_json(asked, &found);
    else if (status == PLAIT_OK)
        print_text(asked, &found);
    survey_free(&found);
    return status;
}
