/*
 * How every kind of plan describes its data to the engine. A phase is one move, or one half of a
 * route of two stages. It falls into pieces: what one local array owes another. The pieces for one
 * peer make a transfer, and each piece is cut into chunks, one a round.
 */
#ifndef PLAIT_PIECES_H
#define PLAIT_PIECES_H

#include "copy/local/chunk.h"
#include "copy/plan/plan.h"

/* How pieces whose rows alternate in the target, or that are transposed, are written to it. */
typedef enum {
    UNPACK_SINGLY,      /* each by itself */
    UNPACK_UNDECIDED,   /* until a piece arrives */
    UNPACK_INTERLEAVED, /* side by side, so that the target is written once and in order */
    UNPACK_SHUFFLED,    /* the same, several short runs to an instruction */
    UNPACK_BY_TILES     /* the same, after putting them together in a tile */
} unpack_method;

typedef struct phase {
    /* Filled in by the kind of plan. All but `streams` and `one_thread` are the same on all ranks.
     */
    int move;
    bool transposing;    /* the source runs along COL, so messages do, and chunks are squarish */
    int64_t chunk_width; /* the fewest columns that are wanted in a chunk; 0 for any */
    int64_t least_part;  /* a transfer takes fewer rounds rather than carry fewer bytes in each */
    bool combines;       /* several contributions to an entry arrive together */
    plait_type types[2]; /* by SOURCE and TARGET */
    bool banded;         /* only the entries in `band` are moved */
    band band;
    bool streams;    /* the target is too large to stay in the cache */
    bool one_thread; /* pieces may write the same entries, so one thread unpacks them */

    /* Set by the engine. */
    const plait_plan *plan;
    plait_type wire; /* the narrower of the two types, which travels */
    int64_t first_round, rounds;
    bool interleaves; /* some piece has gaps between its rows in the target */
    unpack_method method;
    struct phase *next;
} phase;

typedef struct piece {
    /* Filled in by the kind of plan. */
    phase *phase;
    patch box;
    const plane_set *planes; /* or NULL */
    int peer;
    int contributions;  /* how many pieces from this one on are combined; 0 for all but the first */
    int32_t storage[2]; /* which local array each end is, in the kind's own numbering */

    /* Set by the engine. */
    int64_t first_round, chunks[PLANE + 1];
    transfer *transfer; /* NULL if it stays on this rank */
    union {
        int64_t order; /* while planning: in which it was added */
        byte *packed;  /* while running: its chunk in the present message */
    };
} piece;

typedef struct piece_list {
    piece **pieces;
    int64_t count;
} piece_list;

/* A stretch of the schedule that is worked through in order. */
typedef struct section {
    piece_list under_way; /* the deliveries with a chunk in its present round */
    int64_t begun;        /* how many of the deliveries have had their first */
} section;

typedef struct piece_stage {
    stage stage;
    plait_plan *plan;

    /* A finder may change these before it adds a phase. */
    int64_t round_bytes;
    bool pipelined;          /* even a modest load gets several rounds */
    bool one_piece_per_peer; /* there is one phase, and at most one piece for each peer and
                                direction */

    phase *phases; /* the latest first */
    int64_t room;  /* left in the last round, which small phases share */
    list found[2]; /* of piece pointers, by direction */

    piece_list *of_transfer[2]; /* by direction and transfer, in the order of the rounds */
    piece_list deliveries;      /* those received or kept, by first round */
    section *sections;
    int section_count;
    region *sources; /* room for the most contributions, for each thread */
    int most_sources;
    bool is_short; /* see short.c */
} piece_stage;

/* ---- For the kinds of plan: in stages.c. All return false or NULL without memory. ---- */

/* Adds phases and their pieces to a stage. */
typedef bool piece_finder(piece_stage *self, const void *data);

/* `load` bounds the entries that any rank sends or receives in the phase, and is the same on all.
 * With `even`, no peer gets more than one of its pieces. The phase must last as long as the plan.
 */
void plait_stage_add_phase(piece_stage *self, phase *added, int64_t load, bool even);
/* For kinds whose ranks know only their own loads, in entries of `size` bytes, by direction. The
 * plan proposes as many rounds as those need, and the agreement takes the most that any rank does.
 * Returns the load to pass to plait_stage_add_phase. */
int64_t plait_voted_load(plait_plan *plan, const int64_t loads[2], int64_t size);
/* A piece that stays on its rank is added once, as RECEIVED. Pieces that start at the same
 * GLOBAL row and column travel in the order in which they are added, so both ranks must keep to
 * one. */
bool plait_stage_add_piece(piece_stage *self, direction way, const piece *added);
/* `length` indices without gaps, that start at these numbers in the source and the target. */
const run_list *plait_plan_runs(plait_plan *plan, int64_t length, int64_t in_source,
                                int64_t in_target);

/* Adds a stage to a blocking run. With `pairwise`, thin transfers may be put off to further ones.
 */
piece_stage *plait_plan_add_pieces(plait_plan *plan, piece_finder *find, const void *data,
                                   bool pairwise);
/* Gives a persistent plan its stage to start. It does all of the plan's work in one exchange. */
bool plait_plan_make_startable(plait_plan *plan, piece_finder *find, const void *data);

/* ---- Within the engine ---- */

extern const pack_ops plait_piece_ops; /* in pack.c */

static inline int64_t piece_entries(const piece *self)
{
    return patch_area(&self->box) * (self->planes ? self->planes->count : 1);
}

static inline chunk whole_piece(const piece *self)
{
    return (chunk){self->box, self->planes, 0, self->planes ? self->planes->count : 1};
}

static inline int64_t piece_rounds(const piece *self)
{
    return self->chunks[ROW] * self->chunks[COL] * self->chunks[PLANE];
}

/* Messages keep the source's order, so that packing reads and writes in long stretches. */
static inline int wire_axis(const phase *self)
{
    return self->transposing ? COL : ROW;
}

/* Where an element of this type may start in a message: at a multiple of this. */
static inline int64_t wire_alignment(const phase *self)
{
    return kind_of(self->wire) == KIND_OPAQUE ? 1 : size_of(self->wire);
}

/* Phases are scheduled one after the other, but each may keep only some ranks busy. So the schedule
 * is cut into sections, which alternate. This gives the scheduled round for one of the executor's.
 */
static inline int64_t scheduled_round(const piece_stage *self, int64_t round)
{
    if (self->section_count == 1)
        return round;
    return round % self->section_count * (self->stage.rounds / self->section_count) +
           round / self->section_count;
}

static inline region piece_region(const piece *self, numbering side, const workspace *work)
{
    return self->phase->plan->kind->region_of(self, side, work);
}

static inline transform phase_transform(const phase *self)
{
    transform made = self->plan->kind->transform_of(self);
    made.stream = self->streams && made.by.beta == 0 && !made.accumulates;
    return made;
}

/* A stage without pieces. In schedule.c, as is the next. */
piece_stage *plait_piece_stage_new(plait_plan *plan);
/* Puts the pieces into transfers and rounds. Unless `rounds` is NULL, it gives the rounds of each
 * direction in place of the phase's. */
bool plait_schedule(piece_stage *self, const piece_list found[2], const int64_t *rounds);

/* Takes the thin pieces out of `found`, and adds stages for them to the plan. In pairwise.c. */
bool plait_schedule_pairwise(const piece_stage *first, piece_list found[2]);

/* The piece's chunk in a scheduled round; it may be empty. In messages.c, as are the next. */
chunk plait_piece_chunk(const piece *self, int64_t round);
/* The pieces of a transfer that may have a chunk in a scheduled round. */
piece_list plait_pieces_in(const piece_stage *owner, direction way, int index, int64_t round);
message plait_pieces_measure(const stage *self, const workspace *work, direction way, int index,
                             int64_t round);
/* Points the pieces of a transfer at their chunks in the message of one of the executor's rounds.
 */
void plait_pieces_locate(const piece_stage *owner, direction way, int index, int64_t round);
/* The peer's array that a piece is pulled from or pushed to. */
region plait_remote_region(const piece *self, numbering side);
/* Moves the calling thread's part of a chunk, or with `parts` 1, all of it. Regions that are
 * numbered by PACKED hold the whole chunk. */
void plait_piece_move(const workspace *work, const piece *self, const chunk *whole, int parts,
                      int count, region *from, const transform *how, region *to);

/* In short.c. */
bool plait_stage_is_short(const piece_stage *self);
void plait_short_pack(const piece_stage *self, const workspace *work);
void plait_short_unpack(const piece_stage *self, const workspace *work);

/* In unpack.c. */
void plait_pieces_choose_methods(stage *self, const workspace *work);
void plait_pieces_unpack(stage *self, const workspace *work, int64_t round);

/* How the threads of a task share out chunks: large ones in parts, and small ones whole, in batches
 * that keep neighbours in memory together. Returns into how many parts to divide this one, or 0 if
 * it is another thread's. */
static inline int parts_for_threads(const workspace *work, int64_t bytes, int64_t *small_bytes)
{
    if (work->team <= 1)
        return 1;
    if (bytes >= work->team * LEAST_FOR_A_THREAD)
        return work->team;
    *small_bytes += bytes;
    return *small_bytes / LEAST_FOR_A_THREAD % work->team == work->thread;
}

#endif
