/* Test data for `plait time`: whole numbers that depend on their place, and that sum exactly. */
#ifndef CLI_PATTERN_H
#define CLI_PATTERN_H

#include <plait/tensor.h>

/* With PLAIT_SUM, each duplicate gets other numbers. */
plait_status fill_source(plait_array src, plait_op op);
/* With a value that no entry should end up with. */
plait_status spoil_target(plait_array dst);
/* Local. Fails, naming the first wrong entry, unless dst is the result of moving src. */
plait_status check_target(plait_array src, plait_op op, plait_array dst);

/* The same for a copy of tensors. A message numbers their entries in C's order, as one column. */
void fill_tensor(plait_tensor src);
void spoil_tensor(plait_tensor dst);
plait_status check_tensor(plait_tensor dst);

#endif
