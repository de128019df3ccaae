/*
 * An array whose every byte is accounted for. Beside its memory, padding included, it keeps an
 * image of what that memory should hold. Its values are a function of the indices, so any rank
 * knows any entry without a message.
 */
#ifndef ORACLE_STORES_H
#define ORACLE_STORES_H

#include "oracle/layouts.h"
#include "oracle/numbers.h"

/* A list of this rank's rows or columns. For tiles, it has them all. */
typedef struct share {
    int64_t count;
    int64_t *global; /* of each local index */
    int64_t *offset; /* of each local index: itself, or for tiles the index within the tile */
} share;

typedef struct store {
    /* Set these before store_open. */
    const model_layout *layout;
    plait_type type;
    bool allocated; /* by plait; else each rank wraps padded memory, by columns or by rows */
    bool read_only;
    bool equal_duplicates;
    bool unread; /* so it may hold NaNs */

    plait_array array;
    uint64_t seed;
    share rows, cols;
    plait_tile tiles[MOST_PIECES * MOST_PIECES];
    char *memory, *image;
    int64_t bytes;
} store;

/* Collective over the layout's mesh. `random` may differ between ranks. */
void store_open(store *s, uint64_t random);
void store_close(store *s);
/* Gives memory and image new values. The seed must be the same on all ranks. */
void store_fill(store *s, uint64_t seed);
/* What store_fill put into an entry on the rank at a position. */
number initial_value(const store *s, int64_t row, int64_t col, plait_position position);
/* The entry at local indices into `rows` and `cols`, or NULL if it is in another rank's tile. */
char *store_entry(const store *s, int64_t local_row, int64_t local_col);
void *in_image(const store *s, const char *entry);
/* Notes a finding unless the memory equals the image. Arithmetic may give 0 either sign. */
void expect_image(store *s, bool after_arithmetic);

/* A view, described by what it shows and not by the calls that make it. */
typedef struct model_view {
    int64_t top, left;       /* the array's entry that is (0, 0) in the view */
    int64_t rows, cols;      /* as seen */
    int64_t lowest, highest; /* it has the entries with lowest <= j - i <= highest */
    bool transposed, conjugated;
    bool diagonal;    /* one of rows and cols is 1, and the other runs along a diagonal */
    bool window_last; /* which of two orders of calls makes it */
} model_view;

typedef struct indices {
    int64_t row, col;
} indices;

model_view plain_view(int64_t rows, int64_t cols);
/* Perhaps cuts a view down to a trapezoid or a band. */
void trim_randomly(uint64_t *random, model_view *view);
/* The rows and columns of the array that a view spans. */
indices span_of(const model_view *view);
plait_array view_of(plait_array a, const model_view *view);
void append_view(char *name, const model_view *view);
bool view_has(const model_view *view, indices seen);
indices to_array(const model_view *view, indices seen);
/* An entry that the view does not span gets indices that view_has refuses. */
indices to_view(const model_view *view, indices stored);

#endif
