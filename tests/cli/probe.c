#include "cli/probe.h"

#include "cli/pattern.h"
#include "cli/survey.h"

plait_status read_dist(char *text, plait_dist *dist)
{
    layout read = {0};
    const plait_status status = read_layouts(1, &text, false, &read);
    if (status == PLAIT_OK)
        plait_mesh_retain(read.mesh);
    *dist = read.dist;
    free_layout(&read);
    return status;
}

plait_status read_in_job(char *from, char *to, bool *mistaken)
{
    layout read[2] = {0};
    const plait_status status = read_layouts(2, (char *[]){from, to}, true, read);
    *mistaken = read[0].spec.mistake || read[1].spec.mistake;
    free_layout(&read[0]);
    free_layout(&read[1]);
    return status;
}

static prediction prediction_for(const survey *found, const rank_figures *own)
{
    prediction made = {.info = {.route = found->route->name,
                                .messages = own->of[MESSAGES_SENT],
                                .bytes_sent = own->of[BYTES_SENT],
                                .bytes_received = own->of[BYTES_RECEIVED],
                                .bytes_kept = own->of[BYTES_KEPT],
                                .scratch = own->of[SCRATCH]},
                       .least_bytes = own->of[LEAST_BYTES]};
    memcpy(made.bytes_to, found->heat.bytes[own->rank], sizeof made.bytes_to);
    return made;
}

plait_status predict(char *from, char *to, plait_op op, int rank, prediction *made)
{
    request asked = {.type = PLAIT_DOUBLE, .op = op};
    survey found = {0};
    plait_status status = read_layouts(2, (char *[]){from, to}, false, asked.layouts);
    if (status == PLAIT_OK)
        status = survey_move(&asked, &found);
    *made = (prediction){.info.route = "local"};
    for (int i = 0; status == PLAIT_OK && i < found.planned; i++)
        if (found.each[i].rank == rank)
            *made = prediction_for(&found, &found.each[i]);
    survey_free(&found);
    free_layout(&asked.layouts[0]);
    free_layout(&asked.layouts[1]);
    return status;
}

plait_status verify_spoiled(plait_array a, int64_t row, int64_t col)
{
    TRY(fill_source(a, PLAIT_REPLACE));
    if (row >= 0)
        TRY(spoil_target(plait_view(a, row, col, 1, 1)));
    return check_target(a, PLAIT_REPLACE, a);
}
