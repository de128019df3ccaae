/* Layouts in messages. */
#ifndef PLAIT_NOTATION_PRIVATE_H
#define PLAIT_NOTATION_PRIVATE_H

#include "dist/dist.h"

#include <plait/notation.h>

/* The words for each plait_over, from PLAIT_WHOLE on. */
enum { OVER_COUNT = PLAIT_OVER_ALL_ROW_MAJOR - PLAIT_WHOLE + 1 };
extern const char *const plait_over_names[OVER_COUNT];

/* The notation in so few letters that two fit an error. A list that is too long for that ends in
 * "N more", which the command also reads. */
caption plait_dist_caption(const plait_dist *dist);
/* The numbers with a separator between them. */
caption plait_numbers_caption(int count, const int64_t *numbers, const char *separator);

/* ---- For other kinds of layout ---- */

typedef struct writer {
    char *text;
    size_t size, length;
    int64_t most_items; /* of a list */
} writer;

void plait_put(writer *self, const char *format, ...) PLAIT_LIKE_PRINTF(2, 3);
void plait_put_numbers(writer *self, int count, const int64_t *numbers, const char *separator);
/* From " on" to the end of the mesh. */
void plait_put_mesh(writer *self, const plait_mesh *mesh);

/* As plait_dist_describe and plait_dist_caption. */
typedef void layout_writer(writer *self, const void *layout);
int plait_write_whole(layout_writer *put, const void *layout, char *text, size_t size);
caption plait_write_caption(layout_writer *put, const void *layout);

#endif
