/* Reading the notation for layouts, which docs/command.md describes. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "cli/scanner.h"
#include "dist/dist.h"
#include "tensor/box.h"

enum { MOST_RANKS = 1 << 20, NEXT_PART = -1 };

/* From BLOCK on, each rank holds one box, and the array may have any number of axes. */
typedef enum {
    MULTIVECTOR,
    PROJECTED,
    MATRIX,
    MULTISCALAR,
    BLOCK_CYCLIC,
    TILES,
    AXES,
    BLOCK,
    SLABS_OF_AXIS,
    PENCILS,
    BRICKS,
    BOXES
} layout_kind;
typedef enum { IN_BLOCKS, IN_SLABS, IN_PIECES } axis_form;
typedef enum { WINDOW, TRANSPOSE, DIAGONAL, PERMUTATION } view_kind;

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
    int axis_count; /* how many numbers its shape, or its order, has */
    int64_t shape[MOST_AXES], corner[MOST_AXES], order[MOST_AXES];
    const char *place;
} view_spec;

typedef struct box_spec {
    int axis_count; /* 0 if it is empty */
    int64_t first[MOST_AXES], count[MOST_AXES];
    const char *place;
} box_spec;

typedef struct layout_spec {
    const char *text;
    const char *mistake; /* where the text is wrong, after a failure */
    pool memory;

    bool has_shape;
    bool abridged; /* a list ends in "N more", and the parser has made those up */
    int axis_count;
    int64_t shape[MOST_AXES]; /* a vector has one column */
    layout_kind kind;
    axis_spec axes[2];
    plait_onto onto;
    int owner[2];
    list tile_owners;         /* of int */
    int64_t cut_axes[2];      /* of slabs and pencils */
    int64_t parts[MOST_AXES]; /* of bricks */
    int part_count;
    list boxes; /* of box_spec */
    const char *place;
    mesh_spec mesh;
    list views; /* of view_spec */
} layout_spec;

/* The text must outlive the spec, whose memory is to be freed even after a failure. Only a target
 * may leave out its shape. */
plait_status parse_layout(const char *text, bool is_target, layout_spec *spec);

/* What follows the word for each of these kinds. In parse_boxes.c. */
void read_slabs(scanner *in, layout_spec *spec);
void read_pencils(scanner *in, layout_spec *spec);
void read_bricks(scanner *in, layout_spec *spec);
void read_boxes(scanner *in, layout_spec *spec);

#endif
