/* The user's tuning. */
#include "linalg/job/job.h"

static _Thread_local plait_tuning current;

plait_tuning plait_get_tuning(void)
{
    return current;
}

plait_status plait_set_tuning(plait_tuning tuning)
{
    plait_job job = plait_job_for(__func__);
    plait_job_require(&job, tuning.width >= 0 && tuning.width <= PLAIT_MAX_WIDTH,
                      "width is %d, but must be from 0 to %d", tuning.width, PLAIT_MAX_WIDTH);
    plait_job_require(&job, tuning.threads >= 0 || tuning.threads == PLAIT_PROGRAMS_THREADS,
                      "threads is %d, but may not be negative", tuning.threads);
    const char *const names[] = {"look_ahead", "share_panels", "rebalance"};
    const plait_choice choices[] = {tuning.look_ahead, tuning.share_panels, tuning.rebalance};
    for (int i = 0; i < 3; i++)
        plait_job_require(&job,
                          choices[i] == PLAIT_AUTOMATIC || choices[i] == PLAIT_NEVER ||
                              choices[i] == PLAIT_ALWAYS,
                          "%s is %d, which is not a plait_choice", names[i], (int)choices[i]);
    if (plait_job_ok(&job))
        current = tuning;
    return plait_job_end(&job);
}
