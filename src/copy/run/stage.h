/*
 * A stage is one rank's share of an exchange, as data: whom it sends to and receives from, in how
 * many rounds. One executor runs all stages, on both transports. What the bytes mean is left to
 * the stage's cargo.
 *
 * Every flow moves a part of its data in each round, and both of its ends know how much. So the
 * buffers are bounded, all peers are kept busy, and a rank walks its memory once, in order.
 */
#ifndef PLAIT_STAGE_H
#define PLAIT_STAGE_H

#include "copy/local/patch.h"
#include "mesh/mesh.h"

typedef enum { SENT, RECEIVED } direction;

/* As a round: all of them at once, which is how a started plan moves. */
enum { ALL_ROUNDS = -1 };

typedef enum {
    BY_MPI,
    BY_SLOT, /* through the sender's shared buffers */
    PULLED,  /* the receiver reads the sender's array */
    PUSHED   /* the sender writes the receiver's array */
} path;

/* What one flow moves in one round. */
typedef struct message {
    byte *data;
    int64_t bytes;
    int64_t line_step; /* between its lines, if they lie in place but do not touch; else 0 */
    bool in_place;     /* data is in the array itself, so there is nothing to pack or deliver */
    bool goes_far; /* to a core that shares no cache with this one, so best packed past the cache */
} message;

/* All that goes to, or comes from, one peer. The planner fills in the first six fields. */
typedef struct flow {
    int peer;
    int64_t largest;    /* no round has more bytes */
    int64_t total;      /* nor have all together */
    int64_t line_bytes; /* if not 0, a started stage sends each line as a message of its own */
    bool twin;          /* it sends the same bytes as the flow before it */

    int64_t busy_rounds; /* in which it carries something, if the stage is `counted` */

    int neighbour;
    int started_peer; /* its rank in the communicator that the stage is started on */
    path path;
    message messages[2]; /* two rounds are under way at a time */
    region remote;       /* the peer's array, if PULLED or PUSHED: its data and strides */
} flow;

static inline message *message_of(flow *self, int64_t round)
{
    return &self->messages[(uint64_t)round % 2];
}

/* A rank's source or target, as it tells its neighbours of it. */
typedef struct exposure {
    int64_t offset, bytes; /* of its extent in the rank's file; no bytes if it is not shared */
    int64_t start, stride[2];
} exposure;

typedef struct stage stage;

typedef struct pack_ops {
    /* The bytes of a flow in a round. If they lie in the array just as in its messages, it may
     * point `in_place` at them, unless that is NULL. */
    int64_t (*measure)(const stage *self, const workspace *work, direction way, int index,
                       int64_t round, message *in_place);
    /* Fills a buffer, or with a PUSHED flow, writes to the peer's array. */
    void (*pack)(stage *self, const workspace *work, int index, int64_t round, byte *buffer);
    /* Stores what arrived or can be pulled, and what stays on this rank. Rounds come in order. */
    void (*deliver)(stage *self, const workspace *work, int64_t round);
    /* Needed only if the stage may be direct. */
    exposure (*expose)(const stage *self, const node *here, direction way);
} pack_ops;

typedef enum { NO_COLLECTIVE, GATHER, SCATTER, ALLGATHER, BROADCAST } collective_kind;

/* The flows are those of an MPI collective within this rank's line of a mesh. */
typedef struct collective {
    collective_kind kind;
    plait_mesh *const *mesh;
    unsigned varying;
    int root;
    int *counts; /* for each of two rounds, counts and then displacements */
} collective;

typedef struct request_set {
    MPI_Request *requests;
    int count;
} request_set;

/* All of a stage's ranks must have the same `rounds` and the same flags. */
struct stage {
    const pack_ops *pack_ops;
    int64_t rounds;
    flow *flows[2]; /* by direction */
    int flow_count[2];
    collective collective;
    bool may_pull, may_push, prefers_push;
    int64_t bytes_kept;
    bool counted; /* the flows' totals and busy rounds are exact, so reports need not measure */

    /* Set by plait_stage_equip. */
    int64_t buffer_bytes[2]; /* of one round, for MPI, by direction */
    int64_t slot_bytes;      /* of one round, for neighbours */
    int64_t message_limit;
    request_set pending[2][2]; /* by round and direction */
};

/* Where a stage runs. */
typedef struct execution {
    context *context;
    MPI_Comm comm;
    int tag;
    const workspace *work;
    byte *buffer;
    int64_t moved[2]; /* bytes so far, by direction */
} execution;

/* Chooses transports and allocates what the executor needs. What all flows to neighbours send in
 * a round must fit a slot. `owner` may be NULL, to plan as if between nodes. */
bool plait_stage_equip(stage *self, const context *owner, int64_t message_limit, bool startable,
                       pool *memory);

/* The bytes that `buffer` needs for a blocking run, and when started. */
int64_t plait_stage_buffer(const stage *self);
int64_t plait_stage_started_buffer(const stage *self);

plait_status plait_stage_run(stage *self, execution *at);
/* A started stage uses MPI alone, which makes progress inside the user's own MPI calls. */
plait_status plait_stage_start(stage *self, execution *at);
/* Completes a started stage if it can, or with `block`, in any case. */
plait_status plait_stage_finish(stage *self, execution *at, bool block, bool *delivered,
                                bool *done);

/* ---- The transports, for the executor ---- */

/* Posts the round's receives, then packs and sends, for the flows BY_MPI. */
plait_status plait_mpi_launch(stage *self, execution *at, int64_t round);
/* Posts everything at once, point to point. */
plait_status plait_mpi_start(stage *self, execution *at);

/* Settles the path of each flow between neighbours. */
plait_status plait_node_begin(stage *self, execution *at);
plait_status plait_node_launch(stage *self, execution *at, int64_t round);
/* Waits for the round's messages, and after their delivery, gives them back. */
plait_status plait_node_collect(stage *self, execution *at, int64_t round);
void plait_node_give_back(stage *self, execution *at, int64_t round);
/* Returns once no neighbour touches this rank's arrays any more. */
plait_status plait_node_end(stage *self, execution *at);

/* Measures a flow's message, and counts it as moved. */
message *plait_flow_measure(stage *self, execution *at, direction way, int index, int64_t round,
                            bool allow_in_place);
/* Packs a measured message at *free_space, unless its twin has been packed on the same path. */
void plait_flow_pack(stage *self, execution *at, int index, int64_t round, byte **free_space);

#endif
