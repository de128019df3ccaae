#include "settings.h"

#include "checks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static stand_in_settings settings;
static atomic_bool are_read;

static bool read_switch(const char *name, bool by_default)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return by_default;
    if (strcmp(text, "0") == 0 || strcmp(text, "1") == 0)
        return *text == '1';
    plait_accept_status(
        "plait", -1,
        plait_fail(PLAIT_ERR_ARGUMENT, "%s is \"%s\", but must be 0 or 1", name, text));
    return by_default;
}

static void read_settings(void)
{
    settings = (stand_in_settings){
        read_switch("PLAIT_ONLY_REDISTRIBUTION", false), read_switch("PLAIT_HAND_BACK", true),
        read_switch("PLAIT_PROFILE", false), read_switch("PLAIT_TRACE", false)};
    are_read = true;
}

const stand_in_settings *plait_stand_in_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&are_read, memory_order_acquire))
        pthread_once(&once, read_settings);
    return &settings;
}
