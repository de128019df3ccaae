#include "base/constants.h"

#include <plait/dist.h>
#include <stddef.h>

#define NAMED(constant)                                                                            \
    case constant:                                                                                 \
        return #constant

const char *plait_constant_name(int64_t value)
{
    switch (value) {
        NAMED(PLAIT_FLOAT);
        NAMED(PLAIT_DOUBLE);
        NAMED(PLAIT_COMPLEX_FLOAT);
        NAMED(PLAIT_COMPLEX_DOUBLE);
        NAMED(PLAIT_INT32);
        NAMED(PLAIT_INT64);
        NAMED(PLAIT_BYTE);
        NAMED(PLAIT_REPLACE);
        NAMED(PLAIT_SUM);
        NAMED(PLAIT_PROD);
        NAMED(PLAIT_MIN);
        NAMED(PLAIT_MAX);
        NAMED(PLAIT_COL_MAJOR);
        NAMED(PLAIT_ROW_MAJOR);
        NAMED(PLAIT_MY_ROW);
        NAMED(PLAIT_MY_COL);
        NAMED(PLAIT_MY_MESH);
        NAMED(PLAIT_ROWS);
        NAMED(PLAIT_COLS);
        NAMED(PLAIT_WHOLE);
        NAMED(PLAIT_OVER_ROWS);
        NAMED(PLAIT_OVER_COLS);
        NAMED(PLAIT_OVER_ALL);
        NAMED(PLAIT_OVER_ALL_ROW_MAJOR);
    default:
        return NULL;
    }
}
