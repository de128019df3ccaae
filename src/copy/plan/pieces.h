/*
 * The cargo of copies and reductions. A phase is one move, or one half of a two-stage route. It
 * falls into pieces: what one cell owes another. The pieces for one peer make a flow, and each
 * piece is cut into chunks, one a round.
 */
#ifndef PLAIT_PIECES_H
#define PLAIT_PIECES_H

#include "copy/binding.h"
#include "copy/local/strips.h"
#include "copy/run/stage.h"

/* The temporary has the source's layout and the target's type. */
typedef enum { IN_SOURCE, IN_TARGET, IN_TEMPORARY } store;

/* What the duplicates of a cell are to a phase. */
typedef enum {
    COPIES,        /* equal: one is read, all are written */
    CONTRIBUTIONS, /* all are read, and combined */
    SLABS          /* each has, or gets, only its own slab of the cell */
} duplicate_role;

typedef struct phase {
    int move;
    store stores[2]; /* by SOURCE and TARGET, as is the next */
    duplicate_role roles[2];
    bool scales;           /* applies the move's factors */
    int64_t slice, slices; /* of each slab, to bound the temporary */
    bool transposing;      /* the source is row-major, so chunks should be squarish */

    /* Worked out by the planner. */
    plait_type wire;
    int slab_axis;
    int64_t chunk_width; /* the least that is wanted */
    region temporary;    /* without its data */
    int64_t first_round, rounds;
    bool streams;
} phase;

typedef struct piece {
    const phase *phase;
    patch box;
    int peer;
    cell cells[2];
    int64_t held[2];   /* the cells' indices in the binding, where they are local */
    int64_t order;     /* in which pieces were found */
    int contributions; /* how many pieces from this one on are combined; 0 for all but the first */
    int64_t first_round, chunks[2];
    flow *flow;    /* NULL if it stays on this rank */
    byte *arrived; /* in the round that is being delivered */
} piece;

typedef struct piece_list {
    piece **pieces;
    int64_t count;
} piece_list;

/* A stretch of the schedule that is worked through in order. */
typedef struct lane {
    piece_list under_way; /* the deliveries with a chunk in its present round */
    int64_t begun;        /* how many of the deliveries have had their first */
} lane;

typedef struct piece_stage {
    stage stage;
    binding *const *bound;
    piece_list *of_flow[2]; /* by direction and flow, in the order of the rounds */
    piece_list deliveries;  /* those received or kept, by first round */
    lane *lanes;
    int lane_count;
    struct piece_stage *next_wave; /* runs after this one */
    region *sources;               /* room for the most contributions */
} piece_stage;

extern const pack_ops plait_piece_cargo;

static inline const bound_move *move_of(const binding *bound, const phase *self)
{
    return &bound->moves[self->move];
}

/* Messages keep the source's order, so that packing reads and writes in long stretches. */
static inline int wire_axis(const phase *self)
{
    return self->transposing ? COL : ROW;
}

/* Phases are scheduled one after the other, but each may keep only some ranks busy. So the schedule
 * is cut into lanes, which take turns. This gives the scheduled round for one of the executor's. */
static inline int64_t scheduled_round(const piece_stage *self, int64_t turn)
{
    if (self->lane_count == 1 || turn == ALL_ROUNDS)
        return turn;
    return turn % self->lane_count * (self->stage.rounds / self->lane_count) +
           turn / self->lane_count;
}

static inline int64_t piece_rounds(const piece *self)
{
    return self->chunks[ROW] * self->chunks[COL];
}

typedef struct planner {
    binding *const *bound;
    int rank;
    int64_t round_bytes; /* about what a rank should send or receive in a round */
    bool one_node;       /* and data moves between its ranks */
    bool in_waves;       /* thin flows may be put off to further stages */
    pool *memory;
} planner;

/* Plans the phases as one stage. They must outlive it. Returns NULL without memory. */
piece_stage *plait_plan_phases(const planner *with, int count, phase *phases);
/* The bytes of the temporary that a phase fills, at most. */
int64_t plait_phase_temporary(const planner *with, const phase *self);

/* A stage without pieces, or NULL. In schedule.c, as is the next. */
piece_stage *plait_piece_stage_new(const planner *with);
/* Puts found pieces into flows and rounds. */
bool plait_schedule(piece_stage *self, const list found[2], bool one_each, const planner *with);

/* A flow is thin if it gets less of a round than each of so many equal flows would. */
enum { MOST_EVEN_FLOWS = 128 };
/* Takes the thin flows of a stage with one piece each out of `found`, and chains stages for them
 * to it. In waves.c. */
bool plait_plan_waves(const planner *with, piece_stage *first, list found[2]);

/* Appends the stages that sum the temporary over the source's duplicates. In doubling.c. */
bool plait_plan_doubling(const planner *with, list *stages);

/* ---- Running pieces: in chunks.c. Rounds are the scheduled ones. ---- */

/* The piece's chunk in a round; it may be empty. */
patch plait_piece_chunk(const piece *self, int64_t round);

strips plait_strips_of(const piece_stage *owner, const piece *of, int64_t round);

/* The local region that a piece is read from or written to. */
region plait_piece_region(const piece_stage *owner, const workspace *work, const piece *of,
                          numbering side);
transform plait_phase_transform(const piece_stage *owner, const phase *self);
/* The pieces of a flow that may have a chunk in the round. */
piece_list plait_flow_pieces(const piece_stage *owner, direction way, int index, int64_t round);
/* Moves `offset` past a piece's chunk in its message, and returns where the chunk starts. */
int64_t plait_piece_skip(const piece_stage *owner, const piece *of, int64_t round, int64_t *offset);

/* In deliver.c. */
void plait_pieces_deliver(stage *self, const workspace *work, int64_t turn);

#endif
