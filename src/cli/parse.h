/* Reading the notation for layouts, which docs/command.md describes. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "base/pool.h"
#include "dist/dist.h"

enum { MOST_RANKS = 1 << 20, NEXT_PART = -1 };

typedef enum { MULTIVECTOR, PROJECTED, MATRIX, MULTISCALAR, BLOCK_CYCLIC, TILES, AXES } layout_kind;
typedef enum { IN_BLOCKS, IN_SLABS, IN_PIECES } axis_form;
typedef enum { WINDOW, TRANSPOSE, DIAGONAL } view_kind;

/* Each `place` is where that part starts in the text, to point at if it makes no sense. */
typedef struct axis_spec {
    plait_over over;
    axis_form form;
    int64_t block, align, first_block, first_part;
    list cuts;  /* of int64_t, from 0 on */
    list parts; /* of int: one for each piece, or NEXT_PART */
    const char *place;
} axis_spec;

typedef struct mesh_spec {
    int extent[2]; /* 0 if the text names no mesh */
    plait_order order;
    int *ranks; /* NULL for 0, 1, 2 ... */
    int highest_rank;
    const char *place;
} mesh_spec;

typedef struct view_spec {
    view_kind kind;
    int64_t shape[2], corner[2];
    const char *place;
} view_spec;

typedef struct layout_spec {
    const char *text;
    const char *slip; /* where the text is wrong, after a failure */
    pool memory;

    bool has_shape;
    bool abridged; /* a list ends in "N more", and the parser has made those up */
    int64_t shape[2];
    layout_kind kind;
    axis_spec axes[2];
    plait_onto onto;
    int owner[2];
    list tile_owners; /* of int */
    const char *place;
    mesh_spec mesh;
    list views; /* of view_spec */
} layout_spec;

/* What the text may leave out. */
enum { SHAPE_IS_OPTIONAL = 1, MESH_IS_OPTIONAL = 2 };

/* The text must outlive the spec, whose memory is to be freed even after a failure. */
plait_status parse_layout(const char *text, unsigned optional, layout_spec *spec);

#endif
