/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/command.h"

typedef struct subcommand {
    const char *name;
    plait_status (*run)(const request *asked);
    int layouts;
    bool needs_mpi;
    const char *options; /* the letters that stand for them in options.c */
    const char *usage;
} subcommand;

/* NULL if there is none of that name. */
const subcommand *find_subcommand(const char *name);

/* argv[0] is the subcommand's name. Sets *texts to its layouts. */
plait_status read_options(const subcommand *chosen, int argc, char **argv, request *asked,
                          char ***texts);

void print_help(void);

#endif
