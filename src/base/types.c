/* The element types. */
#include "base/types.h"

#include <complex.h>
#include <math.h>

const type_facts plait_type_facts[TYPE_COUNT] = {
    {"float", sizeof(float), KIND_REAL},
    {"double", sizeof(double), KIND_REAL},
    {"complex float", 2 * sizeof(float), KIND_COMPLEX},
    {"complex double", 2 * sizeof(double), KIND_COMPLEX},
    {"int32", sizeof(int32_t), KIND_INTEGER},
    {"int64", sizeof(int64_t), KIND_INTEGER},
    {"byte", 1, KIND_BYTE}};

int64_t plait_type_size(plait_type type)
{
    return is_type(type) ? size_of(type) : 0;
}

const char *plait_type_name(plait_type type)
{
    return is_type(type) ? plait_type_facts[type - PLAIT_FLOAT].name : "no type";
}

plait_status plait_scalar_check(const char *name, plait_scalar value, plait_type type)
{
    const type_kind kind = kind_of(type);
    const double re = creal(value);
    if (kind != KIND_COMPLEX && cimag(value) != 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %g%+gi, but %s data takes no complex value",
                          name, re, cimag(value), plait_type_name(type));
    if (kind == KIND_COMPLEX || kind == KIND_REAL)
        return PLAIT_OK;
    const double bound = type == PLAIT_INT64 ? 0x1p63 : type == PLAIT_INT32 ? 0x1p31 : 0x1p8;
    if (re >= (kind == KIND_BYTE ? 0 : -bound) && re < bound && re == floor(re))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %g, which is not a whole number that fits %s",
                      name, re, plait_type_name(type));
}

void plait_scalar_store(plait_scalar value, plait_type type, void *entry)
{
    switch (type) {
    case PLAIT_FLOAT:
        *(float *)entry = (float)creal(value);
        break;
    case PLAIT_DOUBLE:
        *(double *)entry = creal(value);
        break;
    case PLAIT_COMPLEX_FLOAT:
        *(float complex *)entry = (float complex)value;
        break;
    case PLAIT_COMPLEX_DOUBLE:
        *(double complex *)entry = value;
        break;
    case PLAIT_INT32:
        *(int32_t *)entry = (int32_t)creal(value);
        break;
    case PLAIT_INT64:
        *(int64_t *)entry = (int64_t)creal(value);
        break;
    case PLAIT_BYTE:
        *(byte *)entry = (byte)creal(value);
        break;
    }
}

plait_scalar plait_scalar_load(plait_type type, const void *entry)
{
    switch (type) {
    case PLAIT_FLOAT:
        return *(const float *)entry;
    case PLAIT_DOUBLE:
        return *(const double *)entry;
    case PLAIT_COMPLEX_FLOAT:
        return *(const float complex *)entry;
    case PLAIT_COMPLEX_DOUBLE:
        return *(const double complex *)entry;
    case PLAIT_INT32:
        return *(const int32_t *)entry;
    case PLAIT_INT64:
        return (double)*(const int64_t *)entry;
    default:
        return *(const byte *)entry;
    }
}
