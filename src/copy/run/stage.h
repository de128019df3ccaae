/*
 * A stage is one rank's part in an exchange, as data: its transfers to and from other ranks, and a
 * number of rounds. The executor runs all stages, on all transports. It knows only bytes, and
 * leaves their meaning to the stage's pack and unpack operations.
 *
 * Every transfer moves one message in each round, and both of its ends know how long that is. So
 * the buffers are bounded, all peers are kept busy, and a rank walks its memory once, in order.
 */
#ifndef PLAIT_STAGE_H
#define PLAIT_STAGE_H

#include "base/pool.h"
#include "comm/agree.h"

struct workspace;

typedef enum { SENT, RECEIVED } direction;

/* How a transfer travels. A stage may instead make an MPI collective of all that go BY_MPI. */
typedef enum {
    BY_MPI,
    BY_BUFFER,  /* through the sender's shared buffers */
    PULLED,     /* the receiver reads the sender's array */
    PUSHED,     /* the sender writes the receiver's array */
    ATTACHED,   /* with the agreement of a one-shot call */
    BY_MAILBOX, /* a started plan's, through the receiver's shared memory */
    TRANSPORT_COUNT
} transport;

/* What one transfer moves in one round. */
typedef struct message {
    byte *data;
    int64_t bytes;
    /* Long lines are posted one by one, so that an end where they lie apart needs no buffer. */
    int64_t line_bytes, line_step;
    bool in_place; /* data is in the array itself, so there is nothing to pack or unpack */
    bool to_pack;  /* into data, or for a PUSHED transfer, into the peer's array */
    bool streamed; /* its reader shares no cache with this core, so it is packed past the caches */
} message;

/* An array as the other end of a direct transfer needs to know it. */
typedef struct strided_array {
    byte *data;
    int64_t stride[MOST_AXES];
} strided_array;

/* All that goes to, or comes from, one peer. The planner fills in the first group of fields. */
typedef struct transfer {
    int peer;
    int neighbour;       /* its number in the node, or NOT_A_NEIGHBOUR */
    int comm_rank;       /* its rank in the communicator that the stage uses */
    bool same_data;      /* it sends the same bytes as the transfer before it */
    int64_t largest;     /* no round has more bytes */
    int64_t total;       /* nor have all together */
    int64_t busy_rounds; /* in which it carries something, if the stage is `counted` */

    transport transport;
    message messages[2];  /* two rounds are under way at a time */
    strided_array remote; /* the peer's, mapped here, if this rank pulls or pushes */
    struct mailbox *own_mailbox, *peer_mailbox; /* the peer's is NULL unless both exist */
} transfer;

static inline message *message_of(transfer *self, int64_t round)
{
    return &self->messages[(uint64_t)round % 2];
}

typedef struct stage stage;

typedef struct pack_ops {
    /* Describes a transfer's message in a round. Given a workspace, it may also point the message
     * at the array, if the bytes lie there just as they travel. */
    message (*measure)(const stage *self, const struct workspace *work, direction way, int index,
                       int64_t round);
    /* Fills the round's messages that are `to_pack`. */
    void (*pack)(stage *self, const struct workspace *work, int64_t round);
    /* Stores what arrived or can be pulled, and what stays on this rank. Rounds come in order. */
    void (*unpack)(stage *self, const struct workspace *work, int64_t round);
    /* This rank's end of a transfer; without data if strides alone do not describe it. Needed only
     * if the stage may pull or push. */
    strided_array (*expose)(const stage *self, const struct workspace *work, direction way,
                            int index);
    /* Called once the transfers have their transports, before the first round. May be NULL. */
    void (*transports_chosen)(stage *self, const struct workspace *work);
} pack_ops;

typedef enum { NO_COLLECTIVE, GATHER, SCATTER, ALLGATHER, BROADCAST } collective_kind;

/* The transfers are those of an MPI collective, in a communicator of `size` ranks. */
typedef struct collective {
    collective_kind kind;
    const owned_comm *comm;
    int size, me, root;
    int *counts;      /* for each of two rounds, counts and then displacements */
    int64_t plans[2]; /* to check that all members run one plan */
} collective;

/* MPI messages, which are completed in the order in which they were posted. */
typedef struct request_set {
    posted *requests;
    int64_t count, completed;
} request_set;

/* How far a started stage has got. */
typedef struct started_state {
    request_set pending[2]; /* by direction */
    int64_t round;          /* the next to unpack */
    int64_t round_end;      /* of its receives in `pending` */
    byte *free_space;       /* after its messages */
} started_state;

/* Both ends of a transfer must have the same flags, and cut it into the same rounds. */
struct stage {
    const pack_ops *ops;
    int64_t rounds;
    transfer *transfers[2]; /* by direction */
    int transfer_count[2];
    collective collective;
    bool may_pull, may_push, prefers_push;
    bool mpi_only; /* neighbours too are reached through MPI */
    bool streams;  /* its targets may be written past the caches */
    int64_t bytes_kept;
    int64_t bulk_segment_bytes; /* unless 0, the segments of transfers from BULK_TRANSFER on */
    bool counted; /* the totals and busy rounds are exact, so reports need not measure */

    /* Set by plait_stage_allocate. */
    int64_t buffer_bytes[2];   /* of one round, for MPI, by direction */
    int64_t shared_bytes;      /* of one round, for neighbours */
    int64_t segment_bytes;     /* longer messages are posted in segments */
    request_set pending[2][2]; /* by round and direction */

    started_state started;
    uint64_t starts; /* so far */
    mailbox_claim mailboxes;
};

/* One run of a plan, or one call for a started one. */
typedef struct execution {
    context *context;
    MPI_Comm comm;
    int tag;
    int plan_tag; /* tells plans apart, also those with communicators of their own; or TAG_RUN */
    const struct workspace *work;
    byte *buffer;
    const group *participants; /* whom `attached` is indexed by */
    attachments *attached;     /* what came with the agreement, for the first stage; or NULL */
    bool holds_back;           /* a started stage receives only into buffers, for a range check */
    bool discards;             /* that check has failed, so nothing is unpacked */
    int64_t moved[2];          /* bytes so far, by direction */
} execution;

/* Completes a set up to `end`, or without `block`, as far as that takes no waiting. In mpi.c. */
plait_status plait_requests_complete(const execution *at, request_set *set, int64_t end,
                                     bool block);
/* After a failure. Leaves the set empty. */
void plait_requests_abandon(request_set *set);

/* Works out the buffers, and allocates the lists that the executor needs. */
bool plait_stage_allocate(stage *self, int64_t segment_bytes, pool *memory);

/* The bytes that execution.buffer needs for a blocking run, and when started. */
int64_t plait_stage_buffer(const stage *self);
int64_t plait_stage_started_buffer(const stage *self);

/* Local. Packs the short messages of a stage of one round, to travel with the agreement. */
plait_status plait_stage_attach(stage *self, execution *at);
/* Collective. Chooses the transports that a run would take, without moving anything. */
plait_status plait_stage_choose_transports(stage *self, execution *at);
plait_status plait_stage_run(stage *self, execution *at);

/* Collective, once, for a stage that may be started. Its plan must release `mailboxes`. */
plait_status plait_stage_open_mailboxes(stage *self, const execution *at);
/* A started stage uses only mailboxes, and MPI, which makes progress inside the user's own calls.
 */
plait_status plait_stage_start(stage *self, execution *at);
/* Unpacks what has arrived, or with `block`, waits for all. */
plait_status plait_stage_advance(stage *self, execution *at, bool block, bool *done);
/* Lets go of a started stage that cannot be completed. */
void plait_stage_abandon(stage *self);

/* ---- Whether all ranks run a plan, or all start it: in mode.c ---- */

typedef struct mode_check {
    bool starts; /* the latest execution's mode */
    int64_t executions;
    request_set pending; /* empty once the mode is confirmed */
    int64_t *theirs;
} mode_check;

bool plait_mode_allocate(mode_check *self, const stage *startable, pool *memory);
/* Called as each run or start begins. Here and in the next, at->tag is that of a blocking run. */
plait_status plait_mode_enter(mode_check *self, const stage *startable, const execution *at,
                              bool starts);
/* Looks for the peers' word, or with `block`, waits for it. Aborts if they differ. */
plait_status plait_mode_confirm(mode_check *self, const execution *at, bool block);

#endif
