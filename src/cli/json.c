/* plait explain --json */
#include "cli/survey.h"

#include <inttypes.h>

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void print_string(const char *key, const char *text)
{
    printf("  \"%s\": \"", key);
    for (; *text; text++)
        if ((byte)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned)*text);
        else
            putchar(*text);
    printf("\",\n");
}

static void print_figures(const int64_t figures[FIGURES])
{
    for (figure f = 0; f < FIGURES; f++)
        printf("%s\"%s\": %" PRId64, f ? ", " : "", names_of[f].key, figures[f]);
}

static void print_relabelling(const request *asked, const survey *found)
{
    if (found->why_not_relabelled.text[0]) {
        printf("  \"relabelling\": null,\n");
        return;
    }
    const plait_relabelling *const outcome = &found->relabelling;
    const plait_mesh *const mesh =
        found->better_mesh ? found->better_mesh : asked->layouts[TARGET].mesh;
    printf("  \"relabelling\": {\"bytes_before\": %" PRId64 ", \"bytes_after\": %" PRId64
           ", \"exact\": %s, \"ranks\": [",
           outcome->bytes_before, outcome->bytes_after, truth(outcome->exact));
    for (int i = 0; i < mesh_size(mesh); i++)
        printf("%s%d", i ? ", " : "", plait_mesh_comm_rank(mesh, i));
    printf("]},\n");
}

static void print_heat(const heat_map *heat)
{
    printf("  \"traffic\": {\"ranks_per_group\": %d, \"bytes\": [", heat->group_size);
    for (int i = 0; i < heat->groups; i++) {
        printf("%s\n    [", i ? "," : "");
        for (int j = 0; j < heat->groups; j++)
            printf("%s%.0f", j ? ", " : "", heat->bytes[i][j]);
        printf("]");
    }
    printf("]},\n");
}

void print_json(const request *asked, const survey *found)
{
    printf("{\n");
    print_string("from", asked->layouts[SOURCE].name);
    print_string("to", asked->layouts[TARGET].name);
    print_string("type", plait_type_name(asked->type));
    print_string("move", asked->op == PLAIT_REPLACE ? "copy" : "reduce");
    print_string("route", found->route->name);
    print_string("reason", found->route->reason);
    print_string("route_on_one_node", found->route_on_one_node->name);
    printf("  \"collective\": %s,\n  \"ranks\": %d,\n  \"ranks_planned\": %d,\n  \"total\": {",
           truth(found->ends_in_collective), found->ranks, found->planned);
    print_figures(found->total);
    printf("},\n  \"most\": {");
    print_figures(found->most);
    printf("},\n");
    print_relabelling(asked, found);
    print_heat(&found->heat);
    printf("  \"per_rank\": [");
    for (int i = 0; i < found->planned; i++) {
        printf("%s\n    {\"rank\": %d, ", i ? "," : "", found->each[i].rank);
        print_figures(found->each[i].of);
        printf("}");
    }
    printf("]\n}\n");
}
