/* What a move does on all its ranks, found by planning it for one after the other. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "cli/chart.h"
#include "cli/command.h"
#include "copy/routes/route.h"

#include <plait/groups.h>

typedef enum {
    BYTES_SENT,
    BYTES_RECEIVED,
    LEAST_BYTES,
    BYTES_KEPT,
    MESSAGES_SENT,
    MESSAGES_RECEIVED,
    LEAST_MESSAGES,
    SCRATCH,
    FIGURES
} figure;

typedef struct figure_names {
    const char *key, *title;
    bool in_bytes;
} figure_names;

extern const figure_names names_of[FIGURES];

typedef struct rank_figures {
    int rank;
    int64_t of[FIGURES];
} rank_figures;

typedef struct survey {
    pool memory;
    const route *route, *route_on_one_node;
    bool ends_in_collective;
    int64_t most_rounds; /* of any stage */

    /* If planning all would take too long, the totals and the heat are scaled up from a sample. */
    int ranks, planned;
    rank_figures *each; /* of those planned, by rank */
    int64_t total[FIGURES], most[FIGURES];
    heat_map heat;

    plait_relabelling relabelling;
    plait_mesh *better_mesh;    /* the target's, relabelled; NULL if that saves nothing */
    caption why_not_relabelled; /* empty if it was tried */
} survey;

/* Plans as between nodes. Free the survey even after a failure. */
plait_status survey_move(const request *asked, survey *made);
void survey_free(survey *self);

/* In json.c. */
void print_json(const request *asked, const survey *found);

#endif
