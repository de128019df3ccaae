/* The element types. */
#include "base/types.h"

#include "base/constants.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

const type_facts plait_type_facts[TYPE_COUNT] = {
    {"float", sizeof(float), KIND_REAL},
    {"double", sizeof(double), KIND_REAL},
    {"complex float", 2 * sizeof(float), KIND_COMPLEX},
    {"complex double", 2 * sizeof(double), KIND_COMPLEX},
    {"int32", sizeof(int32_t), KIND_INTEGER},
    {"int64", sizeof(int64_t), KIND_INTEGER},
    {"byte", 1, KIND_OPAQUE}};

plait_type plait_opaque(int64_t bytes)
{
    return (plait_type)(OPAQUE_TYPES + (bytes >= 1 && bytes <= LARGEST_OPAQUE ? bytes : 0));
}

int64_t plait_type_size(plait_type type)
{
    return is_type(type) ? size_of(type) : 0;
}

const char *plait_type_name(plait_type type)
{
    if (!is_type(type))
        return "no type";
    return type > PLAIT_BYTE ? "opaque" : plait_type_facts[type - PLAIT_FLOAT].name;
}

const char *plait_type_fault(plait_type type)
{
    return (int)type == OPAQUE_TYPES
               ? "type comes from plait_opaque with a size that is not from 1 to 2^20 bytes"
               : "type is %lld, which is not a plait_type";
}

plait_status plait_type_check(plait_type type)
{
    return is_type(type) ? PLAIT_OK
                         : plait_fail(PLAIT_ERR_ARGUMENT, plait_type_fault(type), (long long)type);
}

plait_status plait_conversion_check(plait_type from, plait_type to)
{
    const bool numbers = kind_of(from) != KIND_OPAQUE && kind_of(to) != KIND_OPAQUE;
    if (from == to || (numbers && kind_of(from) <= kind_of(to)))
        return PLAIT_OK;
    if (from > PLAIT_BYTE || to > PLAIT_BYTE)
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "src has type %s of %" PRId64 " bytes and dst has type %s of %" PRId64
                          ", but opaque elements do not convert",
                          plait_type_name(from), size_of(from), plait_type_name(to), size_of(to));
    return plait_fail(PLAIT_ERR_ARGUMENT, "src has type %s and dst has type %s, but %s",
                      plait_type_name(from), plait_type_name(to),
                      !numbers                        ? "bytes and numbers do not convert"
                      : kind_of(from) == KIND_COMPLEX ? "complex numbers do not become real"
                                                      : "fractions do not become integers");
}

plait_status plait_arithmetic_check(plait_op op, plait_scalar alpha, plait_scalar beta,
                                    plait_type type)
{
    if (op < PLAIT_REPLACE || op > PLAIT_MAX)
        return plait_fail(PLAIT_ERR_ARGUMENT, "op is %d, which is not a plait_op", op);
    if (op == PLAIT_REPLACE && alpha == 1 && beta == 0)
        return PLAIT_OK;
    if (kind_of(type) == KIND_OPAQUE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s can be copied, but not scaled or combined",
                          type == PLAIT_BYTE ? "bytes" : "opaque elements");
    if (kind_of(type) == KIND_COMPLEX && (op == PLAIT_MIN || op == PLAIT_MAX))
        return plait_fail(PLAIT_ERR_ARGUMENT, "op is %s, but complex numbers have no order",
                          plait_constant_name(op));
    TRY(plait_scalar_check("alpha", alpha, type));
    return plait_scalar_check("beta", beta, type);
}

plait_status plait_scalar_check(const char *name, plait_scalar value, plait_type type)
{
    const type_kind kind = kind_of(type);
    const double re = creal(value);
    if (type > PLAIT_BYTE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is a number, but the elements are opaque", name);
    if (kind != KIND_COMPLEX && cimag(value) != 0)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s is %g%+gi, but %s data takes no complex value",
                          name, re, cimag(value), plait_type_name(type));
    if (kind == KIND_COMPLEX || kind == KIND_REAL)
        return PLAIT_OK;
    const double bound = type == PLAIT_INT64 ? 0x1p63 : type == PLAIT_INT32 ? 0x1p31 : 0x1p8;
    if (re >= (kind == KIND_OPAQUE ? 0 : -bound) && re < bound && re == floor(re))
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
