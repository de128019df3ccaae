/* The user's tuning. */
#include "base/basics.h"

#include <plait/linalg.h>

static _Thread_local plait_tuning current;

plait_tuning plait_get_tuning(void)
{
    return current;
}

static plait_status check_choice(const char *name, plait_choice choice)
{
    if (choice == PLAIT_AUTOMATIC || choice == PLAIT_NEVER || choice == PLAIT_ALWAYS)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %d, which is not a plait_choice", name,
                      (int)choice);
}

static plait_status check(plait_tuning tuning)
{
    if (tuning.width < 0 || tuning.width > PLAIT_MAX_WIDTH)
        return plait_fail(PLAIT_ERR_ARGUMENT, "width is %d, but must be from 0 to %d", tuning.width,
                          PLAIT_MAX_WIDTH);
    if (tuning.threads < 0 && tuning.threads != PLAIT_PROGRAMS_THREADS)
        return plait_fail(PLAIT_ERR_ARGUMENT, "threads is %d, but may not be negative",
                          tuning.threads);
    TRY(check_choice("look_ahead", tuning.look_ahead));
    TRY(check_choice("share_panels", tuning.share_panels));
    return check_choice("rebalance", tuning.rebalance);
}

plait_status plait_set_tuning(plait_tuning tuning)
{
    TRY(plait_blame(check(tuning), __func__));
    current = tuning;
    return PLAIT_OK;
}
