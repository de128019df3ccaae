/* The subcommands. Each writes to stdout, and leaves a failure for main to report. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/layout.h"

typedef enum { AS_TEXT, AS_SVG, AS_JSON } output_format;

typedef struct request {
    layout layouts[2]; /* by SOURCE and TARGET */
    output_format format;
    bool colour;
    int columns; /* of the terminal */
    bool all_ranks;
    plait_type type;
    plait_op op; /* PLAIT_REPLACE for a copy */
    double seconds;
} request;

/* Tables leave out the ranks beyond this many, unless all are asked for. */
enum { LISTED_RANKS = 16 };

plait_status show(const request *asked);
plait_status explain(const request *asked);
/* These two are collective over MPI_COMM_WORLD, and fail alike on all ranks. */
plait_status time_move(const request *asked);
plait_status report_machines(const request *asked);

#endif
