/* Says on stderr what a long job is at: in one line on a terminal, else now and then. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

typedef struct progress {
    bool speaks, on_terminal, line_is_open;
    double start, next_report;
} progress;

/* It prints nothing unless it `speaks`. */
progress progress_start(bool speaks);
/* Silent until there has been no other output for a second. */
void progress_report(progress *self, const char *task, const char *step);
/* Makes room for other output. */
void progress_clear(progress *self);

#endif
