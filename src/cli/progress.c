#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 1, terminal_interval = 0.1, log_interval = 2;

static double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

progress progress_start(bool speaks)
{
    const double now = clock_seconds();
    return (progress){speaks, isatty(STDERR_FILENO), false, now, now + quiet_seconds};
}

void progress_report(progress *self, const char *task, const char *step)
{
    const double now = clock_seconds();
    if (!self->speaks || now < self->next_report)
        return;
    progress_clear(self);
    (void)fprintf(stderr, "plait: [%.0f s] %s: %s%s", now - self->start, task, step,
                  self->on_terminal ? "" : "\n");
    self->line_is_open = self->on_terminal;
    self->next_report = now + (self->on_terminal ? terminal_interval : log_interval);
}

void progress_clear(progress *self)
{
    if (self->line_is_open)
        (void)fputs("\r\033[K", stderr);
    self->line_is_open = false;
    self->next_report = clock_seconds() + quiet_seconds;
}
