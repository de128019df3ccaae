#include "oracle/numbers.h"

#include <complex.h>
#include <math.h>

bool is_complex(plait_type type)
{
    return type == PLAIT_COMPLEX_FLOAT || type == PLAIT_COMPLEX_DOUBLE;
}

bool is_floating(plait_type type)
{
    return type == PLAIT_FLOAT || type == PLAIT_DOUBLE || is_complex(type);
}

static bool is_single(plait_type type)
{
    return type == PLAIT_FLOAT || type == PLAIT_COMPLEX_FLOAT;
}

int64_t bytes_in(plait_type type)
{
    static const int64_t sizes[] = {4, 8, 8, 16, 4, 8, 1};
    return sizes[type - PLAIT_FLOAT];
}

/* A double has enough digits that a sum or product of floats, rounded twice, is still right. */
static double rounded(plait_type type, double x)
{
    return is_single(type) ? (float)x : x;
}

static number floating(plait_type type, double re, double im)
{
    return (number){type, rounded(type, re), is_complex(type) ? rounded(type, im) : 0, 0};
}

static number whole(plait_type type, uint64_t bits)
{
    int64_t value = type == PLAIT_INT32 ? (int32_t)bits : (int64_t)bits;
    return (number){.type = type, .whole = type == PLAIT_BYTE ? (uint8_t)bits : value};
}

number number_from_bits(plait_type type, uint64_t bits)
{
    /* Small integers, so that a product of several of them still fits a float. */
    if (!is_floating(type))
        return whole(type, type == PLAIT_BYTE ? bits : (uint64_t)((int64_t)bits >> 46));
    return floating(type, (double)(int64_t)bits * 0x1p-60,
                    (double)(int64_t)(bits << 32 | bits >> 32) * 0x1p-61);
}

number number_from_scalar(plait_type type, plait_scalar value)
{
    return is_floating(type) ? floating(type, creal(value), cimag(value))
                             : whole(type, (uint64_t)(int64_t)creal(value));
}

number load_number(plait_type type, const void *entry)
{
    const float *singles = entry;
    const double *doubles = entry;
    if (is_single(type))
        return floating(type, singles[0], is_complex(type) ? singles[1] : 0);
    if (is_floating(type))
        return floating(type, doubles[0], is_complex(type) ? doubles[1] : 0);
    if (type == PLAIT_BYTE)
        return whole(type, *(const uint8_t *)entry);
    return whole(type, type == PLAIT_INT32 ? *(const uint32_t *)entry : *(const uint64_t *)entry);
}

void store_number(number x, void *entry)
{
    switch (x.type) {
    case PLAIT_COMPLEX_FLOAT:
        ((float *)entry)[1] = (float)x.im;
        /* fall through */
    case PLAIT_FLOAT:
        *(float *)entry = (float)x.re;
        break;
    case PLAIT_COMPLEX_DOUBLE:
        ((double *)entry)[1] = x.im;
        /* fall through */
    case PLAIT_DOUBLE:
        *(double *)entry = x.re;
        break;
    case PLAIT_INT32:
        *(int32_t *)entry = (int32_t)x.whole;
        break;
    case PLAIT_INT64:
        *(int64_t *)entry = x.whole;
        break;
    case PLAIT_BYTE:
        *(uint8_t *)entry = (uint8_t)x.whole;
    }
}

number converted(number x, plait_type type)
{
    if (!is_floating(type))
        return whole(type, (uint64_t)x.whole);
    if (is_floating(x.type))
        return floating(type, x.re, x.im);
    return floating(type, is_single(type) ? (float)x.whole : (double)x.whole, 0);
}

number conjugate(number x)
{
    return is_complex(x.type) ? floating(x.type, x.re, -x.im) : x;
}

number combined(plait_op op, number x, number y)
{
    plait_type t = x.type;
    if (op == PLAIT_MIN || op == PLAIT_MAX) {
        bool smaller = is_floating(t) ? y.re < x.re : y.whole < x.whole;
        return !isnan(x.re) && (isnan(y.re) || smaller == (op == PLAIT_MIN)) ? y : x;
    }
    if (!is_floating(t))
        return whole(t, op == PLAIT_SUM ? (uint64_t)x.whole + (uint64_t)y.whole
                                        : (uint64_t)x.whole * (uint64_t)y.whole);
    if (op == PLAIT_SUM)
        return floating(t, x.re + y.re, x.im + y.im);
    return floating(t, rounded(t, x.re * y.re) - rounded(t, x.im * y.im),
                    rounded(t, x.re * y.im) + rounded(t, x.im * y.re));
}

number reduced(plait_op op, number *terms, int count)
{
    while (count > 1) {
        /* The first round only brings the count down to a power of two. */
        int left = 1;
        while (2 * left < count)
            left *= 2;
        int pairs = count - left;
        for (int i = 0, next = 0; i < left; i++, next++) {
            terms[i] = terms[next];
            if (i < pairs)
                terms[i] = combined(op, terms[i], terms[++next]);
        }
        count = left;
    }
    return terms[0];
}

static number scaled(plait_scalar factor, number x)
{
    if (factor == 0)
        return (number){.type = x.type};
    return factor == 1 ? x : combined(PLAIT_PROD, number_from_scalar(x.type, factor), x);
}

number scaled_sum(plait_scalar alpha, number x, plait_scalar beta, number y)
{
    return beta == 0 ? scaled(alpha, x) : combined(PLAIT_SUM, scaled(alpha, x), scaled(beta, y));
}
