#include "base/settings.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

static plait_status read_number(const char *name, int lowest, int highest, int *value)
{
    const char *const text = getenv(name);
    if (!text || !*text)
        return PLAIT_OK;
    char *end = NULL;
    const long number = strtol(text, &end, 10);
    if (*end || number < lowest || number > highest)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is \"%s\", but must be a number from %d to %d",
                          name, text, lowest, highest);
    *value = (int)number;
    return PLAIT_OK;
}

static plait_status read_simd(int *level)
{
    const char *const text = getenv("PLAIT_SIMD");
    if (!text || !*text)
        return PLAIT_OK;
    for (int i = SIMD_NONE; i <= SIMD_WIDEST; i++)
        if (strcasecmp(text, plait_simd_names[i]) == 0) {
            *level = i;
            return PLAIT_OK;
        }
    return plait_fail(PLAIT_ERR_ARGUMENT, "PLAIT_SIMD is \"%s\", but must be none, avx2 or avx512",
                      text);
}

plait_status plait_settings_read(settings *read)
{
    *read =
        (settings){.node_size = INT_MAX, .simd = SIMD_WIDEST, .silent = true, .unprofiled = true};
    int share = true;
    int trace = false;
    int profile = false;
    TRY(read_number("PLAIT_SHARED_MEMORY", 0, 1, &share));
    TRY(read_number("PLAIT_NODE_SIZE", 1, INT_MAX, &read->node_size));
    TRY(read_number("PLAIT_TRACE", 0, 1, &trace));
    TRY(read_number("PLAIT_PROFILE", 0, 1, &profile));
    TRY(read_number("PLAIT_OVERSUBSCRIBE", 0, 1, &read->oversubscribes));
    if (!share)
        read->node_size = 1;
    read->silent = !trace;
    read->unprofiled = !profile;
    return read_simd(&read->simd);
}

simd_level plait_simd_of_process(void)
{
    static atomic_int known = SIMD_LEVELS;
    if (known == SIMD_LEVELS) {
        int allowed = SIMD_WIDEST;
        (void)read_simd(&allowed); /* making a communicator's context reports nonsense */
        known = (int)plait_simd_usable((simd_level)allowed);
    }
    return (simd_level)known;
}
