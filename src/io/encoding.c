#include "io/encoding.h"

#include "base/types.h"

#include <math.h>
#include <string.h>

/* The first row of each type is its own encoding. */
static const struct {
    stored_kind kind;
    int bytes;
    plait_type type;
} known[] = {{STORED_REAL, 4, PLAIT_FLOAT},
             {STORED_REAL, 8, PLAIT_DOUBLE},
             {STORED_COMPLEX, 8, PLAIT_COMPLEX_FLOAT},
             {STORED_COMPLEX, 16, PLAIT_COMPLEX_DOUBLE},
             {STORED_INTEGER, 4, PLAIT_INT32},
             {STORED_INTEGER, 8, PLAIT_INT64},
             {STORED_UNSIGNED, 1, PLAIT_BYTE},
             {STORED_BOOLEAN, 1, PLAIT_BYTE},
             {STORED_REAL, 2, PLAIT_FLOAT},
             {STORED_INTEGER, 1, PLAIT_INT32},
             {STORED_INTEGER, 2, PLAIT_INT32},
             {STORED_UNSIGNED, 2, PLAIT_INT32},
             {STORED_UNSIGNED, 4, PLAIT_INT64},
             {STORED_UNSIGNED, 8, PLAIT_INT64}};

enum { KNOWN_COUNT = sizeof known / sizeof *known };

encoding plait_encoding_of(plait_type type)
{
    for (int i = 0; i < KNOWN_COUNT; i++)
        if (known[i].type == type)
            return (encoding){known[i].kind, known[i].bytes, false};
    return (encoding){STORED_OPAQUE, plait_type_size(type), false};
}

bool plait_is_number(plait_type type)
{
    return type != PLAIT_BYTE && plait_encoding_of(type).kind != STORED_OPAQUE;
}

plait_type plait_encoding_type(encoding stored)
{
    for (int i = 0; i < KNOWN_COUNT; i++)
        if (known[i].kind == stored.kind && known[i].bytes == stored.bytes)
            return known[i].type;
    const plait_type opaque = plait_opaque(stored.bytes);
    return stored.kind == STORED_OPAQUE && plait_type_size(opaque) > 0 ? opaque : 0;
}

typedef struct type_name {
    char text[32];
} type_name;

static type_name name_of(plait_type type)
{
    type_name name;
    if (plait_encoding_of(type).kind == STORED_OPAQUE)
        (void)snprintf(name.text, sizeof name.text, "%d-byte opaque", (int)plait_type_size(type));
    else
        (void)snprintf(name.text, sizeof name.text, "%s", plait_type_name(type));
    return name;
}

plait_status plait_encoding_bridge(encoding stored, plait_type target, plait_type *decoded)
{
    const plait_type own = plait_encoding_type(stored);
    /* A byte in a file may be a small number, which one of plait's bytes never is. */
    *decoded = own == PLAIT_BYTE && plait_is_number(target) ? PLAIT_INT32 : own;
    if (plait_conversion_check(*decoded, target) == PLAIT_OK)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "it holds %s entries, which cannot be converted to %s",
                      name_of(own).text, name_of(target).text);
}

#define FOR_EACH_SWAPPED(bits)                                                                     \
    for (uint##bits##_t *word = words, *const end = word + count; word < end; word++)              \
    *word = __builtin_bswap##bits(*word)

static void swap_bytes(int64_t word_bytes, int64_t count, void *words)
{
    if (word_bytes == 2)
        FOR_EACH_SWAPPED(16);
    else if (word_bytes == 4)
        FOR_EACH_SWAPPED(32);
    else if (word_bytes == 8)
        FOR_EACH_SWAPPED(64);
}

/* IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
static float from_half(uint16_t bits)
{
    const unsigned exponent = (bits >> 10U) & 0x1FU;
    const unsigned fraction = bits & 0x3FFU;
    const float magnitude = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                            : exponent == 0
                                ? (float)fraction * 0x1p-24F
                                : (float)(fraction + 0x400) * (float)(1U << exponent) * 0x1p-25F;
    return bits & 0x8000U ? -magnitude : magnitude;
}

/* From the last entry to the first, so that none is overwritten before it is read. */
#define WIDEN(narrow, wide, convert)                                                               \
    for (int64_t i = count - 1; i >= 0; i--) {                                                     \
        narrow before;                                                                             \
        memcpy(&before, entries + i * (int64_t)sizeof before, sizeof before);                      \
        const wide after = convert(before);                                                        \
        memcpy(entries + i * (int64_t)sizeof after, &after, sizeof after);                         \
    }

static void widen(encoding stored, int64_t count, byte *entries)
{
    if (stored.kind == STORED_REAL)
        WIDEN(uint16_t, float, from_half)
    else if (stored.kind == STORED_BOOLEAN)
        WIDEN(uint8_t, int32_t, (bool))
    else if (stored.kind == STORED_INTEGER && stored.bytes == 1)
        WIDEN(int8_t, int32_t, (int32_t))
    else if (stored.kind == STORED_INTEGER)
        WIDEN(int16_t, int32_t, (int32_t))
    else if (stored.bytes == 1)
        WIDEN(uint8_t, int32_t, (int32_t))
    else if (stored.bytes == 2)
        WIDEN(uint16_t, int32_t, (int32_t))
    else
        WIDEN(uint32_t, int64_t, (int64_t))
}

static plait_status check_fit_int64(int64_t count, const uint64_t *entries)
{
    for (int64_t i = 0; i < count; i++)
        if (entries[i] > INT64_MAX)
            return plait_fail(PLAIT_ERR_FILE, "it holds %" PRIu64 ", which is too large for int64",
                              entries[i]);
    return PLAIT_OK;
}

plait_status plait_decode(encoding stored, plait_type decoded, int64_t count, void *entries)
{
    const int parts = stored.kind == STORED_COMPLEX ? 2 : 1;
    if (stored.swapped && stored.kind != STORED_OPAQUE)
        swap_bytes(stored.bytes / parts, count * parts, entries);
    if (stored.bytes < plait_type_size(decoded))
        widen(stored, count, entries);
    if (stored.kind == STORED_UNSIGNED && stored.bytes == 8)
        return check_fit_int64(count, entries);
    return PLAIT_OK;
}
