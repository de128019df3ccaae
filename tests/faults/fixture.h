/* Operands for every collective call of the library, and a list of those calls. */
#ifndef FAULTS_FIXTURE_H
#define FAULTS_FIXTURE_H

#include "oracle/numbered.h"

enum { N = 12, MOST_RANKS = 8 };

/* What calls hand back. A call that fails must leave all of it empty. */
typedef struct products {
    plait_mesh *meshes[2];
    plait_array array;
    plait_array view; /* whose mesh is the caller's to free */
    plait_dist dist;  /* likewise */
    plait_boxes *boxes;
    plait_tensor tensor;
    plait_plan *plan;
    plait_map *map;
    plait_assembly *assembly;
    plait_mail mail;
    void *block;
    MPI_Comm comm;
} products;

/* What calls write, apart from arrays. */
typedef struct answers {
    double w[N * MOST_RANKS];
    int64_t numbers[N];
    int members[MOST_RANKS];
    plait_scalar scalars[N];
    plait_entry entry;
} answers;

typedef struct fixture {
    MPI_Comm comm;
    int rank, size;
    plait_mesh *mesh;
    plait_mesh *corner;           /* the last rank alone */
    plait_array a, x, everywhere; /* sources: a matrix, a vector, and a matrix on every rank */
    plait_array b, y, copies;     /* targets in the same shapes */
    plait_array small;            /* a target on the corner */
    plait_array regular;          /* symmetric and positive definite */
    plait_map *ring;              /* N slots, tied to those of the next rank */
    plait_map *funnel;            /* all slots tied to two of rank 0 */
    plait_plan *plan;             /* from a to b */
    plait_assembly *assembly;     /* on b, with an addition and a get pending */
    FILE *nowhere;
    plait_boxes *slabs;    /* of the tensors, which are (N - 2) x (N - 2) */
    plait_boxes *cornered; /* the same on the corner, as it named them */
    plait_tensor from, to; /* inside `everywhere` and `copies`, with room for ghosts */
    plait_tensor far;      /* inside `small` */

    double v[N * MOST_RANKS];
    int64_t indices[N], counts[MOST_RANKS];
    int ranks[N];
    plait_address addresses[N];
    plait_scalar tau[N];

    products made;
    answers got;

    int calls_to_skip;
    int mistakes_to_skip; /* negative for no mistake */
    const char *call;     /* as it is written */
    plait_status status;
} fixture;

/* All are collective. */
void fixture_open(fixture *f, MPI_Comm comm);
void fixture_close(fixture *f);
/* Frees the products, restores the targets, and makes the cached plans useless. */
void fixture_reset(fixture *f);
/* Puts the products to use, so that they show in the targets. */
void use_products(fixture *f);

bool has_products(const fixture *f);
/* Of this rank's arrays and answers. */
uint64_t fingerprint(const fixture *f);

/* ---- In calls.c ---- */

typedef enum { CORE_CALLS, LINALG_CALLS, FAMILIES } family;

/* Collective. Makes one call, and sets f->call and f->status. Returns false past the last. */
bool make_call(fixture *f, family among, int index);

#endif
