/*
 * The tall panels of LU and QR. Every rank gets all of a short panel, and factors it for itself:
 * that takes one exchange, and no longer than waiting for another rank would. A tall one is shared:
 * every rank gets its top square and a part of the rows below, and they meet once for each column.
 * Either way a rank has one local matrix, and halves its columns recursively, so that most of the
 * work is in products.
 */
#ifndef PLAIT_LINALG_PANEL_H
#define PLAIT_LINALG_PANEL_H

#include "linalg/factor/factor.h"

typedef struct plait_panel_room {
    plait_job *job;
    plait_pipeline *pipe; /* its backlog is done while the panel travels */
    int64_t shared_from;  /* panels of this many rows and more are shared */
    plait_dist dealt_out;
    plait_array local;
    plait_array said, heard; /* what the ranks exchange about a column */
    plait_plan *meeting;
} plait_panel_room;

typedef struct plait_panel {
    bool shared;
    bool leads;             /* this rank speaks for the top */
    plait_array top, below; /* unless the panel is shared, all of it is the top */
    plait_dense local;      /* both, one above the other */
} plait_panel;

/* `break_even` is the size of a panel whose column takes one rank as long as a meeting takes two
 * ranks of one machine. */
void plait_panel_reserve(plait_panel_room *room, plait_pipeline *pipe, plait_workspace *space,
                         plait_dist matrix, int64_t width, int64_t break_even);
/* Collective. Copies in some columns that reach the bottom of the matrix. */
plait_panel plait_panel_fetch(const plait_panel_room *room, plait_array columns);
/* Collective, for a shared panel. The duplicates of `said` are combined into `heard` by `op`. */
void plait_panel_meet(plait_panel_room *room, plait_op op);
/* Adds a result that every rank has, but that only the leader of a shared panel can vouch for. */
void plait_panel_send_result(const plait_panel *panel, plait_array result, plait_array dst,
                             plait_small_batch *batch);
void plait_panel_send(const plait_panel *panel, plait_array dst, plait_small_batch *batch);
void plait_panel_release(plait_panel_room *room);

/* In both factorisations, `columns` stay as they are. The results go to buffers. */

/* ---- panel_lu.c ------------------------------------------------------------------------ */

typedef struct plait_lu_room {
    plait_panel_room panels;
    plait_array found; /* the pivots that this rank has supplied, and zeros for the others */
} plait_lu_room;

typedef struct plait_lu_results {
    plait_array factors, diagonal; /* all of the panel, and its top square */
    int64_t *pivots;               /* on every rank; they count from the panel's top */
} plait_lu_results;

void plait_lu_reserve(plait_lu_room *room, plait_pipeline *pipe, plait_workspace *space,
                      plait_dist matrix, int64_t width);
void plait_panel_lu(plait_lu_room *room, plait_array columns, plait_lu_results results);

/* ---- panel_qr.c ------------------------------------------------------------------------ */

typedef struct plait_qr_room {
    plait_panel_room panels;
    plait_array r, t, term, sum; /* squares, on every rank */
} plait_qr_room;

void plait_qr_reserve(plait_qr_room *room, plait_pipeline *pipe, plait_workspace *space,
                      plait_dist matrix, int64_t width);
/* Q = I - V T V^H, and t gets the upper triangle T. */
void plait_panel_qr(plait_qr_room *room, plait_array columns, plait_array factors, plait_array t);
/* For two blocks of reflectors, completes t from gram = V1^H V2, which may be in its place in t.
 * It has their T1 and T2 on its diagonal, and zeros below. The scratch is as large as gram. */
void plait_join_reflectors(plait_dense t, plait_dense gram, plait_dense scratch);

#endif
