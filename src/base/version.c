/* configure takes the package's version from the header. */
#include <plait/version.h>

const char *plait_version(void)
{
    return PACKAGE_VERSION;
}
