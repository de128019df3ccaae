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

#endif
