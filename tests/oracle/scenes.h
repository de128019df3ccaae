/* A scene is a random move, or a batch of them, that is made and then checked bit by bit. */
#ifndef ORACLE_SCENES_H
#define ORACLE_SCENES_H

#include "oracle/stores.h"

typedef enum { COPY, ADD, REDUCE, REDUCE_ADD, OPERATIONS } operation;

/* So many consecutive seeds hold every operation on every pair of layout kinds. */
enum { EVERY_PAIR = OPERATIONS * LAYOUT_KINDS * LAYOUT_KINDS };

/* What a test wants of its scenes. All the rest is random. */
typedef struct recipe {
    int64_t smallest, largest; /* rows and columns; vectors have as many entries as a square */
    bool every_pair;           /* the seed counts through pairs, on one mesh and mostly aligned */
    bool overlapping;          /* each target is a view of its source's array */
    bool batches;
    bool many_rounds;     /* scratch and messages are small */
    bool many_duplicates; /* reductions of arrays that most ranks hold */
    bool bulky;           /* wide types and few duplicates, for the sake of the bytes moved */
    bool transposing;     /* copies of a transposed matrix */
} recipe;

/* Collective. Makes and checks `count` scenes. */
void check_scenes(MPI_Comm comm, int count, recipe wanted);

/* ---- Between inventing a scene and playing it ------------------------------------------ */

enum { MOST_MOVES = 4, MOST_STORES = 2 * MOST_MOVES };

typedef struct model_move {
    operation operation;
    plait_op op;
    plait_scalar alpha, beta;
    int src, dst; /* stores */
    model_view src_view, dst_view;
} model_move;

typedef struct scene {
    uint64_t random; /* in step on all ranks */
    recipe wanted;
    model_mesh meshes[2];
    int store_count, move_count;
    model_layout layouts[MOST_STORES];
    store stores[MOST_STORES]; /* not yet open */
    model_move moves[MOST_MOVES];
} scene;

/* Collective, since it makes the meshes. */
void invent_scene(scene *s, MPI_Comm comm, uint64_t seed, recipe wanted);
void scene_free(scene *s);

#endif
